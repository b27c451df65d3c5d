"""The situations that any program can be played in. To add a dimension or a value, add it to `DIMENSIONS`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, lru_cache
from itertools import combinations
from typing import Any, NamedTuple, cast


class Clock(NamedTuple):
    """Where the simulated clock starts, in seconds. With no `calendar`, that is the real one's."""

    uptime: float = 1000
    calendar: float = 0


USUAL_CLOCK = Clock()


@dataclass(frozen=True)
class Setting:
    """What one value changes. The lines are `.calls` text: `before` the program's start, `after` it, and `halfway`
    through its own calls. Their actors have numbers from 40 on.

    `visible` is CUDA_VISIBLE_DEVICES. There the node has one more card than the program uses, and `{last}`,
    `{backwards}` and `{uuids}` list all but NVML's first. `card_size` is in sixteenths of the memory limit.
    A `stranger` is a process outside the group that holds memory on each card."""

    route: str = ""
    per_thread: bool = False
    cards: int = 1
    card_size: int = 0
    unified_memory: bool = False
    visible: str = ""
    other_order: bool = False
    other_pids: bool = False
    stranger: str = ""
    clock: Clock = USUAL_CLOCK
    before: str = ""
    after: str = ""
    halfway: str = ""

    @property
    def is_for_standin(self) -> bool:
        """A real machine has the cards and the time that it has."""
        possible = replace(_USUAL, route=self.route, per_thread=self.per_thread, cards=self.cards)
        return replace(self, before="", after="") != possible


_USUAL = Setting()
_JOIN = "cuInit(0); cuDevicePrimaryCtxRetain(theirs, 0); cuCtxSetCurrent(theirs)"
_HOLD = f"{_JOIN}; cuMemAlloc_v2(_, LIMIT // 8); room()"
_NVML = "nvmlInit_v2(); nvmlDeviceGetHandleByIndex_v2(0, first_card); nvmlDeviceGetMemoryInfo(first_card, _)"
_TOO_EARLY = "cuMemAlloc_v2(_, MiB); cuMemGetInfo_v2(_, _); cuDeviceTotalMem_v2(_, 0); cuMemFree_v2(0); cuCtxSynchronize()"
_FORK = "with forked(40): sleep(1)\nquit(40)"
KEEP_FREED = "cuMemPoolSetAttribute({}, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64(-1))"
KEEP_IN_USUAL_POOL = f"cuDeviceGetDefaultMemPool(its_pool, 0); {KEEP_FREED.format('its_pool')}"
_AGAIN = "cuDevicePrimaryCtxRetain(primary, 0); cuCtxSetCurrent(primary); room()"


def _wrap(uptime: float, calendar: float) -> Setting:
    """It starts 6.5 s before a count of 31 bits wraps, and those of 32 bits in the next smaller unit wrap with it."""
    return Setting(clock=Clock(uptime, calendar), halfway="rest(6); sleep(1000)")


def _at_once(count: int, lines: str) -> str:
    return "".join(f"with process({41 + n}, wait=False): {lines}\n" for n in range(count)) + "join()\n"


def _crowd(count: int) -> Setting:
    """Each has used the card, and stays with nothing held. Half of them leave. A program has three processes
    of its own, and four more may start at once."""
    visit = f"{_JOIN}; cuMemAlloc_v2(brief, 2 * MiB); cuMemFree_v2(brief); cuDevicePrimaryCtxRelease_v2(0)"
    leaving = "".join(f"quit({51 + n})\n" for n in range(0, count, 2))
    return Setting(
        before="".join(f"with forked({51 + n}): {visit}\n" for n in range(count)), halfway=f"{leaving}room()"
    )


