"""A script as one file of C: its lookups and calls, its loops, and a function for each part that an actor plays."""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cuconform.api.catalogue import catalogue, declare
from cuconform.api.layout import layout_of
from cuconform.api.names import FILES, library_of
from cuconform.api.structs import leaves_of
from cuconform.build.compiler import render
from cuconform.build.header import write_header
from cuconform.files import SHIM
from cuconform.layouts import script as script_layout
from cuconform.layouts.script import Variable
from cuconform.layouts.trace import Route
from cuconform.program.values import member
from cuconform.scratch import scratch_folder
from cuconform.scripts.script import (
    Address,
    Back,
    Call,
    Elsewhere,
    Host,
    Lookup,
    Memory,
    Open,
    Operation,
    Poke,
    Ref,
    Repeat,
    Spawn,
    reads,
    writes,
)

_HANDLES = {Route.DEFAULT: "RTLD_DEFAULT", Route.NEXT: "RTLD_NEXT"}
GUARD = 0xA5
_OF_CONTROLS = r"player_(action|limit_is|variable|work)\b"
_PLAYER = ("player/player.h", "player/actors.c", "player/host.c", "player/room.c", "reproduce/behind.c")
_FILE = """#ifndef IN_SUPPORT
#define IN_SUPPORT
#include __FILE__

{program}

#else /* The rest is what the program needs. */
{spies}

{support}#endif
"""


def literal(text: str | bytes) -> str:
    """Octal, since a hexadecimal escape takes in the letters after it. A question mark could start a trigraph."""
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else "\\n" if b == 10 else f"\\{b:03o}" for b in data
    )
    return f'"{"".join(plain)}"'


def _without_links(memory: Memory, start: int, length: int) -> bytes:
    """Nor the zeroes at the end."""
    data = bytearray(memory.data)
    for at in memory.links:
        data[at : at + 8] = bytes(8)
    return bytes(data[start : start + length]).rstrip(b"\0")


def crossing(operations: Sequence[Operation]) -> set[int]:
    """The variables that one process writes and another reads."""
    is_process: dict[int, bool] = {}
    inside: list[int | None] = [None]
    written: dict[int, int | None] = {}
    found = set[int]()
    for operation in operations:
        match operation:
            case Spawn(actor, kind):
                is_process[actor] = kind != script_layout.Actor.THREAD
            case Elsewhere():
                inside.append(operation.actor if is_process[operation.actor] else None)
            case Repeat():
                inside.append(inside[-1])
            case Back():
                inside.pop()
            case Call():
                found.update(v for v in reads(operation) if written.get(v, inside[-1]) != inside[-1])
                written |= dict.fromkeys(writes(operation), inside[-1])
    return found


