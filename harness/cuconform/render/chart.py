"""Where the bars of the cost chart go. Ratios multiply, so the axis is logarithmic."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from cuconform.results.model import Measure

_LEAST, _MOST = 0.01, 1e6
_TICKS = (0.01, 0.1, 0.5, 1, 1.25, 1.5, 2, 3, 5, 10, 20, 50, 100, 1e3, 1e4, 1e5, 1e6)
_TICK_GAP = 9  # percent


class Bar(NamedTuple):
    """Positions are percentages of the chart's width."""

    measure: Measure
    low: float
    ratio: float
    high: float


class Chart(NamedTuple):
    one: float
    ticks: list[tuple[float, float]]  # a ratio, and its position
    bars: list[Bar]


def chart_of(bench: Sequence[Measure]) -> Chart:
    least = max(min([0.9, *(measure.low for measure in bench)]), _LEAST)
    most = min(max([2.0, *(measure.high for measure in bench)]), _MOST)

    def place(ratio: float) -> float:
        return round(3 + 92 * log(min(max(ratio, least), most) / least) / log(most / least), 2)

    ticks = [(1.0, place(1))]
    for tick in _TICKS:
        if least <= tick <= most and all(abs(place(tick) - taken) >= _TICK_GAP for _, taken in ticks):
            ticks.append((tick, place(tick)))
    return Chart(place(1), ticks, [Bar(m, place(m.low), place(m.ratio), place(m.high)) for m in bench])


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("\N{MICRO SIGN}s", 1e3)):
        if abs(nanoseconds) >= size:
            return f"{nanoseconds / size:.1f} {unit}"
    return f"{nanoseconds:.1f} ns"
