"""The driver's private export tables, as a program used them, and the work that went through no public call."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from cuconform.api.catalogue import catalogue
from cuconform.api.names import library_of
from cuconform.layouts.trace import MarkKind, Route
from cuconform.trace.format import Call, Lookup, Mark, Record, unpack_blobs
from cuconform.trace.steps import EXIT, START
from cuconform.trace.values import has_nothing_to_do

_EFFECTS = ("allocate", "copy", "launch")


@dataclass
class _Span:
    """A step of the program's, or one call to the runtime. `effect` is what its name says that it does."""

    name: str
    effect: str
    until: int = 0
    done: set[str] = field(default_factory=set)


@dataclass
class Tables:
    """`sizes` is 0 for a table that does not start with its size; the slots of such a table are not observed."""

    sizes: dict[str, int] = field(default_factory=dict)
    askers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    slots: dict[str, Counter[tuple[str, int]]] = field(default_factory=lambda: defaultdict(Counter))
    blind_spots: Counter[tuple[str, str]] = field(default_factory=Counter)

    def close(self, span: _Span | None) -> None:
        if span and span.effect and span.effect not in span.done:
            self.blind_spots[span.name, span.effect] += 1


def _runtime_span(call: Call) -> _Span:
    """A call that failed or had no bytes to move does nothing, so it cannot have done it unseen."""
    capability, is_empty = catalogue().entry(call.entry).capability, has_nothing_to_do(call)
    return _Span(
        call.entry, capability if capability in _EFFECTS and not (call.result or is_empty) else "", call.end
    )


def observe_tables(records: Iterable[Record]) -> Tables:
    """A step whose name starts with an effect, such as "launch-gemm", is taken to have that effect."""
    tables, step = Tables(), _Span(START, "")
    inside: dict[int, _Span] = {}  # each thread's call to the runtime
    for record in records:
        if isinstance(record, Mark) and record.kind in (MarkKind.STEP, MarkKind.END):
            tables.close(step)
            effect = record.text.partition("-")[0]
            step = _Span(record.text or EXIT, effect if effect in _EFFECTS else "")
        elif isinstance(record, Lookup) and record.route == Route.SLOT:
            tables.sizes[record.name] = record.flags
        elif isinstance(record, Call) and record.lookup:
            if record.tid in inside and record.at >= inside[record.tid].until:
                tables.close(inside.pop(record.tid))
            spans = [step, *([inside[record.tid]] if record.tid in inside else [])]
            if record.lookup.route == Route.SLOT:
                where = step.name if len(spans) == 1 else f"{step.name}: {spans[1].name}"
                tables.slots[where][record.lookup.name, record.lookup.version] += 1
            elif library_of(record.entry) == "runtime":
                inside.setdefault(record.tid, _runtime_span(record))
            elif record.entry == "cuGetExportTable" and not record.result:
                for blob in unpack_blobs(record.inputs):
                    tables.askers[blob.data.hex()].add(
                        os.path.basename(record.lookup.caller) or "(the program)"
                    )
            else:
                capability = catalogue().entry(record.entry).capability
                for span in spans:
                    span.done.add("allocate" if capability == "host-memory" else capability)
    for span in (step, *inside.values()):
        tables.close(span)
    return tables
