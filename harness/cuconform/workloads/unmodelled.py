"""Saying in one line what a command asked of the stand-in that it has no model of."""

from collections.abc import Iterable

from cuconform.layouts.trace import MarkKind
from cuconform.trace.format import Mark, Record

_MOST_NAMED = 8


def what_was_missing(program: str, records: Iterable[Record], has_failed: bool) -> str:
    """The records are those of a run with Option.UNWATCHED."""
    names = list(dict.fromkeys(r.text for r in records if isinstance(r, Mark) and r.kind == MarkKind.FACT))
    if "cuGetExportTable" in names:
        outcome = "cannot run without a GPU" if has_failed else "went on without them"
        return f"the CUDA runtime needs the driver's private export tables, which the stand-in lacks: {program} {outcome}"
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return (
        f'the stand-in has no model of {", ".join(names[:_MOST_NAMED])}{more}, and answered "not supported"'
        if names
        else ""
    )
