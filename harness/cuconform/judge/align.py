"""Step 1: pair each of the program's calls with what reached the driver for it, and with its control call.

A call below may be made inside the program's call, on a hook's own thread or in its daemon, in pieces, or later.
The surest matches are made first, and calls that look alike are matched in their order.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import attrgetter

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import Effect
from cuconform.api.names import SET_CONTEXT, family_of, plain_form
from cuconform.judge.contexts import sets_the_current_one
from cuconform.judge.differences import changed_arguments, changed_outputs, is_equivalent, is_exact
from cuconform.judge.exchange import Exchange
from cuconform.judge.pieces import pieces_among
from cuconform.judge.spare import Spare
from cuconform.trace.format import BELOW, Call
from cuconform.trace.steps import EXIT, Step, Trace
from cuconform.trace.values import inputs_of, is_identical, number_at, outputs_of, shared_arguments

_AT = attrgetter("at")
_LOOKED_AHEAD = 256  # calls of one family, for one that was sent later


def align(control: Trace, hooked: Trace) -> list[Exchange]:
    """In the order in which the program made its calls."""
    exchanges = [
        exchange
        for step in hooked.steps.values()
        for exchange in _with_controls(step, control.steps.get(step.name))
    ]
    unmatched = [exchange for exchange in exchanges if not _match_inside(exchange)]
    # Where threads make calls that look alike, the one that returned first has the fewest to choose from.
    unmatched.sort(key=lambda exchange: (not exchange.call.returned, exchange.call.end))
    spare = Spare(exchanges, hooked)
    for exchange in unmatched:
        exchange.is_redundant = _is_redundant(exchange, hooked)
    for match in (_match_whole, _match_closest, _match_next):
        unmatched = [exchange for exchange in unmatched if not match(exchange, spare)]
    spare.share_out(exchanges)
    for exchange in unmatched:
        _match_substitute(exchange, spare)
    _mark_late(exchanges)
    return exchanges


def _with_controls(step: Step, control: Step | None) -> list[Exchange]:
    entry, name = catalogue().entry, step.name
    # What the driver answers while a process exits depends on the order of the exit handlers.
    if control is None or name == EXIT:
        return [Exchange(call, entry(call.entry), name, None) for call in step.calls]
    outline = control.outline()
    places = range(len(outline)) if outline == step.outline() else _places(step.calls, outline)
    return [
        Exchange(
            call, entry(call.entry), name, None if place is None else (control, place, outline[place][2])
        )
        for call, place in zip(step.calls, places, strict=True)
    ]


def _places(calls: list[Call], outline: list[tuple[str, int, int]]) -> Iterator[int | None]:
    """The n-th call of an entry point in a step goes with the n-th in control, or else with the last."""
    places: dict[tuple[str, int], list[int]] = defaultdict(list)
    for place in reversed(range(len(outline))):
        places[outline[place][:2]].append(place)
    for call in calls:
        left = places[call.entry, call.need]
        yield left.pop() if len(left) > 1 else next(iter(left), None)


def _likeness(call: Call) -> Callable[[Call], tuple[int, ...]]:
    """The hook may also call this entry point for itself, or try again after a failure."""
    return lambda below: (
        not is_equivalent(call, below),
        len(changed_arguments(call, below)) if is_equivalent(call, below) else 0,
        below.result != call.result,
        len(changed_outputs(below, call)) if below.entry == call.entry else 0,
    )


def _best(call: Call, candidates: list[Call]) -> list[Call]:
    return [min(candidates, key=_likeness(call))] if len(candidates) > 1 else candidates


def _match_inside(exchange: Exchange) -> bool:
    call = exchange.call
    if len(inside := call.children) == 1 and inside[0].flags & BELOW and is_identical(call, inside[0]):
        exchange.sent = inside
        return True
    if not call.hooked:
        exchange.sent = [below for below in call.children if below.below and below.entry == call.entry]
        return True
    exchange.sent = _best(call, [below for below in call.children if below.below and is_exact(call, below)])
    return bool(exchange.sent)


def _match_whole(exchange: Exchange, spare: Spare) -> bool:
    """The same call, or pieces that add up to it; first while the program waited, and then later."""
    call, during = exchange.call, spare.during(exchange)
    if spare.take(exchange, _best(call, [below for below in during if is_exact(call, below)])):
        return True
    if _match_pieces(exchange, spare, during) or not exchange.may_be_sent_later():
        return bool(exchange.sent)
    if any(below.parent == call.at for below in during):  # changed, perhaps, but not put off
        return False
    ahead = islice(spare.later(exchange), _LOOKED_AHEAD)
    exact = next(([below] for below in ahead if is_exact(call, below)), [])
    return spare.take(exchange, exact) or _match_pieces(exchange, spare, spare.later(exchange))


def _match_pieces(exchange: Exchange, spare: Spare, candidates: Iterable[Call]) -> bool:
    if not exchange.entry.meaning.splits:
        return False
    pieces, is_covered = pieces_among(
        exchange.call, [c for c in candidates if is_equivalent(exchange.call, c)]
    )
    # A hook stops at the first piece that fails.
    if not (is_covered or (pieces and pieces[-1].call.result)):
        return False
    exchange.pieces, exchange.is_covered = pieces, is_covered
    return spare.take(exchange, [piece.call for piece in pieces])


def _match_closest(exchange: Exchange, spare: Spare) -> bool:
    """A call of its family that is not quite the same, unless the hook made that for itself and took it back."""
    call = exchange.call
    during = [below for below in spare.during(exchange) if not spare.is_taken_back(below, exchange)]
    alike = [below for below in during if is_equivalent(call, below)]
    if len(alike) > 1 and exchange.entry.meaning.splits and (pieces := pieces_among(call, alike)[0]):
        exchange.pieces = pieces
        return spare.take(exchange, alike)
    return spare.take(exchange, _best(call, during))


def _match_next(exchange: Exchange, spare: Spare) -> bool:
    """A later call of its family: one that writes to this call's outputs, or else the next that is like it."""
    later = list(islice(spare.later(exchange), _LOOKED_AHEAD))
    if exchange.entry.effect.only_reads:
        return spare.take(exchange, [below for below in later if _has_its_outputs(exchange.call, below)][:1])
    # Work that the hook did nothing about may be sent inside a later call. Anything else there is the hook's own.
    is_put_off = exchange.entry.effect == Effect.WORK and not any(
        catalogue().entry(own.entry).effect.counts for own in exchange.call.children
    )
    found = (below for below in later if (is_put_off or not below.parent) and _is_near(exchange.call, below))
    return exchange.may_be_sent_later() and spare.take(exchange, list(islice(found, 1)))


