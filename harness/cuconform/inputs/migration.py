"""Converting a stored suite, as it is read, if it names a shipped program that has since been split up."""

from typing import Any

# For each former program: the one that has most of its steps now, and those that have the others.
_SPLIT = {
    "driver/quota.c": (
        "driver/over_limit.c",
        {"churn": "driver/counting.c", "nvml-linked": "driver/totals.c", "nvml-dlsym": "driver/totals.c"},
    )
}


def migrated(case: dict[str, Any]) -> list[dict[str, Any]]:
    """One case for each program that has some of its steps. Each after the first has its first step in its id."""
    if case.get("program") not in _SPLIT or not case.get("steps"):
        return [case]
    usual, others = _SPLIT[case["program"]]
    parts: dict[str, dict[str, Any]] = {}
    for step, entries in case["steps"].items():
        program, name = others.get(step, usual), f"{case['id']}.{step}" if parts else case["id"]
        parts.setdefault(program, {**case, "id": name, "program": program, "steps": {}})["steps"][step] = (
            entries
        )
    return list(parts.values())
