"""What a run leaves behind. `docs/formats.md` describes the files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Literal, NamedTuple

from cuconform.trace.format import Frame

Severity = Literal["error", "warning", ""]
Evidence = Literal["gpu", "standin", "replay"]
Harm = Literal["escape", "crash", "data", "code", "formality"]  # the worst first


class Verdict(StrEnum):
    """From best to worst: where one check has several outcomes, the later one counts."""

    UNSUPPORTED = "unsupported"
    UNCLAIMED = "unclaimed"
    PASS = "pass"
    INCONCLUSIVE = "inconclusive"
    BROKEN = "broken"
    BYPASSED = "bypassed"
    DIVERGED = "diverged"
    TIMED_OUT = "timed-out"
    CRASHED = "crashed"
    WRONG_ENTRY = "wrong-entry"


RANK = {verdict: rank for rank, verdict in enumerate(Verdict)}
FAILURES = frozenset(verdict for verdict in Verdict if RANK[verdict] >= RANK[Verdict.BYPASSED])
UNDECIDED = frozenset({Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE, Verdict.BROKEN})


class Where(NamedTuple):
    """As much as is known. A function with no symbol goes by its library and offset."""

    function: str
    file: str = ""
    line: int = 0


class Stack(NamedTuple):
    thread: str  # in words
    frames: tuple[Where, ...]


class Addresses(NamedTuple):
    """What the judge saw of the hook's code, until that is made `where` and `stacks`. It is never saved."""

    frames: tuple[Frame, ...] = ()
    threads: tuple[tuple[str, tuple[Frame, ...]], ...] = ()
    at: int = 0  # the fault's place in the trace
    label: int = 0  # of the program's call that showed it
    suspects: tuple[Frame, ...] = ()  # the blocks that the failing program runs, and a passing one does not


class Detail(NamedTuple):
    """Why a check has its verdict. Checks with one verdict and `cause` make one finding.

    A detail with no severity only explains, and makes none. `control` and `hooked` are the calls around
    the fault, a line each. `attempts` holds each try's verdict where they differed, and then it is flaky.
    A `gap` rules out "conforms" unless it is `accepted`; it names the entry point whose check stayed undecided.
    """

    cause: str = ""
    severity: Severity = ""
    expected: str = ""
    actual: str = ""
    entries: tuple[str, ...] = ()
    allow: str = ""  # the manifest line that would make this an intended change
    control: tuple[str, ...] = ()
    hooked: tuple[str, ...] = ()
    attempts: tuple[str, ...] = ()
    site: str = ""  # of a death: its manner and the hook's function. Each site is a finding of its own
    advice: str = ""  # from what was seen, in place of the cause's general fix
    gap: str = ""
    accepted: str = ""  # the manifest's reason
    suspected: str = ""  # the finding that a gap would be, where another run could decide that
    seen_once: bool = False  # a failure that was not run again
    where: tuple[
        Where, ...
    ] = ()  # in the hook, innermost first; only a finding's first checks in a cell have it
    stacks: tuple[Stack, ...] = ()  # of a thread that died, or of each one of a process that hung
    reached: str = ""  # the entry point that a call was led to instead
    faults: tuple[
        str, ...
    ] = ()  # each thing that is wrong in the call, where the cause alone does not say it
    value: str = ""  # how it is wrong, such as "+256", "code -1" or "504 MiB"; the gate notices a change
    judged_line: int = 0  # of `hooked`, from 1: the call that is judged
    situation: tuple[str, ...] = ()  # what surrounded the program, in words
    timeline: tuple[str, ...] = ()  # every process's last calls before the fault
    output: str = ""  # the last lines that the failing process printed
    addresses: Addresses | None = None


Judgement = tuple[Verdict, Detail | None]
ALIKE = "alike"  # a fact's text
REFERENCE = "the reference hook"  # as a run names it
NOT_REACHED = "not-reached"  # the cause of a check that would have passed with no hook at all
NO_TOOLKIT = "no-toolkit"  # the cause of a cell's only check, where its toolkit could not be had


def amount_in(value: str) -> int | None:
    """For a detail's value that can be more or less bad, and not just another."""
    number, unit = value.rstrip("%").removesuffix(" MiB"), value.endswith((" MiB", "%"))
    return int(number) if unit and number.isdecimal() and len(number) < 20 else None


@cache
def _finding_id(verdict: Verdict, cause: str, site: str) -> str:
    return ".".join(filter(None, (verdict, cause.rpartition(":")[2], site)))


