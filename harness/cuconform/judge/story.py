"""What led to a fault, in words: the situation, and the calls of all processes on one timeline."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Effect
from cuconform.api.names import SET_CONTEXT, family_of, library_of
from cuconform.judge import describe
from cuconform.judge.invariants.base import Listed, shown_in
from cuconform.judge.invariants.room import measure_in
from cuconform.judge.memory import requested_bytes
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MarkKind
from cuconform.program.lower import OF_WORK
from cuconform.program.text import call_text, value_text
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step
from cuconform.trace.values import Sort, inputs_of, number_at

MARK = "\N{BLACK RIGHT-POINTING TRIANGLE}"
_MOST_LINES, _MOST_EVENTS, _MOST_OWN = 48, 1500, 4
_MIB, _LONGEST = 1 << 20, 160
_ON_DEVICE = 1  # a location's type
_ENDINGS = {"kill": "is killed", "quit": "exits"}
_OF_TIME = {"rest": "is idle for", "shift_calendar": "sees the system time move by"}


class _Row(NamedTuple):
    """One that `is_aside` has little bearing on a count of memory."""

    who: str
    text: str
    is_aside: bool = False


class _Teller:
    def __init__(self, listed: Listed | None) -> None:
        self.listed, self.count = listed, 0
        self.threads: dict[int, list[int]] = {}  # by process, in the order in which they appear
        self.objects: dict[tuple[int, int | None], str] = {}
        self.first_use: dict[int, int] = {}  # by device
        self.shown: dict[int, tuple[int, int]] = {}  # what each was last said to hold, and the hook to grant
        self.reused: dict[int, str] = {}  # by process, whose address its measure has got
        self.unfreed = defaultdict[tuple[int, int | None], list[str]](list)  # by process and address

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
            elif value and value.sort == Sort.ADDRESS and catalogue().entry(call.entry).capability == "free":
                yield "an address at which no allocation here starts" if value.number else "0"
        for shape, paths in catalogue().entry(call.entry).meaning.size.items():
            if shape != "bytes":
                yield from (f"{path.rpartition('.')[2]}={number_at(call, path) or 0}" for path in paths)
            elif size := requested_bytes(call):
                yield f"{size:,} bytes" if size % _MIB else f"{size // _MIB:,} MiB"
        for path, value in given.items():
            location, is_within, rest = path.partition("location.")
            if (
                is_within
                and rest.endswith("id")
                and number_at(call, f"{location}location.type") == _ON_DEVICE
            ):
                yield f"on device {value.number}"

    def call(self, call: Call) -> str:
        text = f"{call.entry}({', '.join(self._arguments(call))})"
        if not call.returned:
            text += " is still running when the process is stopped"
        elif call.result:
            is_drivers = any(below.result == call.result for below in call.children)
            text += f" = {describe.code(call.result, call.entry)}" + ", from the hook" * (
                call.hooked and not is_drivers
            )
        else:
            text += self._made(call)
        own = [
            below
            for below in call.children
            if _is_notable(below) and family_of(below.entry) != family_of(call.entry)
        ]
        own += [below for below in call.children if _changes_contexts(below) and below.entry == call.entry][
            1:
        ]
        effects = {c.entry: catalogue().entry(c.entry).meaning.context for c in own}
        done = [effects[c.entry] for c in own if not c.result]
        kept = " (and never releases that context)" * (done.count("retain") > done.count("release"))
        said = (
            f"{c.entry}({', '.join(self._arguments(c))}) = {describe.code(c.result, c.entry)}"
            if c.result
            else c.entry + kept * (effects[c.entry] == "retain")
            for c in own[:_MOST_OWN]
        )
        text += f"; the hook also calls {', '.join(dict.fromkeys(said))}" * bool(own)
        # A call of the runtime may still reach the hook, by the driver calls that it makes.
        is_unseen = not call.hooked and library_of(call.entry) == "driver"
        return text + ", which bypasses the hook" * (is_unseen and bool(requested_bytes(call)))

    def _made(self, call: Call) -> str:
        meaning = catalogue().entry(call.entry).meaning
        if meaning.context in ("retain", "create"):
            self.objects[call.pid, number_at(call, "pctx")] = f"a context on device {number_at(call, 'dev')}"
            return ""
        for path, kind in meaning.creates.items():
            self.count += 1
            name = f"{kind.removeprefix('CU').removeprefix('device-')} {self.count}"
            self.objects[call.pid, number_at(call, path)] = name
            return f" gives {name}" + self._reuse(call.pid, number_at(call, path))
        return ""

    def _reuse(self, pid: int, address: int | None) -> str:
        earlier = next(filter(None, self.unfreed[pid, address]), "")
        return f", at the address of {earlier}, for which no free was called" if earlier else ""

    def follow(self, call: Call) -> None:
        """An address that comes again with no free between is still in the table of a hook that only watches frees."""
        entry = catalogue().entry(call.entry)
        if call.result or not call.returned:
            return
        if entry.capability == "free":
            del self.unfreed[call.pid, call.words[0]][-1:]
        elif entry.capability == "allocate" and (address := number_at(call, "dptr")):
            if call.need == Need.MEASURE:
                name = ""
                self.reused[call.pid] = self.reused.get(call.pid) or self._reuse(call.pid, address)
            else:
                name = self.objects.get((call.pid, address), "")
            self.unfreed[call.pid, address].append(name)

    def _ending(self) -> str:
        """The trace does not say which. The program with its situation does, if it has only one way."""
        played = self.listed.calls.values() if self.listed else ()
        ways = {_ENDINGS[each.entry.name] for each in played if each.entry.name in _ENDINGS}
        return ways.pop() if len(ways) == 1 else "exits or is killed"

    def mark(self, mark: Mark, is_last: bool) -> _Row | None:
        if mark.kind == MarkKind.KILLED:
            return _Row(
                self.who(mark.value), f"is killed inside {mark.text}" if mark.text else self._ending()
            )
        if not self.listed or mark.kind != MarkKind.VALUE:
            return None
        if measure := measure_in(mark, self.listed):
            held = measure.used - self.first_use.setdefault(measure.device, measure.used)
            reused = self.reused.pop(mark.pid, "")
            if self.shown.get(measure.device) == (held, measure.granted) and not (is_last or reused):
                return None
            self.shown[measure.device] = held, measure.granted
            return _Row(
                self.who(mark.pid),
                f"[allocates and frees all it can in one call on device {measure.device}: {measure.granted // _MIB:,} MiB"
                f"{reused}; device use is {held // _MIB:+,} MiB since the start]",
            )
        played = self.listed.calls[shown_in(mark).label]
        if played.entry.name == "fill_card":
            is_leaving = played.call.arguments[0][0] == 0
            return _Row("another tenant", "frees its memory" if is_leaving else "fills the device")
        if played.entry.name in ("action", "export", "write_file", "signal", "command", "fail_own", "work"):
            return _Row(self.who(mark.pid), call_text(played.call)[:_LONGEST])
        verb = _OF_TIME.get(played.entry.name)
        return _Row(self.who(mark.pid), f"{verb} {value_text(played.call.arguments[0])} s") if verb else None


def _changes_contexts(below: Call) -> bool:
    return catalogue().entry(below.entry).meaning.context in (
        "retain",
        "release",
        "reset",
        "create",
        "destroy",
    )


def _is_notable(below: Call) -> bool:
    """Of the hook's own calls. One that only asks how long a list is fails by design."""
    entry = catalogue().entry(below.entry)
    meaning = entry.meaning
    return (
        (bool(below.result) and "result" not in meaning.varies)
        or (entry.library == "nvml" and entry.effect == Effect.ACT)
        or _changes_contexts(below)
        or bool(meaning.size)
    )


