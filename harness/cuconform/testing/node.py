"""A test's node and its processes. Each method adds lines to one program, which is played when a result is read."""

import os
import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from cuconform.api.catalogue import catalogue
from cuconform.execute import node as machines
from cuconform.inputs.manifest import VARIANT, Manifest, load_manifest, parse_size
from cuconform.inputs.yamlfile import suggest
from cuconform.judge.invariants.controls import shares_in
from cuconform.layouts.script import MEASURE
from cuconform.program.generate import controls
from cuconform.situation import situation_of
from cuconform.testing.play import Played, play, session_for
from cuconform.testing.results import Result, Shown, arguments_of

_LONGEST_FILE = 1 << 16
_MOMENT = "sleep(50)"  # for a process to get as far as it can


def _bytes_in(size: int | str) -> int:
    if (found := parse_size(str(size))) is None:
        raise ValueError(f"{size!r} is not a size such as 2GiB")
    return found


class Work:
    """A process that keeps the device busy."""

    def __init__(self, shown: Callable[[], Shown]) -> None:
        self._shown = shown

    @property
    def shares(self) -> list[float]:
        """For each second, the percentage of the device's time that it got."""
        return shares_in([self._shown()[1]["milliseconds"][1]])

    @property
    def share(self) -> float:
        """The same over the second half of the time."""
        later = self.shares[len(self.shares) // 2 :]
        return sum(later) / len(later)


class Process:
    """A hooked process, or a thread of the main one. Each function of the driver, NVML and the runtime is a method."""

    def __init__(self, node: "Node", kind: str, number: int, settings: Manifest) -> None:
        self._node, self._kind, self._number, self._settings = node, kind, number, settings

    def _say(self, text: str, waits: bool = True) -> Callable[[], Shown]:
        """While a call is held, nothing is waited for: it may need a lock that the held call has."""
        node, waits = self._node, waits and not self._node._is_holding
        who = f"with {self._kind}({self._number}{'' if waits else ', wait=False'}): " * bool(self._number)
        shown = node._add(who + text)
        if node._is_holding:
            node._add(_MOMENT)
        return shown

    def __getattr__(self, name: str) -> Callable[..., Result]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in catalogue().entries:
            raise AttributeError(
                f"no API function {name!r}; {suggest(name, sorted(catalogue().entries))[:200]}"
            )
        return partial(self.call, name)

    def call(
        self, function: str, /, *, fail: int = 0, hold: int | None = None, **arguments: object
    ) -> Result:
        """With `fail`, the driver answers with that code. With `hold`, the call stops until `Node.release`: just
        before the driver does it (0), or after the hook's nth driver call."""
        texts, handles = arguments_of(function, arguments, f"r{len(self._node._lines)}")
        texts += [*[f"fail={fail}"] * bool(fail), *[f"hold={hold}"] * (hold is not None)]
        if hold is not None and (self._node._is_holding or not self._number):
            raise ValueError("one call at a time can be held, and not one of the main thread")
        self._node._is_holding |= hold is not None
        return Result(function, handles, self._say(f"{function}({', '.join(texts)})"))

    def export(self, name: str, *arguments: int | str | None) -> int:
        """Calls a function of the hook's own, with up to four arguments, and gives the `int` that it returns."""
        if len(arguments) > 4:
            raise ValueError("an export takes at most four arguments")
        self._node._forget_limit()
        code, outputs = self._say(controls.export_line(name, arguments))()
        if code:
            raise AttributeError(f"the hook does not export {name}")
        return int.from_bytes(outputs["value"][1][:4], "little", signed=True)

    def act(self, name: str) -> None:
        """Does one of the manifest's `actions`."""
        node, actions = self._node, {action.name: action for action in self._settings.actions}
        if name not in actions:
            raise ValueError(f"the manifest has no action {name!r}; it has {', '.join(actions) or 'none'}")
        self._say("; ".join(controls.action_lines(actions[name], self._settings, node._limit)))
        node._limit = actions[name].memory_limit or node._limit

    def send_signal(self, number: signal.Signals) -> None:
        self._node._forget_limit()
        self._say(f"signal({int(number)})")

    def room(self) -> int:
        """How many more bytes the hook would grant on the current device, to 2 MiB."""
        if not self._settings.memory_limit:
            raise ValueError("room() needs `memory_limit` in the manifest")
        code, outputs = self._say("room()")()
        if code:
            raise ValueError("room() needs a current context")
        return int(MEASURE.reader("granted").unpack_from(outputs["measure"][1])[0])

    def held(self) -> int:
        """How many bytes the current device really holds, for all processes and with their contexts."""
        return int.from_bytes(self._say("held()")()[1]["value"][1], "little")

    def work(self, seconds: int) -> Work:
        """Launches kernels without a break, while the test goes on."""
        ready, work = controls.work_lines(len(self._node._lines), seconds, 0)
        self._say(ready)
        return Work(self._say(work, waits=False))

    def kill(self) -> None:
        self._end("kill")

    def exit(self) -> None:
        self._end("quit")

    def _end(self, verb: str) -> None:
        if self._kind != "process" or not self._number:
            raise ValueError("only a process from Node.process can be ended")
        self._node._add(f"{verb}({self._number})")
        self._node._is_holding = False


class Node:
    """A simulated machine with the hook loaded in every process."""

    def __init__(
        self,
        hook: Path,
        devices: Sequence[int | str],
        driver: str,
        known: Sequence[str],
        situation: Mapping[str, str],
    ) -> None:
        self._session = session_for(hook, driver, (hook, *load_manifest(hook).all_libraries))
        self._hook, self._known = self._session.hook, known
        sizes = tuple(map(_bytes_in, devices))
        self._machine = machines.Node(sizes, tuple(range(len(sizes)))) if sizes else None
        self._lines = [situation_of(situation).text or "sleep(0)"]
        self._starts: list[int] = []  # the lines that start a process; the limit is measured after them
        self._played: dict[tuple[str, ...], Played] = {}
        self._actors, self._limit = 0, self._hook.memory_limit
        self._is_holding = self._is_troubled = False

    def _add(self, line: str) -> Callable[[], Shown]:
        self._lines.append(line)
        return partial(self._shown, len(self._lines))

    def _play(self, measures: bool = False) -> Played:
        """To measure the limit takes all of it for a moment. So that is done in a play of its own, whose results the
        test never sees."""
        starts = self._starts * measures
        lines = (
            *(line + "; room()" * (number in starts) for number, line in enumerate(self._lines)),
            "join()",
        )
        if lines not in self._played:
            self._played = {old: each for old, each in self._played.items() if len(old) == len(lines)}
            only_deaths = self._is_troubled or starts != self._starts
            self._played[lines] = play(self._session, self._machine, lines, self._known, only_deaths)
        return self._played[lines]

    def _shown(self, line: int) -> Shown:
        __tracebackhide__ = True
        self.check()
        if line not in (shown := self._play().shown):
            pytest.fail(f"the call was not made, since what it needs has failed: {self._lines[line - 1]}")
        return shown[line]

    def _forget_limit(self) -> None:
        """A control that the manifest does not describe may change anything."""
        self._add("limit_is(0)")
        self._limit = 0

    def _started(self, process: Process, start: bool) -> Process:
        if start:
            self._starts += [len(self._lines)] * bool(self._limit)
            process._say(controls.JOIN.format(f"context{len(self._lines)}"))
        return process

    def process(
        self, variant: str = "", environment: Mapping[str, str] | None = None, start: bool = True
    ) -> Process:
        """A new process. Unless `start` is false, it has called cuInit and has device 0's primary context."""
        if variant and variant not in self._hook.variants:
            raise ValueError(
                f"the manifest has no variant {variant!r}; it has {', '.join(self._hook.variants) or 'none'}"
            )
        settings = self._hook.variants[variant] if variant else self._hook
        settings = replace(settings, environment={**settings.environment, **(environment or {})})
        if environment or settings.memory_limits != self._hook.memory_limits:
            self._forget_limit()
        self._actors += 1
        self._lines += controls.process_lines(
            self._actors, self._hook.environment, settings.environment, self._hook
        )
        return self._started(Process(self, "process", self._actors, settings), start)

    def thread(self) -> Process:
        """A new thread of the main process, in device 0's primary context."""
        self._actors += 1
        return self._started(Process(self, "thread", self._actors, self._hook), True)

    def write_file(self, path: str, text: str) -> None:
        """For a file in `${scratch}`, or under the manifest's `files`."""
        place = os.path.normpath(controls.in_place(path, self._hook))
        is_private = any(Path(place).is_relative_to(file.place) for file in self._hook.files)
        if not is_private and place.startswith(("/", "..")):
            raise ValueError(f"{path} is neither in ${{scratch}} nor under the manifest's `files`")
        self._forget_limit()
        self._add(f"write_file({place!r}, {text!r})")

    def read_file(self, path: str) -> str:
        """Its first 64 KiB, up to any zero byte."""
        code, outputs = self._add(f"read_file({controls.in_place(path, self._hook)!r}, {_LONGEST_FILE})")()
        if code:
            raise OSError(code, os.strerror(code), path)
        return outputs["text"][1].partition(b"\0")[0].decode(errors="replace")

    def fail_own_calls(self, function: str, times: int = 1, skip: int = 0) -> None:
        """Fails calls of this function that the hook makes for itself, in any process, from now on."""
        if function not in catalogue().entries:
            raise ValueError(f"no API function {function!r}")
        self._is_troubled = True
        self._add(f"fail_own({function!r}, {skip}, {times})")

    def release(self) -> None:
        """Lets a held call go on, and waits until every process has finished what it was given."""
        self._is_holding = False
        self._add("join()")

    def sleep(self, seconds: float) -> None:
        """In simulated time."""
        self._add(f"rest({round(seconds)})" if seconds >= 10 else f"sleep({round(1000 * seconds)})")

    @property
    def output(self) -> str:
        """What the processes have printed so far."""
        return self._play().output

    @property
    def timeline(self) -> str:
        return "\n".join(self._play().timeline)

    def check(self) -> None:
        """Fails the test if the hook has broken an invariant. Reading a result does this, and so does the test's end."""
        __tracebackhide__ = True
        for check in (self._play(measures=True).errors or self._play().errors)[:1]:
            assert check.detail
            said = f"expected: {check.detail.expected}\nactual: {check.detail.actual}"
            pytest.fail("\n".join((check.finding, said, *check.detail.timeline)), pytrace=False)


class NodeFactory:
    """What the fixture gives. A hook's path is taken from the test's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.nodes = folder, list[Node]()

    def __call__(
        self, hook: str | os.PathLike[str] = "hook.yaml", *, devices: Sequence[int | str] = (), driver: str = "580",
        variant: str = "", known: Sequence[str] = (), **situation: str,
    ) -> Node:  # fmt: skip
        """`devices` are their sizes. `known` are parts of the ids of findings that are not to fail the test."""
        column = driver + f"{VARIANT}{variant}" * bool(variant)
        self.nodes.append(node := Node(self._folder / hook, devices, column, known, situation))
        return node
