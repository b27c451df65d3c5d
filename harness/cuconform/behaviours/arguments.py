"""Turning what one line says into a call's arguments, by the types in the catalogue."""

import ast
import operator
import random
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from cuconform.api.catalogue import Type, catalogue
from cuconform.api.layout import Argument
from cuconform.api.meaning import WRITTEN, Role
from cuconform.api.structs import STREAM_TYPES
from cuconform.behaviours.text import FOLDER, Unplayable
from cuconform.scripts.script import Address, Memory, Ref, Script, Value, buffer

MOST_ROOM = 1 << 20
_SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8}
_IMAGES = {"MODULE": "module.ptx", "HEAP_MODULE": "heap.ptx"}
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv,
    ast.BitOr: operator.or_, ast.LShift: lambda value, bits: value << min(bits, 64),
}  # fmt: skip
REFERENCES = ("handle", "devptr", "pointer", "function")
ANY_HANDLE = "void *"


@dataclass(eq=False)
class Name:
    """What an output was called. It has a variable for each of its words, and may belong to the second process."""

    text: str
    type_name: str
    variables: list[int]
    in_process: bool = False


class Output(NamedTuple):
    """Memory that a call writes: elements of a type, plain bytes, or a pointer to text. `names` are by offset."""

    path: str
    memory: Memory
    form: Literal["typed", "bytes", "hidden", "text"]
    type_name: str
    names: dict[int, Name]


