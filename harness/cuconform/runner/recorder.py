"""Writing a run's results as its cells come in, and concluding it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from cuconform import __version__
from cuconform.build.cache import digest
from cuconform.errors import CannotJudge
from cuconform.inputs.cases import load_suites
from cuconform.inputs.manifest import Manifest
from cuconform.judge.findings import conclude
from cuconform.results import store
from cuconform.results.model import Results, Run
from cuconform.runner.selection import Selection


def describe_run(selection: Selection, hook: Manifest, planned: Sequence[str]) -> Run:
    # The reference hook is built on each machine, so its bytes say nothing.
    files = dict.fromkeys((*hook.all_libraries, hook.path)) if selection.hook else {}
    return Run(
        version=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        hook=hook.name,
        hook_id=digest(*files, *hook.claims),
        hook_arguments=selection.hook_arguments,
        planned=list(planned),
        cases=[case.id for case in load_suites()],
        shard=selection.shard,
        finding=selection.finding,
    )


def begin(out: Path | None, run: Run) -> Path:
    folder = store.claim_folder(out)
    store.save_run(folder, run)
    store.remember_as_latest(folder)
    return folder


def resume(folder: Path, run: Run) -> list[str]:
    """The cells that the run in this folder has done. It must be the same run."""
    earlier = store.load_run(folder)
    for what, old, new in (
        ("release", earlier.version, run.version),
        ("hook", earlier.hook_id, run.hook_id),
        ("selection", earlier.planned, run.planned),
    ):
        if old != new:
            raise CannotJudge(f"{folder}: cannot resume: that run was started with another {what}")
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
