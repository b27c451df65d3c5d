"""A finding's title: what went wrong, in which function, and by how much."""

from collections.abc import Sequence

from cuconform.judge import causes
from cuconform.judge.causes import Cause
from cuconform.judge.invariants.holdings import EMPTY_CONTEXT, Event
from cuconform.trace.steps import Manner

INTENDED = (
    "may-be-intended"  # the site of changes that the manifest could allow, beside others that it cannot
)
_DEATHS: dict[str, str] = {
    Manner.NULL: "Null pointer dereference", Manner.NULL_CALL: "Call of a null function pointer",
    Manner.ADDRESS: "Invalid memory access", Manner.OVERFLOW: "Stack overflow", Manner.DIVIDE: "Division by zero",
    Manner.TRAP: "Illegal instruction", Manner.ABORT: "Abort", Manner.ASAN: "AddressSanitizer error",
    Manner.TSAN: "ThreadSanitizer error", Manner.UBSAN: "Undefined behaviour",
    Manner.EXIT: "Call of exit", Manner.SIGNAL: "Fatal signal",
    Manner.LOCK: "Hang on a lock", Manner.WAIT: "Hang in a wait", Manner.SPIN: "Endless loop",
}  # fmt: skip
_WHEN: dict[str, str] = {
    Event.RACE: "when calls run at the same time", Event.EXIT: "after a process exits",
    Event.FAILURE: "after a failed call", Event.CONTEXT_END: "after a context is released",
    Event.CONTEXT_START: "after a context is created", Event.FREE: "after a free", Event.REFUSAL: "after a refusal",
    EMPTY_CONTEXT: "after an empty context is released",
    "across-processes": "across processes", "across-devices": "across devices", "while-idle": "after idle time",
    "after-limit-change": "after the limit has changed", "beside-tenant": "beside another tenant",
    "renumbered-cards": "when devices are renumbered", "renumbered": "when devices are renumbered",
    "start-order": "with an unusual start-up order", "over-time": "as time passes",
    "after-context-change": "after a context change", "beside-other-processes": "beside other processes",
    "unusual-cards": "on an unusual GPU", INTENDED: "perhaps on purpose",
}  # fmt: skip
_AT_A_SITE = {
    causes.OVER_LIMIT: "The memory limit is exceeded by {value}",
    causes.OUT_OF_MEMORY: "{value} of the memory limit cannot be allocated",
}
_OF_LOOKUPS = ("dlsym", "dlopen", "dlerror", "cuGetProcAddress", "cuGetProcAddress_v2")


def _calls(entries: Sequence[str]) -> str:
    named = [entry for entry in entries if entry not in _OF_LOOKUPS] or list(entries) or ["a call"]
    return named[0] + f" (+{len(named) - 1} more)" * (len(named) > 1)


def _of_death(cause: Cause, site: str, entries: Sequence[str]) -> str:
    manner, _, function = site.partition("-in-")
    place = "several wrappers" if function == "wrappers" else function
    place = _calls(entries) if (not place or place.startswith("at-")) and entries else place
    trouble = " when a dependency fails" * (cause in (causes.UNPREPARED_CRASH, causes.UNPREPARED_HANG))
    return f"{_DEATHS[manner]}{place and ' in '}{place}{trouble}"


def title_for(cause: Cause, site: str = "", entries: Sequence[str] = (), value: str = "") -> str:
    if cause is causes.STOPS_ON_BRIEF_FAILURE:
        return cause.title
    if site.partition("-in-")[0] in _DEATHS and not cause.name.startswith("action-"):
        return _of_death(cause, site, entries)
    if cause in (causes.ACTION_FAILED, causes.ACTION_CRASH, causes.ACTION_HANG):
        return cause.title.replace("An action", f"The action `{site}`" if site else "An action")
    if cause.name.startswith(causes.CASE):
        return cause.title
    title = _AT_A_SITE.get(cause, cause.title) if site and value else cause.title
    if not value:
        title = title.replace(" by {value}", "").replace("with {value}", "with another code")
    title = title.format(call=_calls(entries), value=value or ("more" if "GPU" in title else "far"))
    title = title[0].upper() + title[1:] if title.startswith("a call") else title
    when = _WHEN.get(site, f"({site.replace('-', ' ')})" * bool(site))
    return f"{title}{',' * (site == INTENDED)} {when}".rstrip()
