"""Running the sweep's cells."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of
from cuconform.execute.controls import kept_answers, kept_control
from cuconform.execute.process import execute
from cuconform.judge import doubt
from cuconform.judge.attribute import worst
from cuconform.judge.compare.answers import is_plain_answer
from cuconform.judge.control import check_sweep
from cuconform.judge.hook import judge_imports, judge_paths
from cuconform.judge.interception import Interception
from cuconform.judge.sweep import judge_lookups, judge_probes
from cuconform.layouts.trace import Option, Owner
from cuconform.program.sweep import Probe, Variant
from cuconform.results.model import Check, Detail, Verdict
from cuconform.runner.confirm import Attempt, Steps, Try, run_steps
from cuconform.runner.plan import Cell
from cuconform.runner.play import Player
from cuconform.runner.survey import Surveyed, fixed_paths, private_imports, runtime_releases
from cuconform.trace.file import Alike, Skim
from cuconform.trace.format import PENDING, Lookup
from cuconform.trace.steps import Outcome

_NEWER_RUNTIME = 13
_MOST_EARLY_DEATHS = 4


class SweepRun:
    """The driver's lookups and calls have a cell each. Another library has one for both."""

    def __init__(self, cell: Cell, surveyed: Surveyed, entries: Sequence[str]) -> None:
        self.which, self.hook, self.terms = cell.case.program.name, surveyed.hook, surveyed.terms
        self.player = Player(cell.driver, cell.case.library)
        self.sweep, self.wanted = self.player.sweep, set(map(family_of, entries))
        self.families = [name for name in self.sweep.lookups if not self.wanted or name in self.wanted]
        self.reached = False

    @cached_property
    def caller(self) -> Player:
        return self.player.calling(self.terms.hook.families)

    def players(self) -> Iterator[Player]:
        yield self.caller

    def run(self) -> tuple[list[Check], str]:
        checks, output = self._lookups() if self.which != "calls" else ([], "")
        if self.which != "lookups":
            called, printed = self._calls(
                [name for name in self.families if name in self.terms.hook.families]
            )
            checks, output = checks + called, printed or output
        if self.which == "lookups":
            checks += [
                judge_imports(private_imports(self.hook)),
                *judge_paths(fixed_paths(self.hook, self.player.driver)),
            ]
        return checks if self.reached else doubt.without_idle_passes(checks), output

    def _broken(self, control: Outcome) -> list[Check]:
        return check_sweep(control, Interception(self.player.driver.profile, {}, self.terms.hook.nvml))

    def _lookups(self) -> tuple[list[Check], str]:
        sweep, exports = self.sweep, self.player.driver.exports(self.sweep.library)
        is_plain = partial(is_plain_answer, hook=self.terms.hook)
        control = self.player.job([sweep.opening, *(sweep.lookups[name] for name in self.families)], None)
        known = kept_answers(control, is_plain, lambda outcome: not self._broken(outcome))
        if known is None and (broken := self._broken(execute(control))):
            return broken, ""

        def attempt(tried: Try) -> Attempt:
            slices = [sweep.opening, *(sweep.lookups[name] for name in tried.steps)]
            hooked = self.player.play(slices, self.hook, tried, skim=Skim(is_plain, Alike.WAY, known))
            events = (event for step in hooked.trace.steps.values() for event in step.events)
            self.reached |= any(isinstance(event, Lookup) and event.owner == Owner.HOOK for event in events)
            return Attempt(hooked, judge_lookups(hooked, self.terms, exports))

        return run_steps(Steps(self.families, attempt))

    def _calls(self, families: list[str]) -> tuple[list[Check], str]:
        wanted = set(families)
        probes = {
            name: probe
            for name, probe in self.caller.sweep.probes.items()
            if probe.family in wanted and (probe.variant != Variant.READ or self.terms.defers(probe.entry))
        }
        checks, output = _unswept(families), ""
        if not probes:
            return [
                *checks,
                Check("", "", "", Verdict.UNCLAIMED, Detail(actual="the hook owns no address to call")),
            ], ""
        older = {
            name: probes.pop(name) for name in list(probes) if catalogue().entry(probes[name].entry).symbol
        }
        for is_first in (False, True):
            if chosen := {n: p for n, p in probes.items() if (p.variant == Variant.FIRST) == is_first}:
                found, printed = self._probes(self.caller, chosen, is_first)
                checks, output = checks + found, output or printed
        return self._with_older(checks, older), output

    def _with_older(self, checks: list[Check], probes: dict[str, Probe]) -> list[Check]:
        """Some of the runtime's signatures differ between CUDA 12 and 13. A hook is held to those of the runtime that it
        is linked to. One that is linked to none may have either."""
        releases = runtime_releases(self.hook)
        if not probes or min(releases, default=0) >= _NEWER_RUNTIME:
            return checks
        changed = catalogue().older.keys()
        newer = [check for check in checks if check.subject in changed]
        player = Player(
            self.player.driver, self.sweep.library, options=Option.OLDER_RUNTIME, plan=self.caller.plan
        )
        older = [_by_symbol(check) for check in self._probes(player, probes)[0]]
        if not releases and _faults(newer) <= _faults(older):
            return checks
        return worst([*(check for check in checks if check.subject not in changed), *older])

    def _probes(
        self, player: Player, probes: dict[str, Probe], fresh: bool = False
    ) -> tuple[list[Check], str]:
        def control_of(names: Sequence[str]) -> Outcome:
            return kept_control(player.job([probes[name].blocks for name in names], None))

        whole, deaths = control_of(list(probes)), []
        if whole.died:
            return self._broken(whole), ""

        def attempt(tried: Try) -> Attempt:
            # A query's true answer depends on the calls before it, so a probe by itself has a control by itself.
            control = control_of(tried.steps) if len(tried.steps) == 1 < len(probes) else whole
            # The answers are judged in a cell of their own. Here they only say which routes give an address.
            skim = Skim(lambda lookup: lookup.owner != PENDING, Alike.ADDRESS)
            slices = [probes[name].blocks for name in tried.steps]
            hooked = player.play(slices, self.hook, tried, ["--hook-only"], skim=skim)
            self.reached |= any(call.hooked for step in hooked.trace.steps.values() for call in step.calls)
            return Attempt(hooked, judge_probes(control, hooked, self.terms, probes, tried.other_answers))

        def doomed_by(hooked: Outcome) -> Callable[[str], bool]:
            calls = hooked.trace.steps[hooked.trace.last_step].calls
            threads = {site.tid for site in hooked.sites[:1] if not (site.in_daemon or hooked.ending.hung)}
            stuck = {c.entry for c in calls if not c.returned and c.is_required and threads <= {c.tid}}
            deaths.append(hooked.ending)
            # A hook that is not ready for a first call dies in one wrapper after another.
            is_enough = len(deaths) >= _MOST_EARLY_DEATHS
            return lambda name: (
                not stuck.isdisjoint(probes[name].needs)
                or (is_enough and probes[name].variant == Variant.BEFORE_INIT)
            )

        def key(name: str) -> tuple[str, str]:
            return probes[name].variant, probes[name].entry

        return run_steps(
            Steps(list(probes), attempt, fresh=probes if fresh else (), key=key, doomed_by=doomed_by)
        )


def _faults(checks: Sequence[Check]) -> int:
    return sum(bool(check.detail and check.detail.severity) for check in checks)


def _by_symbol(check: Check) -> Check:
    def symbol(name: str) -> str:
        return catalogue().entry(name).symbol or name

    detail = check.detail and check.detail._replace(entries=tuple(map(symbol, check.detail.entries)))
    return check._replace(subject=symbol(check.subject), detail=detail)


def _unswept(families: Sequence[str]) -> list[Check]:
    """A resolver's calls are the lookups themselves."""
    entries = (catalogue().families[family][0] for family in families if family in catalogue().families)
    return [
        Check(
            "",
            entry.family,
            "",
            Verdict.UNSUPPORTED,
            Detail(actual=f"the sweep cannot call it: {entry.meaning.unswept}"),
        )
        for entry in entries
        if entry.meaning.unswept and (entry.library, entry.capability) != ("driver", "resolve")
    ]
