"""Making up one call's arguments from its signature and its meaning. Such calls go to the stand-in only."""

import struct
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle

from cuconform.api.catalogue import Entry, Type, catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import TYPED, WRITTEN, Pointer, Role, Scalar, Values, meaning
from cuconform.api.names import plain_form
from cuconform.api.structs import STREAM_TYPES, Leaf, leaves_of, value_size
from cuconform.layouts.script import Variable
from cuconform.layouts.trace import MADE_UP_TEXT, ZEROES, Arm
from cuconform.scripts.ptx import empty_ptx
from cuconform.scripts.script import Address, Memory, Ref, Value, buffer, words

MIB = 1 << 20
WIDE = 1 << 32  # what a size has to pass to show that it was not cut to 32 bits
GUESS, ZERO, ABSENT = "guess", "zero", "absent"
DEVICE_MEMORY, LARGE_MEMORY = "device-memory", "large-memory"

# The kernel of every module: a pointer, a 32-bit number, and a struct passed by value.
_KERNEL_LAYOUT = ((0, 8), (8, 4), (16, 24))
_LONG = (
    "_with_a_name_as_long_as_a_templates" * 8
)  # each symbol is there twice, and the wide call asks for this one
_SYMBOLS = ("kernel", "variable", "texture", "surface")
_IMAGE = empty_ptx(
    {f"kernel{end}": _KERNEL_LAYOUT for end in ("", _LONG)},
    {f"variable{end}": 256 for end in ("", _LONG)},
    {
        f"{name}{end}": kind
        for name, kind in (("texture", "texref"), ("surface", "surfref"))
        for end in ("", _LONG)
    },
)
_ODD = 211  # the length of a copy or a fill: a hook that splits it has a remainder
_EXTRA_BUFFER, _EXTRA_SIZE = 1, 2
_LONG_LIST = 9  # elements: more than a hook's own array is likely to have
_UNSAID_ROOM = 64  # elements, for a list whose length only the library says
_REFERENCES = ("handle", "devptr", "pointer", "function")

Objects = Callable[[str, int], Ref | None]  # gives the n-th object of a kind, if it can be made


@cache
def _struct_values(type_name: str) -> Values:
    """By path within the struct. An outer struct's come before those of the structs in it."""
    name, found = catalogue().canonical(type_name), dict[str, Scalar | list[Scalar]]()
    for field in catalogue().type(name).fields:
        found |= {f"{field.name}.{path}": value for path, value in _struct_values(field.type).items()}
    for path, value in meaning().structs[name].values.items() if name in meaning().structs else ():
        found[path] = _version(value, name) if str(value).startswith("version ") else value
    return found


def _version(text: object, type_name: str) -> int:
    return catalogue().type(type_name).size | int(str(text).split()[1]) << 24


def _member_leaves(leaf: Leaf, paths: list[str]) -> Iterator[Leaf]:
    """In a union with no tag, the leaves that have values; any other leaf as it is."""
    if leaf.type.kind != "union":
        yield leaf
    for member in leaf.type.fields if leaf.type.kind == "union" else ():
        for inner in leaves_of(member.type):
            whole = inner.inside(f"{leaf.path}.{member.name}"[1:], leaf.offset, leaf.tags)
            if any(f".{path}.".startswith(f"{whole.path}.") for path in paths):
                yield from _member_leaves(whole, paths)


