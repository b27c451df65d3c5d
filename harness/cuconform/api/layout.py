"""Where the x86-64 calling convention puts each argument, and where a struct keeps each value.

A call's frame is a list of 64-bit words: six integer registers, four vector registers, then the stack.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cuconform.api.catalogue import Entry, Param, Type, catalogue

FIRST_VECTOR = 6
FIRST_STACK = 10
UNKNOWN_WORDS = 26  # what is passed on for a function that no header describes
UNSIZED_BYTES = 4  # what is certain to be behind a `void *` that holds an attribute's value


class Argument(NamedTuple):
    """`element` is the size of one of the things that a pointer with a role refers to."""

    param: Param
    type: Type
    word: int
    element: int

    @property
    def words(self) -> int:
        return (self.type.size + 7) // 8


class Layout(NamedTuple):
    arguments: tuple[Argument, ...]
    words: int

    def named(self, name: str) -> Argument:
        return next(argument for argument in self.arguments if argument.param.name == name)

    @property
    def stream(self) -> Argument | None:
        return next((a for a in self.arguments if a.param.type in ("CUstream", "cudaStream_t")), None)


class Leaf(NamedTuple):
    """A scalar, or a union or array that is compared as a whole, inside a struct."""

    path: str
    offset: int
    type_name: str
    type: Type


@cache
def layout_of(name: str) -> Layout:
    known = catalogue()
    entry = known.entry(name)
    if entry.params is None:
        return Layout((), UNKNOWN_WORDS)
    integer = 1 if known.type(entry.returns).size > 16 else 0
    vector, stack = FIRST_VECTOR, FIRST_STACK
    arguments = []
    for param in entry.params:
        ctype = known.type(param.type)
        words = (ctype.size + 7) // 8
        if ctype.kind == "float":
            word, vector = vector, vector + 1
        elif words <= 2 and integer + words <= FIRST_VECTOR:
            word, integer = integer, integer + words
        else:
            word, stack = stack, stack + words
        element = 0
        if param.role in ("in", "out", "inout"):
            element = known.type(ctype.to).size or (1 if param.count_from else UNSIZED_BYTES)
        arguments.append(Argument(param, ctype, word, element))
    return Layout(tuple(arguments), max((a.word + a.words for a in arguments), default=integer))


@cache
def leaves_of(type_name: str) -> tuple[Leaf, ...]:
    return tuple(_leaves(type_name, "", 0))


def _leaves(type_name: str, path: str, offset: int) -> Iterator[Leaf]:
    ctype = catalogue().type(type_name)
    if ctype.kind == "struct" and ctype.fields:
        for field in ctype.fields:
            yield from _leaves(field.type, f"{path}.{field.name}", offset + field.offset)
    else:
        yield Leaf(path, offset, catalogue().canonical(type_name), ctype)


def is_reserved(leaf: Leaf, type_name: str) -> bool:
    """Whether a field is unused. An opaque handle's only field has that name too, and is the whole value."""
    return "reserved" in leaf.path.lower() and len(leaves_of(type_name)) > 1


def same_signature(first: Entry, second: Entry) -> bool:
    """Whether two entry points take the same types. Undescribed ones are taken to differ."""
    if first.params is None or second.params is None:
        return first.name == second.name
    return [_shape(p.type) for p in first.params] == [_shape(p.type) for p in second.params]


def _shape(type_name: str) -> object:
    ctype = catalogue().type(type_name)
    return ("pointer", _shape(ctype.to)) if ctype.kind == "pointer" else (ctype.kind, ctype.size)
