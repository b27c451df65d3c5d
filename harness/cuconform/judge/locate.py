"""Where in the hook a cell's faults are: from the frames that the judge kept to functions and lines."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from cuconform.api.catalogue import catalogue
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


def best_told(checks: Sequence[Check]) -> dict[str, int]:
    """By finding, the place of its check with the shortest timeline, and an error's if it has one."""
    told = [
        (n, c, c.detail)
        for n, c in enumerate(checks)
        if c.detail and c.detail.timeline and c.detail.addresses
    ]
    told.sort(key=lambda each: (each[2].severity == "error", -len(each[2].timeline), -each[0]))
    return {check.finding: index for index, check, _ in told}


def locate(checks: Sequence[Check], hook: Interception, libraries: Sequence[Path]) -> list[Check]:
    """Each finding's first check of each entry point gets its `where`, and its `stacks` if the process died.
    Only its best told check keeps a timeline."""
    chosen: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    best = set((told := best_told(checks)).values())
    for index, check in sorted(enumerate(checks), key=lambda each: each[0] not in best):
        if check.detail and check.detail.severity and len(firsts := chosen[check.finding]) < _MOST_LOCATED:
            firsts.setdefault(check.detail.entries[:1], index)
    if not (chosen or any(check.detail and check.detail.addresses for check in checks)):
        return list(checks)
    details = {
        index: checks[index].detail or Detail() for firsts in chosen.values() for index in firsts.values()
    }
    leads = {
        index: (*_of(d).frames, *islice(_wrappers(d, hook, libraries), 1)) for index, d in details.items()
    }
    own = hook_files((frame for each in leads.values() for frame in each), libraries, ())
    stacks = {
        index: [frame for frame in _of(d).frames if frame.path in own]
        or [f for f in leads[index] if f.path in own]
        for index, d in details.items()
    }
    others = (frame for d in details.values() for frame in _of(d).suspects)
    threads = (frame for d in details.values() for _, stack in _of(d).threads for frame in stack)
    lines = _lines([*(frame for each in stacks.values() for frame in each), *others, *threads])
    located, entrances = list(checks), set(hook.wrappers.values())
    for index, detail in details.items():
        # What was inlined at a wrapper's very start has no part in a fault, unless a thread died there.
        idle = () if _of(detail).threads else entrances
        stack = [
            line for frame in stacks[index] for line in (lines[frame][-1:] if frame in idle else lines[frame])
        ]
        suspects = [_each_once(list(lines[frame]))[0] for frame in _of(detail).suspects]
        where = _likeliest(_each_once(stack), suspects)[:_MOST_PLACES]
        of_threads = tuple(_stack(title, frames, lines) for title, frames in _of(detail).threads)
        located[index] = checks[index]._replace(detail=detail._replace(where=where, stacks=of_threads))
    for index, check in enumerate(located):
        if (found := check.detail) and (found.addresses or found.situation):
            found = (
                found
                if index in best or check.finding not in told
                else found._replace(situation=(), timeline=(), output="")
            )
            located[index] = check._replace(detail=found._replace(addresses=None))
    return located


def _is_copy(function: str) -> bool:
    """Programs copy to check their data, which has no bearing on a count."""
    return function in catalogue().entries and catalogue().entry(function).capability == "copy"


def _likeliest(stack: tuple[Where, ...], suspects: list[Where]) -> tuple[Where, ...]:
    """The function with most code that only the failing program runs. If the stack has it, its callers follow."""
    counts = Counter(place.function for place in suspects if not _is_copy(place.function))
    functions = [place.function for place in stack]
    if not counts:
        return stack
    chosen = max(counts, key=lambda name: (counts[name], name in functions))
    if chosen in functions:
        return stack[functions.index(chosen) :]
    return (next(place for place in suspects if place.function == chosen),)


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
        if not os.path.basename(frame.path).startswith("libcuconform_")
        for place in lines[frame]
        if place != _NO_CODE
    )
    return Stack(title, tuple(places))
