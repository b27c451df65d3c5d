"""The verdict on one call that the hook received. Read `CallJudge.judge` from the top: the order is the rule."""

import re
from collections import defaultdict
from functools import cache

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import layout_of, same_signature
from cuconform.api.names import family_of
from cuconform.judge import describe
from cuconform.judge.arguments import STREAM_TYPES, Difference, changed_arguments, changed_outputs, has_stream
from cuconform.judge.memory import OUT_OF_MEMORY, Usage
from cuconform.judge.routing import PASSED, Judgement, wrong_entry
from cuconform.judge.rules import Rules
from cuconform.results.model import Detail, Verdict
from cuconform.trace.format import Call, Lookup, Owner, Side
from cuconform.trace.steps import Outcome

# Causes that rest on a comparison with the control run. An earlier fault can breed these, and no others.
RELATIVE = frozenset({"crash", "hang", "refused", "state-differs", "swallowed", "step"})
REFUSED_BY_QUOTA: Judgement = (Verdict.PASS, Detail(actual="refused, as the memory limit allows"))

_CAPTURE_ERRORS = range(900, 909)
_EFFECTS = {"allocate", "free", "launch", "copy", "fill", "load"}


@cache
def changes_state(family: str) -> bool:
    """Whether making the call twice, or not at all, leaves the device or the driver otherwise."""
    verbs = (
        r"Create|Destroy|Add|Remove|Push|Pop|Retain|Release|Record|Alloc(?!ation)|Free|Register|Unregister"
    )
    verbs += r"|Launch|Instantiate|Map(?!ped|Flags)|Unmap|(Begin|End)Capture|Reserve|Import|Open|Close"
    is_query = re.search(r"(Get|Set)[A-Z]|Encode|Replace", family) and "AddMemset" not in family
    return catalogue().entry(family).capability in _EFFECTS or bool(re.search(verbs, family) and not is_query)


def _fault(cause: str, entry: Entry, expected: str, actual: str, allow: str = "") -> Judgement:
    line = f"{{family: {entry.family}, {allow}}}" if allow else ""
    return Verdict.DIVERGED, Detail(cause, "error", expected, actual, (entry.name,), line)


def _undecided(reason: str, entry: Entry, cause: str = "") -> Judgement:
    return Verdict.INCONCLUSIVE, Detail(cause, "warning" if cause else "", "", reason, (entry.name,))


