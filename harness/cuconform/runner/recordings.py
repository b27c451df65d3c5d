"""Making the recordings of cases' programs on a GPU, and telling when one is out of date."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cuconform.build.bundle import Bundle
from cuconform.build.programs import source_hash
from cuconform.execute.process import witnessed
from cuconform.judge.control import control_problem
from cuconform.layouts.trace import Option
from cuconform.runner.plan import Cell
from cuconform.runner.programs import job_for
from cuconform.trace.events import events_of
from cuconform.trace.file import read_records
from cuconform.trace.recording import Origin, read_origin, write_recording
from cuconform.trace.steps import Outcome, gather


def record_cell(cell: Cell, bundle: Bundle | None, into: Path | None) -> list[str]:
    """Record a cell's control run, unless it dies. Returns how the run differs from what its case expects."""
    case, driver, variant = cell.case, cell.driver, cell.variant
    path = into / case.id / cell.recording.name if into else cell.recording
    job = replace(job_for(cell, bundle)(list(case.steps), None), options=Option.RECORDING)
    with witnessed(job) as finished:
        records = list(read_records(finished.trace, driver.names))
    control = Outcome(gather(records), finished.ending, finished.output)
    if control.died:
        step, output = control.trace.last_step, control.output[-1500:]
        return [f"{cell.id}: not recorded: in {step} the program {control.ending}: {output}"]
    toolkit = variant.toolkit if variant else case.since
    origin = Origin(
        case.program.name, driver.profile.version, driver.device, toolkit, source_hash(case.program)
    )
    write_recording(path, origin, events_of(lambda: records, whole=False))
    expected = case.expected(toolkit, bool(variant and variant.per_thread))
    problems = ((step, control_problem(control, step, entries)) for step, entries in expected.items())
    return [
        f"{cell.id}: {step}: expected {p[1].expected}; but {p[1].actual}"
        for step, p in problems
        if p and p[1]
    ]


def is_stale(cell: Cell) -> bool:
    return read_origin(cell.recording).source != source_hash(cell.case.program)


def stale_recordings(cells: Iterable[Cell]) -> list[Path]:
    """Those of the user's own cases. The project's tests hold the shipped ones to their programs."""
    own = {
        cell.recording: cell
        for cell in cells
        if cell.is_replayed and cell.case.kind != "recording" and not cell.case.is_shipped
    }
    return [path for path, cell in own.items() if path.is_file() and is_stale(cell)]
