"""Where in the hook a cell's faults are: from the frames that the judge kept to functions and lines."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cuconform.judge.interception import Interception
from cuconform.layouts.trace import Side
from cuconform.results.model import Addresses, Check, Detail, Stack, Where
from cuconform.trace.format import Frame
from cuconform.trace.sites import hook_files

_MOST_LOCATED = 12  # entry points of one finding, in one cell
_MOST_PLACES = 10
_MOST_WRAPPERS = 3
_SYSTEM_HEADER = re.compile(r"/usr/include/|/include/c\+\+/")
_NO_CODE = Where("(the witness)")


def locate(checks: Sequence[Check], hook: Interception, libraries: Sequence[Path]) -> list[Check]:
    """Each finding's first check of each entry point gets its `where`, and its `stacks` if the process died."""
    chosen: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    for index, check in enumerate(checks):
        if check.detail and check.detail.severity and len(firsts := chosen[check.finding]) < _MOST_LOCATED:
            firsts.setdefault(check.detail.entries[:1], index)
    if not (chosen or any(check.detail and check.detail.addresses for check in checks)):
        return list(checks)
    details = {
        index: checks[index].detail or Detail() for firsts in chosen.values() for index in firsts.values()
    }
    frames = {index: [*_of(d).frames, *_wrappers(d, hook, libraries)] for index, d in details.items()}
    own = hook_files((frame for each in frames.values() for frame in each), libraries, ())
    frames = {index: [frame for frame in each if frame.path in own] for index, each in frames.items()}
    threads = (frame for d in details.values() for _, stack in _of(d).threads for frame in stack)
    lines = _lines([*(frame for each in frames.values() for frame in each), *threads])
    located, doors = list(checks), set(hook.wrappers.values())
    for index, check in enumerate(checks):
        if check.detail and index in details:
            # What was inlined at a wrapper's very start has no part in a fault, unless a thread died there.
            idle = () if _of(check.detail).threads else doors
            places = (lines[frame][-1:] if frame in idle else lines[frame] for frame in frames[index])
            where = dict.fromkeys(line for place in places for line in place)
            stacks = tuple(_stack(title, stack, lines) for title, stack in _of(check.detail).threads)
            detail = check.detail._replace(where=_each_once(list(where))[:_MOST_PLACES], stacks=stacks)
            located[index] = check._replace(detail=detail)
    return [
        check._replace(detail=check.detail._replace(addresses=None))
        if check.detail and check.detail.addresses
        else check
        for check in located
    ]


def _of(detail: Detail) -> Addresses:
    return detail.addresses or Addresses()


def _wrappers(detail: Detail, hook: Interception, libraries: Sequence[Path]) -> Iterator[Frame]:
    """Of the functions that the check names. The survey has seen the API's, and the loader's are exported."""
    from cuconform.trace.functions import (
        doors_of,  # most runs have no fault, and need not load pyelftools
    )

    for name in detail.entries[:_MOST_WRAPPERS]:
        if name in hook.wrappers:
            yield hook.wrappers[name]
        for library in () if name in hook.wrappers else libraries:
            yield from (Frame(Side.HOOK, str(library), offset) for offset in doors_of(library, name))


def _lines(frames: Iterable[Frame]) -> dict[Frame, tuple[Where, ...]]:
    by_file: dict[str, set[Frame]] = defaultdict(set)
    for frame in frames:
        by_file[frame.path].add(frame)
    found: dict[Frame, tuple[Where, ...]] = dict.fromkeys(by_file.pop("", ()), (_NO_CODE,))
    for path, inside in by_file.items():
        from cuconform.trace.lines import lines_at

        known = lines_at(Path(path), (frame.offset for frame in inside))
        for frame in inside:
            lines = known[frame.offset]
            found[frame] = tuple(
                Where(name, file and os.path.normpath(file), line) for name, file, line in lines
            )
    return found


def _each_once(places: list[Where]) -> tuple[Where, ...]:
    """A function is named once, at the first line that is known of it. System headers give way to the hook's code."""
    first: dict[str, Where] = {}
    for place in [place for place in places if not _SYSTEM_HEADER.search(place.file)] or places:
        first.setdefault(place.function, place)
    return tuple(first.values())


def _stack(title: str, frames: Sequence[Frame], lines: dict[Frame, tuple[Where, ...]]) -> Stack:
    """A frame with no source has its library's name for a file."""
    places = (
        place._replace(file=place.file or os.path.basename(frame.path))
        for frame in frames
        for place in lines[frame]
        if place != _NO_CODE
    )
    return Stack(title, tuple(places))
