"""Searching for as long as is wanted, on all cores: random programs, and changes to those that showed something new."""

import multiprocessing
import os
import time
from collections import deque
from collections.abc import Callable, Container, Hashable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import replace
from itertools import count, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from cuconform.errors import CannotJudge
from cuconform.execute.blocks import counting
from cuconform.gate.naming import is_known
from cuconform.program.generate import move_seeds, random_sequence
from cuconform.program.generate.controls import with_actions
from cuconform.program.generate.mutate import Candidate, mutated, of_operations
from cuconform.program.model import RANDOM, Program
from cuconform.program.sources import limit_of, limit_program
from cuconform.program.text import parse
from cuconform.results.model import FAILURES, Check, Verdict
from cuconform.runner.confirm import Try
from cuconform.runner.corpus import SORTS, Corpus, stored_in
from cuconform.runner.listed import ListedRun, one_off
from cuconform.runner.plan import Cell
from cuconform.runner.session import Session
from cuconform.runner.shrinking import Failure, saved_failure
from cuconform.runner.steering import wrapped_operations
from cuconform.runner.workers import become_worker
from cuconform.trace.steps import Outcome

_MUTANTS = 3  # for each seed


class _Played(NamedTuple):
    """`signals` are what it has shown of the hook. `errors` are confirmed, and not yet known."""

    signals: set[Hashable]
    errors: list[Check]
    has_reached: bool
    is_undecided: bool


def _is_gap(check: Check) -> bool:
    return check.verdict == Verdict.BROKEN or bool(
        check.detail and check.detail.gap and not check.detail.accepted
    )


def _behaviours(hooked: Outcome) -> Iterator[Hashable]:
    """Each way in which the hook did more or less than pass a call on, and each pair of such calls in a row."""
    ways = [
        (call.entry, call.result, *dict.fromkeys(below.entry for below in call.children))
        for step in hooked.trace.steps.values()
        for call in step.calls
        if call.hooked and [below.entry for below in call.children] != [call.entry]
    ]
    yield from ways
    yield from pairwise(way[0] for way in ways)


class _Player:
    """What a worker does. Every program is played on two cards at least."""

    def __init__(self, session: Session) -> None:
        self.session, self.told = session, set[tuple[int, int]]()
        self.cells = {cell.case.generator: cell for cell in session.cells}

    def _program(self, candidate: Candidate) -> Program:
        text = f"{candidate.situation.text}\n{candidate.text}".lstrip("\n")
        return parse(
            text,
            "play",
            "alone" * (candidate.sort == "operations"),
            RANDOM,
            limit=limit_of(self.session.hook),
        )

    def _cell(self, candidate: Candidate) -> Cell:
        cell = self.cells["sequences" if candidate.sort == "sequences" else "limits"]
        return replace(cell, case=replace(cell.case, card_order=(0, 1)))

    def play(self, candidate: Candidate, known: frozenset[str]) -> _Played:
        session = self.session
        with one_off(self._cell(candidate), self._program(candidate)) as cell:
            run = ListedRun(cell, session.surveyed(cell.driver), None)
            if not run.names:
                return _Played(set(), [], False, False)
            with counting(session.blocks):
                hooked, judged = run.attempt(Try(tuple(run.names)))
            checks = [check for checks in judged.values() for check in checks]
            if any(_is_gap(check) or _is_new(check, known) for check in checks):
                checks = session.run(cell).checks
        new, self.told = session.blocks.run - self.told, set(session.blocks.run)
        errors = [check for check in checks if _is_new(check, known)]
        is_undecided = any(map(_is_gap, checks)) and not any(check.verdict in FAILURES for check in checks)
        return _Played({*new, *_behaviours(hooked)}, errors, run.reached, is_undecided)

    def shrink(self, candidate: Candidate, check: Check, seed: int, stem: str) -> Failure:
        return saved_failure(self.session, self._cell(candidate), self._program(candidate), check, seed, stem)


def _is_new(check: Check, known: Container[str]) -> bool:
    return bool(check.detail and check.detail.severity == "error" and not is_known(check.finding, known))


