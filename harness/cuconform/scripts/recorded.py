"""Turning one recorded call into a script's call, with its handles and addresses mapped."""

import os
import struct
from typing import NamedTuple

from cuconform.api.catalogue import catalogue, changes_the_card
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import TYPED, WRITTEN, Pointer, Role
from cuconform.api.names import family_of
from cuconform.api.structs import Leaf, leaves_of
from cuconform.cache.entries import cached, digest
from cuconform.layouts.script import Variable
from cuconform.layouts.trace import ZEROES
from cuconform.scripts.addresses import Addresses, Token
from cuconform.scripts.script import Address, Host, Memory, Operation, Poke, Ref, Script, Value, buffer, words
from cuconform.trace.events import HOST, Called, Held
from cuconform.trace.format import kernel_parameters

# A loader's options point into the recorded process, to logs and to the runtime's tables, so they are left out.
_OPTIONS = (
    "numOptions", "options", "optionValues", "numJitOptions", "jitOptions", "jitOptionsValues",
    "numLibraryOptions", "libraryOptions", "libraryOptionValues",
)  # fmt: skip
_ATTRIBUTE_ROOM = 256
_LARGEST_VARIABLE = 1 << 16  # taken for a variable whose size was not asked for
_REFERENCES = ("handle", "devptr", "pointer", "function")
_MEMORY_TYPES = {1: "Host", 2: "Device", 3: "Array", 4: "Device"}


class _Place(NamedTuple):
    """An argument, or a pointer in its struct."""

    path: str
    pointer: Pointer | None
    to: str