class MadeUpCall:
    """`guessed` has the paths that are not known to be valid. `outputs` is what the lower witness writes if the
    stand-in has no model of the call. `is_huge` says that it has gigabytes to move."""

    def __init__(self, entry: Entry, wide: bool, objects: Objects, values: Values | None = None) -> None:
        self.entry, self.wide, self.objects = entry, wide, objects
        self.layout = layout_of(entry.name)
        self.values = {**_own_values(entry), **(values or {})}
        self.guessed: list[str] = []
        self.has_absent_device = False
        self.outputs: dict[str, bytes] = {}
        self.arguments = {a.name: Memory(bytearray(a.type.size)) for a in self.layout.arguments}
        self._serial, self._kinds = 0, Counter[str]()
        self._counters = {a.pointer.count_from: a for a in self.layout.arguments if a.pointer and a.element}
        if entry.params is None:
            self.arguments = {f"word{n}": words(ZEROES + 4096 * n).memory for n in range(6)}
            self.guessed.append("its signature")
        # Lengths and attributes come first, since what a pointer needs goes by them.
        for argument in sorted(
            self.layout.arguments, key=lambda a: bool(a.role) and a.name not in self._counters
        ):
            self._argument(argument)
        lengths = (self._number(length) for length in entry.meaning.splits if length in self.arguments)
        self.is_huge = any(length >= WIDE for length in lengths)

    @property
    def usual_arm(self) -> Arm:
        return Arm.AS_IF_UNMODELLED if self.entry.meaning.scripted else Arm.IF_UNMODELLED

    def keep(self, path: str, variable: int) -> bool:
        """Have this output put into a variable. False if the call has no such output."""
        name, dot, rest = path.partition(".")
        link = self.arguments[name].links.get(0) if name in self.arguments else None
        if not isinstance(link, Address):
            return False
        leaves = leaves_of(self.layout.named(name).type.to)
        leaf = next((f for f in leaves if f.path == dot + rest and f.is_used(link.memory.data)), None)
        if leaf:
            link.memory.keeps[leaf.offset] = variable
        return leaf is not None

    def _next(self) -> int:
        self._serial += 1
        return self._serial

    def _stated(self, path: str) -> Scalar:
        value = self.values.get(path)
        return value[self.wide] if isinstance(value, list) else value

    def _number(self, name: str) -> int:
        """Of a parameter that has been made, or behind it."""
        link = self.arguments[name].links.get(0)
        return (link.memory if isinstance(link, Address) else self.arguments[name]).word(0)

    def _argument(self, argument: Argument) -> None:
        name, memory = argument.name, self.arguments[argument.name]
        if name in self._counters and self._stated(name) is None:
            self.values[name] = self._usual_length(self._counters[name], argument)
        elif name in self.entry.meaning.splits and not argument.pointer and self._stated(name) is None:
            self.values[name] = self._odd_length(argument)
        if argument.pointer and argument.role:
            memory.put(0, self._pointer(argument, argument.pointer))
        elif argument.pointer:
            memory.put(
                0, self._value(Leaf("", 0, argument.param.type, argument.type, argument.pointer), name)
            )
        else:
            self._fill(memory, 0, argument.param.type, name)

    def _odd_length(self, length: Argument) -> int:
        return _ODD + WIDE * (self.wide and length.type.size == 8)

    def _usual_length(self, array: Argument, counter: Argument) -> int:
        if counter.name in self.entry.meaning.splits and array.element == 1:
            return self._odd_length(counter)
        kind = meaning().kinds[self.entry.library].get(catalogue().canonical(array.type.to))
        is_read = array.role != Role.OUT
        usual = _LONG_LIST if self.wide and is_read else 2
        return 64 if array.element == 1 else kind.copies if kind and is_read else usual

    def _length(self, pointer: Pointer) -> int:
        if pointer.sized_by:
            return value_size(self.layout.named(pointer.sized_by).param.type, self._number(pointer.sized_by))
        if pointer.count_from and self.layout.named(pointer.count_from).role == Role.OUT:
            return _UNSAID_ROOM
        return pointer.count + (self._number(pointer.count_from) if pointer.count_from else 0)

    def _pointer(self, argument: Argument, pointer: Pointer) -> Value:
        name, stated = argument.name, self._stated(argument.name)
        if pointer.role not in TYPED:
            return self._untyped(pointer.role, name)
        count = self._length(pointer)
        if count <= 0 or stated == 0:
            return 0
        if count * argument.element > MIB:
            return ZEROES + 2 * MIB
        memory = Memory(bytearray(count * argument.element), guarded=pointer.role in WRITTEN)
        if pointer.role in (Role.IN, Role.INOUT):
            self._elements(memory, argument.type.to, name)
        else:
            is_count = name in self._counters
            self.outputs[name] = (
                (1).to_bytes(argument.element, "little") if is_count else self._output(argument, count)
            )
        return Address(memory)

    def _elements(self, memory: Memory, type_name: str, path: str) -> None:
        size, stated = catalogue().type(type_name).size, self._stated(path)
        if stated == GUESS:
            self.guessed.append(path)
        if stated == ZERO:
            return
        if size:
            is_listed = isinstance(stated, str) and catalogue().type(type_name).kind == "enum"
            in_turn = cycle(str(stated).split() if is_listed else [""])
            for start, constant in zip(range(0, len(memory.data), size), in_turn, strict=False):
                self.values |= {path: constant} if constant else {}
                self._fill(memory, start, type_name, path)
        elif isinstance(stated, int):
            memory.put(0, stated, len(memory.data))
        else:
            memory.put(0, bytes((index + 1) % 251 for index in range(len(memory.data))))

    def _untyped(self, role: Role, path: str) -> Value:
        stated = self._stated(path)
        if isinstance(stated, int):
            return stated
        if role == Role.TEXT:
            self.guessed += [path] * (stated in (None, GUESS))
            text = "/dev/null" if stated in (None, GUESS) else str(stated)
            is_long = self.wide and text in _SYMBOLS
            return buffer(f"{text}{_LONG * is_long}\0".encode())
        if role == Role.IMAGE:
            return buffer(_IMAGE)
        # The wide call gives a kernel's parameters as `extra`, where it can.
        uses_extra = self.wide and self.values.get(f"{path.rpartition('.')[0]}.kernelParams".lstrip(".")) == [
            None,
            0,
        ]
        if uses_extra != (role == Role.EXTRA):
            return 0
        data = buffer(bytes(range(1, 41)))
        data.memory.put(0, self._object(DEVICE_MEMORY, 0, path))
        if uses_extra:
            return words(_EXTRA_BUFFER, data, _EXTRA_SIZE, words(len(data.memory.data)), 0)
        return words(*(data._replace(offset=offset) for offset, _ in _KERNEL_LAYOUT))

    def _fill(self, memory: Memory, start: int, type_name: str, path: str) -> None:
        # A union whose member the family has chosen takes no values for another.
        is_chosen = catalogue().type(type_name).kind == "union" and any(
            key.startswith(f"{path}.") for key in self.values
        )
        for inner, value in () if is_chosen else _struct_values(type_name).items():
            self.values.setdefault(f"{path}.{inner}", value)
        paths = [key.removeprefix(f"{path}.") for key in self.values if key.startswith(f"{path}.")]
        leaves = [leaf for whole in leaves_of(type_name) for leaf in _member_leaves(whole, paths)]
        for leaf in leaves:
            if leaf.pointer and leaf.counter and leaf.pointer.role in TYPED:
                self.values.setdefault(path + leaf.counter.path, 2)
        # Tags come before the members that they choose, and lengths before their pointers.
        for leaf in sorted(leaves, key=lambda leaf: (len(leaf.tags), bool(leaf.pointer))):
            if leaf.is_used(own := memory.data[start:]):
                memory.put(start + leaf.offset, self._field(leaf, path + leaf.path, own), leaf.type.size)

    def _field(self, leaf: Leaf, path: str, struct: bytearray) -> Value | bytes:
        pointer = leaf.pointer
        if pointer is None or not pointer.is_followed:
            return self._value(leaf, path)
        if pointer.role not in TYPED:
            return self._untyped(pointer.role, path)
        count = pointer.count + (leaf.counter.number(struct) if leaf.counter else 0)
        if count <= 0 or self._stated(path) == 0:
            return 0
        memory = Memory(bytearray(min(count * (catalogue().type(leaf.type.to).size or 1), MIB)))
        if pointer.role in (Role.IN, Role.INOUT):
            self._elements(memory, leaf.type.to, path)
        return Address(memory)

    def _guess(self, path: str) -> int:
        self.guessed.append(path)
        return ZEROES + 4096 * self._next()

    def _object(self, kind: str, offset: int, path: str) -> Value:
        made = self.objects(kind, self._kinds[kind])
        self._kinds[kind] += 1
        return Ref(made.variable, offset) if made else self._guess(path)

    def _value(self, leaf: Leaf, path: str) -> Value | bytes:
        stated, ctype = self._stated(path), leaf.type
        if ctype.kind == "devptr" and ctype.size < 8:  # a 32-bit form cannot hold a real address
            self.guessed.append(path)
            return 4096 * self._next()
        if ctype.kind == "float":
            return struct.pack(
                "<f" if ctype.size == 4 else "<d", self._next() + 0.5 if stated is None else stated
            )
        if isinstance(stated, int):
            return stated
        if stated == ABSENT:
            self.has_absent_device = True
            return 1
        if isinstance(stated, str) and stated.startswith(ZERO):
            return ZEROES + MIB + int(stated.partition("+")[2] or 0)
        if stated == GUESS:
            self.guessed.append(path)
        elif isinstance(stated, str) and stated.startswith("@"):
            kind, _, offset = stated[1:].partition("+")
            return self._object(kind, int(offset or 0), path)
        elif isinstance(stated, str):
            return stated.encode() if ctype.kind == "array" else dict(ctype.values).get(stated) or 0
        return self._usual_reference(leaf, path) if ctype.kind in _REFERENCES else self._usual_number(ctype)

    def _usual_reference(self, leaf: Leaf, path: str) -> Value:
        kind, has_per_thread_form = leaf.type.kind, any(e.per_thread for e in self._members())
        if self._stated(path) == GUESS:
            return self._guess(path)
        if kind == "function":
            return Ref(Variable.CALLBACK)
        if kind == "devptr":
            return self._object(
                LARGE_MEMORY if self.wide else DEVICE_MEMORY, 1024 * (self._next() % 64), path
            )
        if kind == "pointer":
            is_opaque = leaf.pointer and leaf.pointer.role == Role.OPAQUE
            return ZEROES + MIB + 65536 * self._next() if is_opaque else self._guess(path)
        if leaf.type_name in STREAM_TYPES and has_per_thread_form and not self.wide:
            return 0  # the default stream, whose meaning is the difference between the two forms
        return self._object(leaf.type_name, 0, path)

    def _members(self) -> list[Entry]:
        return catalogue().families.get(self.entry.family, [])

    def _usual_number(self, ctype: Type) -> int | bytes:
        serial = self._next()
        if ctype.kind == "size":
            return WIDE + 2 * MIB * serial if self.wide else 16 * serial
        if ctype.kind == "int":
            return serial % 7 + 2 + (WIDE if self.wide and ctype.size == 8 else 0)
        if ctype.kind == "enum":
            return ctype.values[min(self.wide, len(ctype.values) - 1)][1]
        if ctype.kind == "array":
            return bytes((serial + index) % 250 + 1 for index in range(ctype.size - 1))
        return 0

    def _output(self, argument: Argument, count: int) -> bytes:
        """Values that a driver might give, each different, and 64-bit ones past 32 bits."""
        if argument.role == Role.STRING:
            return MADE_UP_TEXT.to_bytes(8, "little")
        if argument.element == 1:
            return b"made up!"[: count - 1].ljust(count, b"\0")
        data = Memory(bytearray(count * argument.element))
        for start in range(0, len(data.data), argument.element):
            for leaf in leaves_of(argument.type.to):
                if leaf.is_used(data.data[start:]):
                    data.put(start + leaf.offset, self._given(leaf.type), leaf.type.size)
        return bytes(data.data)

    def _given(self, ctype: Type) -> int:
        serial = self._next()
        if ctype.kind in (*_REFERENCES, "size") and ctype.size == 8:
            return (WIDE if ctype.kind == "size" else ZEROES + MIB) + 4096 * serial
        if ctype.kind == "enum":
            return ctype.values[min(1, len(ctype.values) - 1)][1]
        return serial % 100 + 2 if ctype.kind in ("int", "float", "devptr") else 0


def _own_values(entry: Entry) -> Values:
    """The family's, with those for this member alone in their place."""
    values, prefix = entry.meaning.values, f"{plain_form(entry.name)}/"
    return {**values, **{key.removeprefix(prefix): v for key, v in values.items() if key.startswith(prefix)}}
