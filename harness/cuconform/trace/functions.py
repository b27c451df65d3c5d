"""The functions of one ELF file: which one an address is in, what it is called, and whether it can return."""

import re
import struct
from bisect import bisect_right
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from elftools.dwarf.callframe import CallFrameInfo
from elftools.dwarf.structs import DWARFStructs
from elftools.elf.elffile import ELFFile

from cuconform.build.elf import frame_index
from cuconform.layouts.processor import processor

_SYMBOL = struct.Struct("<IBxHQQ")  # pyelftools takes seconds over a large table
_STT_FUNC, _STB_LOCAL = 2, 0
_STUB_BYTES = 48
_ON_ENTRY = (7, 8)  # the frame's address is %rsp + 8: nothing is pushed but the return address
_WAY_OUT = re.compile(
    rb"[\xc3\xe9\xeb]|\xff[\x20-\x27\x60-\x67\xa0-\xa7\xe0-\xe7]|\x0f[\x80-\x8f]"
)  # ret, jumps


class Function(NamedTuple):
    """`symbol` is as the file has it, or empty. `returns` is false only where that is certain.

    `callee_returns` is the same for what the instruction at the address calls."""

    start: int
    symbol: str = ""
    returns: bool = True
    is_entry_point: bool = False
    callee_returns: bool = True


class _Symbol(NamedTuple):
    start: int
    size: int
    is_local: bool
    name_at: int


def function_at(path: Path, address: int) -> Function:
    """Where the file tells nothing, the function is taken to start at the address."""
    try:
        status = path.stat()
        return _functions(path, status.st_mtime_ns, status.st_size).at(address)
    except Exception:  # a file that the loader accepts can make pyelftools raise almost anything
        return Function(address)


def doors_of(path: Path, name: str) -> list[int]:
    """Where the function of this name starts. One that is only a few instructions around a call stands for what it
    calls, which then comes first."""
    try:
        status = path.stat()
        return _functions(path, status.st_mtime_ns, status.st_size).doors(name)
    except Exception:  # as above
        return []


@lru_cache(maxsize=16)
def _functions(path: Path, *_version: int) -> "_Functions":
    return _Functions(path)


class _Functions:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.found: dict[int, Function] = {}
        self.symbols: list[_Symbol] = []
        self.names = b""
        self.entries: list[tuple[int, int]] = []  # each function's start, and its place in .eh_frame
        with path.open("rb") as file:
            elf = ELFFile(file)
            # An old linker gives a library an entry point too: whichever function comes first.
            self.entry_point = elf["e_entry"] if any(elf.iter_segments("PT_INTERP")) else None
            self.segments = [segment.header for segment in elf.iter_segments("PT_LOAD")]
            self._read_symbols(elf)
            self._read_frames(elf)

    def _read_symbols(self, elf: Any) -> None:
        table = elf.get_section_by_name(".symtab") or elf.get_section_by_name(".dynsym")
        if table:
            self.names = table.stringtable.data()
            self.symbols = [
                _Symbol(start, size, info >> 4 == _STB_LOCAL, name_at)
                for name_at, info, section, start, size in _SYMBOL.iter_unpack(table.data())
                if info & 15 == _STT_FUNC and section and size
            ]

    def _read_frames(self, elf: Any) -> None:
        if (frames := elf.get_section_by_name(".eh_frame")) and (index := frame_index(elf)):
            self.entries = [(start, entry - frames["sh_addr"]) for start, entry in index]
            structs = DWARFStructs(little_endian=True, dwarf_format=32, address_size=8)
            self.frames: Any = CallFrameInfo(
                BytesIO(frames.data()), frames["sh_size"], frames["sh_addr"], structs, for_eh_frame=True
            )

    def at(self, address: int) -> Function:
        if address not in self.found:
            self.found[address] = self._find(address)._replace(callee_returns=self._callee_returns(address))
        return self.found[address]

    def _find(self, address: int) -> Function:
        covering = [symbol for symbol in self.symbols if 0 <= address - symbol.start < symbol.size]
        if not covering:
            entry = self._entry(address)
            start = entry["initial_location"] if entry else address
            return Function(start, "", self._may_return(start), start == self.entry_point)
        # Of several names for one function, the exported one is the best known.
        symbol = min(covering, key=lambda symbol: (symbol.size, symbol.is_local, self._name(symbol)))
        name = self._name(symbol)
        returns = any(map(self._may_return, self._main_parts(name) or [symbol.start]))
        return Function(symbol.start, name, returns, symbol.start == self.entry_point)

    def doors(self, name: str) -> list[int]:
        symbol = self._by_name.get(name)
        if symbol is None:
            return []
        ends = range(processor().call_size, symbol.size + 1) if symbol.size <= _STUB_BYTES else ()
        called = {self._callee(symbol.start + end) for end in ends}
        return [*{each.start for each in self.symbols if each.start in called}, symbol.start]

    @cached_property
    def _by_name(self) -> dict[str, _Symbol]:
        return {self._name(symbol): symbol for symbol in self.symbols}

    def _callee(self, end: int) -> int | None:
        """Of the direct call that ends here, if one does."""
        distance = processor().direct_call(self._code(end - processor().call_size, end))
        return None if distance is None else end + distance

    def _callee_returns(self, last_byte: int) -> bool:
        callee = self._callee(last_byte + 1)
        return callee is None or self._may_return(callee)

    def _name(self, symbol: _Symbol) -> str:
        return self.names[symbol.name_at : self.names.index(0, symbol.name_at)].decode("ascii", "replace")

    def _main_parts(self, name: str) -> list[int]:
        """A function's cold part has no return of its own: it jumps back."""
        whole, cold, _ = name.partition(".cold")
        return [symbol.start for symbol in self.symbols if self._name(symbol) == whole] if cold else []

    def _entry(self, address: int) -> Any:
        before = bisect_right(self.entries, address, key=lambda entry: entry[0])
        # The public way parses every entry of the file.
        entry = self.frames._parse_entry_at(self.entries[before - 1][1]) if before else None
        return entry if entry and address - entry["initial_location"] < entry["address_range"] else None

    def _may_return(self, start: int) -> bool:
        """To return, a function must leave before it first pushes, or later take off all that it pushed."""
        entry = self._entry(start)
        rows = entry.get_decoded().table if entry else []
        bare = [(row["cfa"].reg, row["cfa"].offset) == _ON_ENTRY for row in rows]
        if all(bare) or not bare[0]:  # the second is a cold part
            return True
        pushed = bare.index(False)
        if rows[pushed]["pc"] == start or any(bare[pushed:]):
            return True
        return bool(_WAY_OUT.search(self._code(start, rows[pushed]["pc"])))

    def _code(self, start: int, end: int) -> bytes:
        segment = next(s for s in self.segments if 0 < end - s["p_vaddr"] <= s["p_filesz"])
        with self.path.open("rb") as file:
            file.seek(segment["p_offset"] + start - segment["p_vaddr"])
            return file.read(end - start)
