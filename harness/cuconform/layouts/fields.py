"""Describing a C struct, so that it can be declared, packed and read from one statement."""

import struct
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple


class Field(NamedTuple):
    """`code` is the struct module's. A `length` makes it an array, and 0 a flexible one."""

    c_type: str
    code: str
    length: int | None = None

    def times(self, length: int) -> "Field":
        return self._replace(length=length)

    @property
    def atomic(self) -> "Field":
        return self._replace(c_type=f"_Atomic {self.c_type}")


U8, U16, U32, U64 = (Field(f"uint{8 << n}_t", code) for n, code in enumerate("BHIQ"))
I32, I64, CHAR = Field("int32_t", "i"), Field("int64_t", "q"), Field("char", "s")


class Layout:
    """The fields must need no padding. Those of a nested layout go by `outer_inner`."""

    def __init__(self, tag: str, /, **fields: "Field | Layout") -> None:
        self.tag, self.fields = tag, fields
        self._codes = dict(self._flattened(""))
        self._whole = struct.Struct("<" + "".join(self._codes.values()))
        self.size = self._whole.size
        self._zeroes: dict[str, int | bytes] = {
            name: b"" if c[-1] == "s" else 0 for name, c in self._codes.items()
        }
        if struct.calcsize("@" + self._whole.format[1:]) != self.size:
            raise ValueError(f"struct {tag} has padding")

    def times(self, length: int) -> Field:
        """An array of this struct, which is packed and read as bytes."""
        return Field(f"struct {self.tag}", f"{self.size}s", length)

    def _flattened(self, prefix: str) -> Iterator[tuple[str, str]]:
        for name, field in self.fields.items():
            if isinstance(field, Layout):
                yield from field._flattened(f"{prefix}{name}_")
            elif field.length is None:
                yield prefix + name, field.code
            else:
                yield prefix + name, f"{field.length * struct.calcsize(field.code)}s"

    @property
    def declarations(self) -> list[str]:
        return [
            f"struct {field.tag} {name}"
            if isinstance(field, Layout)
            else f"{field.c_type} {name}{'' if field.length is None else f'[{field.length or str()}]'}"
            for name, field in self.fields.items()
        ]

    def pack(self, **values: int | bytes) -> bytes:
        """A field that is not given is zero."""
        whole = self._zeroes | values
        if len(whole) > len(self._zeroes):
            raise TypeError(f"struct {self.tag} has no {min(values.keys() - self._codes.keys())}")
        return self._whole.pack(*whole.values())

    def offset(self, name: str) -> int:
        return struct.calcsize("<" + "".join(list(self._codes.values())[: list(self._codes).index(name)]))

    def reader(self, names: str) -> struct.Struct:
        """Reads these fields, which must be named in their order, and skips the rest."""
        wanted = names.split()
        if wanted != [name for name in self._codes if name in wanted]:
            raise TypeError(f"struct {self.tag} does not have {names} in that order")
        codes = (
            code if name in wanted else f"{struct.calcsize(code)}x" for name, code in self._codes.items()
        )
        return struct.Struct("<" + "".join(codes))


class Constants(NamedTuple):
    """A C enum, whose names are those of a Python one behind a prefix."""

    tag: str
    prefix: str
    members: type[Enum]
