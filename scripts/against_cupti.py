"""On a GPU machine with a toolkit: hold the witness up against CUPTI, for what it sees and what it costs.

python scripts/against_cupti.py entries [--bundle FILE] [-k EXPR]
python scripts/against_cupti.py cost [--hook MANIFEST]...
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median

from cuconform.build.compiler import compile_c
from cuconform.build.shim import shim
from cuconform.execute.process import execute
from cuconform.layouts.trace import Option
from cuconform.runner.plan import Cell
from cuconform.runner.programs import job_for
from cuconform.runner.selection import GPU, Selection, chosen_hook, one_driver
from cuconform.runner.session import Session
from cuconform.workloads.bench import bench_job, time_once


def build_observer(folder: Path) -> str:
    home = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    places = [f"-I{home}/include", f"-I{home}/extras/CUPTI/include", f"-L{home}/lib64"]
    source = Path(__file__).with_name("cupti_observer.c")
    compile_c(folder / "observer.so", "-shared", *places, source, "-lcupti")
    return str(folder / "observer.so")


def both_views(cell: Cell, session: Session, observer: str) -> tuple[list[str], list[str]]:
    """One run under the witness, and one under CUPTI alone, which starts to listen in cuInit."""
    job = job_for(cell, session.bundle)(list(cell.case.steps), None)
    below = [call for step in execute(job).trace.steps.values() for call in step.below]
    first = next(number for number, call in enumerate(below) if call.entry == "cuInit")
    with tempfile.NamedTemporaryFile("r") as log:
        search = ":".join(
            map(str, (*job.library_folders, shim().folder, os.environ.get("LD_LIBRARY_PATH", "")))
        )
        settings = {"CUDA_INJECTION64_PATH": observer, "CUPTI_LOG": log.name, "LD_LIBRARY_PATH": search}
        subprocess.run(job.command, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
        return [call.entry for call in below[first + 1 :]], log.read().split()


def compare_entries(arguments: argparse.Namespace, observer: str) -> int:
    session = Session(Selection(drivers=[GPU], keyword=arguments.k, bundle=arguments.bundle))
    cells = [cell for cell in session.cells if cell.variant]
    with ThreadPoolExecutor(4) as pool:
        views = list(pool.map(lambda cell: both_views(cell, session, observer), cells))
    ours, theirs = (Counter(name for view in views for name in view[side]) for side in (0, 1))
    common = ours.keys() & theirs.keys()
    alike = sum([n for n in one if n in common] == [n for n in two if n in common] for one, two in views)
    print(
        f"{len(cells)} cells; {len(common)} entry points named by both; their calls are in the same order in {alike}"
    )
    print(
        f"calls to those: {sum(ours[n] for n in common)} by the witness, {sum(theirs[n] for n in common)} by CUPTI"
    )
    print("only the witness:", dict(ours - theirs), "\nonly CUPTI:", dict(theirs - ours))
    return int(alike != len(cells))


def compare_cost(arguments: argparse.Namespace, observer: str) -> int:
    bare = bench_job(one_driver(GPU, None), ["--one-thread=1", "call"])
    jobs = {
        "nothing": bare,
        "CUPTI, empty callback": replace(bare, environment={"CUDA_INJECTION64_PATH": observer}),
        "witness, counting": replace(bare, options=Option.COUNT | Option.SHALLOW),
        "witness, tracing": replace(bare, options=Option(0)),
    }
    hooks = (chosen_hook(path, "") for path in ("", *arguments.hook))
    jobs |= {hook.name: replace(bare, hook=hook) for hook in hooks}
    rounds = [{name: time_once(job)["call"] for name, job in jobs.items()} for _ in range(9)]
    times = {name: median(found[name] for found in rounds) for name in jobs}
    for name, time in times.items():
        added = time - times["nothing"]
        ratio = added / (times["CUPTI, empty callback"] - times["nothing"])
        print(f"{name}: {time:.1f} ns, adds {added:.1f} ns, {ratio:.2f} times what CUPTI adds")
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["entries", "cost"])
    parser.add_argument("--bundle", default="")
    parser.add_argument("--hook", action="append", default=[])
    parser.add_argument("-k", default="")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        sys.exit(
            (compare_entries if given.what == "entries" else compare_cost)(given, build_observer(Path(name)))
        )
