"""Running the cells whose programs are lists of calls: each in its situation, from a script that is kept."""

import pickle
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from cuconform import situation
from cuconform.api.catalogue import catalogue
from cuconform.api.names import FILES
from cuconform.build.bundle import Bundle
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.cache.entries import cached, digest
from cuconform.errors import CannotJudge
from cuconform.execute.blocks import Blocks, counting
from cuconform.execute.node import Node, node_for
from cuconform.execute.process import Job, execute
from cuconform.inputs.cases import Case
from cuconform.inputs.manifest import Manifest
from cuconform.judge.facts import quota_facts
from cuconform.judge.invariants.base import Listed
from cuconform.judge.locate import best_told
from cuconform.layouts.trace import Option
from cuconform.program.lower import Lowered, Target
from cuconform.program.model import RANDOM, Program
from cuconform.program.sources import TEMPLATE, limit_of, programs_of
from cuconform.program.sweep import generator_key
from cuconform.program.text import FOLDER, changed, programs_in
from cuconform.results.model import FAILURES, Check, Detail, Fact, Verdict
from cuconform.runner.conditions import Conditions
from cuconform.runner.confirm import Try
from cuconform.runner.plan import Cell
from cuconform.runner.programs import JobFor, ProgramRun, route_for
from cuconform.runner.survey import Surveyed
from cuconform.runner.suspects import Suspects
from cuconform.scratch import scratch_folder
from cuconform.scripts.encode import encode
from cuconform.trace.steps import Step


class _Index(NamedTuple):
    """By the names of the steps. Those that cannot be played have a reason in `left_out`."""

    listed: dict[str, Listed]
    left_out: dict[str, str]


def _named(case: Case, programs: Sequence[Program]) -> dict[str, Program]:
    names = [re.sub(r"[^\w.]+", "-", program.title, flags=re.ASCII).strip("-") for program in programs]
    names = [f"{name}-{n}" if names.count(name) > 1 or not name else name for n, name in enumerate(names, 1)]
    named = dict(zip(names, programs, strict=True))
    if missing := [step for step in case.steps if step not in named]:
        raise CannotJudge(
            f"{case.suite_file}: {case.id}: {case.program.name} has no program called {missing[0]}"
        )
    return {step: named[step] for step in case.steps} or named


def _obstacle(program: Program, driver: Driver, hook: Manifest) -> str:
    setting = program.situation.setting
    if driver.is_live and (setting.is_for_standin or setting.cards > len(driver.identities)):
        return "this machine is not in the situation that the program needs"
    if setting.visible and "CUDA_VISIBLE_DEVICES" in hook.environment:
        return "the manifest chooses the devices itself"
    known = (catalogue().entries.get(call.function) for call in program.calls)
    lacking = (
        e.name for e in known if e and e.library != "runtime" and e.name not in driver.exports(e.library)
    )
    return next((f"the program calls {name}, which this driver lacks" for name in lacking), "")


@cache
def _code_key() -> str:
    return digest(generator_key(), Path(__file__), Path(situation.__file__), *sorted(FOLDER.glob("*.ptx")))


