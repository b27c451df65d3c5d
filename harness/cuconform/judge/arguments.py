"""Comparing two views of one call, by the values pointed to: a hook may pass buffers of its own."""

import struct
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cuconform.api.catalogue import Type, catalogue
from cuconform.api.layout import Argument, is_reserved, layout_of, leaves_of
from cuconform.api.names import is_per_thread
from cuconform.judge import describe
from cuconform.layouts.trace import BlobState, Part
from cuconform.trace.format import Blob, Call, kernel_parameters, unpack_blobs

_LEGACY_STREAM, _PER_THREAD_STREAM = 1, 2
STREAM_TYPES = ("CUstream", "cudaStream_t")
# Parameters that name a place, rather than point to something that a hook could copy.
_ADDRESSES = ("p", "Ptr", "ptr", "Address", "addr", "dst", "src", "symbol", "func")


class Difference(NamedTuple):
    """`path` is the parameter, and the field within it."""

    path: str
    type_name: str
    sent: str
    received: str

    @property
    def parameter(self) -> str:
        return self.path.partition(".")[0].partition("[")[0]

    @property
    def is_handle(self) -> bool:
        return bool(self.type_name) and catalogue().type(self.type_name).kind in ("handle", "devptr")


@cache
def _masks(entry: str) -> tuple[tuple[int, int], ...]:
    """The bits of each word that hold a value. The rest of a register is rubbish."""
    layout = layout_of(entry)
    if catalogue().entry(entry).params is None:
        return ()
    values = (a for a in layout.arguments if not a.param.role)
    return tuple(
        (a.word + n, (1 << 8 * min(a.type.size - 8 * n, 8)) - 1) for a in values for n in range(a.words)
    )


def _blobs(raw: bytes) -> dict[int, Blob]:
    return {blob.word: blob for blob in unpack_blobs(raw) if blob.part == Part.POINTEE}


def _bytes(call: Call, argument: Argument) -> bytes:
    words = call.words[argument.word : argument.word + argument.words]
    return struct.pack(f"<{len(words)}Q", *words)[: argument.type.size]


def _stream(data: bytes, entry: str) -> int:
    return int.from_bytes(data, "little") or (_PER_THREAD_STREAM if is_per_thread(entry) else _LEGACY_STREAM)


def _may_be_own(ctype: Type, path: str, entry: str) -> bool:
    """Pointers that a hook may exchange for its own: callbacks, their data, and memory not captured."""
    if ctype.kind != "pointer":
        return ctype.kind == "function"
    if "." in path or "[" in path:
        return not path.endswith(("Ptr", ".ptr", "Address", "addr"))
    has_callback = any(argument.type.kind == "function" for argument in layout_of(entry).arguments)
    return has_callback or not path.endswith(_ADDRESSES)


def _values(
    path: str, type_name: str, one: bytes, two: bytes, entries: tuple[str, str] | None
) -> Iterator[Difference]:
    """`entries` are given for inputs, whose streams and pointers are compared by what they mean."""
    size = catalogue().type(type_name).size
    if not size or len(one) != len(two) or (size == 1 and len(one) > 1):
        if one != two:
            yield Difference(path, "", *describe.buffers(one, two))
        return
    for start in range(0, len(one), size):
        for leaf in leaves_of(type_name):
            at, where = start + leaf.offset, f"{path}{f'[{start // size}]' if start else ''}{leaf.path}"
            first, second = one[at : at + leaf.type.size], two[at : at + leaf.type.size]
            if entries and leaf.type_name in STREAM_TYPES:
                same = _stream(first, entries[0]) == _stream(second, entries[1])
            elif entries and _may_be_own(leaf.type, where, entries[0]):
                cut_short = first[:4] == second[:4] and first != second
                same = not cut_short and (any(second) or not any(first))
            else:
                same = first == second or is_reserved(leaf, type_name)
            if not same:
                yield Difference(where, leaf.type_name, *describe.values(leaf.type, first, second))


def _pointees(
    argument: Argument, one: Blob, two: Blob, entries: tuple[str, str] | None
) -> Iterator[Difference]:
    name = argument.param.name
    if BlobState.UNREADABLE in (one.state, two.state):
        if one.state != two.state:
            yield Difference(
                name, "", *("a bad pointer" if b.state else "a good pointer" for b in (one, two))
            )
    elif argument.param.role == "text" or (argument.type.to == "char" and not entries):
        first, second = (blob.data.partition(b"\0")[0] for blob in (one, two))
        if first != second:
            yield Difference(name, "", repr(first)[1:], repr(second)[1:])
    elif BlobState.DIGEST in (one.state, two.state) or argument.param.role == "image":
        if one.data != two.data:
            yield Difference(name, "", "these bytes", "other bytes")
    else:
        yield from _values(name, argument.type.to, one.data, two.data, entries)


def _launch_parameters(
    entries: tuple[str, str], sides: tuple[dict[int, Blob], dict[int, Blob]]
) -> Iterator[Difference]:
    """They may come as `kernelParams` and go on as `extra`, or the other way."""
    layout: list[tuple[int, int]] = []
    buffers = []
    for entry, blobs in zip(entries, sides, strict=True):
        for argument in layout_of(entry).arguments:
            blob = blobs.get(argument.word) if argument.param.role in ("arguments", "extra") else None
            if blob and blob.state:
                buffers.append(b"")
            elif blob and argument.param.role == "extra":
                buffers.append(blob.data)
            elif blob:
                layout, data = kernel_parameters(blob)
                buffers.append(data)
    for index, (offset, size) in enumerate(layout or [(0, 1 << 20)]) if len(buffers) == 2 else ():
        one, two = (data[offset : offset + size] for data in buffers)
        yield from _values(f"kernelParams[{index}]", "void", one, two, None)


