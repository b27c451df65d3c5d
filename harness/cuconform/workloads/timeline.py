"""A trace's calls as a timeline in the Trace Event format, which Perfetto opens."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from cuconform.api.names import family_of
from cuconform.errors import CannotJudge
from cuconform.layouts.trace import Owner
from cuconform.trace.format import Call, Record


def _event(call: Call) -> dict[str, object]:
    start, end = call.times
    side = (
        "driver" if call.below else "hook" if call.lookup and call.lookup.owner == Owner.HOOK else "program"
    )
    return {
        "name": call.entry,
        "cat": side,
        "ph": "X",
        "ts": start / 1000,
        "dur": max(end - start, 0) / 1000,
        "pid": call.pid,
        "tid": call.tid,
        "args": {"result": call.result, "route": call.lookup.route_name if call.lookup else ""},
    }


def _each_once(records: Iterable[Record]) -> Iterator[Call]:
    """Without the call below that a call above was passed on as. A hook's other calls are calls of their own."""
    awaited: dict[int, list[Call]] = defaultdict(
        list
    )  # each thread's open calls that have not been passed on
    for call in (record for record in records if isinstance(record, Call)):
        inside = awaited[call.tid]
        while inside and inside[-1].returned and inside[-1].end <= call.at:
            inside.pop()
        if not call.below:
            inside.append(call)
        elif inside and inside[-1].at == call.parent and family_of(inside[-1].entry) == family_of(call.entry):
            inside.pop()
            continue
        yield call


def write_timeline(path: Path, records: Iterable[Record]) -> None:
    """Written as a stream."""
    try:
        with path.open("w") as file:
            file.write(
                '{"traceEvents":[\n{"name":"process_labels","ph":"M","pid":0,"args":{"labels":"cuconform"}}'
            )
            for call in _each_once(records):
                file.write(",\n" + json.dumps(_event(call), separators=(",", ":")))
            file.write("\n]}\n")
    except OSError as error:
        raise CannotJudge(f"{path}: cannot write: {error.strerror}") from error
