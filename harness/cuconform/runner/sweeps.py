"""Running the sweep's cells."""

from collections.abc import Callable, Sequence

from cuconform.api.names import family_of
from cuconform.judge.hook import judge_imports
from cuconform.judge.rules import Rules
from cuconform.judge.steps import FAULTS
from cuconform.judge.sweep import check_control, judge_lookups, judge_probes
from cuconform.results.model import Check, Detail, Verdict
from cuconform.runner.confirm import Attempt, Steps, not_run, run_steps
from cuconform.runner.plan import Cell
from cuconform.runner.survey import play, private_imports
from cuconform.scripts.sweep import Sweep, sweep_for
from cuconform.trace.steps import Outcome

_SAMPLED = 16  # one family in so many


def run_sweep(cell: Cell, rules: Rules, entries: Sequence[str]) -> tuple[list[Check], str]:
    which = cell.case.program.name
    sweep = sweep_for(cell.driver, "runtime" if which == "runtime" else "driver")
    families = [name for name in sweep.lookups if not entries or name in map(family_of, entries)]
    checks, output = _lookups(cell, rules, sweep, families) if which != "calls" else ([], "")
    if which != "lookups":
        called, printed = _calls(cell, rules, sweep, [name for name in families if name in rules.touched])
        checks, output = checks + called, printed or output
    return checks + ([judge_imports(private_imports(rules.hook))] if which == "lookups" else []), output


def _lookups(cell: Cell, rules: Rules, sweep: Sweep, families: list[str]) -> tuple[list[Check], str]:
    runtime = cell.case.program.name == "runtime"

    def blocks(names: Sequence[str]) -> list[int | str]:
        return [sweep.opening, *(sweep.lookups[name] for name in names)]

    def attempt(names: Sequence[str]) -> Attempt:
        hooked = play(sweep, blocks(names), cell.driver, rules.hook, runtime)
        return Attempt(hooked, judge_lookups(hooked, rules))

    checks, output = run_steps(Steps(families, attempt, not_run))
    # An answer that is the profile's needs no second opinion. Control repeats the others, and a sample.
    doubted = {family_of(c.subject) for c in checks if c.verdict in FAULTS}
    if doubted <= set(families):
        families = [name for index, name in enumerate(families) if name in doubted or index % _SAMPLED == 0]
    broken = check_control(play(sweep, blocks(families), cell.driver, None, runtime), cell.driver.profile)
    return (broken, "") if broken else (checks, output)


def _calls(cell: Cell, rules: Rules, sweep: Sweep, families: list[str]) -> tuple[list[Check], str]:
    runtime, wanted = cell.case.program.name == "runtime", set(families)
    probes = {name: probe for name, probe in sweep.probes.items() if probe.family in wanted}
    if not probes:
        return [Check("", "", "", Verdict.UNCLAIMED, Detail(actual="the hook owns no address to call"))], ""

    def blocks(names: Sequence[str]) -> list[int | str]:
        needed = dict.fromkeys(probes[name].family for name in names)
        return [
            sweep.opening,
            *(sweep.lookups[f] for f in needed),
            sweep.setup,
            *(probes[n].block for n in names),
        ]

    control = play(sweep, blocks(list(probes)), cell.driver, None, runtime, called_only=True)
    if control.died:
        return check_control(control, cell.driver.profile), ""

    def attempt(names: Sequence[str]) -> Attempt:
        hooked = play(sweep, ["--hook-only", *blocks(names)], cell.driver, rules.hook, runtime)
        return Attempt(hooked, judge_probes(control, hooked, rules, probes))

    def doomed_by(hooked: Outcome) -> Callable[[str], bool]:
        stuck = {call.entry for call in hooked.trace.steps[hooked.trace.last_step].calls if not call.returned}
        return lambda name: bool(
            stuck & {*probes[name].needs, *([probes[name].entry] if hooked.ending.hung else [])}
        )

    def skipped(name: str, reason: str) -> list[Check]:
        return [check._replace(subject=probes[name].entry) for check in not_run(probes[name].variant, reason)]

    return run_steps(Steps(list(probes), attempt, skipped, doomed_by=doomed_by))
