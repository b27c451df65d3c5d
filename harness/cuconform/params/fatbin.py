"""Walk fatbins, and unpack the cubins and PTX in them one at a time."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import lz4.block  # type: ignore[import-untyped]
import zstandard

from cuconform.params import limits
from cuconform.params.span import Span

MAGIC = struct.pack("<I", 0xBA55ED50)

_HEADER = struct.Struct("<4s2xHQ")  # magic, header size, size of the entries
_ENTRY = struct.Struct("<H2xIQI20xQ8xQ")  # kind, header size, size, packed size, flags, unpacked size
_SIGNATURE = MAGIC + struct.pack("<HH", 1, _HEADER.size)  # with the version and the header size
_SEARCH_STEP = limits.MIB
_LZ4 = 0x2000
_ZSTD = 0x8000
_SUFFIXES = {0x100000: "a", 0x200000: "f"}


class Kind(IntEnum):
    PTX = 1
    CUBIN = 2


@dataclass(frozen=True, slots=True)
class Image:
    """One cubin or PTX module, decompressed."""

    kind: Kind
    span: Span
    suffix: str = ""  # of the architecture, as the fatbin states it


def embedded_in(data: Span) -> Iterator[Span]:
    """The fatbins that a program keeps among its own data, to load them itself, as cuRAND does."""
    end = 0  # of the last one found
    for start in range(0, data.size, _SEARCH_STEP):
        chunk = data.peek(start, _SEARCH_STEP + len(_SIGNATURE) - 1)
        found = -1
        while (found := chunk.find(_SIGNATURE, max(found + 1, end - start))) >= 0:
            if size := _plausible_size(data, start + found):
                end = start + found + size
                yield data.part(start + found, size, "the fatbin")


def _plausible_size(data: Span, at: int) -> int:
    """The size of the fatbin at `at`, or 0 if the first entry shows that the signature is all there is."""
    head = data.peek(at, _HEADER.size + _ENTRY.size)
    if len(head) < _HEADER.size + _ENTRY.size:
        return 0
    size: int = _HEADER.size + _HEADER.unpack_from(head)[2]
    kind, header_size, first_size, *_ = _ENTRY.unpack_from(head, _HEADER.size)
    fits = _HEADER.size + header_size + first_size <= size <= data.size - at
    return size if fits and kind.bit_count() == 1 and header_size >= _ENTRY.size else 0


class Unpacker:
    """Reads the fatbins of one file, and holds them all to one limit on decompressed size."""

    def __init__(self, file_size: int) -> None:
        self._limit = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * file_size)
        self._unpacked = 0
        self.skipped: Span | None = None  # an entry of another kind, such as link-time code

    def images(self, span: Span) -> Iterator[Image]:
        """The images in a run of fatbins, which a linker puts end to end with zeros between them."""
        at = 0
        while at < span.size:
            ahead = span.peek(at, 4096)
            if zeros := len(ahead) - len(ahead.lstrip(b"\0")):
                at += zeros
                continue
            magic, header_size, size = span.unpack(_HEADER, at, "a fatbin header")
            if magic != MAGIC or header_size < _HEADER.size:
                raise span.error(at, "expected a fatbin header")
            yield from self._entries(span.part(at + header_size, size, "the fatbin"))
            at += header_size + size

    def _entries(self, fatbin: Span) -> Iterator[Image]:
        at = 0
        while at < fatbin.size:
            kind, header_size, size, packed, flags, unpacked = fatbin.unpack(_ENTRY, at, "an entry's header")
            if header_size < _ENTRY.size:
                raise fatbin.error(at, f"an entry's header cannot be as small as {header_size} bytes")
            payload = fatbin.part(at + header_size, size, "a fatbin entry")
            if kind in (Kind.PTX, Kind.CUBIN):
                if flags & (_LZ4 | _ZSTD):
                    payload = self._decompress(payload.part(0, packed, "compressed code"), flags, unpacked)
                suffix = next((letter for flag, letter in _SUFFIXES.items() if flags & flag), "")
                yield Image(Kind(kind), payload, suffix)
            elif kind.bit_count() == 1:
                self.skipped = payload
            else:
                raise fatbin.error(at, f"unknown kind of fatbin entry: {kind}")
            at += header_size + size

    def _decompress(self, packed: Span, flags: int, size: int) -> Span:
        self._unpacked += size
        if size > limits.IMAGE_BYTES:
            limit = limits.IMAGE_BYTES // limits.MIB
            raise packed.error(0, f"this decompresses to {size} bytes, over the limit of {limit} MiB")
        if self._unpacked > self._limit:
            raise packed.error(0, f"the file decompresses to over its limit of {self._limit} bytes")
        source = packed.read("compressed code")
        method = "zstd" if flags & _ZSTD else "LZ4"
        try:
            if flags & _ZSTD:
                # As a stream, because a whole frame is given as much memory as its own header asks for.
                data = zstandard.ZstdDecompressor().stream_reader(source).read(size + 1)
            else:
                data = lz4.block.decompress(source, uncompressed_size=size)
        except (zstandard.ZstdError, lz4.block.LZ4BlockError) as error:
            raise packed.error(0, f"corrupt {method} data") from error
        if len(data) != size:
            raise packed.error(0, f"the {method} data does not decompress to the stated {size} bytes")
        return packed.unpacked_to(data, f"after {method} decompression")
