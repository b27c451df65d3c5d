"""What the program got back, and what the call left behind."""

from collections.abc import Iterator
from itertools import islice, takewhile

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import NOT_READY, Effect, is_among
from cuconform.judge import causes, describe
from cuconform.judge.causes import Cause
from cuconform.judge.compare import advice
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.differences import Difference, changed_arguments, changed_outputs, is_equivalent
from cuconform.judge.exchange import Exchange
from cuconform.judge.memory import OUT_OF_MEMORY, requested_bytes
from cuconform.trace.format import Call
from cuconform.trace.values import Sort, number_at

_CAPTURE_ERRORS = range(900, 909)
_NOT_DURING_CAPTURE = 900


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
    # To offer these would be to offer to drop an error, or to refuse a free.
    is_offered = bool(got and not answer.result and exchange.entry.effect != Effect.DESTROY)
    yield Excuse(name, "result", got, is_offered and got != OUT_OF_MEMORY, changes_result=True)
    if got:
        yield Excuse(name, "limit", got, changes_result=True)
    elif not exchange.sent or exchange.is_late or not exchange.sent[-1].parent:
        yield Excuse(name, "defers", changes_result=True)
    yield from _late_errors(exchange.call, process) if got else ()
    if (
        not got and not exchange.sent and answer.result == OUT_OF_MEMORY
    ):  # another allocator may have more to give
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
    yield Deviation(
        _result_cause(exchange, answer),
        f"{describe.code(answer.result, call.entry)}, {source}",
        f"the hook returned {describe.code(call.result, call.entry)}",
        (call.entry,),
        tuple(_result_excuses(exchange, answer, process)),
        advice=advice.for_refusal(exchange, process),
    )


# What a driver says of an object that has ended with its context, or with the driver itself.
_ALREADY_GONE = (4, 709)  # CUDA_ERROR_DEINITIALIZED, CUDA_ERROR_CONTEXT_IS_DESTROYED


def _is_gone(exchange: Exchange, below: Call, process: Process) -> bool:
    """Once its context has ended, a driver may also say that it knows no such object."""
    later = islice(process.exchanges, process.places[exchange] + 1, None)
    meanwhile = (other.entry for other in takewhile(lambda other: other.call.at < below.at, later))
    return below.result in _ALREADY_GONE or any(
        (entry.effect, entry.capability) == (Effect.DESTROY, "context") for entry in meanwhile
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


def driver_state(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """The call arrived whole, and the driver answered otherwise than in the control run."""
    below, control = exchange.below, exchange.control
    if not (below and control and below.returned) or below.result == control.result:
        return
    if any(each.sent.sort == Sort.NUMBER for each in changed_arguments(control, exchange.call)):
        return  # a program that fills a limit asks for other sizes than it does with none
    if exchange.is_late and exchange.entry.effect == Effect.DESTROY and _is_gone(exchange, below, process):
        return
    is_injected = (below.scripted and below.result) or (control.result and not exchange.has_true_answer)
    if not (is_injected or _is_timing(exchange, below.result, control.result)):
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


def _changed_output(exchange: Exchange, difference: Difference, source: str) -> Deviation:
    name, (given, found) = exchange.entry.name, difference.words
    if difference.sent.sort == Sort.UNREADABLE:
        expected = f"{difference.path} points to the program's output"
        return Deviation(causes.ARGUMENT_CHANGED, expected, "the driver got a bad pointer", (name,))
    expected, actual = f"{difference.path} is {given}, {source}", f"the program got {found}"
    excuses = [Excuse(name, "handles")] * (difference.is_reference and not difference.is_missing)
    if exchange.is_late:
        excuses += [Excuse(name, "answers")] * (not difference.is_missing)
        return Deviation(causes.OUTPUT_LATE, expected, actual, (name,), tuple(excuses))
    excuses.append(
        Excuse(name, "output", difference.parameter, is_offered=not (difference.is_missing or difference.cut))
    )
    excuses += [Excuse(name, "limit", "output")] * is_among(difference.path, exchange.entry.meaning.limited)
    excuses += [Excuse(name, "answers")] * (
        not exchange.sent and not (difference.is_reference and difference.is_missing)
    )
    told = advice.for_difference(difference)
    return Deviation(
        causes.OUTPUT_CHANGED, expected, actual, (name,), tuple(excuses), advice=told, part=difference.path
    )


def _varies(exchange: Exchange, difference: Difference) -> bool:
    """From process to process. An object that the call makes must still be there."""
    known = exchange.entry.meaning
    if difference.is_reference or difference.sent.sort == Sort.POINTER:
        return not (difference.is_missing and difference.path in known.creates)
    return is_among(difference.path, known.varies) or not exchange.has_true_answer


def _gave_outputs(call: Call | None) -> bool:
    return call is not None and call.returned and not call.result and bool(call.outputs)


def outputs(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call, below, control = exchange.call, exchange.below, exchange.control
    if not _gave_outputs(call) or exchange.pieces:
        return
    if below and _gave_outputs(below) and is_equivalent(call, below):
        yield from (
            _changed_output(exchange, d, "as the driver gave it") for d in changed_outputs(below, call)
        )
    elif not below and control and _gave_outputs(control):
        yield from _own_outputs(exchange, control)


def _own_outputs(exchange: Exchange, control: Call) -> Iterator[Deviation]:
    for difference in changed_outputs(control, exchange.call):
        if not _varies(exchange, difference):
            yield _changed_output(exchange, difference, "as with no hook")


def _excess(call: Call | None, part: str, whole: str) -> str:
    small, large = (number_at(call, path) if call and _gave_outputs(call) else None for path in (part, whole))
    return f"{small} and {large}" if small and large is not None and small > large else ""


def proportions(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """No `allow` line excuses these. Under a limit, the suite `quota` says more of them."""
    name = exchange.entry.name
    for part, whole in exchange.entry.meaning.part_of.items():
        if (got := _excess(exchange.call, part, whole)) and not _excess(exchange.below, part, whole):
            yield Deviation(
                causes.OUTPUT_CHANGED, f"{part} is no more than {whole}", f"the program got {got}", (name,),
                (Excuse(name, "limit", "output"),), part=part,
                advice="Check the struct's version, and that no unsigned difference goes below 0.",
            )  # fmt: skip


def overrun(name: str, word: int) -> Deviation:
    """The hook wrote past the output that the argument in this word points to."""
    output = next(argument.name for argument in layout_of(name).arguments if argument.word == word)
    actual = f"memory next to its output `{output}` was written"
    return Deviation(causes.OVERRUN, "no write outside an output", actual, (name,))


def overruns(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    if not (exchange.control and exchange.control.broken_guards):
        yield from (overrun(exchange.entry.name, word) for word in exchange.call.broken_guards)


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


def leaks(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    """The driver has allocated, and the program is told that it has not."""
    call, below = exchange.call, exchange.below
    if exchange.entry.capability != "allocate" or call.result != OUT_OF_MEMORY or not below or below.result:
        return
    later = (catalogue().entry(own.entry) for own in exchange.own if own.at > below.at)
    if not any(entry.effect == Effect.DESTROY or entry.capability == "free" for entry in later):
        expected = "what the driver has allocated is freed before the call is refused"
        yield Deviation(causes.REFUSAL_LEAKS, expected, "the hook freed nothing", (call.entry,))
