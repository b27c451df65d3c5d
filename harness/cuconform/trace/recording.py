"""Recordings: what a program looked up and called, kept apart from any one driver's table.

The file is gzip-compressed JSON lines: the origin, then one event a line, then an end mark.
"""

import base64
import gzip
import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Role
from cuconform.api.names import library_of
from cuconform.errors import CannotJudge
from cuconform.files import replacing
from cuconform.layouts.trace import BlobState, MarkKind, Part, Route
from cuconform.trace.format import Blob, Call, Lookup, Mark, Record, unpack_blobs
from cuconform.trace.steps import EXIT

FORMAT = 1
SUFFIX = ".cucorec"
MOST_LINE_BYTES = 384 << 20
MOST_BYTES = 2 << 30  # decompressed
MOST_EXPANSION = 400  # past the first 64 MiB; a file of repeated bytes would otherwise take long to refuse


@dataclass(frozen=True)
class Origin:
    """`source` is a hash of the program's source. `whole` says that code images and copied data are kept."""

    program: str
    driver: str
    device: str
    toolkit: str = ""
    source: str = ""
    whole: bool = False


class Stepped(NamedTuple):
    name: str


class LookedUp(NamedTuple):
    """`via` is the number of the lookup that gave the resolver; lookups are numbered from 1."""

    route: int
    name: str
    entry: str
    via: int
    version: int
    flags: int
    with_status: bool
    caller: str


class Called(NamedTuple):
    """`within` is the runtime function that made the call, where the runtime was a shared library."""

    entry: str
    lookup: int
    result: int
    words: tuple[int, ...]
    inputs: tuple[Blob, ...]
    outputs: tuple[Blob, ...]
    thread: int
    within: str


Event = Stepped | LookedUp | Called


def events_of(records: Iterable[Record], whole: bool) -> Iterator[Event]:
    """The first process's view from above. Unless `whole`, no code image is kept, nor the card's UUID."""
    numbers: dict[Lookup, int] = {}
    threads: dict[int, int] = {}
    runtime_calls: dict[int, Call] = {}  # the latest on each thread
    process = 0
    for record in records:
        if isinstance(record, Mark) and record.kind == MarkKind.STEP:
            yield Stepped(record.text)
        elif isinstance(record, Mark) and record.kind == MarkKind.END:
            yield Stepped(EXIT)
        elif (
            isinstance(record, Lookup)
            and record.route <= Route.RESOLVER
            and library_of(record.name) != "nvml"
        ):
            numbers[record] = len(numbers) + 1
            via, caller = numbers.get(record.via, 0) if record.via else 0, os.path.basename(record.caller)
            yield LookedUp(
                record.route,
                record.name,
                record.entry,
                via,
                record.version,
                record.flags,
                bool(record.status),
                caller,
            )
        elif isinstance(record, Call) and not record.below and record.returned and record.lookup in numbers:
            if library_of(record.entry) == "driver" and record.pid != (process := process or record.pid):
                raise CannotJudge("more than one process called the driver; record each by itself")
            outer = runtime_calls.get(record.tid)
            inside = outer.entry if outer and outer.at < record.at < outer.end else ""
            if library_of(record.entry) == "runtime" and not inside:
                runtime_calls[record.tid] = record
            if record.entry.startswith("__cuda") and not whole:
                continue  # a library registers its kernels by the ten thousand, and no driver call comes of it
            images = {a.word for a in layout_of(record.entry).arguments if a.role == Role.IMAGE and not whole}
            inputs = tuple(blob for blob in _kept(record.inputs) if blob.word not in images)
            outputs = (
                ()
                if record.result or (not whole and catalogue().entry(record.entry).meaning.private)
                else tuple(_kept(record.outputs))
            )
            thread = threads.setdefault(record.tid, len(threads))
            assert record.lookup
            yield Called(
                record.entry,
                numbers[record.lookup],
                record.result,
                _tidy(record),
                inputs,
                outputs,
                thread,
                inside,
            )


def _kept(raw: bytes) -> Iterator[Blob]:
    """The format has no place for the memory behind a struct's own pointers."""
    return (blob for blob in unpack_blobs(raw) if blob.part < Part.FIELD)


def _tidy(call: Call) -> tuple[int, ...]:
    """The frame less the rubbish in unused registers and upper halves."""
    arguments = layout_of(call.entry).arguments
    if not arguments:
        return call.words
    words = [0] * len(call.words)
    for argument in arguments:
        for index in range(argument.words):
            bits = 8 * min(argument.type.size - 8 * index, 8)
            words[argument.word + index] = call.words[argument.word + index] % (1 << bits)
    return tuple(words)


def _row(event: Event) -> list[object]:
    if not isinstance(event, Called):
        return ["step" if isinstance(event, Stepped) else "lookup", *event]
    inputs, outputs = (
        [[*blob[:3], base64.b64encode(blob.data).decode()] for blob in side] for side in event[4:6]
    )
    return ["call", *event[:4], inputs, outputs, *event[6:]]


