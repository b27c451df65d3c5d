"""Seeded random moves for kernels/driver/plays.c: playing them, shrinking a failure, and saving it as a case."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeVar

import yaml

from cuconform.results.model import Check, Verdict
from cuconform.runner.session import Session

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
    """Each program has a few paths and a usual device, so that their counts meet."""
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
    seed: int
    moves: list[str]
    check: Check


class Fuzzer:
    """The session's first cell is the pattern for every program."""

    def __init__(self, session: Session) -> None:
        self.session, self.cell = session, session.cells[0]
        self.played, self.decided = 0, 0

    def _play(self, moves: Sequence[str]) -> list[Check]:
        case = replace(self.cell.case, id="fuzz.random", options={"moves": "; ".join(moves)})
        return self.session.run(replace(self.cell, case=case)).checks

    def _shrink(self, failure: Failure) -> Failure:
        """A hang takes seconds each time, so this has a time limit."""
        deadline, last = time.monotonic() + _SHRINKING_SECONDS, [failure.check]

        def fails(moves: Sequence[str]) -> bool:
            checks = self._play(moves) if time.monotonic() < deadline else []
            same = [check for check in checks if check.finding == failure.check.finding]
            last.extend(same[:1])
            return bool(same)

        return Failure(failure.seed, shrunk(failure.moves, fails), last[-1])

    def failures(self, first_seed: int, seconds: float) -> Iterator[Failure]:
        """The first of each finding. At least one program is played."""
        deadline, known = time.monotonic() + seconds, set[str]()
        for seed in count(first_seed):
            checks = self._play(moves := random_moves(seed))
            self.played += 1
            has_gap = any(
                c.verdict == Verdict.BROKEN or (c.detail and c.detail.gap and not c.detail.accepted)
                for c in checks
            )
            self.decided += not has_gap and any(check.verdict == Verdict.PASS for check in checks)
            for check in checks:
                if check.detail and check.detail.severity == "error" and check.finding not in known:
                    known.add(check.finding)
                    yield self._shrink(Failure(seed, moves, check))
            if time.monotonic() >= deadline:
                return

    def suite_of(self, failure: Failure) -> str:
        case = self.cell.case
        item = {
            "id": f"fuzz.found-{failure.seed}", "requirement": case.requirement, "kind": "driver",
            "program": "driver/plays.c", "routes": ["resolver"], "fills": True, "exclusive": True,
            "devices": {"order": list(case.card_order)}, "options": {"moves": "; ".join(failure.moves)},
            "steps": {"play": []},
        }  # fmt: skip
        return yaml.safe_dump({"format": 1, "cases": [item]}, sort_keys=False, default_flow_style=None)
