"""The Python API: run a hook, load results, and hold them to a baseline. The commands are built on it."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from cuconform.errors import CannotJudge
from cuconform.gate.baseline import Baseline, untested_by, updated, with_only
from cuconform.gate.changes import Change, Gate, Kind, hold, why_another_hook
from cuconform.gate.failures import why_empty, why_unfinished
from cuconform.gate.file import load_baseline, save_baseline
from cuconform.gate.naming import whole_id
from cuconform.judge.findings import conclude
from cuconform.results import store
from cuconform.results.folder import reserved, retire
from cuconform.results.model import CellResult, Finding, Results, Run, Verdict

__all__ = [
    "CannotJudge", "Change", "Finding", "Gate", "Results", "Verdict", "concluded", "gate_results", "load_results",
    "run_hook", "update_baseline", "why_no_baseline",
]  # fmt: skip

StrPath = str | os.PathLike[str]


def _listed(names: str | Sequence[StrPath]) -> list[str]:
    return [names] if isinstance(names, str) else [os.fspath(name) for name in names]


def run_hook(
    hook: StrPath | None = None,
    *,
    drivers: Sequence[StrPath] = (),
    toolkits: Sequence[str] = (),
    suites: Sequence[StrPath] = (),
    claims: Sequence[str] = (),
    entries: Sequence[str] = (),
    keyword: str = "",
    out: StrPath | None = None,
    workers: int | None = None,
    exhaustive: bool = False,
) -> Results:
    """As `cuconform run`, but it prints nothing. A hook at fault gives results; one that cannot be run, CannotJudge."""
    from cuconform.runner import front
    from cuconform.runner.selection import Selection, suite_arguments
    from cuconform.runner.session import Session

    selection = Selection(
        os.path.abspath(hook) if hook else "", ",".join(_listed(claims)), _listed(drivers), _listed(toolkits),
        suite_arguments(_listed(suites)), keyword, _listed(entries), exhaustive=exhaustive,
    )  # fmt: skip
    retire(Path(out) if out else None)
    session = Session(selection)
    with reserved(Path(out) if out else None) as folder:
        _, cells = front.start(session, folder, resuming=False)
        return front.run_cells(session, folder, cells, workers, (), lambda *_: nullcontext(lambda: None))


def load_results(run: StrPath | None = None) -> Results:
    """From a run's folder or its `results.json`; by default the latest. An unfinished run gives what it has so far."""
    folder = Path(run) if run else store.latest_run()
    if folder.is_file() or (folder / store.RESULTS_FILE).exists():
        return store.load_results(folder)
    if not (folder / store.RUN_FILE).exists():
        problem = (
            f"not a cuconform run: it has no {store.RESULTS_FILE}" if folder.exists() else "no such folder"
        )
        raise CannotJudge(f"{folder}: {problem}")
    results = concluded(store.load_run(folder), store.load_cells(folder), folder)
    results.interrupted = True
    return results


def concluded(run: Run, cells: list[CellResult], folder: Path) -> Results:
    try:
        return conclude(run, cells)
    except KeyError as error:
        raise CannotJudge(f"{folder}: has a cause that this release does not know: {error}") from error


def gate_results(results: Results, baseline: StrPath) -> Gate:
    """As `cuconform gate`. The gate passes if it has no `failures`."""
    return replace(
        hold(results, load_baseline(Path(baseline)), datetime.now(UTC).date()), baseline=os.fspath(baseline)
    )


def why_no_baseline(results: Results) -> str:
    if results.run.finding:
        return f"it has only the checks of {results.run.finding}"
    return why_unfinished(results) or why_empty(results) or (results.undecided if results.status == 2 else "")


def update_baseline(
    results: Results,
    baseline: StrPath,
    *,
    prune: bool = False,
    only_fixes: bool = False,
    only: Sequence[str] = (),
) -> Gate | None:
    """As `cuconform gate --update`. Returns the gate as it stood before, or None for a new file."""
    path = Path(baseline)
    if reason := why_no_baseline(results):
        raise CannotJudge(f"{path}: this run cannot be a baseline: {reason}")
    is_new = not path.exists() or (path.is_file() and not path.stat().st_size)
    before = None if is_new else gate_results(results, path)
    old = Baseline() if is_new else load_baseline(path)
    if reason := why_another_hook(results, old):
        raise CannotJudge(f"{path}: {reason}, so it is left as it was")
    kept = None if prune else untested_by(results, old)
    if kept and old.passes is not None:
        raise CannotJudge(
            f"{path}: this run lacks a part of it, which format 1 cannot carry over, so it is left as it was; "
            "update it from a run of all its cells, or add --prune to drop that part"
        )
    new = updated(old, results, kept)
    if (only_fixes or only) and (is_new or old.passes is not None):
        raise CannotJudge(f"{path}: a baseline that is new or of format 1 must be updated as a whole")
    names = {whole_id(part, (each.id for each in (*old.known, *new.known)), path) for part in _listed(only)}
    if only_fixes and before:
        names |= {change.finding for change in before.changes if change.kind == Kind.FIXED}
    save_baseline(path, with_only(old, new, names) if only_fixes or only else new)
    return before
