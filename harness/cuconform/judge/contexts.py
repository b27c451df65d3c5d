"""Which context a thread has, as far as the program's own calls tell."""

from cuconform.api.names import SET_CONTEXT, family_of
from cuconform.trace.format import Call
from cuconform.trace.steps import Trace
from cuconform.trace.values import outputs_of


def _stack_after(stack: list[int], call: Call) -> list[int]:
    match family_of(call.entry):
        case "cuCtxPushCurrent":
            return [*stack, call.words[0]]
        case "cuCtxCreate":
            made = outputs_of(call).get("pctx")
            return [*stack, made.number] if made else []
        case "cuCtxPopCurrent":
            return stack[:-1]
        case "cuCtxDestroy" | "cuCtxDetach" if call.words[0] in stack:
            return []
    if call.entry == SET_CONTEXT:
        return [*stack[:-1], call.words[0]] if call.words[0] else stack[:-1]
    return stack


def sets_the_current_one(call: Call, trace: Trace) -> bool:
    stack: list[int] = []  # its known top
    for earlier in (earlier for step in trace.steps.values() for earlier in step.calls):
        if earlier.at < call.at and earlier.tid == call.tid and not earlier.result:
            stack = _stack_after(stack, earlier)
    return stack[-1:] == [call.words[0]]
