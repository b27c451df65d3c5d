"""A script's lookups and calls as statements of C."""

import re
import struct
from collections.abc import Iterator

from cuconform.api.catalogue import catalogue, declare
from cuconform.api.layout import layout_of
from cuconform.api.names import FILES, library_of
from cuconform.api.structs import leaves_of
from cuconform.layouts.script import Variable
from cuconform.layouts.trace import Route
from cuconform.scripts.script import Address, Call, Host, Lookup, Memory, Open, Operation, Poke, Ref

_HANDLES = {Route.DEFAULT: "RTLD_DEFAULT", Route.NEXT: "RTLD_NEXT"}
GUARD = 0xA5


def literal(text: str | bytes) -> str:
    """Octal, since a hexadecimal escape takes in the letters after it. A question mark could start a trigraph."""
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else "\\n" if b == 10 else f"\\{b:03o}" for b in data
    )
    return f'"{"".join(plain)}"'


def member(path: str) -> str:
    return re.sub(r"\.unnamed\d+", "", path)


def _without_links(memory: Memory, start: int, length: int) -> bytes:
    """Nor the zeroes at the end."""
    data = bytearray(memory.data)
    for at in memory.links:
        data[at : at + 8] = bytes(8)
    return bytes(data[start : start + length]).rstrip(b"\0")


