"""Comparing two views of one call by value: a hook may pass buffers and callbacks of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from cuconform.api.layout import has_stream
from cuconform.api.names import is_per_thread, plain_form
from cuconform.judge import describe
from cuconform.trace.format import Call
from cuconform.trace.values import Sort, Value, Values, inputs_of, is_identical, outputs_of

LEGACY_STREAM, PER_THREAD_STREAM = 1, 2
_NULL = Value(Sort.POINTER, "", bytes(8))
_WHOLE = ((0, 1 << 20),)


class Difference(NamedTuple):
    path: str
    sent: Value
    received: Value

    @property
    def parameter(self) -> str:
        return self.path.partition(".")[0].partition("[")[0]

    @property
    def is_reference(self) -> bool:
        """Whether it is in a handle or an address, which differ from process to process."""
        return self.sent.sort in (Sort.HANDLE, Sort.STREAM, Sort.ADDRESS)

    @property
    def change(self) -> str:
        """By how much a number is off. Empty for what may differ from run to run."""
        sent, received = self.sent, self.received
        is_plain = sent.sort == received.sort == Sort.NUMBER and not self.cut and len(sent.data) <= 8
        return f"{self.parameter} {received.number - sent.number:+}" if is_plain else ""

    @property
    def is_missing(self) -> bool:
        return any(self.sent.data) and not any(self.received.data)

    @property
    def is_stream_lost(self) -> bool:
        """The same stream 0, given to the other stream mode's entry point."""
        return self.sent.sort == Sort.STREAM and self.sent.data == self.received.data

    @property
    def is_pointer_lost(self) -> bool:
        is_null = self.sent.sort == Sort.POINTER and self.is_missing
        return is_null or Sort.UNREADABLE in (self.sent.sort, self.received.sort)

    @property
    def cut(self) -> str:
        """How a value has been cut short, if it has. No hook intends that."""
        sent, received = self.sent, self.received
        if sent.sort == Sort.TEXT:
            return f"its first {len(received.data)} bytes" if sent.data.startswith(received.data) else ""
        is_cut = len(sent.data) == 8 and any(sent.data[4:]) and received.data[:4] == sent.data[:4]
        return "32 bits" if is_cut and received.data[4:] in (bytes(4), b"\xff" * 4) else ""

    @property
    def words(self) -> tuple[str, str]:
        if self.is_stream_lost:
            return "this form's default stream", "the other form's"
        return describe.values(self.sent, self.received)


def stream_meant(value: Value | None, entry: str) -> int:
    """A call with no stream, or with stream 0, is on its entry point's default one."""
    return (value and value.number) or (PER_THREAD_STREAM if is_per_thread(entry) else LEGACY_STREAM)


def _is_same(one: Value, two: Value) -> bool:
    if one.sort == Sort.POINTER:
        is_cut = one.number != two.number == one.number & 0xFFFFFFFF
        return not is_cut and bool(two.number or not one.number)
    if one.sort == Sort.ROOM:
        return two.number >= one.number
    return one.data == two.data and (one.sort == Sort.UNREADABLE) == (two.sort == Sort.UNREADABLE)


def _parameters(path: str, one: Value, two: Value | None) -> Iterator[Difference]:
    if two is None or Sort.UNREADABLE in (one.sort, two.sort):
        yield Difference(one.name, one, two or _NULL)
    elif one.data and two.data:
        for index, (offset, size) in enumerate(one.layout or two.layout or _WHOLE):
            first, second = (Value(Sort.BYTES, "", side.data[offset : offset + size]) for side in (one, two))
            if first != second:
                yield Difference(f"{path}[{index}]", first, second)


def between(sent: Values, received: Values, entries: tuple[str, str] | None = None) -> Iterator[Difference]:
    """Of the values that both sides have. `entries` are given for inputs, whose streams go by what they mean."""
    for path, one in sent.items():
        two = received.get(path)
        if one.sort == Sort.PARAMETERS:
            yield from _parameters(path, one, two)
        elif two is None:
            continue
        elif entries and one.sort == Sort.STREAM:
            if stream_meant(one, entries[0]) != stream_meant(two, entries[1]):
                yield Difference(path, one, two)
        elif not _is_same(one, two):
            yield Difference(path.removeprefix("&"), one, two)


def changed_arguments(above: Call, below: Call) -> list[Difference]:
    """Both calls must have one signature."""
    if is_identical(above, below):
        return []
    return list(between(inputs_of(above), inputs_of(below), (above.entry, below.entry)))


def changed_outputs(given: Call, received: Call) -> list[Difference]:
    if given.outputs == received.outputs:
        return []
    return [d for d in between(outputs_of(given), outputs_of(received)) if not _is_cut_to_fit(d, received)]


def _is_cut_to_fit(difference: Difference, call: Call) -> bool:
    """A hook that asks with more room of its own gives as much of a string as the program has room for."""
    rooms = (value.number for value in inputs_of(call).values() if value.sort == Sort.ROOM)
    _, sent, received = difference
    return sent.sort == Sort.TEXT and any(received.data == sent.data[: room - 1] for room in rooms)


def is_equivalent(call: Call, below: Call) -> bool:
    """The other stream mode's entry point will do, if the stream that it is given means the same."""
    if call.entry == below.entry:
        return True
    if plain_form(call.entry) != plain_form(below.entry) or not has_stream(call.entry):
        return False
    return not any(difference.is_stream_lost for difference in changed_arguments(call, below))


def is_exact(call: Call, below: Call) -> bool:
    return is_equivalent(call, below) and not changed_arguments(call, below)
