"""On a GPU: the time of `tox -e cuda12`'s live matrix, against that of its contexts alone.

python scripts/live_speed.py [--bundle FILE] [--out DIR]
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from cuconform.build.shim import shim
from cuconform.execute.process import execute
from cuconform.progress import progress
from cuconform.runner.front import build_programs
from cuconform.runner.plan import Cell
from cuconform.runner.programs import job_for, why_unsupported
from cuconform.runner.selection import GPU, Selection, one_driver
from cuconform.runner.session import Session
from cuconform.workloads.bench import bench_job

AT_ONCE = 8  # as many as a run has workers


def contexts_of(cell: Cell) -> int:
    """Those of its control and its hooked processes, counted on the stand-in."""
    played = replace(cell, driver=one_driver(cell.driver.profile.name, None))
    steps = list(cell.case.steps)
    makers = 0
    for batch in [[step] for step in steps] if cell.case.fresh else [steps]:
        calls = (
            c for step in execute(job_for(played, None)(batch, None)).trace.steps.values() for c in step.below
        )
        makers += len(
            {call.pid for call in calls if call.entry == "cuDevicePrimaryCtxRetain" and not call.result}
        )
    return 2 * makers


def time_contexts(count: int) -> float:
    """Processes that make a context and end, with no witness and no hook."""
    command = bench_job(one_driver(GPU, None), ["child"]).command
    settings = os.environ | {"LD_LIBRARY_PATH": f"{shim().folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    begun = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(
            pool.map(
                lambda _: subprocess.run(command, env=settings, check=True, capture_output=True), range(count)
            )
        )
    return time.perf_counter() - begun


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle", default="")
    parser.add_argument("--out", default="cuconform-runs/live")
    given = parser.parse_args()
    session = Session(Selection(drivers=[GPU], toolkits=["12"], bundle=given.bundle))
    cells = [cell for cell in session.cells if not why_unsupported(cell, session.hook, managed=False)]
    build_programs(session, cells, progress)
    contexts = sum(map(contexts_of, cells))  # which also builds the probes
    run = [sys.executable, "-m", "cuconform", "run", f"--driver={GPU}", "--toolkit=12", f"--out={given.out}"]
    begun = time.perf_counter()
    subprocess.run([*run, *([f"--bundle={given.bundle}"] if given.bundle else [])], check=True)
    matrix, alone = time.perf_counter() - begun, time_contexts(contexts)
    print(
        f"{len(cells)} cells in {matrix:.1f} s; their {contexts} contexts alone {alone:.1f} s; {matrix / alone:.2f} times"
    )