class Check(NamedTuple):
    """`subject` is an entry point or a name that was looked up; it is empty for a step's own outcome."""

    step: str
    subject: str
    route: str
    verdict: Verdict
    detail: Detail | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self[:3]

    @property
    def id(self) -> str:
        """Unique within a cell, and stable from run to run."""
        return " ".join(filter(None, (self.step, self.subject, self.route)))

    @property
    def faults(self) -> tuple[str, ...]:
        """Of a failure: each thing that is wrong."""
        return (self.detail.faults or (self.detail.cause,)) if self.detail else ()

    @property
    def finding(self) -> str:
        """The id of the finding that this check belongs to, whatever else ran; empty if it makes none."""
        if self.detail is None or not self.detail.severity:
            return ""
        return _finding_id(self.verdict, self.detail.cause, self.detail.site)


class Fact(NamedTuple):
    """Something measured that is not a verdict.

    quota: `subject` is an allocation path, `text` is "refused" or "granted", `value` the result code.
    blind-spot: `subject` is a step, `text` what it did with no public entry point, `value` the bytes, or 0.
    share: `subject` is a step, `text` the seconds since its start, `value` the thousandths of the device's time that
    it had until then, since the fact before. With no `subject`, `value` is the limit.
    allowance: `text` is a line of the manifest's `allow` that excused something in this cell.
    real-clock: `text` says why a process on the stand-in had the real clock.
    blocks: `subject` is a library's content, `value` the count of its blocks, `text` those that first ran in this cell.
    reached: `text` has the entry points that the program or the hook called.
    driver: `text` says whether the hook does on this profile as on the one in `subject`.
    observed: what a step saw in the control run, kept so that the stand-in can be compared with a GPU.
    """

    kind: Literal[
        "quota", "blind-spot", "share", "observed", "allowance", "real-clock", "blocks", "reached", "driver"
    ]
    subject: str
    text: str
    value: int = 0


@dataclass
class CellResult:
    """`variant` is the linkage and stream mode, or a probe's route. `driver` names the column, and
    `driver_note` says in words what stood behind it. `output` is what the hooked process printed.
    `program` names a real program. `title` and `harm` are those of a failure which no single call explains."""

    id: str
    case: str
    suite: str
    requirement: str
    fix: str
    toolkit: str
    variant: str
    driver: str
    driver_note: str
    evidence: Evidence
    selection: list[str]  # the arguments of `cuconform run` that choose this cell
    checks: list[Check] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    output: str = ""
    program: str = ""
    harm: Harm = "data"
    seconds: float = 0
    title: str = ""
    inferred_from: str = ""  # the profile whose checks these are, if the cell did not run itself

    @property
    def key(self) -> tuple[str, str]:
        """Machines with different drivers each run the cell that is planned for "the GPU"."""
        return (self.id, self.driver)

    @property
    def lacks_toolkit(self) -> bool:
        return any(check.detail and check.detail.cause == NO_TOOLKIT for check in self.checks[:1])


class Example(NamedTuple):
    cell: str
    driver: str
    check: str


@dataclass
class Finding:
    """`affects` are the recorded programs that take the faulty path, and `seen_to_fail` those of them that failed there
    in this run. `functions` are those of the runtime that take it."""

    id: str
    kind: Verdict
    severity: Severity
    entries: list[str]
    summary: str
    why: str
    fix: str
    reproduce: str
    checks: int
    drivers: list[str]
    toolkits: list[str]
    routes: list[str]
    evidence: list[str]
    flaky: bool
    examples: list[Example]
    harm: Harm = "data"
    affects: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    where: list[Where] = field(default_factory=list)
    seen_to_fail: list[str] = field(default_factory=list)
    worst: str = ""  # of its checks' values
    variants: list[str] = field(default_factory=list)  # those of the manifest in which it shows


@dataclass
class Scope:
    """The options that narrowed a run. With none, it had the whole matrix."""

    drivers: list[str] = field(default_factory=list)
    toolkits: list[str] = field(default_factory=list)
    suites: list[str] = field(default_factory=list)
    keyword: str = ""
    entries: list[str] = field(default_factory=list)


class Stamp(NamedTuple):
    """A file that the hook was made of. Its libraries have no `machine`; the rest may differ on another."""

    path: str
    content: str
    machine: str = ""


