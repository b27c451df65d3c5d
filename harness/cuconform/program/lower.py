"""Lowering programs to the player's script: each in its situation, with its start and the end of what it leaves behind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue, changes_the_card
from cuconform.api.names import FILES, library_of
from cuconform.build.driver import Driver
from cuconform.layouts.script import MEASURE, Need
from cuconform.layouts.trace import Arm, Route
from cuconform.program.arguments import ANY_HANDLE, Arguments, Bound, Output
from cuconform.program.exact import KINDS, found
from cuconform.program.lifetimes import Lifetimes, Undo
from cuconform.program.model import (
    Actor,
    Block,
    Call,
    Data,
    Find,
    Number,
    Program,
    Repeat,
    Statement,
    blocks_in,
    calls_in,
    rewritten,
)
from cuconform.program.text import Unplayable, parse
from cuconform.scripts import script
from cuconform.scripts.script import Address, Answer, Memory, Ref, Script, Shown, buffer, words

# What the player does itself, in shim/player/, with the number of arguments of each.
ON_HOST = {
    "host": 2, "peek": 2, "poke": 2, "sleep": 1, "close": 1, "rest": 1, "shift_calendar": 1, "fork_child": 1,
    "stash": 1, "unstash": 1, "reused": 1, "meet": 1, "join": 0, "kill": 1, "quit": 1, "end_thread": 1,
    "room": 0, "share": 2, "delay": 1, "action": 1, "limit_is": 1, "export": 5, "returned": 1, "write_file": 2,
    "read_file": 2, "signal": 1, "command": 1, "variable": 2, "held": 0, "work": 3, "fail_own": 3, "fill_card": 1,
}  # fmt: skip
OF_CONTROLS = (
    "export",
    "returned",
    "write_file",
    "read_file",
    "signal",
    "command",
)  # done only under the hook
OF_WORK = ("cuLaunchKernel", "cuCtxSynchronize")  # as controls.c takes them
MOST_SECONDS = 600  # of one call of work
NO_LIMIT = 64 << 20  # what LIMIT stands for under a hook that has none
_CALLBACKS = ("COUNT", "COUNT_CALLBACK")
_MEASURING = ("cuCtxSynchronize", "cuCtxGetDevice", "cuMemAlloc_v2", "cuMemFree_v2")  # as room.c takes them
_START = "cuInit(0)\ncuDevicePrimaryCtxRetain(primary, 0)\ncuCtxSetCurrent(primary)\ncuMemGetInfo_v2(_, _)"
_NVML_START = "nvmlInit_v2()\nnvmlDeviceGetHandleByIndex_v2(0, card)"
_SHOWN = """room(); cuCtxGetDevice(device); cuMemGetInfo_v2(_, _); cuDeviceTotalMem_v2(_, device)
host(bus, 4096); cuDeviceGetPCIBusId(bus, 32, device); nvmlInit_v2(); nvmlDeviceGetHandleByPciBusId_v2(bus, its_card)
nvmlDeviceGetMemoryInfo(its_card, _); nvmlDeviceGetMemoryInfo_v2(its_card, {version: 40 | 2 << 24})"""
_QUIET = (
    "cuThreadExchangeStreamCaptureMode([0])\ncuCtxSynchronize()\ncuCtxSetCurrent(primary)\ncuCtxSynchronize()"
)
_TRIM = "cuCtxSetCurrent(primary)\ncuCtxSynchronize()\ncuDeviceGraphMemTrim(0)"


@dataclass(frozen=True)
class Target:
    """What programs are lowered for. With no `limit`, the room is not measured. `route` is for those that name none.
    What is `for_hooks` has its outputs poisoned first, and what is `managed` may use managed memory."""

    driver: Driver
    limit: int = 0
    route: str = "dlsym"
    for_hooks: bool = False
    managed: bool = False
    as_source: bool = False  # every process has the same variables, as in C
    shows_races: bool = False  # the answers of calls that nothing waits for are noted too


def _halfway(body: Sequence[Statement]) -> int:
    """Never while an actor runs on its own: it may be paused with a lock that the situation's lines would wait for."""
    is_running = False
    for place, statement in enumerate(body):
        if place >= len(body) // 2 and not is_running:
            return place
        if isinstance(statement, Call) and statement.function == "join":
            is_running = False
        is_running |= isinstance(statement, Block) and not statement.waits
    return 0 if is_running else len(body)


