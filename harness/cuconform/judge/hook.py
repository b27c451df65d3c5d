"""Checks on the hook as a whole, rather than on a lookup or a call."""

from collections.abc import Sequence

from cuconform.api.names import library_of
from cuconform.judge import causes
from cuconform.judge.attribute import judgement_of
from cuconform.judge.deviation import Deviation
from cuconform.judge.interception import Interception
from cuconform.results.model import Check, Verdict


def judge_presence(hook: Interception, checks: Sequence[Check]) -> list[Check]:
    """A hook that intercepts nothing is at fault, unless it died before that could be known."""
    if (
        hook.routes
        or not hook.starts
        or any(c.verdict in (Verdict.CRASHED, Verdict.TIMED_OUT) for c in checks)
    ):
        return []
    deviation = Deviation(causes.NOTHING, "some entry point's address is the hook's", "none is", ())
    return [Check("hook", "", "", *judgement_of(deviation))]


def judge_static_runtime(hook: Interception) -> list[Check]:
    """For a program that has the runtime linked in."""
    if "runtime" not in hook.libraries:
        return []
    names = tuple(sorted(name for name in hook.routes if library_of(name) == "runtime"))
    actual = "the program has its own copy of the runtime"
    deviation = Deviation(causes.STATIC_RUNTIME, "", actual, names, severity="warning")
    return [Check("runtime", "", "", *judgement_of(deviation))]


def judge_imports(private: tuple[str, ...]) -> Check:
    """For a hook that loads here."""
    if not private:
        return Check("imports", "", "", Verdict.PASS)
    deviation = Deviation(causes.PRIVATE_IMPORT, "only public glibc symbols", ", ".join(private), private)
    return Check("imports", "", "", Verdict.DIVERGED, judgement_of(deviation._replace(severity="warning"))[1])


def judge_paths(paths: Sequence[str]) -> list[Check]:
    """`paths` are the only ones at which the hook looks for the driver."""
    deviation = Deviation(
        causes.FIXED_DRIVER_PATH, "it finds the driver wherever that is installed", f"it needs {' or '.join(paths)}",
        ("dlopen",), severity="warning", advice=f"It opens {', '.join(paths)}. {causes.FIXED_DRIVER_PATH.fix}",
    )  # fmt: skip
    return [Check("driver-path", "", "", *judgement_of(deviation))] * bool(paths)


def judge_refusal(private: tuple[str, ...], reason: str) -> Check:
    """For one that the loader refuses because of them."""
    deviation = Deviation(
        causes.PRIVATE_IMPORT, "a program starts under the hook", reason, (*private, "dlsym")
    )
    return Check("start", "", "", *judgement_of(deviation))
