"""A recording as the pieces of a program, one for each event, with names for every process's handles and addresses."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import NOT_READY, Effect
from cuconform.api.names import FILES, SET_CONTEXT, library_of
from cuconform.errors import CannotJudge
from cuconform.layouts.trace import Arm, Route
from cuconform.program.exact import Exact
from cuconform.program.model import Actor, Block, Call, Find, Number, Statement, Text
from cuconform.program.recorded.addresses import Addresses
from cuconform.program.recorded.calls import RecordedCall
from cuconform.program.recorded.modules import empty_images
from cuconform.scripts.script import Answer, Operation
from cuconform.trace.events import UNSEEN, Began, Called, Event, LookedUp, Start, Stepped, Wrote
from cuconform.trace.recording import read_events

_DEINITIALIZED = 4
_NOT_THE_SAME = ("device", "module")  # the stand-in has another card, and none of the recorded code
_KINDS = {Start.THREAD: "thread", Start.FORKED: "forked", Start.AFRESH: "process"}


class Need(NamedTuple):
    """How a function that is called was found. With no `resolver`, only the entry point matters."""

    resolver: str
    name: str
    version: int
    flags: int
    entry: str


class Piece(NamedTuple):
    """`flaw` says why its call cannot be made on a GPU. Once it is lowered, it has all the `operations` of its actor."""

    line: int
    actor: int
    body: Sequence[Statement]
    call: Called | None = None
    flaw: str = ""
    is_made_up: bool = False  # it has a handle that no call made
    operations: Sequence[Operation] = ()

    @property
    def whole(self) -> Sequence[Statement]:
        """The actor has been started by an earlier piece, which says of what kind it is."""
        return [Block(Actor("thread", self.actor), tuple(self.body))] if self.actor else self.body

    def lowered(self, exact: Exact) -> "Piece":
        """Adds it to the script, as a block."""
        exact.script.blocks.append(block := list(exact.operations(self.whole)))
        return self._replace(body=(), operations=block[1:-1] if self.actor else block)


def is_played(call: Called, live: bool) -> bool:
    """A GPU is spared questions about pointers, which change nothing and are often about host memory, and calls that
    met a driver which was already shutting down. The stand-in is spared those that the program did not make."""
    library = library_of(call.entry)
    is_spared = catalogue().entry(call.entry).meaning.any_pointer or (library, call.result) == (
        "driver",
        _DEINITIALIZED,
    )
    return library != "runtime" and not (is_spared if live else call.within == UNSEEN)


def in_playing_order(events: Iterable[Event]) -> Iterator[tuple[int, Event]]:
    """Each event with its line. The runtime takes the primary context from an export table, makes it current, and only
    then retains it. The player has no such table, so those two calls change places."""
    held: dict[int, tuple[int, Event]] = {}  # by thread
    for item in enumerate(events, start=2):
        event = item[1]
        if not isinstance(event, Called):
            yield from (held.pop(thread) for thread in list(held))
            yield item
            continue
        before = [held.pop(event.thread)] if event.thread in held else []
        if event.entry == SET_CONTEXT:
            held[event.thread] = item
            yield from before
        else:
            retains = catalogue().entry(event.entry).meaning.context == "retain"
            yield from [item, *before] if retains else [*before, item]
    yield from held.values()


@dataclass
class _Process:
    first_thread: int
    addresses: Addresses
    libraries: dict[str, str] = field(default_factory=dict)  # the name of each one's handle
    exports: bool = False  # what another process may open after this one's last call


class Pieces:
    """`names` are those of the driver's table. `needs` and `linked` fill as the pieces are taken.

    What is to become C, `as_source`, can call the runtime too, and be linked to anything."""

    def __init__(self, recording: Path, names: frozenset[str], live: bool, as_source: bool = False) -> None:
        self.recording, self.names, self.live = recording, names, live
        self.as_source = as_source
        self.new_names = (f"v{number}" for number in count(1))
        self.processes = [_Process(0, Addresses())]  # of each thread
        self.lookups: list[tuple[LookedUp, str]] = []
        self.needs: dict[Need, None] = {}
        self.linked: set[str] = set()  # libraries
        # A GPU's recording may be too large to hold, and is read once for each pass.
        self.held = [] if live else list(read_events(recording))
        try:
            self.images = {} if live else empty_images(enumerate(self.held, start=2))
        except (struct.error, IndexError) as error:
            raise CannotJudge(
                f"{recording}: a module's or a launch's arguments do not fit the call"
            ) from error

    def _events(self) -> Iterator[tuple[int, Event]]:
        return in_playing_order(self.held or read_events(self.recording))

    def __iter__(self) -> Iterator[Piece]:
        endings, lasting = self._endings(), list[int]()
        for place, (line, event) in enumerate(self._events()):
            try:
                yield from self._pieces(line, event)
            except (struct.error, IndexError, StopIteration, OverflowError) as error:
                raise CannotJudge(
                    f"{self.recording}: line {line}: its arguments do not fit the call"
                ) from error
            for thread in endings.get(place, ()):
                if self.processes[thread].exports:
                    lasting.append(thread)
                else:
                    yield Piece(line, 0, [Call("quit", (Number(thread),))])
        yield from (Piece(0, 0, [Call("quit", (Number(thread),))]) for thread in reversed(lasting))

    def _endings(self) -> dict[int, list[int]]:
        """The first threads of the other processes, by the place of the last event that each is needed for."""
        firsts, last = [0], dict[int, int]()
        for place, (_, event) in enumerate(self._events()):
            if isinstance(event, Began):
                last[firsts[event.by]] = place
                firsts.append(firsts[event.by] if event.start == Start.THREAD else len(firsts))
                last[firsts[-1]] = place
            elif not isinstance(event, Stepped) and 0 <= event.thread < len(firsts):
                last[firsts[event.thread]] = place
        endings: dict[int, list[int]] = {}
        for thread in sorted(last.keys() - {0}, reverse=True):
            endings.setdefault(last[thread], []).append(thread)
        return endings

    def _pieces(self, line: int, event: Event) -> Iterator[Piece]:
        if isinstance(event, Stepped):
            yield Piece(line, 0, [Call("step", (Text(event.name),))])
            return
        if isinstance(event, Began):
            yield Piece(line, event.by, [self._spawn(event)])
            return
        actor = event.thread if 0 <= event.thread < len(self.processes) else 0
        process = self.processes[actor]
        if isinstance(event, LookedUp):
            yield from (Piece(line, actor, [find]) for find in self._lookup(event, process))
        elif isinstance(event, Wrote):
            # Where there is no such memory, the copy that reads it has been found wanting already.
            if place := process.addresses.host(event.address, len(event.data)):
                yield Piece(line, actor, [Call("poke", (place, process.addresses.mapped(event.data)))])
        elif self.as_source or is_played(event, self.live):
            yield from self._call(line, actor, event)

    def _spawn(self, began: Began) -> Call:
        thread, parent = len(self.processes), self.processes[began.by]
        tokens = parent.addresses.tokens
        if began.start == Start.FORKED:
            inherited = deepcopy(parent.addresses, {id(tokens): tokens})
            self.processes.append(_Process(thread, inherited, dict(parent.libraries)))
        else:
            self.processes.append(
                parent if began.start == Start.THREAD else _Process(thread, Addresses(tokens))
            )
        return Call("start", (Text(_KINDS[began.start]), Number(thread)))

    def _lookup(self, lookup: LookedUp, process: _Process) -> Iterator[Find]:
        library, route, name = library_of(lookup.name), Route(lookup.route), ""
        if (library != "runtime" or self.as_source) and (route > Route.NOPLT or lookup.name in self.names):
            if library not in process.libraries:
                process.libraries[library] = next(self.new_names)
                yield Find(process.libraries[library], None, FILES[library])
            if route <= Route.NOPLT or route in (Route.DEFAULT, Route.NEXT):
                self.linked.add(library)
            # The player can be linked to one library only. A global lookup finds what linking would.
            route = (
                Route.DEFAULT if library == "nvml" and route <= Route.NOPLT and not self.as_source else route
            )
            if source := self.lookups[lookup.via - 1][1] if lookup.via else process.libraries[library]:
                name = next(self.new_names)
                yield Find(name, route, lookup.name, source, *lookup[4:7])
        self.lookups.append((lookup, name))

    def _need(self, lookup: LookedUp) -> None:
        """A resolver comes before what it gives."""
        chain = [lookup]
        while chain[-1].via:
            chain.append(self.lookups[chain[-1].via - 1][0])
        resolver = ""
        for each in reversed(chain):
            self.needs[Need(resolver, each.name, each.version, each.flags, each.entry)] = None
            resolver = each.entry

    def _call(self, line: int, actor: int, call: Called) -> Iterator[Piece]:
        (lookup, function), process = self.lookups[call.lookup - 1], self.processes[actor]
        self._need(lookup)
        if call.entry not in self.names or not function:
            return  # no driver that this table is for has it, which its need says
        recorded = RecordedCall(call, process.addresses, self.new_names, self.images.get(line))
        answer = self._answer(recorded)
        recorded.name_outputs()
        process.exports |= recorded.gives_token
        played = Call(call.entry, tuple(recorded.arguments.values()), via=function, told=answer)
        yield Piece(line, actor, [*recorded.before, played], call, recorded.flaw, bool(recorded.unmapped))

    def _answer(self, recorded: RecordedCall) -> Answer:
        """The program went on as a poll's answer told it to, so the replay gets the same, however fast it is."""
        call, entry = recorded.call, catalogue().entry(recorded.call.entry)
        if entry.effect == Effect.POLL and call.result in (0, NOT_READY) and not recorded.unmapped:
            return Answer(Arm.ALWAYS if call.result else Arm.WHEN_READY, call.result)
        if self.live:
            return Answer()
        is_elsewhere = entry.effect.only_reads and (
            entry.library == "nvml" or entry.capability in _NOT_THE_SAME
        )
        mode = Arm.IF_REFUSED if is_elsewhere else Arm.IF_UNMODELLED
        is_beyond_it = call.result or recorded.unmapped or recorded.lacks_a_field
        return Answer(Arm.ALWAYS if is_beyond_it else mode, call.result, recorded.scripted_outputs())
