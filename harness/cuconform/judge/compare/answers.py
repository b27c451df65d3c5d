"""Whether a lookup's answer is the driver's, whoever owns the address."""

from collections.abc import Iterator

from cuconform.api.names import RESOLVERS, family_of, library_of
from cuconform.api.profile import NO_STATUS, UNTOUCHED, Answer, Profile
from cuconform.judge import causes, describe
from cuconform.judge.compare.process import Process
from cuconform.judge.compare.routing import addresses_of, borrowed_address
from cuconform.judge.deviation import Deviation
from cuconform.judge.interception import Interception
from cuconform.layouts.trace import Owner, Route
from cuconform.trace.format import NOBODY, PENDING, Lookup

_POINTERS: dict[int, str] = {Owner.NOBODY: "", Owner.STILL_NULL: "", Owner.UNTOUCHED: UNTOUCHED}
_NO_FUNCTION = frozenset(("", UNTOUCHED))
_FOUR_ARGUMENTS = (
    "The program got this resolver by asking the hook for cuGetProcAddress. The hook may have given it the "
    "four-argument form, which has no status"
)
_NULL_SUCCESS = (
    "The hook asks the real resolver, but cuGetProcAddress_v2 returns CUDA_SUCCESS with a null pointer when it finds "
    "nothing. Give your wrapper only if that pointer is not null."
)


def compare_lookup(lookup: Lookup, process: Process) -> list[Deviation]:
    if lookup.is_plain:
        return []
    if wrong := wrong_answer(lookup, process.hook):
        return [wrong._replace(addresses=addresses_of(lookup)), *_wrong_resolver(lookup, process)]
    return list(borrowed_address(lookup, process)) if lookup.entry in RESOLVERS else []


def is_plain_answer(lookup: Lookup, hook: Interception) -> bool:
    """Whether `compare_lookup` finds nothing in a resolver's answer, in whichever process it is given."""
    return lookup.owner != PENDING and lookup.entry not in RESOLVERS and not wrong_answer(lookup, hook)


def _wrong_resolver(lookup: Lookup, process: Process) -> Iterator[Deviation]:
    """No call of a resolver shows below, so the wrong one is told by its address. It explains its wrong answers."""
    if lookup.name == "cuGetProcAddress" and lookup.entry:
        yield from borrowed_address(lookup, process)
    if lookup.via and lookup.via.via:
        yield from _wrong_resolver(lookup.via, process)


def wrong_answer(lookup: Lookup, hook: Interception) -> Deviation | None:
    if lookup.via:
        return _wrong_resolution(lookup, lookup.via, hook.profile)
    library = library_of(lookup.name)
    exists = lookup.name in (hook.nvml if library == "nvml" else hook.profile.entry_points)
    if library == "runtime" or exists == (lookup.owner != NOBODY):
        return None
    replaces = library in hook.replaced
    if not exists:
        return _offered(lookup, replaces)
    # Whether a global lookup sees the driver depends on how it was opened.
    return (
        not_found(lookup, replaces) if replaces or lookup.route not in (Route.DEFAULT, Route.NEXT) else None
    )


def _offered(lookup: Lookup, replaces: bool) -> Deviation:
    expected, names = f"{describe.question(lookup)} finds nothing on this driver", (lookup.name,)
    if lookup.route == Route.DLSYM and not replaces:
        return Deviation(causes.OFFERS_ABSENT, expected, "it finds the hook's function", names)
    return Deviation(causes.EXPORT_VISIBLE, expected, "it finds the hook's export", names, severity="warning")


def not_found(lookup: Lookup, replaces: bool) -> Deviation:
    cause = causes.EXPORT_MISSING if replaces else causes.HIDES_PRESENT
    return Deviation(cause, f"{describe.question(lookup)} finds it", "it finds nothing", (lookup.name,))


def _finds(answer: Answer) -> bool:
    return not answer.code and answer.pointer not in _NO_FUNCTION


def _wrong_resolution(lookup: Lookup, via: Lookup, profile: Profile) -> Deviation | None:
    if via.entry not in profile.resolvers:
        return None  # the fault is in having offered that resolver
    truth = profile.resolve(via.entry, lookup.name, lookup.version, lookup.flags)
    before, after = lookup.status or (0, 0)
    pointer = _POINTERS.get(lookup.owner, "address")
    # A variable that already held what the driver would write cannot show whether it was written.
    status_holds = lookup.status is None or after == (before if truth.status == NO_STATUS else truth.status)
    is_reported = lookup.code == truth.code and status_holds
    if is_reported and (
        pointer == "address"
        if _finds(truth)
        else pointer == truth.pointer or lookup.owner == Owner.STILL_NULL
    ):
        return None
    got = Answer(lookup.code, pointer, NO_STATUS if after == before else after)
    return _resolved_amiss(lookup, via, profile, (truth, got), is_reported)


def _resolved_amiss(
    lookup: Lookup, via: Lookup, profile: Profile, answers: tuple[Answer, Answer], is_reported: bool
) -> Deviation:
    truth, got = answers
    question, names = describe.question(lookup), (truth.entry or lookup.name or via.entry, via.entry)
    found, exists = _finds(got), _finds(truth)
    if found and not exists:
        return _invented(lookup, via, profile, answers)._replace(entries=names)
    expected, actual = (describe.answer(answer, bool(lookup.status)) for answer in answers)
    cause = causes.RESOLVER_STATUS if found == exists else causes.HIDES_PRESENT
    deviation = Deviation(cause, f"{question} gives {expected}", f"it gives {actual}", names)
    if via.via and via.owner == Owner.HOOK and got.status == NO_STATUS != truth.status:
        deviation = deviation._replace(actual=f"{deviation.actual}. {_FOUR_ARGUMENTS}")
    return deviation._replace(severity="warning") if found == exists and is_reported else deviation


def _invented(lookup: Lookup, via: Lookup, profile: Profile, answers: tuple[Answer, Answer]) -> Deviation:
    truth, got = answers
    cause = causes.OUT_OF_RANGE if lookup.name and lookup.name in profile.names else causes.OFFERS_ABSENT
    expected = f"{describe.question(lookup)} finds nothing, {_why_absent(lookup, via, profile)}"
    # Only the real resolver can have written that status.
    has_asked = not truth.code and got.status == truth.status != NO_STATUS
    return Deviation(cause, expected, "it finds a function", (), advice=_NULL_SUCCESS * has_asked)


def _why_absent(lookup: Lookup, via: Lookup, profile: Profile) -> str:
    if profile.resolve(via.entry, lookup.name, profile.api_version, lookup.flags).entry:
        is_above = lookup.version > profile.api_version
        return f"as the driver is of version {profile.api_version}" if is_above else "as that form is newer"
    if family_of(lookup.name) != lookup.name:
        return "as the resolver takes no suffixes"
    return "as this driver has no such function"
