"""From a finding in a saved run to the processes that show it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from cuconform.api.names import family_of
from cuconform.execute.process import Job
from cuconform.gate.failures import Sighting, sightings_of
from cuconform.judge.sweep import FIXTURE
from cuconform.results.model import Check, Detail, Finding, Results
from cuconform.runner.again import of_cells, of_hook
from cuconform.runner.plan import Cell
from cuconform.runner.play import Player
from cuconform.runner.selection import GPU, Selection
from cuconform.runner.session import Session
from cuconform.runner.survey import Surveyed
from cuconform.trace.steps import EXIT, START

_MOST_TRIED = 8


@dataclass
class Failure:
    """One failed check, with the hook as it is now."""

    session: Session
    cell: Cell
    check: Check
    had_real_clock: bool

    @property
    def detail(self) -> Detail:
        return self.check.detail or Detail()

    @cached_property
    def surveyed(self) -> Surveyed:
        return self.session.surveyed(self.cell.driver)

    @cached_property
    def jobs(self) -> tuple[Job, Job]:
        """The least that shows it: with no hook, and with the hook."""
        if self.cell.case.kind != "sweep":
            return self.session.runner(self.cell).jobs_of(self.check.step)
        family, key = family_of(self.check.subject.partition(":")[0]), (self.check.subject, self.check.step)
        for player in self.session.sweep_runner(self.cell).players():
            # A fixture's check does not say which probe it served, or what came before that.
            if blocks := [
                probe.blocks
                for probe in player.sweep.probes.values()
                if (probe.entry, probe.variant) == key
                or (self.check.step == FIXTURE and probe.family == family)
            ]:
                return player.job(blocks, None), player.job(blocks, self.session.hook, ["--hook-only"])
        sweep = (player := Player(self.cell.driver, self.cell.case.library)).sweep
        slices = [
            sweep.opening,
            *([sweep.lookups[family]] if family in sweep.lookups else sweep.lookups.values()),
        ]
        return player.job(slices, None), player.job(slices, self.session.hook)


def _plainness(finding: Finding, sighting: Sighting) -> tuple[object, ...]:
    """The best is an error on the stand-in's own driver, in valid calls by one thread."""
    cell, check = sighting
    return (
        check.detail is None or check.detail.severity != finding.severity,
        cell.evidence == "gpu",
        cell.driver != "580",
        check.step in (START, EXIT, FIXTURE),
        finding.entries[:1] != list(check.detail.entries[:1] if check.detail else ()),
        cell.suite not in ("calls", "memory", "launch", "sweep"),
        not check.subject,
        cell.evidence != "standin",
        cell.suite == "sweep" and bool(check.step),
        cell.id,
        check.id,
    )


def failures_of(results: Results, finding: Finding, on_gpu: bool) -> Iterator[Failure]:
    """A few, each of another case, the plainest first. Unless `on_gpu`, the stand-in takes a GPU's place."""
    firsts: dict[tuple[str, bool], Sighting] = {}
    for sighting in sorted(sightings_of(results, finding.id), key=lambda each: _plainness(finding, each)):
        firsts.setdefault((sighting.cell.case, bool(sighting.check.subject)), sighting)
    for sighting in list(firsts.values())[:_MOST_TRIED]:
        chosen = of_cells(of_hook(Selection(), results.run, sighting), [sighting])
        if GPU in chosen.drivers and not on_gpu:
            chosen = replace(chosen, drivers=["580"], cells=[f"{sighting.cell.id.removesuffix('gpu]')}580]"])
        session = Session(chosen)
        had_real_clock = any(fact.kind == "real-clock" for cell in results.cells for fact in cell.facts)
        yield Failure(session, session.cells[0], sighting.check, had_real_clock)
