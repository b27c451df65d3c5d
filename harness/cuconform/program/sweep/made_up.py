"""Making up one call's arguments from its signature and its meaning. Such calls go to the stand-in only."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle

from cuconform.api.catalogue import Entry, Type, catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import TYPED, Pointer, Role, Scalar, Values, meaning
from cuconform.api.names import plain_form
from cuconform.api.structs import STREAM_TYPES, Leaf, leaves_of, value_size
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MADE_UP_TEXT, ZEROES, Arm
from cuconform.program.arguments import REFERENCES
from cuconform.program.exact import NOTHING
from cuconform.program.model import Call, Items, Name, Number, Raw, Text, Value
from cuconform.program.ptx import empty_ptx
from cuconform.program.values import (
    NULL,
    UNNAMED,
    keeping,
    launch_extra,
    launch_parameters,
    number_in,
    whole_of,
)
from cuconform.scripts.script import Answer, Memory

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
_LONG_LIST = 9  # elements: more than a hook's own array is likely to have
_UNSAID_ROOM = 64  # elements, for a list whose length only the library says
_WHOLES = ("struct", "union", "array")

Objects = Callable[[str, int], str]  # names the n-th object of a kind, if it can be made


@cache
def _struct_values(type_name: str) -> Values:
    """By path within the struct. An outer struct's come before those of the structs in it."""
    name, found = catalogue().canonical(type_name), dict[str, Scalar | list[Scalar]]()
    for field in catalogue().type(name).fields:
        found |= {f"{field.name}.{path}": value for path, value in _struct_values(field.type).items()}
    for path, value in meaning().structs[name].values.items() if name in meaning().structs else ():
        found[path] = _version(value, name) if str(value).startswith("version ") else value
    return found


