"""Turning one recorded call into typed arguments, with names for its handles and addresses."""

import math
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

from cuconform.api.catalogue import catalogue, changes_the_card
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import TYPED, WRITTEN, Pointer, Role
from cuconform.api.structs import Leaf, leaves_of
from cuconform.cache.entries import cached, digest
from cuconform.layouts.trace import ZEROES
from cuconform.program.arguments import REFERENCES
from cuconform.program.exact import NOTHING
from cuconform.program.model import Call, Items, Name, Number, Raw, Value
from cuconform.program.recorded.addresses import Addresses, Token
from cuconform.program.values import (
    NULL,
    UNNAMED,
    keeping,
    launch_extra,
    launch_parameters,
    number_in,
    whole_of,
)
from cuconform.trace.events import HOST, Called, Held
from cuconform.trace.format import kernel_parameters

# A loader's options point into the recorded process, to logs and to the runtime's tables, so they are left out.
_OPTIONS = (
    "numOptions", "options", "optionValues", "numJitOptions", "jitOptions", "jitOptionsValues",
    "numLibraryOptions", "libraryOptions", "libraryOptionValues",
)  # fmt: skip
_ATTRIBUTE_ROOM = 256
_LARGEST_VARIABLE = 1 << 16  # taken for a variable whose size was not asked for
_NOWHERE, _MANY_NOWHERE = Number(ZEROES), Raw(struct.pack("<Q", ZEROES) * 64)
_MEMORY_TYPES = {1: "Host", 2: "Device", 3: "Array", 4: "Device"}


class _Place(NamedTuple):
    """An argument, or a pointer in its struct."""

    path: str
    pointer: Pointer | None
    to: str


