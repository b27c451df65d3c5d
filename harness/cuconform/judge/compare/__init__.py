"""Step 2: independent rules, each of which yields deviations. None knows the manifest, or has doubts."""

from collections.abc import Callable, Iterator

from cuconform.api.names import family_of
from cuconform.judge.compare import deaths, effects, forwarding, handles, order, outputs, routing
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation
from cuconform.judge.exchange import Exchange
from cuconform.trace.format import HOOKED, RETURNED
from cuconform.trace.values import is_identical

Rule = Callable[[Exchange, Process], Iterator[Deviation]]

# For a call that the hook received. Their order means nothing.
RULES: tuple[Rule, ...] = (
    routing.other_entry_point,
    forwarding.arguments,
    forwarding.pieces,
    forwarding.repeats,
    forwarding.not_sent,
    forwarding.substitute,
    forwarding.unrelated,
    order.lateness,
    order.overtaking,
    effects.result,
    outputs.values,
    outputs.proportions,
    outputs.overruns,
    effects.captures,
    handles.of_own_calls,
    effects.last_error,
    effects.leaks,
    effects.driver_state,
    deaths.in_call,
)


def _are_beside(exchange: Exchange) -> bool:
    """Whether the hook's own calls went well and were other functions, as when it asks which device is current."""
    family = exchange.entry.family
    return not exchange.call.result and not any(
        c.result or family_of(c.entry) == family for c in exchange.own
    )


def is_untouched(exchange: Exchange, process: Process) -> bool:
    """Whether the call went straight through, as in the control run. Most do, and no rule may find fault with one."""
    call, counterpart = exchange.call, exchange.counterpart
    if len(exchange.sent) != 1 or exchange.is_late or exchange.pieces or process.outcome.sites:
        return False
    if exchange.own and not _are_beside(exchange):
        return False
    below = exchange.sent[0]
    return (
        call.result == below.result == (counterpart[2] if counterpart else below.result)
        and call.outputs == below.outputs
        and call.flags & RETURNED != 0
        and not call.broken_guards
        and is_identical(call, below)
    )


def compare(exchange: Exchange, process: Process) -> list[Deviation]:
    if not exchange.call.flags & HOOKED:
        return list(routing.bypassed_call(exchange, process))
    if is_untouched(exchange, process):
        return []
    return [deviation for rule in RULES for deviation in rule(exchange, process)]
