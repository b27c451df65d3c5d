"""Calls, values and answers in words."""

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.names import library_of
from cuconform.api.profile import NO_STATUS, UNTOUCHED, Answer, Profile
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Owner, Route
from cuconform.trace.format import Call, Lookup
from cuconform.trace.steps import Step
from cuconform.trace.values import Sort, Value, inputs_of

_AROUND = 6  # calls shown on each side of a fault
_CODES = {"driver": "CUresult", "runtime": "cudaError_t", "nvml": "nvmlReturn_t"}
_OWNERS: dict[int, str] = {
    Owner.HOOK: "the hook's function",
    Owner.UNSEEN: "a real driver's function",
    Owner.UNTOUCHED: "the pointer untouched",
    Owner.PENDING: "no answer",
}
_SORTS = {Sort.UNREADABLE: "a bad pointer", Sort.PARAMETERS: "the parameters"}


def code(result: int, entry: str = "cuInit") -> str:
    name = catalogue().constant(_CODES[library_of(entry)], result)
    return f"{result} ({name})" if name else str(result)


def _value(value: Value, first_difference: int) -> str:
    if value.sort in _SORTS:
        return _SORTS[value.sort]
    if value.sort == Sort.TEXT:
        return repr(value.data)[1:]
    if value.sort == Sort.DIGEST:
        return f"{value.number} bytes with the hash {value.data[8:].hex()}"
    if value.sort == Sort.BYTES:
        at = first_difference
        return f"{len(value.data)} bytes, with {value.data[at : at + 8].hex()} at {at}"
    if value.sort == Sort.POINTER and not value.number:
        return "null"
    is_float = bool(value.type_name) and catalogue().type(value.type_name).kind == "float"
    return str(value.number) if value.sort in (Sort.NUMBER, Sort.ROOM) and not is_float else hex(value.number)


def values(one: Value, two: Value) -> tuple[str, str]:
    """Two values that differ. Buffers are shown from where they first do."""
    at = next((n for n, (a, b) in enumerate(zip(one.data, two.data, strict=False)) if a != b), 0)
    return _value(one, at), _value(two, at)


def call(made: Call) -> str:
    """Addresses differ from process to process, so they are left out and two runs' lines can be compared."""
    shown, given = [], inputs_of(made) if made.entry else {}
    for argument in layout_of(made.entry).arguments if made.entry else ():
        value = given.get(f"&{argument.name}") or given.get(argument.name)
        is_plain = value and (value.sort in (Sort.NUMBER, Sort.ROOM) or value.number <= 2)
        shown.append(f"{argument.name}={value.number if value and is_plain and value.data else '*'}")
    ending = f"= {made.result}" if made.returned else "never returned"
    return f"{made.entry or 'export table slot'}({', '.join(shown)}) {ending}"


def calls_around(step: Step | None, place: int, also: Call | None = None) -> tuple[tuple[str, ...], int]:
    """The step's calls near the one at this place, each followed by what reached the driver meanwhile; and the
    number of the line that has `also`.

    Of those that only measure the room, which differ between the runs, it has and counts none but `also`."""
    calls = [made for made in step.calls if made.need != Need.MEASURE or made is also] if step else []
    lines, number = [], 0
    for made in calls[max(place - _AROUND, 0) : place + _AROUND]:
        lines.append(call(made))
        number = len(lines) if made is also else number
        lines += [f"  driver: {call(child)}" for child in made.children[:_AROUND] if child.below]
    return tuple(lines), number


def question(lookup: Lookup) -> str:
    if lookup.via:
        return f'{lookup.via.entry}("{lookup.name}", version {lookup.version}, flags {lookup.flags})'
    if lookup.route <= Route.NOPLT:
        return f"linking to {lookup.name}"
    handle = {Route.DEFAULT: "RTLD_DEFAULT", Route.NEXT: "RTLD_NEXT"}.get(Route(lookup.route), "handle")
    return f'dlsym({handle}, "{lookup.name}")'


def _gives(lookup: Lookup, code: int, found: str, status: int | None) -> str:
    parts = (
        [str(code)] * bool(lookup.via) + [found] + [f"status {status}"] * (status not in (None, NO_STATUS))
    )
    return f"{question(lookup)} \N{RIGHTWARDS ARROW} {', '.join(parts)}"


def lookups_to(lookup: Lookup, profile: Profile) -> list[tuple[str, str]]:
    """The driver's answer and the one that was given: for the lookups that gave its resolver, and then for it."""
    before, after = lookup.status or (None, None)
    code, entry, pointer, status = 0, lookup.entry, "", None
    if lookup.via and lookup.via.entry in profile.resolvers:
        truth = profile.resolve(lookup.via.entry, lookup.name, lookup.version, lookup.flags)
        code, entry, pointer, status = truth.code, truth.entry, truth.pointer, lookup.status and truth.status
    right = f"the driver's {entry}" if entry else _OWNERS[Owner.UNTOUCHED] if pointer == UNTOUCHED else "null"
    given = (
        f"the driver's {lookup.given}" if lookup.owner == Owner.DRIVER else _OWNERS.get(lookup.owner, "null")
    )
    pair = (
        _gives(lookup, code, right, status),
        _gives(lookup, lookup.code, given, after if after != before else None),
    )
    return [*(lookups_to(lookup.via, profile) if lookup.via else ()), pair]


def answer(given: Answer, with_status: bool) -> str:
    pointer = {"": "a null pointer", UNTOUCHED: "the pointer untouched"}.get(given.pointer, "a function")
    status = "the status untouched" if given.status == NO_STATUS else f"status {given.status}"
    return (
        f"{code(given.code)}, {pointer} and {status}" if with_status else f"{code(given.code)} and {pointer}"
    )
