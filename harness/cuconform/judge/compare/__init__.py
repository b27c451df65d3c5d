"""Step 2: independent rules, each of which yields deviations. None knows the manifest, or has doubts."""

from collections.abc import Callable, Iterator

from cuconform.judge.align import Exchange
from cuconform.judge.compare import deaths, effects, forwarding, order, routing
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation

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
    effects.outputs,
    effects.overruns,
    effects.captures,
    effects.leaks,
    effects.driver_state,
    deaths.in_call,
)


def compare(exchange: Exchange, process: Process) -> list[Deviation]:
    if not exchange.call.hooked:
        return list(routing.bypassed_call(exchange, process))
    return [deviation for rule in RULES for deviation in rule(exchange, process)]
