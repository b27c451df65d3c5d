"""What the rules may know of the hooked process beyond one call."""

from collections import defaultdict
from functools import cached_property

from cuconform.judge.exchange import Exchange
from cuconform.judge.interception import Interception
from cuconform.judge.memory import requested_bytes
from cuconform.layouts.trace import MarkKind
from cuconform.trace.format import OF_HOOK, Lookup, Mark
from cuconform.trace.steps import Outcome
from cuconform.trace.values import Sort, inputs_of, number_at, outputs_of


class Process:
    def __init__(self, outcome: Outcome, exchanges: list[Exchange], hook: Interception) -> None:
        self.outcome, self.exchanges, self.hook = outcome, exchanges, hook
        self.pid = outcome.trace.pid
        self.late = [exchange for exchange in exchanges if exchange.is_late]

    @cached_property
    def places(self) -> dict[Exchange, int]:
        return {exchange: place for place, exchange in enumerate(self.exchanges)}

    @cached_property
    def _ends(self) -> list[Mark]:
        """Of the processes that the program has killed, or told to exit."""
        events = (event for step in self.outcome.trace.steps.values() for event in step.events)
        return [event for event in events if isinstance(event, Mark) and event.kind == MarkKind.KILLED]

    @property
    def has_kill_in_call(self) -> bool:
        return any(end.text for end in self._ends)

    @cached_property
    def threads(self) -> set[int]:
        """The program's own."""
        calls = (exchange.call for exchange in self.exchanges)
        return {self.pid, *(thread for call in calls for thread in (call.pid, call.tid))}

    @cached_property
    def named_addresses(self) -> dict[int, set[str]]:
        """The hook's addresses, each with the names under which the loader gave it."""
        names = defaultdict(set)
        for step in self.outcome.trace.steps.values():
            for event in step.events:
                if isinstance(event, Lookup) and event.via is None and event.owner == OF_HOOK and event.entry:
                    names[event.target].add(event.entry)
        return names

    @cached_property
    def has_own_references(self) -> bool:
        """Whether the hook gives the program handles or addresses of its own."""
        made = (e for e in self.exchanges if e.call.hooked and e.entry.meaning.creates and not e.call.result)
        return any(
            e.below is None
            or any(number_at(e.call, p) != number_at(e.below, p) for p in e.entry.meaning.creates)
            for e in made
        )

    @cached_property
    def _given(self) -> list[range]:
        below = (call for step in self.outcome.trace.steps.values() for call in step.below if not call.result)
        return [
            range(value.number, value.number + ((value.sort == Sort.ADDRESS and requested_bytes(call)) or 1))
            for call in below
            for value in outputs_of(call).values()
            if value.sort in (Sort.HANDLE, Sort.STREAM, Sort.ADDRESS)
        ]

    def is_from_driver(self, reference: int) -> bool:
        """Whether the driver has given out this handle, or the memory at this address."""
        return any(reference in span for span in self._given)

    @cached_property
    def handle_types(self) -> dict[int, set[str]]:
        """For each handle, the types as which the driver has given it out, or the program has passed it."""
        below = (call for step in self.outcome.trace.steps.values() for call in step.below if not call.result)
        types = defaultdict(set)
        for values in (*map(outputs_of, below), *(inputs_of(each.call) for each in self.exchanges)):
            for value in values.values():
                types[value.number].add(value.type_name)
        return types

    def follows_an_end(self, exchange: Exchange) -> bool:
        return any(end.at < exchange.call.at for end in self._ends)

    @cached_property
    def steps_with_children(self) -> set[str]:
        steps = self.outcome.trace.steps.values()
        return {s.name for s in steps if any(record.pid != self.pid for record in (*s.events, *s.below))}
