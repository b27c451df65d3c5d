"""A reproducer for a list of calls: all of them, with a check of the invariant that they break."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cuconform.api.catalogue import catalogue
from cuconform.api.names import RESOLVERS
from cuconform.api.structs import leaves_of
from cuconform.execute.process import execute
from cuconform.judge import causes
from cuconform.judge.invariants.base import Due, Seen, shown_in
from cuconform.judge.steps import INVARIANTS
from cuconform.layouts.script import MEASURE
from cuconform.layouts.trace import MarkKind
from cuconform.program.arguments import Output
from cuconform.program.lower import Lowered, Played
from cuconform.reproduce.emit import Emitter, crossing, literal
from cuconform.reproduce.failure import Failure
from cuconform.reproduce.points import staged
from cuconform.results.model import Verdict
from cuconform.runner.listed import ListedRun
from cuconform.scripts.script import Call

_OF_SIGNALS = {
    causes.SIGNAL_HANDLER_CHANGED.name: "has_default_action",
    causes.SIGNAL_MASK_CHANGED.name: "!is_blocked",
}


def listed_source(failure: Failure) -> str | None:
    run, failing = failure.session.runner(failure.cell), failure.jobs[1].failing
    assert isinstance(run, ListedRun)
    if (listed := run.listed.get(step := run.names[0] if failing else failure.check.step)) is None:
        return None
    control, hooked = map(execute, failure.jobs)
    is_breach = failure.check.route in INVARIANTS and step in hooked.trace.steps
    seen = Seen(control, hooked, hooked.trace.steps.get(step) or control.trace.steps[step], run.terms, listed)
    breaches = INVARIANTS[failure.check.route](seen) if is_breach else ()
    own = causes.cause_of_case(run.case.case).name
    dues = (breach.due for breach in breaches if failure.detail.cause in (breach.deviation.cause.name, own))
    due, program = next(dues, None), listed.program
    if not (due and due.label == max(listed.calls)):  # so the clean-up and its measure are not needed
        program = replace(program, tag=program.tag or "alone")
    lowered = Lowered([program], replace(run.target, for_hooks=False, as_source=True))
    below = {call.entry for each in hooked.trace.steps.values() for call in each.below} - set(RESOLVERS)
    lookups, calls = lowered.script.blocks
    spied = sorted(name for name in below if catalogue().entry(name).params is not None)
    body = Emitter(lowered.hints, spied, crossing(calls))
    body.pauses, body.points = staged(failure.jobs[1], listed.program)
    visible = failure.jobs[1].node.environment if failure.jobs[1].node else {}
    body.lines += [f"setenv({literal(name)}, {literal(value)}, 1);" for name, value in visible.items()]
    for operation in lookups:
        body.add(operation)
    body.lines += [
        "join_actors(argc, argv);",
        "",
        *["alarm(0);"] * (failure.check.verdict != Verdict.TIMED_OUT),
    ]
    if failing and failing.entry:
        calls_below = (call for each in hooked.trace.steps.values() for call in each.below)
        code = next((call.result for call in calls_below if call.entry == failing.entry and call.result), 0)
        body.lines.append(
            f"fail_own_calls({literal(failing.entry)}, {code}, {failing.skipped}, {failing.times});"
        )
        body.has_spies = True
    shown = {
        label: outputs for label, _, outputs in map(shown_in, control.trace.steps[step].marks(MarkKind.VALUE))
    }
    for operation in calls:
        if due and isinstance(operation, Call) and operation.label == due.label:
            body.call(operation, "int result = " * (not due.path))
            # With no hook there is no limit, so only an answer is due then.
            is_of_limit = f"!hook_is_present({failure.session.hook.replaces:d}) || " * (
                failure.check.route == "room"
            )
            checks = _conditions(body, lowered.calls[0], due, shown.get(due.label, []))
            body.lines += [f"CHECK({is_of_limit}{condition});" for condition in checks]
        else:
            body.add(operation)
    if test := _OF_SIGNALS.get(failure.detail.cause):
        body.lines.append(f"CHECK({test}({failure.detail.actual.split()[-1]}));")
    body.lines += ["player_join();", "actors_close();"]
    return body.source(with_player=True)


def _conditions(body: Emitter, calls: dict[int, Played], due: Due, shown: list[bytes]) -> Iterator[str]:
    earlier = (output for label, call in calls.items() if label < due.label for output in call.outputs)
    names = {name.text: name.variables[0] for output in earlier for name in output.names.values()}
    if not due.path:
        yield f"result == {due.value}"
    for output, data in zip(calls[due.label].outputs, shown, strict=False) if due.path else ():
        if not (place := _place(output, due.path, len(data))):
            continue
        (start, size), memory = place, body.address_of(output.memory)
        word = f"word_at({memory}, {start})"
        if isinstance(due.value, range):
            named = f"{memory.removeprefix('&')}.peak" if output.path == "measure" else word
            yield f"IS_BETWEEN({named}, {max(due.value.start, 0) >> 20} * MIB, {(due.value.stop >> 20) + 1} * MIB)"
        elif (variable := names.get(str(due.value))) in body.variables:
            yield f"{word} == (uintptr_t){body.variables[variable][0]}"
        else:
            same = f"is_same((char *){memory} + {start}, {literal(data[start : start + size])}, {size})"
            yield word if due.value == "new" else same


def _place(output: Output, path: str, length: int) -> tuple[int, int] | None:
    """The offset and the size of what has this path."""
    if output.form != "typed":
        return (
            (MEASURE.offset("peak"), 8)
            if path == "measure.peak"
            else (0, length)
            if path == output.path
            else None
        )
    index = re.search(r"\[(\d+)\]$", path)
    start = int(index[1]) * catalogue().type(output.type_name).size if index else 0
    leaves = (
        leaf for leaf in leaves_of(output.type_name) if output.path + leaf.path == path.partition("[")[0]
    )
    return next(((start + leaf.offset, leaf.type.size) for leaf in leaves), None)
