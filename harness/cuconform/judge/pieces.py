"""A copy or a fill that a hook has split: where in the whole each piece lies, and whether they add up to it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.judge.differences import between
from cuconform.layouts.table import DIGEST_BASE, HASHED_BYTES
from cuconform.trace.format import Call
from cuconform.trace.values import Sort, Value, Values, inputs_of, outputs_of

_HOST, _ARRAY = 1, 3  # CUmemorytype
_SIDE_FIELDS = ("XInBytes", "Y", "Z", "Host", "Device", "Pitch", "Height")
_EXTENTS = ("WidthInBytes", "Height", "Depth")


class Piece(NamedTuple):
    call: Call
    origin: tuple[int, ...]
    extent: tuple[int, ...]


def _number(values: Values, path: str) -> int:
    return values[path].number if path in values else 0


def _along(whole: Values, part: Values, places: Mapping[str, int | str]) -> int | None:
    """How many units on a piece starts, if all its places agree. A host buffer may be the hook's own."""
    starts = set()
    for place, step in places.items():
        if f"&{place}" not in whole and place in whole:
            size = step if isinstance(step, int) else _number(whole, step)
            starts.add(divmod(_number(part, place) - _number(whole, place), size or 1))
    start, rest = starts.pop() if len(starts) == 1 else (0, 1)
    return None if rest else start


def _corner(whole: Values, part: Values, side: str) -> tuple[int, ...] | None:
    """Where one side of a rectangle's piece starts in the whole. None for host memory, which may be a copy."""
    x, y, z, device = (
        _number(part, side + field) - _number(whole, side + field)
        for field in ("XInBytes", "Y", "Z", "Device")
    )
    memory, pitch, rows = (_number(whole, side + field) for field in ("MemoryType", "Pitch", "Height"))
    if memory == _HOST:
        return None
    if memory == _ARRAY or not pitch:
        return x, y, z
    if any(_number(part, side + field) != _number(whole, side + field) for field in ("Pitch", "Height")):
        return -1, 0, 0
    y, x = divmod(device + (z * rows + y) * pitch + x, pitch)
    return (x, *reversed(divmod(y, rows))) if rows else (x, y, 0)


def _rectangle(whole: Values, below: Call, name: str) -> tuple[Piece | None, set[str]]:
    part = inputs_of(below)
    corners = {_corner(whole, part, f"{name}.{side}") for side in ("src", "dst")} - {None}
    moved = {f"{name}.{side}{field}" for side in ("src", "dst") for field in _SIDE_FIELDS}
    corner = corners.pop() if len(corners) == 1 else None
    piece = Piece(below, corner, _extent(part, name)) if corner else None
    return piece, moved | {f"{name}.{field}" for field in _EXTENTS}


def _extent(values: Values, length: str) -> tuple[int, ...]:
    if length in values:
        return (_number(values, length),)
    return tuple(_number(values, f"{length}.{field}") or 1 for field in _EXTENTS)


def _piece(call: Call, below: Call, length: str, places: Mapping[str, int | str] | str) -> Piece | None:
    whole, part = inputs_of(call), inputs_of(below)
    if isinstance(places, str):
        piece, moved = _rectangle(whole, below, length)
    else:
        start, moved = _along(whole, part, places), {length, *places}
        piece = None if start is None else Piece(below, (start,), _extent(part, length))
    if piece is None or any(d.path not in moved for d in between(whole, part, (call.entry, below.entry))):
        return None
    bounds = zip(piece.origin, piece.extent, _extent(whole, length), strict=True)
    return piece if all(0 <= start <= limit - size for start, size, limit in bounds) else None


def can_be_piece(call: Call, below: Call) -> bool:
    """Whether another function has the arguments by which this one is split."""
    splits = catalogue().entry(call.entry).meaning.splits
    return bool(splits) and splits == catalogue().entry(below.entry).meaning.splits


def pieces_among(call: Call, candidates: Sequence[Call]) -> tuple[list[Piece], bool]:
    """The first of these calls that are parts of this one, and whether they cover all of it."""
    best: list[Piece] = []
    for length, places in catalogue().entry(call.entry).meaning.splits.items():
        found: dict[tuple[int, ...], Piece] = {}
        left = prod(_extent(inputs_of(call), length))
        for below in candidates:
            piece = _piece(call, below, length, places)
            if piece and found.setdefault(piece.origin, piece) is piece:
                left -= prod(piece.extent)
            if left <= 0 < len(found):
                return list(found.values()), left == 0 and _are_apart(list(found.values()))
        best = max(best, list(found.values()), key=len)
    return best, False


def _are_apart(pieces: list[Piece]) -> bool:
    ordered = sorted(pieces, key=lambda piece: piece.origin[::-1])
    return all(
        any(a + size <= b or b + other <= a for a, size, b, other in zip(*one[1:], *two[1:], strict=True))
        for one, two in pairwise(ordered)
    )


def _digest(value: Value) -> int:
    if value.sort == Sort.DIGEST:
        return int.from_bytes(value.data[8:], "little")
    digest = 0
    for byte in reversed(value.data):
        digest = (digest * DIGEST_BASE + byte) % (1 << 64)
    return digest


def spoilt_buffers(call: Call, pieces: Sequence[Piece]) -> list[str]:
    """The host buffers whose bytes are not those of their pieces, put together."""
    spoilt = []
    for side in (inputs_of, outputs_of):
        for path, whole in side(call).items():
            if whole.sort == Sort.BYTES or (whole.sort == Sort.DIGEST and whole.number <= HASHED_BYTES):
                parts = [(piece.origin[0], side(piece.call).get(path)) for piece in pieces]
                total = sum(pow(DIGEST_BASE, at, 1 << 64) * _digest(part) for at, part in parts if part)
                spoilt += [path] * (len(pieces[0].origin) == 1 and total % (1 << 64) != _digest(whole))
    return spoilt
