"""Calls that a hook sends later: nothing that depends on one may get there first."""

from collections.abc import Iterator
from itertools import islice

from cuconform.api.meaning import Effect
from cuconform.api.names import family_of
from cuconform.judge import causes
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.differences import LEGACY_STREAM, PER_THREAD_STREAM, is_exact, stream_meant
from cuconform.judge.exchange import Exchange
from cuconform.results.model import Severity
from cuconform.trace.values import Sort, inputs_of, number_at

_NON_BLOCKING = 1


def lateness(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    if exchange.is_late:
        name, below = exchange.entry.name, exchange.below
        has_missed_error = bool(below and below.result != exchange.call.result)
        excuses = (Excuse(name, "defers", True, True, has_missed_error), Excuse(name, "answers"))
        actual = "it returned first, and the driver got it later"
        yield Deviation(causes.DEFERRED, f"{name} returns the driver's answer", actual, (name,), excuses)


def _arrival(exchange: Exchange) -> int | None:
    """When a call took effect: as it reached the driver, or as the hook said that the work before it was done."""
    call, reached = exchange.call, exchange.sent or (exchange.own[-1:] if exchange.is_late else [])
    if exchange.entry.effect not in (Effect.WAIT, Effect.POLL):
        return reached[0].at if reached else None
    if call.result or not call.returned:
        return None
    # A hook may ask again and again until the work is there.
    return max((c.at for c in (*reached, *exchange.own) if c.entry == call.entry), default=call.end)


def overtaking(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    if not exchange.is_late:
        return
    arrived = (exchange.sent or exchange.own)[-1].at
    for later in islice(process.exchanges, process.places[exchange] + 1, None):
        if later.call.at > arrived:
            return
        is_after = later.call.at >= exchange.call.end and later.call.pid == exchange.call.pid
        if is_after and (_arrival(later) or arrived) < arrived and _depends(later, exchange, process):
            names = (exchange.entry.name, later.entry.name)
            expected, actual = f"{names[0]} reaches the driver before {names[1]}", "it came after it"
            # A program cannot tell what became of an object that it has given up.
            severity: Severity = "warning" if exchange.entry.effect == Effect.DESTROY else "error"
            yield Deviation(
                causes.OVERTAKEN, expected, actual, names, (Excuse(names[0], "answers"),), severity
            )
            return


def _depends(later: Exchange, earlier: Exchange, process: Process) -> bool:
    first, second = earlier.entry.effect, later.entry.effect
    if second == Effect.DESTROY and later.entry.capability == "context":  # it ends everything in it
        return earlier.entry.capability != "context"
    if first == Effect.DESTROY or _cannot_be_told_apart(earlier, later):
        return False
    if second == Effect.DESTROY:
        ended = (number_at(later.call, path) for path in later.entry.meaning.destroys)
        return any(_mentions(earlier, number) for number in ended if number)
    if first == Effect.WORK:
        return _shares_an_event(earlier, later) or _is_queued_behind(later, earlier, process)
    return _reads_what_was_set(later, earlier)


def _cannot_be_told_apart(one: Exchange, other: Exchange) -> bool:
    """They are alike, or they are of one family and reach the driver in one, where the hook has led one of them."""
    ends = [(each.sent or each.own or [each.call])[-1].entry for each in (one, other)]
    is_misled = ends != [one.call.entry, other.call.entry] and len(set(map(family_of, ends))) == 1
    return is_exact(one.call, other.call) or (is_misled and one.entry.family == other.entry.family)


def _references(exchange: Exchange, *sorts: Sort) -> set[int]:
    return {v.number for v in inputs_of(exchange.call).values() if v.sort in sorts and v.number}


def _mentions(exchange: Exchange, number: int) -> bool:
    """In an argument, or among a kernel's parameters."""
    return any(number.to_bytes(8, "little") in value.data for value in inputs_of(exchange.call).values())


def _shares_an_event(earlier: Exchange, later: Exchange) -> bool:
    events, others = (_references(each, Sort.HANDLE) for each in (earlier, later))
    return earlier.entry.capability == "event" and not events.isdisjoint(others)


def _reads_what_was_set(later: Exchange, earlier: Exchange) -> bool:
    objects, others = (_references(each, Sort.HANDLE, Sort.STREAM, Sort.ADDRESS) for each in (earlier, later))
    if objects and objects.isdisjoint(others):
        return earlier.entry.capability == "context" and not later.entry.effect.only_reads
    return not later.entry.effect.only_reads or later.entry.family in earlier.entry.meaning.read_by


def _stream(exchange: Exchange) -> int | None:
    streams = (value for value in inputs_of(exchange.call).values() if value.sort == Sort.STREAM)
    value = next(streams, None)
    return stream_meant(value, exchange.entry.name) if value or exchange.entry.effect == Effect.WORK else None


def _is_queued_behind(later: Exchange, earlier: Exchange, process: Process) -> bool:
    effect, one, two = later.entry.effect, _stream(earlier), _stream(later)
    if effect.only_reads and effect != Effect.POLL:
        return False
    if two is None:  # waiting for an event is not waiting for everything
        return effect == Effect.WAIT and all(
            v.type_name == "CUcontext" for v in inputs_of(later.call).values()
        )
    if one == two:
        return one != PER_THREAD_STREAM or earlier.call.tid == later.call.tid
    return LEGACY_STREAM in (one, two) and _non_blocking(process).isdisjoint((one, two))


def _non_blocking(process: Process) -> set[int | None]:
    """The streams that the legacy one does not wait for."""
    streams = set()
    for exchange in process.exchanges:
        if exchange.entry.capability == "stream" and exchange.entry.effect == Effect.CREATE:
            flags = (
                value.number for path, value in inputs_of(exchange.call).items() if path.lower() == "flags"
            )
            if next(flags, 0) & _NON_BLOCKING:
                streams |= {number_at(exchange.call, path) for path in exchange.entry.meaning.creates}
    return streams
