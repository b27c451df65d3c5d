"""Making up one call's arguments from its signature. Such calls go to the stand-in only."""

import re
import struct
from collections.abc import Callable
from functools import cache
from typing import Literal

from cuconform.api.catalogue import Entry, Type, catalogue
from cuconform.api.layout import Argument, is_reserved, layout_of, leaves_of
from cuconform.layouts.trace import BlobState, Part
from cuconform.scripts.fixtures import (
    DEVICE,
    KERNEL_LAYOUT,
    KNOWN_STRUCTS,
    MIB,
    PRESETS,
    RECIPES,
    SMALL_PRESETS,
    WIDE,
    WIDE_PRESETS,
    Fixture,
    Preset,
)
from cuconform.scripts.ptx import empty_ptx
from cuconform.scripts.script import CALLBACK, ZEROES, Frame, Ref, Value
from cuconform.trace.format import Blob

# small: valid and ordinary. wide: sizes past 4 GiB, flags set, a real stream. error: small, but fails below.
Variant = Literal["small", "wide", "error"]

_IMAGE = empty_ptx({"kernel": KERNEL_LAYOUT}, {"variable": 256}, {"texture": "texref", "surface": "surfref"})


@cache
def _preset(path: str, wide: bool) -> Preset | None:
    presets = (WIDE_PRESETS if wide else SMALL_PRESETS) | PRESETS
    return next((value for pattern, value in presets.items() if re.fullmatch(pattern, path)), None)


