"""Where each argument lies in a call's frame, and how a processor passes that."""

from functools import cache
from typing import NamedTuple

from cuconform.api.catalogue import Entry, Param, Type, catalogue
from cuconform.api.meaning import TYPED, WRITTEN, Pointer, Role
from cuconform.api.structs import STREAM_TYPES, leaves_of
from cuconform.layouts.processor import Processor
from cuconform.layouts.table import FIRST_STACK_WORD, FIRST_VECTOR_WORD, MAX_WORDS, UNKNOWN_WORDS


class Argument(NamedTuple):
    """`element` is the size of one of the things that a typed pointer refers to."""

    param: Param
    type: Type
    word: int
    pointer: Pointer | None
    element: int

    @property
    def name(self) -> str:
        return self.param.name

    @property
    def words(self) -> int:
        return (self.type.size + 7) // 8

    @property
    def role(self) -> Role | None:
        """Of a pointer that is followed."""
        return self.pointer.role if self.pointer and self.pointer.is_followed else None


class Layout(NamedTuple):
    arguments: tuple[Argument, ...]
    words: int

    def named(self, name: str) -> Argument:
        return next(argument for argument in self.arguments if argument.name == name)

    @property
    def stream(self) -> Argument | None:
        return next((a for a in self.arguments if a.param.type in STREAM_TYPES), None)


def gives_struct(name: str) -> bool:
    """One too large for registers. The frame's first word then says where it goes."""
    return catalogue().type(catalogue().entry(name).returns).size > 16


@cache
def layout_of(name: str) -> Layout:
    known = catalogue()
    entry = known.entry(name)
    if entry.params is None:
        return Layout((), UNKNOWN_WORDS)
    integer = int(gives_struct(name))
    vector, stack = FIRST_VECTOR_WORD, FIRST_STACK_WORD
    arguments = []
    for param in entry.params:
        ctype = known.type(param.type)
        words = (ctype.size + 7) // 8
        if ctype.kind == "float":
            word, vector = vector, vector + 1
        elif words <= 2 and integer + words <= FIRST_VECTOR_WORD:
            word, integer = integer, integer + words
        else:
            word, stack = stack, stack + words
        pointer = entry.pointer(param.name) if ctype.kind == "pointer" else None
        element = (known.type(ctype.to).size or 1) if pointer and pointer.role in TYPED else 0
        arguments.append(Argument(param, ctype, word, pointer, element))
    return Layout(tuple(arguments), max((a.word + a.words for a in arguments), default=integer))


def places_of(name: str, processor: Processor) -> list[tuple[int, int]] | None:
    """For each integer word that is passed: the frame's word, and the size of a struct there that goes by reference.
    None where the processor passes the frame's words in their own order."""
    if not processor.refers_to_structs:
        return None
    places: list[tuple[int, int]] = []
    for argument in layout_of(name).arguments:
        if argument.words > 2:
            places.append((argument.word, argument.type.size))
        elif argument.type.kind != "float":
            # A pair is never split between the last register and the stack.
            places += [(argument.word, 0)] * (
                argument.words == 2 and len(places) + 1 == processor.integer_registers
            )
            places += ((argument.word + part, 0) for part in range(argument.words))
    in_order = [*range(FIRST_VECTOR_WORD), *range(FIRST_STACK_WORD, MAX_WORDS)]
    return None if places == [(word, 0) for word in in_order[: len(places)]] else places


@cache
def has_stream(name: str) -> bool:
    """Whether a call can say which stream it means, so that its two stream modes can stand for each other."""
    types = (a.type.to if a.element else a.param.type for a in layout_of(name).arguments)
    return any(leaf.type_name in STREAM_TYPES for type_name in types for leaf in leaves_of(type_name))


@cache
def gives_only_pointers(name: str) -> bool:
    """To memory of the library's own, and changes nothing."""
    roles = {argument.role for argument in layout_of(name).arguments} & WRITTEN
    return catalogue().entry(name).effect.only_reads and bool(roles) and roles <= {Role.LENT, Role.STRING}


def same_signature(first: Entry, second: Entry) -> bool:
    """Whether two entry points take the same types. Undescribed ones are taken to differ."""
    if first.params is None or second.params is None:
        return first.name == second.name
    return [_shape(p.type) for p in first.params] == [_shape(p.type) for p in second.params]


def _shape(type_name: str) -> object:
    ctype = catalogue().type(type_name)
    return ("pointer", _shape(ctype.to)) if ctype.kind == "pointer" else (ctype.kind, ctype.size)
