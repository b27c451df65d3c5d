"""The calls below that are still to be paired, and which of them could be a given call of the program's."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Effect
from cuconform.api.names import SET_CONTEXT, family_of
from cuconform.judge.differences import is_exact
from cuconform.judge.exchange import Exchange
from cuconform.trace.format import Call
from cuconform.trace.steps import Trace
from cuconform.trace.values import number_at

_AT = attrgetter("at")


def _adds(entry: Entry) -> bool:
    return entry.effect == Effect.CREATE or bool(entry.meaning.undone_by)


class Spare:
    """The calls below that stand for none of the program's yet, by family and in their order."""

    def __init__(self, exchanges: list[Exchange], trace: Trace) -> None:
        busy = (e for e in exchanges if e.sent != e.call.children and e.call.hooked)
        inside = (b for e in busy for b in e.call.children if b.below and b not in e.sent)
        self.families: dict[str, list[Call]] = defaultdict(list)
        for below in sorted((*inside, *trace.loose), key=_AT):
            self.families[family_of(below.entry)].append(below)
        self.exchanges = exchanges
        self.servers: dict[int, set[int]] = defaultdict(set)  # for a thread, those that have made its calls
        self.loose: list[Call] = []
        self.substitutes: set[Call] = set()

    @cached_property
    def asked(self) -> dict[str, list[Exchange]]:
        asked = defaultdict(list)
        for exchange in self.exchanges:
            asked[exchange.entry.family].append(exchange)
        return asked

    def after(self, exchange: Exchange) -> list[Call]:
        calls = self.families.get(exchange.entry.family, [])
        return calls[bisect_right(calls, exchange.call.at, key=_AT) :]

    def during(self, exchange: Exchange) -> list[Call]:
        return [below for below in self.after(exchange) if exchange.may_have_made(below)]

    def later(self, exchange: Exchange, calls: list[Call] | None = None) -> Iterator[Call]:
        """Those of `calls`, or of its family's, that could be this one, sent after it had returned."""
        if not self._is_made_otherwise(exchange):
            servers = self.servers[exchange.call.tid]
            for below in self.after(exchange) if calls is None else calls:
                if not servers or below.tid in servers or not self._serves_another(below, exchange):
                    yield below

    def _serves_another(self, below: Call, exchange: Exchange) -> bool:
        """Of a thread that has made none of this one's calls. To set its context does nothing for them."""
        others = (e for e in self.asked[exchange.entry.family] if e.call.tid != exchange.call.tid)
        return below.entry == SET_CONTEXT or any(
            e.is_during(below) and is_exact(e.call, below) for e in others
        )

    def _is_made_otherwise(self, exchange: Exchange) -> bool:
        """Whether another function made its object meanwhile. Then a later one is the hook's own."""
        entry, call = exchange.entry, exchange.call
        for family, calls in self.families.items() if entry.effect == Effect.CREATE else ():
            first, last = (bisect_right(calls, at, key=_AT) for at in (call.at, call.end))
            others = (catalogue().entry(c.entry) for c in calls[first:last] if exchange.may_have_made(c))
            if family != entry.family and any(o.capability == entry.capability and _adds(o) for o in others):
                return True
        return False

    def is_taken_back(self, below: Call, exchange: Exchange) -> bool:
        """Whether it made an object that the hook ended before it reported success."""
        made = {number_at(below, path) for path in exchange.entry.meaning.creates} - {None, 0}
        during = (
            c for calls in self.families.values() for c in calls if c.at > below.at and exchange.is_during(c)
        )
        ended = (
            number_at(call, path)
            for call in during
            for path in catalogue().entry(call.entry).meaning.destroys
        )
        return bool(made) and not exchange.call.result and not made.isdisjoint(ended)

    def take(self, exchange: Exchange, calls: list[Call]) -> bool:
        exchange.sent, taken = calls, set(calls)
        if calls:
            self.servers[exchange.call.tid].add(calls[0].tid)
            family = self.families[exchange.entry.family]
            family[:] = (below for below in family if below not in taken)
        return bool(calls)

    def share_out(self, exchanges: list[Exchange]) -> None:
        """What is left is the hook's own doing, in the call that it was made inside or during."""
        by_place = {exchange.call.at: exchange for exchange in exchanges}
        for below in sorted((below for calls in self.families.values() for below in calls), key=_AT):
            if below.parent in by_place:
                by_place[below.parent].own.append(below)
            elif not below.parent:
                self.loose.append(below)
        for exchange in exchanges if self.loose else ():
            first, last = (
                bisect_right(self.loose, at, key=_AT) for at in (exchange.call.at, exchange.end - 1)
            )
            exchange.own += self.loose[first:last] if exchange.call.hooked else ()
