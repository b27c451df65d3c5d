"""Checks on the hook as a whole, rather than on a lookup or a call."""

from collections.abc import Sequence

from cuconform.judge.rules import Rules
from cuconform.results.model import Check, Detail, Verdict


def judge_presence(rules: Rules, checks: Sequence[Check]) -> list[Check]:
    """A hook that intercepts nothing is at fault, unless it died before that could be known."""
    if rules.intercepted or any(check.verdict in (Verdict.CRASHED, Verdict.TIMED_OUT) for check in checks):
        return []
    detail = Detail("nothing", "error", "some entry point's address is the hook's", "none is")
    return [Check("hook", "", "", Verdict.BYPASSED, detail)]


def judge_static_runtime(rules: Rules) -> list[Check]:
    """For a program that has the runtime linked in."""
    if not rules.at_runtime_level:
        return []
    names = tuple(sorted(name for name in rules.intercepted if "cuda" in name[:6]))
    detail = Detail("static-runtime", "warning", "", "the program has its own copy of the runtime", names)
    return [Check("runtime", "", "", Verdict.BYPASSED, detail)]


def judge_imports(private: tuple[str, ...]) -> Check:
    """For a hook that loads here."""
    if not private:
        return Check("imports", "", "", Verdict.PASS)
    detail = Detail("private-import", "warning", "only public glibc symbols", ", ".join(private), private)
    return Check("imports", "", "", Verdict.DIVERGED, detail)


def judge_refusal(private: tuple[str, ...], reason: str) -> Check:
    """For one that the loader refuses because of them."""
    detail = Detail("private-import", "error", "a program starts under the hook", reason, (*private, "dlsym"))
    return Check("start", "", "", Verdict.CRASHED, detail)
