"""Judging lookups: is the answer the driver's, and whose address did the program get?"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import same_signature
from cuconform.api.names import family_of
from cuconform.api.profile import NO_STATUS, UNTOUCHED, Answer, Profile
from cuconform.judge import describe
from cuconform.judge.rules import Rules
from cuconform.layouts.trace import Owner, Route
from cuconform.results.model import Detail, Severity, Verdict
from cuconform.trace.format import Lookup

Judgement = tuple[Verdict, Detail | None]
PASSED: Judgement = (Verdict.PASS, None)
_POINTERS: dict[int, str] = {Owner.NOBODY: "", Owner.STILL_NULL: "", Owner.UNTOUCHED: UNTOUCHED}


def wrong_answer(lookup: Lookup, profile: Profile, replaces: bool = False) -> Detail | None:
    """How a lookup's answer differs from this driver's, whoever owns the address."""
    if lookup.via:
        return _wrong_resolution(lookup, lookup.via, profile)
    if not lookup.name.startswith("cu") or lookup.name.startswith("cuda"):
        return None
    found, exists = lookup.owner != Owner.NOBODY, lookup.name in profile.entry_points
    if found == exists or (not found and lookup.route in (Route.DEFAULT, Route.NEXT) and not replaces):
        return None  # whether a global lookup sees the driver depends on how it was opened
    if exists:
        return not_found(lookup, replaces)
    expected, names = f"{describe.question(lookup)} finds nothing on this driver", (lookup.name,)
    if lookup.route == Route.DLSYM and not replaces:
        return Detail("offers-absent", "error", expected, "it finds the hook's function", names)
    return Detail("export-visible", "warning", expected, "it finds the hook's export", names)


def not_found(lookup: Lookup, replaces: bool) -> Detail:
    cause = "export-missing" if replaces else "hides-present"
    return Detail(cause, "error", f"{describe.question(lookup)} finds it", "it finds nothing", (lookup.name,))


def _wrong_resolution(lookup: Lookup, via: Lookup, profile: Profile) -> Detail | None:
    if via.entry not in profile.resolvers:
        return None  # the fault is in having offered that resolver
    truth = profile.resolve(via.entry, lookup.name, lookup.version, lookup.flags)
    before, after = lookup.status or (0, 0)
    pointer = _POINTERS.get(lookup.owner, "address")
    found, exists = pointer == "address" and not lookup.code, truth.pointer not in ("", UNTOUCHED)
    # A variable that already held what the driver would write cannot show whether it was written.
    status_holds = lookup.status is None or after == (before if truth.status == NO_STATUS else truth.status)
    pointer_holds = exists or pointer == truth.pointer or lookup.owner == Owner.STILL_NULL
    if found == exists and lookup.code == truth.code and status_holds and pointer_holds:
        return None
    severity: Severity = "error"
    if found and not exists:
        cause = "out-of-range" if lookup.name in profile.names and lookup.name else "offers-absent"
    elif exists and not found:
        cause = "hides-present"
    else:
        cause = "resolver-status"
        severity = "warning" if lookup.code == truth.code and status_holds else "error"
    got, with_status = (
        Answer(lookup.code, pointer, NO_STATUS if after == before else after),
        bool(lookup.status),
    )
    expected, actual = (
        f"gives {describe.answer(truth, with_status)}",
        f"it gives {describe.answer(got, with_status)}",
    )
    if found and not exists:
        expected, actual = f"finds nothing, {_why_absent(lookup, via, profile)}", "it finds a function"
    names = (truth.entry or lookup.name or via.entry, via.entry)
    return Detail(cause, severity, f"{describe.question(lookup)} {expected}", actual, names)


def _why_absent(lookup: Lookup, via: Lookup, profile: Profile) -> str:
    if profile.resolve(via.entry, lookup.name, profile.api_version, lookup.flags).entry:
        is_above = lookup.version > profile.api_version
        return f"as the driver is of version {profile.api_version}" if is_above else "as that form is newer"
    if family_of(lookup.name) != lookup.name:
        return "as the resolver takes no suffixes"
    return "as this driver has no such function"


def judge_ownership(lookup: Lookup, rules: Rules) -> Judgement:
    """The verdict on an address alone. One of the hook's passes here; its calls are judged when made."""
    if lookup.owner == Owner.UNSEEN:
        return Verdict.INCONCLUSIVE, Detail(
            "unseen", "warning", "", "a real driver's own address", (lookup.entry,)
        )
    if lookup.owner != Owner.DRIVER:
        return PASSED
    entry = catalogue().entry(lookup.entry)
    if lookup.given != entry.name:
        return wrong_entry(entry, lookup.given, lookup, shared=True)
    if entry.family not in rules.claimed:
        return Verdict.UNCLAIMED, _sibling(entry.name) if rules.is_sibling(entry) else None
    cause, culprit = _bypass_cause(entry, lookup, rules)
    is_minor = cause == "rtld-next" or catalogue().is_narrow(entry)
    severity = "warning" if is_minor else rules.bypass_severity(entry)
    names = (entry.name, culprit) if culprit and culprit != entry.name else (entry.name,)
    return Verdict.BYPASSED, _bypass(cause, severity, names)


