"""Getting to know a hook before any cell runs: does it load, and what does it intercept on each driver?"""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.api.profile import shipped_names, shipped_profile
from cuconform.build.driver import Driver
from cuconform.build.elf import Library, known_library
from cuconform.build.programs import build_probe
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge
from cuconform.execute.node import Node
from cuconform.execute.process import Job, execute
from cuconform.files import KERNELS
from cuconform.inputs.manifest import Manifest
from cuconform.judge.allow import Terms
from cuconform.judge.compare.answers import is_plain_answer
from cuconform.judge.interception import Interception, intercepted_by
from cuconform.judge.memory import total_shown
from cuconform.judge.steps import Expectations, judge_steps
from cuconform.layouts.trace import MarkKind, Option, Route, Side
from cuconform.program.sweep import Variant, calls_of
from cuconform.results.model import Check, Verdict
from cuconform.runner.confirm import Attempt, Steady, Steps, Try, run_steps
from cuconform.runner.forwarders import find_forwarders
from cuconform.runner.play import Player, as_tried
from cuconform.runner.selection import standin_for
from cuconform.trace.file import Skim
from cuconform.trace.format import Frame, Lookup
from cuconform.trace.steps import START, Outcome

_LOADER_ERROR = re.compile(
    r".*(cannot be preloaded|error while loading shared|symbol lookup error|version `.*not found"
    r"|cannot open shared object|undefined symbol).*"
)
_BASIC_STEPS = ["begin", "copy", "launch"]


def libraries_of(hook: Manifest) -> list[Library]:
    return [known_library(path) for path in hook.all_libraries]


def private_imports(hook: Manifest) -> tuple[str, ...]:
    return tuple(name for library in libraries_of(hook) for name in library.private_imports)


def _runtime_exports(hook: Manifest) -> list[str]:
    entries = catalogue().entries
    names = (name for library in libraries_of(hook) for name in library.functions)
    return [name for name in names if name in entries and entries[name].library == "runtime"]


def _intercepted(player: Player, hook: Manifest) -> tuple[Outcome, list[Lookup]]:
    outcome = player.play([player.sweep.survey], hook)
    events = (event for step in outcome.trace.steps.values() for event in step.events)
    return outcome, [event for event in events if isinstance(event, Lookup)]


def runtime_routes(hook: Manifest) -> dict[str, set[int]]:
    """A hook that rewrites the GOT exports nothing, but it has the names that it looks for."""
    routes: dict[str, set[int]] = {name: {Route.NOPLT} for name in _runtime_exports(hook)}
    if routes or not any(library.names_runtime for library in libraries_of(hook)):
        return routes
    return intercepted_by(_intercepted(Player(standin_for(""), "runtime"), hook)[1])


def runtime_releases(hook: Manifest) -> set[int]:
    """The major versions of the runtime that the hook is linked to."""
    names = (name.removeprefix("libcudart.so.") for library in libraries_of(hook) for name in library.needed)
    return {int(major) for name in names if (major := name.partition(".")[0]).isdecimal()}


def load_failure(hook: Manifest, chosen: Driver, node: Node | None = None) -> str:
    """The loader's reason if the hook cannot be loaded on the newest driver, nor on the chosen one."""
    newest = shipped_names()[-1]
    for driver in (chosen, Driver(newest, shipped_profile(newest))):
        player = Player(driver, node=node)
        outcome = player.play([player.sweep.opening], hook)
        loaded = sum(item.side == Side.HOOK for item in outcome.trace.loaded)
        if not outcome.trace.loaded:
            raise CannotJudge(
                f"the loader did not take the witness (LD_AUDIT): {outcome.output.strip() or outcome.ending}"
            )
        said = _LOADER_ERROR.search(outcome.output)
        is_skipped = loaded < len(hook.libraries) or bool(said and "cannot be preloaded" in said[0])
        if not is_skipped and not (said and outcome.ending in (("exit", 127), ("exit", 1))):
            return ""
    reason = said[0] if said else outcome.output.strip() or "the loader skipped it"
    return reason.replace(f"{shim().folder / 'player'}: ", "")


def cannot_load(hook: Manifest, reason: str) -> CannotJudge:
    return CannotJudge(f"{hook.libraries[0]}: the loader cannot load this hook: {reason}")


def check_loads(hook: Manifest, driver: Driver, node: Node | None = None) -> str:
    """Refuses a hook that cannot be loaded. A missing private glibc symbol is a finding, and is returned."""
    reason = load_failure(hook, driver, node)
    if reason and not any(name in reason for name in (*private_imports(hook), "GLIBC_PRIVATE")):
        raise cannot_load(hook, reason)
    return reason


def require_loading(hook: Manifest, driver: Driver, node: Node | None = None) -> None:
    """For commands that make no finding of a hook that does not load."""
    if reason := check_loads(hook, driver, node):
        raise CannotJudge(f"{hook.name} does not load: {reason}")


