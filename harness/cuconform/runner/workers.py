"""Spreading cells over forked processes, which start with all that this one has loaded."""

import ctypes
import gc
import multiprocessing
import os
import signal
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from cuconform.api.meaning import meaning
from cuconform.errors import CannotJudge
from cuconform.results.store import dump_cell
from cuconform.runner.plan import Cell
from cuconform.runner.session import Session

_PR_SET_PDEATHSIG = 1
_AHEAD = 2  # cells that a worker has been given, so that it never waits for the next


class _Dealer:
    """A worker keeps to one driver while it can, since it must survey the hook on each that it meets."""

    def __init__(self, cells: Sequence[Cell], numbers: Iterable[int]) -> None:
        self.left: dict[str, deque[int]] = {}
        # Generated programs take longest, so they must not come last.
        for number in sorted(numbers, key=lambda number: cells[number].case.suite not in ("search", "fuzz")):
            self.left.setdefault(cells[number].driver.name, deque()).append(number)
        self.drivers: dict[object, str] = {}

    def next_for(self, worker: object) -> int | None:
        if not self.left.get(self.drivers.get(worker, "")):
            taken = list(self.drivers.values())
            self.drivers[worker] = max(self.left, key=lambda d: len(self.left[d]) / (1 + 9 * taken.count(d)))
        left = self.left[self.drivers[worker]]
        return left.popleft() if left else None


def _interrupt_once(*_: object) -> None:
    """A second signal must not cut short the clearing up."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise KeyboardInterrupt


def become_worker(parent: int) -> None:
    """It ends with its parent, which also passes an interrupt on."""
    gc.set_threshold(
        100_000, 1000
    )  # what outlasts a cell is kept for good, so it need not be looked at again
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, _interrupt_once)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    if os.getppid() != parent:
        raise KeyboardInterrupt


def _work(session: Session, cells: Sequence[Cell], pipe: Connection, parent: int) -> None:
    with suppress(KeyboardInterrupt, ConnectionError):
        become_worker(parent)
        while os.getppid() == parent:
            cell = cells[pipe.recv()]
            try:
                answer: str | CannotJudge = dump_cell(session.run(cell))
            except CannotJudge as error:
                answer = error
            except Exception:
                answer = CannotJudge(f"{cell.id} went wrong:\n{traceback.format_exc()}")
            # An interrupt is lost if it comes in a finalizer, or if the clearing up fails.
            if signal.getsignal(signal.SIGTERM) is not _interrupt_once:
                return
            pipe.send(answer)


@contextmanager
def spread(
    session: Session, cells: Sequence[Cell], count: int
) -> Iterator[Callable[[Sequence[Cell]], Iterator[str]]]:
    """Gives a function that runs some of these cells, and gives each result as it comes, as `dump_cell` writes it."""
    context, workers, pipes = multiprocessing.get_context("fork"), [], []
    meaning()  # once, rather than in each
    if len({cell.driver.name for cell in cells}) == 1 and not cells[0].driver.refusal:
        session.surveyed(cells[0].driver)
    gc.freeze()  # or each worker would copy every page, in looking for garbage
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_work, args=(session, cells, theirs, os.getpid()))
            worker.start()
            workers.append(worker)
            pipes.append(ours)
            theirs.close()
        numbers = {id(cell): number for number, cell in enumerate(cells)}
        yield lambda some: _answers(cells, [numbers[id(cell)] for cell in some], pipes)
    finally:
        gc.unfreeze()
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()


def _answers(cells: Sequence[Cell], numbers: list[int], pipes: list[Connection]) -> Iterator[str]:
    dealer, given = _Dealer(cells, numbers), {pipe: deque[int]() for pipe in pipes}

    def deal(pipe: Connection) -> None:
        if (number := dealer.next_for(pipe)) is not None:
            given[pipe].append(number)
            with suppress(ConnectionError):  # reading from it then says so
                pipe.send(number)

    for pipe in pipes * _AHEAD if numbers else ():
        deal(pipe)
    while busy := [pipe for pipe in pipes if given[pipe]]:
        for pipe in cast(list[Connection], wait(busy)):
            cell = cells[given[pipe].popleft()]
            try:
                answer = pipe.recv()
            except (EOFError, ConnectionError):
                raise CannotJudge(f"{cell.id}: its worker was killed, perhaps for want of memory") from None
            if isinstance(answer, CannotJudge):
                raise answer
            deal(pipe)
            yield answer
