"""Where a struct keeps each value, and which of its pointers and unions' members are in use."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cuconform.api.catalogue import Type, catalogue
from cuconform.api.meaning import Pointer, Struct, meaning, parse_pointer

STREAM_TYPES = ("CUstream", "cudaStream_t")
_PLAIN = Struct()


class Leaf(NamedTuple):
    """A scalar, an array, or a union with no known tag. A `path` that is not empty starts with a dot.

    `counter` is the field that a pointer's length or kernel is in. Each of the `tags` is an offset, and the number
    that must be there for this leaf to be in use."""

    path: str
    offset: int
    type_name: str
    type: Type
    pointer: Pointer | None = None
    counter: "Leaf | None" = None
    tags: tuple[tuple[int, int], ...] = ()
    is_reserved: bool = False

    def is_used(self, data: bytes | bytearray) -> bool:
        return not self.is_reserved and all(
            int.from_bytes(data[offset : offset + 4], "little") == tag for offset, tag in self.tags
        )

    def number(self, data: bytes | bytearray) -> int:
        return int.from_bytes(data[self.offset : self.offset + self.type.size], "little")

    def inside(self, name: str, offset: int, tags: tuple[tuple[int, int], ...]) -> "Leaf":
        """This leaf, as seen from a struct that has its struct as a field."""
        return self._replace(
            path=f".{name}{self.path}",
            offset=offset + self.offset,
            counter=self.counter and self.counter.inside(name, offset, ()),
            tags=(*tags, *((offset + at, tag) for at, tag in self.tags)),
        )


@cache
def leaves_of(type_name: str) -> tuple[Leaf, ...]:
    name, ctype = catalogue().canonical(type_name), catalogue().type(type_name)
    if ctype.kind != "struct" or not ctype.fields:
        return (Leaf("", 0, name, ctype),)
    described = meaning().structs.get(name, _PLAIN)
    leaves = list(_fields(ctype, described))
    by_path = {leaf.path[1:]: leaf for leaf in leaves}
    for index, leaf in enumerate(leaves):
        if text := described.pointers.get(leaf.path[1:]):
            pointer = parse_pointer(text)
            leaves[index] = leaf._replace(pointer=pointer, counter=by_path.get(pointer.count_from))
    return tuple(leaves)


def _fields(ctype: Type, described: Struct) -> Iterator[Leaf]:
    for field in ctype.fields:
        if union := described.unions.get(field.name):
            tag = next(other for other in ctype.fields if other.name == union.tag)
            numbers = dict(catalogue().type(tag.type).values)
            types = {member.name: member.type for member in catalogue().type(field.type).fields}
            for constant, member in union.members.items():
                for leaf in leaves_of(types[member]):
                    yield leaf.inside(
                        f"{field.name}.{member}", field.offset, ((tag.offset, numbers[constant]),)
                    )
            continue
        # An opaque handle's only field is called reserved too, and is the whole value.
        is_reserved = (
            field.name.lower().startswith(("reserved", "_reserved", "pad")) and len(ctype.fields) > 1
        )
        for leaf in leaves_of(field.type):
            yield leaf.inside(field.name, field.offset, ())._replace(
                is_reserved=is_reserved or leaf.is_reserved
            )


@cache
def followed_fields(type_name: str) -> tuple[Leaf, ...]:
    """The pointers in a struct whose memory the witness copies, in the order of their parts."""
    leaves = leaves_of(type_name)
    return tuple(leaf for leaf in leaves if leaf.pointer and leaf.pointer.is_followed and len(leaf.tags) < 2)


def value_size(enum: str, constant: int) -> int:
    """The size of the value that goes with an attribute."""
    sizes = meaning().value_sizes[catalogue().canonical(enum)]
    return sizes.get(catalogue().constant(enum, constant), sizes["default"])
