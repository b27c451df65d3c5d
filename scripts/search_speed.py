"""How fast the search is, in processor time, and what its processes alone would allow. Run it on a quiet machine.

python scripts/search_speed.py HOOK

Programs differ in length, so it counts the calls that are played and judged, and gives them as programs of 30.
"""

import resource
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

from cuconform.execute.process import execute
from cuconform.runner.confirm import Attempt, Try
from cuconform.runner.fuzz import Fuzzer
from cuconform.runner.listed import ListedRun
from cuconform.runner.programs import ProgramRun
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session

LENGTH, SECONDS, ROUNDS, BARE_RUNS = 30, 20, 5, 500


def seconds_of(work: Callable[[], object], with_python: bool = True) -> float:
    def used() -> float:
        spenders = [resource.RUSAGE_CHILDREN, *[resource.RUSAGE_SELF] * with_python]
        return sum(sum(resource.getrusage(who)[:2]) for who in spenders)

    before = used()
    work()
    return used() - before


def rate(work: Callable[[], object], folder: Path) -> str:
    """The counts go through a file, since `fuzz` plays in a worker."""
    attempt, counts = ProgramRun.attempt, folder / "counts"

    def counted(run: ProgramRun, tried: Try) -> Attempt:
        made = attempt(run, tried)
        with counts.open("a") as file:
            print(*(len(made.hooked.trace.steps[name].calls) for name in tried.steps), file=file)
        return made

    counts.write_text("")
    with patch.object(ProgramRun, "attempt", counted):
        seconds = seconds_of(work)
    calls = list(map(int, counts.read_text().split()))
    return (
        f"{len(calls) / seconds:.0f} programs of {sum(calls) / len(calls):.0f} calls in a second, "
        f"or {sum(calls) / LENGTH / seconds:.0f} of {LENGTH}"
    )


def main(hook: str, folder: Path) -> None:
    session = Session(Selection(hook, drivers=["580"], suites=["fuzz", "search"]))
    for _ in range(2):  # the first fills the cache
        kept = rate(lambda: list(map(session.run, session.cells)), folder)
    print("a run's search:", kept)
    sharing = [cell for cell in session.cells if cell.case.id == "fuzz.sequences"]
    print("those that share a process:", rate(lambda: list(map(session.run, sharing * ROUNDS)), folder))

    session = Session(Selection(hook, drivers=["580"], suites=["fuzz"]))
    fuzzer = Fuzzer(session, folder / "corpus")
    print("fuzz:", rate(lambda: list(fuzzer.failures(1000, 1, SECONDS, 1, lambda: None)), folder))

    cell = session.cells[0]
    text = "== [bare] start\ncuInit(0)" + "\ncuDeviceGetCount(_)" * (LENGTH - 1)
    run = ListedRun(cell, session.surveyed(cell.driver), None, text)
    for title, hooks in (("alone", [session.hook]), ("with its control run", [session.hook, None])):
        jobs = [run.job(run.names, each) for each in hooks] * BARE_RUNS
        each = seconds_of(partial(list, map(execute, jobs)), with_python=False) / BARE_RUNS
        print(
            f"the process of {LENGTH} plain calls, {title}: {1000 * each:.1f} ms, or {1 / each:.0f} in a second"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).absolute()), Path(scratch))
