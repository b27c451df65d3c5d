"""Keeping count of the blocks of the hook's code that have run. A job gets breakpoints only on those that have not."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from cuconform.build.code import code_of
from cuconform.layouts.trace import BLOCK, MOST_BLOCK_FILES

_HAS_RUN = BLOCK.offset("has_run")


class Pending(NamedTuple):
    """`table` is for the trace. `places` says at which library and offset each of its rows is."""

    table: bytes = b""
    places: Sequence[tuple[int, int]] = ()
    inodes: bytes = b""


class Blocks:
    """The table also has every store, since a thread can be paused there. One that starts no block counts as run."""

    def __init__(self, libraries: Sequence[Path]) -> None:
        self.libraries = list(libraries)[:MOST_BLOCK_FILES]
        self.codes = [code_of(path) for path in self.libraries]
        self.run: set[tuple[int, int]] = set()
        self._waiting = {
            (file, block.start): number
            for file, code in enumerate(self.codes)
            for number, block in enumerate(code.blocks)
        }
        stores = ((file, offset) for file, code in enumerate(self.codes) for offset in code.stores)
        self._rows = {place: self._row(place) for place in sorted({*self._waiting, *stores})}
        self._inodes = b"".join(path.stat().st_ino.to_bytes(8, "little") for path in self.libraries)
        self.pending = self._pending()

    def _row(self, place: tuple[int, int]) -> bytes:
        """Empty if it needs none."""
        (file, offset), number = place, self._waiting.get(place)
        blocks, _, stores = self.codes[file]
        if number is None and offset not in stores:
            return b""
        code = stores[offset] if number is None else blocks[number].code
        return BLOCK.pack(
            offset=offset, code=code, file=file, has_run=number is None, is_store=offset in stores
        )

    def _pending(self) -> Pending:
        self._rows = {place: row for place, row in self._rows.items() if row}
        return Pending(b"".join(self._rows.values()), list(self._rows), self._inodes)

    def note(self, given: Pending, table: bytes) -> None:
        """`table` is as the job left it."""
        if table != given.table:
            for place in compress(given.places, table[_HAS_RUN :: BLOCK.size]):
                if (number := self._waiting.pop(place, None)) is not None:
                    self.run.add((place[0], number))
                    self._rows[place] = self._row(place)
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


def counted_blocks(libraries: Sequence[Path], has_points: bool) -> Blocks | None:
    """A job with points needs the table even if nothing is being counted."""
    return _counting[-1] if _counting else Blocks(libraries) if has_points else None
