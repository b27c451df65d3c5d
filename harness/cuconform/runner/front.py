"""`cuconform run` itself: prepare what the cells need, spread them, and conclude."""

import contextlib
import io
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cuconform.build.toolkits import obtain_toolkit
from cuconform.errors import CannotJudge
from cuconform.judge.hook import judge_refusal
from cuconform.results import store
from cuconform.results.model import CellResult, Results
from cuconform.runner import recorder
from cuconform.runner.inference import Inference
from cuconform.runner.plan import Cell
from cuconform.runner.programs import live_program
from cuconform.runner.session import Session, blank_result
from cuconform.runner.survey import check_loads, private_imports
from cuconform.runner.workers import spread
from cuconform.scratch import scratch_folder

_CELLS_FOR_A_WORKER = 4  # fewer would not pay for starting it
_MOST_WORKERS = 8  # more contexts at once are no faster
# No file is collected, and no argument is a path, which a remote worker would not have.
_ISOLATED = """--config-file=/dev/null --rootdir=/ --ignore-glob=* --noconftest --assert=plain -q
    --disable-plugin-autoload -p xdist.plugin -p cuconform.plugin -p no:cacheprovider -p no:python
    -p no:unraisableexception -p no:threadexception -p no:logging
    --dist=load --maxschedchunk=2"""

Progress = Callable[[str, int], contextlib.AbstractContextManager[Callable[[], object]]]


def one_for_each_program(cells: Sequence[Cell]) -> list[Cell]:
    """Cells on different drivers share a runtime program."""
    return list({(cell.case.program, cell.variant): cell for cell in cells if cell.variant}.values())


def build_programs(session: Session, cells: Sequence[Cell], progress: Progress) -> list[Path]:
    """Fetch the toolkits that these runtime cells need, and build their programs."""
    wanted, built = one_for_each_program(cells), []
    if not session.bundle:
        for toolkit in sorted({cell.variant.toolkit for cell in wanted if cell.variant}):
            obtain_toolkit(toolkit)
    with progress("building", len(wanted)) as advance, ThreadPoolExecutor(os.cpu_count()) as pool:
        for program in pool.map(lambda cell: live_program(cell, session.bundle), wanted):
            built.append(program)
            advance()
    return built


def start(session: Session, folder: Path, resuming: bool) -> tuple[Path, list[Cell]]:
    """The run's folder, which the caller has reserved, and the cells that are left to do."""
    refused, driver = _refused(session), session.of_all_shards[0].driver
    run = recorder.describe_session(session, session.cells[: 1 if refused else None])
    done = set()
    if resuming:
        done = {
            cell.id for cell in recorder.resume(folder, run, session.hook, driver) if not cell.lacks_toolkit
        }
    else:
        recorder.begin(folder, run, session.hook, driver)
    if refused and not done:
        store.append_cell(folder, store.dump_cell(refused))
    return folder, [] if refused else [cell for cell in session.cells if cell.id not in done]


def _refused(session: Session) -> CellResult | None:
    """Where a private import keeps the hook from loading, every program stops alike, so one cell says it all."""
    cells, hook = session.cells, session.hook
    if not cells:
        return None
    reason = check_loads(hook, next((cell for cell in cells if not cell.driver.refusal), cells[0]).driver)
    if not reason:
        return None
    return replace(
        blank_result(cells[0]), checks=[judge_refusal(private_imports(hook), reason)], output=reason
    )


def run_cells(
    session: Session,
    folder: Path,
    cells: list[Cell],
    workers: int | None,
    remote: Sequence[str],
    progress: Progress,
) -> Results:
    if live := [cell for cell in cells if cell.live_toolkit and not session.why_no_toolkit(cell)]:
        build_programs(session, live, progress)
    if workers is None:
        weight = len(cells) + 30 * sum(
            (cell.case.kind == "sweep" and not session.selection.entries) or cell.case.setting == "compute"
            for cell in cells
        )
        # One more than there are cores, since hooks and their daemons often wait.
        workers = min(
            len(os.sched_getaffinity(0)) + 1, _MOST_WORKERS, weight // _CELLS_FOR_A_WORKER, len(cells)
        )
    if remote and cells:
        with progress("cells done", len(cells)) as advance:
            _under_pytest(session, folder, cells, [f"--tx={spec}" for spec in remote], advance)
        return recorder.finish(folder)
    journal, main = store.Journal(folder), session.main_driver
    in_turn = contextlib.nullcontext(lambda some: (store.dump_cell(session.run(cell)) for cell in some))
    with (
        spread(session, cells, workers) if workers > 1 else in_turn as run,
        progress("cells done", len(cells)) as advance,
    ):

        def infer(result: CellResult) -> None:
            journal.infer(result)
            advance()

        for some in Inference(cells, main).rounds(lambda: journal.cells, infer):
            for line in run(some):
                journal.add(line)
                advance()
    return recorder.finish(folder, journal)


def _under_pytest(
    session: Session, folder: Path, cells: list[Cell], remote: list[str], advance: Callable[[], object]
) -> None:
    import pytest

    from cuconform.runner.items import Collector

    left = {cell.id for cell in cells}
    selection = replace(session.selection, skip=[cell.id for cell in session.cells if cell.id not in left])
    collector, printed = Collector(folder, advance), io.StringIO()
    arguments = [*_ISOLATED.split(), *remote, f"--cuconform-selection={selection.dump()}"]
    with scratch_folder() as empty, contextlib.redirect_stdout(printed):
        # The user's own pytest settings have no say in a run.
        settings = {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTEST_DEBUG_TEMPROOT": str(empty)}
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
