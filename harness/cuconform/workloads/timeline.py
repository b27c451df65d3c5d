"""A trace's calls as a timeline in the Trace Event format, which Perfetto opens."""

import json
from collections.abc import Iterable
from pathlib import Path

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


def write_timeline(path: Path, records: Iterable[Record]) -> None:
    """Written as a stream. A call that went straight to the driver is shown once."""
    direct: dict[int, int] = {}  # for each thread, its latest call that no hook was in
    try:
        with path.open("w") as file:
            file.write(
                '{"traceEvents":[\n{"name":"process_labels","ph":"M","pid":0,"args":{"labels":"cuconform"}}'
            )
            for call in records:
                if not isinstance(call, Call) or (call.below and direct.get(call.tid) == call.parent):
                    continue
                if call.lookup and call.lookup.owner == Owner.DRIVER and call.entry[2:3].isupper():
                    direct[call.tid] = call.at
                file.write(",\n" + json.dumps(_event(call), separators=(",", ":")))
            file.write("\n]}\n")
    except OSError as error:
        raise CannotJudge(f"{path}: cannot write: {error.strerror}") from error