def _lowered(cell: Cell, target: Target, hook: Manifest, text: str | None) -> tuple[Path, _Index]:
    """A folder with the script, and its index. A `text` has the programs in place of the case's own."""
    case = cell.case

    def lower(folder: Path) -> _Index:
        if cell.one_off:
            programs = {program.title: program for program in cell.one_off}
        else:
            programs = _named(
                case,
                programs_of(case, hook)
                if text is None
                else programs_in(text, RANDOM, limit_of(hook))
                if text
                else [],
            )
        left_out = {
            name: why for name, each in programs.items() if (why := _obstacle(each, target.driver, hook))
        }
        names = [name for name in programs if name not in left_out]
        whole = Lowered([programs[name] for name in names], target, names)
        listed = {name: Listed(programs[name], calls) for name, calls in zip(names, whole.calls, strict=True)}
        (folder / "script").write_bytes(encode(whole.script, target.driver.names))
        return _Index(listed, left_out)

    def write(folder: Path) -> None:
        (folder / "index").write_bytes(pickle.dumps(lower(folder), protocol=5))

    if cell.one_off:  # it has a scratch folder of its own
        return case.program.parent, lower(case.program.parent)
    files = case.program.parent.glob(f"*{TEMPLATE}") if case.program.suffix == TEMPLATE else [case.program]
    chosen = (
        case.seeds,
        case.generator,
        case.options,
        case.card_order,
        list(case.steps),
        len(target.driver.identities),
    )
    of_hook = (hook.memory_limits, hook.memory_scope, "CUDA_VISIBLE_DEVICES" in hook.environment)
    keys = map(
        repr,
        (
            case.program.name,
            text,
            chosen,
            of_hook,
            target.route,
            target.limit,
            target.managed,
            target.driver.is_live,
        ),
    )
    key = digest(_code_key(), target.driver.folder.name, *keys, *sorted(filter(Path.is_file, files)))
    return (folder := cached("listed", key, write)), _index_in(folder)


@lru_cache(4)
def _index_in(folder: Path) -> _Index:
    return _Index(*pickle.loads((folder / "index").read_bytes()))


def file_text(program: Program, limit: int) -> str:
    text = changed(program, program.body, program.situation, limit).text
    return f"== {f'[{program.tag}] ' * bool(program.tag)}play\n{text}\n"


@contextmanager
def one_off(cell: Cell, *programs: Program) -> Iterator[Cell]:
    """The cell with these programs in place of its own. The first is the step `play`."""
    with scratch_folder() as folder:
        path = folder / "one.calls"
        case = replace(cell.case, program=path, seeds=range(0), options={}, steps={}, generator="sequences")
        yield replace(
            cell,
            case=case,
            one_off=tuple(
                replace(each, title="play" + "+" * n, source=path.name) for n, each in enumerate(programs)
            ),
        )


