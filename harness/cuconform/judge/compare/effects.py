"""The code that the program got back, and what the call left behind."""

from collections.abc import Iterator
from itertools import islice, takewhile

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import NOT_READY, Effect
from cuconform.judge import causes, describe
from cuconform.judge.causes import Cause
from cuconform.judge.compare import advice
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.differences import changed_arguments
from cuconform.judge.exchange import Exchange
from cuconform.judge.memory import OUT_OF_MEMORY, requested_bytes
from cuconform.layouts.script import Need
from cuconform.trace.format import Call
from cuconform.trace.values import Sort, number_at

_CAPTURE_ERRORS = range(900, 909)
_NOT_DURING_CAPTURE = 900
_TAKES_LAST_ERROR = "cudaGetLastError"


def _is_timing(exchange: Exchange, one: int, two: int) -> bool:
    """Whether two codes differ only by how far the device had got."""
    varies = exchange.entry.effect == Effect.POLL or "result" in exchange.entry.meaning.varies
    return NOT_READY in (one, two) or (varies and exchange.entry.library == "nvml")


def _answer(exchange: Exchange) -> Call | None:
    """The call whose code and outputs the program should get."""
    if exchange.sent and not exchange.is_late:
        return exchange.below
    return (
        exchange.control
        if exchange.has_true_answer or not (exchange.control and exchange.control.result)
        else None
    )


def _result_cause(exchange: Exchange, answer: Call) -> Cause:
    got, entry = exchange.call.result, exchange.entry
    is_forwarded = answer is not exchange.control
    if is_forwarded and answer.result:
        return causes.ERROR_HIDDEN
    if got == OUT_OF_MEMORY and entry.capability == "allocate":
        return causes.OUT_OF_MEMORY
    if is_forwarded:
        return causes.RESULT_CHANGED
    return causes.FREE_REFUSED if entry.capability == "free" and not answer.result else causes.REFUSED


def _result_excuses(exchange: Exchange, answer: Call, process: Process) -> Iterator[Excuse]:
    name, got = exchange.entry.name, exchange.call.result
    # Only a plain refusal is offered: not a dropped error, an error for what was done, or a refused free.
    is_offered = bool(
        got and not (answer.result or exchange.sent) and exchange.entry.effect != Effect.DESTROY
    )
    yield Excuse(name, "result", got, is_offered and got != OUT_OF_MEMORY, changes_result=True)
    if got == OUT_OF_MEMORY or (got and not answer.result):
        is_like_a_limit = got == OUT_OF_MEMORY and not answer.result and requested_bytes(exchange.call) > 0
        yield Excuse(name, "limit", got, is_like_a_limit, changes_result=True)
    elif not got and (not exchange.sent or exchange.is_late or not exchange.sent[-1].parent):
        yield Excuse(name, "defers", changes_result=True)
    yield from _late_errors(exchange.call, process) if got else ()
    # Another allocator may have more to give.
    if not got and not exchange.sent and answer.result == OUT_OF_MEMORY:
        granted = (own for own in exchange.own if not own.result and requested_bytes(own))
        yield from (Excuse(name, "becomes", own.entry, changes_result=True) for own in granted)


def _late_errors(call: Call, process: Process) -> Iterator[Excuse]:
    """A hook that sends calls later can only report their errors later."""
    for late in process.late:
        if late.call.at < call.at and late.below and late.below.result == call.result:
            yield Excuse(late.entry.name, "defers", changes_result=True)


