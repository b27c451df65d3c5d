"""Making a call's typed arguments from a struct's leaves, as the sweep and the recordings do."""

import re
from collections.abc import Iterable
from functools import cache

from cuconform.api.catalogue import catalogue
from cuconform.api.structs import Leaf
from cuconform.program.model import Data, Fields, Items, Name, Number, Raw, Value

NULL, UNNAMED = Number(0), Name("_")


@cache
def member(path: str) -> str:
    """A leaf's path as C writes it."""
    return re.sub(r"\.unnamed\d+", "", path)


@cache
def _constants(type_name: str) -> dict[int, str]:
    return {number: name for name, number in reversed(catalogue().type(type_name).values)}


def number_in(leaf: Leaf, number: int) -> Number:
    return Number(number, _constants(leaf.type_name).get(number, "") if leaf.type.kind == "enum" else "")


def whole_of(leaves: Iterable[tuple[Leaf, Value]], rest: bytes = b"") -> Value:
    """A scalar's one value, or a struct's fields. `rest` has the bytes that are in no leaf."""
    fields: list[tuple[str, Value]] = [("**", Raw(rest))] * any(rest)
    for leaf, value in leaves:
        if not leaf.path:
            return value
        fields += [(member(leaf.path)[1:], value)] * (value != NULL)
    return Fields(tuple(fields))


def keeping(pointed: Items | Raw, leaf: Leaf, name: str, index: int = 0) -> Items | Raw:
    """With a name for what the call leaves in one leaf of one element. Bytes are one element."""
    kept = Data("keep", (Name(name),))
    if isinstance(pointed, Raw):
        return pointed._replace(words=(*pointed.words, (leaf.offset, kept)))
    old = pointed.items[index]
    if leaf.path:
        new: Value = Fields((*(old.fields if isinstance(old, Fields) else ()), (member(leaf.path)[1:], kept)))
    else:
        new = Name(name) if old == UNNAMED else Data("keep", (Name(name), old))
    return Items((*pointed.items[:index], new, *pointed.items[index + 1 :]))


def launch_extra(parameters: Raw) -> Items:
    """A kernel's parameters as `extra`: the marks for a buffer and for its size, and the end."""
    return Items((Number(1), parameters, Number(2), Data("u64", (Number(len(parameters.data)),)), NULL))


def launch_parameters(parameters: Raw, layout: Iterable[tuple[int, int]]) -> Items:
    """One for each offset and size."""

    def part(start: int, size: int) -> Raw:
        inside = ((at - start, value) for at, value in parameters.words if start <= at <= start + size - 8)
        return Raw(parameters.data[start : start + size], tuple(inside))

    return Items(tuple(part(*each) for each in layout))
