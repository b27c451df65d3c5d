"""Seeded random programs of two sorts: playing them, shrinking a failure, and saving it as a case."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

import yaml

from cuconform.behaviours.generate import move_seeds, random_sequence
from cuconform.results.model import Check, Verdict
from cuconform.runner.plan import Cell
from cuconform.runner.session import Session
from cuconform.scratch import scratch_folder

_ACTORS, _PROCESSES = ("main", "thread", "child", "other"), ("child", "other")
_WAYS = (
    "plain",
    "plain",
    "async",
    "per-thread",
    "pool",
    "pool-per-thread",
    "virtual",
    "array",
    "array-2d",
    "pitched",
)
_MOVES, _SLOTS = 30, 8
_SHRINKING_SECONDS = 30
_Move = TypeVar("_Move")


def random_moves(seed: int) -> list[str]:
    """For kernels/driver/plays.c. Each program has a few paths and a usual device, so that their counts meet."""
    chance, moves, taken = random.Random(seed), list[str](), set[int]()
    ways, usual = chance.sample(_WAYS, 3), chance.randrange(2)
    while len(moves) < _MOVES:
        actor, device = chance.choice(_ACTORS), chance.choice((usual, usual, usual, 1 - usual))
        slot, verb = chance.randrange(_SLOTS), chance.choice(("free", "free", "launch", "read"))
        if chance.random() < 0.08:
            moves.append(f"{chance.choice(_PROCESSES)} 0 {chance.choice(('exit', 'kill'))} 0")
        elif slot in taken:
            moves.append(f"{actor} {device} {verb} {slot}")
            taken -= {slot} if verb == "free" else set()
        else:
            moves.append(f"{actor} {device} take {slot} {chance.choice(ways)} {chance.randint(1, 7)}")
            taken.add(slot)
    return moves


def shrunk(moves: Sequence[_Move], fails: Callable[[Sequence[_Move]], bool]) -> list[_Move]:
    """Leaves out ever smaller runs of moves, until no single one can go."""
    kept, size = list(moves), max(len(moves) // 2, 1)
    while size:
        before = len(kept)
        for start in reversed(range(0, before, size)):
            if fails(fewer := kept[:start] + kept[start + size :]):
                kept = fewer
        size = size // 2 or int(len(kept) < before)
    return kept


class Failure(NamedTuple):
    """`lines` show its program. `files` are a suite, and what that names, by their suffixes."""

    seed: int
    check: Check
    lines: list[str]
    files: dict[str, str]


class _Sort(ABC, Generic[_Move]):
    """A shipped cell is the pattern for each of its programs."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell

    @abstractmethod
    def moves(self, seed: int) -> list[_Move]: ...

    @abstractmethod
    def lines(self, moves: Sequence[_Move]) -> list[str]: ...

    @abstractmethod
    def play(self, session: Session, moves: Sequence[_Move]) -> list[Check]: ...

    @abstractmethod
    def files(self, moves: Sequence[_Move], seed: int, stem: str) -> dict[str, str]: ...

    def _suite(self, seed: int, **keys: object) -> str:
        case = self.cell.case
        item = {"id": f"fuzz.found-{seed}", "requirement": case.requirement, "kind": case.kind, **keys}
        item["devices"] = {"order": list(case.card_order)}
        return yaml.safe_dump({"format": 1, "cases": [item]}, sort_keys=False, default_flow_style=None)


class _Actors(_Sort[str]):
    """Threads and processes that take memory, against the limit."""

    def moves(self, seed: int) -> list[str]:
        return random_moves(seed)

    def lines(self, moves: Sequence[str]) -> list[str]:
        return list(moves)

    def play(self, session: Session, moves: Sequence[str]) -> list[Check]:
        case = replace(self.cell.case, id="fuzz.random", options={"moves": "; ".join(moves)}, one_off=True)
        return session.run(replace(self.cell, case=case)).checks

    def files(self, moves: Sequence[str], seed: int, stem: str) -> dict[str, str]:
        keys = {"program": "driver/plays.c", "routes": ["resolver"], "fills": True, "exclusive": True}
        return {".yaml": self._suite(seed, **keys, options={"moves": "; ".join(moves)}, steps={"play": []})}


class Sequences(_Sort[int]):
    """Calls of most families, against the control run's answers."""

    def moves(self, seed: int) -> list[int]:
        return move_seeds(seed)

    def lines(self, moves: Sequence[int]) -> list[str]:
        return random_sequence(moves).splitlines()

    @contextmanager
    def cell_of(self, moves: Sequence[int]) -> Iterator[Cell]:
        with scratch_folder() as folder:
            (path := folder / "one.calls").write_text(self.files(moves, 0, "")[".calls"])
            yield replace(self.cell, case=replace(self.cell.case, program=path, seeds=range(0), one_off=True))

    def play(self, session: Session, moves: Sequence[int]) -> list[Check]:
        with self.cell_of(moves) as cell:
            return session.run(cell).checks

    def files(self, moves: Sequence[int], seed: int, stem: str) -> dict[str, str]:
        return {
            ".yaml": self._suite(seed, program=f"{stem}.calls"),
            ".calls": f"== play\n{random_sequence(moves)}\n",
        }


class Fuzzer:
    def __init__(self, session: Session) -> None:
        self.session, self.cell = session, next(cell for cell in session.cells if cell.case.kind == "driver")
        listed = next(cell for cell in session.cells if cell.case.kind == "calls")
        self.sorts: tuple[_Sort[Any], ...] = (_Actors(self.cell), Sequences(listed))
        self.played, self.undecided = 0, 0

    def _shrink(self, sort: _Sort[_Move], moves: list[_Move], check: Check) -> tuple[list[_Move], Check]:
        """A hang takes seconds each time, so this has a time limit."""
        deadline, last = time.monotonic() + _SHRINKING_SECONDS, [check]

        def fails(fewer: Sequence[_Move]) -> bool:
            checks = sort.play(self.session, fewer) if time.monotonic() < deadline else []
            same = [other for other in checks if other.finding == check.finding]
            last.extend(same[:1])
            return bool(same)

        return shrunk(moves, fails), last[-1]

    def failures(self, first_seed: int, seconds: float) -> Iterator[tuple[str, Failure]]:
        """The first of each finding, with a name for its files. At least one seed is played."""
        deadline, known = time.monotonic() + seconds, set[str]()
        is_reached = False
        for seed in count(first_seed):
            for sort in self.sorts:
                checks = sort.play(self.session, moves := sort.moves(seed))
                self.played += 1
                self.undecided += any(map(_is_gap, checks))
                is_reached |= any(check.verdict == Verdict.PASS for check in checks)
                for check in checks:
                    if check.detail and check.detail.severity == "error" and check.finding not in known:
                        known.add(check.finding)
                        (fewest, shown), stem = self._shrink(sort, moves, check), f"seed-{seed}-{len(known)}"
                        yield stem, Failure(seed, shown, sort.lines(fewest), sort.files(fewest, seed, stem))
            if time.monotonic() >= deadline:
                self.undecided = self.undecided if is_reached else self.played
                return


def _is_gap(check: Check) -> bool:
    return check.verdict == Verdict.BROKEN or bool(
        check.detail and check.detail.gap and not check.detail.accepted
    )