def _bytes(number: int, size: int) -> bytes:
    return (number % (1 << 8 * size)).to_bytes(size, "little")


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
        self.arguments: dict[str, Value] = {argument.name: NULL for argument in self.layout.arguments}
        self._firsts: dict[str, bytearray] = {}  # by path: the numbers in its value, or in its first element
        self._serial, self._kinds = 0, Counter[str]()
        self._counters = {a.pointer.count_from: a for a in self.layout.arguments if a.pointer and a.element}
        if entry.params is None:
            self.arguments = {f"word{n}": Number(ZEROES + 4096 * n) for n in range(6)}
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

    @property
    def has_unknown_value(self) -> bool:
        enums = (argument for argument in self.layout.arguments if argument.type.kind == "enum")
        return any(self._number(each.name) not in dict(each.type.values).values() for each in enums)

    def as_call(self, via: str, need: Need, told: Answer, is_slow: bool = False) -> Call:
        return Call(
            self.entry.name, tuple(self.arguments.values()), via=via, need=need, told=told, is_slow=is_slow
        )

    def keep(self, path: str, kept: str) -> bool:
        """Gives this output a name. False if the call has no such output."""
        name, dot, rest = path.partition(".")
        if not isinstance(pointed := self.arguments.get(name), Items | Raw):
            return False
        leaves = leaves_of(self.layout.named(name).type.to)
        leaf = next(
            (f for f in leaves if f.path == dot + rest and f.is_used(self._firsts.get(name, b""))), None
        )
        if leaf:
            self.arguments[name] = keeping(pointed, leaf, kept)
        return leaf is not None

    def _next(self) -> int:
        self._serial += 1
        return self._serial

    def _stated(self, path: str) -> Scalar:
        value = self.values.get(path)
        return value[self.wide] if isinstance(value, list) else value

    def _number(self, name: str) -> int:
        """Of a parameter that has been made, or behind it."""
        return int.from_bytes(self._firsts.get(name, b"")[:8], "little")

    def _argument(self, argument: Argument) -> None:
        name = argument.name
        if name in self._counters and self._stated(name) is None:
            self.values[name] = self._usual_length(self._counters[name], argument)
        elif name in self.entry.meaning.splits and not argument.pointer and self._stated(name) is None:
            self.values[name] = self._odd_length(argument)
        if argument.pointer and argument.role:
            self.arguments[name] = self._pointer(argument, argument.pointer)
        elif argument.pointer:
            self.arguments[name] = self._value(
                Leaf("", 0, argument.param.type, argument.type, argument.pointer), name
            )
        else:
            self.arguments[name] = self._whole(argument.param.type, name)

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
            return NULL
        if count * argument.element > MIB:
            return Number(ZEROES + 2 * MIB)
        if pointer.role in (Role.IN, Role.INOUT):
            return self._elements(argument.type.to, count, name)
        is_count = name in self._counters
        self.outputs[name] = (
            (1).to_bytes(argument.element, "little") if is_count else self._output(argument, count)
        )
        return Items((UNNAMED,) * count) if argument.element > 1 else Raw(bytes(count))

    def _elements(self, type_name: str, count: int, path: str) -> Value:
        size, stated = catalogue().type(type_name).size, self._stated(path)
        if stated == GUESS:
            self.guessed.append(path)
        if stated == ZERO:
            return Raw(bytes(count * (size or 1)))
        if not size:
            is_number = isinstance(stated, int)
            return Raw(
                _bytes(int(stated or 0), count) if is_number else bytes((n + 1) % 251 for n in range(count))
            )
        is_listed = isinstance(stated, str) and catalogue().type(type_name).kind == "enum"
        items = []
        for _, constant in zip(range(count), cycle(str(stated).split() if is_listed else [""])):
            self.values |= {path: constant} if constant else {}
            items.append(self._whole(type_name, path))
        return Items(tuple(items))

    def _untyped(self, role: Role, path: str) -> Value:
        stated = self._stated(path)
        if isinstance(stated, int):
            return Number(stated)
        if role == Role.TEXT:
            self.guessed += [path] * (stated in (None, GUESS))
            text = "/dev/null" if stated in (None, GUESS) else str(stated)
            return Text(text + _LONG * (self.wide and text in _SYMBOLS))
        if role == Role.IMAGE:
            return Text(_IMAGE.decode().removesuffix("\0"))
        # The wide call gives a kernel's parameters as `extra`, where it can.
        uses_extra = self.wide and self.values.get(f"{path.rpartition('.')[0]}.kernelParams".lstrip(".")) == [
            None,
            0,
        ]
        if uses_extra != (role == Role.EXTRA):
            return NULL
        data = Raw(bytes(range(1, 41)), ((0, self._object(DEVICE_MEMORY, 0, path)),))
        return launch_extra(data) if uses_extra else launch_parameters(data, _KERNEL_LAYOUT)

    def _whole(self, type_name: str, path: str) -> Value:
        # A union whose member the family has chosen takes no values for another.
        ctype = catalogue().type(type_name)
        is_chosen = ctype.kind == "union" and any(key.startswith(f"{path}.") for key in self.values)
        for inner, value in () if is_chosen else _struct_values(type_name).items():
            self.values.setdefault(f"{path}.{inner}", value)
        paths = [key.removeprefix(f"{path}.") for key in self.values if key.startswith(f"{path}.")]
        leaves = [leaf for whole in leaves_of(type_name) for leaf in _member_leaves(whole, paths)]
        for leaf in leaves:
            if leaf.pointer and leaf.counter and leaf.pointer.role in TYPED:
                self.values.setdefault(path + leaf.counter.path, 2)
        numbers, made = bytearray(ctype.size), list[tuple[Leaf, Value]]()
        self._firsts.setdefault(path, numbers)
        # Tags come before the members that they choose, and lengths before their pointers.
        for leaf in sorted(leaves, key=lambda leaf: (len(leaf.tags), bool(leaf.pointer))):
            if leaf.is_used(numbers):
                made.append((leaf, own := self._field(leaf, path + leaf.path, numbers)))
                if isinstance(own, Number) and isinstance(own.value, int):
                    numbers[leaf.offset : leaf.offset + leaf.type.size] = _bytes(own.value, leaf.type.size)
        return whole_of(made)

    def _field(self, leaf: Leaf, path: str, struct: bytearray) -> Value:
        pointer = leaf.pointer
        if pointer is None or not pointer.is_followed:
            return self._value(leaf, path)
        if pointer.role not in TYPED:
            return self._untyped(pointer.role, path)
        count = pointer.count + (leaf.counter.number(struct) if leaf.counter else 0)
        if count <= 0 or self._stated(path) == 0:
            return NULL
        count = min(count, MIB // (size := catalogue().type(leaf.type.to).size or 1))
        is_read = pointer.role in (Role.IN, Role.INOUT)
        return self._elements(leaf.type.to, count, path) if is_read else Raw(bytes(count * size))

    def _guess(self, path: str) -> Number:
        self.guessed.append(path)
        return Number(ZEROES + 4096 * self._next())

    def _object(self, kind: str, offset: int, path: str) -> Value:
        made = self.objects(kind, self._kinds[kind])
        self._kinds[kind] += 1
        return Name(made, offset) if made else self._guess(path)

    def _value(self, leaf: Leaf, path: str) -> Value:
        stated, ctype = self._stated(path), leaf.type
        if ctype.kind == "devptr" and ctype.size < 8:  # a 32-bit form cannot hold a real address
            self.guessed.append(path)
            return Number(4096 * self._next())
        if ctype.kind == "float":
            return Number(self._next() + 0.5 if stated is None else float(stated))
        if isinstance(stated, int):
            return Raw(_bytes(stated, ctype.size)) if ctype.kind in _WHOLES else number_in(leaf, stated)
        if stated == ABSENT:
            self.has_absent_device = True
            return Number(1)
        if isinstance(stated, str) and stated.startswith(ZERO):
            return Number(ZEROES + MIB + int(stated.partition("+")[2] or 0))
        if stated == GUESS:
            self.guessed.append(path)
        elif isinstance(stated, str) and stated.startswith("@"):
            kind, _, offset = stated[1:].partition("+")
            return self._object(kind, int(offset or 0), path)
        elif isinstance(stated, str) and ctype.kind == "array":
            element = catalogue().type(ctype.to)
            constant = dict(element.values).get(stated)
            each = Number(constant or 0, stated)
            return Raw(stated.encode()) if constant is None else Items((each,) * (ctype.size // element.size))
        elif isinstance(stated, str):
            return number_in(leaf, dict(ctype.values).get(stated) or 0)
        return self._usual_reference(leaf, path) if ctype.kind in REFERENCES else self._usual_number(leaf)

    def _usual_reference(self, leaf: Leaf, path: str) -> Value:
        kind, has_per_thread_form = leaf.type.kind, any(e.per_thread for e in self._members())
        if self._stated(path) == GUESS:
            return self._guess(path)
        if kind == "function":
            return Name(NOTHING)
        if kind == "devptr":
            return self._object(
                LARGE_MEMORY if self.wide else DEVICE_MEMORY, 1024 * (self._next() % 64), path
            )
        if kind == "pointer":
            is_opaque = leaf.pointer and leaf.pointer.role == Role.OPAQUE
            return Number(ZEROES + MIB + 65536 * self._next()) if is_opaque else self._guess(path)
        if leaf.type_name in STREAM_TYPES and has_per_thread_form and not self.wide:
            return NULL  # the default stream, whose meaning is the difference between the two forms
        return self._object(leaf.type_name, 0, path)

    def _members(self) -> list[Entry]:
        return catalogue().families.get(self.entry.family, [])

    def _usual_number(self, leaf: Leaf) -> Value:
        serial, ctype = self._next(), leaf.type
        if ctype.kind == "size":
            return Number(WIDE + 2 * MIB * serial if self.wide else 16 * serial)
        if ctype.kind == "int":
            return Number(serial % 7 + 2 + (WIDE if self.wide and ctype.size == 8 else 0))
        if ctype.kind == "enum":
            return number_in(leaf, ctype.values[min(self.wide, len(ctype.values) - 1)][1])
        if ctype.kind == "array":
            return Raw(bytes((serial + index) % 250 + 1 for index in range(ctype.size - 1)))
        return Raw(b"") if ctype.kind in _WHOLES else NULL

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
        if ctype.kind in (*REFERENCES, "size") and ctype.size == 8:
            return (WIDE if ctype.kind == "size" else ZEROES + MIB) + 4096 * serial
        if ctype.kind == "enum":
            return ctype.values[min(1, len(ctype.values) - 1)][1]
        return serial % 100 + 2 if ctype.kind in ("int", "float", "devptr") else 0


def _own_values(entry: Entry) -> Values:
    """The family's, with those for this member alone in their place."""
    values, prefix = entry.meaning.values, f"{plain_form(entry.name)}/"
    return {**values, **{key.removeprefix(prefix): v for key, v in values.items() if key.startswith(prefix)}}
