"""What a reproducer does in place of the witness: it pauses or fails the hook's nth call of a function, by its name."""

from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cuconform.build.code import code_of
from cuconform.execute.process import Job, execute
from cuconform.layouts.trace import Condition, PointSort
from cuconform.program.model import Program
from cuconform.reproduce.emit import literal
from cuconform.runner.steering import NOTING
from cuconform.trace.points import all_points, passed_until_pauses

_CODES = {
    Condition.NO_DESCRIPTOR: "EMFILE", Condition.NO_PERMISSION: "EACCES", Condition.FULL_DISK: "ENOSPC",
    Condition.NO_THREAD: "EAGAIN", Condition.INTERRUPTED: "EINTR",
}  # fmt: skip
_ALTERED = {Condition.SHORT_TRANSFER: "IS_CUT_SHORT", Condition.REWRITTEN: "OPENS_EMPTY_FILE"}
_OUTCOMES = ("GIVES_MINUS_ONE", "GIVES_NULL", "GIVES_THE_CODE")


class Staged(NamedTuple):
    """`pauses` are C statements, in the program's order. `points` are the arguments of POINT, by the function."""

    pauses: list[str]
    points: dict[str, str]


def _at_store(job: Job, offset: int) -> str:
    assert job.hook
    library = next(path for path in job.hook.all_libraries if offset in code_of(path).stores)
    return f"pause_at_store({literal(library.name)}, {offset:#x}, {code_of(library).stores[offset]:#x});"


def staged(job: Job, program: Program) -> Staged:
    found, turns = Staged([], {}), [call.pause for call in program.calls if call.pause]
    if not (turns or (job.failing and job.failing.condition)):
        return found
    trace = execute(replace(job, options=job.options | NOTING, failing=None)).trace
    reached = {len(passed): passed for passed in passed_until_pauses(trace)}
    for passed in (reached.get(turn, []) for turn in turns):
        if passed and passed[-1].sort == PointSort.STORE:
            found.pauses.append(_at_store(job, passed[-1].site))
            continue
        name = passed[-1].function if passed else ""
        found.pauses.append(f'pause_at("{name}", {sum(each.function == name for each in passed)});')
        if passed and passed[-1].sort != PointSort.DRIVER:
            found.points[name] = "0, 0, GOES_ON, 0"
    if job.failing and (condition := job.failing.condition):
        counts, failing = Counter[str](), []
        for point in all_points(trace):
            failing += [(point, counts[point.function])] * (condition in point.conditions)
            counts[point.function] += 1
        for point, skipped in reversed([*islice(failing, job.failing.skipped, None)][: job.failing.times]):
            outcome = _ALTERED.get(condition) or _OUTCOMES[point.gives]
            found.points[point.function] = (
                f"{skipped}, {job.failing.times}, {outcome}, {_CODES.get(condition, 0)}"
            )
    return found