_players: list[_Player] = []  # a worker inherits it


def _play(candidate: Candidate, known: frozenset[str]) -> _Played:
    return _players[-1].play(candidate, known)


def _shrink(candidate: Candidate, check: Check, seed: int, stem: str) -> Failure:
    return _players[-1].shrink(candidate, check, seed, stem)


class Fuzzer:
    """`known` are the findings that are no news."""

    def __init__(self, session: Session, folder: Path, known: frozenset[str] = frozenset()) -> None:
        self.session, self.corpus, self.known = session, Corpus(folder), known
        self.played, self.undecided, self.has_reached = 0, 0, False
        cell = session.cells[0]
        self.libraries = session.surveyed(cell.driver).terms.hook.libraries
        self.operations = wrapped_operations(cell, session.surveyed(cell.driver))

    @property
    def blocks_run(self) -> int:
        """Of the hook's, as `session.blocks` counts them."""
        return sum(isinstance(signal, tuple) and isinstance(signal[0], int) for signal in self.corpus.seen)

    def _candidates(
        self, seeds: Iterator[int], is_over: Callable[[], bool]
    ) -> Iterator[tuple[int, Candidate]]:
        """The first seed's programs are always played, and then what earlier runs have kept."""
        stored = stored_in(self.corpus.folder)
        for seed in seeds:
            if "driver" in self.libraries or not self.operations:
                program = limit_program(seed, self.session.hook)
                yield seed, Candidate("limits", program.text, program.situation)
                yield seed, Candidate("sequences", random_sequence(move_seeds(seed)))
            yield from [(seed, of_operations(seed, self.operations))] if self.operations else []
            if (hook := self.session.hook).actions:
                lines = with_actions(seed, hook, "runtime" in self.libraries)
                yield seed, Candidate("actions", "\n".join(lines))
            while stored and not is_over():
                yield seed, stored.pop()
            for number in range(_MUTANTS * (not is_over() and bool(self.corpus.programs))):
                yield seed, mutated(seed * _MUTANTS + number, self.corpus.programs, self.operations)
            if is_over():
                return

    def failures(
        self, first_seed: int, stride: int, seconds: float, workers: int, tick: Callable[[], object]
    ) -> Iterator[tuple[str, Failure]]:
        """The first of each finding, with a name for its files. Results are taken in the order of their programs."""
        deadline, waiting = time.monotonic() + seconds, deque[tuple[int, Candidate, Future[_Played]]]()
        candidates = self._candidates(count(first_seed, stride), lambda: time.monotonic() >= deadline)
        shrinking = deque[tuple[str, Future[Failure]]]()
        _players.append(_Player(self.session))
        pool = ProcessPoolExecutor(
            workers, multiprocessing.get_context("fork"), become_worker, (os.getpid(),)
        )
        try:
            while True:
                for seed, candidate in islice(candidates, 2 * workers - len(waiting)):
                    waiting.append((seed, candidate, pool.submit(_play, candidate, self.known)))
                while shrinking and (shrinking[0][1].done() or not waiting):
                    stem, failure = shrinking.popleft()
                    yield stem, failure.result()
                if not waiting:
                    pool.shutdown()
                    return
                seed, candidate, future = waiting.popleft()
                for check in self._noted(candidate, future.result()):
                    stem = f"seed-{seed}-{len(self.known)}"
                    shrinking.append((stem, pool.submit(_shrink, candidate, check, seed, stem)))
                tick()
        except BrokenExecutor:
            raise CannotJudge("a worker was killed, perhaps for want of memory") from None
        finally:
            for worker in multiprocessing.active_children():
                worker.terminate()
            pool.shutdown(cancel_futures=True)
            _players.pop()

    def _noted(self, candidate: Candidate, played: _Played) -> Iterator[Check]:
        """Its errors that are new."""
        self.played, self.undecided = self.played + 1, self.undecided + played.is_undecided
        self.has_reached |= played.has_reached
        if candidate.sort in SORTS:
            self.corpus.offer(candidate, played.signals)
        for check in played.errors:
            if _is_new(check, self.known):
                self.known |= {check.finding}
                yield check
