"""Keeping count of the blocks of the hook's code that have run. A job gets breakpoints only on those that have not."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cuconform.build.code import code_of
from cuconform.layouts.trace import BLOCK, MOST_BLOCK_FILES

_HAS_RUN = BLOCK.offset("has_run")


class Pending(NamedTuple):
    """`table` is for the trace. `numbers` says which library and block each of its rows is."""

    table: bytes = b""
    numbers: Sequence[tuple[int, int]] = ()
    inodes: bytes = b""


class Blocks:
    def __init__(self, libraries: Sequence[Path]) -> None:
        self.libraries = list(libraries)[:MOST_BLOCK_FILES]
        self.codes = [code_of(path) for path in self.libraries]
        self.run: set[tuple[int, int]] = set()
        self._rows = {
            (file, number): BLOCK.pack(offset=block.start, code=block.code, file=file)
            for file, code in enumerate(self.codes)
            for number, block in enumerate(code.blocks)
        }
        self._inodes = b"".join(path.stat().st_ino.to_bytes(8, "little") for path in self.libraries)
        self.pending = self._pending()

    def _pending(self) -> Pending:
        return Pending(b"".join(self._rows.values()), list(self._rows), self._inodes)

    def note(self, given: Pending, table: bytes) -> None:
        """`table` is as the job left it."""
        if table != given.table:
            hit = [
                key
                for key, has_run in zip(given.numbers, table[_HAS_RUN :: BLOCK.size], strict=False)
                if has_run
            ]
            self.run.update(hit)
            self._rows = {key: row for key, row in self._rows.items() if key not in self.run}
            self.pending = self._pending()


_counting: list[Blocks] = []


@contextmanager
def counting(blocks: Blocks) -> Iterator[None]:
    """For every hooked job on the stand-in meanwhile."""
    _counting.append(blocks)
    try:
        yield
    finally:
        _counting.pop()


def counted_blocks() -> Blocks | None:
    return _counting[-1] if _counting else None
