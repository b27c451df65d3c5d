"""What a program's calls answered, in a form that is the same on every run, and whether two answers agree."""

import hashlib
import struct
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Role, is_among
from cuconform.api.structs import Leaf, leaves_of
from cuconform.program.arguments import ANY_HANDLE, REFERENCES, Output
from cuconform.program.lower import Played

GRANULE = 2 << 20
TAKEN, ELAPSED = "taken", "pMilliseconds"
_LONGEST = 64

Scalar = int | float | str


class Answer(NamedTuple):
    result: int
    outputs: dict[str, Scalar]

    def agrees(self, other: "Answer") -> bool:
        if self.result != other.result or self.outputs.keys() != other.outputs.keys():
            return False
        return all(_is_near(path, value, other.outputs[path]) for path, value in self.outputs.items())

    def __str__(self) -> str:
        return " ".join([str(self.result), *(f"{path}={value}" for path, value in self.outputs.items())])


def _is_near(path: str, first: Scalar, second: Scalar) -> bool:
    if isinstance(first, str) or isinstance(second, str) or path not in (TAKEN, ELAPSED):
        return first == second
    return abs(first - second) <= (GRANULE if path == TAKEN else 3 + abs(first) / 4)


def _bytes(data: bytes) -> str:
    short = data.rstrip(b"\0")
    return f"0x{short.hex()}" if len(short) <= _LONGEST else f"#{hashlib.sha256(data).hexdigest()[:12]}"


def _text(data: bytes) -> str:
    """A library's sentences are its maker's, so only a name is kept as it is."""
    text = data.decode("latin-1")
    return text if " " not in text else "a sentence"


class Reader:
    """Follows one program's calls in their order, since a handle is told by the earlier name that it equals."""

    def __init__(self) -> None:
        self.values: dict[int, int] = {}  # by variable
        self.known = defaultdict[int, dict[int, str]](dict)  # by process, the names of handles and addresses
        self.ended: set[str] = set()  # names whose value may now be another object's
        self.free = 0

    def read(self, call: Played, result: int, shown: list[bytes]) -> Answer:
        outputs: dict[str, Scalar] = {}
        for output, data in zip(call.outputs, shown, strict=False):
            if not call.entry.meaning.private:
                outputs.update(self._values(call, output, data, result))
            if not result:
                self._learn(call, output, data)
            if not result and output.path == call.entry.meaning.shows.get("free"):
                free = int.from_bytes(data, "little")
                self.free = self.free or free
                outputs[TAKEN] = self.free - free
        return Answer(result, outputs)

    def _learn(self, call: Played, output: Output, data: bytes) -> None:
        known, pointer = self.known[call.process], call.entry.pointer(output.path)
        has_identity = output.form == "typed" and not (pointer and pointer.role in (Role.LENT, Role.STRING))
        for offset, name in output.names.items():
            value = self.values[name.variables[0]] = int.from_bytes(data[offset : offset + 8], "little")
            is_reference = has_identity and catalogue().type(name.type_name).kind in REFERENCES
            is_new = call.entry.meaning.creates or value not in known or known[value] in self.ended
            if is_reference and value and is_new:
                known[value] = name.text if name.text != "_" else f"line {call.line}"

    def _values(self, call: Played, output: Output, data: bytes, result: int) -> Iterator[tuple[str, Scalar]]:
        if output.form != "typed":
            if output.form != "hidden" and not result:
                yield output.path, _bytes(data) if output.form == "bytes" else _text(data)
            return
        size = catalogue().type(output.type_name).size
        given = {self.values.get(ref.variable, 0) + ref.offset: text for ref, text in call.inputs.items()}
        for start, leaf in product(range(0, len(data), size), leaves_of(output.type_name)):
            path, own = output.path + leaf.path, data[start : start + size]
            is_steady = output.type_name == ANY_HANDLE or not _varies(call.entry, path)
            # After a failure, only an output that gives its reason means anything.
            if leaf.is_used(own) and is_steady and (not result or _is_reason(leaf)):
                is_made = path in call.entry.meaning.creates
                names = given if is_made else ChainMap(self.known[call.process], given)
                yield path + f"[{start // size}]" * (len(data) > size), _value(leaf, own, names)


def _is_reason(leaf: Leaf) -> bool:
    return leaf.type.kind == "enum" and leaf.type_name.endswith("Result")


def _varies(entry: Entry, path: str) -> bool:
    is_private = "_internal" in path  # bytes that only the driver reads
    return is_private or (path != ELAPSED and is_among(path, entry.meaning.varies))


def _value(leaf: Leaf, data: bytes, names: Mapping[int, str]) -> Scalar:
    own = data[leaf.offset : leaf.offset + leaf.type.size]
    if leaf.type.kind in REFERENCES:
        return names.get(leaf.number(data), "new") if any(own) else "null"
    if leaf.type.kind == "float":
        return round(float(struct.unpack("<f" if len(own) == 4 else "<d", own)[0]), 3)
    if leaf.type.kind == "union" and (name := names.get(int.from_bytes(own[:8], "little"))) and any(own[:8]):
        return f"{name} {_bytes(own[8:])}"  # an access window starts with an address
    return _bytes(own) if leaf.type.kind in ("array", "union", "struct") else leaf.number(data)
