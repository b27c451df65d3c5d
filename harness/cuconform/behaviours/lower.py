"""Lowering programs to a script: each with its start, its calls, and the end of whatever it leaves behind."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue, changes_the_card
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Effect, meaning
from cuconform.api.names import library_of
from cuconform.behaviours.arguments import ANY_HANDLE, Arguments, Name, Output
from cuconform.behaviours.text import Line, Program, Unplayable
from cuconform.build.driver import Driver
from cuconform.layouts.script import Actor
from cuconform.layouts.trace import Route
from cuconform.scripts.script import (
    Address,
    Back,
    Call,
    Elsewhere,
    Forget,
    Memory,
    Ref,
    Script,
    Shown,
    Spawn,
    words,
)

_FILES = {"driver": "libcuda.so.1", "nvml": "libnvidia-ml.so.1"}
_ON_HOST = {
    "host": 2,
    "peek": 2,
    "poke": 2,
    "sleep": 1,
    "close": 1,
    "kill": 0,
}  # and how many arguments each has
_CALLBACKS = ("COUNT", "COUNT_CALLBACK")
_START = "cuInit(0)\ncuDevicePrimaryCtxRetain(primary, 0)\ncuCtxSetCurrent(primary)\ncuMemGetInfo_v2(_, _)"
_NVML_START = "nvmlInit_v2()\nnvmlDeviceGetHandleByIndex_v2(0, card)"
_QUIET = (
    "cuThreadExchangeStreamCaptureMode([0])\ncuCtxSynchronize()\ncuCtxSetCurrent(primary)\ncuCtxSynchronize()"
)
_TRIM = "cuCtxSetCurrent(primary)\ncuCtxSynchronize()\ncuDeviceGraphMemTrim(0)"
# How a call is taken back, with its own arguments, where the meanings' kinds do not say.
_UNDO = {
    "cuMemAddressReserve": "cuMemAddressFree({0}, {1})", "cuMemMap": "cuMemUnmap({0}, {1})",
    "cuMemHostRegister": "cuMemHostUnregister({0})", "cuMemRetainAllocationHandle": "cuMemRelease({0})",
    "cuCtxPushCurrent": "cuCtxPopCurrent_v2(None)",
}  # fmt: skip
_CAPTURES = ("cuStreamBeginCapture", "cuStreamBeginCaptureToGraph")
_OF_A_CONTEXT = (
    "CUdeviceptr_v2",
    "CUstream",
    "CUevent",
    "CUmodule",
    "CUfunction",
    "CUarray",
    "CUmipmappedArray",
)
_OWNERS = ("CUmodule", "CUlibrary", "CUkernel", "CUgraph", "CUgraphNode", "CUmipmappedArray", "CUlinkState")


class Played(NamedTuple):
    """One labelled call. `line` is 0 for those that start a program."""

    line: int
    entry: Entry
    outputs: list[Output]
    inputs: dict[Ref, str]
    actor: Actor | None

    @property
    def in_process(self) -> bool:
        return self.actor == Actor.PROCESS


class _Made(NamedTuple):
    name: Name
    effect: Effect
    owners: list[Name]


class _Undo(NamedTuple):
    """`names` are as they stood, since a later line may give one of them to something else."""

    text: str
    actor: Actor | None
    names: dict[str, Name]


class Lowered:
    """Block 0 looks everything up, and block n + 1 plays program n. `calls` has each program's by their labels."""

    def __init__(self, programs: Sequence[Program], driver: Driver, steps: Sequence[str] = ()) -> None:
        self.script, self.driver = Script(), driver
        self.script.begin()
        self._libraries = {library: self.script.open(file) for library, file in _FILES.items()}
        self._functions: dict[str, int] = {}
        self.calls = [
            _Writer(self, program).write(step or program.name)
            for program, step in zip_longest(programs, steps)
        ]

    def function(self, name: str) -> int:
        if name not in self._functions:
            if name in _ON_HOST or name in _CALLBACKS:
                found = self.script.lookup(Route.DEFAULT, f"player_{name.lower()}")
            else:
                found = self.script.lookup(
                    Route.DLSYM, name, self._libraries[catalogue().entry(name).library]
                )
            self.script.blocks[0].append(self.script.blocks[-1].pop())
            self._functions[name] = found
        return self._functions[name]


