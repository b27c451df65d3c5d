"""Programs that put the hook's own calls in every pair of situations, and on both sides of a context's end."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from cuconform.program.generate import limits
from cuconform.program.generate.operations import Operation
from cuconform.situation import pairwise

_FEWEST_CALLS = 4  # in one program
_AGAIN = "cuDevicePrimaryCtxRetain(primary, 0); cuCtxSetCurrent(primary)"
ENDS = (
    f"cuDevicePrimaryCtxReset_v2(0); {_AGAIN}",
    f"cuDevicePrimaryCtxRelease_v2(0); {_AGAIN}",
    "cuCtxDestroy_v2(other); cuCtxCreate_v2(other, 0, 0)",
)


def _around_an_end(operations: Sequence[Operation], end: str) -> Iterator[str]:
    yield "cuCtxCreate_v2(other, 0, 0)" if "other" in end else "cuCtxSetCurrent(primary)"
    yield from (each.of("a").text for each in operations)
    yield end
    yield from (each.of("b").text for each in operations)


def in_situations(operations: Sequence[Operation], limit: int, has_processes: bool) -> str:
    """Each starts as a random program about the limit, with only the plain path to memory, so that a fault in another
    path cannot hide a fault in a situation. The operations are dealt out in turn."""
    lines, dealt = list[str](), cycle(operations)
    count = min(len(operations), max(_FEWEST_CALLS, -(-len(operations) // len(pairwise()))))
    for number, situation in enumerate(pairwise()):
        moves = limits.random_moves(number, has_processes, other_paths=0)
        lines += (
            f"== pairs {number + 1}",
            situation.text,
            limits.text_of(moves, limit, situation.setting.cards),
        )
        lines += ("cuCtxSetCurrent(primary)", *(each.of("a").text for each in islice(dealt, count)))
    for end in ENDS * bool(operations):
        lines += (f"== [alone] around {end.partition('(')[0]}", *_around_an_end(operations, end))
    return "\n".join(lines)