class RecordedCall:
    """`unmapped` names the handles and addresses that no earlier call made. `lost` names what the recording
    lacks for running the call on a GPU. The stand-in needs neither: it can be told the answer.
    `before` is what the player must do on the host first. `names` gives new ones."""

    def __init__(self, call: Called, addresses: Addresses, names: Iterator[str], image: bytes | None) -> None:
        self.call, self.addresses, self.names, self.image = call, addresses, names, image
        self.entry, self.layout = catalogue().entry(call.entry), layout_of(call.entry)
        self.unmapped: list[str] = []
        self.lacks_a_field = False  # of settings, which the stand-in would check
        self.lost: list[str] = []
        self.before: list[Call] = []
        self.token: Token | None = None  # that it is given
        self.gives_token = False
        if self.entry.meaning.pins and not call.result:
            self._own_memory(*(call.arguments[name] for name in self.entry.meaning.pins))
        self.arguments = {argument.name: self._argument(argument) for argument in self.layout.arguments}
        if self.entry.params is None:
            self.arguments = {name: Number(value) for name, value in call.arguments.items()}
            self.lost.append("its signature")

    @property
    def flaw(self) -> str:
        """Why it cannot be made on a GPU."""
        if self.unmapped:
            return f"its {self.unmapped[0]} is a handle or address that no recorded call made"
        if self.lost:
            return f"the recording does not hold {self.lost[0]}"
        if self.entry.meaning.external and not (self.token or self.gives_token):
            return "the host or another process can change that memory with no call"
        return "it would change the card" if changes_the_card(self.entry) else ""

    def _own_memory(self, address: int, size: int) -> None:
        self.before.append(Call("host", (Name(name := next(self.names)), Number(size))))
        self.addresses.add_range(address, size, name)
        self.addresses.on_host.add(name)

    def _argument(self, argument: Argument) -> Value:
        value, place = (
            self.call.arguments[argument.name],
            _Place(argument.name, argument.pointer, argument.type.to),
        )
        if argument.name in _OPTIONS:
            return NULL
        if argument.role:
            return self._pointer(place, value) if value else NULL
        recorded = value.to_bytes(8 * argument.words, "little")[: argument.type.size]
        return self._typed(recorded, argument.param.type, place)

    def _host_side(self, path: str, address: int, is_source: bool) -> Value | None:
        """Of a copy. Pinned memory stays pinned, since a graph reads and writes it long after this call."""
        held = (self.call.inputs if is_source else self.call.outputs).get(path)
        data = held.data if held and not held.state else None
        if pinned := self.addresses.host(address, len(data or b"")):
            self.before += [Call("poke", (pinned, self.addresses.mapped(data)))] if is_source and data else []
            self.lost += [f"the host memory behind {path.removesuffix(HOST)}"] * (is_source and not data)
            return pinned
        if data is None:
            return None
        return self.addresses.mapped(data) if is_source else Raw(bytes(len(data)))

    def _typed(self, recorded: bytes, type_name: str, place: _Place, is_first: bool = True) -> Value:
        """Only the first element of an array has the memory behind its pointers."""
        if token := self.addresses.tokens.get(recorded):
            self.token = token
            return Name(token.name)
        if _is_token(type_name) and not self.entry.effect.only_reads and not self.call.result:
            self.unmapped.append(place.path)
        leaves = {leaf.path: leaf for leaf in leaves_of(type_name) if leaf.is_used(recorded)}
        rest = bytearray(recorded)
        for leaf in leaves.values():
            rest[leaf.offset : leaf.offset + leaf.type.size] = bytes(leaf.type.size)
        used = (leaf for leaf in leaves.values() if not _is_unused_side(leaf, leaves, recorded))
        return whole_of(((leaf, self._leaf(leaf, recorded, place, is_first)) for leaf in used), bytes(rest))

    def _leaf(self, leaf: Leaf, recorded: bytes, place: _Place, is_first: bool) -> Value:
        kind, path, data = leaf.type.kind, place.path + leaf.path, recorded[leaf.offset :][: leaf.type.size]
        if kind in ("union", "array", "struct"):
            return Raw(
                data.rstrip(b"\0") if not (words := tuple(self.addresses.within(data, True))) else data, words
            )
        if kind == "float":
            (real,) = struct.unpack("<f" if len(data) == 4 else "<d", data)
            return Number(real) if math.isfinite(real) and real else Raw(data)
        number = leaf.number(recorded)
        if leaf.pointer and is_first and (path in self.call.inputs or path in self.call.outputs):
            return self._pointer(_Place(path, leaf.pointer, leaf.type.to), number)
        is_reference = leaf.type.size == 8 and kind in REFERENCES and number
        return self._reference(leaf, recorded, place) if is_reference else number_in(leaf, number)

    def _reference(self, leaf: Leaf, recorded: bytes, place: _Place) -> Value:
        name, kind, value = place.path + leaf.path, leaf.type.kind, leaf.number(recorded)
        side = name.rpartition(".")[2][:3]
        if kind == "function":
            return Name(NOTHING)
        if kind == "handle":
            found: Value | None = self.addresses.handle(leaf.type_name, value)
        else:
            is_side = side in ("src", "dst")
            found = self._host_side(place.path + HOST, value, side == "src") if is_side else None
            found = found or self.addresses.address(value)
        if isinstance(found, Name) and found.text in self.addresses.made_up:
            self.unmapped.append(name)
        if found is not None:
            return found
        if self.call.result and kind == "devptr":
            return Number(value)  # the driver refused it then, and will again
        if kind != "pointer" or (self.entry.meaning.scripted and self.entry.meaning.creates):
            self.unmapped.append(name)
        elif _is_read(leaf, place, recorded):
            self.lost.append(f"the memory behind {name}")
            self.lacks_a_field |= bool(leaf.pointer and leaf.pointer.role == Role.IN)
        return _MANY_NOWHERE if leaf.type_name == "void **" else _NOWHERE

    def _pointer(self, place: _Place, address: int) -> Value:
        assert place.pointer
        role, held = place.pointer.role, self.call.inputs.get(place.path) or self.call.outputs.get(place.path)
        if role == Role.IMAGE and self.image is not None:
            return Raw(self.image)
        if role == Role.TEXT and (image := self.image) is not None:  # the recorded file is on another machine
            folder = cached("module", digest(image), lambda made: (made / "module.ptx").write_bytes(image))
            return Raw(os.fsencode(folder / "module.ptx") + b"\0")
        is_copied = self.entry.capability == "copy" and not catalogue().type(place.to).size
        if is_copied and (side := self._host_side(place.path, address, role == Role.IN)):
            return side
        if held is None and role in WRITTEN - {Role.INOUT}:  # the call failed, or a graph makes the copy
            self.lost += [f"the memory behind {place.path}"] * (is_copied and not self.call.result)
            size = 0 if place.pointer.count_from else catalogue().type(place.to).size * place.pointer.count
            return Raw(bytes(size), (), _ATTRIBUTE_ROOM) if size else _NOWHERE
        if held is None or held.state:
            if held or role == Role.ARGUMENTS or not place.pointer.count_from:
                self.lost.append(f"the memory behind {place.path}")
            return _MANY_NOWHERE if role == Role.ARGUMENTS else _NOWHERE
        return self._behind(place, place.pointer, held)

    def _behind(self, place: _Place, pointer: Pointer, held: Held) -> Value:
        role, size = pointer.role, catalogue().type(place.to).size
        if role == Role.ARGUMENTS:
            layout, data = kernel_parameters(held.data)
            return launch_parameters(self.addresses.mapped(data), layout)
        if role == Role.EXTRA:
            return launch_extra(self.addresses.mapped(held.data))
        # An older release may have kept less of it than the table now says there is.
        is_output, spare = role in WRITTEN - {Role.INOUT}, 8 if pointer.count_from else _ATTRIBUTE_ROOM
        if size <= 1 or role not in TYPED:
            return Raw(bytes(len(held.data)) if is_output else held.data, (), spare)
        count = max(-(-len(held.data) // size), 1 if pointer.sized_by else pointer.count, 1)
        if is_output:
            return Items((UNNAMED,) * count)
        elements = (held.data[n * size : (n + 1) * size].ljust(size, b"\0") for n in range(count))
        return Items(tuple(self._typed(each, place.to, place, not n) for n, each in enumerate(elements)))

    def name_outputs(self) -> None:
        """Each handle, address and token that the call makes, for the calls that use them."""
        for argument in self.layout.arguments:
            held, name, size = self.call.outputs.get(argument.name), argument.name, argument.element
            if held is None or not isinstance(pointed := self.arguments[name], Items | Raw) or size < 8:
                continue
            if _is_token(argument.type.to) and name in self.entry.meaning.varies:
                self.arguments[name] = Items((Name(self._new_token(held.data)),))
            for index in range(len(held.data) // size):
                element = held.data[index * size : (index + 1) * size]
                for leaf in leaves_of(argument.type.to):
                    if leaf.is_used(element) and (kept := self._new_name(argument, leaf, element)):
                        self.arguments[name] = pointed = keeping(pointed, leaf, kept, index)

    def _new_token(self, data: bytes) -> str:
        exported = (self.call.arguments[a.name] for a in self.layout.arguments if a.type.kind == "devptr")
        self.addresses.tokens[data] = Token(
            name := next(self.names), self.addresses.size_from(next(exported, 0))
        )
        self.gives_token = True
        return name

    def _new_name(self, argument: Argument, leaf: Leaf, element: bytes) -> str:
        value, kind = leaf.number(element), leaf.type.kind
        is_pinned = kind == "pointer" and argument.name + leaf.path in self.entry.meaning.creates
        size = self._size(argument, element) if kind == "devptr" or is_pinned else 0
        if not value or not (size or kind == "handle"):
            return ""
        name = next(self.names)
        self.addresses.made_up.update([name] * bool(self.unmapped))
        if size:
            self.addresses.add_range(value, size, name)
            self.addresses.on_host.update([name] * is_pinned)
        else:
            self.addresses.add_handle(leaf.type_name, value, name)
        return name

    def _size(self, output: Argument, element: bytes) -> int:
        """Of the memory that this call gives the address of; 0 if it only repeats a known address."""
        size = self.entry.meaning.size
        if self.token:
            return self.token.size
        if any(argument.role == Role.TEXT for argument in self.layout.arguments):  # a variable, by its name
            return self.call.output(1) or _LARGEST_VARIABLE
        numbers = {a.name: self.call.arguments[a.name] for a in self.layout.arguments if not a.role}
        numbers |= {output.name + leaf.path: leaf.number(element) for leaf in leaves_of(output.type.to)}
        if "rows" in size:
            return self.call.output(1) * numbers[size["rows"][1]]
        return numbers.get(size.get("bytes", ["size"])[0], 0)  # a reservation has a size, and takes no memory

    def scripted_outputs(self) -> dict[str, bytes]:
        """The recorded outputs, with pointers into the recorded process made pointers to zeroes."""
        outputs = {}
        for argument in self.layout.arguments:
            held = self.call.outputs.get(argument.name)
            if held and not held.state and argument.role in WRITTEN:
                is_pointer = catalogue().type(argument.type.to).kind == "pointer"
                outputs[argument.name] = struct.pack("<Q", ZEROES) if is_pointer else held.data
        return outputs


def _is_token(type_name: str) -> bool:
    """A struct that is all the driver's own bytes, such as a handle for another process."""
    return [(leaf.path, leaf.type.kind) for leaf in leaves_of(type_name)] == [(".reserved", "array")]


def _is_unused_side(leaf: Leaf, leaves: dict[str, Leaf], recorded: bytes) -> bool:
    """A copy's descriptor has a field for each kind of memory, and those that it does not use may hold anything."""
    side = leaf.path[:4]
    memory_type = leaves.get(f"{side}MemoryType")
    return bool(
        memory_type
        and leaf.type.kind in ("pointer", "devptr", "handle")
        and leaf.path != f"{side}{_MEMORY_TYPES.get(memory_type.number(recorded) & 7)}"
    )


def _is_read(leaf: Leaf, place: _Place, recorded: bytes) -> bool:
    """Whether the driver looks behind a pointer: not at a callback's data, nor at an empty list."""
    pointer = leaf.pointer or (None if leaf.path else place.pointer)
    if pointer and pointer.role == Role.OPAQUE:
        return not (leaf.path or place.path).endswith("userData")
    return not (
        pointer and leaf.counter and pointer.role != Role.ARGUMENTS and not leaf.counter.number(recorded)
    )
