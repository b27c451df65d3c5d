"""Turning one recorded call into a script's call, with its handles and addresses mapped."""

import os
import struct

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import WRITTEN, Role
from cuconform.api.names import family_of
from cuconform.api.structs import Leaf, leaves_of
from cuconform.build.cache import cached, digest
from cuconform.layouts.script import Variable
from cuconform.layouts.trace import ZEROES, BlobState, Part
from cuconform.scripts.addresses import Addresses
from cuconform.scripts.modules import output_of
from cuconform.scripts.script import Address, Memory, Ref, Script, Value, buffer, words
from cuconform.trace.format import Blob, kernel_parameters
from cuconform.trace.recording import Called

# A loader's options point into the recorded process, to logs and to the runtime's tables, so they are left out.
_OPTIONS = (
    "numOptions", "options", "optionValues", "numJitOptions", "jitOptions", "jitOptionsValues",
    "numLibraryOptions", "libraryOptions", "libraryOptionValues",
)  # fmt: skip
_ATTRIBUTE_ROOM = 256
_LARGEST_VARIABLE = 1 << 16  # taken for a variable whose size was not asked for
_MEMORY_TYPES = {1: "Host", 2: "Device", 3: "Array", 4: "Device"}


class RecordedCall:
    """`unmapped` names the handles and addresses that no earlier call made. `lost` names what the recording
    lacks for running the call on a GPU. The stand-in needs neither: it can be told the answer."""

    def __init__(self, call: Called, addresses: Addresses, image: bytes | None) -> None:
        self.call, self.addresses, self.image = call, addresses, image
        self.layout = layout_of(call.entry)
        self.unmapped: list[str] = []
        self.lacks_a_field = False  # of settings, which the stand-in would check
        self.lost: list[str] = []
        self.inputs = {(blob.word, blob.part): blob for blob in call.inputs}
        self.outputs = {(blob.word, blob.part): blob for blob in call.outputs}
        self.arguments = {argument.name: self._argument(argument) for argument in self.layout.arguments}
        if catalogue().entry(call.entry).params is None:
            self.arguments = {
                f"word{n}": words(value).memory for n, value in enumerate(call.words[: self.layout.words])
            }
            self.lost.append("its signature")

    def _argument(self, argument: Argument) -> Memory:
        recorded = self.call.words[argument.word : argument.word + argument.words]
        memory = words(*recorded).memory
        if argument.name in _OPTIONS:
            memory.put(0, 0)
        elif not argument.role:
            self._map(memory, 0, argument.param.type, argument)
        elif recorded[0]:
            memory.put(0, self._pointer(argument))
        return memory

    def _host_data(self, word: int, is_source: bool) -> Address | None:
        blob = (self.inputs if is_source else self.outputs).get((word, Part.HOST_DATA))
        return (
            self._bytes(blob.data if is_source else bytes(len(blob.data)))
            if blob and not blob.state
            else None
        )

    def _bytes(self, data: bytes) -> Address:
        room = buffer(data)
        room.memory.links.update(self.addresses.within(data))
        return room

    def _map(self, memory: Memory, start: int, type_name: str, argument: Argument) -> None:
        recorded = bytes(memory.data[start : start + catalogue().type(type_name).size])
        leaves = {leaf.path: leaf for leaf in leaves_of(type_name) if leaf.is_used(recorded)}
        for leaf in leaves.values():
            at, kind = start + leaf.offset, leaf.type.kind
            if _is_unused_side(leaf, leaves, recorded):
                memory.put(at, 0)
            elif kind in ("union", "array"):
                for offset, found in self.addresses.within(memory.data[at : at + leaf.type.size], True):
                    memory.put(at + offset, found)
            elif (
                leaf.type.size == 8
                and kind in ("handle", "devptr", "pointer", "function")
                and memory.word(at)
            ):
                memory.put(at, self._value(leaf, recorded, argument))

    def _value(self, leaf: Leaf, recorded: bytes, argument: Argument) -> Value:
        name, kind, value = argument.name + leaf.path, leaf.type.kind, leaf.number(recorded)
        side = name.rpartition(".")[2][:3]
        if kind == "function":
            return Ref(Variable.CALLBACK)
        if kind == "handle":
            found: Value | None = self.addresses.handle(leaf.type_name, value)
        else:
            host = self._host_data(argument.word, side == "src") if side in ("src", "dst") else None
            found = host or self.addresses.address(value)
        if found is not None:
            return found
        if self.call.result and kind == "devptr":
            return value  # the driver refused it then, and will again
        if kind != "pointer":
            self.unmapped.append(name)
        elif _is_read(leaf, argument, recorded):
            self.lost.append(f"the memory behind {name}")
            self.lacks_a_field |= bool(leaf.pointer and leaf.pointer.role == Role.IN)
        return words(*[ZEROES] * 64) if leaf.type_name == "void **" else ZEROES

    def _pointer(self, argument: Argument) -> Value:
        role, key = argument.role, (argument.word, Part.POINTEE)
        blob = self.inputs.get(key) or self.outputs.get(key)
        if role == Role.IMAGE and self.image is not None:
            return buffer(self.image)
        if role == Role.TEXT and (image := self.image) is not None:  # the recorded file is on another machine
            folder = cached("module", digest(image), lambda made: (made / "module.ptx").write_bytes(image))
            return buffer(os.fsencode(folder / "module.ptx") + b"\0")
        if blob is None and role in WRITTEN - {Role.INOUT}:  # the call failed, so nothing was kept
            return ZEROES
        if blob is None or blob.state != BlobState.BYTES:
            if blob or role == Role.ARGUMENTS or not (argument.pointer and argument.pointer.count_from):
                self.lost.append(f"the memory behind {argument.name}")
            return words(*[ZEROES] * 64) if role == Role.ARGUMENTS else ZEROES
        return self._behind(argument, blob)

    def _behind(self, argument: Argument, blob: Blob) -> Address:
        role, size = argument.role, catalogue().type(argument.type.to).size
        # An older release may have kept less of it than the table now says there is.
        spare = bytes(8 if argument.pointer and argument.pointer.count_from else _ATTRIBUTE_ROOM)
        if role == Role.ARGUMENTS:
            layout, data = kernel_parameters(blob)
            parameters = self._bytes(data)
            return words(*(parameters._replace(offset=offset) for offset, _ in layout))
        if role == Role.EXTRA:
            return words(1, self._bytes(blob.data), 2, words(len(blob.data)), 0)
        if role in WRITTEN - {Role.INOUT}:
            return buffer(bytes(len(blob.data)) + spare)
        if catalogue().entry(self.call.entry).capability == "copy" and not size:
            return self._bytes(blob.data)
        room = buffer(blob.data + spare)
        for start in range(0, len(blob.data) - size + 1, size) if size > 1 and argument.element else ():
            self._map(room.memory, start, argument.type.to, argument)
        return room

    def keep_outputs(self, script: Script) -> None:
        """Have the player keep each handle and address that the call makes, for the calls that use them."""
        for argument in self.layout.arguments:
            blob, room = (
                self.outputs.get((argument.word, Part.POINTEE)),
                self.arguments[argument.name].links.get(0),
            )
            if blob is None or not isinstance(room, Address) or argument.element < 8:
                continue
            for start in range(0, len(blob.data) - argument.element + 1, argument.element):
                element = blob.data[start : start + argument.element]
                for leaf in leaves_of(argument.type.to):
                    if leaf.is_used(element) and (variable := self._keep(argument, leaf, element, script)):
                        room.memory.keeps[start + leaf.offset] = variable

    def _keep(self, argument: Argument, leaf: Leaf, element: bytes, script: Script) -> int:
        value, kind = leaf.number(element), leaf.type.kind
        is_created = argument.name + leaf.path in catalogue().entry(self.call.entry).meaning.creates
        size = self._size(argument, element) if kind == "devptr" or (kind == "pointer" and is_created) else 0
        if not value or not (size or kind == "handle"):
            return 0
        variable = script.variable()
        if size:
            self.addresses.add_range(value, size, variable)
        else:
            self.addresses.add_handle(leaf.type_name, value, variable)
        return variable

    def _size(self, output: Argument, element: bytes) -> int:
        """Of the memory that this call gives the address of; 0 if it only repeats a known address."""
        family, size = family_of(self.call.entry), catalogue().entry(self.call.entry).meaning.size
        if family in ("cuModuleGetGlobal", "cuLibraryGetGlobal", "cuLibraryGetManaged"):
            return output_of(self.call, 1) or _LARGEST_VARIABLE
        numbers = {a.name: self.call.words[a.word] for a in self.layout.arguments if not a.role}
        numbers |= {output.name + leaf.path: leaf.number(element) for leaf in leaves_of(output.type.to)}
        if "rows" in size:
            return output_of(self.call, 1) * numbers[size["rows"][1]]
        return numbers.get(size.get("bytes", ["size"])[0], 0)  # a reservation has a size, and takes no memory

    def scripted_outputs(self) -> dict[str, bytes]:
        """The recorded outputs, with pointers into the recorded process made pointers to zeroes."""
        outputs = {}
        for argument in self.layout.arguments:
            blob = self.outputs.get((argument.word, Part.POINTEE))
            if blob and not blob.state and argument.role in WRITTEN:
                is_pointer = catalogue().type(argument.type.to).kind == "pointer"
                outputs[argument.name] = struct.pack("<Q", ZEROES) if is_pointer else blob.data
        return outputs


def _is_unused_side(leaf: Leaf, leaves: dict[str, Leaf], recorded: bytes) -> bool:
    """A copy's descriptor has a field for each kind of memory, and those that it does not use may hold anything."""
    side = leaf.path[:4]
    memory_type = leaves.get(f"{side}MemoryType")
    return bool(
        memory_type
        and leaf.type.kind in ("pointer", "devptr", "handle")
        and leaf.path != f"{side}{_MEMORY_TYPES.get(memory_type.number(recorded) & 7)}"
    )


def _is_read(leaf: Leaf, argument: Argument, recorded: bytes) -> bool:
    """Whether the driver looks behind a pointer: not at a callback's data, nor at an empty list."""
    pointer = leaf.pointer or (None if leaf.path else argument.pointer)
    if pointer and pointer.role == Role.OPAQUE:
        return not (leaf.path or argument.name).endswith("userData")
    return not (
        pointer and leaf.counter and pointer.role != Role.ARGUMENTS and not leaf.counter.number(recorded)
    )