class Played(NamedTuple):
    """One labelled call. `process` is 0 for the program's own."""

    call: Call
    entry: Entry
    outputs: list[Output]
    inputs: dict[Ref, str]
    process: int
    is_racing: bool = False

    @property
    def line(self) -> int:
        return self.call.line

    def number(self, parameter: str) -> int | float | None:
        """None unless the text gives one."""
        given = zip(self.entry.params or (), self.call.arguments, strict=False)
        return next((v.value for p, v in given if p.name == parameter and isinstance(v, Number)), None)


class _Functions:
    """The variables with one process's functions. Those that it needs are looked up in `block`."""

    def __init__(self, whole: Script, driver: Driver, block: int) -> None:
        self.script, self.driver, self.block = whole, driver, block
        self.found: dict[tuple[str, str], int] = {}

    def variable(self, name: str, route: str) -> int:
        if (name, route) not in self.found:
            self.found[name, route] = self._look_up(name, route)
            self.script.blocks[self.block].append(self.script.blocks[-1].pop())
        return self.found[name, route]

    def _look_up(self, name: str, route: str) -> int:
        """By the resolver it goes as the runtime does, which asks the newest one for itself first."""
        if route in ("open", "host"):
            return self.script.open(name) if route == "open" else self.script.lookup(Route.DEFAULT, name)
        profile, library = self.driver.profile, library_of(name)
        if library == "runtime":  # programs are linked to it
            return self.script.lookup(Route.LAZY, name)
        if route == "linked":
            return self.script.lookup(Route.LAZY if library == "driver" else Route.DEFAULT, name)
        if route == "dlsym" or name not in profile.queries or not profile.resolvers:
            return self.script.lookup(Route.DLSYM, name, self.variable(FILES[library], "open"))
        newest = profile.resolvers[-1]
        resolver = self.variable(newest, "dlsym" if name == newest else "resolver")
        asked, version, flags = profile.queries[name]
        return self.script.lookup(Route.RESOLVER, asked, resolver, version, flags)


class Lowered:
    """Block 0 looks everything up, and block n + 1 plays program n. `calls` has each program's by their labels."""

    def __init__(self, programs: Sequence[Program], target: Target, steps: Sequence[str] = ()) -> None:
        self.script, self.target = Script(), target
        self.hints: dict[Memory, str] = {}  # the names of outputs
        self.functions = _Functions(self.script, target.driver, self.script.begin())
        self.calls = [
            _Writer(self, program).write(step or program.name)
            for program, step in zip_longest(programs, steps)
        ]


@cache
def _unnumbered(text: str, limit: int) -> tuple[Statement, ...]:
    return rewritten(parse(text, limit=limit or NO_LIMIT).body, lambda call: replace(call, line=0))


