"""Step 3: what the manifest makes of a deviation. Its claims, limit, `allow` and `accept` are read only here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.claims import ALL, expand_claims
from cuconform.api.meaning import VITAL, Effect, is_among
from cuconform.api.names import family_of
from cuconform.inputs.manifest import Allowance, Manifest
from cuconform.judge import causes, describe
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.interception import Interception
from cuconform.judge.memory import OUT_OF_MEMORY, Usage
from cuconform.results.model import Check, Fact, Verdict
from cuconform.trace.format import Call

# The capabilities whose families all have one effect. The others are only topics.
_ONE_EFFECT = (VITAL - {"resolve"}) | {"fill", "load", "host-memory", "synchronize", "memory-info"}
BY_LIMIT = "refused, as the memory limit allows"


class Allowed(NamedTuple):
    """`left` are the deviations that stand, and `excused` the others. `note` says how a call's code was changed on
    purpose, if it was."""

    left: list[Deviation]
    note: str = ""
    is_unclaimed: bool = False
    excused: tuple[Deviation, ...] = ()


def _names(entry: Entry) -> tuple[str, ...]:
    return (ALL, entry.family, entry.capability)


class Terms:
    """What one hook is held to on one driver. `shows_a_limit` finds out whether it gives a smaller total memory."""

    def __init__(
        self, manifest: Manifest, hook: Interception, shows_a_limit: Callable[[], bool] = bool
    ) -> None:
        self._manifest, self.hook, self._shows_a_limit = manifest, hook, cache(shows_a_limit)
        self._used: set[str] = set()

    def take_used(self) -> list[Fact]:
        """The `allow` lines that have excused something since this was last called."""
        used, self._used = self._used, set()
        return [Fact("allowance", "", line) for line in sorted(used)]

    @property
    def has_memory_limit(self) -> bool:
        return bool(self._manifest.memory_limit)

    @property
    def limits(self) -> tuple[int, ...]:
        return self._manifest.memory_limits

    def limit_on(self, device: int) -> int:
        return self.limits[min(device, len(self.limits) - 1)]

    @property
    def limits_group(self) -> bool:
        return self._manifest.memory_scope == "group"

    def usage(self, calls: Sequence[Call], fills: bool) -> Usage:
        """A count of memory for one process, to be shown each of its `calls` in turn."""
        return Usage(self._manifest.memory_limit, calls, fills)

    @cached_property
    def claimed(self) -> frozenset[str]:
        """A capability is claimed at each level, driver or runtime, at which the hook works."""
        claims = self._manifest.claims
        if not claims:
            return self.hook.families - self.hook.forwarders
        levels = self.hook.libraries - {"nvml"} or {"driver"}
        of_nvml = expand_claims(["nvml"] if "nvml" in claims else [], "nvml")
        return of_nvml.union(*(expand_claims(claims, level) for level in levels))

    @cached_property
    def _capabilities(self) -> set[tuple[str, str]]:
        groups = (catalogue().families.get(family) for family in self.claimed & self.hook.families)
        return {(members[0].library, members[0].capability) for members in groups if members}

    def is_sibling(self, entry: Entry) -> bool:
        """Whether the hook claims another family with the same effect."""
        effects = _ONE_EFFECT.intersection((entry.capability, *entry.meaning.also))
        return entry.family not in self.hook.forwarders and any(
            (entry.library, effect) in self._capabilities for effect in effects
        )

    @cached_property
    def left_alone(self) -> frozenset[str]:
        """The entry points that a program may get straight from the driver, with nothing to be said of it."""
        entries = catalogue().entries.values()
        return frozenset(e.name for e in entries if e.family not in self.claimed and not self.is_sibling(e))

    def allow(
        self, deviations: Iterable[Deviation], call: Call | None = None, usage: Usage | None = None
    ) -> Allowed:
        left, excused, note, is_unclaimed = [], [], "", False
        for deviation in deviations:
            excuse = next((e for e in deviation.excuses if self._holds(e, call, usage)), None)
            if excuse is None:
                standing = self._weighed(deviation, call, usage)
                is_unclaimed |= standing is None
                left += [standing] if standing else []
                continue
            excused.append(deviation)
            if item := self._allowance_for(excuse):
                self._used.add(_line(item.family, excuse.key, getattr(item, excuse.key)))
            if excuse.changes_result:
                note = BY_LIMIT if excuse.key == "limit" else f"{deviation.actual}, as the manifest allows"
        return Allowed(left, note, is_unclaimed, tuple(excused))

    def defers(self, entry: str) -> bool:
        return self._holds(Excuse(entry, "defers"), None, None)

    def may_change(self, entry: Entry, path: str) -> bool:
        """Whether the program may get another value in this output than the driver gives."""
        is_limited = bool(self._manifest.memory_limit) and is_among(path, entry.meaning.limited)
        return is_limited or any(item.output == path.partition(".")[0] for item in self._allowances(entry))

    def may_alter(self, entry: Entry) -> bool:
        """Whether the driver may be asked for something else than the program asks for."""
        return entry.effect not in (Effect.WORK, Effect.WAIT) and any(
            item.argument or item.becomes for item in self._allowances(entry)
        )

    def _allowances(self, entry: Entry) -> Iterator[Allowance]:
        return (item for item in self._manifest.allow if family_of(item.family) in _names(entry))

    def _holds(self, excuse: Excuse, call: Call | None, usage: Usage | None) -> bool:
        if excuse.key == "limit":
            is_refusal = (
                excuse.value == OUT_OF_MEMORY
                and call is not None
                and usage is not None
                and usage.is_over(call)
            )
            return is_refusal or (excuse.value == "output" and bool(self._manifest.memory_limit))
        if excuse.key in ("signals", "prints"):
            return self._manifest.prints if excuse.key == "prints" else excuse.value in self._manifest.signals
        return self._allowance_for(excuse) is not None

    def _allowance_for(self, excuse: Excuse) -> Allowance | None:
        entry = catalogue().entry(excuse.entry)
        values: tuple[object, ...] = (excuse.value,)
        if excuse.key == "becomes":
            other = catalogue().entry(str(excuse.value))
            # Another form in the same family must be named outright: it may be the wrong version or stream mode.
            values = (other.name, *(() if other.family == entry.family else (other.family, other.capability)))
        return next(
            (item for item in self._allowances(entry) if getattr(item, excuse.key, None) in values), None
        )

    def _weighed(self, deviation: Deviation, call: Call | None, usage: Usage | None) -> Deviation | None:
        """A deviation that no line allows, as the claims and the limit make it. None for an unclaimed bypass."""
        cause = deviation.cause
        if cause in (causes.QUOTA_ESCAPE, causes.COMPUTE_ESCAPE):
            return self._escape(deviation)
        if cause.verdict == Verdict.BYPASSED:
            return self._bypass(deviation)
        may_be_limit = any(excuse.key == "limit" for excuse in deviation.excuses)
        if cause is causes.REFUSED and may_be_limit and call and usage and usage.is_over(call):
            return deviation._replace(
                cause=causes.REFUSAL_CODE, expected=describe.code(OUT_OF_MEMORY), advice="", excuses=()
            )
        if not self.has_memory_limit and any(e.key == "limit" and e.is_offered for e in deviation.excuses):
            if self._shows_a_limit():
                return deviation._replace(cause=causes.LIMIT_NOT_STATED, severity="warning", excuses=())
            return deviation._replace(cause=causes.OUT_OF_MEMORY) if cause is causes.REFUSED else deviation
        return deviation

    def _bypass(self, deviation: Deviation) -> Deviation | None:
        entry = catalogue().entry(deviation.entries[0])
        if entry.family not in self.claimed:
            return (
                Deviation(
                    causes.SIBLING,
                    "",
                    f"the hook has no wrapper for {entry.name}",
                    (entry.name,),
                    severity="warning",
                )
                if self.is_sibling(entry)
                else None
            )
        is_vital = self._manifest.claims or entry.capability in VITAL
        return deviation if is_vital else deviation._replace(severity="warning")

    def _escape(self, deviation: Deviation) -> Deviation:
        """Claims have no say here. But no call allocates the heap, and managed memory need not be on the device."""
        entry = catalogue().entry(deviation.entries[0])
        is_open = {"allocate", "launch"}.isdisjoint(
            (entry.capability, *entry.meaning.also)
        ) or entry.meaning.managed
        return deviation._replace(severity="warning") if is_open else deviation

    def accept(self, check: Check) -> Check:
        """A gap that the manifest accepts: by its family, or by the call that could not be answered."""
        detail = check.detail
        if detail is None or not detail.gap:
            return check
        names = {name for entry in (detail.gap, *detail.entries) for name in _names(catalogue().entry(entry))}
        reasons = (gap.reason for gap in self._manifest.accept if family_of(gap.family) in names)
        reason = next(reasons, None)
        return (
            check
            if reason is None
            else check._replace(detail=detail._replace(severity="", accepted=reason or "no reason given"))
        )


def _line(family: str, key: str, value: object) -> str:
    return f"{{family: {family}, {key}: {'true' if value is True else value}}}"


def manifest_line(excuses: Iterable[Excuse]) -> str:
    """What to offer for a deviation, if anything."""
    excuse = next((excuse for excuse in excuses if excuse.is_offered and excuse.key != "limit"), None)
    if excuse is None:
        return ""
    family, value = family_of(excuse.entry), excuse.value
    if excuse.key == "becomes" and family_of(str(value)) != family:
        value = family_of(str(value))
    return _line(family, excuse.key, value)