class CallJudge:
    """Judges the calls of one hooked process, in their order."""

    def __init__(self, hooked: Outcome, rules: Rules) -> None:
        self.rules, self.ending, self.usage = rules, hooked.ending, Usage(rules.hook.memory_limit)
        self.other_driver = any(item.side == Side.OTHER_DRIVER for item in hooked.trace.loaded)
        self.loose: dict[str, list[Call]] = defaultdict(list)
        for call in hooked.trace.loose:
            self.loose[family_of(call.entry)].append(call)
        self.given_for: dict[int, set[str]] = defaultdict(
            set
        )  # the entry points for which an address was given
        self.named: dict[int, set[str]] = defaultdict(
            set
        )  # the same, where it was asked for by that very name
        for step in hooked.trace.steps.values():
            for event in step.events:
                if isinstance(event, Lookup) and event.owner == Owner.HOOK and event.entry:
                    self.given_for[event.target].add(event.entry)
                    if event.via is None:
                        self.named[event.target].add(event.entry)
        self.threads = {(call.pid, call.tid) for step in hooked.trace.steps.values() for call in step.calls}

    def judge(self, call: Call, lookup: Lookup, control: Call | None, doubtful: bool) -> Judgement:
        """`control` is the same call with no hook. `doubtful` says that its arguments may not be valid."""
        entry = catalogue().entry(call.entry)
        reached = self._reached(call, entry)
        forwarded = [below for below in reached if self._is_equivalent(call, below)]
        if reached and not forwarded and not self._may_become(entry, reached[-1].entry):
            return wrong_entry(entry, reached[-1].entry, lookup, len(self.given_for[lookup.target]) > 1)
        below = self._closest(call, forwarded) if forwarded else None
        if below and (fault := self._changed(entry, "argument", changed_arguments(call, below))):
            return fault
        if not call.returned:
            return self._other_member(entry, lookup, below) or self._death(entry, doubtful)
        if call.broken_guards and not (control and control.broken_guards):
            names = [a.param.name for a in layout_of(call.entry).arguments if a.word in call.broken_guards]
            return _fault(
                "overrun", entry, "no write outside an output", f"bytes beside {names[0]} were written"
            )
        if fault := self._spoilt_capture(call, entry, below):
            return fault
        if below:
            return self._forwarded(call, entry, below, forwarded, control)
        return self._other_member(entry, lookup, None) or self._answered(call, entry, control, doubtful)

    def _reached(self, call: Call, entry: Entry) -> list[Call]:
        """The calls of the same family that reached the driver for this one: on its thread, or on a worker's."""
        own = [below for below in call.children if below.below and family_of(below.entry) == entry.family]
        loose = self.loose.get(entry.family)
        if own or not loose:
            return own
        during = [
            below for below in loose if call.at < below.at and (below.at < call.end or not call.returned)
        ]
        if len(during) > 1 and len(self.threads) > 1:  # some belong to the program's other threads
            alike = [below for below in during if below.entry == call.entry]
            during = [self._closest(call, alike)] if alike else during[:1]
        if not during and call.returned and not call.result and not call.outputs:  # queued, and sent on later
            later = (
                b
                for b in loose
                if b.at > call.at and b.entry == call.entry and not changed_arguments(call, b)
            )
            during = [below] if (below := next(later, None)) else []
        for below in during:
            loose.remove(below)
        return during

    def _is_equivalent(self, call: Call, below: Call) -> bool:
        """The other stream mode's entry point will do, if the stream that it is given means the same."""
        if call.entry == below.entry:
            return True
        is_twin = call.entry[:-5] == below.entry or call.entry == below.entry[:-5]
        if not (is_twin and has_stream(call.entry)):
            return False
        return not any(
            d.type_name in STREAM_TYPES and d.sent == d.received for d in changed_arguments(call, below)
        )

    def _closest(self, call: Call, candidates: list[Call]) -> Call:
        """The hook may also call this entry point for itself, or try again after a failure."""
        if len(candidates) == 1:
            return candidates[0]
        return min(
            candidates,
            key=lambda b: (
                len(changed_arguments(call, b)),
                b.result != call.result,
                len(changed_outputs(b, call)),
            ),
        )

    def _may_become(self, entry: Entry, name: str) -> bool:
        other = catalogue().entry(name)
        wanted = (
            (name, other.capability)
            if other.family == entry.family
            else (name, other.family, other.capability)
        )
        return any(allowance.becomes in wanted for allowance in self.rules.allowances(entry))

    def _changed(self, entry: Entry, what: str, differences: list[Difference]) -> Judgement | None:
        for difference in differences:
            allowed = (what == "output" and entry.capability == "memory-info" and self.usage.limit) or any(
                getattr(allowance, what) == difference.parameter
                or (allowance.handles and difference.is_handle)
                for allowance in self.rules.allowances(entry)
            )
            if not allowed:
                source, target = (
                    ("the program", "the driver") if what == "argument" else ("the driver", "the program")
                )
                expected = f"{difference.path} is {difference.sent}, as {source} gave it"
                allow = f"{what}: {difference.parameter}"
                return _fault(
                    f"{what}-changed", entry, expected, f"{target} got {difference.received}", allow
                )
        return None

    def _other_member(self, entry: Entry, lookup: Lookup, below: Call | None) -> Judgement | None:
        """A call that got no further, through the address that the hook exports for a member with another ABI."""
        names = self.named[lookup.target]
        if below or not names or entry.name in names:
            return None
        others = [
            n
            for n in sorted(names)
            if family_of(n) == entry.family and not same_signature(entry, catalogue().entry(n))
        ]
        return wrong_entry(entry, others[0], lookup, shared=True) if others else None

    def _death(self, entry: Entry, doubtful: bool) -> Judgement:
        if doubtful:
            return _undecided(
                f"the process {self.ending}, but the probe's arguments were a guess", entry, "guess"
            )
        verdict, cause = (Verdict.TIMED_OUT, "hang") if self.ending.hung else (Verdict.CRASHED, "crash")
        return verdict, Detail(
            cause, "error", "the call returns", f"the process {self.ending}", (entry.name,)
        )

    def _spoilt_capture(self, call: Call, entry: Entry, forwarded: Call | None) -> Judgement | None:
        for own in call.children:
            is_query = "Capture" in own.entry or "Capturing" in own.entry
            if own.below and own is not forwarded and own.result in _CAPTURE_ERRORS and not is_query:
                actual = f"the hook called {own.entry}, which gave {describe.code(own.result)}"
                return _fault("capture-spoilt", entry, "a capture in progress is left alone", actual)
        return None

    def _forwarded(
        self, call: Call, entry: Entry, below: Call, every: list[Call], control: Call | None
    ) -> Judgement:
        if (
            len(every) > 1
            and changes_state(entry.family)
            and not any(a.repeats for a in self.rules.allowances(entry))
        ):
            alike = [other for other in every if not changed_arguments(call, other)]
            if any(not earlier.result for earlier in alike[:-1]):
                return _fault(
                    "repeated", entry, "one call", f"{len(alike)} calls reached the driver", "repeats: true"
                )
        if call.result != below.result:
            expected = f"{describe.code(below.result, entry.name)}, as the driver gave"
            return self._own_result(
                call, entry, "error-hidden" if below.result else "result-changed", expected
            )
        if not call.result and (fault := self._changed(entry, "output", changed_outputs(below, call))):
            return fault
        if control and control.result != call.result:
            expected = f"{describe.code(control.result, entry.name)}, as with no hook"
            return _fault(
                "state-differs", entry, expected, f"the driver gave {describe.code(call.result, entry.name)}"
            )
        return PASSED

    def _own_result(self, call: Call, entry: Entry, cause: str, expected: str) -> Judgement:
        """The hook returned a code of its own."""
        actual = f"the hook returned {describe.code(call.result, entry.name)}"
        if any(allowance.result == call.result for allowance in self.rules.allowances(entry)):
            return REFUSED_BY_QUOTA[0], Detail(actual=f"{actual}, as the manifest allows")
        if call.result and self.usage.is_over(call):
            if call.result == OUT_OF_MEMORY:
                return REFUSED_BY_QUOTA
            if cause == "refused":
                return _fault("refusal-code", entry, describe.code(OUT_OF_MEMORY), actual)
        if call.result == OUT_OF_MEMORY and entry.capability == "allocate" and cause != "error-hidden":
            line = "" if self.usage.limit else "memory_limit: <the hook's limit>"
            return Verdict.DIVERGED, Detail("out-of-memory", "error", expected, actual, (entry.name,), line)
        return _fault(cause, entry, expected, actual, f"result: {call.result}")

    def _answered(self, call: Call, entry: Entry, control: Call | None, doubtful: bool) -> Judgement:
        """Nothing of this family reached the driver."""
        scripted = bool(control and any(below.scripted for below in control.children))
        if control and control.result and scripted:
            return Verdict.UNSUPPORTED, Detail(
                actual="the hook did not pass the call on, so no error could be injected"
            )
        if control and call.result != control.result:
            if doubtful and not self.usage.is_over(call):
                return _undecided("the hook refused arguments that were a guess", entry)
            return self._own_result(
                call, entry, "refused", f"{describe.code(control.result, entry.name)}, as with no hook"
            )
        if call.result or any(allowance.answers for allowance in self.rules.allowances(entry)):
            return PASSED
        instead = [
            below.entry for below in call.children if below.below and changes_state(family_of(below.entry))
        ]
        if any(self._may_become(entry, below.entry) for below in call.children):
            return PASSED
        if changes_state(entry.family) or entry.capability == "synchronize":
            return self._not_done(call, entry, instead, doubtful)
        if control is None or scripted:
            return _undecided(
                "the hook answered by itself, and the stand-in has no true answer to compare", entry
            )
        differences = [
            d for d in changed_outputs(control, call) if not d.is_handle and not d.type_name.endswith("*")
        ]
        fault = self._changed(entry, "output", [d for d in differences if d.parameter != "free"])
        return fault or PASSED

    def _not_done(self, call: Call, entry: Entry, instead: list[str], doubtful: bool) -> Judgement:
        arguments = layout_of(call.entry).arguments
        empty = [
            a for a in arguments if a.type.kind in ("size", "devptr", "pointer") and not call.words[a.word]
        ]
        if empty and entry.capability in ("free", "copy", "fill", "allocate", "host-memory"):
            return PASSED  # nothing was to be done
        if instead:
            allow = f"becomes: {family_of(instead[0])}"
            return _fault(
                "rerouted", entry, f"{entry.name} reaches the driver", f"{instead[0]} did instead", allow
            )
        if self.other_driver:
            return _undecided(
                "the hook has loaded a driver that the witness is not in front of", entry, "unseen"
            )
        if doubtful:
            return _undecided("the hook did not pass on arguments that were a guess", entry)
        actual = "the hook returned success and called nothing"
        return _fault("swallowed", entry, f"{entry.name} reaches the driver", actual, "answers: true")
