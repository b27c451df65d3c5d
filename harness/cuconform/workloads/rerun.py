"""Playing a recording in a fresh process, and comparing what came back with what was recorded."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.names import library_of
from cuconform.api.structs import leaves_of
from cuconform.build.driver import Driver
from cuconform.errors import CannotJudge
from cuconform.execute.process import witnessed
from cuconform.layouts.trace import Option, Part
from cuconform.runner.programs import replay_job
from cuconform.scripts.modules import output_of
from cuconform.scripts.replay import is_replayed_live, retain_first, write_replay
from cuconform.trace.file import read_records
from cuconform.trace.recording import Called, events_of, read_events, read_origin

# Where Linux maps a device's memory. A kernel can make such an address, by malloc, with no call that shows it.
_ADDRESSES = range(0x7000_0000_0000, 0x8000_0000_0000)
_SMALL_HANDLES = ("cuTexObjectCreate", "cuSurfObjectCreate")


@dataclass
class Comparison:
    """`moved` counts the allocations that got another address than the recorded one."""

    calls: int = 0
    copies: int = 0
    bytes: int = 0
    allocations: int = 0
    moved: int = 0
    addresses: int = 0
    differences: list[str] = field(default_factory=list)


def _rows(call: Called, data: bytes) -> bytes:
    """The bytes that a 2D or 3D copy wrote, without the gaps between its rows."""
    argument = layout_of(call.entry).arguments[0]
    if not argument.role:
        return data
    raw = call.inputs[0].data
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
    words = [a.word for a in layout_of(call.entry).arguments if is_copy and a.element == 1]
    for blob in call.outputs:
        if blob.part == Part.HOST_DATA:
            return _rows(call, blob.data)
        if blob.word in words:
            return blob.data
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
    where = f"line {line}: {old.entry}"
    if (old.entry, old.result) != (new.entry, new.result):
        comparison.differences.append(f"{where} gave {old.result}; now {new.entry} gave {new.result}")
    elif catalogue().entry(old.entry).capability == "allocate" and not old.result:
        comparison.allocations += 1
        comparison.moved += output_of(old, 0) != output_of(new, 0)
    elif with_bytes and old.entry in _SMALL_HANDLES and output_of(old, 0) != output_of(new, 0):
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


def _driver_calls(recording: Path, live: bool) -> Iterator[tuple[int, Called]]:
    for number, event in retain_first(enumerate(read_events(recording))):
        if (
            isinstance(event, Called)
            and library_of(event.entry) == "driver"
            and (not live or is_replayed_live(event))
        ):
            yield number + 2, event


def play_again(recording: Path, driver: Driver) -> Comparison:
    """On a GPU this runs the recording's device code. The stand-in runs none, so only results are compared."""
    if driver.is_live and not read_origin(recording).whole:
        raise CannotJudge(
            f"{recording}: it holds no device code, so it plays on the stand-in only: add --driver 580"
        )
    comparison = Comparison()
    with tempfile.TemporaryDirectory(prefix="cuconform-") as folder:
        replay = write_replay(Path(folder), recording, driver)
        if obstacle := replay.obstacle(driver.profile):
            raise CannotJudge(f"{recording}: cannot replay: {obstacle}")
        options = Option.PAYLOAD if driver.is_live else Option(0)
        job = replace(replay_job(replay, driver, None), options=options, trace_limit=16 << 30)
        with witnessed(job) as finished:
            events = events_of(read_records(finished.trace, driver.names), whole=True)
            played = (event for event in events if isinstance(event, Called))
            for line, old in _driver_calls(recording, driver.is_live):
                if (new := next(played, None)) is None:
                    comparison.differences.append(
                        f"line {line}: {old.entry} was not reached: the player {finished.ending}"
                    )
                    break
                _compare(line, old, new, comparison, driver.is_live)
                if old.entry != new.entry:
                    break
    return comparison
