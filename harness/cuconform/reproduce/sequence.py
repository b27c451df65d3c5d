"""A reproducer for a list of calls that gets another answer under the hook: the calls up to that one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from cuconform.api.catalogue import catalogue
from cuconform.api.structs import leaves_of
from cuconform.behaviours.arguments import Output
from cuconform.behaviours.generate import move_seeds
from cuconform.behaviours.lower import Lowered, Played
from cuconform.judge.sequence import Differing, shown_by
from cuconform.layouts.trace import Route
from cuconform.reproduce.failure import Failure
from cuconform.reproduce.statements import Statements, indented, literal
from cuconform.runner.fuzz import Sequences, shrunk
from cuconform.runner.sequences import SequenceRun
from cuconform.scripts.script import Call, Lookup

_TYPE = re.compile(r"^(?:__typeof__\(\S+\) |void \*)")
_VARIABLE = re.compile(rf"static .*|{_TYPE.pattern}\w+")


def sequence_source(failure: Failure) -> tuple[str, list[str]] | None:
    """Its text, and the entry points that it calls."""
    session, cell, step = failure.session, failure.cell, failure.check.step
    if not cell.case.seeds:
        return _source(SequenceRun(cell, failure.surveyed, None), step, failure)
    sort, finding = Sequences(cell), failure.check.finding
    moves = move_seeds(int(step.rpartition("-")[2]))
    with sort.cell_of(
        shrunk(moves, lambda fewer: finding in {c.finding for c in sort.play(session, fewer)})
    ) as one:
        run = SequenceRun(one, failure.surveyed, None)
        return _source(run, run.names[0], failure)


def _source(run: SequenceRun, step: str, failure: Failure) -> tuple[str, list[str]] | None:
    if step not in run.listed or (found := run.first_difference(step)) is None:
        return None
    control, differing = found
    lowered = Lowered(
        [replace(run.listed[step].program, tag=run.listed[step].program.tag or "alone")], failure.cell.driver
    )
    answers, body = {label: (result, shown) for label, result, shown in shown_by(control)}, Statements()
    operations = [operation for block in lowered.script.blocks for operation in block]
    calls = [
        o for o in operations if isinstance(o, Call) and o.label in answers and o.label <= differing.label
    ]
    for operation in operations:
        if isinstance(operation, Lookup) and operation.route == Route.DEFAULT:
            body.variables[operation.variable] = (operation.name.replace("player_", "on_host_"), "")
        elif not isinstance(operation, Lookup) or any(call.function == operation.variable for call in calls):
            body.add(operation)
    parts: list[str] = []
    for is_elsewhere, group in groupby(calls, lambda call: lowered.calls[0][call.label].actor is not None):
        first = len(body.lines)
        for call in group:
            function = (
                body.function(call) if call.entry in catalogue().entries else body.variables[call.function][0]
            )
            arguments = ", ".join(body.arguments(call, untyped="size_t").values())
            body.lines.append(f"GIVES({answers[call.label][0]}, {function}({arguments}));")
        if is_elsewhere:
            name, own = f"part_{first}", body.lines[first:]
            parts += _function(f"static void {name}(void)", own)
            body.lines[first:] = [*filter(_VARIABLE.match, own), f"on_second_thread({name});"]
    body.lines += _checks(body, lowered.calls[0], differing, answers[differing.label][1])
    variables = (
        found[0] + ";" * (not found[0].endswith(";")) for found in map(_VARIABLE.match, body.lines) if found
    )
    main = _function("int main(void)", ["begin();", *body.lines, "return finish();"])
    return "\n".join([*variables, "", *parts, *main]), list(body.entries)


def _function(head: str, lines: list[str]) -> list[str]:
    """Its variables stand before all functions."""
    statements = (_TYPE.sub("", line) for line in lines if not line.startswith("static "))
    return [head, "{", *indented(list(statements)), "}", ""]


def _checks(
    body: Statements, calls: dict[int, Played], differing: Differing, shown: list[bytes]
) -> Iterator[str]:
    earlier = (output for label, call in calls.items() if label < differing.label for output in call.outputs)
    names = {name.text: name.variables[0] for output in earlier for name in output.names.values()}
    for output, data in zip(calls[differing.label].outputs, shown, strict=False):
        if place := _place(output, differing.path, len(data)):
            (start, size), memory = place, body.address_of(output.memory)
            if (variable := names.get(str(differing.old))) in body.variables:
                yield f"CHECK(word_at({memory}, {start}) == (uintptr_t){body.variables[variable][0]});"
            elif differing.old == "new":
                yield f"CHECK(word_at({memory}, {start}));"
            else:
                yield f"CHECK(is_same((char *){memory} + {start}, {literal(data[start : start + size])}, {size}));"


def _place(output: Output, path: str, length: int) -> tuple[int, int] | None:
    """The offset and the size of what has this path."""
    if output.form != "typed":
        return (0, length) if path == output.path else None
    index = re.search(r"\[(\d+)\]$", path)
    start = int(index[1]) * catalogue().type(output.type_name).size if index else 0
    leaves = (
        leaf for leaf in leaves_of(output.type_name) if output.path + leaf.path == path.partition("[")[0]
    )
    return next(((start + leaf.offset, leaf.type.size) for leaf in leaves), None)
