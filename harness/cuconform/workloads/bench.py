"""What a hook adds to common operations, with the witness off."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

from cuconform.build.driver import Driver
from cuconform.build.programs import build_probe
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, witnessed
from cuconform.files import KERNELS
from cuconform.inputs.manifest import Manifest
from cuconform.layouts.trace import MarkKind, Option
from cuconform.results.model import Evidence, Measure
from cuconform.trace.file import read_records
from cuconform.trace.format import Mark

OPERATIONS = ("start", "call", "launch", "allocate-free", "lookup")


def bench_job(driver: Driver, operations: Sequence[str]) -> Job:
    program = build_probe(KERNELS / "bench/bench.c", (), driver.folder)
    return Job([program, "--route=resolver", *operations], driver, options=Option.OFF, stall=120, clock=None)


def time_once(job: Job) -> dict[str, float]:
    """Nanoseconds for each operation, from one process."""
    times, step, process = {}, "", 0
    with witnessed(job) as finished:
        for mark in read_records(finished.trace, job.driver.names):
            if not isinstance(mark, Mark) or mark.pid != (process := process or mark.pid):
                continue
            if mark.kind == MarkKind.STEP:
                step = mark.text
            elif mark.kind == MarkKind.FACT:
                times[step + mark.text] = mark.value / 1000
            elif mark.kind == MarkKind.EXPECT:
                failed = mark.text.replace("\n", ", but ")
                raise CannotJudge(
                    f"cannot time {step}: expected that {failed}; `cuconform run` may say why not"
                )
    if finished.ending != ("exit", 0) or not times:
        raise CannotJudge(f"cannot time {step}: the program {finished.ending}: {finished.output[-500:]}")
    return times


def summarise(name: str, evidence: Evidence, pairs: Sequence[tuple[float, float]]) -> Measure:
    """The median of the rounds' ratios. Its spread leaves out the lowest and the highest eighth of them."""
    ratios = sorted(hooked / control for control, hooked in pairs)
    control, hooked = (median(side) for side in zip(*pairs, strict=True))
    trimmed = len(ratios) // 8
    return Measure(name, evidence, control, hooked, median(ratios), ratios[trimmed], ratios[-1 - trimmed])


def bench(hook: Manifest | None, driver: Driver, rounds: int, advance: Callable[[], object]) -> list[Measure]:
    """With no hook, control is compared with control. The two sides take turns to go first."""
    control = bench_job(driver, OPERATIONS)
    jobs = (control, replace(control, hook=hook))
    pairs = defaultdict(list)
    for round_number in range(rounds):
        order = (0, 1) if round_number % 2 else (1, 0)
        times = {side: time_once(jobs[side]) for side in order}
        for name in times[0]:
            pairs[name].append((times[0][name], times[1][name]))
        advance()
    return [summarise(name, "gpu" if driver.is_live else "standin", found) for name, found in pairs.items()]
