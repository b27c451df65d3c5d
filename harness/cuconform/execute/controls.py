"""Control runs on the stand-in, which depend on no hook and so are kept from run to run."""

import os
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from cuconform.cache.entries import cached, digest
from cuconform.execute.process import Job, execute
from cuconform.layouts.trace import MarkKind
from cuconform.trace.file import Answers, Skim
from cuconform.trace.format import Lookup
from cuconform.trace.steps import Outcome, Step

_READ_BY_PROGRAMS = (b"CUDA_MODULE", b"LD_", b"GLIBC_", b"MALLOC_")  # as prefixes of variables
_Kept = TypeVar("_Kept")


class _WentWrong(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class _PackedStep(Step):
    """Its calls are unpacked when they are first read. To judge calls that went straight through takes only their
    outline. Of its lookups it keeps only the answers."""

    __slots__ = ("_answers", "_calls", "_outline", "_reached")

    def __init__(self, step: Step) -> None:
        self.name, self.all_marks = step.name, step.all_marks
        self._outline, self._reached = step.outline(), step.reached()
        events = [event for event in step.events if not isinstance(event, Lookup)]
        self._calls, self._answers = (
            pickle.dumps((events, step.below, step.calls)),
            pickle.dumps(step.answers()),
        )

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        return None, {name: getattr(self, name) for name in ("name", "all_marks", *self.__slots__)}

    def __getattr__(self, name: str) -> object:
        if name not in ("events", "below", "calls"):
            raise AttributeError(name)
        self.events, self.below, self.calls = pickle.loads(self._calls)
        return getattr(self, name)

    def answers(self) -> frozenset[tuple[str, int, bool]]:
        return frozenset(pickle.loads(self._answers))

    def outline(self) -> list[tuple[str, int, int]]:
        return self._outline

    def reached(self) -> frozenset[str]:
        return self._reached


@cache
def _code_key() -> str:
    package = Path(__file__).parents[1]
    files = sorted(path for layer in ("trace", "execute") for path in package.glob(f"{layer}/*.py"))
    return digest(*files, os.uname().release)


def _key(job: Job) -> str:
    """The job's files are all in the cache, so their paths stand for their contents."""
    settings = {**vars(job), "driver": job.driver.folder}
    variables = sorted((key, os.environb[key]) for key in os.environb if key.startswith(_READ_BY_PROGRAMS))
    return digest(_code_key(), repr(settings), repr(variables))


def _kept(name: str, job: Job, make: Callable[[], _Kept]) -> _Kept:
    """For a program that reads nothing but its arguments."""
    assert not (job.hook or job.driver.is_live)
    fresh: list[_Kept] = []

    def write(folder: Path) -> None:
        fresh.append(make())
        (folder / "kept").write_bytes(pickle.dumps(fresh[0]))

    folder = cached(name, _key(job), write)
    return fresh[0] if fresh else pickle.loads((folder / "kept").read_bytes())


def kept_control(job: Job) -> Outcome:
    """With its calls, and none of a resolver's other answers. A run that goes wrong is never kept."""

    def run() -> Outcome:
        outcome = execute(job, called_only=True)
        if outcome.died or any(step.marks(MarkKind.EXPECT) for step in outcome.trace.steps.values()):
            raise _WentWrong(outcome)
        packed: dict[str, Step] = {name: _PackedStep(step) for name, step in outcome.trace.steps.items()}
        return outcome._replace(trace=replace(outcome.trace, steps=packed))

    try:
        return _kept("control", job, run)
    except _WentWrong as wrong:
        return wrong.outcome


def kept_answers(
    job: Job, is_plain: Callable[[Lookup], bool], went_well: Callable[[Outcome], bool]
) -> Answers | None:
    """The resolvers' plain answers in a control run, for a skim of the hooked one. None if that run went wrong."""

    def run() -> Answers:
        if not went_well(outcome := execute(job, skim=(skim := Skim(is_plain)))):
            raise _WentWrong(outcome)
        return skim.from_any_owner()

    try:
        return _kept("answers", job, run)
    except _WentWrong:
        return None
