"""A recording's calls as lines of text, with the runtime's registrations tied to the driver calls that use them."""

from collections.abc import Iterable, Iterator

from cuconform.trace.events import UNSEEN, Began, Called, Event, Start, Stepped

_REGISTRATIONS = ("__cudaRegisterFunction", "__cudaRegisterVar")
_STARTS = {
    Start.THREAD: "starts beside",
    Start.FORKED: "is forked from",
    Start.AFRESH: "starts afresh, after",
}


def list_calls(events: Iterable[Event]) -> Iterator[str]:
    """Each line starts with its number in the file. Calls that a runtime function made are indented under it.

    Every thread but the first has its number."""
    registered: dict[str, str] = {}
    threads = 1
    for line, event in enumerate(events, start=2):
        if isinstance(event, Stepped):
            yield f"{line:>7} step {event.name}"
        elif isinstance(event, Began):
            yield f"{line:>7} [{threads}] {_STARTS[event.start]} [{event.by}]"
            threads += 1
        elif isinstance(event, Called):
            name = event.text.decode("utf-8", "backslashreplace")
            tie = registered.get(name, "")
            if event.entry in _REGISTRATIONS:
                registered[name], tie = f"  <- {event.entry}, line {line}", ""
            tie = (
                "  <- added, to find again what the program got in another way"
                if event.within == UNSEEN
                else tie
            )
            result = "" if event.entry.startswith("__cuda") else f" = {event.result}"
            thread = f"[{event.thread}] " if event.thread else ""
            yield f"{line:>7} {thread}{'  ' * bool(event.within)}{event.entry}{f'({name})' if name else ''}{result}{tie}"