@dataclass
class Run:
    """`hook_id` changes with the hook's libraries and its manifest. `planned` holds the ids of the cells that
    this run was to do; `cases` those of every case that this release has, chosen or not. `shard` is [I, N].
    A merged run has the `scopes` of all its parts. `promises` are the manifest's lines that have the hook tested,
    and `excuses` those that let a check pass."""

    version: str
    started: str
    hook: str
    hook_id: str
    hook_arguments: list[str]  # those of `cuconform run` that choose this hook
    planned: list[str]
    cases: list[str]
    shard: list[int] = field(default_factory=list)
    finding: str = ""  # the one whose checks alone it has
    scopes: list[Scope] = field(default_factory=list)
    plan_id: str = ""  # of what all the shards together were to do
    stamps: list[Stamp] = field(default_factory=list)
    promises: list[str] = field(default_factory=list)
    excuses: list[str] = field(default_factory=list)


class Measure(NamedTuple):
    """One line of `cuconform bench`. Times are medians in nanoseconds; `low` and `high` bound the ratio."""

    name: str
    evidence: Evidence
    control: float
    hooked: float
    ratio: float
    low: float
    high: float


_DECIDERS = {
    "limit-not-stated": "the hook limits memory in {}, so `memory_limit` in a manifest would decide them",
    "unmodelled": "the stand-in has no model of {}, so a run on a GPU would decide them",
    "guess": "the hook died on guessed arguments to {}; they would pass if it left those to the driver",
    "machine-busy": "the machine was too busy to time {}, so a run on a quieter one would decide them",
    "program-failed": "the program failed, so an audit of a run that succeeds would decide them",
    "unseen": "the hook reaches a driver past the witness, in {}; `driver_names` would show it",
}


def _what_would_decide(gaps: list[Detail]) -> str:
    first = min(gaps, key=lambda gap: gap.cause not in _DECIDERS)
    names = dict.fromkeys(name for gap in gaps if gap.cause == first.cause for name in gap.entries[:1])
    reason = _DECIDERS.get(first.cause, "they were not run, since {} failed first").format(
        ", ".join(list(names)[:3]) + f" and {len(names) - 3} more" * (len(names) > 3) or "a step"
    )
    count = f"{len(gaps):,} checks are" if len(gaps) > 1 else "1 check is"
    can_accept = first.cause not in ("program-failed", "limit-not-stated")
    return f"{count} undecided: {reason}" + ". To pass without them, use `accept` in a manifest" * can_accept


@dataclass
class Results:
    run: Run
    cells: list[CellResult] = field(repr=False)
    findings: list[Finding]
    bench: list[Measure] = field(default_factory=list)
    interrupted: bool = False  # read from a folder that has no `results.json`

    @property
    def checks(self) -> Iterator[Check]:
        return chain.from_iterable(cell.checks for cell in self.cells)

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(map(attrgetter("verdict"), self.checks))

    @property
    def details(self) -> list[Detail]:
        return list(filter(None, map(attrgetter("detail"), self.checks)))

    @property
    def missing(self) -> list[str]:
        """The planned cells that have no result: the run is unfinished if there are any."""
        done = {cell.id for cell in self.cells}
        return [cell for cell in self.run.planned if cell not in done]

    @property
    def undecided(self) -> str:
        """Why this run cannot say that the hook conforms, even with no error found; empty if it can."""
        counts = self.verdicts
        if self.missing:
            return (
                f"the run is unfinished: {len(self.missing)} of {len(self.run.planned)} cells have no result"
            )
        if self.interrupted:
            return "the run is unfinished: it was interrupted before it concluded"
        if counts[Verdict.BROKEN]:
            return f"a control run went wrong, which leaves {counts[Verdict.BROKEN]:,} of the checks broken"
        if gaps := [detail for detail in self.details if detail.gap and not detail.accepted]:
            return _what_would_decide(gaps)
        if not any(count for verdict, count in counts.items() if verdict not in UNDECIDED):
            return "no check could be decided"
        reached = any(counts[verdict] for verdict in {Verdict.PASS, *FAILURES} - {Verdict.BYPASSED})
        if not reached and not any(finding.severity == "error" for finding in self.findings):
            return "nothing that ran reached the hook"
        return ""

    @property
    def status(self) -> int:
        """The exit status: 0 conforms, 1 has an error, 2 could not be judged."""
        if any(finding.severity == "error" for finding in self.findings):
            return 1
        return 2 if self.undecided else 0
