"""Turning one recorded call into a frame for the player, with its handles and addresses mapped."""

import os
import re

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import Argument, layout_of, leaves_of
from cuconform.api.names import family_of
from cuconform.build.cache import cached, digest
from cuconform.layouts.trace import BlobState, Part
from cuconform.scripts.addresses import Addresses
from cuconform.scripts.modules import output_of
from cuconform.scripts.script import CALLBACK, ZEROES, Frame, Ref, Script, Value
from cuconform.trace.format import Blob, kernel_parameters
from cuconform.trace.recording import Called

# A loader's options point into the recorded process, to logs and to the runtime's tables, so they are left out.
_OPTIONS = re.compile(r"(num)?([jJ]it|[lL]ibrary)?[oO]ptions?(Values)?")
_ATTRIBUTE_ROOM = 256
_SIZES = ("bytesize", "size")
_LARGEST_VARIABLE = 1 << 16  # taken for a variable whose size was not asked for


class RecordedCall:
    """`unmapped` names the handles and addresses that no earlier call made. `lost` names what the recording
    lacks for running the call on a GPU. The stand-in needs neither: it can be told the answer."""

    def __init__(self, call: Called, addresses: Addresses, image: bytes | None) -> None:
        self.call, self.addresses, self.image = call, addresses, image
        self.layout = layout_of(call.entry)
        self.frame = Frame(len(call.words))
        self.unmapped: list[str] = []
        self.lost: list[str] = []
        self.rooms: dict[int, int] = {}
        self.inputs = {(blob.word, blob.part): blob for blob in call.inputs}
        self.outputs = {(blob.word, blob.part): blob for blob in call.outputs}
        for word, value in enumerate(call.words):
            self.frame.put(8 * word, value)
        if catalogue().entry(call.entry).params is None:
            self.lost.append("its signature")
        for argument in self.layout.arguments:
            if _OPTIONS.fullmatch(argument.param.name):
                self.frame.put(8 * argument.word, 0)
            elif not argument.param.role:
                self._map(8 * argument.word, argument.param.type, argument.param.name, argument.word)
            elif call.words[argument.word]:
                self.frame.put(8 * argument.word, self._pointer(argument))

    def _word(self, offset: int) -> int:
        return int.from_bytes(self.frame.arena[offset : offset + 8], "little")

    def _host_data(self, word: int, is_source: bool) -> Ref | None:
        blob = (self.inputs if is_source else self.outputs).get((word, Part.HOST_DATA))
        return (
            self._bytes(blob.data if is_source else bytes(len(blob.data)))
            if blob and not blob.state
            else None
        )

    def _bytes(self, data: bytes) -> Ref:
        room = self.frame.add(data)
        for offset, found in self.addresses.within(data):
            self.frame.put(room.offset + offset, found)
        return room

    def _map(self, start: int, type_name: str, path: str, word: int) -> None:
        leaves = {leaf.path: leaf for leaf in leaves_of(type_name)}
        for leaf in leaves.values():
            at, kind, name = start + leaf.offset, leaf.type.kind, path + leaf.path
            side = name.rpartition(".")[2][:3]
            if memory_type := leaves.get(f".{side}MemoryType"):
                used = {1: "Host", 2: "Device", 3: "Array", 4: "Device"}.get(
                    self._word(start + memory_type.offset) & 7
                )
                if kind in ("pointer", "devptr", "handle") and leaf.path != f".{side}{used}":
                    self.frame.put(at, 0)  # a copy's other fields may hold anything
                    continue
            if kind in ("union", "array"):
                for offset, found in self.addresses.within(self.frame.arena[at : at + leaf.type.size], True):
                    self.frame.put(at + offset, found)
            elif (
                leaf.type.size == 8 and kind in ("handle", "devptr", "pointer", "function") and self._word(at)
            ):
                self.frame.put(at, self._value(leaf.type_name, kind, name, self._word(at), word))

    def _value(self, type_name: str, kind: str, name: str, value: int, word: int) -> Value:
        side = name.rpartition(".")[2][:3]
        if kind == "function":
            return Ref(CALLBACK)
        if kind == "handle":
            found: Value | None = self.addresses.handle(type_name, value)
        else:
            found = (
                side in ("src", "dst") and self._host_data(word, side == "src")
            ) or self.addresses.address(value)
        if found is not None:
            return found
        if self.call.result and kind == "devptr":
            return value  # the driver refused it then, and will again
        if kind != "pointer":
            self.unmapped.append(name)
        elif not name.endswith("userData") and not (name.endswith(".attrs") and not self._attribute_count()):
            self.lost.append(f"the memory behind {name}")
        return self._pointers([ZEROES] * 64) if type_name == "void **" else ZEROES

    def _attribute_count(self) -> int:
        config = self.inputs.get((0, Part.POINTEE))
        leaf = next((leaf for leaf in leaves_of("CUlaunchConfig") if leaf.path == ".numAttrs"), None)
        return int.from_bytes(config.data[leaf.offset : leaf.offset + 4], "little") if config and leaf else 0

    def _pointers(self, values: list[Value]) -> Ref:
        room = self.frame.add(bytes(8 * len(values)))
        for index, value in enumerate(values):
            self.frame.put(room.offset + 8 * index, value)
        return room

    def _pointer(self, argument: Argument) -> Value:
        param, key = argument.param, (argument.word, Part.POINTEE)
        blob = self.inputs.get(key) or self.outputs.get(key)
        if param.role == "image" and self.image is not None:
            return self.frame.add(self.image)
        if param.role == "text" and self.image is not None:  # the recorded file is on another machine
            image = self.image
            folder = cached("module", digest(image), lambda made: (made / "module.ptx").write_bytes(image))
            return self.frame.add(os.fsencode(folder / "module.ptx") + b"\0")
        if blob is None and param.role == "out":  # the call failed, so nothing was kept
            return ZEROES
        if blob is None or blob.state != BlobState.BYTES:
            if not (param.count_from and blob is None):
                self.lost.append(f"the memory behind {param.name}")
            return self._pointers([ZEROES] * 64) if param.role == "arguments" else ZEROES
        if param.role == "arguments":
            layout, data = kernel_parameters(blob)
            buffer = self._bytes(data)
            return self._pointers([buffer._replace(offset=buffer.offset + offset) for offset, _ in layout])
        if param.role == "extra":
            return self._pointers([1, self._bytes(blob.data), 2, self._pointers([len(blob.data)]), 0])
        if param.role == "out":
            room = self.frame.add(bytes(len(blob.data) + _ATTRIBUTE_ROOM * (not param.count_from)))
        elif param.name == "srcHost":
            room = self._bytes(blob.data)
        else:
            room = self.frame.add(blob.data + bytes(8))
            size = catalogue().type(argument.type.to).size if param.role in ("in", "inout") else 0
            for start in range(0, len(blob.data) - size + 1, size) if size > 1 else ():
                self._map(room.offset + start, argument.type.to, param.name, argument.word)
        self.rooms[argument.word] = room.offset
        return room

    def keep_outputs(self, script: Script) -> None:
        """Have the player keep each handle and address that the call makes, for the calls that use them."""
        for argument in self.layout.arguments:
            blob = self.outputs.get((argument.word, Part.POINTEE))
            if blob is None or argument.word not in self.rooms or catalogue().type(argument.type.to).size < 8:
                continue
            for start in range(0, len(blob.data) - argument.element + 1, argument.element):
                for leaf in leaves_of(argument.type.to):
                    at = start + leaf.offset
                    value = int.from_bytes(blob.data[at : at + 8], "little")
                    is_memory = leaf.type.kind == "devptr" or (
                        leaf.type.kind == "pointer" and argument.param.name == "pp"
                    )
                    size = self._size(blob) if is_memory else 0
                    if not value or not (size or leaf.type.kind == "handle"):
                        continue
                    variable = script.variable()
                    self.frame.keep(self.rooms[argument.word] + at, variable)
                    if size:
                        self.addresses.add_range(value, size, variable)
                    else:
                        self.addresses.add_handle(leaf.type_name, value, variable)

    def _size(self, output: Blob) -> int:
        """Of the memory that this call gives the address of; 0 if it only repeats a known address."""
        family, words = family_of(self.call.entry), self.call.words
        if family in ("cuModuleGetGlobal", "cuLibraryGetGlobal", "cuLibraryGetManaged"):
            return output_of(self.call, 1) or _LARGEST_VARIABLE
        if family == "cuMemAllocPitch":
            return output_of(self.call, 1) * words[3]
        if family == "cuGraphAddMemAllocNode":
            leaf = next(leaf for leaf in leaves_of("CUDA_MEM_ALLOC_NODE_PARAMS") if leaf.path == ".bytesize")
            return int.from_bytes(output.data[leaf.offset : leaf.offset + 8], "little")
        return next(
            (words[a.word] for a in self.layout.arguments if a.param.name in _SIZES and not a.param.role), 0
        )
