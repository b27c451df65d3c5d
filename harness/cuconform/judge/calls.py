"""The verdict on one call that the hook received. In `CallJudge.judge`, the order is the rule."""

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import layout_of
from cuconform.api.names import family_of
from cuconform.judge import describe
from cuconform.judge.arguments import Difference, changed_arguments, changed_on_the_way, changed_outputs
from cuconform.judge.effects import changes_state, only_acts, undoes
from cuconform.judge.forwarding import Forwarding, closest, is_equivalent
from cuconform.judge.memory import OUT_OF_MEMORY, Usage
from cuconform.judge.routing import PASSED, Judgement, NamedAddresses, wrong_entry
from cuconform.judge.rules import Rules
from cuconform.layouts.trace import Route, Side
from cuconform.results.model import Detail, Verdict
from cuconform.trace.format import Call, Lookup
from cuconform.trace.steps import Outcome

# Causes that rest on a comparison with the control run. An earlier fault can breed these, and no others.
RELATIVE = frozenset({"crash", "hang", "refused", "free-refused", "state-differs", "swallowed", "step"})
REFUSED_BY_QUOTA: Judgement = (Verdict.PASS, Detail(actual="refused, as the memory limit allows"))

_CAPTURE_ERRORS = range(900, 909)
_NOT_READY = 600  # depends on timing


def _fault(cause: str, entry: Entry, expected: str, actual: str, allow: str = "") -> Judgement:
    line = f"{{family: {entry.family}, {allow}}}" if allow else ""
    return Verdict.DIVERGED, Detail(cause, "error", expected, actual, (entry.name,), line)


def _undecided(reason: str, entry: Entry, cause: str = "") -> Judgement:
    return Verdict.INCONCLUSIVE, Detail(cause, "warning" if cause else "", "", reason, (entry.name,))


def overrun(name: str, word: int) -> Judgement:
    """The hook wrote past the output that the argument in this word points to."""
    output = next(argument.param.name for argument in layout_of(name).arguments if argument.word == word)
    actual = f"memory next to its output `{output}` was written"
    return _fault("overrun", catalogue().entry(name), "no write outside an output", actual)


