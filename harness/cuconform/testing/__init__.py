"""The types of the pytest fixture `cuconform_node`, which docs/fixture.md describes."""

from cuconform.testing.node import Node, NodeFactory, Process, Work
from cuconform.testing.results import Handle, Result

__all__ = ["Handle", "Node", "NodeFactory", "Process", "Result", "Work"]
