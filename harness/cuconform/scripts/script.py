"""A script: what programs are lowered to. Its arguments are memory, and its names are variables.

`encode` writes one for the player, and the reproducers' emitter as C. A script is a list of blocks, any
of which can be played with those that it needs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cuconform.layouts.script import Actor, Need, Variable
from cuconform.layouts.trace import Arm, Route


class Ref(NamedTuple):
    """A variable's value when the call is made, plus an offset."""

    variable: int
    offset: int = 0


@dataclass(eq=False)
class Memory:
    """A struct or a buffer. `links` are the words in it that are known only when the call is made.

    After the call, `keeps` says which words go into which variables, and a write beside `guarded` memory is reported."""

    data: bytearray
    guarded: bool = False
    links: "dict[int, Ref | Address]" = field(default_factory=dict)
    keeps: dict[int, int] = field(default_factory=dict)
    spare: int = 0  # bytes at its end that are only room

    def put(self, offset: int, value: "Value | bytes", size: int = 8) -> None:
        self.links.pop(offset, None)
        if isinstance(value, tuple):
            self.links[offset] = value
        else:
            data = (value % (1 << 8 * size)).to_bytes(size, "little") if isinstance(value, int) else value
            self.data[offset : offset + len(data)] = data

    def word(self, offset: int) -> int:
        return int.from_bytes(self.data[offset : offset + 8], "little")


class Address(NamedTuple):
    memory: Memory
    offset: int = 0


Value = int | Ref | Address


def buffer(data: bytes, spare: int = 0) -> Address:
    return Address(Memory(bytearray(data + bytes(spare)), spare=spare))


def words(*values: Value) -> Address:
    memory = Memory(bytearray(8 * len(values)))
    for index, value in enumerate(values):
        memory.put(8 * index, value)
    return Address(memory)


class Answer(NamedTuple):
    """What the lower witness is to give in the driver's place. `outputs` are by parameter."""

    mode: Arm = Arm.OFF
    result: int = 0
    outputs: Mapping[str, bytes] = {}


class Step(NamedTuple):
    name: str


class Open(NamedTuple):
    variable: int
    library: str


class Lookup(NamedTuple):
    """`source` is the variable with the library's handle, or with the resolver."""

    variable: int
    route: Route
    name: str
    source: int
    version: int
    flags: int
    with_status: bool


class Prefer(NamedTuple):
    """Of several ways to one function, takes the first that leads to the hook, or else the first."""

    variable: int
    candidates: Sequence[int]


class Either(NamedTuple):
    """Takes the first of these variables that is set."""

    variable: int
    candidates: Sequence[int]


class Each(NamedTuple):
    """Plays the rest of the block once for each distinct function among these, with it in Variable.CHOSEN."""

    candidates: Sequence[int]


class Spawn(NamedTuple):
    actor: int
    kind: Actor


class Quit(NamedTuple):
    actor: int


class Host(NamedTuple):
    """Gives the variable memory of the program's own."""

    variable: int
    size: int


class Poke(NamedTuple):
    place: Ref
    data: Memory


class Elsewhere(NamedTuple):
    """Another thread or process plays up to its `Back`. Unless this one `waits`, both go on at once."""

    actor: int
    waits: bool = True


class Repeat(NamedTuple):
    """Plays up to its `Back` so many times."""

    times: int


class Back(NamedTuple):
    pass


class Forget(NamedTuple):
    """If the last call succeeded, unsets those of `same` that equal `variable`, and all of `others`."""

    variable: int
    same: Sequence[int]
    others: Sequence[int]


class Shown(NamedTuple):
    """Memory to report after a call, or the text that it points to."""

    memory: Memory
    is_text: bool = False


class Call(NamedTuple):
    """Each argument is the bytes of its value. `is_slow` gives it time to move gigabytes.
    With a `label`, its result and what is `shown` are marked in the trace."""

    function: int
    entry: str
    arguments: Mapping[str, Memory]
    need: Need = Need.OPTIONAL
    answer: Answer = Answer()
    is_slow: bool = False
    label: int = 0
    shown: Sequence[Shown] = ()

    def memories(self) -> list[Memory]:
        """The arguments, and all that they lead to."""
        found = list(self.arguments.values())
        for memory in found:
            for link in memory.links.values():
                if isinstance(link, Address) and link.memory not in found:
                    found.append(link.memory)
        return found


Operation = (
    Step
    | Open
    | Lookup
    | Prefer
    | Either
    | Each
    | Call
    | Spawn
    | Elsewhere
    | Repeat
    | Back
    | Forget
    | Quit
    | Host
    | Poke
)
_GIVES_A_VARIABLE = (Lookup, Open, Prefer, Either, Host)


def reads(operation: Operation) -> Iterator[int]:
    if isinstance(operation, Call):
        yield operation.function
        links = (link for memory in operation.memories() for link in memory.links.values())
        yield from (link.variable for link in links if isinstance(link, Ref))
    elif isinstance(operation, Lookup):
        yield operation.source
    elif isinstance(operation, Poke):
        yield from (
            ref.variable for ref in (operation.place, *operation.data.links.values()) if isinstance(ref, Ref)
        )
    elif isinstance(operation, Prefer | Either | Each):
        yield from operation.candidates


def writes(operation: Operation) -> list[int]:
    if isinstance(operation, Call):
        return [variable for memory in operation.memories() for variable in memory.keeps.values()]
    return [operation.variable] if isinstance(operation, _GIVES_A_VARIABLE) else []


class Script:
    def __init__(self) -> None:
        self.variables = len(Variable)
        self.blocks: list[list[Operation]] = []
        self._needs: list[set[int]] = []
        self._first_writer: dict[int, int] = {}
        self._written: set[int] = set()  # by the latest block

    def variable(self) -> int:
        self.variables += 1
        return self.variables - 1

    def begin(self, step: str = "", after: Sequence[int] = ()) -> int:
        """Start a block, and return its number. `after` are blocks that it needs for their effect on the driver."""
        self.blocks.append([Step(step)] if step else [])
        self._needs.append(set(after))
        self._written = set()
        return len(self.blocks) - 1

    def add(self, operation: Operation) -> None:
        self.blocks[-1].append(operation)
        for variable in reads(operation):
            if variable not in self._written and variable in self._first_writer:
                self._needs[-1].add(self._first_writer[variable])
        for variable in writes(operation):
            self._first_writer.setdefault(variable, len(self.blocks) - 1)
            self._written.add(variable)

    def slice(self, block: int) -> list[int]:
        """The blocks that must be played for this one to run, in their order, and then itself."""
        return sorted({block, *(other for needed in self._needs[block] for other in self.slice(needed))})

    def open(self, library: str) -> int:
        self.add(operation := Open(self.variable(), library))
        return operation.variable

    def lookup(
        self, route: Route, name: str, source: int = 0, version: int = 0, flags: int = 0, status: bool = True
    ) -> int:
        self.add(operation := Lookup(self.variable(), route, name, source, version, flags, status))
        return operation.variable
