"""`cuconform run` itself: prepare what the cells need, let pytest spread them, and conclude."""

import contextlib
import io
import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cuconform.build.toolkits import obtain_toolkit
from cuconform.errors import CannotJudge
from cuconform.results import store
from cuconform.results.model import Check, Detail, Results, Verdict
from cuconform.runner import recorder
from cuconform.runner.plan import Cell
from cuconform.runner.programs import live_program
from cuconform.runner.session import Session, blank_result
from cuconform.runner.survey import check_loads, libraries_of

_CELLS_FOR_A_WORKER = 12  # fewer would not pay for starting it
_MOST_WORKERS = 8  # more contexts at once are no faster
# No file is collected, and no argument is a path, which a remote worker would not have.
_ISOLATED = """--config-file=/dev/null --rootdir=/ --ignore-glob=* --noconftest --assert=plain -q
    --disable-plugin-autoload -p xdist.plugin -p cuconform.plugin -p no:cacheprovider -p no:python
    --dist=load --maxschedchunk=2"""

Progress = Callable[[str, int], contextlib.AbstractContextManager[Callable[[], object]]]


def build_programs(session: Session, cells: Sequence[Cell], progress: Progress) -> list[Path]:
    """Fetch the toolkits that these runtime cells need, and build their programs."""
    wanted = list({(cell.case.program, cell.variant): cell for cell in cells if cell.variant}.values())
    if not session.bundle:
        for toolkit in sorted({cell.variant.toolkit for cell in wanted if cell.variant}):
            obtain_toolkit(toolkit)
    with progress("building", len(wanted)) as advance, ThreadPoolExecutor(os.cpu_count()) as pool:
        built = pool.map(lambda cell: live_program(cell, session.bundle), wanted)
        return [program for program in built if advance() or True]


def start(session: Session, out: Path | None, resuming: bool) -> tuple[Path, list[Cell]]:
    """The run's folder, and the cells that are left to do."""
    cells, hook = session.cells, session.hook
    refusal = (
        check_loads(hook, next((c.driver for c in cells if not c.driver.refusal), cells[0].driver))
        if cells
        else ""
    )
    run = recorder.describe_run(
        session.selection, hook, [cell.id for cell in cells[: 1 if refusal else None]]
    )
    if resuming:
        folder = out or store.latest_run()
        done = set(recorder.resume(folder, run))
        return folder, [cell for cell in cells if cell.id not in done and not refusal]
    folder = recorder.begin(out, run)
    if refusal:  # every program would stop in the same way, so one cell says it all
        private = tuple(name for library in libraries_of(hook) for name in library.private_imports)
        detail = Detail(
            "private-import", "error", "a program starts under the hook", refusal, (*private, "dlsym")
        )
        result = replace(
            blank_result(cells[0]), checks=[Check("start", "", "", Verdict.CRASHED, detail)], output=refusal
        )
        store.append_cell(folder, store.dump_cell(result))
    return folder, [] if refusal else cells


def run_cells(
    session: Session,
    folder: Path,
    cells: list[Cell],
    workers: int | None,
    remote: Sequence[str],
    progress: Progress,
) -> Results:
    if live := [cell for cell in cells if cell.driver.is_live and cell.variant and not cell.driver.refusal]:
        build_programs(session, live, progress)
    if workers is None:
        weight = len(cells) + 30 * sum(
            cell.case.kind == "sweep" and not session.selection.entries for cell in cells
        )
        workers = min(len(os.sched_getaffinity(0)), _MOST_WORKERS, weight // _CELLS_FOR_A_WORKER, len(cells))
    with progress("running", len(cells)) as advance:
        if workers <= 1 and not remote:
            for cell in cells:
                store.append_cell(folder, store.dump_cell(session.run(cell)))
                advance()
        elif cells:
            _under_pytest(
                session, folder, cells, [f"--tx={spec}" for spec in remote] or [f"-n{workers}"], advance
            )
    return recorder.finish(folder)


def _under_pytest(
    session: Session, folder: Path, cells: list[Cell], spread: list[str], advance: Callable[[], object]
) -> None:
    import pytest

    from cuconform.runner.items import Collector

    left = {cell.id for cell in cells}
    selection = replace(session.selection, skip=[cell.id for cell in session.cells if cell.id not in left])
    collector, printed = Collector(folder, advance), io.StringIO()
    arguments = [*_ISOLATED.split(), *spread, f"--cuconform-selection={selection.dump()}"]
    with tempfile.TemporaryDirectory(prefix="cuconform-") as empty, contextlib.redirect_stdout(printed):
        # The user's own pytest settings have no say in a run.
        settings = {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTEST_DEBUG_TEMPROOT": empty}
        saved = dict(os.environ)
        os.environ.update(settings)
        try:
            status = pytest.main(arguments, plugins=[collector])
        finally:
            os.environ.clear()
            os.environ.update(saved)
    if collector.problem:
        raise CannotJudge(collector.problem)
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise CannotJudge(f"pytest ended with status {int(status)}:\n{printed.getvalue()[-2000:]}")
