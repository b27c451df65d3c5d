"""A conformance suite for CUDA hooks."""

__version__ = "0.1.0"
