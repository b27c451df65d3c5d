"""A program: calls with typed arguments, who makes each, and the situation that they are made in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from cuconform.api.names import library_of
from cuconform.errors import CannotJudge
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Route
from cuconform.scripts.script import Answer
from cuconform.situation import ORDINARY, Situation

RANDOM = "random"  # the source of a generated program


class Number(NamedTuple):
    """`text` is how it was written, such as a constant's name."""

    value: int | float
    text: str = ""


class Text(NamedTuple):
    value: str


class Name(NamedTuple):
    """An output that gets this name, or an earlier one that has it."""

    text: str
    offset: int = 0


class Items(NamedTuple):
    items: tuple["Value", ...]


class Fields(NamedTuple):
    """A struct's fields by their paths. The others are zero, or as in the `Raw` whose path is `**`."""

    fields: tuple[tuple[str, "Value"], ...]


class Data(NamedTuple):
    """Memory that a pointer has no type for, such as `u32(1, 2)` or `out(64)`."""

    form: str
    items: tuple["Value", ...]


class Raw(NamedTuple):
    """Bytes in place of an array or a union, or else behind a pointer. `words` are put into them by their offsets, and
    `spare` zeroes follow."""

    data: bytes
    words: tuple[tuple[int, "Value"], ...] = ()
    spare: int = 0


Value = Number | Text | Name | Items | Fields | Data | Raw


class Actor(NamedTuple):
    """A `process` is started afresh, and shares its numbers with those that are `forked`. Number 0 is forked before
    the program's first call."""

    kind: Literal["thread", "process", "forked"]
    number: int = 0

    @property
    def identity(self) -> tuple[bool, int]:
        return self.kind != "thread", self.number


_UNTOLD = Answer()


@dataclass(frozen=True, eq=False)
class Call:
    """The driver answers it with the code `fail`, if that is not 0. With a `hold` of 0 it stops just before the driver
    does it, and with n after the nth driver call that it leads to. With a `pause` of n it stops at the hook's nth point.
    `line` is 0 for a call that no text has.

    `via` names the function that a `Find` gave. `told` is what the lower witness answers in the driver's place, `need`
    says what its failure means for the calls after it, and one that `is_slow` has time to move gigabytes."""

    function: str
    arguments: tuple[Value, ...] = ()
    line: int = 0
    fail: int = 0
    hold: int | None = None
    pause: int = 0
    route: str = ""
    via: str = ""
    told: Answer = _UNTOLD
    need: Need | None = None
    is_slow: bool = False


class Find(NamedTuple):
    """Names a function, or with no `route` a library's handle. `source` names the library or the resolver to ask."""

    name: str
    route: Route | None
    symbol: str
    source: str = ""
    version: int = 0
    flags: int = 0
    with_status: bool = True


class Block(NamedTuple):
    """Unless the program `waits`, it goes on while the actor does this."""

    actor: Actor
    body: tuple["Statement", ...]
    waits: bool = True


class Repeat(NamedTuple):
    times: int
    body: tuple["Statement", ...]


Statement = Call | Find | Block | Repeat


def calls_in(body: Sequence[Statement]) -> Iterator[Call]:
    for statement in body:
        if not isinstance(statement, Find):
            yield from [statement] if isinstance(statement, Call) else calls_in(statement.body)


def blocks_in(body: Sequence[Statement]) -> Iterator[Block]:
    for statement in body:
        if isinstance(statement, Block | Repeat):
            yield from [statement] if isinstance(statement, Block) else blocks_in(statement.body)


def rewritten(body: Sequence[Statement], change: Callable[[Call], Call | None]) -> tuple[Statement, ...]:
    """None leaves a call out, and with it a block that has no other."""
    kept: list[Statement] = []
    for statement in body:
        if isinstance(statement, Call):
            kept += filter(None, [change(statement)])
        elif isinstance(statement, Find):
            kept.append(statement)
        elif inner := rewritten(statement.body, change):
            kept.append(statement._replace(body=inner))
    return tuple(kept)


class Needs(NamedTuple):
    """What a program's process must have: a link to the driver, the runtime, and points to pause at."""

    links: bool
    runtime: bool
    pauses: bool


@dataclass(frozen=True)
class Program:
    """`source` is its area or file, `start` the line of its title there, and `text` what follows that."""

    title: str
    body: tuple[Statement, ...] = field(compare=False)
    text: str
    tag: str = ""
    situation: Situation = ORDINARY
    source: str = ""
    start: int = 0
    expects_refusals: bool = False  # though it may never measure the room

    @property
    def name(self) -> str:
        return f"{Path(self.source).stem}: {self.title}"

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        return tuple(calls_in(self.body))

    @cached_property
    def needs(self) -> Needs:
        return Needs(
            links=any(call.route == "linked" for call in self.calls),
            runtime=any(library_of(call.function) == "runtime" for call in self.calls),
            pauses=any(call.pause for call in self.calls),
        )

    @cached_property
    def measures_room(self) -> bool:
        return self.expects_refusals or any(call.function in ("room", "shown") for call in self.calls)

    @cached_property
    def is_alone(self) -> bool:
        """Whether it needs a process of its own."""
        has_processes = any(block.actor.kind != "thread" for block in blocks_in(self.body))
        keeps_state = any(
            call.function in ("room", "shown", "stash", "reused", "action", "variable") for call in self.calls
        )
        return bool(self.tag) or has_processes or self.situation != ORDINARY or keeps_state

    def error(self, line: int, cause: object) -> CannotJudge:
        return CannotJudge(f"{self.source}:{self.start + line}: {cause}")