def write_recording(path: Path, origin: Origin, events: Iterable[Event]) -> None:
    """The file appears whole or not at all, and the same events give the same bytes."""
    with replacing(path) as raw, io.TextIOWrapper(gzip.GzipFile("", "wb", 6, raw, mtime=0), "ascii") as text:
        text.write(json.dumps({"recording": FORMAT, **asdict(origin)}) + "\n")
        text.writelines(json.dumps(_row(event), separators=(",", ":")) + "\n" for event in events)
        text.write('["end"]\n')


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    number = total = 0
    try:
        allowed = min(MOST_BYTES, (64 << 20) + MOST_EXPANSION * path.stat().st_size)
        with gzip.open(path) as file:
            while line := file.readline(min(MOST_LINE_BYTES, allowed - total) + 1):
                number, total = number + 1, total + len(line)
                if total > allowed or len(line) > MOST_LINE_BYTES:
                    raise CannotJudge(
                        f"{path}: line {number}: it expands past the limit on a recording's size"
                    )
                yield number, json.loads(line)
    except gzip.BadGzipFile as error:
        raise CannotJudge(f"{path}: line {number + 1}: not a recording, or a corrupt one: {error}") from error
    except OSError as error:
        raise CannotJudge(f"{path}: {error.strerror}") from error
    except (EOFError, zlib.error) as error:
        raise CannotJudge(f"{path}: line {number + 1}: truncated or corrupt: {error}") from error
    except (ValueError, RecursionError) as error:
        raise CannotJudge(f"{path}: line {number}: not a recording's JSON: {error}") from error


def read_origin(path: Path) -> Origin:
    _, head = next(_lines(path), (0, None))
    if not isinstance(head, dict) or "recording" not in head:
        raise CannotJudge(f"{path}: line 1: not a recording")
    if (found := head.pop("recording")) != FORMAT:
        raise CannotJudge(f"{path}: line 1: recording format {found!r}; this release reads format {FORMAT}")
    try:
        origin = Origin(**head)
        _typed(asdict(origin).values(), (str, str, str, str, str, bool))
    except (TypeError, ValueError) as error:
        raise CannotJudge(f"{path}: line 1: not a recording's origin: {error}") from error
    return origin


def _typed(values: Iterable[Any], types: Iterable[type]) -> None:
    for value, kind in zip(values, types, strict=True):
        if type(value) is not kind or (kind is int and not -(1 << 63) <= value < 1 << 64):  # type: ignore[operator]
            raise TypeError(f"{value!r:.40} is not a valid {kind.__name__}")
        if isinstance(value, str) and not value.isprintable():
            raise ValueError(f"{value!r:.40} is not printable")


def _blobs(rows: Any, words: int) -> tuple[Blob, ...]:
    for row in rows:
        _typed(row, (int, int, int, str))
        if not (0 <= row[0] < words and row[1] in (0, 1)):
            raise ValueError("it has memory behind an argument that the call does not have")
    return tuple(
        Blob(row[0], row[1], BlobState(row[2]), base64.b64decode(row[3], validate=True)) for row in rows
    )


def _event(row: Any, lookups: list[str]) -> Event:
    kind, *rest = row
    if kind == "step":
        _typed(rest, (str,))
        return Stepped(*rest)
    if kind == "lookup":
        _typed(rest, (int, str, str, int, int, int, bool, str))
        lookup = LookedUp(*rest)
        if not (0 <= lookup.via <= len(lookups) and 0 <= lookup.route <= Route.RESOLVER):
            raise ValueError("it goes by a route or a resolver that does not exist")
        lookups.append(lookup.entry)
        return lookup
    if kind != "call":
        raise ValueError(f"unknown event {kind!r:.40}")
    _typed(rest, (str, int, int, list, list, list, int, str))
    entry, lookup, result, words, inputs, outputs, thread, within = rest
    _typed(words, [int] * len(words))
    if not (0 < lookup <= len(lookups) and lookups[lookup - 1] == entry):
        raise ValueError(f"{entry} is called without having been looked up")
    if not layout_of(entry).words <= len(words) <= 64 and layout_of(entry).arguments:
        raise ValueError(f"{entry} has the wrong number of arguments")
    return Called(
        entry,
        lookup,
        result,
        tuple(words),
        _blobs(inputs, len(words)),
        _blobs(outputs, len(words)),
        thread,
        within,
    )


def read_events(path: Path) -> Iterator[Event]:
    """A stream: memory does not grow with the number of calls."""
    read_origin(path)
    lookups: list[str] = []
    number, ended = 0, False
    for number, row in _lines(path):
        ended = row == ["end"]
        try:
            event = None if number == 1 or ended else _event(row, lookups)
        except (TypeError, ValueError, KeyError) as error:
            raise CannotJudge(f"{path}: line {number}: not a valid event: {error}") from error
        if event is not None:
            yield event
    if not ended:
        raise CannotJudge(f"{path}: line {number}: the recording stops before its end mark")
