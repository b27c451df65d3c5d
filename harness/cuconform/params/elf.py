"""The header, sections and names of an ELF file, whether a host's or a cubin.

pyelftools is not used here: one library can hold a million sections, and a fault must name its byte.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from cuconform.params import limits
from cuconform.params.span import Span

MAGIC = b"\x7fELF"
EM_CUDA = 190

_HEADER = struct.Struct("<4sBBxxB7x2xH4x16xQI6xHHH")
_SECTION = struct.Struct("<II16xQQI20x")
_SHN_XINDEX = 0xFFFF


@dataclass(frozen=True, slots=True)
class Section:
    name_at: int
    type: int
    offset: int
    size: int
    link: int


class Strings:
    """A string table."""

    def __init__(self, table: Span, file_size: int) -> None:
        self._table = table
        self._data = table.read("a string table")
        # Names may share bytes, so a small corrupt table could otherwise give names without end.
        self._allowance = 4 * file_size

    def at(self, offset: int) -> bytes:
        end = self._data.find(0, offset)
        if end < 0:
            raise self._table.error(0, f"the name at offset {offset} runs past this string table")
        self._allowance -= end - offset
        if self._allowance < 0:
            raise self._table.error(offset, "the names in this string table overlap too much to be real")
        return self._data[offset:end]


class Elf:
    """A 64-bit little-endian ELF file."""

    def __init__(self, span: Span) -> None:
        fields = span.unpack(_HEADER, 0, "the ELF header")
        magic, width, order, abi, machine, table_at, flags, entry_size, count, names_index = fields
        if magic != MAGIC:
            raise span.error(0, "expected an ELF header")
        if (width, order) != (2, 1):
            raise span.error(4, "only 64-bit little-endian ELF files are read")
        if table_at == 0:
            raise span.error(40, "the ELF file has no section table")
        if entry_size != _SECTION.size:
            raise span.error(58, f"a section header has {_SECTION.size} bytes, not {entry_size}")
        # Numbers too large for the file's header are kept in the first section's.
        first = Section(*span.unpack(_SECTION, table_at, "the section table"))
        count = count or first.size
        if count > limits.SECTIONS:
            raise span.error(table_at, f"{count} sections are over the limit of {limits.SECTIONS}")
        span.count_items(count)
        table = span.part(table_at, count * _SECTION.size, "the section table").read("the section table")
        self.span = span
        self.abi_version: int = abi
        self.machine: int = machine
        self.flags: int = flags
        self._table_at: int = table_at
        self._sections = [Section(*fields) for fields in _SECTION.iter_unpack(table)]
        self._names = self.strings(first.link if names_index == _SHN_XINDEX else names_index)

    def sections(self, type_: int) -> Iterator[tuple[bytes, Section]]:
        """The sections of one type, with their names."""
        total = 0
        for section in self._sections:
            if section.type == type_:
                total += self.content(section).size
                if total > self.span.size:
                    raise self.span.error(self._table_at, "sections overlap")
                yield self._names.at(section.name_at), section

    def content(self, section: Section) -> Span:
        return self.span.part(section.offset, section.size, "a section")

    def strings(self, index: int) -> Strings:
        if not 0 < index < len(self._sections):
            raise self.span.error(self._table_at, f"there is no section {index} to hold names")
        return Strings(self.content(self._sections[index]), self.span.size)
