"""What the program finds in its outputs, and beside them."""

from collections.abc import Iterator

from cuconform.api.layout import layout_of
from cuconform.api.meaning import is_among
from cuconform.judge import causes, damage
from cuconform.judge.compare import advice
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.differences import Difference, changed_outputs, is_equivalent
from cuconform.judge.exchange import Exchange
from cuconform.trace.format import Call
from cuconform.trace.values import Sort, number_at


def _changed_output(exchange: Exchange, difference: Difference, source: str, process: Process) -> Deviation:
    name, (given, found) = exchange.entry.name, difference.words
    if difference.sent.sort == Sort.UNREADABLE:
        expected = f"{difference.path} points to the program's output"
        return Deviation(causes.ARGUMENT_CHANGED, expected, "the driver got a bad pointer", (name,))
    expected, actual = f"{difference.path} is {given}, {source}", f"the program got {found}"
    excuses = [Excuse(name, "handles")] * (difference.is_reference and not difference.is_missing)
    if exchange.is_late:
        excuses += [Excuse(name, "answers")] * (not difference.is_missing)
        return Deviation(causes.OUTPUT_LATE, expected, actual, (name,), tuple(excuses))
    excuses += damage.excuses(exchange, "output", difference, damage.of_output(exchange, difference, process))
    if is_among(difference.path, exchange.entry.meaning.limited):
        excuses.append(Excuse(name, "limit", "output", is_offered=not difference.cut))
    excuses += [Excuse(name, "answers")] * (
        not exchange.sent and not (difference.is_reference and difference.is_missing)
    )
    told = advice.for_difference(difference) or advice.REMEMBERED * (not exchange.sent and not exchange.own)
    return Deviation(
        causes.OUTPUT_CHANGED,
        expected,
        actual,
        (name,),
        tuple(excuses),
        advice=told,
        part=difference.path,
        value=difference.change * (not is_among(difference.path, exchange.entry.meaning.limited)),
    )


def _varies(exchange: Exchange, difference: Difference) -> bool:
    """From process to process. An object that the call makes must still be there."""
    known = exchange.entry.meaning
    if difference.is_reference or difference.sent.sort == Sort.POINTER:
        return not (difference.is_missing and difference.path in known.creates)
    return is_among(difference.path, known.varies) or not exchange.has_true_answer


def _gave_outputs(call: Call | None) -> bool:
    return call is not None and call.returned and not call.result and bool(call.outputs)


def values(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call, below, control = exchange.call, exchange.below, exchange.control
    if not _gave_outputs(call) or exchange.pieces:
        return
    if below and _gave_outputs(below) and is_equivalent(call, below):
        yield from (
            _changed_output(exchange, d, "as the driver gave it", process)
            for d in changed_outputs(below, call)
        )
    elif not below and control and _gave_outputs(control):
        yield from _own_outputs(exchange, control, process)


def _own_outputs(exchange: Exchange, control: Call, process: Process) -> Iterator[Deviation]:
    for difference in changed_outputs(control, exchange.call):
        if not _varies(exchange, difference):
            yield _changed_output(exchange, difference, "as with no hook", process)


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
