"""A recording's calls as lines of text, with the runtime's registrations tied to the driver calls that use them."""

from collections.abc import Iterable, Iterator

from cuconform.api.layout import layout_of
from cuconform.api.meaning import Role
from cuconform.trace.recording import Called, Event, Stepped

_REGISTRATIONS = ("__cudaRegisterFunction", "__cudaRegisterVar")


def _name(call: Called) -> str:
    words = [argument.word for argument in layout_of(call.entry).arguments if argument.role == Role.TEXT]
    texts = (blob.data.partition(b"\0")[0] for blob in call.inputs if blob.word in words)
    return next(texts, b"").decode("utf-8", "backslashreplace")


def list_calls(events: Iterable[Event]) -> Iterator[str]:
    """Each line starts with its number in the file. Calls that a runtime function made are indented under it."""
    registered: dict[str, str] = {}
    for line, event in enumerate(events, start=2):
        if isinstance(event, Stepped):
            yield f"{line:>7} step {event.name}"
        elif isinstance(event, Called):
            name = _name(event)
            tie = registered.get(name, "")
            if event.entry in _REGISTRATIONS:
                registered[name], tie = f"  <- {event.entry}, line {line}", ""
            result = "" if event.entry.startswith("__cuda") else f" = {event.result}"
            yield f"{line:>7} {'  ' * bool(event.within)}{event.entry}{f'({name})' if name else ''}{result}{tie}"