def _is_near(call: Call, below: Call) -> bool:
    """Whether it is this call with one thing changed, beside handles, rather than one of the hook's own."""
    if plain_form(call.entry) != plain_form(below.entry):
        return shared_arguments(call, below) > 1
    return len({d.parameter for d in changed_arguments(call, below) if not d.is_reference}) <= 1


def _has_its_outputs(call: Call, below: Call) -> bool:
    places = [f"&{path}" for path in outputs_of(call) if f"&{path}" in inputs_of(call)]
    is_same = all(number_at(call, place) == number_at(below, place) for place in places)
    return bool(places) and is_same and below.pid == call.pid and is_exact(call, below)


def _match_substitute(exchange: Exchange, spare: Spare) -> None:
    """A call that was queued, and then made by another function with the same capability."""

    def is_substitute(below: Call) -> bool:
        other = catalogue().entry(below.entry)
        return other.capability == exchange.entry.capability and other.effect == exchange.entry.effect

    if not (exchange.may_be_sent_later() and spare.loose):
        return
    exchange.own = [own for own in exchange.own if own not in spare.substitutes]
    found = list(filter(is_substitute, exchange.own))
    if not found:
        start = bisect_right(spare.loose, exchange.call.at, key=_AT)
        ahead = spare.loose[start : start + _LOOKED_AHEAD]
        alike = [below for below in ahead if below not in spare.substitutes and is_substitute(below)]
        found = list(islice(spare.later(exchange, alike), 1))
        exchange.own, exchange.is_late = exchange.own + found, bool(found)
    spare.substitutes.update(found)


def _is_redundant(exchange: Exchange, trace: Trace) -> bool:
    """Whether the hook looked the setting up first, the thread has that context, or the driver was just told the same."""
    call, entry = exchange.call, exchange.entry
    if entry.effect != Effect.SET:
        return False
    if any(family_of(own.entry) in entry.meaning.read_by for own in call.children):
        return True
    if entry.name == SET_CONTEXT and sets_the_current_one(call, trace):
        return True
    steps = reversed(trace.steps.values())
    earlier = (c for step in steps for c in reversed(step.below) if c.at < call.at and not c.result)
    lapses = entry.meaning.lapses
    if not isinstance(lapses, bool):
        lapses = any(number_at(call, path) in values for path, values in lapses.items())
    bearing = (
        c
        for c in earlier
        if family_of(c.entry) == entry.family or (lapses and catalogue().entry(c.entry).effect.counts)
    )
    last = next(bearing, None)
    return last is not None and is_exact(call, last)


def _mark_late(exchanges: list[Exchange]) -> None:
    """A hook's thread may happen to be done before the call returns. If it ever is not, the hook does not wait."""
    apart = [
        (e, e.sent[-1]) for e in exchanges if e.sent and e.sent[-1].parent != e.call.at and e.call.returned
    ]
    for exchange, last in apart:
        exchange.is_late = last.end > exchange.call.end or not last.returned
    queued = {exchange.entry.name for exchange, _ in apart if exchange.is_late}
    for exchange, last in apart:
        exchange.is_late |= exchange.entry.name in queued and bool(last.result and not exchange.call.result)
