"""Telling a replacement's pure forwarders from its wrappers. It must export both, so an export is no claim."""

from collections import Counter
from collections.abc import Mapping

from cuconform.api.names import RESOLVERS, family_of, library_of
from cuconform.build.elf import known_library
from cuconform.inputs.manifest import Manifest
from cuconform.judge.differences import is_exact
from cuconform.layouts.trace import MarkKind, Route
from cuconform.program.sweep import Variant
from cuconform.runner.confirm import Try
from cuconform.runner.play import Player
from cuconform.trace.steps import Step

_ROUNDS = 3  # the first may find the real function, and keep it
_MOST_DEATHS = 20


def _does_more(step: Step) -> bool:
    """Whether each later round changed the hook's own variables, or was more than the same call passed on."""
    calls = [call for call in step.calls if call.is_probe and call.returned]
    plain = Counter(
        len(call.children) == 1
        and is_exact(call, call.children[0])
        and call.result == call.children[0].result
        for call in calls
    )
    return max(plain[False], len(step.marks(MarkKind.FACT))) >= _ROUNDS - 1


def find_forwarders(player: Player, hook: Manifest, routes: Mapping[str, set[int]]) -> frozenset[str]:
    """The families that its resolver leaves to the driver, and whose exports are seen to do nothing but forward.

    A replacement that has nothing else can only be there to see calls, so then all are claims."""
    families = {family_of(name) for name in routes if library_of(name) == "driver" and name not in RESOLVERS}
    left = families - {family_of(name) for name, ways in routes.items() if Route.RESOLVER in ways}
    player = player.calling(left)
    probes = player.sweep.probes
    pending = [name for name, probe in probes.items() if probe.variant != Variant.ERROR]
    # Counters for coverage are variables that every call changes.
    watch = ["--watch"] * (not any(known_library(path).counts_coverage for path in hook.all_libraries))
    for _ in range(_MOST_DEATHS):
        if not pending:
            break
        slices = (probes[name].blocks for name in pending for _ in range(_ROUNDS))
        steps = player.play(slices, hook, Try((), hurried=True), ["--hook-only", *watch]).trace.steps
        left -= {probes[name].family for name, step in steps.items() if name in probes and _does_more(step)}
        pending = [name for name in pending if name not in steps] if steps.keys() & probes.keys() else []
    return frozenset(left if left != families else ())
