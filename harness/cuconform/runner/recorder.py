"""Writing a run's results as its cells come in, and concluding it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from cuconform import __version__
from cuconform.api.names import family_of
from cuconform.build.driver import Driver
from cuconform.cache.entries import digest
from cuconform.errors import CannotJudge
from cuconform.inputs.cases import load_suites
from cuconform.inputs.manifest import Manifest
from cuconform.inputs.terms import excuses_of, promises_of
from cuconform.judge.findings import conclude
from cuconform.results import store
from cuconform.results.folder import clear, remove_reports
from cuconform.results.model import REFERENCE, CellResult, Results, Run
from cuconform.results.stamps import changed_files
from cuconform.runner.parts import changed_since, stamps_of
from cuconform.runner.plan import Cell
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session


def hook_id(selection: Selection, hook: Manifest) -> str:
    # The reference hook is built on each machine, so its bytes say nothing.
    files = dict.fromkeys((*hook.all_libraries, hook.path)) if selection.hook else {}
    return digest(*files, *hook.claims)


def describe_run(selection: Selection, hook: Manifest, planned: Sequence[str]) -> Run:
    return Run(
        version=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        hook=hook.name,
        hook_id=hook_id(selection, hook),
        hook_arguments=selection.hook_arguments,
        planned=list(planned),
        cases=[case.id for case in load_suites()],
        shard=selection.shard,
        finding=selection.finding,
        scopes=[selection.scope],
        promises=promises_of(hook),
        excuses=excuses_of(hook),
    )


def describe_session(session: Session, cells: Sequence[Cell]) -> Run:
    """Two plans with the same cells still differ if they make other checks in them."""
    selection = session.selection
    within = (*sorted(set(map(family_of, selection.entries))), selection.finding, str(selection.managed))
    plan_id = digest(*(cell.id for cell in session.of_all_shards), *within)
    return replace(describe_run(selection, session.manifest, [cell.id for cell in cells]), plan_id=plan_id)


def begin(folder: Path, run: Run, hook: Manifest, driver: Driver) -> None:
    """In a folder that is reserved for this run."""
    stamps = stamps_of(hook, driver) if run.hook != REFERENCE else []
    store.save_run(clear(folder), replace(run, stamps=stamps))
    store.remember_as_latest(folder)


def resume(folder: Path, run: Run, hook: Manifest, driver: Driver) -> list[CellResult]:
    """The cells that the run in this folder has done. It must be the same run."""
    earlier = store.load_run(folder)
    for what, old, new in (
        ("release", earlier.version, run.version),
        ("hook", earlier.hook_id, run.hook_id),
        ("selection", (earlier.planned, earlier.plan_id), (run.planned, run.plan_id)),
    ):
        if old != new:
            raise CannotJudge(f"{folder}: cannot resume: that run was started with another {what}")
    started = (folder / store.RUN_FILE).stat().st_mtime_ns
    if run.hook != REFERENCE and (changed := changed_since(earlier.stamps, started, hook, driver)):
        raise CannotJudge(f"{folder}: cannot resume: {changed[0]} has changed since that run was started")
    if (folder / store.RESULTS_FILE).exists():
        for cell in store.load_results(folder).cells:
            store.append_cell(folder, store.dump_cell(cell))
        (folder / store.RESULTS_FILE).unlink()
    return store.load_cells(folder)


def finish(folder: Path, journal: store.Journal | None = None) -> Results:
    journal, run = journal or store.Journal(folder), store.load_run(folder)
    if changed := changed_files(run):
        raise CannotJudge(
            f"{changed[0]} changed during the run, so its cells tested two builds; run it again"
        )
    results = conclude(run, journal.cells)
    remove_reports(folder)  # any that were made of the unfinished run
    store.save_results(folder, results)
    return results
