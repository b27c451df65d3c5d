"""Making a failing program smaller: its situation, its calls, its repeats and its arguments."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Effect
from cuconform.program.model import Block, Call, Number, Program, Repeat, Statement, calls_in, rewritten
from cuconform.program.text import changed
from cuconform.situation import ORDINARY, Situation

_Item = TypeVar("_Item")
Fails = Callable[[Program], bool]  # false for a program that cannot be played


def fewest(items: Sequence[_Item], fails: Callable[[Sequence[_Item]], bool]) -> list[_Item]:
    """Leaves out ever smaller runs of items, until no single one can go."""
    kept, size = list(items), max(len(items) // 2, 1)
    while size:
        before = len(kept)
        for start in reversed(range(0, before, size)):
            if fails(fewer := kept[:start] + kept[start + size :]):
                kept = fewer
        size = size // 2 or int(len(kept) < before)
    return kept


def plainest_situation(program: Program, fails: Fails) -> Situation:
    """With only those of its dimensions that the failure needs."""
    if program.situation == ORDINARY or fails(replace(program, situation=ORDINARY)):
        return ORDINARY
    values = fewest(
        program.situation.values,
        lambda kept: bool(kept) and fails(replace(program, situation=Situation(tuple(kept)))),
    )
    return Situation(tuple(values))


def _holds(calls: Iterable[Call]) -> bool:
    """While a call is held, a right hook may make the others wait. So such a program keeps its timing."""
    return any(call.hold is not None or call.pause for call in calls)


def _with_waits(calls: Sequence[Call], kept: Sequence[Call]) -> set[Call]:
    """Work stays in its order, so that the program still has one right set of answers."""
    chosen, is_pending = set(kept), False
    if _holds(kept):
        chosen |= {call for call in calls if call.function in ("sleep", "join")}
    for call in calls:
        effect = catalogue().entry(call.function).effect
        if is_pending and effect == Effect.WAIT:
            chosen.add(call)
        is_pending = (is_pending and effect != Effect.WAIT) or (call in chosen and effect == Effect.WORK)
    return chosen


def _simpler_calls(call: Call) -> Iterator[Call]:
    yield from [replace(call, fail=0)] * bool(call.fail)
    yield from [replace(call, hold=None)] * (call.hold is not None)
    yield from [replace(call, pause=0)] * bool(call.pause)
    yield from [replace(call, route="")] * bool(call.route)
    for place, (argument, value) in enumerate(
        zip(layout_of(call.function).arguments, call.arguments, strict=False)
    ):
        is_flags = "flags" in argument.name.lower() or argument.name == "priority"
        if (
            isinstance(value, Number)
            and isinstance(value.value, int)
            and value.value
            and (is_flags or argument.type.kind == "size")
        ):
            plain = 0 if is_flags else 1 << (value.value - 1).bit_length()
            text = f"{plain >> 20} * MiB" if plain >> 20 else str(plain)
            if plain != value.value and (is_flags or catalogue().entry(call.function).meaning.size):
                given = (*call.arguments[:place], Number(plain, text), *call.arguments[place + 1 :])
                yield replace(call, arguments=given)


def _simpler(body: tuple[Statement, ...]) -> Iterator[tuple[Statement, ...]]:
    """Each differs in one place: a block that the program plays itself or waits for, fewer repeats, a plainer argument."""
    for place, statement in enumerate(body):
        forms: list[tuple[Statement, ...]] = []
        match statement:
            case Call():
                forms = [(call,) for call in _simpler_calls(statement)]
            case Block(_, inner, waits) if waits or not _holds(calls_in(body)):
                forms = [inner, *[(statement._replace(waits=True),)] * (not waits)]
            case Repeat(times, inner):
                forms = [inner, *[(statement._replace(times=times // 2),)] * (times > 3)]
        if isinstance(statement, Block | Repeat):
            forms += [(statement._replace(body=inner),) for inner in _simpler(statement.body)]
        yield from ((*body[:place], *form, *body[place + 1 :]) for form in forms)


def shrunk(program: Program, fails: Fails, limit: int) -> Program:
    situation, calls = plainest_situation(program, fails), list(calls_in(program.body))

    def only(kept: Sequence[Call]) -> tuple[Statement, ...]:
        chosen = _with_waits(calls, kept)
        return rewritten(program.body, lambda call: call if call in chosen else None)

    def still_fails(body: tuple[Statement, ...]) -> bool:
        return fails(changed(program, body, situation, limit))

    body, skipped = only(fewest(calls, lambda kept: still_fails(only(kept)))), 0
    while (simpler := next((b for n, b in enumerate(_simpler(body)) if n >= skipped), None)) is not None:
        body, skipped = (simpler, skipped) if still_fails(simpler) else (body, skipped + 1)
    return changed(program, body, situation, limit)
