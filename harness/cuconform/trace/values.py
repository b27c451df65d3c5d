"""A traced call as named, typed values. Nothing after this knows of registers or blobs."""

import struct
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from cuconform.api.catalogue import Type, catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import WRITTEN, Pointer, Role
from cuconform.api.structs import STREAM_TYPES, Leaf, followed_fields, leaves_of
from cuconform.layouts.table import FIRST_STACK_WORD, FIRST_VECTOR_WORD
from cuconform.layouts.trace import BlobState, Part
from cuconform.trace.format import Blob, Call, kernel_parameters, unpack_blobs

_REMEMBERED = 1024  # most calls are like a recent one
_SHORTEST_TEXT = 32  # a shorter array of char with a fixed length is an id
_VECTOR_WORDS = range(FIRST_VECTOR_WORD, FIRST_STACK_WORD)


class Sort(Enum):
    """What it takes for two values to be the same."""

    NUMBER = auto()
    ROOM = auto()  # the length of an output
    HANDLE = auto()
    STREAM = auto()
    ADDRESS = auto()  # of memory that the call acts on
    POINTER = auto()  # to something that a hook may copy, or exchange for its own
    TEXT = auto()
    BYTES = auto()
    DIGEST = auto()  # of bytes: their length, and a hash
    PARAMETERS = auto()  # a kernel's; with no data where they could not be captured
    UNREADABLE = auto()


class Value(NamedTuple):
    """`name` and `layout` are for a kernel's parameters: the argument that they came by, and where each lies."""

    sort: Sort
    type_name: str
    data: bytes
    name: str = ""
    layout: tuple[tuple[int, int], ...] = ()

    @property
    def number(self) -> int:
        return int.from_bytes(self.data[:8], "little")


# By path: `bytesize`, `pCopy.Height`, `dependencies[1]`. A followed pointer's own value is under `&name`.
Values = dict[str, Value]
_Items = Iterator[tuple[str, Value]]
_SORTS = {"handle": Sort.HANDLE, "devptr": Sort.ADDRESS, "function": Sort.POINTER, "pointer": Sort.POINTER}


def _sort(type_name: str, ctype: Type, pointer: Pointer | None) -> Sort:
    if type_name in STREAM_TYPES:
        return Sort.STREAM
    if pointer and pointer.role == Role.ADDRESS:
        return Sort.ADDRESS
    return _SORTS.get(ctype.kind, Sort.NUMBER if ctype.size <= 8 else Sort.BYTES)


def _leaf(leaf: Leaf, data: bytes) -> Value:
    own = data[leaf.offset : leaf.offset + leaf.type.size]
    if (
        leaf.type.kind == "array"
        and leaf.type.to == "char"
        and leaf.type.size in range(_SHORTEST_TEXT, len(data))
    ):
        return Value(Sort.TEXT, "", own.partition(b"\0")[0])
    return Value(_sort(leaf.type_name, leaf.type, leaf.pointer), leaf.type_name, own)


def _is_empty(pointer: Pointer | None, count: int | None) -> bool:
    """Nothing is read through a pointer to no elements, so it may be anything."""
    return pointer is not None and pointer.role in (Role.IN, Role.OPAQUE) and count == 0


def _elements(path: str, type_name: str, data: bytes) -> _Items:
    size = catalogue().type(type_name).size
    for index, start in enumerate(range(0, len(data) - size + 1, size)):
        element, place = data[start : start + size], f"{path}[{index}]" if index else path
        for leaf in leaves_of(type_name):
            if not leaf.is_used(element) or _is_empty(
                leaf.pointer, leaf.counter and leaf.counter.number(element)
            ):
                continue
            if leaf.pointer and leaf.pointer.is_followed:
                yield from _pointer(place + leaf.path, leaf.pointer, leaf.number(element))
            else:
                yield place + leaf.path, _leaf(leaf, element)


def _parameters_path(path: str) -> str:
    """They may come as `kernelParams` and go on as `extra`, or the other way, so both have one path."""
    return f"{path[: path.rfind('.') + 1]}kernelParams"


def _pointer(path: str, pointer: Pointer, address: int) -> _Items:
    if pointer.role not in (Role.ARGUMENTS, Role.EXTRA):
        yield f"&{path}", Value(Sort.POINTER, "", address.to_bytes(8, "little"))
    elif address:
        yield _parameters_path(path), Value(Sort.PARAMETERS, "", b"", path)


def _behind(path: str, pointer: Pointer, type_name: str, blob: Blob) -> _Items:
    role, size = pointer.role, catalogue().type(type_name).size
    is_text = (
        type_name == "char" and role == Role.OUT and (pointer.count_from or pointer.count >= _SHORTEST_TEXT)
    )
    if role in (Role.ARGUMENTS, Role.EXTRA):
        layout, data = (
            kernel_parameters(blob.data) if role == Role.ARGUMENTS and not blob.state else ([], blob.data)
        )
        sort = Sort.UNREADABLE if blob.state else Sort.PARAMETERS
        yield _parameters_path(path), Value(sort, "", data, path, tuple(layout))
    elif blob.state:
        yield path, Value(Sort.DIGEST if blob.state == BlobState.DIGEST else Sort.UNREADABLE, "", blob.data)
    elif is_text or role in (Role.TEXT, Role.STRING):
        yield path, Value(Sort.TEXT, "", blob.data.partition(b"\0")[0])
    elif role == Role.IMAGE or not size or (size == 1 and len(blob.data) > 1):
        yield path, Value(Sort.BYTES, "", blob.data)
    elif role == Role.OUT and catalogue().type(type_name).kind == "pointer":
        yield path, Value(Sort.ADDRESS, catalogue().canonical(type_name), blob.data)
    else:
        yield from _elements(path, type_name, blob.data)


