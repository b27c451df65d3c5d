"""Which part of its situation a failure needs. That part names a wrong count, and the plainest run tells its story."""

from collections.abc import Callable
from dataclasses import replace

from cuconform import situation
from cuconform.judge import causes
from cuconform.judge.invariants import room
from cuconform.judge.invariants.holdings import Event
from cuconform.program.model import Block, Program, rewritten
from cuconform.program.shrink import plainest_situation
from cuconform.results.model import Check, Detail
from cuconform.runner.plan import Cell
from cuconform.situation import IN_IDS, Situation

_OF_FIGURES = (causes.WRONG_TOTAL.name, causes.WRONG_USAGE.name)
_OF_COUNTS = (causes.QUOTA_ESCAPE.name, causes.OVER_LIMIT.name, causes.OUT_OF_MEMORY.name, *_OF_FIGURES)
_OF_STATE = (causes.STATE_DIFFERS.name, causes.ANSWER_DIFFERS.name, causes.REFUSED.name)
_OF_RACES = (*_OF_STATE, causes.FREE_REFUSED.name, causes.CRASH.name)
_RACE = (
    "This is a race: it happens only if a second call starts while the first is inside the hook. Hold one lock from "
    "where the wrapper reads a shared table or flag until it has changed it."
)
_VAGUE = ("", Event.REFUSAL, Event.CONTEXT_START)  # sites that say less than a situation does
_TWO_CARDS = situation.situation_of({"cards": "two-cards"})
_ADVICE = {
    IN_IDS["numbering"]: (
        "Look for memory that is counted under CUDA's number for a GPU and checked or reported under NVML's, or the "
        "other way round. Also check each place that writes your map between the numbers, and match GPUs by UUID or bus id."
    ),
    IN_IDS["company"]: room.ADVICE["across-processes"],
    IN_IDS["context"]: (
        "Note each allocation's context and device, which need not be current when it is freed. Forget "
        "the allocations of a context that is reset or released: the driver gives their addresses out again, "
        "on any device, and a later free then finds the old entry and subtracts that."
    ),
}


def _way_of(failed: Check) -> tuple[str, str]:
    cause = failed.detail.cause if failed.detail else ""
    subject = failed.subject * (cause not in _OF_FIGURES)  # the first wrong figure hides the rest
    return subject, cause.replace(causes.QUOTA_ESCAPE.name, causes.OVER_LIMIT.name)


class Conditions:
    """`failures_of` plays a program once, in a cell like this one."""

    def __init__(self, cell: Cell, failures_of: Callable[[Program, Cell], list[Check]]) -> None:
        self.cell, self.failures_of = cell, failures_of
        self._known: dict[tuple[str, str], list[set[str]]] = {}  # the dimensions that each way has needed
        self._races: dict[str, bool] = {}  # by finding

    def _with_cards(self, order: tuple[int, ...], visible: tuple[int, ...]) -> Cell:
        return replace(self.cell, case=replace(self.cell.case, card_order=order, visible=visible))

    def _needed(self, check: Check, program: Program) -> tuple[Situation, Detail | None]:
        """The part without which it does not fail in this way after this call. Also what was seen with that part
        alone, unless an earlier check has given the answer."""
        way, own, seen = _way_of(check), dict(program.situation.values), dict[Situation, Detail | None]()
        # A program for two cards needs them in any situation.
        is_short = len(self.cell.case.card_order) < min(program.situation.setting.cards, 2)
        cell = self._with_cards((0, 1), self.cell.case.visible) if is_short else self.cell

        def fails(other: Program) -> bool:
            alike = [each.detail for each in self.failures_of(other, cell) if _way_of(each) == way]
            seen[other.situation] = next((each for each in alike if each and each.timeline), None)
            return bool(alike)

        known = self._known.setdefault(way, [])
        if (dimensions := next((each for each in known if each <= own.keys()), None)) is not None:
            return situation.situation_of({dimension: own[dimension] for dimension in dimensions}), None
        needed = plainest_situation(program, fails)
        known.append(set(dict(needed.values)))
        return needed, seen.get(needed)

    def _needs_renumbering(self, check: Check, program: Program) -> bool:
        """Whether the case numbers its cards in a way of its own, and the program passes without that."""
        case = self.cell.case
        cards = tuple(range(len(case.visible or case.card_order)))
        if self.cell.driver.is_live or (not case.visible and tuple(case.card_order) == cards):
            return False
        return all(
            each.finding != check.finding for each in self.failures_of(program, self._with_cards(cards, ()))
        )

    def _needs_pause(self, check: Check, program: Program) -> bool:
        """Whether it passes when each thread is waited for in turn."""
        if not any(call.pause for call in program.calls) or any(c.function == "kill" for c in program.calls):
            return False
        if check.finding not in self._races:
            body = rewritten(program.body, lambda call: replace(call, pause=0))
            in_turn = tuple(each._replace(waits=True) if isinstance(each, Block) else each for each in body)
            failures = self.failures_of(replace(program, body=in_turn), self.cell)
            self._races[check.finding] = all(each.finding != check.finding for each in failures)
        return self._races[check.finding]

    def explained(self, check: Check, program: Program) -> Check:
        """A count that goes wrong only in some situation has a fault of its own there."""
        if not (detail := check.detail):
            return check
        is_of_count, whole = check.route == "room" and detail.cause in _OF_COUNTS, program.situation
        if detail.cause in _OF_RACES and detail.timeline and self._needs_pause(check, program):
            detail = detail._replace(advice=_RACE)
            check = check._replace(detail=detail)
        if is_of_count and self._needs_renumbering(check, program):
            site, actual = (
                IN_IDS["numbering"],
                f"{detail.actual}, when CUDA and NVML number the GPUs differently",
            )
            return check._replace(detail=detail._replace(site=site, actual=actual, advice=_ADVICE[site]))
        if not (whole.values and detail.severity):
            return check
        if not (is_of_count or (detail.timeline and detail.cause in _OF_STATE)):
            return check._replace(detail=detail._replace(situation=(*detail.situation, *whole.words)))
        needed, plainest = self._needed(check, program)
        if plainest:
            told = ("expected", "actual", "situation", "timeline", "output")
            detail, whole = detail._replace(**{name: getattr(plainest, name) for name in told}), needed
        lines = (
            f"{words} ({'needed' if words in needed.words else 'not needed'} for the failure)"
            for words in sorted(whole.words, key=lambda words: words not in needed.words)
            if words not in _TWO_CARDS.words  # it is never tried with fewer
        )
        sites = (site for dimension, site in IN_IDS.items() if dimension in dict(needed.values))
        site = next(sites, detail.site) if is_of_count and detail.site in _VAGUE else detail.site
        detail = detail._replace(
            site=site,
            actual=detail.actual + f", when {'; and '.join(needed.words)}" * bool(needed.values),
            advice=_ADVICE.get(site, detail.advice),
            situation=(*detail.situation, *lines),
        )
        return check._replace(detail=detail)
