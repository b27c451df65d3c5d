"""On a GPU: record each runtime program whole, play it again in a fresh process, and compare the bytes.

python scripts/replay_programs.py [--bundle FILE] [-k EXPR]
"""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cuconform.errors import CannotJudge
from cuconform.execute.process import witnessed
from cuconform.layouts.trace import Option
from cuconform.runner.plan import Cell
from cuconform.runner.programs import job_for
from cuconform.runner.selection import GPU, Selection
from cuconform.runner.session import Session
from cuconform.trace.events import events_of
from cuconform.trace.file import read_records
from cuconform.trace.recording import Origin, write_recording
from cuconform.workloads.rerun import Comparison, play_again


def round_trip(cell: Cell, session: Session) -> Comparison:
    job = replace(
        job_for(cell, session.bundle)(list(cell.case.steps), None), options=Option.PAYLOAD | Option.RECORDING
    )
    origin = Origin(cell.case.program.name, cell.driver.profile.version, cell.driver.device, whole=True)
    with tempfile.TemporaryDirectory() as folder, witnessed(job) as finished:
        events = events_of(lambda: read_records(finished.trace, cell.driver.names), whole=True)
        write_recording(Path(folder, "recording"), origin, events)
        try:
            return play_again(Path(folder, "recording"), cell.driver)
        except CannotJudge as error:
            return Comparison(differences=[str(error)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle", default="")
    parser.add_argument("-k", default="")
    given = parser.parse_args()
    chosen = Session(Selection(drivers=[GPU], keyword=given.k, bundle=given.bundle))
    cells = [cell for cell in chosen.cells if cell.variant]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda cell: round_trip(cell, chosen), cells))
    for cell, comparison in zip(cells, found, strict=True):
        for difference in comparison.differences[:2]:
            print(f"{cell.id}: {difference}")
    totals = {
        name: sum(getattr(item, name) for item in found)
        for name in vars(Comparison())
        if name not in ("differences", "told")
    }
    alike = sum(not item.differences for item in found)
    print(f"{alike} of {len(cells)} replayed alike: {totals}")
    sys.exit(alike != len(cells))
