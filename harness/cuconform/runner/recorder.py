"""Writing a run's results as its cells come in, and concluding it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from cuconform import __version__
from cuconform.api.names import family_of
from cuconform.build.cache import digest
from cuconform.errors import CannotJudge
from cuconform.execute.loading import closure
from cuconform.inputs.cases import load_suites
from cuconform.inputs.manifest import Manifest
from cuconform.judge.findings import conclude
from cuconform.results import store
from cuconform.results.model import Results, Run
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
    )


def describe_session(session: Session, cells: Sequence[Cell]) -> Run:
    """Two plans with the same cells still differ if they make other checks in them."""
    selection = session.selection
    within = (*sorted(set(map(family_of, selection.entries))), selection.finding, str(selection.managed))
    plan_id = digest(*(cell.id for cell in session.of_all_shards), *within)
    return replace(describe_run(selection, session.hook, [cell.id for cell in cells]), plan_id=plan_id)


def begin(out: Path | None, run: Run) -> Path:
    folder = store.claim_folder(out)
    store.save_run(folder, run)
    store.remember_as_latest(folder)
    return folder


def _made_of(hook: Manifest) -> list[Path]:
    """What `hook_id` leaves out, since it differs from machine to machine: the libraries it needs, and its daemons."""
    search = hook.environment.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH", ""))
    search = search.replace("${here}", str(hook.path.parent))
    words = (word for daemon in hook.daemons for word in daemon.command)
    programs = [Path(word.replace("${here}", str(hook.path.parent))) for word in words if "/" in word]
    needed = closure([str(path) for path in hook.all_libraries], search).found
    return [path for path in (*needed, *programs) if os.path.isfile(path) and path not in hook.all_libraries]


def resume(folder: Path, run: Run, hook: Manifest) -> list[str]:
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
    if changed := [path for path in _made_of(hook) if path.stat().st_mtime_ns > started]:
        raise CannotJudge(f"{folder}: cannot resume: {changed[0]} has changed since that run was started")
    if (folder / store.RESULTS_FILE).exists():
        for cell in store.load_results(folder).cells:
            store.append_cell(folder, store.dump_cell(cell))
        (folder / store.RESULTS_FILE).unlink()
    return [cell.id for cell in store.load_cells(folder)]


def finish(folder: Path, journal: store.Journal | None = None) -> Results:
    journal = journal or store.Journal(folder)
    results = conclude(store.load_run(folder), journal.cells)
    store.save_results(folder, results, journal.lines)
    return results
