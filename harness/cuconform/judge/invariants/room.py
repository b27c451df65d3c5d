"""Room: what the hook would still grant, plus what is held, is the limit. CUDA and NVML show the same.

The player measures the first by asking until it is refused, and reads the second behind the hook.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.behaviours.answers import GRANULE
from cuconform.judge import causes
from cuconform.judge.deviation import Deviation
from cuconform.judge.invariants import controls
from cuconform.judge.invariants.base import Breach, Due, Listed, Seen, shown_in
from cuconform.judge.invariants.holdings import EMPTY_CONTEXT, Change, Event, Holdings
from cuconform.judge.memory import kept_back, requested_bytes
from cuconform.layouts.script import MEASURE, Need
from cuconform.layouts.trace import MarkKind
from cuconform.program.lower import Played
from cuconform.program.model import RANDOM, Number
from cuconform.trace.format import Call, Mark
from cuconform.trace.steps import Step
from cuconform.trace.values import number_at

_POOL_BLOCK = 32 << 20
_MOST = 1 << 62
_MEASURE = MEASURE.reader("device granted peak used available")
_PLAIN = "cuMemAlloc_v2"
ADVICE: dict[str, str] = {
    Event.RACE: "Check the limit and add to the count under one lock that all threads and processes share, before you call "
    "the driver. Remove a pointer from your table before the driver frees it.",
    Event.EXIT: "When a process ends, clear its count and no other. Do not move the table row of a running process.",
    Event.FAILURE: "Leave the count as it was when the driver's call fails.",
    Event.CONTEXT_END: "Note each allocation's context. Subtract them all when it is destroyed, reset or released for "
    "the last time.",
    Event.CONTEXT_START: "Count every context in the same way, or none. Check that this process's count is in the sum.",
    EMPTY_CONTEXT: "If you count a context's own memory, subtract it once, when the context really ends.",
    Event.FREE: "Subtract exactly what the allocation added, from the device that it was on, whichever call frees it "
    "and whichever device is current. Do so only once the device has the memory back."
    " It is still held while it is mapped or a pool keeps it.",
    "across-processes": "Keep each process's count in shared memory, and add them up at every allocation. "
    "Do not move the table row of a running process.",
    "after-limit-change": "Check that the action has changed the limit that allocations are compared with. "
    "If it takes time, give it `wait`.",
    "across-devices": "Charge the device that the memory is on, not the current one, and credit the same at a free.",
}


class Measure(NamedTuple):
    """`peak` is what the device held with the largest allocation that the hook `granted`."""

    label: int
    pid: int
    device: int
    granted: int
    peak: int
    used: int
    available: int


def measure_in(mark: Mark, listed: Listed) -> Measure | None:
    if mark.kind != MarkKind.VALUE or listed.played_at(mark).entry.name != "room":
        return None
    label, result, outputs = shown_in(mark)
    return None if result else Measure(label, mark.pid, *_MEASURE.unpack(outputs[0]))


def mib(size: int) -> str:
    return f"{size / (1 << 20):,.0f} MiB"


class _Look(NamedTuple):
    """A measure, with what the program then held, and how many changes had come before it."""

    measure: Measure
    held: int
    contexts: int
    changes: int


@dataclass
class _Device:
    """`base` is what it holds beside contexts and allocations. `sums` has the room plus what is held, by the number of
    contexts, since a hook may count those. Once that has been off, `doubt` is by how much. `estimated` is
    what the calls have taken whose size a hook can only estimate: it may count half of that, or twice."""

    limit: int
    base: int
    first: Measure
    latest: _Look
    sums: dict[int, int] = field(default_factory=dict)
    idle: dict[int, int] = field(default_factory=dict)  # the room with nothing held, likewise
    doubt: int = 0
    estimated: int = 0
    is_unlimited: bool = False
    offsets: dict[tuple[str, str, int], int] = field(default_factory=dict)  # of what is shown, from the room

    @property
    def slack(self) -> int:
        return self.limit // 16 + _POOL_BLOCK


class _Room:
    def __init__(self, seen: Seen, listed: Listed) -> None:
        self.terms, self.listed, self.holdings = seen.terms, listed, Holdings(seen.step)
        # Other programs take memory in ways that no hook can see, and may not be their process's first.
        self.is_exact = listed.program.measures_room
        self.limit: int | None = None  # in place of the manifest's
        self.devices: dict[int, _Device] = {}
        self.looks: dict[tuple[int, int], _Look] = {}  # by process and device
        self.current: dict[int, int] = {}  # the device that each process measured last
        self.has_loaded_code = False  # since the last measure

    def breaches(self, step: Step) -> Iterator[Breach]:
        for event in step.events:
            if isinstance(event, Call) and event.returned:
                yield from self._shown(event, step)
                if event.need != Need.MEASURE:
                    self.holdings.add(event)
                    self.has_loaded_code |= (
                        "CUmodule" in catalogue().entry(event.entry).meaning.creates.values()
                    )
                    yield from self._refusal(event, step)
            elif isinstance(event, Mark) and event.kind == MarkKind.KILLED:
                self.holdings.end_process(event.value)
            elif isinstance(event, Mark) and (measure := measure_in(event, self.listed)):
                yield from self._measured(measure, event.at)
            elif isinstance(event, Mark) and event.kind == MarkKind.VALUE:
                self._note_limit(self.listed.played_at(event))

    def _note_limit(self, played: Played) -> None:
        """An action has changed the limit. While that is 0, the hook promises nothing."""
        if played.entry.name == "limit_is" and isinstance(given := played.call.arguments[0], Number):
            self.limit, self.looks = int(given.value), {}
            self.current.clear()
            for number, old in self.devices.items():
                self.devices[number] = _Device(self.limit or old.limit, old.base, old.first, old.latest)

    def _is_shared_fairly(self, device: int) -> bool:
        """What each process holds is not known, so a limit for each is judged only while there is one."""
        return self.terms.limits_group or len(set(self.holdings.processes_on(device))) <= 1

    def _has_allocated(self) -> bool:
        return any(change.event == Event.ALLOCATION for change in self.holdings.changes)

    def _measured(self, measure: Measure, at: int) -> Iterator[Breach]:
        contexts, managed = len(self.holdings.processes_on(measure.device)), self.holdings.managed_bytes(at)
        used = measure.peak - measure.granted if managed is None else measure.used + managed
        beside = used - contexts * recorded_device().further_context
        look = _Look(measure, 0, contexts, len(self.holdings.changes))
        if (
            measure.device not in self.devices
            and self.listed.program.expects_refusals
            and self._has_allocated()
        ):
            self.limit = 0  # what the device held before is not known
        device = self.devices.setdefault(
            measure.device, _Device(self.limit or self.terms.limit_on(measure.device), beside, measure, look)
        )
        look, last = (
            look._replace(held=beside - device.base),
            self.looks.get((measure.pid, measure.device), device.latest),
        )
        if self.has_loaded_code and look.changes == last.changes:
            device.doubt += max(look.held - last.held, 0)  # a hook may count what code takes, but need not
        self.looks[measure.pid, measure.device], device.latest, self.has_loaded_code = look, look, False
        self.current[measure.pid] = measure.device
        if self._is_shared_fairly(measure.device) and not device.is_unlimited and self.limit != 0:
            yield from self._judged(device, last, look, at)

    def _judged(self, device: _Device, last: _Look, look: _Look, at: int) -> Iterator[Breach]:
        measure, changes = look.measure, self.holdings.changes[last.changes : look.changes]
        total, grown = measure.granted + look.held, look.held - last.held
        granted = [c.call for c in changes if c.call and not c.call.result and requested_bytes(c.call)]
        if any(catalogue().entry(call.entry).meaning.estimated for call in granted):
            device.estimated += max(grown, 0)
        due, slack = device.sums.get(look.contexts), device.slack
        if not look.held and measure.granted and device.idle.setdefault(look.contexts, total) == due:
            slack = device.limit // 128 + GRANULE  # all is as it was
        least, most = (
            (due, min(due, device.limit))
            if due
            else (device.limit - kept_back(device.limit, look.contexts), device.limit)
        )
        least, most = (
            least - slack - device.doubt - device.estimated - self.holdings.captured,
            most + slack + device.doubt + device.estimated // 2,
        )
        is_card_full = measure.available < measure.granted + device.slack
        if measure.granted and not is_card_full:
            device.sums.setdefault(look.contexts, total)
        if most < total <= device.limit + device.slack - look.contexts * recorded_device().further_context:
            device.sums[look.contexts] = total  # it was too low before, as just after a process has gone
            return
        if total > most and self.is_exact and (measure.granted or grown > 0):
            excess, allowed = (
                total - most + slack + device.estimated // 2,
                range(measure.peak - total + most + 1),
            )
            device.is_unlimited = not look.held and total > device.limit + device.slack and not due
            deviation = self._too_much(device, look, changes, excess, grown)
        elif total < least and not is_card_full and (due or self.is_exact):
            excess, allowed = least + slack - total, range(measure.peak - total + least, _MOST)
            deviation = Deviation(causes.OUT_OF_MEMORY, "", "", (), site=self._site(look, changes, grown))
        else:
            return
        device.doubt += excess
        first = min((change.event for change in changes), key=list(Event).index, default=None)
        named = [change.call.entry for change in changes if change.call]
        of_first = [change.call for change in changes if change.call and change.event == first]
        blamed = tuple(
            dict.fromkeys(c.entry for c in (granted if deviation.cause is causes.QUOTA_ESCAPE else of_first))
        )
        deviation = deviation._replace(
            expected=f"held plus still granted is {mib(due)}, as it was earlier (the limit is {mib(device.limit)})"
            if due
            else f"held plus still granted is the limit of {mib(device.limit)}",
            actual=f"allocations hold {mib(look.held)}, and the hook grants {mib(measure.granted)} more"
            + f", on device {measure.device}" * (len(self.devices) > 1)
            + self._after_own_free(last, look, changes),
            advice=ADVICE.get(deviation.site, ""),
            entries=blamed[:3] or (_PLAIN,),
            value=f"{abs(total - (due or device.limit)) >> 20} MiB",
        )
        suspects = frozenset((*named, _PLAIN, "cuMemFree_v2"))
        yield Breach(deviation, at, suspects, due=Due(measure.label, "measure.peak", allowed))

    def _after_own_free(self, last: _Look, look: _Look, changes: list[Change]) -> str:
        """A measure allocates and frees, so it can be what a hook miscounts."""
        earlier = last.measure.granted
        if (
            self.limit
            or look.measure.granted >= earlier
            or any(change.event != Event.REFUSAL for change in changes)
        ):
            return ""
        return f" (the last measurement allocated {mib(earlier)} there and freed it, and nothing was granted since)"

    def _too_much(
        self, device: _Device, look: _Look, changes: list[Change], excess: int, grown: int
    ) -> Deviation:
        site = self._site(look, changes, grown)
        has_overflowed = site == Event.RACE and excess > grown + device.slack  # once it was past the limit
        taking = [change.call for change in changes if change.call and requested_bytes(change.call)]
        # The measure has seen it refuse one that is larger than the limit.
        is_checked = bool(taking) and all(
            call.entry == _PLAIN and (call.result or requested_bytes(call) <= device.limit) for call in taking
        )
        is_own = grown > 0 and site != "across-processes" and not has_overflowed and not is_checked
        if self.limit:
            return Deviation(causes.OVER_LIMIT, "", "", (), site=site)
        if device.is_unlimited or (
            is_own and (8 * excess >= 7 * grown or (grown > device.limit and not site))
        ):
            return Deviation(causes.QUOTA_ESCAPE, "", "", ())
        sizes = [requested_bytes(change.call) for change in changes if change.call and not change.call.result]
        rounding = sum(-size % GRANULE for size in sizes if size > GRANULE // 2)
        if not site and excess <= rounding + device.slack and rounding > device.slack:
            return Deviation(causes.ROUNDING_UNCOUNTED, "", "", (), severity="warning")
        return Deviation(causes.OVER_LIMIT, "", "", (), site=site)

    def _site(self, look: _Look, changes: list[Change], grown: int) -> str:
        if self.limit:
            return "after-limit-change"
        if not changes:
            return "while-idle" * (look.measure is not self.devices[look.measure.device].first)
        event, pid, _ = min(changes, key=lambda change: list(Event).index(change.event))
        is_empty = not (look.held or grown or any(change.event == Event.ALLOCATION for change in changes))
        if event == Event.CONTEXT_END and is_empty:
            return EMPTY_CONTEXT
        if event in (Event.ALLOCATION, Event.FREE) and pid != look.measure.pid:
            return "across-processes"
        is_elsewhere = event in (Event.ALLOCATION, Event.FREE) and not grown and len(self.devices) > 1
        return "across-devices" if is_elsewhere else event

    def _refusal(self, call: Call, step: Step) -> Iterator[Breach]:
        """Of what fitted the room on every device when that was last measured, with nothing taken since."""
        changes, known = self.holdings.changes, catalogue().entry(call.entry).meaning
        if self.limit == 0 or not (
            self.is_exact and known.size and changes and changes[-1] == (Event.REFUSAL, call.pid, call)
        ):
            return
        if any(other.tid != call.tid and other.at < call.end and call.at < other.end for other in step.calls):
            return
        looks = [
            (self.devices[device], look) for (pid, device), look in self.looks.items() if pid == call.pid
        ]
        asked = requested_bytes(call)

        def fits(device: _Device, look: _Look) -> bool:
            since = {change.event for change in changes[look.changes :]}
            return (
                since <= {Event.REFUSAL}
                and asked + device.slack + device.doubt + device.estimated <= look.measure.granted
            )

        is_on_host = (
            not asked and bool(known.size_if) and catalogue().entry(call.entry).capability == "allocate"
        )
        if (
            looks
            and not any(below.result for below in call.children)
            and (is_on_host or all(fits(*each) for each in looks))
        ):
            room = min(look.measure.granted for _, look in looks)
            actual = f"{mib(asked)} of the device were refused, where the hook had just granted {mib(room)}"
            deviation = Deviation(
                causes.OUT_OF_MEMORY, "what fits the limit is granted", actual, (call.entry,)
            )
            yield Breach(deviation, call.at, frozenset({call.entry}), due=Due(label_of(call, step), "", 0))

    def _shown(self, call: Call, step: Step) -> Iterator[Breach]:
        entry = catalogue().entry(call.entry)
        is_of_measure = call.need == Need.MEASURE and call.pid in self.current
        if (
            call.result
            or self.limit == 0
            or not entry.meaning.shows
            or not (is_of_measure or (self.is_exact and entry.library == "nvml"))
        ):
            return
        shown = {part: number_at(call, path) or 0 for part, path in entry.meaning.shows.items()}
        number = self.current[call.pid] if is_of_measure else None
        for cause, part, allowed, expected in self._wrong(call, shown, number):
            if shown[part] not in allowed:
                actual = f"{call.entry} gives " + ", ".join(
                    f"{mib(size)} {name}" for name, size in shown.items()
                )
                deviation = Deviation(cause, expected, actual, (call.entry,), part=part)
                due = Due(label_of(call, step), entry.meaning.shows[part], allowed)
                yield Breach(deviation, call.at, frozenset({call.entry}), due=due)
                return

    def _wrong(
        self, call: Call, shown: dict[str, int], number: int | None
    ) -> Iterator[tuple[causes.Cause, str, range, str]]:
        """Each figure with the range that it must be in. A card that is smaller than the limit is shown as it is."""
        limits = self.terms.limits if number is None else (self.terms.limit_on(number),)
        limits = (self.limit,) if self.limit else limits
        look = None if number is None else self.looks[call.pid, number]
        card = look.measure.used + look.measure.available if look else _MOST
        reserve = 2 * recorded_device().context_memory * (catalogue().entry(call.entry).library == "nvml")
        most = min(max(limits) * 17 // 16, card + reserve)
        least = min(min(limits), card) - kept_back(max(limits), 1) if look else 0
        allowed = range(least, most + 1)
        yield causes.WRONG_TOTAL, "total", allowed, f"the total memory is {mib(min(max(limits), card))}"
        if number is None or look is None or "free" not in shown:
            return
        device, room = self.devices[number], look.measure.granted
        yield causes.WRONG_USAGE, "free", range(shown["total"] + 1), "free memory is no more than the total"
        if device.doubt or device.estimated or device.is_unlimited or not self._is_shared_fairly(number):
            return
        expected = f"the memory shown follows what is held ({mib(look.held)}) and still granted ({mib(room)})"
        lowest = room - kept_back(device.limit, look.contexts) - device.slack
        highest = room + kept_back(device.limit, 0) + device.slack
        yield causes.WRONG_USAGE, "free", range(max(lowest, 0), highest), expected
        if "used" in shown and shown["free"]:
            yield (
                causes.WRONG_USAGE,
                "used",
                range(shown["total"] - shown["free"] + device.slack),
                "used and free memory fit in the total",
            )
        for part, sign in (("free", 1), ("used", -1)) if room and shown["free"] else ():
            if part in shown:
                due = sign * room + device.offsets.setdefault(
                    (call.entry, part, look.contexts), shown[part] - sign * room
                )
                yield (
                    causes.WRONG_USAGE,
                    part,
                    range(max(due - device.slack, 0), due + device.slack),
                    expected,
                )


def label_of(call: Call, step: Step) -> int:
    return next(
        (shown_in(m).label for m in step.marks(MarkKind.VALUE) if m.at > call.at and m.pid == call.pid), 0
    )


def check(seen: Seen) -> Iterator[Breach]:
    if seen.listed and seen.terms.has_memory_limit:
        # In a random program, nothing says that a later breach has a cause of its own.
        breaches = _Room(seen, seen.listed).breaches(seen.step)
        if failed := next(
            (b for b in controls.check(seen) if b.deviation.cause is causes.ACTION_FAILED), None
        ):
            breaches = (
                breach for breach in breaches if breach.at < failed.at
            )  # the limit is not known after that
        yield from islice(breaches, 1 if seen.listed.program.source == RANDOM else None)