@cache
def _constants() -> dict[str, int]:
    enums = {name: value for ctype in catalogue().types.values() for name, value in ctype.values}
    return {**enums, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


@cache
def _image(name: str) -> bytes:
    return (FOLDER / _IMAGES[name]).read_bytes() + b"\0"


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
    """`used` has the names that the call reads, and `inputs` its handles and addresses with the text of each."""

    def __init__(self, script: Script, names: Mapping[str, Name]) -> None:
        self.script, self.names = script, names
        self.outputs: list[Output] = []
        self.used: list[Name] = []
        self.inputs: dict[Ref, str] = {}

    def argument(self, argument: Argument, node: ast.expr) -> Memory:
        memory = Memory(bytearray(argument.type.size))
        is_output = argument.role in WRITTEN and not (
            isinstance(node, ast.Name) and self._is_place(argument, node)
        )
        if argument.role == Role.STRING and isinstance(node, ast.Name):
            memory.put(0, self._written(argument.name, "text", ANY_HANDLE, 8, node))
        elif is_output and isinstance(node, ast.Name | ast.List | ast.Dict):
            memory.put(0, self._elements(argument.type.to, node, argument.name, argument.role))
        else:
            self._put(Output(argument.name, memory, "typed", "", {}), 0, argument.param.type, node)
        return memory

    def _is_place(self, argument: Argument, node: ast.Name) -> bool:
        """Whether a name stands for the memory that is to be written, rather than for what is written."""
        return catalogue().type(argument.type.to).size <= 1 and node.id != "_"

    def _elements(self, type_name: str, node: ast.expr, path: str, role: Role | None = None) -> Address:
        items, size = node.elts if isinstance(node, ast.List) else [node], catalogue().type(type_name).size
        if not size:
            raise Unplayable(f"{path} points to bytes: write u32(...), out(size) or handle(name)")
        place = Output(path, Memory(bytearray(size * len(items))), "typed", type_name, {})
        for index, item in enumerate(items):
            is_read = (
                role == Role.INOUT
                and isinstance(item, ast.Name)
                and (item.id in self.names or item.id.isupper())
            )
            if role and isinstance(item, ast.Name) and not is_read:
                self._bind(place, index * size, type_name, item)
            else:
                self._put(place._replace(path=f"{path}[{index}]"), index * size, type_name, item)
        self.outputs += [place] * bool(items and (role or place.names))
        return Address(place.memory)

    def _bind(self, place: Output, offset: int, type_name: str, node: ast.expr) -> None:
        if not isinstance(node, ast.Name):
            raise Unplayable(f"{place.path} needs a name, or _")
        size = min(catalogue().type(type_name).size, len(place.memory.data) - offset, 256)
        name = place.names[offset] = Name(node.id, catalogue().canonical(type_name), [])
        for word in range(offset, offset + size, 8):
            name.variables.append(place.memory.keeps.setdefault(word, self.script.variable()))

    def _written(
        self,
        path: str,
        form: Literal["typed", "bytes", "hidden", "text"],
        type_name: str,
        size: int,
        name: ast.expr | None,
    ) -> Address:
        place = Output(path, Memory(bytearray(_room(size))), form, type_name, {})
        if name:
            self._bind(place, 0, type_name, name)
        self.outputs += [place] * bool(size)
        return Address(place.memory)

    def _put(self, place: Output, offset: int, type_name: str, node: ast.expr) -> None:
        ctype, path = catalogue().type(type_name), place.path
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "keep" and len(node.args) == 1:
            self._bind(place, offset, type_name, node.args[0])
        elif ctype.kind in ("struct", "union"):
            self._struct(place, offset, type_name, node)
        elif ctype.kind == "array":
            size = catalogue().type(ctype.to).size
            if not isinstance(node, ast.List) or len(node.elts) * size > ctype.size:
                raise Unplayable(f"{path} needs a list of at most {ctype.size // size}")
            for index, item in enumerate(node.elts):
                self._put(place, offset + index * size, ctype.to, item)
        elif ctype.kind == "float":
            place.memory.put(offset, struct.pack("<f" if ctype.size == 4 else "<d", _real(node)))
        else:
            value = self._pointer(ctype, node, path) if ctype.kind == "pointer" else self.number(node)
            # The lowest numbers name the default streams, and the parts of a launch's `extra`.
            lowest = 2 if type_name in STREAM_TYPES or "extra[" in path else 0
            if ctype.kind in REFERENCES and isinstance(value, int) and not 0 <= value <= lowest:
                raise Unplayable(f"{path} is a handle or an address, and cannot be a number")
            place.memory.put(offset, value, ctype.size)

    def _struct(self, place: Output, offset: int, type_name: str, node: ast.expr) -> None:
        if isinstance(node, ast.Name):
            variables = self._named(node).variables
            for word, variable in zip(range(0, catalogue().type(type_name).size, 8), variables, strict=False):
                place.memory.put(offset + word, Ref(variable))
            return
        if not isinstance(node, ast.Dict):
            raise Unplayable(f"{place.path} is a {type_name}: write {{field: value}}")
        for key, value in zip(node.keys, node.values, strict=True):
            path = ast.unparse(key) if key else "**"
            if not (found := field_at(type_name, path)):
                raise Unplayable(f"{type_name} has no field {path}")
            self._put(place._replace(path=f"{place.path}.{path}"), offset + found[0], found[1], value)

    def _pointer(self, ctype: Type, node: ast.expr, path: str) -> Value:
        match node:
            case ast.Constant(str(text)):
                return buffer(text.encode() + b"\0")
            case ast.Name(name) if name in _IMAGES:
                return buffer(_image(name))
            case ast.Call(ast.Name(form), items):
                return self.data(form, items, path)
            case ast.List() | ast.Dict():
                return self._elements(ctype.to, node, path)
            case ast.Name() if catalogue().type(self._named(node).type_name).kind in ("struct", "union"):
                return self._elements(ctype.to, node, path)
        return self.number(node)

    def data(self, form: str, items: list[ast.expr], path: str) -> Address:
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

    def _named(self, node: ast.Name) -> Name:
        if node.id not in self.names:
            raise Unplayable(f"nothing is called {node.id}")
        self.used.append(self.names[node.id])
        return self.names[node.id]

    def constant(self, node: ast.expr) -> int:
        if isinstance(value := self.number(node), Ref):
            raise Unplayable(f"{ast.unparse(node)} must be known before the program runs")
        return value

    def number(self, node: ast.expr) -> int | Ref:
        value = self._number(node)
        if isinstance(value, Ref):
            self.inputs[value] = ast.unparse(node)
        return value

    def _number(self, node: ast.expr) -> int | Ref:
        match node:
            case ast.Constant(int() | None as value):
                return value or 0
            case ast.Name(name):
                return _constants()[name] if name in _constants() else Ref(self._named(node).variables[0])
            case ast.UnaryOp(ast.USub(), operand):
                return -self.constant(operand)
            case ast.Call(ast.Name("length"), [ast.Name(name)]) if name in _IMAGES:
                return len(_image(name))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                first, second, apply = self._number(left), self.constant(right), _OPERATORS[type(sign)]
                if isinstance(first, int) and (second > 0 or not isinstance(sign, ast.FloorDiv | ast.LShift)):
                    return apply(first, second)
                if isinstance(first, Ref) and isinstance(sign, ast.Add | ast.Sub):
                    return Ref(first.variable, apply(first.offset, second))
        raise Unplayable(f"{ast.unparse(node)} is not a number, a name, or a name with an offset")


def _room(size: int) -> int:
    if not 0 <= size <= MOST_ROOM:
        raise Unplayable(f"a buffer has at most {MOST_ROOM} bytes; use host() for more")
    return size


def _real(node: ast.expr) -> float:
    try:
        return float(ast.literal_eval(node))
    except (ValueError, TypeError) as error:
        raise Unplayable(f"{ast.unparse(node)} is not a number") from error
