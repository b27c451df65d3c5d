"""Getting to know a hook before any cell runs: does it load, and what does it intercept on each driver?"""

import re
from functools import cache

from cuconform.api.catalogue import catalogue
from cuconform.api.profile import shipped_names, shipped_profile
from cuconform.build.driver import Driver
from cuconform.build.elf import Library, read_library
from cuconform.build.programs import build_probe
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, execute
from cuconform.files import KERNELS
from cuconform.inputs.manifest import Manifest
from cuconform.judge.rules import Rules, intercepted_by
from cuconform.layouts.trace import Route, Side
from cuconform.scripts.sweep import Sweep, sweep_for
from cuconform.trace.format import Lookup
from cuconform.trace.steps import START, Outcome

_LOADER_ERROR = re.compile(
    r".*(cannot be preloaded|error while loading shared|symbol lookup error|version `.*not found"
    r"|cannot open shared object|undefined symbol).*"
)
_BASIC_STEPS = ["begin", "copy", "launch"]
_symbols = cache(read_library)


def libraries_of(hook: Manifest) -> list[Library]:
    return [_symbols(path) for path in hook.libraries]


def private_imports(hook: Manifest) -> tuple[str, ...]:
    return tuple(name for library in libraries_of(hook) for name in library.private_imports)


def runtime_exports(hook: Manifest) -> list[str]:
    entries = catalogue().entries
    names = (name for library in libraries_of(hook) for name in library.functions)
    return [name for name in names if name in entries and entries[name].library == "runtime"]


def play(
    sweep: Sweep,
    blocks: list[int | str],
    driver: Driver,
    hook: Manifest | None,
    runtime: bool = False,
    called_only: bool = False,
) -> Outcome:
    """Play blocks of the sweep in a program that is linked to the driver, or to the runtime, in every way."""
    player = shim().folder / "player"
    job = Job([player, sweep.script, *map(str, blocks)], driver, hook, driver.link_libraries(runtime))
    return execute(job, called_only)


def load_failure(hook: Manifest, chosen: Driver) -> str:
    """The loader's reason if the hook cannot be loaded on the newest driver, nor on the chosen one."""
    newest = shipped_names()[-1]
    for driver in (chosen, Driver(newest, shipped_profile(newest))):
        sweep = sweep_for(driver)
        outcome = play(sweep, [sweep.opening], driver, hook)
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


def check_loads(hook: Manifest, driver: Driver) -> str:
    """Refuses a hook that cannot be loaded. A missing private glibc symbol is a finding, and is returned."""
    reason = load_failure(hook, driver)
    if reason and not any(name in reason for name in (*private_imports(hook), "GLIBC_PRIVATE")):
        raise cannot_load(hook, reason)
    return reason


def require_loading(hook: Manifest, driver: Driver) -> None:
    """For commands that make no finding of a hook that does not load."""
    if reason := check_loads(hook, driver):
        raise CannotJudge(f"{hook.name} does not load: {reason}")


def _run_basics(hook: Manifest, driver: Driver) -> Outcome:
    program = build_probe(KERNELS / "driver/basics.c", (), driver.folder)
    return execute(Job([program, "--route=resolver", *_BASIC_STEPS], driver, hook))


def last_words(hook: Manifest, driver: Driver) -> str:
    """How an everyday program ended under the hook, and what was printed. Empty if it got to its end."""
    outcome = _run_basics(hook, driver)
    return f"the program {outcome.ending}\n{outcome.output}" if outcome.died else ""


def _hangs(hook: Manifest, driver: Driver) -> frozenset[str]:
    """Everyday entry points that never return. Waiting for them again in every cell would take hours."""
    found: list[set[str]] = []
    while len(found) < 2 and (not found or found[0]):
        outcome = _run_basics(hook, driver)
        stuck = {c.entry for step in outcome.trace.steps.values() for c in step.calls if not c.returned}
        found.append((stuck or {""}) if outcome.ending.hung else set())
    return frozenset(set.intersection(*found))


def survey(hook: Manifest, driver: Driver) -> Rules:
    sweep = sweep_for(driver)
    outcome = play(sweep, [sweep.opening, sweep.survey], driver, hook)
    lookups = (
        event for step in outcome.trace.steps.values() for event in step.events if isinstance(event, Lookup)
    )
    intercepted = intercepted_by(lookups)
    # What it exports counts even if it died before it could be asked.
    exported = (name for library in libraries_of(hook) for name in library.functions)
    for name in (
        *(n for n in exported if n in driver.profile.entry_points and outcome.died),
        *runtime_exports(hook),
    ):
        intercepted.setdefault(name, set()).add(Route.NOPLT)
    return Rules(hook, driver.profile, intercepted, _hangs(hook, driver), outcome.trace.last_step != START)