def _basics(hook: Manifest | None, driver: Driver) -> Job:
    program = build_probe(KERNELS / "driver/basics.c", (), driver.folder)
    return Job([program, "--route=resolver", *_BASIC_STEPS], driver, hook)


def last_words(hook: Manifest, driver: Driver) -> str:
    """How an everyday program ended under the hook, and what was printed. Empty if it got to its end."""
    outcome = execute(_basics(hook, driver))
    return f"the program {outcome.ending}\n{outcome.output}" if outcome.died else ""


def fixed_paths(hook: Manifest, driver: Driver) -> list[str]:
    """The paths of its own at which the hook looks for the driver, unless an everyday program works without them."""
    job = _basics(hook, driver)
    steps = execute(job).trace.steps.values()
    asked = {mark.text for step in steps for mark in step.marks(MarkKind.DRIVER_PATH)}
    if not (asked := asked - {*hook.environment.values(), *(file.place for file in hook.files)}):
        return []
    without = execute(replace(job, options=Option.NO_FOLDERS))
    has_failed = without.died or any(step.marks(MarkKind.EXPECT) for step in without.trace.steps.values())
    return sorted(asked) if has_failed else []


class Surveyed(NamedTuple):
    """`hang` is the check on an everyday call that never returns. Waiting for it again in every cell would take hours."""

    hook: Manifest
    terms: Terms
    hang: Check | None
    skim: Skim
    steady: Steady


def _everyday_hang(hook: Manifest, driver: Driver, terms: Terms) -> Check | None:
    first = [execute(_basics(hook, driver))]
    if not first[0].ending.hung:
        return None
    control = execute(_basics(None, driver))

    def attempt(tried: Try) -> Attempt:
        hooked = first.pop() if first else execute(as_tried(_basics(hook, driver), tried))
        return Attempt(
            hooked, judge_steps(control, hooked, terms, Expectations("calls.basics"), tried.other_answers)
        )

    checks, _ = run_steps(Steps(_BASIC_STEPS, attempt, apart=False))
    hangs = (
        c
        for c in checks
        if c.detail and not c.detail.attempts and (c.verdict == Verdict.TIMED_OUT or c.detail.gap)
    )
    return next(hangs, None)


def interception_of(hook: Manifest, driver: Driver) -> Interception:
    exported = {name for library in libraries_of(hook) for name in library.functions}
    routes = runtime_routes(hook)
    wrappers: dict[str, Frame] = {}
    for library in ("nvml", "driver") if driver.nvml or not driver.is_live else ("driver",):
        outcome, lookups = _intercepted(Player(driver, library), hook)
        routes |= intercepted_by(lookups)
        wrappers |= {each.entry: each.wrapper for each in reversed(lookups) if each.wrapper}
        # What it exports counts even if it died before it could be asked.
        for name in exported & driver.exports(library) if outcome.died else ():
            routes.setdefault(name, set()).add(Route.NOPLT)
    # Made-up calls go to the stand-in only.
    can_tell = hook.replaces and not outcome.died
    forwarders = (
        find_forwarders(Player(Driver(driver.name, driver.profile)), hook, routes)
        if can_tell
        else frozenset[str]()
    )
    replaced = frozenset(["driver"] * hook.replaces + ["nvml"] * bool(hook.nvml))
    starts = outcome.trace.last_step != START
    return Interception(
        driver.profile, routes, driver.exports("nvml"), replaced, forwarders, starts, wrappers,
        has_own_runtime=any(library.has_runtime for library in libraries_of(hook)),
        has_sanitizer=any(library.sanitizers & {"asan", "tsan"} for library in libraries_of(hook)),
    )  # fmt: skip


def _shows_a_limit(hook: Manifest, driver: Driver, libraries: frozenset[str]) -> bool:
    """Whether it gives a smaller total memory than the stand-in does."""
    limited = [entry.name for entry in catalogue().entries.values() if entry.meaning.limited]
    for library in sorted(libraries):
        player = Player(Driver(driver.name, driver.profile), library, plan=calls_of(limited, library))
        probes = (
            p for p in player.sweep.probes.values() if p.variant == Variant.SMALL and not p.is_pretended
        )
        outcome = player.play((p.blocks for p in probes), hook)
        calls = (call for step in outcome.trace.steps.values() for call in step.calls if not call.result)
        whole = recorded_device().total_memory
        if any(0 < total_shown(c) < min([whole, *filter(None, map(total_shown, c.children))]) for c in calls):
            return True
    return False


def survey(hook: Manifest, driver: Driver) -> Surveyed:
    found = interception_of(hook, driver)
    terms = Terms(hook, found, partial(_shows_a_limit, hook, driver, found.libraries))
    skim = Skim(lambda lookup: is_plain_answer(lookup, terms.hook))
    return Surveyed(hook, terms, _everyday_hang(hook, driver, terms), skim, {})
