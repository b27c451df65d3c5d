"""Turning a call's typed arguments into memory, by the types in the catalogue."""

import random
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from cuconform.api.catalogue import Type, catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import WRITTEN, Role
from cuconform.api.structs import STREAM_TYPES
from cuconform.program.model import Data, Fields, Items, Name, Number, Raw, Text, Value
from cuconform.program.text import Unplayable, image, value_text
from cuconform.scripts.script import Address, Memory, Ref, Script, buffer, words

MOST_ROOM = 1 << 20
POISON = 0xCD  # in each byte of an output, before the call
_SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8}
REFERENCES = ("handle", "devptr", "pointer", "function")
ANY_HANDLE = "void *"
Form = Literal["typed", "bytes", "hidden", "text"]


@dataclass(eq=False)
class Bound:
    """What an output was called. It has a variable for each of its words. `process` is 0 for the program's own."""

    text: str
    type_name: str
    variables: list[int]
    process: int = 0


class Output(NamedTuple):
    """Memory that a call writes: elements of a type, plain bytes, or a pointer to text. `names` are by offset."""

    path: str
    memory: Memory
    form: Form
    type_name: str
    names: dict[int, Bound]


@cache
def field_at(type_name: str, path: str) -> tuple[int, str] | None:
    """The offset and type of a field, through any unnamed unions."""
    first, _, rest = path.partition(".")
    for field in catalogue().type(type_name).fields:
        inner = path if field.name.startswith("unnamed") else rest if field.name == first else None
        if inner is not None and (found := field_at(field.type, inner) if inner else (0, field.type)):
            return field.offset + found[0], found[1]
    return None


