"""The script that plays a recording: through a hook to the stand-in, or again on a GPU."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cuconform.api.names import library_of
from cuconform.api.profile import Profile
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.cache.entries import cached, digest
from cuconform.errors import CannotJudge
from cuconform.files import cached_while_unchanged
from cuconform.layouts.script import Actor
from cuconform.layouts.trace import Arm
from cuconform.program.exact import Exact
from cuconform.program.recorded.pieces import Need, Piece, Pieces
from cuconform.program.recorded.preludes import prelude, start_up, use_of
from cuconform.program.sweep import generator_key
from cuconform.scripts.encode import encode
from cuconform.scripts.script import Call, Spawn, Step
from cuconform.trace import events, recording
from cuconform.trace.steps import START


class Played(NamedTuple):
    """One call, with its recorded result. `is_told` says that the stand-in is told its answer, though it succeeded."""

    block: int
    line: int
    step: str
    entry: str
    result: int
    is_told: bool


@dataclass(frozen=True)
class Replay:
    """Each of its `blocks` is one event. `spans` has each step's first block and its end, and `preludes` the earlier
    blocks that the step needs."""

    script: Path
    blocks: int
    spans: dict[str, tuple[int, int]]
    preludes: dict[str, list[int]]
    needs: list[Need]
    calls: list[Played]
    linked: list[str]
    starts_afresh: bool

    @property
    def steps(self) -> list[str]:
        return list(self.spans)

    def obstacle(self, driver: Driver) -> str:
        """Why the program would have gone another way on this driver; empty if it would not."""
        profile: Profile = driver.profile
        for resolver, name, version, flags, entry in self.needs:
            if entry not in driver.exports(library_of(entry)):
                return f"the program calls {entry}, which this driver lacks"
            if resolver and profile.resolve(resolver, name, version, flags).entry != entry:
                return f"driver {profile.name} does not give {entry} for {name} at version {version}"
        return ""

    def arguments(self, step: str = "") -> list[str]:
        """For the player: the whole, or one step by itself."""
        first, end = self.spans[step] if step else (0, self.blocks)
        before = map(str, self.preludes[step] if step else ())
        return [str(self.script), *["--afresh"] * self.starts_afresh, *before, f"{first}:{end}"]

    def results(self, step: str = "") -> dict[str, list[tuple[str, int]]]:
        """The calls that those arguments make, by the step that they are then in."""
        if not step:
            return self._all_results
        before, span = set(self.preludes[step]), range(*self.spans[step])
        early = (call._replace(step=START) for call in self.calls if call.block in before)
        return _by_step([*early, *(call for call in self.calls if call.block in span)])

    @cached_property
    def _all_results(self) -> dict[str, list[tuple[str, int]]]:
        return _by_step(self.calls)


def _by_step(calls: list[Played]) -> dict[str, list[tuple[str, int]]]:
    found: dict[str, list[tuple[str, int]]] = {}
    for call in calls:
        found.setdefault(call.step, []).append((call.entry, call.result))
    return found


def replay_for(path: Path, driver: Driver) -> Replay:
    """For the stand-in. Drivers whose tables have the same names share one script."""
    key = digest(_content_key(path), _code_key(), _names_key(driver.folder))
    return _load(cached("replay", key, lambda folder: write_replay(folder, path, driver, exactly=False)))


_content_key = cached_while_unchanged(digest)


@cache
def _code_key() -> str:
    return digest(generator_key(), shim().folder.name, Path(events.__file__), Path(recording.__file__))


@cache
def _names_key(folder: Path) -> str:
    return digest(folder / "names")


@cache
def _load(folder: Path) -> Replay:
    index = json.loads((folder / "index.json").read_text())
    index |= {"needs": [Need(*n) for n in index["needs"]], "calls": list(map(Played._make, index["calls"]))}
    return Replay(folder / "script", **index)


def write_replay(folder: Path, path: Path, driver: Driver, exactly: bool) -> Replay:
    """With `exactly`, as a GPU needs it: with the recorded code, and with no answer told."""
    source = Pieces(path, frozenset(driver.names), exactly)
    exact, pieces = Exact(), list[Piece]()
    for piece in source:
        if exactly and piece.call and piece.flaw:
            raise CannotJudge(f"{path}: line {piece.line}: cannot replay {piece.call.entry}: {piece.flaw}")
        pieces.append(piece.lowered(exact))
    spans, uses, first = _spans(pieces), [use_of(piece) for piece in pieces], start_up(pieces)
    spawns = (operation for piece in pieces for operation in piece.operations if isinstance(operation, Spawn))
    index = {
        "blocks": len(pieces),
        "spans": spans,
        "preludes": {step: prelude(uses, range(*span), first) for step, span in spans.items()},
        "needs": list(source.needs),
        "calls": _calls(pieces),
        "linked": sorted(source.linked),
        "starts_afresh": any(spawn.kind == Actor.AFRESH for spawn in spawns),
    }
    (folder / "script").write_bytes(encode(exact.script, driver.names))
    (folder / "index.json").write_text(json.dumps(index))
    return _load.__wrapped__(folder)


def _spans(pieces: Sequence[Piece]) -> dict[str, tuple[int, int]]:
    starts = [(o.name, n) for n, piece in enumerate(pieces) for o in piece.operations if isinstance(o, Step)]
    return {name: (first, end) for (name, first), (_, end) in pairwise([*starts, ("", len(pieces))])}


def _calls(pieces: Sequence[Piece]) -> list[Played]:
    calls, step = [], START
    for block, piece in enumerate(pieces):
        last = piece.operations[-1]
        step = last.name if isinstance(last, Step) else step
        if piece.call and isinstance(last, Call):
            is_told = last.answer.mode == Arm.ALWAYS and not piece.call.result
            calls.append(Played(block, piece.line, step, piece.call.entry, piece.call.result, is_told))
    return calls
