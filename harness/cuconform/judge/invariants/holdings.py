"""What a step has done to device memory so far, as its calls and the player's measurements show."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Effect
from cuconform.judge.memory import OUT_OF_MEMORY, requested_bytes
from cuconform.trace.format import Call
from cuconform.trace.steps import Step
from cuconform.trace.values import number_at

_ENDS = ("release", "reset", "destroy")
_OF_LIFETIMES = ("retain", "create", *_ENDS)
EMPTY_CONTEXT = "after-empty-context-end"  # what is miscounted can only be the context itself


class Event(StrEnum):
    """What can put a hook's count out, in the words of a finding's id. Of several, the first is blamed."""

    RACE = "concurrent-calls"
    EXIT = "after-process-exit"
    FAILURE = "after-failed-call"
    CONTEXT_END = "after-context-end"
    CONTEXT_START = "after-context-start"
    FREE = "after-free"
    ALLOCATION = ""
    REFUSAL = "after-refusal"


class Change(NamedTuple):
    event: Event
    pid: int
    call: Call | None = None


class Holdings:
    def __init__(self, step: Step) -> None:
        self.changes: list[Change] = []
        self._references = Counter[tuple[int, int]]()  # to primary contexts, by process and device
        self._created: dict[tuple[int, int], int] = {}  # the other contexts' devices, by process and handle
        self._managed = [call for call in step.below if catalogue().entry(call.entry).meaning.managed]
        self._frees = [
            c for c in step.below if self._managed and catalogue().entry(c.entry).capability == "free"
        ]
        self._ended = set[int]()
        self.captured = 0  # bytes that a graph will take once it runs, and that a hook may count already
        self._capture_ends: tuple[str, ...] = ()  # the families that end the capture in progress

    def processes_on(self, device: int) -> list[int]:
        """The process of each context there."""
        primary = (pid for (pid, own), count in self._references.items() if own == device and count > 0)
        created = (pid for (pid, _), own in self._created.items() if own == device)
        return [pid for pid in (*primary, *created) if pid not in self._ended]

    def managed_bytes(self, at: int) -> int | None:
        """A device takes managed memory only once it is used. None if the step has had none."""
        live: dict[tuple[int, int | None], int] = {}
        for call in sorted((*self._managed, *self._frees), key=lambda call: call.at):
            if call.at < at and not call.result and call.pid not in self._ended:
                live[call.pid, number_at(call, "dptr")] = requested_bytes(call)
        return sum(live.values()) if self._managed else None

    def end_process(self, pid: int) -> None:
        self._ended.add(pid)
        self.changes += [Change(Event.EXIT, pid)] * any(change.pid == pid for change in self.changes)

    def add(self, call: Call) -> None:
        entry = catalogue().entry(call.entry)
        takes = entry.capability != "host-memory" and (entry.meaning.size or entry.meaning.commits)
        frees = "free" in (entry.capability, *entry.meaning.also) or entry.meaning.releases
        self._follow_capture(call, entry)
        if call.result and entry.meaning.context in _ENDS:
            event: Event | None = Event.FAILURE
        elif not (takes or frees):
            # The hook may make contexts of its own.
            made = [
                c for c in call.children if catalogue().entry(c.entry).meaning.context in _OF_LIFETIMES
            ] or [call]
            events = [self._context_event(each) for each in made if not each.result]
            growth = events.count(Event.CONTEXT_START) - events.count(Event.CONTEXT_END)
            event = None if not growth else Event.CONTEXT_START if growth > 0 else Event.CONTEXT_END
        elif call.result:
            event = Event.REFUSAL if call.result == OUT_OF_MEMORY else Event.FAILURE
        else:
            event = Event.FREE if frees and not requested_bytes(call) else Event.ALLOCATION
        last = self.changes[-1].call if self.changes else None
        if event is not None:
            is_race = last and last.tid != call.tid and last.end > call.at
            self.changes.append(Change(Event.RACE if is_race else event, call.pid, call))

    def _follow_capture(self, call: Call, entry: Entry) -> None:
        if entry.family in self._capture_ends:
            self._capture_ends, self.captured = (), self.captured * (not call.result)
        elif call.result:
            return
        elif entry.meaning.captures:
            self._capture_ends = tuple(entry.meaning.undone_by)
        elif self._capture_ends:
            self.captured += requested_bytes(call)
        elif entry.meaning.commits and entry.effect == Effect.WORK:
            self.captured = 0

    def _context_event(self, call: Call) -> Event | None:
        effect = catalogue().entry(call.entry).meaning.context
        device = number_at(call, "dev") or 0 if effect else 0
        before, primary = len(self.processes_on(device)), (call.pid, device)
        match effect:
            case "retain":
                self._references[primary] += 1
            case "release":
                self._references[primary] -= 1
            case "reset":
                self._references[primary] = 0
            case "create":
                self._created[call.pid, number_at(call, "pctx") or 0] = device
            case "destroy" if self._created.pop((call.pid, call.words[0]), None) is not None:
                return Event.CONTEXT_END
        growth = len(self.processes_on(device)) - before
        return None if not growth else Event.CONTEXT_START if growth > 0 else Event.CONTEXT_END
