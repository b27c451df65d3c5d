"""A conformance suite for CUDA hooks."""

__version__ = "0.2.0"
