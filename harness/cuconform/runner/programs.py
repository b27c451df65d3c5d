"""Running the cells that have a program: a probe, a runtime program or a client."""

import importlib.metadata
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.build.bundle import Bundle
from cuconform.build.hooks import reference_hook
from cuconform.build.programs import build_probe, build_runtime_program
from cuconform.build.shim import shim
from cuconform.build.toolkits import obtain_toolkit
from cuconform.execute.controls import kept_control
from cuconform.execute.node import node_for
from cuconform.execute.process import Job, execute
from cuconform.inputs.cases import Case
from cuconform.inputs.manifest import Manifest
from cuconform.judge.doubt import without_idle_passes
from cuconform.judge.facts import facts_of_probe
from cuconform.judge.steps import Expectations, judge_steps
from cuconform.layouts.trace import Owner, Route
from cuconform.program.recorded.replay import replay_for
from cuconform.results.model import Check, Fact
from cuconform.runner.confirm import Attempt, Steps, Try, run_steps
from cuconform.runner.evidence import with_evidence
from cuconform.runner.plan import Cell
from cuconform.runner.play import as_tried
from cuconform.runner.survey import Surveyed, libraries_of
from cuconform.situation import Setting
from cuconform.trace.format import Call, Lookup
from cuconform.trace.steps import Outcome, Step

JobFor = Callable[[Sequence[str], Manifest | None], Job]  # these steps, with this hook or as control
_FIRST_DRIVER_API = {"10": 10000, "11": 11000, "12": 12000, "13": 13000}  # minor versions are compatible
ROUTES = {"resolver": Route.RESOLVER, "dlsym": Route.DLSYM, "linked": Route.NOPLT}
OWN_VERSION = "(version)"  # among the names that a cell has reached
_OF_PRELOADS = ("no-driver", "stacked-first", "stacked-last", "runtime-hook")


def missing_requirement(case: Case) -> str:
    for name, _, version in (item.partition("==") for item in case.requires):
        if not version and not shutil.which(name):
            return f"it needs the command {name}"
        if version and (installed := _version_of(name)) != version:
            return f"it needs {name} {version}, and {installed} is installed"
    return ""


def _version_of(package: str) -> str:
    try:
        return importlib.metadata.version(package).partition("+")[0]
    except importlib.metadata.PackageNotFoundError:
        return "none"


def needs_newer_driver(cell: Cell) -> str:
    toolkit, profile = cell.variant.toolkit if cell.variant else cell.case.since, cell.driver.profile
    is_too_old = _FIRST_DRIVER_API.get(toolkit.partition(".")[0], 0) > profile.api_version
    return f"CUDA {toolkit} needs a newer driver than {profile.name}" * is_too_old


def why_unsupported(cell: Cell, hook: Manifest, managed: bool) -> str:
    case, driver = cell.case, cell.driver
    if reason := driver.refusal or needs_newer_driver(cell):
        return reason
    if case.managed and driver.is_live and not managed:
        return "managed memory is used on a GPU only with --managed"
    if case.setting in _OF_PRELOADS and hook.replaces:
        return "the hook takes the driver's place, so it is not preloaded"
    if case.fills and not driver.is_live and 4 * max(hook.memory_limits) > 3 * recorded_device().total_memory:
        return "the card has too little memory to go past this limit"
    if len(case.card_order) > 1 and "CUDA_VISIBLE_DEVICES" in hook.environment:
        return "the manifest chooses the devices itself"
    if cell.is_replayed:
        if not cell.recording.is_file():
            return "there is no recording of this cell; `cuconform recordings` makes one on a GPU"
        return replay_for(cell.recording, driver).obstacle(driver)
    return missing_requirement(case)


def live_program(cell: Cell, bundle: Bundle | None) -> Path:
    assert cell.variant
    if bundle:
        return bundle.program(cell.case.program, cell.variant)
    return build_runtime_program(cell.case.program, cell.variant, obtain_toolkit(cell.variant.toolkit))


def about_hook(surveyed: Surveyed) -> list[str]:
    """What probes are told of the hook, in the control run too."""
    manifest, hook = surveyed.hook, surveyed.terms.hook
    return [
        f"--names={','.join(hook.driver_entries)}",
        f"--limit={','.join(map(str, manifest.memory_limits))}",
        f"--scope={manifest.memory_scope}",
        *(["--replaced=1"] if "driver" in hook.replaced else []),
    ]


def route_for(cell: Cell, surveyed: Surveyed) -> str:
    """A case with one route, or none, is not about routes. It takes another if only that leads to the hook."""
    taken = set().union(*(surveyed.terms.hook.routes[name] for name in surveyed.terms.hook.driver_entries))
    leading = [name for name in (cell.route or "dlsym", *ROUTES) if ROUTES[name] in taken]
    return leading[0] if leading and len(cell.case.routes) <= 1 and not cell.case.blames else cell.route


def job_for(cell: Cell, bundle: Bundle | None, told: Sequence[str] = ()) -> JobFor:
    case, driver = cell.case, cell.driver
    if case.kind == "client":
        environment = {"CUCONFORM_PROBE": str(shim().folder / "libcuconform_probe.so")}
        command = [sys.executable, "-B", str(case.program)]
        return lambda steps, hook: Job([*command, *steps], driver, hook, environment=environment, stall=120)
    if case.kind == "runtime":
        program = live_program(cell, bundle)
        return lambda steps, hook: Job([program, *steps], driver, hook, library_folders=[program.parent])

    probe = build_probe(case.program, case.libraries, driver.folder)
    linked = [driver.folder / "liblazy.so"] if cell.route == "linked" else []

    told = [f"--route={cell.route}", *told, *(f"--{name}={value}" for name, value in case.options.items())]
    node = node_for(Setting(), case.card_order, case.visible)

    def probe_job(steps: Sequence[str], hook: Manifest | None) -> Job:
        command = [str(probe), *told, *(["--hooked=1"] if hook else []), *steps]
        job = Job(
            command,
            driver,
            hook,
            linked,
            without_driver=case.setting == "no-driver",
            node=node,
            clock=case.clock_for(steps),
        )
        if case.setting == "stacked-last":
            return replace(job, before=[reference_hook()])
        return replace(job, after=[reference_hook()]) if case.setting == "stacked-first" else job

    return probe_job


