"""Learning from the hook which programs to play: where it locks, allocates and calls the system in each of its wrappers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from cuconform.api.names import family_of, library_of
from cuconform.build.bundle import Bundle
from cuconform.execute.process import execute
from cuconform.inputs.cases import OF_SETTINGS
from cuconform.judge.allow import Terms
from cuconform.layouts.trace import Option
from cuconform.program.generate.controls import of_settings
from cuconform.program.generate.operations import Operation, operations_of
from cuconform.program.generate.schedules import START, Observed, representatives, schedules, tour
from cuconform.program.generate.situations import in_situations
from cuconform.program.sources import limit_of
from cuconform.runner.listed import ListedRun
from cuconform.runner.plan import Cell
from cuconform.runner.programs import ROUTES
from cuconform.runner.survey import Surveyed
from cuconform.trace.points import points_in

NOTING = Option.POINTS | Option.NOTE_POINTS
_MOST_DEATHS = 10
_observed = WeakKeyDictionary[Terms, tuple[Observed, list[Observed]]]()  # for as long as a survey lasts


def _twice(operation: Operation) -> str:
    marked = operation.with_keyword("need=PROBE")
    return f"== [bare] {operation.entry}\n{marked.of('a').text}\n{marked.of('b').text}"


def wrapped_operations(cell: Cell, surveyed: Surveyed) -> list[Operation]:
    hook = surveyed.terms.hook
    names = (name for name in hook.routes if family_of(name) not in hook.forwarders and name != START.entry)
    return operations_of(cell.driver, sorted(names, key=lambda name: (library_of(name), name)))


def _observations(cell: Cell, surveyed: Surveyed) -> Iterator[Observed]:
    """The start first. Calls that need no object come next, so that what a wrapper sets up once is seen in its own call."""
    hook = surveyed.terms.hook
    found = sorted(wrapped_operations(cell, surveyed), key=lambda each: each.before.count("("))
    operations = {operation.entry: operation for operation in (START, *found)}
    nvml = "\n== [bare] nvml\nnvmlInit_v2()" * ("nvml" in hook.libraries)
    run = ListedRun(cell, surveyed, None, "\n".join(map(_twice, operations.values())) + nvml)
    opening, pending = (
        [START.entry, *["nvml"] * bool(nvml)],
        [name for name in run.names if name in operations],
    )
    for _ in range(_MOST_DEATHS):
        job = run.job(list(dict.fromkeys((*opening, *pending))), run.hook)
        steps = execute(replace(job, options=job.options | NOTING, hurried=True)).trace.steps
        for name in (name for name in pending if name in steps):
            calls = [
                call for call in steps[name].calls if call.is_probe and call.returned and not call.result
            ]
            if len(calls) == 2 or name == START.entry:
                first, later, *_ = *(points_in(call, steps[name]) for call in calls), (), ()
                yield Observed(operations[name], first, later)
        left = [name for name in pending if name not in steps]
        if not left or left == pending:
            break
        pending = left


def _best_route(terms: Terms, text: str) -> str:
    taken = [terms.hook.routes.get(name, ()) for name in re.findall(r"(\w+)\(", text)]
    return max(ROUTES, key=lambda name: sum(ROUTES[name] in routes for routes in taken))


def steered_text(cell: Cell, surveyed: Surveyed) -> str:
    if cell.case.generator in OF_SETTINGS:
        return of_settings(cell.case.generator, surveyed.hook, "runtime" in surveyed.terms.hook.libraries)
    if cell.case.generator == "situations":
        has_processes = surveyed.terms.limits_group or not surveyed.terms.has_memory_limit
        operations, route_of = wrapped_operations(cell, surveyed), partial(_best_route, surveyed.terms)
        deferred = [each for each in operations if surveyed.terms.defers(each.entry)]
        return in_situations(operations, deferred, limit_of(surveyed.hook), has_processes, route_of)
    if (terms := surveyed.terms) not in _observed:
        start, *rest = [*(() if surveyed.hang else _observations(cell, surveyed))] or [
            Observed(START, (), ())
        ]
        _observed[terms] = start, representatives(rest, terms.has_memory_limit)
    start, chosen = _observed[terms]
    if cell.case.generator == "schedules":
        return schedules(start, chosen, terms.has_memory_limit, terms.limits_group)
    return tour([each.operation for each in chosen], terms.has_memory_limit, terms.limits_group)


class SteeredRun(ListedRun):
    def __init__(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> None:
        super().__init__(cell, surveyed, bundle, steered_text(cell, surveyed))