DIMENSIONS: dict[str, dict[str, Setting]] = {
    "route": {name: Setting(route=name) for name in ("resolver", "linked", "dlsym")},
    "stream": {"per-thread": Setting(per_thread=True)},
    "cards": {
        "two-cards": Setting(cards=2),
        "seven-cards": Setting(cards=7),
        "small-card": Setting(card_size=12),
        "unified-memory": Setting(unified_memory=True),
    },
    "numbering": {
        "first-card-hidden": Setting(visible="{last}"),
        "cards-reversed": Setting(visible="{backwards}"),
        "visible-by-uuid": Setting(visible="{uuids}"),
        "visible-partly-invalid": Setting(visible="{last},-1," + ",".join("0" * 200)),
        "cuda-order-differs": Setting(other_order=True),
        "host-pids": Setting(other_pids=True),
    },
    "start": {
        "nvml-first": Setting(before=_NVML),
        "calls-before-init": Setting(before=_TOO_EARLY),
        "nvml-shut-down": Setting(before=f"{_NVML}; nvmlShutdown()"),
        "nvml-retried": Setting(before=f"nvmlInit_v2(fail=999); {_NVML}"),
        "fork-after-nvml": Setting(before=f"{_NVML}\n{_FORK}"),
        "fork-after-cuda": Setting(after=_FORK),
        "stdin-closed": Setting(before="close(0)"),
        "many-start-at-once": Setting(after=_at_once(4, "cuInit(0); cuDeviceTotalMem_v2(_, 0)")),
    },
    "company": {
        "neighbour": Setting(after=f"with process(50): {_HOLD}\nroom()"),
        "neighbour-left": Setting(after=f"with process(50): {_HOLD}\nquit(50)\nroom()"),
        "neighbour-killed": Setting(after=f"with process(50): {_HOLD}\nroom()", halfway="kill(50); room()"),
        "dozen": _crowd(12),
        "crowd": _crowd(56),
        "graphics-process": Setting(stranger="graphics"),
        "other-tenant": Setting(stranger="compute"),
    },
    "context": {
        "pushed-context": Setting(after="cuCtxSetCurrent(None); cuCtxPushCurrent_v2(primary)"),
        "thread-on-other-card": Setting(
            cards=2, halfway="with thread(40): cuDevicePrimaryCtxRetain(theirs, 1); cuCtxSetCurrent(theirs)"
        ),
        "pool-keeps-memory": Setting(after=KEEP_IN_USUAL_POOL),
        "after-reset": Setting(
            after=f"cuMemAlloc_v2(_, LIMIT // 4); cuDevicePrimaryCtxReset_v2(0); {_AGAIN}"
        ),
        "after-release": Setting(
            after=f"cuMemAlloc_v2(_, LIMIT // 4); cuDevicePrimaryCtxRelease_v2(0); {_AGAIN}"
        ),
    },
    "clock": {
        "after-a-minute": Setting(halfway="rest(60)"),
        "after-rest": Setting(halfway="rest(3 * 3600)"),
        "calendar-back": Setting(halfway="shift_calendar(-3600); sleep(600)"),
        "calendar-on": Setting(halfway="shift_calendar(3600); sleep(600)"),
        "microseconds-wrap": _wrap(2140.983648, 1801440273.944928),
        "milliseconds-wrap": _wrap(2147477.148, 1801738774.172),
        "seconds-wrap": _wrap(4294960.796, 2147483641.5),
    },
}


# How a finding's id says that it needs another value of a dimension. Of several, the first here names it.
# A wrong route or stream mode has findings of its own.
IN_IDS = {
    "context": "after-context-change", "numbering": "renumbered-cards", "start": "start-order", "clock": "over-time",
    "company": "beside-other-processes", "cards": "unusual-cards",
}  # fmt: skip


