"""Converting a stored suite, as it is read, if it names a shipped program that has since been replaced."""

from typing import Any

_LISTS = (
    "over_limit", "counting", "room", "lasting", "shown", "totals", "sharing", "devices", "locks", "crowds",
    "pairs", "launch_paths", "errors", "odd_calls", "other_context", "order", "overlap", "remembered", "sequences",
)  # fmt: skip
_REPLACED = {f"driver/{name}.c": f"calls/{name}.calls.j2" for name in _LISTS}
_REPLACED["driver/quota.c"] = "calls/over_limit.calls.j2"
# The steps that went to another program than the rest.
_MOVED = {
    ("driver/quota.c", "churn"): "calls/counting.calls.j2",
    ("driver/quota.c", "nvml-linked"): "calls/totals.calls.j2",
    ("driver/quota.c", "nvml-dlsym"): "calls/totals.calls.j2",
    ("driver/remembered.c", "whole-card"): "driver/branching.c",
    ("driver/remembered.c", "process-lists"): "driver/branching.c",
    ("driver/sequences.c", "query-again"): "driver/branching.c",
}


def migrated(case: dict[str, Any]) -> list[dict[str, Any]]:
    """One case for each program that has some of its steps. Each after the first has its first step in its id."""
    listed = {**case, "kind": "calls", "gpu": True, "routes": case.get("routes", ["linked", "resolver"])}
    if (former := case.get("program")) == "driver/plays.c":  # what `fuzz` saved
        return [{key: value for key, value in listed.items() if key != "program"} | {"generator": "limits"}]
    if former not in _REPLACED or not case.get("steps"):
        return [case]
    parts: dict[str, dict[str, Any]] = {}
    for step, entries in case["steps"].items():
        program, name = _MOVED.get((former, step), _REPLACED[former]), case["id"] + f".{step}" * bool(parts)
        part = {**(case if program.endswith(".c") else listed), "id": name, "program": program, "steps": {}}
        parts.setdefault(program, part)["steps"][step] = entries
    return list(parts.values())