@lru_cache(maxsize=4096)
def _sibling(name: str) -> Detail:
    return Detail("sibling", "warning", entries=(name,))


@lru_cache(maxsize=16384)
def _bypass(cause: str, severity: Severity, names: tuple[str, ...]) -> Detail:
    return Detail(cause, severity, "the hook's address", "the driver's own", names)


def _bypass_cause(entry: Entry, lookup: Lookup, rules: Rules) -> tuple[str, str]:
    """The cause, and the function at fault where that is another."""
    if entry.name not in rules.intercepted:
        if catalogue().is_narrow(entry):
            return "legacy-missed", ""
        if entry.capability == "resolve" and entry.library == "driver":
            return "resolver-unhooked", ""
        if entry.family not in rules.touched:
            return "claim-untouched", ""
        has_plain = entry.per_thread and entry.name[:-5] in rules.intercepted
        return ("per-thread-missed" if has_plain else "version-missed"), ""
    if lookup.via and lookup.via.owner == Owner.DRIVER:
        # The program had the driver's own resolver, so the fault lies in how it came by that.
        cause, culprit = _bypass_cause(catalogue().entry(lookup.via.entry), lookup.via, rules)
        return cause, culprit or lookup.via.entry
    if lookup.via:
        return ("resolver-self" if entry.capability == "resolve" else "resolver-missed"), ""
    if lookup.route == Route.DLSYM or (lookup.route == Route.DEFAULT and rules.exports(entry.name)):
        return "dlsym-missed", "dlsym"
    return ("rtld-next" if lookup.route == Route.NEXT and rules.exports(entry.name) else "not-exported"), ""


def wrong_entry(entry: Entry, reached: str, lookup: Lookup, shared: bool) -> Judgement:
    """`shared` says that the address is another entry point's, rather than a wrapper that forwards amiss."""
    other = catalogue().entry(reached)
    severity: Severity = "error"
    if other.family == entry.family and other.per_thread != entry.per_thread:
        cause = "flag-ignored" if shared and lookup.via else "stream-lost"
    elif other.family == entry.family and same_signature(entry, other):
        cause, severity = "twin-version", "warning"
    else:
        cause = "wrong-version"
    expected = f"{describe.question(lookup)} leads to {entry.name}"
    allow = f"{{family: {entry.family}, becomes: {reached}}}" if cause == "twin-version" else ""
    return Verdict.WRONG_ENTRY, Detail(
        cause, severity, expected, f"it leads to {reached}", (entry.name,), allow
    )


class NamedAddresses:
    """The hook's addresses in one process, each with the names under which the loader gave it."""

    def __init__(self, events: Iterable[object]) -> None:
        self.names: dict[int, set[str]] = defaultdict(set)
        for event in events:
            if isinstance(event, Lookup) and event.via is None and event.owner == Owner.HOOK and event.entry:
                self.names[event.target].add(event.entry)

    def mistake(self, lookup: Lookup) -> Judgement | None:
        """A lookup that gave the address which the hook exports for a member with another signature."""
        names = self.names.get(lookup.target)
        if not names or lookup.entry in names or lookup.owner != Owner.HOOK:
            return None
        entry = catalogue().entry(lookup.entry)
        for other in map(catalogue().entry, sorted(names)):
            if other.family == entry.family and not same_signature(entry, other):
                return wrong_entry(entry, other.name, lookup, shared=True)
        return None

    def wrong_resolver(self, lookup: Lookup) -> Judgement | None:
        """No call of a resolver shows below, so it is told by its address. Its answers are then no news."""
        if lookup.name == "cuGetProcAddress" and lookup.entry and (found := self.mistake(lookup)):
            return found
        return self.wrong_resolver(lookup.via) if lookup.via and lookup.via.via else None