class Arguments:
    """`used` has the names that the call reads, `inputs` its handles and addresses with the text of each, and `bound`
    the names that it gives. What `poisons` fills outputs with a pattern, and what `guards` has them watched.

    In an `exact` program a number may be an address, and a name that is given again keeps its variable."""

    def __init__(
        self,
        script: Script,
        names: Mapping[str, Bound],
        poisons: bool = False,
        exact: bool = False,
        guards: bool = False,
    ) -> None:
        self.script, self.names, self.poisons, self.exact, self.guards = script, names, poisons, exact, guards
        self.outputs: list[Output] = []
        self.used: list[Bound] = []
        self.bound: list[Bound] = []
        self.inputs: dict[Ref, str] = {}

    def of_call(self, entry: str, given: Sequence[Value]) -> dict[str, Memory]:
        """A function that no header describes has one argument for each word."""
        if catalogue().entry(entry).params is None:
            return {f"word{n}": words(self.number(value)).memory for n, value in enumerate(given)}
        pairs = zip(layout_of(entry).arguments, given, strict=True)
        return {argument.name: self._argument(argument, value) for argument, value in pairs}

    def _argument(self, argument: Argument, value: Value) -> Memory:
        memory = Memory(bytearray(argument.type.size))
        is_output = argument.role in WRITTEN and not _is_place(argument, value)
        if argument.role == Role.STRING and isinstance(value, Name):
            memory.put(0, self._written(argument.name, "text", ANY_HANDLE, 8, value))
        elif is_output and isinstance(value, Name | Items | Fields):
            memory.put(0, self._elements(argument.type.to, value, argument.name, argument.role))
        else:
            self._put(Output(argument.name, memory, "typed", "", {}), 0, argument.param.type, value)
        if self.guards and is_output and isinstance(link := memory.links.get(0), Address):
            link.memory.guarded = True
        return memory

    def _elements(self, type_name: str, value: Value, path: str, role: Role | None = None) -> Address:
        items, size = value.items if isinstance(value, Items) else (value,), catalogue().type(type_name).size
        if not size:
            raise Unplayable(f"{path} points to bytes: write u32(...), out(size) or handle(name)")
        place = Output(path, Memory(bytearray(size * len(items))), "typed", type_name, {})
        for index, item in enumerate(items):
            if role and isinstance(item, Name) and not (role == Role.INOUT and item.text in self.names):
                self._bind(place, index * size, type_name, item)
                place.memory.put(index * size, bytes([POISON * (self.poisons and role == Role.OUT)]) * size)
            else:
                self._put(place._replace(path=f"{path}[{index}]"), index * size, type_name, item)
        self.outputs += [place] * bool(items and (role or place.names))
        return Address(place.memory)

    def _bind(self, place: Output, offset: int, type_name: str, value: Value) -> None:
        if not isinstance(value, Name) or value.offset:
            raise Unplayable(f"{place.path} needs a name, or _")
        if self.exact and value.text == "_":
            return
        size = min(catalogue().type(type_name).size, len(place.memory.data) - offset, 256)
        old = iter(self.names[value.text].variables if self.exact and value.text in self.names else ())
        self.bound.append(name := Bound(value.text, catalogue().canonical(type_name), []))
        place.names[offset] = name
        for word in range(offset, offset + size, 8):
            name.variables.append(place.memory.keeps.setdefault(word, next(old, 0) or self.script.variable()))

    def _written(self, path: str, form: Form, type_name: str, size: int, name: Value | None) -> Address:
        place = Output(path, Memory(bytearray(_room(size))), form, type_name, {})
        if name:
            self._bind(place, 0, type_name, name)
        self.outputs += [place] * bool(size)
        return Address(place.memory)

    def _put(self, place: Output, offset: int, type_name: str, value: Value) -> None:
        ctype, path = catalogue().type(type_name), place.path
        if isinstance(value, Data) and value.form == "keep" and len(value.items) in (1, 2):
            for before in value.items[1:]:
                self._put(place, offset, type_name, before)
            self._bind(place, offset, type_name, value.items[0])
        elif isinstance(value, Raw) and ctype.kind not in REFERENCES:
            if len(value.data) > ctype.size:
                raise Unplayable(f"{path} has only {ctype.size} bytes")
            self._put_raw(place, offset, value)
        elif ctype.kind in ("struct", "union"):
            self._struct(place, offset, type_name, value)
        elif ctype.kind == "array":
            size = catalogue().type(ctype.to).size
            if not isinstance(value, Items) or len(value.items) * size > ctype.size:
                raise Unplayable(f"{path} needs a list of at most {ctype.size // size}")
            for index, item in enumerate(value.items):
                self._put(place, offset + index * size, ctype.to, item)
        elif ctype.kind == "float":
            place.memory.put(offset, struct.pack("<f" if ctype.size == 4 else "<d", _real(value)))
        else:
            is_pointer = ctype.kind == "pointer" or isinstance(value, Raw)
            word = self._pointer(ctype, value, path) if is_pointer else self.number(value)
            # The lowest numbers name the default streams, and the parts of a launch's `extra`.
            lowest = 2 if type_name in STREAM_TYPES or "extra[" in path else 0
            if ctype.kind in REFERENCES and isinstance(word, int) and not (self.exact or 0 <= word <= lowest):
                raise Unplayable(f"{path} is a handle or an address, and cannot be a number")
            place.memory.put(offset, word, ctype.size)

    def _put_raw(self, place: Output, offset: int, value: Raw) -> None:
        place.memory.put(offset, value.data)
        for at, inner in value.words:
            self._put(place, offset + at, ANY_HANDLE, inner)

    def raw(self, value: Raw, path: str) -> Address:
        memory = buffer(bytes(len(value.data)), value.spare).memory
        self._put_raw(Output(path, memory, "hidden", "", {}), 0, value)
        return Address(memory)

    def _struct(self, place: Output, offset: int, type_name: str, value: Value) -> None:
        if isinstance(value, Name):
            variables = self._named(value).variables
            for word, variable in zip(range(0, catalogue().type(type_name).size, 8), variables, strict=False):
                place.memory.put(offset + word, Ref(variable))
            return
        if not isinstance(value, Fields):
            raise Unplayable(f"{place.path} is a {type_name}: write {{field: value}}")
        for path, inner in value.fields:
            if not (found := (0, type_name) if path == "**" else field_at(type_name, path)):
                raise Unplayable(f"{type_name} has no field {path}")
            self._put(place._replace(path=f"{place.path}.{path}"), offset + found[0], found[1], inner)

    def _pointer(self, ctype: Type, value: Value, path: str) -> int | Ref | Address:
        match value:
            case Text(text):
                return buffer(text.encode() + b"\0")
            case Name(name) if image(name):
                return buffer(image(name))
            case Raw():
                return self.raw(value, path)
            case Data(form, items):
                return self.data(form, items, path)
            case Items() | Fields():
                return self._elements(ctype.to, value, path)
            case Name() if catalogue().type(self._named(value).type_name).kind in ("struct", "union"):
                return self._elements(ctype.to, value, path)
        return self.number(value)

    def data(self, form: str, items: Sequence[Value], path: str) -> Address:
        match form, items:
            case "out", [size]:
                return self._written(path, "bytes", ANY_HANDLE, self.constant(size), None)
            case "hidden", [size, name]:
                return self._written(path, "hidden", "cuuint64_t", self.constant(size), name)
            case "handle", [name]:
                return self._written(path, "typed", ANY_HANDLE, 8, name)
            case "pattern", [size, seed]:
                return buffer(random.Random(self.constant(seed)).randbytes(_room(self.constant(size))))
            case "f32", _:
                return buffer(struct.pack(f"<{len(items)}f", *map(_real, items)))
        if form not in _SIZES:
            raise Unplayable(f"{path}: {form}() with {len(items)} arguments is not in the language")
        memory = Memory(bytearray(_SIZES[form] * len(items)))
        for index, item in enumerate(items):
            memory.put(index * _SIZES[form], self.number(item), _SIZES[form])
        return Address(memory)

    def _named(self, name: Name) -> Bound:
        if name.text not in self.names:
            raise Unplayable(f"nothing is called {name.text}")
        self.used.append(self.names[name.text])
        return self.names[name.text]

    def variable(self, name: str) -> int:
        return self._named(Name(name)).variables[0]

    def word(self, value: Value) -> int | Ref | Address:
        """For a function with no types."""
        return buffer(value.value.encode() + b"\0") if isinstance(value, Text) else self.number(value)

    def constant(self, value: Value) -> int:
        if isinstance(number := self.number(value), Ref):
            raise Unplayable(f"{value_text(value)} must be known before the program runs")
        return number

    def number(self, value: Value) -> int | Ref:
        match value:
            case Number(int(number)):
                return number
            case Name(_, offset):
                self.inputs[ref := Ref(self._named(value).variables[0], offset)] = value_text(value)
                return ref
        raise Unplayable(f"{value_text(value)} is not a number, a name, or a name with an offset")


def _is_place(argument: Argument, value: Value) -> bool:
    """Whether a name stands for the memory that is to be written, rather than for what is written."""
    if not isinstance(value, Name):
        return False
    return bool(value.offset) or (catalogue().type(argument.type.to).size <= 1 and value.text != "_")


def _room(size: int) -> int:
    if not 0 <= size <= MOST_ROOM:
        raise Unplayable(f"a buffer has at most {MOST_ROOM} bytes; use host() for more")
    return size


def _real(value: Value) -> float:
    if not isinstance(value, Number):
        raise Unplayable(f"{value_text(value)} is not a number")
    return float(value.value)
