"""Counting the device memory that a program has asked for, to tell a fair refusal from a false one."""

from collections.abc import Sequence
from math import prod

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.layouts.script import Need
from cuconform.trace.format import Call
from cuconform.trace.values import number_at

OUT_OF_MEMORY = 2

_PITCH = 512
_UNSEEN = "freed past the hook"
_KEPT = "kept by pools"
_LARGEST_TEXEL = 2 * 16  # twice, for mipmaps


def kept_back(limit: int, contexts: int) -> int:
    """How much of the limit a hook need not grant: what the contexts take, and a margin."""
    return contexts * recorded_device().context_memory + max(limit // 16, 128 << 20)


def requested_bytes(call: Call) -> int:
    """The most that this call may need."""
    known = catalogue().entry(call.entry).meaning
    if any(number_at(call, path) != value for path, value in known.size_if.items()):
        return 0
    for shape, paths in known.size.items():
        first, *others = (number_at(call, path) or 0 for path in paths)
        row = {"rows": first + _PITCH - 1, "texels": first * _LARGEST_TEXEL}.get(shape, first)
        return row * prod(factor or 1 for factor in others) if first else 0
    return 0


def _on_device(call: Call) -> int:
    return 0 if catalogue().entry(call.entry).capability == "host-memory" else requested_bytes(call)


def total_shown(call: Call) -> int:
    """The device's total memory, for a call that gives that; else 0."""
    return number_at(call, catalogue().entry(call.entry).meaning.shows.get("total", "")) or 0


def _makes_context(call: Call) -> bool:
    return catalogue().entry(call.entry).meaning.context in ("create", "retain")


class Usage:
    """The refusals of a program that `fills` the limit are judged by the room invariant, or by the program itself."""

    def __init__(self, limit: int, calls: Sequence[Call] = (), fills: bool = False) -> None:
        self.limit, self.calls, self.fills = limit, calls, fills
        self.freed: dict[int, tuple[int, int]] = {}  # by thread: the end and size of its last free
        self.contexts: set[int | None] = set()
        self.live: dict[int | str, int] = {}  # by address or handle; the heap by its family
        self.pooled, self.pools_keep = set[int | str](), False
        self.most_granted: dict[str, int] = {}  # by family: the highest total within the limit

    def _most_counted(self, call: Call) -> int:
        """What is held, and what other threads freed or were granted while this call ran."""
        freed = sum(size for end, size in self.freed.values() if end > call.at)
        granted = sum(_on_device(c) for c in self.calls if call.at < c.at < call.end and not c.result)
        return sum(self.live.values()) + freed + granted

    def is_over(self, call: Call) -> bool:
        """Whether the hook is within its rights to refuse this call. What fitted before must fit again."""
        if not self.limit:
            return False
        entry = catalogue().entry(call.entry)
        if entry.meaning.commits:
            return self.fills or self._most_counted(call) > self.limit
        asked = recorded_device().further_context if _makes_context(call) else requested_bytes(call)
        if not asked and entry.capability not in ("allocate", "host-memory"):
            return self.fills and bool(entry.meaning.size)  # a context's other limits take memory too
        if self.fills or call.need == Need.MEASURE:
            return True
        total = self._most_counted(call) + asked
        spare = kept_back(self.limit, max(len(self.contexts), 1))
        has_fitted = total <= self.most_granted.get(entry.family, 0)
        return total + spare > self.limit and not has_fitted

    def count(self, call: Call, is_passed_by: bool) -> None:
        """A free that `is_passed_by` its wrapper is a bypass. The hook's count is not wrong to miss it."""
        if not self.limit or call.result or not call.returned or call.need == Need.MEASURE:
            return
        entry = catalogue().entry(call.entry)
        self.pools_keep |= entry.meaning.keeps
        if _makes_context(call):
            self.contexts.add(number_at(call, "pctx"))
        for path in entry.meaning.destroys:
            freed = self.live.pop(key := number_at(call, path) or 0, 0)
            self.live[_KEPT] = self.live.get(_KEPT, 0) + freed * (self.pools_keep and key in self.pooled)
            self.live[_UNSEEN] = self.live.get(_UNSEEN, 0) + freed * is_passed_by
            self.freed[call.tid] = (call.end, freed)
        if asked := _on_device(call):
            made = (number_at(call, path) for path in reversed(list(entry.meaning.creates)))
            self.live[new := next(filter(None, made), entry.family)] = asked
            self.pooled.update([new] * entry.takes_stream)
            if self.most_granted.get(entry.family, 0) < (total := sum(self.live.values())) <= self.limit:
                self.most_granted[entry.family] = total