def changed_arguments(above: Call, below: Call) -> list[Difference]:
    """Both calls must have one signature."""
    layout, entries = layout_of(above.entry), (above.entry, below.entry)
    if entries[0] == entries[1] and above.inputs == below.inputs and above.words == below.words:
        return []
    same_values = entries[0] == entries[1] and not any(
        (above.words[w] ^ below.words[w]) & m for w, m in _masks(above.entry)
    )
    sides = (_blobs(above.inputs), _blobs(below.inputs))
    found: list[Difference] = []
    launch_words = [a.word for a in layout.arguments if a.param.role in ("arguments", "extra")]
    if launch_words:
        found += _launch_parameters(entries, sides)
        if any(above.words[w] for w in launch_words) and not any(below.words[w] for w in launch_words):
            name = next(
                a.param.name for a in layout.arguments if a.word in launch_words and above.words[a.word]
            )
            found.append(Difference(name, "", "the parameters", "null"))
    for argument in layout.arguments:
        param, word = argument.param, argument.word
        if not param.role:
            if not same_values:
                found += _values(
                    param.name, param.type, _bytes(above, argument), _bytes(below, argument), entries
                )
        elif word in launch_words:
            continue
        elif word in sides[0] and word in sides[1]:
            found += _pointees(argument, sides[0][word], sides[1][word], entries)
        elif above.words[word] and not below.words[word]:
            found.append(Difference(param.name, "", "a pointer", "null"))
        elif above.words[word] != below.words[word] == above.words[word] & 0xFFFFFFFF:
            found.append(Difference(param.name, "", hex(above.words[word]), hex(below.words[word])))
    return found


def _named_values(call: Call) -> dict[str, tuple[str, bytes]]:
    """The type and bytes of each value that a call is given, by the name of its parameter or field."""
    found, blobs = {}, _blobs(call.inputs)
    for argument in layout_of(call.entry).arguments:
        param, blob = argument.param, blobs.get(argument.word)
        if not param.role:
            found[param.name] = (param.type, _bytes(call, argument))
        elif param.role == "in" and not param.count_from and blob and not blob.state:
            for leaf in leaves_of(argument.type.to):
                found[leaf.path[1:]] = (leaf.type_name, blob.data[leaf.offset : leaf.offset + leaf.type.size])
    return found


def changed_on_the_way(above: Call, below: Call) -> list[Difference]:
    """For a call that was turned into another family's: the values that have one name and type in both.

    Flags mean something else to each function, and another allocator may need a size rounded up."""
    entries, sent, received = (above.entry, below.entry), _named_values(above), _named_values(below)
    found = list(_launch_parameters(entries, (_blobs(above.inputs), _blobs(below.inputs))))
    for name, (type_name, one) in sent.items():
        if name.lower() in ("", "flags") or name not in received:
            continue
        other_type, two = received[name]
        is_rounded = name == "bytesize" and int.from_bytes(two, "little") >= int.from_bytes(one, "little")
        is_alike = catalogue().canonical(type_name) == catalogue().canonical(other_type)
        if is_alike and not is_rounded:
            found += _values(name, type_name, one, two, entries)
    return found


def changed_outputs(given: Call, received: Call) -> list[Difference]:
    """What the driver wrote, against what the program found. An asynchronous copy may be yet to come."""
    if given.outputs == received.outputs:
        return []
    sides = (_blobs(given.outputs), _blobs(received.outputs))
    found: list[Difference] = []
    for argument in layout_of(received.entry).arguments:
        is_pending = argument.param.name == "dstHost" and "Async" in received.entry
        if argument.word in sides[0] and argument.word in sides[1] and not is_pending:
            found += _pointees(argument, sides[0][argument.word], sides[1][argument.word], None)
    return found


def has_stream(entry: str) -> bool:
    """Whether a call can say which stream it means, so that its two stream modes can stand for each other."""
    for argument in layout_of(entry).arguments:
        described = argument.type.to if argument.param.role else argument.param.type
        if any(leaf.type_name in STREAM_TYPES for leaf in leaves_of(described)):
            return True
    return False


def field(call: Call, path: str) -> int | None:
    """The number in a parameter, or in a field of the struct behind it: "desc.Width". Outputs count too."""
    name, dot, rest = path.partition(".")
    argument = next((a for a in layout_of(call.entry).arguments if a.param.name == name), None)
    if argument is None:
        return None
    data, described = _bytes(call, argument), argument.param.type
    if argument.param.role:
        blob = _blobs(call.outputs).get(argument.word) or _blobs(call.inputs).get(argument.word)
        if blob is None or blob.state:
            return None
        data, described = blob.data, argument.type.to
    leaf = next((leaf for leaf in leaves_of(described) if leaf.path == dot + rest), None)
    return int.from_bytes(data[leaf.offset : leaf.offset + leaf.type.size], "little") if leaf else None