class _Writer:
    def __init__(self, whole: Lowered, program: Program) -> None:
        self.whole, self.script, self.program = whole, whole.script, program
        self.names: dict[str, Name] = {}
        self.made: list[_Made] = []
        self.captures: list[_Undo] = []
        self.undos: list[_Undo] = []
        self.played: dict[int, Played] = {}

    def write(self, step: str) -> dict[int, Played]:
        lines = self.program.lines()
        self.script.begin(step)
        self.names = {name: Name(name, ANY_HANDLE, [self.whole.function(name)]) for name in _CALLBACKS}
        for actor in sorted({line.actor for line in lines if line.actor is not None}, reverse=True):
            self.script.add(Spawn(actor, actor))
        if self.program.tag != "bare":
            self._play(_lines(_START + f"\n{_NVML_START}" * ("nvml" in self.program.text)))
            self.made.clear()
            self.undos.clear()
        self._play(lines)
        if not self.program.is_alone:
            quiet = _Undo(_QUIET, None, dict(self.names))
            for undo in (*self.captures, quiet, *reversed(self.undos), quiet._replace(text=_TRIM)):
                self.names = undo.names
                self._play([line for line in _lines(undo.text, undo.actor) if self._is_exported(line)], False)
        return self.played

    def _is_exported(self, line: Line) -> bool:
        return line.function in self.whole.driver.exports(library_of(line.function))

    def _play(self, lines: Sequence[Line], labelled: bool = True) -> None:
        for actor, group in groupby(lines, lambda line: line.actor):
            if actor is not None:
                self.script.add(Elsewhere(actor))
            for line in group:
                try:
                    self._line(line, len(self.played) + 1 if labelled else 0)
                except Unplayable as error:
                    raise self.program.error(line.number, f"{line.function}: {error}") from error
            if actor is not None:
                self.script.add(Back())

    def _line(self, line: Line, label: int) -> None:
        entry, given, values = (
            catalogue().entry(line.function),
            line.call.args,
            Arguments(self.script, self.names),
        )
        wanted = _ON_HOST[entry.name] if entry.name in _ON_HOST else len(self._checked(entry).params or ())
        if len(given) != wanted:
            raise Unplayable(f"it takes {wanted} arguments, not {len(given)}")
        if entry.name in _ON_HOST:
            arguments = {f"word{n}": words(value).memory for n, value in enumerate(_on_host(line, values))}
        else:
            pairs = zip(layout_of(entry.name).arguments, given, strict=True)
            arguments = {argument.name: values.argument(argument, node) for argument, node in pairs}
        shown = [Shown(output.memory, output.form == "text") for output in values.outputs]
        self.script.add(
            Call(self.whole.function(entry.name), entry.name, arguments, label=label, shown=shown)
        )
        self._forget(entry, arguments, values.used)
        if label:
            self.played[label] = Played(line.number, entry, values.outputs, values.inputs, line.actor)
            self._remember(line, entry, values)

    def _checked(self, entry: Entry) -> Entry:
        if entry.library not in _FILES or entry.name not in self.whole.driver.exports(entry.library):
            raise Unplayable(f"driver {self.whole.driver.profile.version} has no such entry point")
        if entry.params is None or entry.capability == "resolve" or entry.returns.endswith("*"):
            raise Unplayable("its answer cannot be compared")
        if entry.meaning.managed:
            raise Unplayable("managed memory must not go to a GPU")
        if changes_the_card(entry):
            raise Unplayable("it would change the card")
        return entry

    def _remember(self, line: Line, entry: Entry, values: Arguments) -> None:
        owners = [name for name in values.used if name.type_name in _OWNERS]
        kinds, arguments = meaning().kinds[entry.library], [ast.unparse(node) for node in line.call.args]
        for output in values.outputs:
            kind = next(
                (kind for path, kind in entry.meaning.creates.items() if path.split(".")[0] == output.path),
                "",
            )
            unmake = kinds[kind].unmake if kind in kinds and entry.family not in _UNDO else ""
            for name in output.names.values():
                self.names[name.text], name.in_process = name, line.actor == Actor.PROCESS
                self.made.append(_Made(name, entry.effect, [] if unmake else owners))
                self.undos += [_Undo(f"{unmake}(it)", None, {"it": name})] * bool(unmake)
        if entry.family in _UNDO:
            self.undos.append(_Undo(_UNDO[entry.family].format(*arguments), line.actor, dict(self.names)))
        if entry.family in _CAPTURES:
            stream = "2" if entry.per_thread and arguments[0] in ("0", "None") else arguments[0]
            self.captures.append(_Undo(f"cuStreamEndCapture({stream}, _)", line.actor, dict(self.names)))
        self.names.pop("_", None)

    def _forget(self, entry: Entry, arguments: Mapping[str, Memory], used: Sequence[Name]) -> None:
        """So that no stale handle reaches a driver: what was destroyed, its other names, and all that it held."""
        if entry.family == "cuDevicePrimaryCtxReset":
            self.script.add(
                Forget(0, [], [m.name.variables[0] for m in self.made if m.name.type_name in _OF_A_CONTEXT])
            )
        paths = ["word0"] if entry.name == "close" else entry.meaning.destroys
        links = [arguments[path].links.get(0) for path in paths if path in arguments]
        ended = next((name for name in used if Ref(name.variables[0]) in links), None)
        if ended is None:
            return
        alike = [
            m
            for m in self.made
            if (m.name.type_name, m.name.in_process) == (ended.type_name, ended.in_process)
        ]
        # A handle that was retained is the same number, and has a life of its own.
        shared = [made.name for made in alike if made.effect != Effect.ACT]
        # Which handle a query gave is not known here, so what any of them holds may have ended.
        queried = {made.name for made in alike if made.effect.only_reads}
        owners = set(shared) if ended in queried else {ended} | queried
        held = {ended}
        for made in self.made:
            if (held | owners) & set(made.owners):
                held.add(made.name)
        names = [made.name for made in self.made]
        if ended.type_name == "CUcontext" and ended in names:
            held |= {name for name in names[names.index(ended) :] if name.type_name in _OF_A_CONTEXT}
        same = [name.variables[0] for name in shared] if ended in shared else []
        self.script.add(Forget(ended.variables[0], same, [name.variables[0] for name in held]))


def _lines(text: str, actor: Actor | None = None) -> list[Line]:
    return [line._replace(number=0, actor=actor) for line in Program("", "", "", text).lines()]


def _on_host(line: Line, values: Arguments) -> Iterator[int | Ref | Address]:
    match line.function, line.call.args:
        case "host", [name, size]:
            yield from (values.data("handle", [name], "memory"), values.constant(size))
        case "peek", [place, size]:
            yield from (values.number(place), values.constant(size), values.data("out", [size], "bytes"))
        case "poke", [place, ast.Call(ast.Name(form), items)]:
            data = values.data(form, items, "bytes")
            yield from (values.number(place), data, len(data.memory.data))
        case _, arguments:
            yield from map(values.number, arguments)
