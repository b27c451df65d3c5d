"""Playing a recording in a fresh process, and comparing what came back with what was recorded."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Effect
from cuconform.api.structs import leaves_of
from cuconform.build.driver import Driver
from cuconform.errors import CannotJudge
from cuconform.execute.process import witnessed
from cuconform.inputs.manifest import Manifest
from cuconform.layouts.trace import Option
from cuconform.program.recorded.pieces import in_playing_order, is_played
from cuconform.program.recorded.replay import write_replay
from cuconform.runner.replays import replay_job
from cuconform.scratch import scratch_folder
from cuconform.trace.events import HOST, Called, events_of
from cuconform.trace.file import read_records
from cuconform.trace.format import Call, Record
from cuconform.trace.recording import read_events, read_origin

# Where Linux maps a device's memory. A kernel can make such an address, by malloc, with no call that shows it.
_ADDRESSES = range(0x7000_0000_0000, 0x8000_0000_0000)
_SMALL_HANDLES = ("cuTexObjectCreate", "cuSurfObjectCreate")


@dataclass
class Comparison:
    """`moved` counts the allocations that got another address than the recorded one. `told` counts the calls that the
    stand-in could not make, and was told the answers of."""

    calls: int = 0
    copies: int = 0
    bytes: int = 0
    allocations: int = 0
    moved: int = 0
    addresses: int = 0
    told: Counter[str] = field(default_factory=Counter)
    differences: list[str] = field(default_factory=list)


def _rows(call: Called, data: bytes) -> bytes:
    """The bytes that a 2D or 3D copy wrote, without the gaps between its rows."""
    argument = layout_of(call.entry).arguments[0]
    if not argument.role:
        return data
    raw = call.inputs[argument.name].data
    at = {
        leaf.path[1:]: int.from_bytes(raw[leaf.offset : leaf.offset + 8], "little")
        for leaf in leaves_of(argument.type.to)
    }
    slices = ((at.get("dstZ", 0) + z) * at.get("dstHeight", 0) for z in range(at.get("Depth", 1)))
    starts = (
        (first + at["dstY"] + y) * at["dstPitch"] + at["dstXInBytes"]
        for first in slices
        for y in range(at["Height"])
    )
    return b"".join(data[start : start + at["WidthInBytes"]] for start in starts)


def _copied_to_host(call: Called) -> bytes | None:
    is_copy = catalogue().entry(call.entry).capability == "copy"
    buffers = [a.name for a in layout_of(call.entry).arguments if is_copy and a.element == 1]
    for path, held in call.outputs.items():
        if path.endswith(HOST):
            return _rows(call, held.data)
        if path in buffers:
            return held.data
    return None


def _first_difference(old: bytes, new: bytes, comparison: Comparison) -> int | None:
    for at in range(0, max(len(old), len(new)), 8) if old != new else ():
        one, two = old[at : at + 8], new[at : at + 8]
        if one != two:
            if not all(int.from_bytes(word, "little") in _ADDRESSES for word in (one, two)):
                return at
            comparison.addresses += 1
    return None


def _compare(line: int, old: Called, new: Called, comparison: Comparison, with_bytes: bool) -> None:
    comparison.calls += 1
    entry = catalogue().entry(old.entry)
    where = f"line {line}: {old.entry}"
    may_vary = (
        "result" in entry.meaning.varies and entry.effect != Effect.POLL
    )  # a replay waits as the program did
    if old.entry != new.entry or (old.result != new.result and not may_vary):
        comparison.differences.append(f"{where} gave {old.result}; now {new.entry} gave {new.result}")
    elif entry.capability == "allocate" and not old.result:
        comparison.allocations += 1
        comparison.moved += old.output(0) != new.output(0)
    elif with_bytes and old.entry in _SMALL_HANDLES and old.output(0) != new.output(0):
        comparison.differences.append(
            f"{where} gave another handle, which cannot be found in kernels' parameters"
        )
    elif with_bytes and (recorded := _copied_to_host(old)) is not None:
        comparison.copies += 1
        comparison.bytes += len(recorded)
        if (at := _first_difference(recorded, _copied_to_host(new) or b"", comparison)) is not None:
            comparison.differences.append(
                f"{where} copied other bytes to the host, from byte {at} of {len(recorded)}"
            )


def _programs_own(records: Iterable[Record]) -> Iterator[Record]:
    """A hook may call the driver's exports as a program does, but inside the program's call."""
    return (record for record in records if not (isinstance(record, Call) and record.parent))


def _played_calls(recording: Path, live: bool) -> Iterator[tuple[int, Called]]:
    events = in_playing_order(read_events(recording))
    return ((line, event) for line, event in events if isinstance(event, Called) and is_played(event, live))


def play_again(
    recording: Path, driver: Driver, hook: Manifest | None = None, exactly: bool = False
) -> Comparison:
    """On a GPU this runs the recording's device code. The stand-in runs none, so only results are compared, unless it is
    to play `exactly` as a GPU would."""
    exactly = exactly or driver.is_live
    if exactly and not read_origin(recording).whole:
        raise CannotJudge(
            f"{recording}: it holds no device code, so it plays on the stand-in only: add --driver 580"
        )
    comparison = Comparison()
    with scratch_folder() as folder:
        replay = write_replay(folder, recording, driver, exactly)
        if obstacle := replay.obstacle(driver):
            raise CannotJudge(f"{recording}: cannot replay: {obstacle}")
        comparison.told.update(call.entry for call in replay.calls if call.is_told)
        options = Option.PAYLOAD if exactly else Option(0)
        job = replace(replay_job(replay, driver, hook), options=options, trace_limit=16 << 30)
        with witnessed(job) as finished:
            events = events_of(lambda: _programs_own(read_records(finished.trace, driver.names)), whole=True)
            played = (event for event in events if isinstance(event, Called))
            for line, old in _played_calls(recording, exactly):
                if (new := next(played, None)) is None:
                    comparison.differences.append(
                        f"line {line}: {old.entry} was not reached: the player {finished.ending}"
                    )
                    break
                _compare(line, old, new, comparison, exactly)
                if old.entry != new.entry:
                    break
    return comparison
