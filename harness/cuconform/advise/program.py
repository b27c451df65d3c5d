"""`cuconform explain PROGRAM`: what a hook must cover for one of the recorded real programs."""

from collections import defaultdict
from collections.abc import Iterator

from cuconform.advise.sections import joined, section
from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import CAPABILITIES
from cuconform.inputs.cases import Case, load_suites
from cuconform.trace.reach import Use, recorded_uses


def real_programs() -> dict[str, Case]:
    return {case.real_program: case for case in load_suites() if case.real_program}


def explain_program(name: str) -> str:
    """Empty if there is no such program."""
    case = real_programs().get(name.lower().removeprefix("clients."))
    if case is None:
        return ""
    uses = [use for use in recorded_uses() if use.program == case.real_program]
    entries = {use.entry for use in uses}
    tables = any(entry.endswith("GetExportTable") for entry in entries)
    return joined(
        f"{case.real_program}: a real program, recorded on a GPU, that calls {len(entries)} entry points",
        section("Requirement", [case.requirement]),
        section("It needs, to run live", [", ".join(case.requires)] if case.requires else []),
        section("What a hook must cover, by capability", _by_capability(entries)),
        section("How it finds them", _by_route(uses)),
        section("What no hook can see", ["Calls through the export tables that it asks for."] * tables),
        section("Test a hook on it", [f"cuconform run --hook HOOK -k '{case.id}['"], wraps=False),
    )


def _by_capability(entries: set[str]) -> Iterator[str]:
    for capability in CAPABILITIES:
        if names := sorted(name for name in entries if catalogue().entry(name).capability == capability):
            yield f"{capability}: {', '.join(names)}"


def _by_route(uses: list[Use]) -> Iterator[str]:
    routes: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        routes[use.route].append(use)
    for route, found in sorted(routes.items()):
        callers = ", ".join(sorted({use.caller for use in found} - {""}))
        yield f"{len({use.entry for use in found})} by {route}{callers and ', from '}{callers}"