class Statements:
    """`lines` fills as operations are added. Everything is static, since a hook may send a call later."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.variables: dict[int, tuple[str, str]] = {
            Variable.CALLBACK: ("do_nothing", "")
        }  # expression, type
        self.entries: dict[str, None] = {}
        self._names: set[str] = set()
        self._declared: dict[Memory, str] = {}

    def _name(self, wanted: str) -> str:
        stem = re.sub(r"\W+", "_", wanted).strip("_")
        self._names.add(
            name := next(n for n in (f"{stem}_{c or ''}" for c in range(1 << 20)) if n not in self._names)
        )
        return name

    def add(self, operation: Operation) -> None:
        match operation:
            case Open(variable, library):
                self._define(variable, library.partition(".")[0], f"dlopen({literal(library)}, RTLD_NOW)")
            case Lookup():
                self._define(operation.variable, operation.name, self.lookup(operation))
            case Host(variable, size):
                self._define(variable, "host", f"aligned_alloc(4096, {size + -size % 4096})")
            case Poke(place, data):
                self._fill(self._reference(place, "char *"), data, 0, len(data.data))

    def _define(self, variable: int, name: str, expression: str) -> None:
        self.variables[variable] = (name := self._name(name), "void *")
        self.lines.append(f"void *{name} = {expression};")

    def lookup(self, lookup: Lookup) -> str:
        name, library = literal(lookup.name), literal(FILES[library_of(lookup.name)])
        if lookup.route <= Route.NOPLT:
            return f"linked({library}, {name})"
        if lookup.route in _HANDLES:
            return f"(dlopen({library}, RTLD_NOW | RTLD_GLOBAL), dlsym({_HANDLES[lookup.route]}, {name}))"
        source = self.variables[lookup.source][0]
        if lookup.route == Route.DLSYM:
            return f"dlsym({source}, {name})"
        return f"resolve({source}, {name}, {lookup.version}, {lookup.flags})"

    def function(self, call: Call) -> str:
        """Gives the lookup's variable its type, so that it can be called."""
        name = self.variables[call.function][0]
        self.entries[call.entry] = None
        self.lines = [
            line.replace(f"void *{name} = ", f"__typeof__(&{call.entry}) {name} = ", 1) for line in self.lines
        ]
        return name

    def arguments(self, call: Call, guarded: bool = False, untyped: str = "void *") -> dict[str, str]:
        """With `guarded`, each output has more room after it, which holds GUARD."""
        types = {argument.name: argument.param.type for argument in layout_of(call.entry).arguments}
        return {
            name: self._value(memory, 0, types.get(name, untyped), name, guarded)
            for name, memory in call.arguments.items()
        }

    def address_of(self, memory: Memory) -> str:
        """Of an argument's memory."""
        return self._declared[memory]

    def _reference(self, link: Ref, type_name: str) -> str:
        expression, own_type = self.variables[link.variable]
        if (
            not link.offset
            and own_type
            and catalogue().canonical(own_type) == catalogue().canonical(type_name)
        ):
            return expression
        return f"({type_name})((uintptr_t){expression}{f' + {link.offset}' * bool(link.offset)})"

    def _value(self, memory: Memory, offset: int, type_name: str, name: str, guarded: bool = False) -> str:
        ctype, link = catalogue().type(type_name), memory.links.get(offset)
        data = bytes(memory.data[offset : offset + ctype.size])
        if ctype.kind in ("struct", "union"):
            return self._declare(memory, type_name, name, ctype.size, False).removeprefix("&")
        if isinstance(link, Ref):
            return self._reference(link, type_name)
        if isinstance(link, Address):
            to = ctype.to.removeprefix("const ") if ctype.kind == "pointer" else "void"
            start = self._declare(link.memory, to, name, len(link.memory.data) - link.memory.spare, guarded)
            return (
                f"({type_name})((char *){start} + {link.offset})"
                if link.offset or ctype.kind != "pointer"
                else start
            )
        number = int.from_bytes(data, "little")
        if ctype.kind == "float":
            return float.hex(struct.unpack("<f" if ctype.size == 4 else "<d", data)[0])
        if ctype.kind == "pointer" and number > 2:
            return "spare()"
        if ctype.kind in ("pointer", "handle", "function") and number:
            return f"({type_name}){number:#x}"
        constant = catalogue().constant(type_name, number) if ctype.kind == "enum" else ""
        return constant or (f"{number}" if number < 1 << 31 else f"({type_name}){number:#x}")

    def _declare(self, memory: Memory, type_name: str, wanted: str, length: int, guarded: bool) -> str:
        """Gives its address."""
        if memory not in self._declared:
            size, name = catalogue().type(type_name).size, self._name(wanted)
            is_bytes = size <= 1 or catalogue().type(type_name).kind == "array"
            count = max(length, 1) if is_bytes else max(length // size, 1)
            extra = 64 * guarded + is_bytes  # a string ends
            if is_bytes:
                text = _without_links(memory, 0, length)
                aligned = (
                    ""
                    if text.replace(b"\n", b"").decode("latin-1").isprintable() and text
                    else "_Alignas(64) "
                )
                self.lines.append(
                    f"static {aligned}char {name}[{count + extra}]{f' = {literal(text)}' * bool(text)};"
                )
                self._link(name, memory, 0, length)
                self.variables |= {v: (f"word_at({name}, {at})", "") for at, v in memory.keeps.items()}
            else:
                is_single = count + extra == 1
                self.lines.append(
                    f"static {declare(type_name, name if is_single else f'{name}[{count + extra}]')};"
                )
                for index in range(count):
                    self._assign(name if is_single else f"{name}[{index}]", memory, index * size, type_name)
                name = f"&{name}" if is_single else name
            self.lines += [f"memset({name} + {count}, {GUARD:#x}, 64);"] * guarded
            self._declared[memory] = (
                f"(void *){name}" if is_bytes and type_name not in ("char", "void") else name
            )
        return self._declared[memory]

    def _assign(self, name: str, memory: Memory, start: int, type_name: str) -> None:
        element = memory.data[start : start + catalogue().type(type_name).size]
        for leaf in (leaf for leaf in leaves_of(type_name) if leaf.is_used(element)):
            at, place = start + leaf.offset, name + member(leaf.path)
            if leaf.type.kind in ("array", "union", "struct"):
                self._fill(f"(char *)&{name} + {leaf.offset}", memory, at, leaf.type.size)
                inside = (
                    (offset, v) for offset, v in memory.keeps.items() if 0 <= offset - at < leaf.type.size
                )
                self.variables |= {v: (f"word_at(&{name}, {offset - start})", "") for offset, v in inside}
                continue
            if at in memory.links or any(memory.data[at : at + leaf.type.size]):
                value = self._value(memory, at, leaf.type_name, leaf.path.rpartition(".")[2] or name)
                self.lines.append(f"{place} = {value};")
            if at in memory.keeps:
                self.variables[memory.keeps[at]] = (place, leaf.type_name)

    def _fill(self, place: str, memory: Memory, start: int, length: int) -> None:
        if kept := _without_links(memory, start, length):
            self.lines.append(f"memcpy({place}, {literal(kept)}, {len(kept)});")
        self._link(place, memory, start, length)

    def _link(self, place: str, memory: Memory, start: int, length: int) -> None:
        for at in (at for at in memory.links if 0 <= at - start < length):
            value = self._value(memory, at, "void *", "word")
            self.lines.append(f"put_word({place}, {at - start}, (uintptr_t){value});")


def indented(lines: list[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines)