def result(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call, answer = exchange.call, _answer(exchange)
    if not call.returned or answer is None or not answer.returned or call.result == answer.result:
        return
    if _is_timing(exchange, call.result, answer.result) and (answer is exchange.control or call.result):
        return
    source = "as with no hook" if answer is exchange.control else "as the driver gave"
    cause = _result_cause(exchange, answer)
    yield Deviation(
        cause,
        f"{describe.code(answer.result, call.entry)}, {source}",
        f"the hook returned {describe.code(call.result, call.entry)}",
        (call.entry,),
        tuple(_result_excuses(exchange, answer, process)),
        advice=advice.for_refusal(exchange, process) * (cause is not causes.ERROR_HIDDEN),
        value=f"code {call.result}",
    )


# What a driver says of an object that has ended with its context, or with the driver itself.
_ALREADY_GONE = (4, 709)  # CUDA_ERROR_DEINITIALIZED, CUDA_ERROR_CONTEXT_IS_DESTROYED


def _is_gone(exchange: Exchange, below: Call, process: Process) -> bool:
    """Once its context has ended, a driver may also say that it knows no such object."""
    later = islice(process.exchanges, process.places[exchange] + 1, None)
    meanwhile = (other.entry for other in takewhile(lambda other: other.call.at < below.at, later))
    return below.result in _ALREADY_GONE or any(
        entry.meaning.context in ("destroy", "reset", "release") for entry in meanwhile
    )


def _of_another_allocator(exchange: Exchange, process: Process) -> Iterator[Excuse]:
    """Only cuMemAlloc's memory has an IPC handle, so to allow another allocator is to allow that loss."""
    if exchange.entry.family != "cuIpcGetMemHandle":
        return
    address = number_at(exchange.call, "dptr")
    for maker in process.exchanges[: process.places[exchange]]:
        if address in (number_at(maker.call, path) for path in maker.entry.meaning.creates):
            yield from (
                Excuse(maker.entry.name, "becomes", own.entry, changes_result=True) for own in maker.own
            )


def _races_for_memory(exchange: Exchange, process: Process) -> bool:
    """Whether another call allocates or frees meanwhile. On a nearly full card, either may then be refused."""
    return any(
        other is not exchange
        and other.call.at < exchange.end
        and exchange.call.at < other.end
        and (other.entry.meaning.size or other.entry.effect == Effect.DESTROY)
        for other in process.exchanges
    )


def _has_had_more_room(exchange: Exchange, process: Process) -> bool:
    """A hook that waits for the device lets pools give memory back sooner. What fits from then on differs."""
    return any(
        each.below
        and not each.below.result
        and each.has_true_answer
        and each.control
        and each.control.result == OUT_OF_MEMORY
        for each in process.exchanges[: process.places[exchange] + 1]
    )


def _follows_a_skipped_call(exchange: Exchange, process: Process) -> bool:
    """The player leaves out what needs the output of a refused allocation. The driver's state is then another."""
    earlier = [each for each in process.exchanges[: process.places[exchange]] if each.step == exchange.step]
    own = [each for each in earlier if each.call.need != Need.MEASURE]
    refused = (each for each in own if each.call.result and each.entry.capability == "allocate")
    if not (exchange.counterpart and any(each.control and not each.control.result for each in refused)):
        return False
    control, place, _ = exchange.counterpart
    return len(own) < sum(need != Need.MEASURE for _, need, _ in control.outline()[:place])


def driver_state(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """The call arrived whole, and the driver answered otherwise than in the control run."""
    below, control = exchange.below, exchange.control
    if not (below and control and below.returned) or below.result == control.result:
        return
    if any(each.sent.sort == Sort.NUMBER for each in changed_arguments(control, exchange.call)):
        return  # a program that fills a limit asks for other sizes than it does with none
    if exchange.is_late and exchange.entry.effect == Effect.DESTROY and _is_gone(exchange, below, process):
        return
    if OUT_OF_MEMORY in (below.result, control.result) and (
        _races_for_memory(exchange, process) or _has_had_more_room(exchange, process)
    ):
        return
    is_injected = (below.scripted and below.result) or (control.result and not exchange.has_true_answer)
    is_timing = _is_timing(exchange, below.result, control.result)
    if not (is_injected or is_timing or _follows_a_skipped_call(exchange, process)):
        name = exchange.entry.name
        expected = f"{describe.code(control.result, name)}, as with no hook"
        excuses = (
            Excuse(name, "result", below.result, changes_result=True),
            *[Excuse(name, "answers")] * exchange.is_late,
            *_of_another_allocator(exchange, process),
        )
        yield Deviation(
            causes.STATE_DIFFERS,
            expected,
            f"the driver gave {describe.code(below.result, name)}",
            (name,),
            excuses,
        )


def captures(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    for own in exchange.own:
        # Asking whether a stream is being captured can give the other codes, and does no harm.
        is_query = catalogue().entry(own.entry).effect == Effect.QUERY
        if own.result == _NOT_DURING_CAPTURE or (own.result in _CAPTURE_ERRORS and not is_query):
            where = "" if own.parent else ", on a thread of its own"
            actual = f"the hook called {own.entry}{where}, which gave {describe.code(own.result)}"
            yield Deviation(
                causes.CAPTURE_SPOILT, "a capture in progress is left alone", actual, (exchange.entry.name,)
            )


def last_error(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """The runtime keeps a failed call's code until someone asks for it, and after a launch only that tells the program."""
    call, below = exchange.call, exchange.below
    if not (call.result and below and below.result):
        return
    if any(own.entry == _TAKES_LAST_ERROR and own.at > below.at for own in exchange.own):
        yield Deviation(
            causes.ERROR_HIDDEN, f"{_TAKES_LAST_ERROR} then gives the program this call's error",
            "the hook has called it first", (call.entry,),
            advice="Use cudaPeekAtLastError, which leaves the error there.",
        )  # fmt: skip


def leaks(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """The driver has allocated, and the program is told that it has not."""
    call, below = exchange.call, exchange.below
    if exchange.entry.capability != "allocate" or call.result != OUT_OF_MEMORY or not below or below.result:
        return
    later = (catalogue().entry(own.entry) for own in exchange.own if own.at > below.at)
    if not any(entry.effect == Effect.DESTROY or entry.capability == "free" for entry in later):
        expected = "what the driver has allocated is freed before the call is refused"
        yield Deviation(causes.REFUSAL_LEAKS, expected, "the hook freed nothing", (call.entry,))
