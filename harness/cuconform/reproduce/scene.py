"""Running a failure again to find the lookup or call at fault, and all that came before it."""

from dataclasses import dataclass, replace

from cuconform.execute.process import execute
from cuconform.judge.attribute import Judge
from cuconform.judge.compare.answers import compare_lookup
from cuconform.judge.compare.routing import bypassed
from cuconform.judge.exchange import Exchange
from cuconform.layouts.trace import CallFlag, Owner
from cuconform.program.exact import Exact
from cuconform.program.recorded.pieces import Piece, Pieces
from cuconform.program.recorded.preludes import prelude, use_of
from cuconform.reproduce.failure import Failure
from cuconform.results.model import Detail, Verdict
from cuconform.scratch import scratch_folder
from cuconform.trace.events import events_of
from cuconform.trace.format import Call, Lookup
from cuconform.trace.recording import STANDIN, Origin, write_recording


@dataclass
class Scene:
    """The hooked run as far as the fault, which is in its last piece. `traced` has each call's exchange by its line."""

    failure: Failure
    pieces: list[Piece]
    traced: dict[int, Exchange]
    detail: Detail
    lookup: Lookup | None  # if the fault is in that, and no call is needed

    @property
    def least(self) -> list[int]:
        last = len(self.pieces) - 1
        return [*prelude([use_of(piece) for piece in self.pieces], range(last, last + 1)), last]


def _shows(lookup: Lookup, failure: Failure, judge: Judge) -> bool:
    found = (*compare_lookup(lookup, judge.process), *bypassed(lookup, judge.terms.hook))
    is_stuck = lookup.owner == Owner.PENDING and failure.check.verdict != Verdict.BYPASSED
    return is_stuck or failure.detail.cause in (difference.cause.name for difference in found)


def _at_fault(failure: Failure, judge: Judge) -> tuple[Call | Lookup, Detail] | None:
    wanted, subject = failure.detail, failure.check.subject
    events = (event for step in judge.process.outcome.trace.steps.values() for event in step.events)
    for event in events:
        if isinstance(event, Call):
            detail = judge.call(judge.exchanges[event])[1]
            if detail and detail.cause == wanted.cause and event.entry == (subject or event.entry):
                return (event.lookup, detail) if event.lookup and not event.hooked else (event, detail)
        elif (
            isinstance(event, Lookup)
            and subject.strip('"') in (event.entry, event.name)
            and event.route_name == failure.check.route
            and _shows(event, failure, judge)
        ):
            while event.via and _shows(event.via, failure, judge):  # it was put to the wrong resolver
                event = event.via
            return event, wanted
    return None


def scene_of(failure: Failure) -> Scene | None:
    """None if no one lookup or call is at fault."""
    control, hooked = map(execute, failure.jobs)
    judge = Judge(control.trace, hooked, failure.surveyed.terms, fills=failure.cell.case.fills)
    if (found := _at_fault(failure, judge)) is None:
        return None
    last, detail = found
    earlier = (e for step in hooked.trace.steps.values() for e in step.events if e.at < last.at)
    records = [e for e in earlier if isinstance(e, Lookup) or (isinstance(e, Call) and _is_beside(e, last))]
    exchanges = [judge.exchanges[call] for call in (*records, last) if isinstance(call, Call)]
    if isinstance(last, Call):
        records.append(replace(last, flags=last.flags | CallFlag.RETURNED, result=0, end=last.at + 1))
    else:  # it is the call that makes a process count
        records += [last, Call(last.at + 1, "", 0, None, 0, 0, 0, (), b"", b"", last.pid, last.pid)]
    records = [
        replace(record, pid=1, tid=1) if isinstance(record, Call) else _of_process(record)
        for record in records
    ]
    with scratch_folder() as folder:
        write_recording(folder / "scene", Origin("", "", STANDIN), events_of(lambda: records, whole=True))
        source, exact = (
            Pieces(folder / "scene", frozenset(failure.cell.driver.names), False, as_source=True),
            Exact(),
        )
        pieces = [piece.lowered(exact) for piece in source]
    lines = [piece.line for piece in pieces if piece.call]
    if len(lines) != len(exchanges) or not pieces:
        return None
    return Scene(
        failure,
        pieces,
        dict(zip(lines, exchanges, strict=True)),
        detail,
        None if isinstance(last, Call) else last,
    )


def _of_process(lookup: Lookup) -> Lookup:
    lookup.pid = 1  # calls refer to this very object
    return lookup


def _is_beside(call: Call, last: Call | Lookup) -> bool:
    return call.returned and isinstance(last, Call) and (call.pid, call.tid) == (last.pid, last.tid)
