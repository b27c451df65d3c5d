"""Calls, values and answers in words."""

from cuconform.api.catalogue import Type, catalogue
from cuconform.api.layout import layout_of
from cuconform.api.names import library_of
from cuconform.api.profile import NO_STATUS, UNTOUCHED, Answer
from cuconform.layouts.trace import Route
from cuconform.trace.format import Call, Lookup
from cuconform.trace.steps import Step

_AROUND = 6  # calls shown on each side of a fault


def code(result: int, entry: str = "cuInit") -> str:
    name = catalogue().constant("CUresult", result) if library_of(entry) == "driver" else ""
    return f"{result} ({name})" if name else str(result)


def buffers(one: bytes, two: bytes) -> tuple[str, str]:
    """Two runs of bytes, from where they first differ."""
    at = next((n for n, (a, b) in enumerate(zip(one, two, strict=False)) if a != b), 0)
    first, second = (f"{len(data)} bytes, with {data[at : at + 8].hex()} at {at}" for data in (one, two))
    return first, second


def values(ctype: Type, one: bytes, two: bytes) -> tuple[str, str]:
    if len(one) > 8:
        return buffers(one, two)
    shown = str if ctype.kind in ("int", "size", "enum", "device") else hex
    return shown(int.from_bytes(one, "little")), shown(int.from_bytes(two, "little"))


def call(made: Call) -> str:
    """Addresses differ from process to process, so they are left out and two runs' lines can be compared."""
    shown = []
    for argument in layout_of(made.entry).arguments if made.entry else ():
        word, kind = made.words[argument.word] % (1 << 8 * min(argument.type.size, 8)), argument.type.kind
        is_plain = kind in ("int", "size", "enum", "device") or (word <= 2 and kind != "struct")
        shown.append(f"{argument.param.name}={word if is_plain else '*'}")
    ending = f"= {made.result}" if made.returned else "never returned"
    return f"{made.entry or 'export table slot'}({', '.join(shown)}) {ending}"


def calls_around(step: Step | None, place: int) -> tuple[str, ...]:
    """The step's calls near the one at this place, each followed by what reached the driver meanwhile."""
    lines = []
    for made in step.calls[max(place - _AROUND, 0) : place + _AROUND] if step else ():
        lines.append(call(made))
        lines += [f"  driver: {call(child)}" for child in made.children[:_AROUND] if child.below]
    return tuple(lines)


def question(lookup: Lookup) -> str:
    if lookup.via:
        return f'{lookup.via.entry}("{lookup.name}", version {lookup.version}, flags {lookup.flags})'
    if lookup.route <= Route.NOPLT:
        return f"linking to {lookup.name}"
    handle = {Route.DEFAULT: "RTLD_DEFAULT", Route.NEXT: "RTLD_NEXT"}.get(Route(lookup.route), "handle")
    return f'dlsym({handle}, "{lookup.name}")'


def answer(given: Answer, with_status: bool) -> str:
    pointer = {"": "a null pointer", UNTOUCHED: "the pointer untouched"}.get(given.pointer, "a function")
    status = "the status untouched" if given.status == NO_STATUS else f"status {given.status}"
    return (
        f"{code(given.code)}, {pointer} and {status}" if with_status else f"{code(given.code)} and {pointer}"
    )
