"""Running again the checks of one finding, as an earlier run of the hook had them."""

from collections.abc import Iterable
from dataclasses import replace

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of
from cuconform.errors import CannotJudge
from cuconform.gate.failures import Sighting, sightings_of
from cuconform.gate.naming import finding_in, in_wrappers, lasting_id
from cuconform.results import store
from cuconform.results.model import UNDECIDED, CellResult, Check, Results, Run, Verdict
from cuconform.runner.selection import Selection


def _values(selections: Iterable[list[str]], option: str) -> list[str]:
    return list(dict.fromkeys(words[words.index(option) + 1] for words in selections if option in words))


def of_hook(base: Selection, run: Run, sighting: Sighting) -> Selection:
    if sighting.cell.case == "audit":
        raise CannotJudge(f"{sighting.check.finding} is an audit's finding; audit the program again")
    hook, claims = ("".join(_values([run.hook_arguments], option)) for option in ("--hook", "--claims"))
    return replace(base, hook=hook, claims=claims)


def of_cells(base: Selection, seen: list[Sighting]) -> Selection:
    """Only those cells, and of a sweep only the families of those checks."""
    cells = {cell.id: cell.selection for cell, _ in seen}
    swept = {family_of(check.subject.partition(":")[0]) for cell, check in seen if cell.suite == "sweep"}
    return replace(
        base,
        drivers=_values(cells.values(), "--driver"),
        toolkits=_values(cells.values(), "--toolkit"),
        suites=_values(cells.values(), "--suite"),
        managed=base.managed or any("--managed" in words for words in cells.values()),
        entries=sorted(swept) if swept <= catalogue().families.keys() else [],
        cells=list(cells),
        keyword="",
    )


def steps_of(checks: Iterable[str]) -> set[str]:
    return {name.partition(" ")[0] for name in checks}


def _may_block(cell: CellResult, check: Check) -> bool:
    """Whether it can keep a later check of its step from being made."""
    return cell.suite != "sweep" and check.verdict in (
        Verdict.CRASHED,
        Verdict.TIMED_OUT,
        Verdict.INCONCLUSIVE,
    )


def _as_it_was(chosen: Selection, seen: list[Sighting], results: Results) -> Selection:
    checks: dict[str, list[str]] = {}
    known: dict[str, list[str]] = {}
    for cell, check in seen:
        checks.setdefault(cell.id, []).append(check.id)
    for other in results.findings:
        if other.severity == "error" and lasting_id(other.id) != lasting_id(chosen.finding):
            known.setdefault(lasting_id(other.id), []).extend(set(map(family_of, other.entries)))
    beside = {
        cell.id: [
            check.id for check in cell.checks if _may_block(cell, check) and check.finding != chosen.finding
        ]
        for cell in results.cells
        if cell.id in checks
    }
    return replace(chosen, checks=checks, known=known, beside=beside)


def for_finding(given: Selection, name: str) -> Selection:
    """From the latest run that is whole or is of this finding. With no earlier run of the hook, every chosen cell."""
    runs = [(folder, run) for folder, run in store.earlier_runs() if (folder / store.RESULTS_FILE).exists()]
    whole = [run.hook_arguments for _, run in runs if not run.finding]
    for folder, run in runs:
        is_its = run.hook_arguments == given.hook_arguments or not given.hook_arguments
        is_superseded = run.finding and (name not in run.finding or run.hook_arguments in whole)
        if is_its and not is_superseded:
            results = store.load_results(folder)
            if run.finding and not sightings_of(results, run.finding):
                continue
            seen = sightings_of(results, name := finding_in(results, name, folder).id)
            seen = [s for s in seen if _values([s.cell.selection], "--driver")[0] in given.drivers] or seen
            seen = [s for s in seen if not s.cell.inferred_from] or seen
            chosen = of_cells(of_hook(replace(given, finding=name), run, seen[0]), seen)
            return _as_it_was(chosen, seen, results)
    return replace(given, finding=name)


def _is_known(check: Check, known: dict[str, list[str]]) -> bool:
    """One cause on a family that did not have it is a new fault."""
    families = set(map(family_of, check.detail.entries if check.detail else ()))
    names = known.keys() & {lasting_id(check.finding), in_wrappers(check.finding)}
    return any(not families or not families.isdisjoint(known[name]) for name in names)


def without_other_findings(cell: CellResult, selection: Selection) -> list[Check]:
    """Another fault counts only if it is new and has taken this one's place, or if it now keeps one of this one's
    checks from being made."""
    wanted, beside = set(selection.checks.get(cell.id, ())), set(selection.beside.get(cell.id, ()))
    steps = steps_of(wanted)
    unmade = steps_of(wanted - {check.id for check in cell.checks if check.verdict not in UNDECIDED})

    def is_kept(check: Check) -> bool:
        if check.verdict in (Verdict.PASS, Verdict.BROKEN) or check.finding == selection.finding:
            return True
        may_block = _may_block(cell, check)
        if may_block and check.step in unmade and check.id not in beside:
            return True
        is_new_death = may_block and check.verdict != Verdict.INCONCLUSIVE and check.step in steps
        return (check.id in wanted or is_new_death) and not _is_known(check, selection.known)

    return list(filter(is_kept, cell.checks))
