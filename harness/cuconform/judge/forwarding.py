"""Finding, among the calls that reached the driver, those that stand for a call that the hook received."""

from bisect import bisect_right
from collections import defaultdict
from itertools import islice, takewhile
from operator import attrgetter

from cuconform.api.names import family_of
from cuconform.judge.arguments import STREAM_TYPES, changed_arguments, changed_outputs, has_stream
from cuconform.trace.format import Call
from cuconform.trace.steps import Trace

_AT = attrgetter("at")


def is_equivalent(call: Call, below: Call) -> bool:
    """The other stream mode's entry point will do, if the stream that it is given means the same."""
    if call.entry == below.entry:
        return True
    is_twin = call.entry[:-5] == below.entry or call.entry == below.entry[:-5]
    if not (is_twin and has_stream(call.entry)):
        return False
    return not any(
        d.type_name in STREAM_TYPES and d.sent == d.received for d in changed_arguments(call, below)
    )


def closest(call: Call, candidates: list[Call]) -> Call:
    """The hook may also call this entry point for itself, or try again after a failure."""
    if len(candidates) == 1:
        return candidates[0]

    def distance(below: Call) -> tuple[int, bool, int]:
        return (
            len(changed_arguments(call, below)),
            below.result != call.result,
            len(changed_outputs(below, call)),
        )

    return min(candidates, key=distance)


class Forwarding:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.loose: dict[str, list[Call]] = defaultdict(list)
        for call in trace.loose:
            self.loose[family_of(call.entry)].append(call)
        self.has_threads = len({(c.pid, c.tid) for step in trace.steps.values() for c in step.calls}) > 1

    def reached(self, call: Call) -> list[Call]:
        """The calls of its family that reached the driver for this one, on its thread or on a worker's."""
        family = family_of(call.entry)
        own = [below for below in call.children if below.below and family_of(below.entry) == family]
        loose = self.loose.get(family)
        if own or not loose:
            return own
        start = bisect_right(loose, call.at, key=_AT)
        during = list(takewhile(lambda b: b.at < call.end or not call.returned, islice(loose, start, None)))
        if during and self.has_threads:
            # Some belong to the program's other threads. Two may look alike, so none is used up.
            alike = [below for below in during if is_equivalent(call, below)]
            return [closest(call, alike)] if alike else during[:1]
        if not during and call.returned and not call.result and not call.outputs:  # queued, and sent on later
            later = (b for b in loose[start:] if is_equivalent(call, b) and not changed_arguments(call, b))
            during = list(islice(later, 1))
        for below in during:
            loose.remove(below)
        return during

    def is_redundant(self, call: Call) -> bool:
        """Whether the hook looked the setting up first, or the driver has just been told the same."""
        family = family_of(call.entry)
        if any(family_of(own.entry) == family.replace("Set", "Get") for own in call.children):
            return True
        earlier = (
            below
            for step in reversed(self.trace.steps.values())
            for below in reversed(step.below)
            if below.at < call.at and family_of(below.entry) == family and not below.result
        )
        last = next(earlier, None)
        return last is not None and last.entry == call.entry and not changed_arguments(call, last)
