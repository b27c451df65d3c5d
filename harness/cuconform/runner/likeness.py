"""Whether a hook does the same on one profile as on another: the same calls, through the same blocks of its code."""

from collections.abc import Hashable
from dataclasses import replace

from cuconform.api.catalogue import catalogue
from cuconform.build.driver import Driver
from cuconform.cache.entries import digest
from cuconform.execute.blocks import Blocks, counting
from cuconform.execute.process import execute
from cuconform.inputs.cases import load_suites
from cuconform.program.generate.schedules import START
from cuconform.results.model import ALIKE, Fact
from cuconform.runner.listed import ListedRun
from cuconform.runner.plan import Cell
from cuconform.runner.programs import asks_for_version
from cuconform.runner.steering import wrapped_operations
from cuconform.runner.survey import Surveyed, libraries_of

_MOST_DEATHS = 6


def _conduct(run: ListedRun) -> tuple[set[Hashable], bool]:
    """All that the hook does, and whether it has asked for the driver's version by itself."""
    pending, calls, has_asked = run.names[1:], [], False
    with counting(blocks := Blocks(run.hook.all_libraries)):
        for _ in range(_MOST_DEATHS):
            trace = execute(
                replace(run.job([run.names[0], *pending], run.hook), hurried=True), called_only=True
            ).trace
            for step in trace.steps.values():
                calls += [
                    (step.name, number, call.entry, call.result, *(below.entry for below in call.children))
                    for number, call in enumerate(step.calls)
                ]
                has_asked |= asks_for_version(step)
            if not (left := [name for name in pending if name not in trace.steps]) or left == pending:
                break
            pending = left
    return {*calls, *blocks.run}, has_asked


def likeness(driver: Driver, surveyed: Surveyed, main: Driver) -> Fact:
    """Every wrapper that both have is called once, after the program has asked for the version.
    Two profiles get the same text if the hook differs on both in the same way."""
    (case,) = (case for case in load_suites(["search"]) if case.generator == "situations")
    cells = [Cell(replace(case, fills=False), each, each.name, route="dlsym") for each in (driver, main)]
    shared = [
        each
        for each in wrapped_operations(cells[0], surveyed)
        if each.entry in main.exports(catalogue().entry(each.entry).library)
    ]
    opening = f"== [bare] start\ncuDriverGetVersion(_); {START.text}; nvmlInit_v2(); room()"
    text = "\n".join((opening, *(f"== [bare] {each.entry}\n{each.of('a').text}" for each in shared)))
    ours, theirs = (ListedRun(cell, surveyed, None, text) for cell in cells)
    theirs.names = ours.names = [name for name in ours.names if name in theirs.names]
    (one, has_asked), (other, _) = _conduct(ours), _conduct(theirs)
    # It may look for these at any time, and no witness sees a hook's own lookups.
    sought = {
        name for each in libraries_of(surveyed.hook) for name in each.mentions.difference(each.functions)
    }
    for conduct, each in ((one, driver), (other, main)):
        conduct |= sought & (each.exports("driver") | each.exports("nvml"))
    difference = digest(*sorted(map(repr, one ^ other)), driver.name * has_asked)
    return Fact("driver", main.name, ALIKE if one == other and not has_asked else f"differs by {difference}")
