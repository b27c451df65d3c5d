"""Which context a thread has, as far as the program's own calls tell."""

from cuconform.api.catalogue import catalogue
from cuconform.trace.format import Call
from cuconform.trace.steps import Trace
from cuconform.trace.values import outputs_of


def _stack_after(stack: list[int], call: Call) -> list[int]:
    match catalogue().entry(call.entry).meaning.context:
        case "push":
            return [*stack, call.words[0]]
        case "create":
            made = outputs_of(call).get("pctx")
            return [*stack, made.number] if made else []
        case "pop":
            return stack[:-1]
        case "destroy" if call.words[0] in stack:
            return []
        case "set":
            return [*stack[:-1], call.words[0]] if call.words[0] else stack[:-1]
    return stack


def sets_the_current_one(call: Call, trace: Trace) -> bool:
    stack: list[int] = []  # its known top
    for earlier in (earlier for step in trace.steps.values() for earlier in step.calls):
        if earlier.at < call.at and earlier.tid == call.tid and not earlier.result:
            stack = _stack_after(stack, earlier)
    return stack[-1:] == [call.words[0]]