class MadeUpCall:
    """`guess` says that something in it is not known to be valid. `outputs` is what the driver's place-taker
    writes if the stand-in has no model of the call. `offsets` has each parameter's room in the arena."""

    def __init__(self, entry: Entry, variant: Variant, fixture: Callable[[str], Ref | None]) -> None:
        self.entry, self.wide, self.fixture = entry, variant == "wide", fixture
        self.layout = layout_of(entry.name)
        self.frame = Frame(self.layout.words)
        self.guess = entry.params is None or entry.library == "runtime"
        self.outputs: list[Blob] = []
        self.offsets: dict[str, int] = {}
        self._serial = 0
        self._lengths = {
            a.param.count_from: self._length(a) for a in self.layout.arguments if a.param.count_from
        }
        for word in range(6 if entry.params is None else 0):
            self.frame.put(8 * word, ZEROES + 4096 * word)
        for argument in self.layout.arguments:
            path = f"{entry.family}.{argument.param.name}"
            if argument.param.role:
                self.frame.put(8 * argument.word, self._pointer(argument, path))
            elif argument.param.name in self._lengths:
                self.frame.put(8 * argument.word, self._lengths[argument.param.name])
            else:
                self._fill(8 * argument.word, argument.param.type, path)

    def _next(self) -> int:
        self._serial += 1
        return self._serial

    def _length(self, array: Argument) -> int:
        count = self.layout.named(array.param.count_from)
        preset = _preset(f"{self.entry.family}.{count.param.name}", self.wide)
        if isinstance(preset, int):
            return preset
        if count.param.name == "ByteCount":
            return WIDE + 200 if self.wide and count.type.size == 8 else 200
        holds_handles = catalogue().type(array.type.to).kind == "handle"
        return 64 if array.element == 1 else 1 if holds_handles else 2

    def _fill(self, offset: int, type_name: str, path: str) -> None:
        if catalogue().type(type_name).kind in ("struct", "union"):
            self.guess |= not re.fullmatch(KNOWN_STRUCTS, catalogue().canonical(type_name), re.VERBOSE)
        for leaf in leaves_of(type_name):
            if not is_reserved(leaf, type_name):
                value = self._value(leaf.type_name, leaf.type, path + leaf.path)
                if isinstance(value, Ref) and leaf.type.size < 8:  # a 32-bit form cannot hold a real address
                    value, self.guess = 4096 * self._next(), True
                self.frame.put(offset + leaf.offset, value, leaf.type.size)

    def _handle(self, fixture: Fixture) -> Value:
        made = self.fixture(fixture.name) if fixture.name in RECIPES else None
        self.guess |= made is None
        return Ref(made.variable, fixture.offset) if made else ZEROES + 4096 * self._next()

    def _value(self, type_name: str, ctype: Type, path: str) -> Value:
        preset, name, serial = _preset(path, self.wide), path.rpartition(".")[2], self._next()
        if isinstance(preset, Fixture):
            return self._handle(preset)
        if isinstance(preset, int) and not (ctype.kind == "devptr" and name.endswith("Device")):
            return preset
        match ctype.kind:
            case "size":
                return WIDE + 2 * MIB * serial if self.wide else 16 * serial
            case "int" if "flags" in name.lower():
                return int(self.wide)
            case "int":
                return serial % 7 + 2 + (WIDE if self.wide and ctype.size == 8 else 0)
            case "float":
                return struct.pack("<f" if ctype.size == 4 else "<d", serial + 0.5)
            case "enum":
                return ctype.values[min(self.wide, len(ctype.values) - 1)][1]
            case "devptr":
                return self._handle(Fixture(DEVICE, 1024 * serial))
            case "handle" if type_name in ("CUstream", "cudaStream_t") and not self.wide and self._has_twin():
                return 0  # the default stream, whose meaning is the difference between the twins
            case "handle":
                return self._handle(Fixture(type_name))
            case "function":
                return Ref(CALLBACK)
            case "pointer":
                if name in ("kernelParams", "extra"):
                    return self._arguments() if name == "kernelParams" else 0
                self.guess |= name != "userData" and not name.lower().endswith(("values", "attrs"))
                return ZEROES + MIB + 65536 * serial
            case "array" if self.wide or name == "bytes" or ctype.size == 64:
                return bytes((serial + index) % 251 for index in range(ctype.size))
        return 0

    def _has_twin(self) -> bool:
        return any(member.per_thread for member in catalogue().families.get(self.entry.family, ()))

    def _parameter_bytes(self) -> Ref:
        buffer = self.frame.add(bytes(range(1, 41)))
        self.frame.put(buffer.offset, self._handle(Fixture(DEVICE)))
        return buffer

    def _pointers(self, *values: Value) -> Ref:
        pointers = self.frame.add(bytes(8 * len(values)))
        for index, value in enumerate(values):
            self.frame.put(pointers.offset + 8 * index, value)
        return pointers

    def _arguments(self) -> Ref:
        buffer = self._parameter_bytes()
        return self._pointers(*(buffer._replace(offset=buffer.offset + at) for at, _ in KERNEL_LAYOUT))

    def _pointer(self, argument: Argument, path: str) -> Value:
        param, preset = argument.param, _preset(path, self.wide)
        uses_extra = self.wide and any(a.param.role == "extra" for a in self.layout.arguments)
        match param.role:
            case "text":
                self.guess |= not isinstance(preset, str)
                return self.frame.add(str(preset or "/dev/null").encode() + b"\0")
            case "image":
                return self.frame.add(_IMAGE)
            case "arguments":
                return 0 if uses_extra else self._arguments()
            case "extra":
                return (
                    self._pointers(1, self._parameter_bytes(), 2, self._pointers(40), 0) if uses_extra else 0
                )
        count = self._lengths.get(param.count_from, 1)
        target = catalogue().type(argument.type.to)
        if count > MIB or not count or (preset == 0 and target.kind == "struct"):
            return ZEROES + 2 * MIB if count > MIB else 0
        size = count * argument.element
        if param.role == "out":
            self.outputs.append(
                Blob(argument.word, Part.POINTEE, BlobState.BYTES, self._output(argument, count))
            )
        content = (
            bytes(index % 251 for index in range(size))
            if target.kind == "void" and count > 1
            else bytes(size)
        )
        # An attribute's value may be larger than the four bytes that are certain.
        unsized = target.kind == "void" and not param.count_from
        room = self.frame.add(content + bytes(256 * unsized), argument.word if param.role != "in" else None)
        self.offsets[param.name] = room.offset
        if param.name in self._lengths:
            self.frame.put(room.offset, self._lengths[param.name], target.size)
        elif param.role != "out" and target.kind != "void":
            for index in range(count):
                self._fill(room.offset + index * argument.element, argument.type.to, path)
        return room

    def _output(self, argument: Argument, count: int) -> bytes:
        """Values that a driver might give, each different, and 64-bit ones past 32 bits."""
        if argument.element == 1 or catalogue().type(argument.type.to).kind == "void":
            return b"made up".ljust(count * argument.element, b"\0")[: count * argument.element]
        data = bytearray(argument.element)
        for leaf in leaves_of(argument.type.to):
            kind, size, serial = leaf.type.kind, leaf.type.size, self._next()
            if kind in ("handle", "pointer", "devptr", "size") and size == 8:
                value = (WIDE if kind == "size" else ZEROES + MIB) + 4096 * serial
            elif kind == "enum":
                value = leaf.type.values[min(1, len(leaf.type.values) - 1)][1]
            else:
                value = serial % 100 + 2 if kind in ("int", "float", "devptr") else 0
            data[leaf.offset : leaf.offset + size] = (value % (1 << 8 * size)).to_bytes(size, "little")
        return bytes(data) * count
