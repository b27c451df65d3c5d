"""Showing that long work goes on."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

SECONDS_BETWEEN_LINES = 15.0


class Advance(Protocol):
    def __call__(self, amount: int = 1, /) -> object: ...


def progress(label: str, total: int) -> AbstractContextManager[Advance]:
    """A bar on a terminal, which goes away again. In a log, a line now and then."""
    return _bar(label, total) if sys.stderr.isatty() else _lines(label, total)


@contextmanager
def _lines(label: str, total: int) -> Iterator[Advance]:
    done, said = 0, time.monotonic()

    def advance(amount: int = 1, /) -> None:
        nonlocal done, said
        done += amount
        if time.monotonic() - said >= SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    yield advance


@contextmanager
def _bar(label: str, total: int) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount=1: bar.advance(task, amount)
