"""The script that plays a recording: through a hook to the stand-in, or again on a GPU."""

import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of, library_of
from cuconform.api.profile import Profile
from cuconform.build.cache import cached, digest
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge
from cuconform.layouts.trace import Arm, Route
from cuconform.scripts.addresses import Addresses
from cuconform.scripts.encode import encode
from cuconform.scripts.modules import empty_images
from cuconform.scripts.recorded import RecordedCall
from cuconform.scripts.script import Answer, Call, Script, Step
from cuconform.scripts.sweep import generator_key
from cuconform.trace.recording import Called, Event, LookedUp, Stepped, read_events

_DEINITIALIZED = 4
_ABOUT_POINTERS = ("cuPointerGetAttribute", "cuPointerGetAttributes")


@dataclass(frozen=True)
class Replay:
    """`needs` has a resolver's name, a name, a version, flags and the entry point, for each function that is
    called; only the entry point where no resolver gave it. `results` has each step's calls and their results."""

    script: Path
    steps: list[str]
    needs: list[tuple[str, str, int, int, str]]
    results: dict[str, list[tuple[str, int]]]
    is_linked: bool

    def obstacle(self, profile: Profile) -> str:
        """Why the program would have gone another way on this driver; empty if it would not."""
        for resolver, name, version, flags, entry in self.needs:
            if entry not in profile.entry_points:
                return f"the program calls {entry}, which driver {profile.name} lacks"
            if resolver and profile.resolve(resolver, name, version, flags).entry != entry:
                return f"driver {profile.name} does not give {entry} for {name} at version {version}"
        return ""


def replay_for(recording: Path, driver: Driver) -> Replay:
    """For the stand-in. Drivers whose tables have the same names share one script."""
    key = digest(recording, generator_key(), shim().folder.name, _names_key(driver.folder))
    return _load(cached("replay", key, lambda folder: write_replay(folder, recording, driver)))


@cache
def _names_key(folder: Path) -> str:
    return digest(folder / "names")


@cache
def _load(folder: Path) -> Replay:
    return Replay(folder / "script", **json.loads((folder / "index.json").read_text()))


def is_replayed_live(call: Called) -> bool:
    """Questions about pointers change nothing and are often about host memory. The rest met a driver that was
    already shutting down."""
    return family_of(call.entry) not in _ABOUT_POINTERS and call.result != _DEINITIALIZED


def retain_first(events: Iterator[tuple[int, Event]]) -> Iterator[tuple[int, Event]]:
    """The runtime takes the primary context from an export table, makes it current, and only then retains it.
    The player has no such table, so those two calls change places."""
    held: list[tuple[int, Event]] = []
    for item in events:
        event = item[1]
        if held and isinstance(event, Called) and event.entry == "cuDevicePrimaryCtxRetain":
            yield item
        elif isinstance(event, Called) and event.entry == "cuCtxSetCurrent":
            yield from held
            held = [item]
            continue
        else:
            held.append(item)
        yield from held
        held = []
    yield from held


def write_replay(folder: Path, recording: Path, driver: Driver) -> Replay:
    writer = _Writer(recording, driver)
    for number, event in retain_first(enumerate(read_events(recording))):
        try:
            if isinstance(event, Stepped):
                writer.step(event.name)
            elif isinstance(event, LookedUp):
                writer.lookup(event)
            elif library_of(event.entry) == "driver":
                writer.call(event, number)
        except (struct.error, IndexError, StopIteration, OverflowError) as error:
            raise CannotJudge(f"{recording}: line {number + 2}: its arguments do not fit the call") from error
    (folder / "script").write_bytes(encode(writer.script, driver.names))
    index = {
        "steps": writer.steps,
        "needs": list(writer.needs),
        "results": writer.results,
        "is_linked": writer.is_linked,
    }
    (folder / "index.json").write_text(json.dumps(index))
    return Replay(folder / "script", **index)  # type: ignore[arg-type]


class _Writer:
    def __init__(self, recording: Path, driver: Driver) -> None:
        self.recording, self.live = recording, driver.is_live
        self.names = frozenset(driver.names)
        try:
            self.images = {} if self.live else empty_images(read_events(recording))
        except (struct.error, IndexError) as error:
            raise CannotJudge(
                f"{recording}: a module's or a launch's arguments do not fit the call"
            ) from error
        self.script, self.addresses = Script(), Addresses()
        self.script.begin()
        self.handle = 0
        self.lookups: list[tuple[LookedUp, int]] = []
        self.steps: list[str] = []
        self.needs: dict[tuple[str, str, int, int, str], None] = {}
        self.results: dict[str, list[tuple[str, int]]] = {}
        self.is_linked = False

    def step(self, name: str) -> None:
        self.steps.append(name)
        self.script.add(Step(name))

    def lookup(self, lookup: LookedUp) -> None:
        variable = 0
        if library_of(lookup.name) == "driver" and (lookup.route > Route.NOPLT or lookup.name in self.names):
            self.handle = self.handle or self.script.open("libcuda.so.1")
            self.is_linked |= lookup.route <= Route.NOPLT or lookup.route in (Route.DEFAULT, Route.NEXT)
            source = self.lookups[lookup.via - 1][1] if lookup.via else self.handle
            if source:
                variable = self.script.lookup(Route(lookup.route), lookup.name, source, *lookup[4:7])
        self.lookups.append((lookup, variable))

    def _need(self, lookup: LookedUp) -> None:
        via = self.lookups[lookup.via - 1][0] if lookup.via else None
        if via:
            self._need(via)
        self.needs[via.entry if via else "", lookup.name, lookup.version, lookup.flags, lookup.entry] = None

    def call(self, call: Called, number: int) -> None:
        lookup, function = self.lookups[call.lookup - 1]
        self._need(lookup)
        if call.entry not in self.names or not function:
            return  # no driver that this table is for has it, which `obstacle` says
        if self.live and not is_replayed_live(call):
            return
        recorded = RecordedCall(call, self.addresses, self.images.get(number))
        answer = Answer()
        if self.live:
            self._refuse_if_impossible(recorded, number)
        else:
            mode = (
                Arm.ALWAYS
                if call.result or recorded.unmapped or recorded.lacks_a_field
                else Arm.IF_UNMODELLED
            )
            answer = Answer(mode, call.result, recorded.scripted_outputs())
        recorded.keep_outputs(self.script)
        self.script.add(Call(function, call.entry, recorded.arguments, answer=answer))
        self.results.setdefault(self.steps[-1] if self.steps else "start", []).append(
            (call.entry, call.result)
        )

    def _refuse_if_impossible(self, recorded: RecordedCall, number: int) -> None:
        entry = recorded.call.entry
        if recorded.unmapped:
            reason = f"its {recorded.unmapped[0]} is a handle or address that no recorded call made"
        elif recorded.lost:
            reason = f"the recording does not hold {recorded.lost[0]}"
        elif catalogue().entry(entry).meaning.external:
            reason = "the host or another process can change that memory with no call"
        else:
            return
        raise CannotJudge(f"{self.recording}: line {number + 2}: cannot replay {entry}: {reason}")