class ListedRun(ProgramRun):
    node: Node | None = None  # in place of the situation's
    shows_races = False
    options = Option(0)

    def __init__(
        self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None, text: str | None = None
    ) -> None:
        case, hook, route = cell.case, surveyed.hook, route_for(cell, surveyed) or "dlsym"
        self.cell, self.surveyed = cell, surveyed
        # What a real card holds is known only while no other cell uses it.
        of_tenants = (variant.memory_limit for variant in hook.variants.values() if variant.is_tenant)
        most = max(*hook.memory_limits, *(action.memory_limit for action in hook.actions), *of_tenants, 0)
        limit = most if case.has_card_alone or not cell.driver.is_live else 0
        self.target = Target(
            cell.driver, limit, route, for_hooks=True, managed=case.managed, shows_races=self.shows_races
        )
        self.folder, (self.listed, self.left_out) = _lowered(cell, self.target, hook, text)
        super().__init__(cell, surveyed, bundle)
        self.names = list(self.listed)
        self.keeps_controls = not self.is_live and not cell.one_off and (bool(case.seeds) or case.is_shipped)
        measures = any(each.program.measures_room for each in self.listed.values())
        self.fresh |= {name for name, each in self.listed.items() if each.program.is_alone or case.fresh}
        self.case = replace(
            self.case, listed=self.listed, branches=not measures,
            names_answers=bool(case.finding) or case.suite_file.parent != FOLDER.parent,
            fills=measures and self.terms.has_memory_limit, counts=self.terms.has_memory_limit,
            calls=frozenset(call.entry.name for each in self.listed.values() for call in each.calls.values()),
        )  # fmt: skip

    def _job_for(self, cell: Cell, surveyed: Surveyed, bundle: Bundle | None) -> JobFor:
        listed, driver, case, usual = self.listed, cell.driver, cell.case, self.target.route
        options = self.options
        blocks = {name: str(number) for number, name in enumerate(listed, 1)}
        command = [str(shim().folder / "player"), str(self.folder / "script"), "--afresh", "0"]

        def job(steps: Sequence[str], hook: Manifest | None) -> Job:
            programs = [listed[step].program for step in steps]
            setting = (programs[0].situation if steps else situation.ORDINARY).setting
            needs = [each.needs for each in programs]
            is_linked = (setting.route or usual) == "linked" or any(each.links for each in needs)
            uses_runtime = any(each.runtime for each in needs)
            # Programs bind lazily. Binding at load shows only which functions a replacement lacks.
            lazy, _, at_load = driver.link_libraries("driver", *["runtime"] * uses_runtime)
            links = [lazy, *[at_load] * bool(hook and hook.replaces)] * (uses_runtime or is_linked)
            node = self.node or node_for(setting, case.card_order, case.visible, surveyed.hook.memory_limit)
            return Job(
                [*command, *map(blocks.__getitem__, steps)],
                driver,
                hook,
                links + [driver.folder / FILES["nvml"]] * is_linked,
                environment={"CUCONFORM_HOOKED": "1"} if hook else {},
                options=options | Option.POINTS * any(each.pauses for each in needs),
                node=node,
                clock=setting.clock,
            )

        return job

    def _facts(self, control: Step | None, hooked: Step) -> list[Fact]:
        is_wanted = self.cell.case.over_limit and hooked.name in self.listed
        return quota_facts(hooked, self.listed[hooked.name]) if is_wanted else []

    def _failures_of(self, program: Program, like: Cell) -> list[Check]:
        """In one try. A program that cannot be played, or goes wrong with no hook, has none."""
        try:
            with one_off(like, program) as cell:
                run = ListedRun(cell, self.surveyed, None)
                judged = run.attempt(Try(tuple(run.names))).judged if run.names else {}
        except CannotJudge:
            return []
        return [check for checks in judged.values() for check in checks if check.verdict in FAILURES]

    def findings_of(self, program: Program) -> set[str]:
        return {check.finding for check in self._failures_of(program, self.cell)}

    def _blocks_run_by(self, step: str) -> set[tuple[int, int]]:
        with counting(blocks := Blocks(self.hook.all_libraries)):
            execute(self.job([step], self.hook), called_only=True)
        return blocks.run

    def _run_only_by(self, failing: Program, passing: Program) -> set[tuple[int, int]]:
        with one_off(self.cell, failing, passing) as cell:
            run = ListedRun(cell, self.surveyed, None)
            first, second = map(run._blocks_run_by, run.names)
        return first - second

    def _for_table(self, step: str, checks: Sequence[Check]) -> Check:
        """The verdict on a request for more than the limit."""
        entries = self.case.entries.get(step, ())
        own = (c for c in checks if c.step == step and c.verdict in FAILURES and c.subject in entries)
        failed = min(own, key=lambda check: check.route != "room", default=None)
        return Check(
            step, "", "quota", *(failed[3:] if failed else (Verdict.PASS, Detail(entries=entries[:1])))
        )

    def run(self) -> tuple[list[Check], str, list[Fact]]:
        checks, output, facts = super().run() if self.names else ([], "", [])
        idle = Check("", "", "", Verdict.UNCLAIMED, Detail(actual="the hook gives this case nothing to play"))
        conditions, listed = Conditions(self.cell, self._failures_of), self.listed
        checks = [conditions.explained(c, listed[c.step].program) if c.step in listed else c for c in checks]
        if not self.is_live and self.cell.case.generator != "situations":
            suspects = Suspects(self.hook, self.findings_of, self._run_only_by)
            for index in best_told(checks).values():
                if checks[index].route == "room":
                    checks[index] = suspects.added_to(checks[index], listed[checks[index].step])
        checks += (self._for_table(fact.subject, checks) for fact in facts if fact.kind == "quota")
        checks += (
            Check(name, "", "", Verdict.UNSUPPORTED, Detail(actual=why))
            for name, why in self.left_out.items()
        )
        return checks or [idle], output, facts
