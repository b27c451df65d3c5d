"""What reached the driver: the call itself, whole and once."""

from collections.abc import Iterator

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Effect
from cuconform.api.names import library_of
from cuconform.judge import causes, damage, describe
from cuconform.judge.compare import advice
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.differences import Difference, between, changed_arguments, is_equivalent, is_exact
from cuconform.judge.exchange import Exchange
from cuconform.judge.pieces import can_be_piece, pieces_among, spoilt_buffers
from cuconform.trace.format import Call
from cuconform.trace.values import (
    Sort,
    Value,
    Values,
    has_nothing_to_do,
    inputs_of,
    number_at,
    shared_arguments,
)

_SAME_BYTES = "its pieces move the same bytes to the same places"


def _all_changed(exchange: Exchange, differences: list[Difference], process: Process) -> Iterator[Deviation]:
    for difference in differences:
        yield _changed(exchange, difference, damage.of_argument(exchange, difference, differences, process))


def _changed(exchange: Exchange, difference: Difference, impact: damage.Impact) -> Deviation:
    name, (sent, received) = exchange.entry.name, difference.words
    excuses = damage.excuses(exchange, "argument", difference, impact)
    excuses += [Excuse(name, "handles")] * difference.is_reference
    # A hook that answers by itself may make calls of the same family later, for itself.
    excuses += [Excuse(name, "answers")] * exchange.is_late
    expected, actual = f"{difference.path} is {sent}, as the program gave it", f"the driver got {received}"
    if difference.is_stream_lost:
        return Deviation(causes.STREAM_LOST, expected, actual, (name,))
    told = advice.for_difference(difference)
    return Deviation(
        causes.ARGUMENT_CHANGED, expected, actual, (name,), tuple(excuses), advice=told, part=difference.path,
        value=difference.change,
        received=None if difference.is_reference else difference.received.number,
    )  # fmt: skip