class CallJudge:
    """Judges the calls of one hooked process, in their order."""

    def __init__(self, hooked: Outcome, rules: Rules) -> None:
        self.rules, self.ending, self.usage = rules, hooked.ending, Usage(rules.hook.memory_limit)
        self.other_driver = any(item.side == Side.OTHER_DRIVER for item in hooked.trace.loaded)
        self.forwarding = Forwarding(hooked.trace)
        self.addresses = NamedAddresses(e for step in hooked.trace.steps.values() for e in step.events)
        self.process = next((e.pid for step in hooked.trace.steps.values() for e in step.events), 0)

    def judge(self, call: Call, lookup: Lookup, control: Call | None, doubtful: bool) -> Judgement:
        """`control` is the same call with no hook. `doubtful` says that its arguments may not be valid."""
        entry = catalogue().entry(call.entry)
        reached = self.forwarding.reached(call)
        forwarded = [below for below in reached if is_equivalent(call, below)]
        if reached and not forwarded and not self._may_become(entry, reached[-1].entry):
            is_borrowed = Route.RESOLVER not in self.rules.intercepted.get(entry.name, ())
            return wrong_entry(entry, reached[-1].entry, lookup, is_borrowed)
        below = closest(call, forwarded) if forwarded else None
        if below and (fault := self._changed(entry, "argument", changed_arguments(call, below))):
            return fault
        if not call.returned:
            return (not below and self.addresses.mistake(lookup)) or self._death(call, entry, doubtful)
        if call.broken_guards and not (control and control.broken_guards):
            return overrun(call.entry, call.broken_guards[0])
        if fault := self._spoilt_capture(call, entry, below):
            return fault
        if below:
            return self._forwarded(call, entry, below, forwarded, control)
        return (not reached and self.addresses.mistake(lookup)) or self._answered(
            call, entry, control, doubtful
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

    def _death(self, call: Call, entry: Entry, doubtful: bool) -> Judgement:
        in_child = call.pid != self.process and not self.ending.hung
        actual = "a child process ended in it" if in_child else f"the process {self.ending}"
        if doubtful:
            return _undecided(f"{actual}, but the probe's arguments were a guess", entry, "guess")
        verdict, cause = (Verdict.TIMED_OUT, "hang") if self.ending.hung else (Verdict.CRASHED, "crash")
        return verdict, Detail(cause, "error", f"{entry.name} returns", actual, (entry.name,))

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
            undone = sum(
                not own.result and undoes(family_of(own.entry), entry.family) for own in call.children
            )
            if sum(not earlier.result for earlier in alike[:-1]) > undone:
                return _fault(
                    "repeated", entry, "one call", f"{len(alike)} calls reached the driver", "repeats: true"
                )
        if call.result and self._is_left_allocated(call, entry, below):
            expected = "what the driver has allocated is freed before the call is refused"
            return _fault("refusal-leaks", entry, expected, "the hook freed nothing")
        if call.result != below.result:
            expected = f"{describe.code(below.result, entry.name)}, as the driver gave"
            return self._own_result(
                call, entry, "error-hidden" if below.result else "result-changed", expected
            )
        if not call.result and (fault := self._changed(entry, "output", changed_outputs(below, call))):
            return fault
        if control and control.result != call.result and _NOT_READY not in (control.result, call.result):
            expected = f"{describe.code(control.result, entry.name)}, as with no hook"
            return _fault(
                "state-differs", entry, expected, f"the driver gave {describe.code(call.result, entry.name)}"
            )
        return PASSED

    def _is_left_allocated(self, call: Call, entry: Entry, below: Call) -> bool:
        """Under a memory limit. What a worker thread does about it cannot be told from here."""
        if (
            entry.capability != "allocate"
            or below.result
            or below not in call.children
            or not self.usage.is_over(call)
        ):
            return False
        later = call.children[call.children.index(below) + 1 :]
        return not any(catalogue().entry(own.entry).capability in ("free", "graph") for own in later)

    def _own_result(self, call: Call, entry: Entry, cause: str, expected: str) -> Judgement:
        """The hook returned a code of its own."""
        actual = f"the hook returned {describe.code(call.result, entry.name)}"
        if any(allowance.result == call.result for allowance in self.rules.allowances(entry)):
            return Verdict.PASS, Detail(actual=f"{actual}, as the manifest allows")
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
            cause = "free-refused" if entry.capability == "free" and not control.result else "refused"
            expected = f"{describe.code(control.result, entry.name)}, as with no hook"
            return self._own_result(call, entry, cause, expected)
        if call.result or any(allowance.answers for allowance in self.rules.allowances(entry)):
            return PASSED
        instead = [
            below.entry for below in call.children if below.below and changes_state(family_of(below.entry))
        ]
        if became := [below for below in call.children if self._may_become(entry, below.entry)]:
            # Of several, each may have only its share of the work.
            differences = changed_on_the_way(call, became[0]) if len(became) == 1 else []
            return self._changed(entry, "argument", differences) or PASSED
        must_be_made = changes_state(entry.family) or entry.capability == "synchronize"
        if must_be_made or (only_acts(entry.name) and not self.forwarding.is_redundant(call)):
            return self._not_done(call, entry, instead, doubtful)
        if call.outputs and (control is None or scripted):
            return _undecided(
                "the hook answered by itself, and the stand-in has no true answer to compare", entry
            )
        # Handles, addresses and free memory differ from process to process.
        differences = [
            d
            for d in (changed_outputs(control, call) if control else ())
            if not (d.is_handle or d.type_name.endswith("*") or d.parameter == "free")
        ]
        return self._changed(entry, "output", differences) or PASSED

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