_WORDS = {
    "resolver": "functions are found with cuGetProcAddress", "linked": "the program is linked to the driver",
    "dlsym": "functions are found with dlsym", "per-thread": "the program uses per-thread default streams",
    "two-cards": "CUDA shows two GPUs", "seven-cards": "CUDA shows seven GPUs",
    "small-card": "the GPU has less memory than the limit", "unified-memory": "the GPU has unified memory",
    "first-card-hidden": "CUDA_VISIBLE_DEVICES hides the first GPU",
    "cards-reversed": "CUDA_VISIBLE_DEVICES reverses the GPUs", "visible-by-uuid": "CUDA_VISIBLE_DEVICES lists UUIDs",
    "visible-partly-invalid": "CUDA_VISIBLE_DEVICES hides the first GPU (here it also has invalid entries)",
    "cuda-order-differs": "CUDA and NVML number the GPUs differently",
    "host-pids": "NVML reports the host's process ids, as in a container",
    "nvml-first": "NVML is initialised before CUDA", "calls-before-init": "calls are made before cuInit",
    "nvml-shut-down": "NVML is initialised before CUDA (here it is also shut down)",
    "nvml-retried": "nvmlInit fails once and is retried before cuInit",
    "fork-after-nvml": "the program forks after nvmlInit", "fork-after-cuda": "the program forks after cuInit",
    "stdin-closed": "the program has closed its standard input, so the next descriptor is 0",
    "pool-keeps-memory": "the default pool has a release threshold",
    "many-start-at-once": "four more processes start at the same time",
    "neighbour": "another process of the group holds memory", "neighbour-left": "another process has exited",
    "neighbour-killed": "another process is killed while it holds memory",
    "dozen": "12 other processes have used the GPU, and half of them exit",
    "crowd": "56 other processes have used the GPU, and half of them exit",
    "graphics-process": "a graphics process outside the group holds memory",
    "other-tenant": "a process outside the group holds memory",
    "pushed-context": "the context was made current with cuCtxPushCurrent",
    "thread-on-other-card": "another thread uses another GPU",
    "after-reset": "the primary context was reset while it held memory",
    "after-release": "the primary context was released while it held memory",
    "after-a-minute": "the program is idle for a minute", "after-rest": "the program is idle for three hours",
    "calendar-back": "the system time is set back an hour", "calendar-on": "the system time is set forward an hour",
    "microseconds-wrap": "a 32-bit count of microseconds wraps", "milliseconds-wrap": "a 32-bit count of milliseconds wraps",
    "seconds-wrap": "a 32-bit count of seconds wraps",
}  # fmt: skip

VALUES = [(dimension, value) for dimension, values in DIMENSIONS.items() for value in values]
QUICK_VALUES = [
    item for item in VALUES if item[1] not in ("crowd", "after-rest")
]  # a dozen and a minute stand for these


@lru_cache(256)
def _together(values: tuple[tuple[str, str], ...]) -> Setting:
    whole = _USUAL
    for own in (DIMENSIONS[dimension][value] for dimension, value in values):
        for name in (item.name for item in fields(own) if getattr(own, item.name) != item.default):
            old, new = getattr(whole, name), getattr(own, name)
            is_text = name in ("before", "after", "halfway")
            joined = f"{old}\n{new}" if is_text else max(old, new) if name == "cards" else new
            whole = replace(whole, **cast(dict[str, Any], {name: joined}))
    return whole


class Situation(NamedTuple):
    """Each dimension that does not have its ordinary value, with the value that it has."""

    values: tuple[tuple[str, str], ...] = ()

    @property
    def setting(self) -> Setting:
        return _together(self.values)

    @property
    def text(self) -> str:
        """As a line of a program, or empty."""
        chosen = ", ".join(f"{dimension}={value!r}" for dimension, value in self.values)
        return f"situation({chosen})" * bool(chosen)

    @property
    def words(self) -> list[str]:
        return [_WORDS.get(value, value) for _, value in self.values]

    def simpler(self) -> Iterator["Situation"]:
        """With one dimension at a time made ordinary."""
        return (Situation(tuple(item for item in self.values if item != gone)) for gone in self.values)


ORDINARY = Situation()


def situation_of(chosen: Mapping[str, str]) -> Situation:
    for dimension, value in chosen.items():
        if dimension not in DIMENSIONS:
            raise ValueError(f"no dimension {dimension!r}; there are {', '.join(DIMENSIONS)}")
        if value not in DIMENSIONS[dimension]:
            raise ValueError(
                f"{dimension} cannot be {value!r}; choose from {', '.join(DIMENSIONS[dimension])}"
            )
    return Situation(tuple((dimension, chosen[dimension]) for dimension in DIMENSIONS if dimension in chosen))


@cache
def pairwise() -> list[Situation]:
    """Between them they have every pair of quick values of two dimensions. Each starts from a pair that none has yet."""
    left, rows = [(one, two) for one, two in combinations(QUICK_VALUES, 2) if one[0] != two[0]], []
    while left:
        row, wanted = list(left[0]), {frozenset(pair) for pair in left}
        for dimension in (name for name in DIMENSIONS if name not in dict(row)):
            own = (item for item in QUICK_VALUES if item[0] == dimension)
            gains = {item: sum(frozenset((item, other)) in wanted for other in row) for item in own}
            row += [max(gains, key=gains.__getitem__)] * any(gains.values())
        left = [(one, two) for one, two in left if one not in row or two not in row]
        rows.append(situation_of(dict(row)))
    return rows
