"""Converting a stored suite, as it is read, if it names a shipped program that has since been replaced."""

from typing import Any

_LISTS = (
    "over_limit", "counting", "room", "lasting", "shown", "totals", "sharing", "devices", "locks", "crowds",
    "pairs", "launch_paths", "errors", "odd_calls", "other_context",
)  # fmt: skip
# For each former program: the one that has most of its steps now, and those that have the others.
_REPLACED: dict[str, tuple[str, dict[str, str]]] = {
    "driver/quota.c": ("over_limit", {"churn": "counting", "nvml-linked": "totals", "nvml-dlsym": "totals"}),
    **{f"driver/{name}.c": (name, {}) for name in _LISTS},
}


def migrated(case: dict[str, Any]) -> list[dict[str, Any]]:
    """One case for each program that has some of its steps. Each after the first has its first step in its id."""
    listed = {**case, "kind": "calls", "gpu": True, "routes": case.get("routes", ["linked", "resolver"])}
    if case.get("program") == "driver/plays.c":  # what `fuzz` saved
        return [{key: value for key, value in listed.items() if key != "program"} | {"generator": "limits"}]
    if case.get("program") not in _REPLACED or not case.get("steps"):
        return [case]
    usual, others = _REPLACED[case["program"]]
    parts: dict[str, dict[str, Any]] = {}
    for step, entries in case["steps"].items():
        stem, name = others.get(step, usual), f"{case['id']}.{step}" if parts else case["id"]
        part = {**listed, "id": name, "program": f"calls/{stem}.calls.j2", "steps": {}}
        parts.setdefault(stem, part)["steps"][step] = entries
    return list(parts.values())