class RecordedCall:
    """`unmapped` names the handles and addresses that no earlier call made. `lost` names what the recording
    lacks for running the call on a GPU. The stand-in needs neither: it can be told the answer.
    `before` is what the player must do on the host first."""

    def __init__(self, call: Called, addresses: Addresses, script: Script, image: bytes | None) -> None:
        self.call, self.addresses, self.script, self.image = call, addresses, script, image
        self.entry, self.layout = catalogue().entry(call.entry), layout_of(call.entry)
        self.unmapped: list[str] = []
        self.lacks_a_field = False  # of settings, which the stand-in would check
        self.lost: list[str] = []
        self.before: list[Operation] = []
        self.token: Token | None = None  # that it is given
        self.gives_token = False
        if self.entry.family == "cuMemHostRegister" and not call.result:
            self._own_memory(*list(call.arguments.values())[:2])
        self.arguments = {argument.name: self._argument(argument) for argument in self.layout.arguments}
        if self.entry.params is None:
            self.arguments = {name: words(value).memory for name, value in call.arguments.items()}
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
        self.before.append(Host(variable := self.script.variable(), size))
        self.addresses.add_range(address, size, variable)
        self.addresses.on_host.add(variable)

    def _argument(self, argument: Argument) -> Memory:
        value = self.call.arguments[argument.name]
        memory = Memory(bytearray(value.to_bytes(8 * argument.words, "little")))
        place = _Place(argument.name, argument.pointer, argument.type.to)
        if argument.name in _OPTIONS:
            memory.put(0, 0)
        elif not argument.role:
            self._map(memory, 0, argument.param.type, place)
        elif value:
            memory.put(0, self._pointer(place, value))
        return memory

    def _host_side(self, path: str, address: int, is_source: bool) -> Value | None:
        """Of a copy. Pinned memory stays pinned, since a graph reads and writes it long after this call."""
        held = (self.call.inputs if is_source else self.call.outputs).get(path)
        data = held.data if held and not held.state else None
        if pinned := self.addresses.host(address, len(data or b"")):
            self.before += [Poke(pinned, self.addresses.mapped(data))] if is_source and data else []
            self.lost += [f"the host memory behind {path.removesuffix(HOST)}"] * (is_source and not data)
            return pinned
        if data is None:
            return None
        return Address(self.addresses.mapped(data)) if is_source else buffer(bytes(len(data)))

    def _map(self, memory: Memory, start: int, type_name: str, place: _Place) -> None:
        recorded = bytes(memory.data[start : start + catalogue().type(type_name).size])
        if token := self.addresses.tokens.get(recorded):
            self.token = token
            memory.links.update((start + 8 * n, Ref(variable)) for n, variable in enumerate(token.variables))
            return
        if _is_token(type_name) and not self.entry.effect.only_reads and not self.call.result:
            self.unmapped.append(place.path)
        leaves = {leaf.path: leaf for leaf in leaves_of(type_name) if leaf.is_used(recorded)}
        for leaf in leaves.values():
            at, kind, path = start + leaf.offset, leaf.type.kind, place.path + leaf.path
            if _is_unused_side(leaf, leaves, recorded):
                memory.put(at, 0)
            elif kind in ("union", "array"):
                for offset, found in self.addresses.within(memory.data[at : at + leaf.type.size], True):
                    memory.put(at + offset, found)
            elif leaf.pointer and not start and (path in self.call.inputs or path in self.call.outputs):
                memory.put(at, self._pointer(_Place(path, leaf.pointer, leaf.type.to), memory.word(at)))
            elif leaf.type.size == 8 and kind in _REFERENCES and memory.word(at):
                memory.put(at, self._value(leaf, recorded, place))

    def _value(self, leaf: Leaf, recorded: bytes, place: _Place) -> Value:
        name, kind, value = place.path + leaf.path, leaf.type.kind, leaf.number(recorded)
        side = name.rpartition(".")[2][:3]
        if kind == "function":
            return Ref(Variable.CALLBACK)
        if kind == "handle":
            found: Value | None = self.addresses.handle(leaf.type_name, value)
        else:
            is_side = side in ("src", "dst")
            found = self._host_side(place.path + HOST, value, side == "src") if is_side else None
            found = found or self.addresses.address(value)
        if isinstance(found, Ref) and found.variable in self.addresses.made_up:
            self.unmapped.append(name)
        if found is not None:
            return found
        if self.call.result and kind == "devptr":
            return value  # the driver refused it then, and will again
        if kind != "pointer" or (self.entry.meaning.scripted and self.entry.meaning.creates):
            self.unmapped.append(name)
        elif _is_read(leaf, place, recorded):
            self.lost.append(f"the memory behind {name}")
            self.lacks_a_field |= bool(leaf.pointer and leaf.pointer.role == Role.IN)
        return words(*[ZEROES] * 64) if leaf.type_name == "void **" else ZEROES

    def _pointer(self, place: _Place, address: int) -> Value:
        assert place.pointer
        role, held = place.pointer.role, self.call.inputs.get(place.path) or self.call.outputs.get(place.path)
        if role == Role.IMAGE and self.image is not None:
            return buffer(self.image)
        if role == Role.TEXT and (image := self.image) is not None:  # the recorded file is on another machine
            folder = cached("module", digest(image), lambda made: (made / "module.ptx").write_bytes(image))
            return buffer(os.fsencode(folder / "module.ptx") + b"\0")
        is_copied = self.entry.capability == "copy" and not catalogue().type(place.to).size
        if is_copied and (side := self._host_side(place.path, address, role == Role.IN)):
            return side
        if held is None and role in WRITTEN - {Role.INOUT}:  # the call failed, or a graph makes the copy
            self.lost += [f"the memory behind {place.path}"] * (is_copied and not self.call.result)
            size = 0 if place.pointer.count_from else catalogue().type(place.to).size * place.pointer.count
            return buffer(bytes(size), _ATTRIBUTE_ROOM) if size else ZEROES
        if held is None or held.state:
            if held or role == Role.ARGUMENTS or not place.pointer.count_from:
                self.lost.append(f"the memory behind {place.path}")
            return words(*[ZEROES] * 64) if role == Role.ARGUMENTS else ZEROES
        return self._behind(place, place.pointer, held)

    def _behind(self, place: _Place, pointer: Pointer, held: Held) -> Address:
        role, size = pointer.role, catalogue().type(place.to).size
        # An older release may have kept less of it than the table now says there is.
        spare = 8 if pointer.count_from else _ATTRIBUTE_ROOM
        if role == Role.ARGUMENTS:
            layout, data = kernel_parameters(held.data)
            parameters = self.addresses.mapped(data)
            return words(*(Address(parameters, offset) for offset, _ in layout))
        if role == Role.EXTRA:
            return words(1, Address(self.addresses.mapped(held.data)), 2, words(len(held.data)), 0)
        if role in WRITTEN - {Role.INOUT}:
            return buffer(bytes(len(held.data)), spare)
        room = buffer(held.data, spare)
        for start in range(0, len(held.data) - size + 1, size) if size > 1 and role in TYPED else ():
            self._map(room.memory, start, place.to, place)
        return room

    def keep_outputs(self) -> None:
        """Have the player keep each handle, address and token that the call makes, for the calls that use them."""
        for argument in self.layout.arguments:
            held, room = self.call.outputs.get(argument.name), self.arguments[argument.name].links.get(0)
            if held is None or not isinstance(room, Address) or argument.element < 8:
                continue
            if _is_token(argument.type.to) and argument.name in self.entry.meaning.varies:
                self._keep_token(held.data, room.memory)
            for start in range(0, len(held.data) - argument.element + 1, argument.element):
                element = held.data[start : start + argument.element]
                for leaf in leaves_of(argument.type.to):
                    if leaf.is_used(element) and (variable := self._keep(argument, leaf, element)):
                        room.memory.keeps[start + leaf.offset] = variable

    def _keep_token(self, data: bytes, room: Memory) -> None:
        variables = [self.script.variable() for _ in range(len(data) // 8)]
        room.keeps.update((8 * n, variable) for n, variable in enumerate(variables))
        exported = (self.call.arguments[a.name] for a in self.layout.arguments if a.type.kind == "devptr")
        self.addresses.tokens[data] = Token(variables, self.addresses.size_from(next(exported, 0)))
        self.gives_token = True

    def _keep(self, argument: Argument, leaf: Leaf, element: bytes) -> int:
        value, kind = leaf.number(element), leaf.type.kind
        is_pinned = kind == "pointer" and argument.name + leaf.path in self.entry.meaning.creates
        size = self._size(argument, element) if kind == "devptr" or is_pinned else 0
        if not value or not (size or kind == "handle"):
            return 0
        variable = self.script.variable()
        self.addresses.made_up.update([variable] * bool(self.unmapped))
        if size:
            self.addresses.add_range(value, size, variable)
            self.addresses.on_host.update([variable] * is_pinned)
        else:
            self.addresses.add_handle(leaf.type_name, value, variable)
        return variable

    def _size(self, output: Argument, element: bytes) -> int:
        """Of the memory that this call gives the address of; 0 if it only repeats a known address."""
        size = self.entry.meaning.size
        if self.token:
            return self.token.size
        if family_of(self.call.entry) in ("cuModuleGetGlobal", "cuLibraryGetGlobal", "cuLibraryGetManaged"):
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