def arguments(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call, below = exchange.call, exchange.below
    if below and not exchange.pieces:
        is_same = is_equivalent(call, below)
        differences = changed_arguments(call, below) if is_same else _changed_on_the_way(exchange, below)
        yield from _all_changed(exchange, differences, process)


def _by_last_name(call: Call) -> Values:
    return {path.rpartition(".")[2]: value for path, value in inputs_of(call).items() if path[0] != "&"}


def _make_the_same(one: Entry, other: Entry) -> bool:
    is_same_kind = not set(one.meaning.creates.values()).isdisjoint(other.meaning.creates.values())
    return is_same_kind and one.meaning.managed == other.meaning.managed


def _counterparts(exchange: Exchange, below: Call) -> Iterator[tuple[str, Value, Value]]:
    """The values with one name and type in two functions.

    Flags mean the same only to functions that make the same kind of object, and there no flags are 0."""
    ours, theirs = ({n.lower(): (n, v) for n, v in _by_last_name(c).items()} for c in (exchange.call, below))
    flags = [side.pop("flags", None) for side in (ours, theirs)]
    if (some := flags[0] or flags[1]) and _make_the_same(exchange.entry, catalogue().entry(below.entry)):
        none = (some[0], some[1]._replace(data=bytes(len(some[1].data))))
        ours["flags"], theirs["flags"] = (found or none for found in flags)
    for key, (name, value) in ours.items():
        if key in theirs and theirs[key][1].type_name == value.type_name:
            yield name, value, theirs[key][1]


def _changed_on_the_way(exchange: Exchange, below: Call) -> list[Difference]:
    """For a call that another function carried out. Another allocator may need a size rounded up."""
    sizes, entries = exchange.entry.meaning.size.get("bytes", ()), (exchange.call.entry, below.entry)
    return [
        difference
        for name, sent, received in _counterparts(exchange, below)
        if not (name in sizes and received.number >= sent.number)
        for difference in between({name: sent}, {name: received}, entries)
    ]


def _lost(exchange: Exchange, below: Call) -> Iterator[Deviation]:
    """What the function that did the work has no place for, or too little room."""
    call, name, theirs = exchange.call, exchange.entry.name, _by_last_name(below)
    for path in exchange.entry.meaning.needed:
        if (count := number_at(call, path)) and path.rpartition(".")[2] not in theirs:
            expected, actual = f"{path} is {count}, as the program gave it", f"{below.entry} got none of them"
            yield Deviation(causes.ARGUMENT_CHANGED, expected, actual, (name,), part=path)
    if 0 < (given := damage.least_bytes(below)) < (asked := damage.least_bytes(call)) and not call.result:
        actual = f"{below.entry} was asked for {given}"
        yield Deviation(causes.ARGUMENT_CHANGED, f"at least {asked} bytes", actual, (name,), part="size")


def _ill_fitting(name: str, count: int) -> Deviation:
    actual = f"the {count} that reached the driver leave a gap, overlap, or differ in other arguments"
    return Deviation(causes.PIECES, _SAME_BYTES, actual, (name,), (Excuse(name, "handles"),))


def pieces(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    below, name, count = exchange.below, exchange.entry.name, len(exchange.sent)
    if not exchange.pieces or not below or below.result or not exchange.call.returned:
        return
    if not exchange.is_covered:
        yield _ill_fitting(name, count)
    elif spoilt := spoilt_buffers(exchange.call, exchange.pieces):
        yield Deviation(
            causes.PIECES, _SAME_BYTES, f"the {count} together have other bytes than {spoilt[0]}", (name,)
        )


def _undoes(one: Entry, other: Entry) -> bool:
    """Whether a call of either takes back a call of the other."""
    return any(
        second.family in first.meaning.undone_by
        or not set(first.meaning.creates.values()).isdisjoint(second.meaning.destroys.values())
        for first, second in ((one, other), (other, one))
    )


def _is_for_program(exchange: Exchange, own: Call) -> bool:
    """Another thread of the hook's may make the same call for itself, but not on the program's work or pointers."""
    is_on_its_way = own.tid in (exchange.call.tid, exchange.sent[0].tid)
    is_on_its_objects = exchange.entry.effect in (Effect.WORK, Effect.DESTROY)
    return is_on_its_way or is_on_its_objects or _gets_a_pointer(exchange.call, own)


def repeats(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call, entry = exchange.call, exchange.entry
    if not (exchange.own and exchange.sent and entry.effect.counts):
        return
    again = (own for own in exchange.own if is_exact(call, own) and _is_for_program(exchange, own))
    alike = sorted((*exchange.sent[:1], *again), key=lambda c: c.at)
    undone = sum(not own.result and _undoes(entry, catalogue().entry(own.entry)) for own in exchange.own)
    if sum(not earlier.result for earlier in alike[:-1]) > undone:
        excuse = Excuse(entry.name, "repeats", is_offered=entry.capability in ("copy", "fill"))
        yield Deviation(
            causes.REPEATED, "one call", f"{len(alike)} calls reached the driver", (entry.name,), (excuse,)
        )


def _is_owed(exchange: Exchange) -> bool:
    """Whether the hook has reported success for something that only the driver can do."""
    call, effect = exchange.call, exchange.entry.effect
    if exchange.sent or call.result or not call.returned or effect.only_reads or effect == Effect.UNKNOWN:
        return False
    return not (
        exchange.is_redundant or has_nothing_to_do(call) or (exchange.control and exchange.control.result)
    )


def _substitutes(exchange: Exchange) -> list[Call]:
    """The hook's own calls that could have done the work, the likeliest first."""
    entries = ((own, catalogue().entry(own.entry)) for own in exchange.own)
    alike = (exchange.entry.effect, *[Effect.POLL] * (exchange.entry.effect == Effect.WAIT))
    acting = [(own, entry) for own, entry in entries if entry.effect.counts or entry.effect in alike]
    return [
        own for own, entry in sorted(acting, key=lambda pair: pair[1].capability != exchange.entry.capability)
    ]


def _becomes(exchange: Exchange, offered: Call | None) -> tuple[Excuse, ...]:
    name = exchange.entry.name
    return (
        Excuse(name, "answers"),
        *(Excuse(name, "becomes", own.entry, own is offered) for own in exchange.own),
    )


def not_sent(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    if not _is_owed(exchange):
        return
    entry, instead = exchange.entry, _substitutes(exchange)
    expected = f"{entry.name} reaches the driver"
    if instead:
        actual = f"{instead[0].entry} did instead"
        offered = instead[0] if _is_related(exchange, instead[0]) else None
        yield Deviation(causes.REROUTED, expected, actual, (entry.name,), _becomes(exchange, offered))
        return
    is_offered = (
        entry.effect == Effect.CREATE
    )  # from a pool. Anything else that is left out has lost its effect
    excuses = (Excuse(entry.name, "answers", is_offered=is_offered), *_becomes(exchange, None)[1:])
    yield Deviation(
        causes.SWALLOWED, expected, "the hook returned success, and never made it", (entry.name,), excuses
    )


def _gets_a_pointer(call: Call, own: Call) -> bool:
    pointers = {value.number for path, value in inputs_of(call).items() if path[0] == "&"} - {0}
    return any(value.number in pointers for value in inputs_of(own).values())


def _blocks_a_poll(exchange: Exchange, own: Call) -> bool:
    return (exchange.entry.effect, catalogue().entry(own.entry).effect) == (Effect.POLL, Effect.WAIT)


def _is_foreign(exchange: Exchange, own: Call) -> bool:
    """Whether it is more than a look at the driver's state, from which a hook might make its own answer."""
    return catalogue().entry(own.entry).effect.counts or own.unmodelled or _blocks_a_poll(exchange, own)


def _is_handed_on(exchange: Exchange, own: Call) -> bool:
    """Whether another function got this call's own arguments, rather than a handle or two, and gave its code."""
    call, shared = exchange.call, shared_arguments(exchange.call, own)
    if own.result != call.result:
        return False
    if shared >= 2 and any(value.sort not in (Sort.NUMBER, Sort.ROOM) for value in inputs_of(call).values()):
        return True
    taken, given = (len(layout_of(each.entry).arguments) for each in (own, call))
    is_whole = shared == min(taken, given) and (shared or not taken)
    return (
        len(exchange.own) == 1 and _is_foreign(exchange, own) and bool(is_whole or _gets_a_pointer(call, own))
    )


def _could_be_pieces(call: Call, others: list[Call]) -> bool:
    return bool(others) and all(can_be_piece(call, other) for other in others)


def _error_lost(exchange: Exchange, failed: Call) -> Iterator[Deviation]:
    """An injected code must come back as it is, unless it is another library's. Any other may be translated."""
    call, name = exchange.call, exchange.entry.name
    is_exact_code = failed.scripted and library_of(failed.entry) == exchange.entry.library
    if not call.returned or call.result == failed.result or (call.result and not is_exact_code):
        return
    code = describe.code(failed.result, name)
    excuses = [Excuse(name, "result", call.result, changes_result=True)]
    if not call.result:
        excuses += [Excuse(name, "defers", changes_result=True), Excuse(name, "answers")]
    actual = f"the hook returned {describe.code(call.result, name)}"
    yield Deviation(
        causes.ERROR_HIDDEN, f"{code}, as {failed.entry} gave in its place", actual, (name,), tuple(excuses)
    )


def substitute(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """Another function in this one's place must be one that does the same, and get the same values."""
    entry = exchange.entry
    if exchange.sent or not exchange.own:
        return
    related = [own for own in _substitutes(exchange) if _is_related(exchange, own)]
    if related and entry.effect.counts and all(own.result for own in related):
        yield from _error_lost(exchange, related[-1])
    are_pieces = _could_be_pieces(exchange.call, related)
    if are_pieces and pieces_among(exchange.call, related)[1]:
        return
    if len(related) == 1:
        differences = _changed_on_the_way(exchange, related[0])
        yield from (
            _all_changed(exchange, differences, process) if differences else _lost(exchange, related[0])
        )
    elif are_pieces and not exchange.call.result:
        yield _ill_fitting(entry.name, len(related))


def unrelated(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """Where a related function does the work, the others are steps on the way, such as reserving addresses."""
    entry = exchange.entry
    is_done = exchange.sent or (entry.effect.counts and any(_is_related(exchange, c) for c in exchange.own))
    for own in () if is_done else exchange.own:
        if own.parent == exchange.call.at and not _is_related(exchange, own) and _is_handed_on(exchange, own):
            expected, actual = f"{entry.name} reaches the driver", f"its arguments went to {own.entry}"
            # A hook with memory of its own may have only the addresses left to give back.
            is_clearing_up = entry.effect == catalogue().entry(own.entry).effect == Effect.DESTROY
            excuses = (*_becomes(exchange, None)[1:], *[Excuse(entry.name, "handles")] * is_clearing_up)
            yield Deviation(causes.UNRELATED, expected, actual, (entry.name,), excuses)


def _is_related(exchange: Exchange, own: Call) -> bool:
    """A query is judged by its answer, where there is a true one. Otherwise both must do the same kind of thing."""
    entry, other = exchange.entry, catalogue().entry(own.entry)
    if entry.effect.only_reads:
        return (
            not _blocks_a_poll(exchange, own)
            and other.effect.only_reads
            and exchange.has_true_answer
            and not own.result
        )
    is_vague = entry.effect in (Effect.SET, Effect.ACT)  # mapping and unmapping have one effect
    return other.capability == entry.capability and other.effect == entry.effect and not is_vague