def _followed(entry: str, raw: bytes) -> _Items:
    arguments = {argument.word: argument for argument in layout_of(entry).arguments if argument.role}
    for blob in unpack_blobs(raw):
        argument = arguments.get(blob.word)
        if argument and argument.pointer and blob.part == Part.POINTEE:
            yield from _behind(argument.name, argument.pointer, argument.type.to, blob)
        elif argument and blob.part >= Part.FIELD:
            leaf = followed_fields(argument.type.to)[blob.part - Part.FIELD]
            assert leaf.pointer
            yield from _behind(argument.name + leaf.path, leaf.pointer, leaf.type.to, blob)


@cache
def _rooms(entry: str) -> frozenset[str]:
    """The parameters that only say how much room an output has. A copy's length says more."""
    known = catalogue().entry(entry)
    outputs = (a.pointer for a in layout_of(entry).arguments if a.pointer and a.role == Role.OUT)
    return frozenset(pointer.count_from for pointer in outputs if known.effect.only_reads)


def _direct(frame: tuple[int, ...], argument: Argument) -> _Items:
    words = frame[argument.word : argument.word + argument.words]
    data = struct.pack(f"<{len(words)}Q", *words)[: argument.type.size]
    if argument.pointer and argument.role:
        yield from _pointer(argument.name, argument.pointer, words[0])
    elif argument.pointer:
        yield argument.name, Value(_sort("", argument.type, argument.pointer), argument.param.type, data)
    else:
        yield from _elements(argument.name, argument.param.type, data)


def inputs_of(call: Call) -> Values:
    if call.given is None:
        call.given = _inputs(call.entry, call.words, call.inputs)
    return call.given


@lru_cache(_REMEMBERED)
def _inputs(entry: str, words: tuple[int, ...], raw: bytes) -> Values:
    arguments = layout_of(entry).arguments
    given = dict(item for argument in arguments for item in _direct(words, argument))
    given.update(_followed(entry, raw))
    for name in _rooms(entry) & given.keys():
        given[name] = given[name]._replace(sort=Sort.ROOM)
    for argument in arguments:
        count = given.get(argument.pointer.count_from) if argument.pointer else None
        if count and _is_empty(argument.pointer, count.number):
            given.pop(f"&{argument.name}" if argument.role else argument.name, None)
    return given


def outputs_of(call: Call) -> Values:
    """What was there on return, less what is not due yet, and the elements past the count that the call gave."""
    return _outputs(call.entry, call.outputs)


@lru_cache(_REMEMBERED)
def _outputs(entry: str, raw: bytes) -> Values:
    values = dict(_followed(entry, raw))
    for argument in layout_of(entry).arguments:
        if argument.pointer and argument.role in WRITTEN:
            count = values.get(argument.pointer.count_from)
            first = 0 if argument.role == Role.LATER else count.number if count else None
            values = {path: v for path, v in values.items() if not _is_past(path, argument.name, first)}
    return values


def _is_past(path: str, name: str, first: int | None) -> bool:
    head, _, index = path.partition(".")[0].rstrip("]").partition("[")
    return first is not None and head == name and int(index or 0) >= first


def number_at(call: Call, path: str) -> int | None:
    """The number in a parameter or a field. An output's is the one on return."""
    value = (call.outputs and outputs_of(call).get(path)) or inputs_of(call).get(path)
    return value.number if value else None


def has_nothing_to_do(call: Call) -> bool:
    """Whether it ends a null object, or has no bytes to take or to move."""
    known = catalogue().entry(call.entry).meaning
    paths = (*known.destroys, *known.splits, *(factors[0] for factors in known.size.values()))
    return not known.size_if and any(number_at(call, path) == 0 for path in paths)


@cache
def _masks(entry: str) -> tuple[tuple[int, int], ...]:
    """The bits of each word that hold a value. The rest of a register is rubbish."""
    arguments = layout_of(entry).arguments
    return tuple(
        (a.word + n, (1 << 8 * min(a.type.size - 8 * n, 8)) - 1) for a in arguments for n in range(a.words)
    )


def is_identical(above: Call, below: Call) -> bool:
    """Whether two calls are the same to the bit, which spares decoding them."""
    if above.entry != below.entry or above.inputs != below.inputs:
        return False
    one, two = above.words, below.words
    return one == two or not any((one[word] ^ two[word]) & mask for word, mask in _masks(above.entry))


def shared_arguments(above: Call, below: Call) -> int:
    """How many arguments two functions got alike, place by place; 0 if any that both have differs."""
    theirs = dict(_masks(below.entry))
    words = [(w, m & theirs[w]) for w, m in _masks(above.entry) if w in theirs]
    alike = [not (above.words[w] ^ below.words[w]) & m for w, m in words if w not in _VECTOR_WORDS]
    return len(alike) if all(alike) else 0