class _Writer:
    def __init__(self, whole: Lowered, program: Program) -> None:
        self.script, self.target, self.program = whole.script, whole.target, program
        self.setting, self.main = program.situation.setting, whole.functions
        self.hints = whole.hints
        self.names: dict[str, Bound] = {}
        self.lifetimes, self.played = Lifetimes(), dict[int, Played]()
        self.slots: dict[tuple[bool, int], int] = {}  # the player's number for each actor
        self.running: dict[tuple[bool, int], _Functions] = {}
        self.processes: dict[tuple[bool, int], int] = {}  # a number for each that has been started
        self.actor: Actor | None = None
        self.is_labelled, self.need = True, Need.OPTIONAL
        self.is_often = (
            False  # in a loop, or beside other actors: only the judge of single calls sees the answer
        )

    def write(self, step: str) -> dict[int, Played]:
        program, setting = self.program, self.setting
        self.script.begin(step)
        self.names = {name: Bound(name, ANY_HANDLE, [self._on_host(name.lower())]) for name in _CALLBACKS}
        for actor in sorted({block.actor for block in blocks_in(program.body) if not block.actor.number}):
            self._start(actor)
        self._say(setting.before)
        if program.tag != "bare":
            uses_nvml = any(library_of(call.function) == "nvml" for call in program.calls)
            self._say(_START + f"\n{_NVML_START}" * uses_nvml + "\nroom()")
            self.lifetimes.begin()
            self._say(setting.after)
        half = _halfway(program.body)
        self._play(program.body[:half])
        self._say(setting.halfway)
        self._play(program.body[half:])
        if not program.is_alone:
            self._clean_up()
        return self.played

    def _clean_up(self) -> None:
        quiet, self.is_labelled = Undo(_QUIET, None, dict(self.names)), False
        for undo in (
            *self.lifetimes.captures,
            quiet,
            *self.lifetimes.undos[::-1],
            quiet._replace(text=_TRIM),
        ):
            self.names, body = undo.names, self._exported(undo.text)
            self._play([Block(undo.actor, body)] if undo.actor else body)
        self.is_labelled = True
        self._say("room()")

    def _exported(self, text: str) -> tuple[Statement, ...]:
        def has(name: str) -> bool:
            return name in (*ON_HOST, "shown") or name in self.target.driver.exports(library_of(name))

        return rewritten(
            _unnumbered(text, self.target.limit), lambda call: call if has(call.function) else None
        )

    def _say(self, text: str) -> None:
        self._play(self._exported(text))

    @property
    def _functions(self) -> _Functions:
        return self.running[self.actor.identity] if self.actor else self.main

    def _on_host(self, name: str) -> int:
        return self._functions.variable(f"player_{name}", "host")

    def _function(self, name: str, route: str = "") -> int:
        return self._functions.variable(name, route or self.setting.route or self.target.route)

    def _start(self, actor: Actor) -> int:
        """A process that starts afresh has other addresses, so it looks its functions up itself."""
        slot = self.slots.setdefault(actor.identity, len(self.slots))
        if actor.identity not in self.running:
            self.script.add(script.Spawn(slot, KINDS[actor.kind]))
            self.processes[actor.identity] = (
                max(self.processes.values(), default=0) + 1 if actor.identity[0] else 0
            )
            afresh = _Functions(self.script, self.target.driver, -1)
            self.running[actor.identity] = (
                afresh if actor.kind == "process" and not self.target.as_source else self.main
            )
        return slot

    def _play(self, body: Sequence[Statement]) -> None:
        was_often = self.is_often
        for statement in body:
            match statement:
                case Block(actor, inner, waits):
                    self.script.add(script.Elsewhere(self._start(actor), waits))
                    self.actor, self.is_often = actor, was_often or not waits
                    self._play(inner)
                    self.script.add(script.Back())
                    self.actor, self.is_often = None, was_often
                    if any(call.hold is not None or call.pause for call in calls_in(inner)):
                        self._tell("await_hold", self.slots[actor.identity])
                case Repeat(times, inner):
                    for block in blocks_in(inner):
                        self._start(block.actor)
                    self.script.add(script.Repeat(times))
                    self.is_often = True
                    self._play(inner)
                    self.is_often = was_often
                    self.script.add(script.Back())
                case Find():
                    if statement.source and statement.source not in self.names:
                        raise self.program.error(0, f"{statement.name}: nothing is called {statement.source}")
                    self.script.add(found(statement, self.script, self.names))
                case Call("shown", ()):
                    self.need = Need.MEASURE
                    self._say(_SHOWN * bool(self.target.limit))
                    self.need = Need.OPTIONAL
                case Call() if statement.function != "room" or self.target.limit:
                    try:
                        self._call(statement)
                    except Unplayable as error:
                        raise self.program.error(statement.line, f"{statement.function}: {error}") from error

    def _tell(self, name: str, *values: script.Value) -> None:
        arguments = {f"word{n}": words(value).memory for n, value in enumerate(values)}
        self.script.add(script.Call(self._on_host(name), name, arguments))

    def _entry(self, call: Call) -> Entry:
        driver, entry = self.target.driver, catalogue().entry(call.function)
        if entry.name not in driver.exports(entry.library) or (entry.library == "runtime" and driver.is_live):
            raise Unplayable(f"driver {driver.profile.version} has no such entry point")
        if entry.params is None or entry.capability == "resolve" or entry.returns.endswith("*"):
            raise Unplayable("its answer cannot be compared")
        if entry.meaning.managed and not self.target.managed:
            raise Unplayable("managed memory must not go to a GPU")
        if changes_the_card(entry):
            raise Unplayable("it would change the card")
        forms = {f"{entry.name}_ptsz", f"{entry.name}_ptds"} & driver.exports(entry.library)
        return catalogue().entry(forms.pop()) if forms and self.setting.per_thread else entry

    def _stop(self, call: Call, entry: Entry) -> None:
        if (call.hold is not None or call.pause) and not (self.actor and self.is_often):
            raise Unplayable("only an actor that the program does not wait for can be held")
        if call.hold is not None:
            self._tell("hold", buffer(entry.name.encode() + b"\0"), call.hold)
        elif call.pause:
            self._tell("pause", call.pause)

    def _call(self, call: Call) -> None:
        if (call.function, call.arguments) == ("kill", ()):
            call = replace(call, arguments=(Number(0, "0"),))
        is_on_host, values = (
            call.function in ON_HOST,
            Arguments(self.script, self.names, self.target.for_hooks),
        )
        entry = catalogue().entry(call.function) if is_on_host else self._entry(call)
        wanted = ON_HOST.get(entry.name, len(entry.params or ()))
        if len(call.arguments) not in range(1 if entry.name == "export" else wanted, wanted + 1):
            raise Unplayable(f"it takes {wanted} arguments, not {len(call.arguments)}")
        if is_on_host:
            function = self._on_host(entry.name)
            arguments = {f"word{n}": words(word).memory for n, word in enumerate(self._words(call, values))}
        else:
            function = values.variable(call.via) if call.via else self._function(entry.name, call.route)
            arguments = values.of_call(entry.name, call.arguments)
        self._stop(call, entry)
        is_noted = entry.name in ("room", "work") or not self.is_often or self.target.shows_races
        label = len(self.played) + 1 if self.is_labelled and is_noted else 0
        shown = [Shown(output.memory, output.form == "text") for output in values.outputs]
        need, answer = (
            (Need.PROBE, Answer(Arm.ALWAYS, call.fail)) if call.fail else (call.need or self.need, call.told)
        )
        self.script.add(
            script.Call(function, entry.name, arguments, need, answer, call.is_slow, label, shown)
        )
        for forget in self.lifetimes.ended_by(call, entry, arguments, values.used):
            self.script.add(forget)
        process = self.processes[self.actor.identity] if self.actor else 0
        for name in (name for output in values.outputs for name in output.names.values()):
            name.process = process
            self.names |= {name.text: name} if self.is_labelled else {}
        self.hints |= {
            out.memory: n.text for out in values.outputs for n in out.names.values() if n.text != "_"
        }
        if self.is_labelled:
            self.lifetimes.remember(call, entry, self.actor, values, self.names)
        if label:
            self.played[label] = Played(call, entry, values.outputs, values.inputs, process, self.is_often)
        self.names.pop("_", None)

    def _words(self, call: Call, values: Arguments) -> Iterator[int | Ref | Address]:
        match call.function, call.arguments:
            case "host", [name, size]:
                yield from (values.data("handle", [name], "memory"), values.constant(size))
            case "peek", [place, size]:
                yield from (values.number(place), values.constant(size), values.data("out", [size], "bytes"))
            case "poke", [place, Data(form, items)]:
                data = values.data(form, items, "bytes")
                yield from (values.number(place), data, len(data.memory.data))
            case "unstash" | "share", [name, *others]:
                yield from (
                    values.data("hidden", [Number(8, "8"), name], "value"),
                    *map(values.number, others),
                )
            case "reused", [handle]:
                yield from (values.number(handle), values.data("out", [Number(1, "1")], "mostly"))
            case "room", _:
                yield words(*(Ref(self._function(name)) for name in _MEASURING))
                yield self.target.limit
                yield values.data("out", [Number(MEASURE.size, "")], "measure")
            case "kill" | "quit" | "end_thread", [number]:
                identity = (call.function != "end_thread", values.constant(number))
                if identity not in self.slots or self.actor:
                    raise Unplayable("only the program itself ends an actor, and one that it has started")
                self.running.pop(identity, None)
                yield self.slots[identity]
            case _:
                yield from self._words_of_control(call, values)

    def _words_of_control(self, call: Call, values: Arguments) -> Iterator[int | Ref | Address]:
        match call.function, call.arguments:
            case "export", [name, *others]:
                yield from (
                    values.word(name),
                    values.data("out", [Number(8, "")], "value"),
                    *map(values.word, others),
                    *[0] * (ON_HOST["export"] - len(call.arguments)),
                )
            case "read_file", [path, size]:
                yield from (values.word(path), values.data("out", [size], "text"), values.constant(size))
            case "held", _:
                yield values.data("out", [Number(8, "")], "value")
            case "work", [kernel, seconds, percent]:
                if not 0 < (count := values.constant(seconds)) <= MOST_SECONDS:
                    raise Unplayable(f"it takes from 1 to {MOST_SECONDS} seconds")
                yield words(*(Ref(self._function(name)) for name in OF_WORK))
                yield from (values.number(kernel), count, values.constant(percent))
                yield values.data("out", [Number(4 * count, "")], "milliseconds")
            case _:
                yield from map(values.word, call.arguments)
