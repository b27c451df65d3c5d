"""A recording's file: gzip-compressed JSON lines with the origin, then one event a line, then an end mark."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.errors import CannotJudge
from cuconform.files import replacing
from cuconform.layouts.script import MOST_PLAYED_ACTORS
from cuconform.layouts.table import MAX_WORDS
from cuconform.layouts.trace import BlobState, Route
from cuconform.trace.events import (
    Began,
    Called,
    Event,
    Held,
    LookedUp,
    Start,
    Stepped,
    Wrote,
    named_arguments,
    paths_of,
)

FORMAT = 2
STANDIN = "the stand-in"  # as a device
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


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _row(event: Event) -> list[object]:
    match event:
        case Called():
            inputs, outputs = (
                {path: [held.state, _text(held.data)] for path, held in side.items()}
                for side in (event.inputs, event.outputs)
            )
            head = (event.entry, event.lookup, event.result, event.arguments)
            return ["call", *head, inputs, outputs, event.thread, event.within]
        case Wrote(address, data, thread):
            return ["wrote", address, _text(data), thread]
    return [{Stepped: "step", Began: "began", LookedUp: "lookup"}[type(event)], *event]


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


def _head(path: Path) -> tuple[int, Origin]:
    _, head = next(_lines(path), (0, None))
    if not isinstance(head, dict) or "recording" not in head:
        raise CannotJudge(f"{path}: line 1: not a recording")
    if (found := head.pop("recording")) not in (1, FORMAT):
        raise CannotJudge(
            f"{path}: line 1: recording format {found!r:.40}; this release reads formats 1 and {FORMAT}"
        )
    try:
        origin = Origin(**head)
        _typed(asdict(origin).values(), (str, str, str, str, str, bool))
    except (TypeError, ValueError) as error:
        raise CannotJudge(f"{path}: line 1: not a recording's origin: {error}") from error
    return found, origin


def read_origin(path: Path) -> Origin:
    return _head(path)[1]


def _typed(values: Iterable[Any], types: Iterable[type]) -> None:
    for value, kind in zip(values, types, strict=True):
        if type(value) is not kind or (kind is int and not -(1 << 63) <= value < 1 << 64):  # type: ignore[operator]
            raise TypeError(f"{value!r:.40} is not a valid {kind.__name__}")
        if isinstance(value, str) and not value.isprintable():
            raise ValueError(f"{value!r:.40} is not printable")


def _from_format_1(row: Any) -> list[Any]:
    """It has x86-64's words for arguments. Its threads never begin, so the first plays them all."""
    kind, *rest = row
    if kind != "call":
        return [*row, 0] if kind == "lookup" else [*row]
    _typed(rest, (str, int, int, list, list, list, int, str))
    entry, lookup, result, words, *sides, thread, within = rest
    _typed(words, [int] * len(words))
    if not (layout_of(entry).words if layout_of(entry).arguments else 0) <= len(words) <= MAX_WORDS:
        raise ValueError(f"{entry} has the wrong number of arguments")
    for side in sides:
        for blob in side:
            _typed(blob, (int, int, int, str))
    paths = paths_of(entry)
    inputs, outputs = ({paths.get((word, part), ""): held for word, part, *held in side} for side in sides)
    arguments = named_arguments(entry, [word % (1 << 64) for word in words])
    return [kind, entry, lookup, result, arguments, inputs, outputs, thread, within]


def _memory(entry: str, side: dict[str, Any], names: Mapping[str, str]) -> dict[str, Held]:
    found = {}
    for path, held in side.items():
        _typed(held, (int, str))
        head = path.partition(".")[0].partition(":")[0]
        if (path := names.get(head, "") + path[len(head) :]) not in paths_of(entry).values():
            raise ValueError("it has memory behind an argument that the call does not have")
        found[path] = Held(BlobState(held[0]), base64.b64decode(held[1], validate=True))
    return found


def _call(fields: list[Any]) -> Called:
    """Headers rename parameters, so an argument is known by its place."""
    _typed(fields, (str, int, int, dict, dict, dict, int, str))
    entry, lookup, result, arguments, inputs, outputs, thread, within = fields
    sizes = {argument.name: argument.type.size for argument in layout_of(entry).arguments}
    if catalogue().entry(entry).params is None:
        sizes = {f"word{number}": 8 for number in range(min(len(arguments), MAX_WORDS))}
    elif "word0" in arguments:  # no header had described it yet
        _typed(arguments.values(), [int] * len(arguments))
        arguments = named_arguments(entry, [word % (1 << 64) for word in arguments.values()])
    if len(arguments) != len(sizes):
        raise ValueError(f"{entry} has the wrong number of arguments")
    names, values = (
        dict(zip(arguments, sizes, strict=True)),
        dict(zip(sizes, arguments.values(), strict=True)),
    )
    for name, value in values.items():
        if type(value) is not int or not 0 <= value < 1 << 8 * sizes[name]:
            raise ValueError(f"{name} is not a number of {sizes[name]} bytes")
    inputs, outputs = (_memory(entry, side, names) for side in (inputs, outputs))
    return Called(entry, lookup, result, values, inputs, outputs, thread, within)


class _Reader:
    def __init__(self) -> None:
        self.lookups: list[str] = []
        self.threads = 1

    def event(self, row: Any) -> Event:
        match row:
            case ["step", *fields]:
                _typed(fields, (str,))
                return Stepped(*fields)
            case ["began", *fields]:
                return self._began(fields)
            case ["lookup", *fields]:
                return self._lookup(fields)
            case ["wrote", *fields]:
                _typed(fields, (int, str, int))
                return Wrote(fields[0], base64.b64decode(fields[1], validate=True), fields[2])
            case ["call", *fields]:
                call = _call(fields)
                if self.lookups[max(call.lookup - 1, 0) : call.lookup] != [call.entry]:
                    raise ValueError(f"{call.entry} is called without having been looked up")
                return call
        raise ValueError(f"unknown event {row!r:.40}")

    def _began(self, fields: list[Any]) -> Began:
        _typed(fields, (str, int))
        if not 0 <= fields[1] < self.threads:
            raise ValueError("it is started by a thread that does not exist")
        self.threads += 1
        if self.threads > MOST_PLAYED_ACTORS:
            raise ValueError(f"it is over the limit of {MOST_PLAYED_ACTORS} threads and processes")
        return Began(Start(fields[0]), fields[1])

    def _lookup(self, fields: list[Any]) -> LookedUp:
        _typed(fields, (int, str, str, int, int, int, bool, str, int))
        lookup = LookedUp(*fields)
        if not (0 <= lookup.via <= len(self.lookups) and 0 <= lookup.route <= Route.RESOLVER):
            raise ValueError("it goes by a route or a resolver that does not exist")
        self.lookups.append(lookup.entry)
        return lookup


def read_events(path: Path) -> Iterator[Event]:
    """A stream: memory does not grow with the number of calls. The first event is on line 2."""
    version, reader = _head(path)[0], _Reader()
    number, ended = 0, False
    for number, row in _lines(path):
        if ended:
            raise CannotJudge(f"{path}: line {number}: the recording goes on after its end mark")
        if (ended := row == ["end"]) or number == 1:
            continue
        try:
            event = reader.event(_from_format_1(row) if version == 1 else row)
            if version > 1 and not 0 <= getattr(event, "thread", 0) < reader.threads:
                raise ValueError("its thread has not begun")
        except (TypeError, ValueError) as error:
            raise CannotJudge(f"{path}: line {number}: not a valid event: {error}") from error
        yield event
    if not ended:
        raise CannotJudge(f"{path}: line {number}: the recording stops before its end mark")
