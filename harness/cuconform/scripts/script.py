"""The scripts that `shim/player/player.c` plays.

A script is a list of blocks, and the player is told which to play. It has numbered variables that hold
addresses and handles. Each call brings an arena: the frame's words, then the memory behind its arguments.
"""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from cuconform.api.layout import FIRST_STACK
from cuconform.layouts.trace import Route
from cuconform.trace.format import Blob, pack_blob

_END, _STEP, _OPEN, _LOOKUP, _PREFER, _CALL, _EACH = range(7)
_GUARD = b"\xa5" * 8
_ARM_ROOM = 4096

ARENA, CHOSEN, CALLBACK = range(3)  # the call's own arena; the function that `each` is at; a function
ZEROES = 0x3C0000000000  # 8 GiB that the player maps, for made-up pointers and handles to point to


class Need(IntEnum):
    OPTIONAL = 0
    REQUIRED = 1  # if it fails, the rest of the block is skipped
    ONCE = 2  # likewise, and it is not made again while its first result is set


class Arm(IntEnum):
    OFF = 0
    IF_UNMODELLED = 1
    ALWAYS = 2


class Ref(NamedTuple):
    """A variable's value when the call is made, plus an offset."""

    variable: int
    offset: int = 0


Value = int | bytes | Ref


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *(value & 0xFFFFFFFFFFFFFFFF for value in values))


def _text(text: str) -> bytes:
    data = text.encode()
    return data + bytes(8 - len(data) % 8)


class Frame:
    """One call's arguments, what to keep of its outputs, and how the lower witness is to answer it."""

    def __init__(self, words: int) -> None:
        self.words = words
        self.arena = bytearray(8 * max(words, FIRST_STACK))
        self.patches: dict[int, Ref] = {}
        self.results: list[tuple[int, int, int]] = []
        self.guards: list[tuple[int, int, int]] = []
        self.arm = (Arm.OFF, 0, 0)
        self.outputs = b""

    def put(self, offset: int, value: Value, size: int = 8) -> None:
        self.patches.pop(offset, None)
        if isinstance(value, Ref):
            self.patches[offset] = value
        else:
            data = value if isinstance(value, bytes) else (value % (1 << 8 * size)).to_bytes(size, "little")
            self.arena[offset : offset + len(data)] = data

    def add(self, content: bytes, guarding: int | None = None) -> Ref:
        """Room behind an argument. With `guarding`, a word's number, overruns on either side are reported."""
        self.arena += bytes(-(len(self.arena) + len(_GUARD)) % 64) + _GUARD
        start = len(self.arena)
        self.arena += content + _GUARD
        if guarding is not None:
            self.guards += [(start - len(_GUARD), 0, guarding), (start + len(content), 0, guarding)]
        return Ref(ARENA, start)

    def keep(self, offset: int, variable: int, size: int = 8) -> None:
        self.results.append((offset, variable, size))

    def answer(self, mode: Arm, entry_number: int, result: int, outputs: Sequence[Blob] = ()) -> None:
        self.arm = (mode, entry_number, result)
        for packed in map(pack_blob, outputs):
            if len(self.outputs) + len(packed) <= _ARM_ROOM:
                self.outputs += packed


class Script:
    def __init__(self) -> None:
        self.variables = CALLBACK + 1
        self.blocks: list[bytearray] = []

    def variable(self) -> int:
        self.variables += 1
        return self.variables - 1

    def begin(self, step: str = "") -> int:
        """Start a block, and return its number."""
        self.blocks.append(bytearray())
        if step:
            self.step(step)
        return len(self.blocks) - 1

    def step(self, name: str) -> None:
        self.blocks[-1] += _words(_STEP) + _text(name)

    def open(self, library: str, flags: int) -> int:
        variable = self.variable()
        self.blocks[-1] += _words(_OPEN, variable, flags) + _text(library)
        return variable

    def lookup(
        self, route: Route, name: str, source: int = 0, version: int = 0, flags: int = 0, status: bool = True
    ) -> int:
        """`source` is the variable with the library's handle, or with the resolver."""
        variable = self.variable()
        self.blocks[-1] += _words(_LOOKUP, variable, route, source, version, flags, status) + _text(name)
        return variable

    def prefer_hook(self, candidates: Sequence[int]) -> int:
        variable = self.variable()
        self.blocks[-1] += _words(_PREFER, variable, len(candidates), *candidates)
        return variable

    def each(self, candidates: Sequence[int]) -> None:
        """Play the rest of the block once for each distinct function among these, with it in CHOSEN."""
        self.blocks[-1] += _words(_EACH, len(candidates), *candidates)

    def call(self, function: int, frame: Frame, need: Need = Need.OPTIONAL) -> None:
        arena = frame.arena + bytes(-len(frame.arena) % 8)
        places = [(offset, *ref) for offset, ref in frame.patches.items()] + frame.results + frame.guards
        counts = (len(frame.patches), len(frame.results), len(frame.guards))
        block = self.blocks[-1]
        block += _words(
            _CALL, function, need, frame.words, len(arena), *counts, 0, *frame.arm, len(frame.outputs)
        )
        block += _words(*(word for place in places for word in place)) + frame.outputs + arena

    def pack(self) -> bytes:
        starts, at = [], 2 + len(self.blocks)
        for block in self.blocks:
            starts.append(at)
            at += len(block) // 8 + 1
        body = b"".join(bytes(block) + _words(_END) for block in self.blocks)
        return _words(self.variables, len(self.blocks), *starts) + body
