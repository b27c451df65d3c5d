"""What led to a fault, in words: the situation, and the calls of all processes on one timeline."""

from collections.abc import Iterator
from itertools import groupby

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.judge import describe
from cuconform.judge.invariants.base import Listed, shown_in
from cuconform.judge.invariants.room import measure_in
from cuconform.judge.memory import requested_bytes
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MarkKind
from cuconform.program.text import value_text
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step
from cuconform.trace.values import Sort, inputs_of, number_at

MARK = "\N{BLACK RIGHT-POINTING TRIANGLE}"
_MOST_LINES, _MOST_EVENTS = 36, 1500
_MIB = 1 << 20
_OF_TIME = {"rest": "is idle for", "shift_calendar": "sees the system time move by"}


class _Teller:
    def __init__(self, listed: Listed | None) -> None:
        self.listed = listed
        self.threads: dict[int, list[int]] = {}  # by process, in the order in which they appear
        self.objects: dict[tuple[int, int | None], str] = {}
        self.first_use: dict[int, int] = {}  # by device

    def who(self, pid: int, tid: int = 0) -> str:
        threads = self.threads.setdefault(pid, [pid])
        threads += [tid] * (tid not in (0, *threads))
        thread = f", thread {threads.index(tid) + 1}" if tid not in (0, pid) else ""
        return f"process {list(self.threads).index(pid) + 1}{thread}"

    def _arguments(self, call: Call) -> Iterator[str]:
        given = inputs_of(call)
        for argument in layout_of(call.entry).arguments:
            value = given.get(argument.name)
            if value and (name := self.objects.get((call.pid, value.number))) and value.sort != Sort.NUMBER:
                yield name
            elif (
                value and value.sort == Sort.NUMBER and argument.name in ("dev", "device", "ordinal", "index")
            ):
                yield f"device {value.number}"
            elif (
                (place := given.get(f"&{argument.name}") or value)
                and place.sort == Sort.POINTER
                and not place.number
            ):
                yield f"{argument.name}=NULL"
        if size := requested_bytes(call):
            yield f"{size / _MIB:,.0f} MiB" if size >= _MIB else f"{size} bytes"

    def call(self, call: Call) -> str:
        text = f"{call.entry}({', '.join(self._arguments(call))})"
        if not call.returned:
            text += " never returns"
        elif call.result:
            is_drivers = any(below.result == call.result for below in call.children)
            text += f" = {describe.code(call.result, call.entry)}" + ", from the hook" * (
                call.hooked and not is_drivers
            )
        else:
            for path, kind in list(catalogue().entry(call.entry).meaning.creates.items())[:1]:
                name = self.objects[call.pid, number_at(call, path)] = f"{kind} {len(self.objects) + 1}"
                text += f" gives {name}"
        own = [below for below in call.children if below.result and below.entry != call.entry]
        text += "".join(f"; the hook's own {c.entry} = {describe.code(c.result, c.entry)}" for c in own[-1:])
        return text + ", past the hook" * (not call.hooked and bool(requested_bytes(call)))

    def mark(self, mark: Mark) -> tuple[str, str] | None:
        if mark.kind == MarkKind.KILLED:
            return self.who(mark.value), f"is killed inside {mark.text}" if mark.text else "ends"
        if not self.listed or mark.kind != MarkKind.VALUE:
            return None
        if measure := measure_in(mark, self.listed):
            held = measure.used - self.first_use.setdefault(measure.device, measure.used)
            return self.who(mark.pid), (
                f"[device {measure.device} holds {held // _MIB:+,} MiB since the start; "
                f"the hook would grant {measure.granted // _MIB:,} MiB more]"
            )
        played = self.listed.calls[shown_in(mark).label]
        verb = _OF_TIME.get(played.entry.name)
        return (self.who(mark.pid), f"{verb} {value_text(played.call.arguments[0])} s") if verb else None


def _is_telling(call: Call) -> bool:
    """Most calls only ask, or choose a context."""
    entry = catalogue().entry(call.entry)
    is_routine = entry.effect.only_reads and not entry.meaning.creates
    return bool(call.entry) and (
        not call.returned or (call.need != Need.MEASURE and (bool(call.result) or not is_routine))
    )


def timeline_of(step: Step, at: int, listed: Listed | None) -> tuple[str, ...]:
    """Up to the fault at this place in the trace, whose line is marked."""
    teller, rows = _Teller(listed), list[tuple[str, str]]()
    events = [event for event in step.events if isinstance(event, Call | Mark) and event.at <= at]
    for event in events[-_MOST_EVENTS:]:
        if isinstance(event, Mark):
            rows += filter(None, [teller.mark(event)])
        elif _is_telling(event) or (event is events[-1] and event.entry):
            rows.append((teller.who(event.pid, event.tid), teller.call(event)))
    counted = [(who, text, len(list(alike))) for (who, text), alike in groupby(rows)]
    width = max((len(who) for who, _ in rows), default=0)
    lines = [f"  {who:{width}}  {text}" + f" ({times} times)" * (times > 1) for who, text, times in counted]
    if len(lines) > _MOST_LINES:
        lines[4 : 5 - _MOST_LINES] = [f"  ... {len(lines) - _MOST_LINES + 1} lines left out"]
    return (*lines[:-1], *(MARK + line[1:] for line in lines[-1:]))