class Emitter:
    """`lines` fills as operations are added. Every variable is static, since a hook may send a call later.
    `hints` has names for outputs. `spied` are the driver's functions in which a call may be held or failed.
    The `shared` variables are copied to where every process finds them."""

    def __init__(
        self, hints: Mapping[Memory, str] = {}, spied: Sequence[str] = (), shared: Iterable[int] = ()
    ) -> None:
        self.hints, self.spied, self.shared = hints, spied, sorted(shared)
        self.lines: list[str] = []
        self.declarations: list[str] = []
        self.variables: dict[int, tuple[str, str]] = {
            Variable.CALLBACK: ("do_nothing", "")
        }  # expression, type
        self.entries: dict[str, None] = {"cuInit": None}
        self._names: set[str] = set()
        self._declared: dict[Memory, str] = {}
        self._parts: list[list[str]] = []
        self._outer: list[tuple[Elsewhere | Repeat, list[str]]] = []
        self._refusable: set[int] = set()  # variables that stay 0 if the hook refuses memory
        self.has_spies = False
        self.pauses: list[str] = []  # the statement for each, in order
        self.points: dict[str, str] = {}  # the C library's functions that are stood in front of, and how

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
            case Lookup(variable, _, name) if name.startswith("player_"):
                self.variables[variable] = (name, "")
            case Call(entry="pause"):
                self.has_spies = True
                self.lines.append(self.pauses.pop(0))
            case Call():
                self.call(operation)
            case Spawn(actor, kind):
                self.lines.append(f"actor_spawn({actor}, ACTOR_{kind.name});")
            case Elsewhere() | Repeat():
                self._outer.append((operation, self.lines))
                self.lines = []
            case Back():
                self._close(*self._outer.pop())
            case Lookup():
                self._define(operation.variable, operation.name, self.lookup(operation))
            case Host(variable, size):
                self._define(variable, "host", f"aligned_alloc(4096, {size + -size % 4096})")
            case Poke(place, data):
                self._fill(self._reference(place, "char *"), data, 0, len(data.data))

    def _close(self, opening: Elsewhere | Repeat, outer: list[str]) -> None:
        if isinstance(opening, Repeat):
            outer += [f"for (int turn = 0; turn < {opening.times}; turn++) {{", *indented(self.lines), "}"]
        else:
            self._parts.append(self.lines)
            how = "true" if opening.waits else "false /* it goes on meanwhile */"
            outer.append(f"actor_play({opening.actor}, {len(self._parts)}, {how});")
        self.lines = outer

    def call(self, call: Call, prefix: str = "") -> None:
        """It is left out if it needs memory that was refused."""
        entry, is_on_host = catalogue().entry(call.entry), call.entry not in catalogue().entries
        function = self.variables[call.function][0] if is_on_host else self.function(call)
        given = (
            self._of_room(call)
            if call.entry == "room"
            else [*self.arguments(call, untyped="size_t").values()]
        )
        if call.entry in ("peek", "poke"):  # a name gives their place as a number
            given[0] = f"(void *){given[0]}"
        made = f"{prefix}{function}({', '.join(given)});"
        needs = [
            self.variables[variable][0]
            for variable in dict.fromkeys(reads(call))
            if variable in self._refusable
        ]
        if needs or entry.meaning.size or call.entry == "unstash":
            self._refusable.update(writes(call))
            is_again = any(isinstance(opening, Repeat) for opening, _ in self._outer)
            self.lines += [
                f"{place} = 0;"
                for v in writes(call)
                if is_again and (place := self.variables[v][0]).isidentifier()
            ]
        lines = [f"if ({' && '.join(needs)})", f"    {made}"] if needs and not prefix else [made]
        if code := call.answer.result:
            lines = [f"fail_call({literal(call.entry)}, {code});", *lines, "fail_call(NULL, 0);"]
        self.has_spies |= bool(code) or call.entry in ("hold", "delay")
        self.lines += lines
        for variable in (variable for variable in writes(call) if variable in self.shared):
            place = f"common->values[{self.shared.index(variable)}]"
            self.lines.append(f"{place} = (uintptr_t){self.variables[variable][0]};")
            self.variables[variable] = (place, "")

    def _of_room(self, call: Call) -> list[str]:
        """The functions that it measures with, the limit, and the measure."""
        functions, limit, found = call.arguments.values()
        listed, measure = functions.links[0], found.links[0]
        assert isinstance(listed, Address) and isinstance(measure, Address)
        names = (
            self.variables[link.variable][0] for link in listed.memory.links.values() if isinstance(link, Ref)
        )
        self.declarations.append(f"static struct measure {(name := self._name('room'))};")
        self._declared[measure.memory] = f"&{name}"
        return [f"WITH({', '.join(names)})", self._value(limit, 0, "size_t", "limit"), f"&{name}"]

    def source(self, before_main: Sequence[str] = (), with_player: bool = False) -> str:
        """The program comes first, and includes what it needs from the end of its own file."""
        spied = [catalogue().entry(name) for name in self.spied if self.has_spies]
        cases = (
            line
            for n, part in enumerate(self._parts, 1)
            for line in (f"case {n}:", *indented([*part, "break;"]))
        )
        parts = ["void play_part(uint64_t part)", "{", *indented(["switch (part) {", *cases, "}"]), "}", ""]
        main = [
            "int main(int argc, char **argv)",
            "{",
            *indented(["begin();", *self.lines, "return finish();"]),
            "}",
        ]
        program = [*self.declarations, "", *before_main, *parts * with_player, *main]
        with scratch_folder() as folder:
            write_header(folder / "api.h", [*map(catalogue().entry, self.entries), *spied])
            render("include/layouts.h.j2", folder / "layouts.h", parts=(script_layout,))
            files = [folder / "api.h", SHIM / "reproduce/support.h"]
            files += [folder / "layouts.h", *(SHIM / name for name in _PLAYER)] * with_player
            files += [SHIM / "player/controls.c"] * bool(re.search(_OF_CONTROLS, "\n".join(program)))
            files += [SHIM / "reproduce/stores.c"] * any("pause_at_store(" in line for line in program)
            files += [SHIM / "include/next_function.h", SHIM / "reproduce/points.c"] * bool(self.points)
            support = re.sub(
                r'^#(pragma once|include ".*")\n', "", "\n".join(map(Path.read_text, files)), flags=re.M
            )
        spies = (
            f"X({e.name}, {e.prototype().partition(e.name)[2]}{''.join(f', {p.name}' for p in e.params or ())})"
            for e in spied
        )
        listing = " \\\n    ".join(("#define SPIES(X)", *spies)) * with_player
        points = (f"X({name}, {how})" for name, how in self.points.items())
        listing += " \\\n    ".join(("\n#define POINTS(X)", *points)) * bool(self.points)
        return _FILE.format(
            program="\n".join(line.rstrip() for line in program), spies=listing, support=support
        )

    def _define(self, variable: int, name: str, expression: str) -> None:
        self.variables[variable] = (name := self._name(name), "void *")
        self.declarations.append(f"static void *{name};")
        self.lines.append(f"{name} = {expression};")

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
        plain, typed = f"static void *{name};", f"static __typeof__(&{call.entry}) {name};"
        self.declarations = [typed if line == plain else line for line in self.declarations]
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
        if isinstance(link, Address) and type_name == "size_t":  # of a function of the player's
            return f"(void *){self._declare(link.memory, 'void', name, len(link.memory.data), False)}"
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
        if ctype.kind == "size" and number and not number % (1 << 20):
            return f"{number >> 20} * MIB"
        return constant or (f"{number}" if number < 1 << 31 else f"({type_name}){number:#x}")

    def _declare(self, memory: Memory, type_name: str, wanted: str, length: int, guarded: bool) -> str:
        """Gives its address."""
        if memory not in self._declared:
            size, name = catalogue().type(type_name).size, self._name(self.hints.get(memory, wanted))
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
                self.declarations.append(
                    f"static {aligned}char {name}[{count + extra}]{f' = {literal(text)}' * bool(text)};"
                )
                self._link(name, memory, 0, length)
                self.variables |= {v: (f"word_at({name}, {at})", "") for at, v in memory.keeps.items()}
            else:
                is_single = count + extra == 1
                self.declarations.append(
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
