"""What a user's program called, by which route and from which library, and whether the hook saw it."""

import os
import shlex
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.names import library_of
from cuconform.build.driver import Driver
from cuconform.execute.process import Job, witnessed
from cuconform.inputs.manifest import Manifest
from cuconform.inputs.secrets import masked, secrets_in
from cuconform.judge import doubt
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import Judge, judgement_of, worst
from cuconform.judge.compare import deaths
from cuconform.judge.compare.routing import bypassed
from cuconform.judge.hook import judge_presence
from cuconform.judge.locate import locate
from cuconform.layouts.trace import Owner, Route
from cuconform.results.model import CellResult, Check
from cuconform.trace.file import read_records
from cuconform.trace.format import Call, Fault, Lookup, Record
from cuconform.trace.sites import find_sites
from cuconform.trace.steps import EXIT, Outcome, Trace
from cuconform.workloads.timeline import write_timeline

UNSEEN_ROUTE = "unknown"  # the driver was reached through no binding that the witness knew of


class Use(NamedTuple):
    entry: str
    capability: str
    calls: int
    route: str
    library: str
    seen: bool


class Usage:
    """Counts calls for each binding, whether the witness counted them itself or wrote down each."""

    def __init__(self) -> None:
        self.calls: Counter[Lookup] = Counter()
        self.below: Counter[str] = Counter()

    def count(self, records: Iterable[Record]) -> Iterator[Record]:
        """Passes the records on, so that one reading of a trace can serve something else too."""
        for record in records:
            if isinstance(record, Call):
                if record.below:
                    self.below[record.entry] += 1
                elif record.lookup:
                    self.calls[record.lookup] += 1
            elif isinstance(record, Lookup):
                self._count_lookup(record)
            yield record

    def _count_lookup(self, lookup: Lookup) -> None:
        if lookup.route == Route.BELOW:
            self.below[lookup.entry] += lookup.calls
        elif lookup.calls and catalogue().entry(lookup.entry).family != "cuGetProcAddress":
            self.calls[lookup] += lookup.calls
        if lookup.via:
            self.calls[lookup.via] += 1

    def uses(self, hooked: bool) -> list[Use]:
        """With a hook, what reached the driver unannounced is the hook's own doing, and is left out."""
        totals: Counter[tuple[str, str, str, bool]] = Counter()
        for lookup, count in self.calls.items():
            if lookup.entry:
                library = os.path.basename(lookup.caller) or "(the program)"
                totals[lookup.entry, lookup.route_name, library, lookup.owner == Owner.HOOK] += count
        announced = {key[0] for key in totals}
        for entry in () if hooked else self.below.keys() - announced:
            totals[entry, UNSEEN_ROUTE, "", False] += self.below[entry]
        return [
            Use(entry, catalogue().entry(entry).capability, count, route, library, seen)
            for (entry, route, library, seen), count in sorted(totals.items())
        ]

    def checks(self, hook: Manifest, terms: Terms, outcome: Outcome) -> list[Check]:
        """An audit keeps no calls, so each binding that was used is judged by its owner, and a death by its stack."""
        judge, judged = Judge.of_lookups(terms, outcome), {"driver", *terms.hook.libraries}
        checks = worst(
            Check("", lookup.entry, lookup.route_name, *judge.other(bypassed(lookup, terms.hook)))
            for lookup in self.calls
            if lookup.entry and library_of(lookup.entry) in judged
        )
        ends = [Check(EXIT, d.site, "", *judgement_of(d)) for d in deaths.by_stack_alone(judge.process)]
        if outcome.ending != ("exit", 0) and not ends:
            ends = [Check(EXIT, "", "", *doubt.program_failed(outcome.ending))]
        checks += worst(ends)
        checks = [*map(terms.accept, checks), *judge_presence(terms.hook, checks)]
        return locate(checks, terms.hook, hook.all_libraries)


def watch(job: Job, timeline: Path | None) -> tuple[Usage, Outcome]:
    """The outcome has no steps, since the trace is read as a stream."""
    usage, faults = Usage(), list[Fault]()
    with witnessed(job) as finished:
        records = usage.count(read_records(finished.trace, job.driver.names, faults=faults))
        write_timeline(timeline, records) if timeline else deque(records, maxlen=0)
        sites = find_sites(faults, job.hook.all_libraries, ()) if job.hook else ()
    return usage, Outcome(Trace({}, [], [], EXIT), finished.ending, "", sites)


def audit_cell(command: list[str], driver: Driver, checks: list[Check]) -> CellResult:
    secrets = secrets_in({}, [shlex.join(command), *command])
    command = [masked(word, secrets) for word in command]
    name = f"gpu-{driver.profile.name}" if driver.is_live else driver.name
    return CellResult(
        id=f"audit[{driver.name}]",
        case="audit",
        suite="audit",
        requirement=f"The hook sees every call that it claims in: {shlex.join(command)}",
        fix="",
        toolkit="",
        variant="",
        driver=name,
        driver_note=driver.note,
        evidence="gpu" if driver.is_live else "standin",
        selection=["--driver", driver.name, "--", *command],
        checks=checks,
    )
