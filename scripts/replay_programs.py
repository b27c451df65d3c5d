"""On a GPU: record each runtime program and client whole, play it again in a fresh process, and compare the bytes.

python scripts/replay_programs.py [--bundle FILE] [-k EXPR] [--keep FOLDER]
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from cuconform.build.bundle import Bundle
from cuconform.errors import CannotJudge
from cuconform.execute.process import witnessed
from cuconform.layouts.trace import Option
from cuconform.runner.plan import Cell
from cuconform.runner.programs import job_for, why_unsupported
from cuconform.runner.selection import GPU, Selection
from cuconform.runner.session import Session
from cuconform.trace.events import events_of
from cuconform.trace.file import read_records
from cuconform.trace.recording import Origin, write_recording
from cuconform.workloads.record import unplayable
from cuconform.workloads.rerun import Comparison, play_again


def round_trip(cell: Cell, bundle: Bundle | None, folder: Path) -> Comparison:
    job = replace(
        job_for(cell, bundle)(list(cell.case.steps), None), options=Option.PAYLOAD | Option.RECORDING
    )
    origin = Origin(cell.case.program.name, cell.driver.profile.version, cell.driver.device, whole=True)
    path = folder / f"{cell.id}.cucorec"
    with witnessed(job) as finished:
        events = events_of(lambda: read_records(finished.trace, cell.driver.names), whole=True)
        write_recording(path, origin, events)
    try:
        found = play_again(path, cell.driver)
    except CannotJudge as error:
        found = Comparison(differences=[*unplayable(path, cell.driver)] or [str(error)])
    print(
        f"{cell.id}: {found.calls} calls, {found.bytes} bytes, {len(found.differences)} differences",
        flush=True,
    )
    print("".join(f"  {difference}\n" for difference in found.differences[:8]), end="", flush=True)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle", default="")
    parser.add_argument("-k", default="")
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    chosen = Session(Selection(drivers=[GPU], keyword=given.k, bundle=given.bundle))
    cells = [
        cell
        for cell in chosen.cells
        if cell.case.kind in ("runtime", "client") and not why_unsupported(cell, chosen.hook, managed=False)
    ]
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(8) as pool:
        count = len(cells)
        found = list(
            pool.map(round_trip, cells, [chosen.bundle] * count, [given.keep or Path(scratch)] * count)
        )
    totals = {
        name: sum(getattr(item, name) for item in found)
        for name in vars(Comparison())
        if name not in ("differences", "told")
    }
    alike = sum(not item.differences for item in found)
    print(f"{alike} of {len(cells)} replayed alike: {totals}")
    sys.exit(alike != len(cells))
