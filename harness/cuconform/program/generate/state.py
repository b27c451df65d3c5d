"""What a random program holds so far, and how it keeps its work in order."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from cuconform.api.catalogue import catalogue

_Item = TypeVar("_Item")
LEGACY, PER_THREAD = "1", "2"
WINDOW = 1024  # the bytes at a buffer's start that are filled, and so may be read


@dataclass(eq=False)
class Buffer:
    """`stream` touched it last. `free` are the lines that end it, where {stream} is one that may touch it.
    One that `is_ordered` is a pool's or a graph's."""

    name: str
    stream: str
    free: Sequence[str]
    on_host: bool = False
    is_ordered: bool = False


@dataclass(eq=False)
class Executable:
    name: str
    graph: str
    buffers: list[Buffer]
    kernels: list[str] = field(default_factory=list)


class State:
    def __init__(self, seed: int, is_for_hooks: bool = False) -> None:
        self.chance, self.is_for_hooks = random.Random(seed), is_for_hooks
        self.lines: list[str] = []
        self.buffers: list[Buffer] = []
        self.streams: list[str] = []
        self.pools: list[str] = []
        self.executables: list[Executable] = []
        self.kernels: dict[str, str] = {}
        self.captured: list[Buffer] | None = None  # what the graph that is being made touches
        self.foreign: set[str] = set()  # lines about objects that have ended with another context
        self._names = 0

    def say(self, *lines: str) -> None:
        self.lines += lines

    def play(self, moves: "Moves") -> None:
        self.chance.choices(list(moves), list(moves.values()))[0](self)

    def apart(self) -> "State":
        """One that holds nothing, and whose names are its own."""
        other = State(self.chance.getrandbits(30), self.is_for_hooks)
        other._names, self._names = self._names, self._names + 1000
        return other

    def name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def pick(self, *choices: _Item) -> _Item:
        return self.chance.choice(choices)

    def maybe(self, share: float = 0.5) -> bool:
        return self.chance.random() < share

    def constant(self, enum: str, last: str = "") -> str:
        """One of an enum's constants in the catalogue, up to the one whose name ends in `last`."""
        names = [name for name, _ in catalogue().type(enum).values if not name.endswith("_MAX")]
        end = next(index for index, name in enumerate(names) if name.endswith(last)) + 1 if last else None
        return self.pick(*names[:end])

    def form(self, name: str, stream: str) -> tuple[str, str]:
        """An entry point, or its per-thread form, with the handle by which that names the stream."""
        members = catalogue().families[catalogue().entry(name).family]
        per_thread = [
            entry.name for entry in members if entry.per_thread and entry.name.startswith(f"{name}_pt")
        ]
        if stream == PER_THREAD and per_thread and self.maybe():
            return per_thread[0], "0"
        return name, "0" if stream == LEGACY and self.maybe(0.8) else stream

    def on(self, stream: str, name: str, arguments: str) -> None:
        """A call whose arguments name the stream as {}."""
        entry, handle = self.form(name, stream)
        self.say(f"{entry}({arguments.replace('{}', handle)})")

    def stream(self) -> str:
        if len(self.streams) < 3 and self.maybe(0.3):
            return self.new_stream()
        return self.pick(LEGACY, PER_THREAD, *self.streams, *self.streams)

    def new_stream(self) -> str:
        self.streams.append(name := self.name("s"))
        flags, priority = self.pick(0, 1), self.chance.randint(-7, 2)
        self.say(
            self.pick(
                f"cuStreamCreate({name}, {flags})", f"cuStreamCreateWithPriority({name}, {flags}, {priority})"
            )
        )
        return name

    def follow(self, earlier: str, later: str) -> None:
        self.say(f"cuEventCreate({(event := self.name('e'))}, {self.pick(0, 1, 2, 3)})")
        self.on(earlier, "cuEventRecord", f"{event}, {{}}")
        self.on(later, "cuStreamWaitEvent", f"{{}}, {event}, 0")
        if self.maybe():
            self.say(f"cuEventDestroy_v2({event})")

    def touch(self, stream: str, *buffers: Buffer) -> None:
        """Order this stream after all earlier work on the buffers."""
        if self.captured is not None:
            self.captured += buffers
            return
        for earlier in sorted({buffer.stream for buffer in buffers} - {stream}):
            if self.maybe(0.7):
                self.follow(earlier, stream)
            else:
                self.on(earlier, "cuStreamSynchronize", "{}")
        for buffer in buffers:
            buffer.stream = stream

    def add(self, buffer: Buffer) -> Buffer:
        self.on(
            buffer.stream, "cuMemsetD8Async", f"{buffer.name}, {self.chance.randrange(256)}, {WINDOW}, {{}}"
        )
        self.buffers.append(buffer)
        return buffer

    def buffer(self, other_than: Buffer | None = None) -> Buffer:
        """A device buffer. During a capture there are two already."""
        usable = [buffer for buffer in self.buffers if not buffer.on_host and buffer is not other_than]
        if usable:
            return self.pick(*usable)
        self.say(f"cuMemAlloc_v2({(name := self.name('m'))}, {self.size()})")
        return self.add(Buffer(name, self.stream(), [f"cuMemFree_v2({name})"]))

    def size(self) -> int:
        return WINDOW + self.pick(
            0, self.chance.randrange(1 << self.chance.randint(4, 27)), self.chance.randint(1, 64) << 18
        )

    def kernel(self, name: str) -> str:
        """By way of a module or of a library."""
        if name not in self.kernels:
            holder, function = self.name("code"), self.kernels.setdefault(name, self.name("f"))
            if self.maybe():
                self.say(
                    f"cuModuleLoadData({holder}, MODULE)",
                    f'cuModuleGetFunction({function}, {holder}, "{name}")',
                )
            else:
                self.say(
                    f"cuLibraryLoadData({holder}, MODULE, None, None, 0, None, None, 0)",
                    f'cuLibraryGetKernel({holder}k, {holder}, "{name}")',
                    f"cuKernelGetFunction({function}, {holder}k)",
                )
        return self.kernels[name]


Moves = dict[Callable[[State], object], int]  # each with its weight
