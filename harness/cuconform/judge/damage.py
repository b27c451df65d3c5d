"""What a changed argument or output does to the program. `allow` can excuse a difference, but never its damage."""

from collections.abc import Sequence
from enum import Enum, auto
from math import prod

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Effect, meaning
from cuconform.api.structs import leaves_of
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Excuse, Key
from cuconform.judge.differences import Difference
from cuconform.judge.exchange import Exchange
from cuconform.trace.format import Call
from cuconform.trace.values import Sort, inputs_of, number_at

_EXACT_WORK = ("launch", "copy", "fill")
_WITH_OPTIONS = ("load", "module")  # their lists are of options, which a hook may leave out
_OF_THE_CARD = ("memory-info", "device", "nvml")


class Impact(Enum):
    INTACT = auto()  # the finding offers an `allow` line
    UNKNOWN = auto()  # a line is honoured, but not offered
    DAMAGE = auto()  # no line helps


def excuses(exchange: Exchange, key: Key, difference: Difference, impact: Impact) -> list[Excuse]:
    excuse = Excuse(exchange.entry.name, key, difference.parameter, is_offered=impact is Impact.INTACT)
    return [excuse] * (impact is not Impact.DAMAGE)


def _lengths(entry: str) -> set[str]:
    """The paths that say how many elements a list has."""
    followed = [argument for argument in layout_of(entry).arguments if argument.element]
    lengths = {a.pointer.count_from for a in followed if a.pointer}
    return lengths | {
        a.name + leaf.counter.path for a in followed for leaf in leaves_of(a.type.to) if leaf.counter
    }


def _is_a_size(exchange: Exchange, path: str) -> bool:
    sizes = exchange.entry.meaning.size.values() if exchange.entry.effect == Effect.CREATE else ()
    return any(path in factors for factors in sizes) or path.rpartition(".")[2] in meaning().changes.may_grow


def _is_exact_work(exchange: Exchange) -> bool:
    """A launch, a copy or a fill, or a graph's node that holds a kernel's parameters."""
    values = inputs_of(exchange.call).values()
    return exchange.entry.capability in _EXACT_WORK or any(value.sort == Sort.PARAMETERS for value in values)


def of_argument(
    exchange: Exchange, difference: Difference, others: Sequence[Difference], process: Process
) -> Impact:
    """`others` are all of the call's changed arguments."""
    path, has_grown = difference.path, difference.received.number > difference.sent.number
    lengths = _lengths(exchange.entry.name)
    if difference.cut or difference.is_pointer_lost:
        return Impact.DAMAGE
    if path.rpartition(".")[2] in meaning().changes.policy:
        return Impact.INTACT
    if _is_a_size(exchange, path):
        return Impact.INTACT if has_grown else Impact.DAMAGE
    is_length = path in lengths and exchange.entry.capability not in _WITH_OPTIONS
    if difference.is_reference or not (is_length or _is_exact_work(exchange)):
        return Impact.UNKNOWN
    if any(other.sent.type_name in meaning().changes.kernels for other in others):
        return Impact.UNKNOWN  # another kernel may need another grid and other parameters
    if "kernelParams[" in path:
        return Impact.UNKNOWN if process.has_own_references else Impact.DAMAGE
    # A hook may add an item to a list, such as a launch's attributes, and so move the other items.
    is_longer = any(o.path in lengths and o.received.number > o.sent.number for o in others)
    return Impact.UNKNOWN if is_longer and not exchange.entry.meaning.splits else Impact.DAMAGE


def of_output(exchange: Exchange, difference: Difference, process: Process) -> Impact:
    entry, found = exchange.entry, difference.received.number
    if difference.cut:
        return Impact.DAMAGE
    if difference.is_reference:
        return Impact.UNKNOWN if process.is_from_driver(found) else Impact.DAMAGE
    if entry.effect == Effect.WORK:
        return Impact.DAMAGE
    if entry.effect == Effect.CREATE:  # it describes the new object, as a pitch does
        width = next((number_at(exchange.call, row[0]) for row in entry.meaning.size.values()), 0)
        return Impact.DAMAGE if exchange.below or found < (width or 0) else Impact.UNKNOWN
    is_of_card = entry.effect == Effect.QUERY and entry.capability in _OF_THE_CARD
    return Impact.INTACT if is_of_card and not difference.is_missing else Impact.UNKNOWN


def least_bytes(call: Call) -> int:
    """What a linear allocation needs at the least; 0 for any other call."""
    size = catalogue().entry(call.entry).meaning.size
    factors = size.get("bytes") or size.get("rows")
    return prod(number_at(call, path) or 0 for path in factors) if factors else 0
