"""What earlier releases called today's findings and cases, so that a stored baseline keeps its entries and reasons."""

from functools import cache

from cuconform.inputs.cases import load_suites

_ACROSS = ("sharing.sum", "sharing.staying", "sharing.leaving", "sharing.death")
_OF_DEVICES = ("devices.limits", "devices.remapped-limits", "devices.one-visible")
_RANDOM = tuple(f"fuzz.seed-{seed}" for seed in (1, 2, 3, 4))
_COUNTS = ("quota.sum", "quota.room", "quota.lasting", "quota.threads", "quota.churn", *_ACROSS, *_OF_DEVICES)
# By a cause, with or without its site: the causes, or the cases, that its faults went by.
_FORMER: dict[str, tuple[str, ...]] = {
    "name-missed": ("dlsym-missed",),
    "unrelated": ("rerouted", "refused"),
    "pieces": ("argument-changed",),
    "output-late": ("swallowed", "output-changed"),
    "deferred": ("swallowed", "state-differs", "error-hidden"),
    "limit-not-stated": ("out-of-memory", "refused", "output-changed"),
    "over-limit.concurrent-calls": ("quota.race", "sharing.race", "quota.threads"),
    "over-limit.after-process-exit": ("sharing.staying", "sharing.death"),
    "over-limit.across-processes": _ACROSS,
    "over-limit.across-devices": _OF_DEVICES,
    "over-limit": _COUNTS,
    "quota-escape": ("over-limit", *_COUNTS),
    "out-of-memory.after-context-end": ("quota.context",),
    "out-of-memory.after-failed-call": ("quota.failures",),
    "out-of-memory.after-process-exit": ("sharing.leaving", "sharing.death", "sharing.staying"),
    "out-of-memory.across-devices": _OF_DEVICES,
    "out-of-memory": _COUNTS,
    "rounding-uncounted": ("quota.granules",),
    "wrong-total-memory": ("quota.total", "quota.nvml", *_OF_DEVICES),
    "wrong-used-memory": ("quota.shown", "quota.free", "quota.churn", "sharing.shown", *_OF_DEVICES[::-1]),
    "answer-differs": ("fuzz.sequences", "calls.idioms", "devices.work", "devices.remapped",
                       "world.heirs", "world.crowds", *_RANDOM),
    "lock-released-twice": ("world.locks",),
    "writes-to-stdout": ("world.output",),
}  # fmt: skip
RETIRED_CASES = frozenset({"world.output", *_RANDOM})  # other cases, or an invariant, check the same


@cache
def _by_finding() -> dict[str, tuple[str, ...]]:
    """A shipped case's own finding once had the case's id."""
    found: dict[str, tuple[str, ...]] = {}
    for case in load_suites():
        found[case.finding] = (*found.get(case.finding, ()), case.id)
    return found


def former_ids(finding: str, of_site: bool = False) -> list[str]:
    """The likeliest first. A finding may have had another verdict too. `of_site` leaves out those of its cause alone."""
    kind, _, name = finding.partition(".")
    cause, _, site = name.partition(".")
    own = _FORMER.get(name, ()) if site else ()
    names = own if of_site else (*own, *_FORMER.get(cause, ()), *_by_finding().get(name, ()))
    return [f"{verdict}.{former}" for former in names for verdict in dict.fromkeys((kind, "diverged"))]
