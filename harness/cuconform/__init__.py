"""A conformance suite for CUDA hooks.

The names in `__all__`, `cuconform.params`, `cuconform.testing` and `cuconform.errors` are public.
See docs/python.md. The rest is private.
"""

from typing import TYPE_CHECKING

__version__ = "0.4.0"
__all__ = [
    "CannotJudge", "Change", "Finding", "Gate", "Results", "Verdict", "gate_results", "load_results", "run_hook",
    "update_baseline",
]  # fmt: skip

if TYPE_CHECKING:
    from cuconform.errors import CannotJudge
    from cuconform.gate.changes import Change, Gate
    from cuconform.public import gate_results, load_results, run_hook, update_baseline
    from cuconform.results.model import Finding, Results, Verdict
else:

    def __getattr__(name: str) -> object:
        """Every pytest in the environment imports this package, so nothing is loaded until it is asked for."""
        if name not in __all__:
            raise AttributeError(f"module 'cuconform' has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module("cuconform.public"), name)