def _is_telling(call: Call) -> bool:
    """Most calls only ask, or choose a context."""
    entry = catalogue().entry(call.entry)
    is_routine = entry.effect.only_reads and not entry.meaning.creates
    return bool(call.entry) and (
        not call.returned
        or (entry.library == "nvml" and not is_routine)
        or (call.need != Need.MEASURE and (bool(call.result) or not is_routine))
    )


def _is_aside(call: Call) -> bool:
    """Work or a wait that went well, and takes no memory."""
    entry = catalogue().entry(call.entry)
    is_work = entry.effect in (Effect.WORK, Effect.WAIT)
    return is_work and call.returned and not (call.result or entry.meaning.size or entry.meaning.commits)


def _lines_of(rows: list[_Row]) -> list[str]:
    counted = [(row, len(list(alike))) for row, alike in groupby(rows)]
    width = max((len(row.who) for row in rows), default=0)
    return [f"  {row.who:{width}}  {row.text}" + f" ({times} times)" * (times > 1) for row, times in counted]


def _shortened(rows: list[_Row], is_of_count: bool) -> list[str]:
    """What has least bearing goes first, and then the middle, but for the ends of processes."""
    lines, notes = _lines_of(rows), list[str]()
    if len(lines) > _MOST_LINES and is_of_count and (aside := sum(row.is_aside for row in rows)):
        lines = _lines_of([row for row in rows if not row.is_aside])
        notes.append(f"  (copies and waits that went well are left out: {aside})")
    if len(lines) > _MOST_LINES:
        left_out = lines[4 : 5 - _MOST_LINES]
        deaths = [line for line in left_out if "  exits" in line or "  is killed" in line][:_MOST_OWN]
        lines[4 : 5 - _MOST_LINES] = [
            f"  ... {len(left_out)} lines left out{', among them:' * bool(deaths)}",
            *deaths,
        ]
    return notes + lines


def timeline_of(step: Step, at: int, listed: Listed | None) -> tuple[str, ...]:
    """Up to the fault at this place in the trace, whose line is marked."""
    teller, rows = _Teller(listed), list[_Row]()
    events = [event for event in step.events if isinstance(event, Call | Mark) and event.at <= at]
    if listed and any(played.entry.name == "work" for played in listed.calls.values()):
        events = [
            event
            for event in events
            if not (isinstance(event, Call) and event.returned and event.entry in OF_WORK)
        ]
    for event in events[-_MOST_EVENTS:]:
        if isinstance(event, Mark):
            rows += filter(None, [teller.mark(event, event is events[-1])])
            continue
        if _is_telling(event) or (event is events[-1] and event.entry):
            who = teller.who(event.pid, event.tid)
            if rows and rows[-1].who == who and event.entry == SET_CONTEXT == rows[-1].text.partition("(")[0]:
                rows.pop()  # nothing was done in that context
            rows.append(_Row(who, teller.call(event), _is_aside(event)))
        teller.follow(event)
    last = events[-1] if events else None
    lines = _shortened(rows, bool(listed and isinstance(last, Mark) and measure_in(last, listed)))
    return (*lines[:-1], *(MARK + line[1:] for line in lines[-1:]))