def _has_reached(hooked: Outcome) -> bool:
    """Whether a call went to the hook, or it answered a lookup. Being linked to it is not enough."""
    for event in (event for step in hooked.trace.steps.values() for event in step.events):
        if isinstance(event, Call) and event.hooked:
            return True
        if (
            isinstance(event, Lookup)
            and event.route > Route.NOPLT
            and (event.via or event).owner == Owner.HOOK
        ):
            return True
    return False


def asks_for_version(step: Step) -> bool:
    """Whether the hook asks for the driver's version by itself."""
    asking = {name for name in step.reached() if catalogue().entry(name).meaning.gives_version}
    return bool(asking) and sum(c.entry in asking for c in step.below) > sum(
        c.entry in asking for c in step.calls
    )


class ProgramRun:
    def __init__(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> None:
        case, variant = cell.case, cell.variant
        self.hook, self.terms, self.hang, self.skim, self.steady = surveyed
        self.fresh, self.is_live = set(case.steps if case.fresh else ()), cell.driver.is_live
        # A user's probe may read anything.
        self.keeps_controls = not self.is_live and (cell.is_replayed or case.is_shipped)
        self.job = self._job_for(cell, surveyed, bundle)
        expected = case.expected(variant.toolkit if variant else "", bool(variant and variant.per_thread))
        self.case = Expectations(
            case.finding or case.id, expected, case.blames, not case.setting.startswith("stacked"), case.severity,
            limited=case.setting in ("limit", "group"), fills=case.fills,
            counts=self.terms.has_memory_limit and (case.setting in ("limit", "group") or case.fills),
        )  # fmt: skip
        self.names = list(case.steps)
        self.controls: dict[tuple[str, ...], Outcome] = {}
        self.facts: dict[str, list[Fact]] = {}
        self.entries: set[str] = set()  # that the program or the hook has called
        # A case about the loader reaches a hook that stands in for the loader's functions.
        loader = {"dlsym", "dlopen"} if {"dlsym", "dlopen"} & set(case.blames) else set()
        self.reached = any(loader.intersection(library.functions) for library in libraries_of(self.hook))

    def _job_for(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> JobFor:
        return job_for(
            replace(cell, route=cell.route and route_for(cell, surveyed)), bundle, about_hook(surveyed)
        )

    def _steps(self) -> Steps:
        return Steps(self.names, self.attempt, fresh=self.fresh)

    def jobs_of(self, step: str) -> tuple[Job, Job]:
        """The control job and the hooked one for a step. For a process's start or exit, it is one that ends badly."""
        steps = [step] if step in self.names else self.names
        if self.fresh and len(steps) > 1:
            bad = ([name] for name in steps if execute(self.job([name], self.hook)).ending != ("exit", 0))
            steps = next(bad, steps[:1])
        return self.job(steps, None), self.job(steps, self.hook)

    def _control(self, steps: Sequence[str]) -> Outcome:
        if (key := tuple(steps)) not in self.controls:
            job = self.job(steps, None)
            self.controls[key] = kept_control(job) if self.keeps_controls else execute(job, called_only=True)
        return self.controls[key]

    def _hooked(self, tried: Try) -> Outcome:
        return execute(as_tried(self.job(tried.steps, self.hook), tried), skim=self.skim)

    def attempt(self, tried: Try) -> Attempt:
        control, hooked = self._control(tried.steps), self._hooked(tried)
        judged = judge_steps(control, hooked, self.terms, self.case, tried.other_answers)
        if not tried.stacks:  # that is a second run
            job = self.job(tried.steps, self.hook)
            judged = {
                name: with_evidence(checks, job, hooked, self.case.listed) for name, checks in judged.items()
            }
        self.reached = self.reached or _has_reached(hooked)
        for name, step in hooked.trace.steps.items():
            self.entries.update(
                step.reached(), (call.entry for call in step.calls), [OWN_VERSION] * asks_for_version(step)
            )
            self.facts.setdefault(name, self._facts(control.trace.steps.get(name), step))
        return Attempt(hooked, judged)

    def _facts(self, control: Step | None, hooked: Step) -> list[Fact]:
        return facts_of_probe(control) if control else []

    def _known_hang(self) -> list[Check]:
        """The survey saw the hook hang, twice, in something that this program does."""
        if not (self.hang and self.hang.detail):
            return []
        calls = (
            (s.name, call.entry) for s in self._control(self.names).trace.steps.values() for call in s.calls
        )
        stuck = next(((step, entry) for step, entry in calls if self.hang.subject in (entry, "")), None)
        detail = self.hang.detail._replace(
            actual=f"not run: in the survey that opens the run, {self.hang.detail.actual}"
        )
        return [Check(*stuck, "", self.hang.verdict, detail)] if stuck else []

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        if settled := self._known_hang():
            return settled, "", []
        checks, output = run_steps(replace(self._steps(), steady=self.steady))
        facts = [fact for facts in self.facts.values() for fact in facts]
        facts.append(Fact("reached", "", " ".join(sorted(self.entries - {""}))))
        return checks if self.reached else without_idle_passes(checks), output, facts
