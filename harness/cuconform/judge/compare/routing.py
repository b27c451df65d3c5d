"""Where control went: past the hook, or to another entry point. The lookup says why."""

from collections.abc import Iterator

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import same_signature
from cuconform.api.names import RESOLVERS, plain_form
from cuconform.judge import causes, describe
from cuconform.judge.causes import Cause
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation, Excuse
from cuconform.judge.differences import is_equivalent
from cuconform.judge.exchange import Exchange
from cuconform.judge.interception import Interception
from cuconform.layouts.trace import Owner, Route
from cuconform.results.model import Addresses
from cuconform.trace.format import Lookup

_BYPASS = ("the hook's address", "the driver's own")


def bypassed_call(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    lookup = exchange.call.lookup
    if lookup and lookup.owner == Owner.HOOK:
        yield Deviation(causes.HOOKED_LATE, *_BYPASS, (exchange.entry.name,))
    elif lookup:
        yield from bypassed(lookup, process.hook)


def bypassed(lookup: Lookup, hook: Interception) -> Iterator[Deviation]:
    """For an address alone. One of the hook's is judged by the calls that are made through it."""
    entry = catalogue().entry(lookup.entry)
    if lookup.owner == Owner.UNSEEN:
        yield Deviation(causes.UNSEEN, "", "a real driver's own address", (entry.name,), severity="warning")
    elif lookup.owner == Owner.DRIVER and lookup.given != entry.name:
        yield _wrong_entry(entry, lookup.given, lookup, is_shared=True)
    elif lookup.owner == Owner.DRIVER:
        cause, culprit = _why_bypassed(entry, lookup, hook)
        is_minor = cause is causes.RTLD_NEXT or catalogue().is_narrow(entry)
        names = tuple(dict.fromkeys(filter(None, (entry.name, culprit))))
        yield Deviation(
            cause,
            *_BYPASS,
            names,
            severity="warning" if is_minor else "error",
            addresses=addresses_of(lookup),
        )


def _why_bypassed(entry: Entry, lookup: Lookup, hook: Interception) -> tuple[Cause, str]:
    """The cause, and the function at fault where that is another."""
    if entry.name not in hook.routes:
        return _why_unwrapped(entry, hook), ""
    if lookup.via and lookup.via.owner == Owner.DRIVER:
        # The program had the driver's own resolver, so the fault lies in how it came by that.
        cause, culprit = _why_bypassed(catalogue().entry(lookup.via.entry), lookup.via, hook)
        return cause, culprit or lookup.via.entry
    if lookup.via:
        return (causes.RESOLVER_SELF if entry.capability == "resolve" else causes.RESOLVER_MISSED), ""
    return _why_the_loader_missed(lookup.route, hook.routes[entry.name])


def _why_unwrapped(entry: Entry, hook: Interception) -> Cause:
    if catalogue().is_narrow(entry):
        return causes.LEGACY_MISSED
    if entry.capability == "resolve" and entry.library == "driver":
        return causes.RESOLVER_UNHOOKED
    if entry.family not in hook.families:
        return causes.CLAIM_UNTOUCHED
    return causes.PER_THREAD_MISSED if plain_form(entry.name) in hook.routes else causes.VERSION_MISSED


def _why_the_loader_missed(route: int, hooked_routes: set[int]) -> tuple[Cause, str]:
    is_exported = Route.NOPLT in hooked_routes
    if route == Route.DLSYM and route in hooked_routes:
        return causes.NAME_MISSED, "dlopen"
    if route == Route.DLSYM or (route == Route.DEFAULT and is_exported):
        return causes.DLSYM_MISSED, "dlsym"
    return (causes.RTLD_NEXT if route == Route.NEXT and is_exported else causes.NOT_EXPORTED), ""


def addresses_of(lookup: Lookup) -> Addresses:
    """The resolver that answered, and the wrapper that it gave."""
    return Addresses(tuple(filter(None, (lookup.via.wrapper if lookup.via else None, lookup.wrapper))))


def _wrong_entry(entry: Entry, reached: str, lookup: Lookup, is_shared: bool) -> Deviation:
    """`is_shared` says that the address is another entry point's, rather than a wrapper that forwards amiss."""
    other, cause = catalogue().entry(reached), causes.WRONG_VERSION
    if plain_form(other.name) == plain_form(entry.name):
        cause = causes.FLAG_IGNORED if is_shared and lookup.via else causes.STREAM_LOST
    elif (other.family, other.per_thread) == (entry.family, entry.per_thread) and same_signature(
        entry, other
    ):
        cause = causes.TWIN_VERSION
    is_minor = cause is causes.TWIN_VERSION
    return Deviation(
        cause,
        f"{describe.question(lookup)} leads to {entry.name}",
        f"it leads to {reached}",
        (entry.name,),
        (Excuse(entry.name, "becomes", reached, is_offered=is_minor),),
        "warning" if is_minor else "error",
        reached=reached,
        addresses=addresses_of(lookup),
    )


def other_entry_point(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call, below, lookup = exchange.call, exchange.below, exchange.call.lookup
    if lookup and below and not is_equivalent(call, below):
        is_shared = Route.RESOLVER not in process.hook.routes.get(call.entry, ())
        yield _wrong_entry(exchange.entry, below.entry, lookup, is_shared)
    elif lookup and not below:
        yield from borrowed_address(lookup, process)


def borrowed_address(lookup: Lookup, process: Process) -> Iterator[Deviation]:
    """A lookup that gave the address which the hook exports for a member with another signature."""
    surveyed = {
        name for name in RESOLVERS if lookup.wrapper and process.hook.wrappers.get(name) == lookup.wrapper
    }
    names, entry = process.named_addresses.get(lookup.target, surveyed), catalogue().entry(lookup.entry)
    for other in map(
        catalogue().entry, sorted(names) if lookup.owner == Owner.HOOK and entry.name not in names else ()
    ):
        if other.family == entry.family and not same_signature(entry, other):
            yield _wrong_entry(entry, other.name, lookup, is_shared=True)._replace(excuses=())
