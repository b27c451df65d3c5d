"""Recording a program, and saying what of it is not in the recording or cannot be played."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from cuconform.api.names import library_of
from cuconform.build.driver import Driver
from cuconform.program.recorded.pieces import Pieces
from cuconform.trace.format import Call, Record


def unrecorded(records: Iterable[Record]) -> Iterator[str]:
    missed: Counter[tuple[str, str]] = Counter()
    for call in (record for record in records if isinstance(record, Call)):
        if call.below and not call.parent:
            missed[call.entry, "it was called through an address that no lookup gave"] += 1
        elif not (call.below or call.returned) and library_of(call.entry) != "runtime":
            missed[call.entry, "it never returned"] += 1
    for (entry, reason), count in missed.items():
        yield f"not recorded: {entry}{_times(count)}: {reason}"


def unplayable(recording: Path, driver: Driver) -> Iterator[str]:
    """On a GPU. Each function is named once for each reason, with its first line."""
    lines: dict[tuple[str, str], list[int]] = {}
    for piece in Pieces(recording, frozenset(driver.names), live=True):
        if piece.call and piece.flaw:
            lines.setdefault((piece.call.entry, piece.flaw), []).append(piece.line)
    for (entry, flaw), found in lines.items():
        yield f"line {found[0]}: a GPU cannot replay {entry}{_times(len(found))}: {flaw}"


def _times(count: int) -> str:
    return f" ({count} calls)" if count > 1 else ""
