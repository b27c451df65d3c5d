"""Place declared parameters as the assembler does."""

from collections.abc import Sequence
from dataclasses import dataclass

from cuconform.params.kernel import Param

_SMALL_BUFFER = 4352  # before sm_90, a buffer larger than this is laid out from 0


@dataclass(frozen=True, slots=True)
class Declared:
    size: int
    alignment: int


def lay_out(declared: Sequence[Declared], sm: int) -> tuple[Param, ...]:
    """The parameters' places on architecture number `sm`.

    From sm_70 to sm_90, what is aligned is the address in the constant bank and not the offset in the
    buffer. So a parameter aligned to more than 16 bytes may not be where a host struct would have it.
    """
    plain = _from_base(declared, 0)
    if not plain or not 70 <= sm <= 90:
        return plain
    if sm == 90:
        return _from_base(declared, 0x210)
    is_small = plain[-1].offset + plain[-1].size <= _SMALL_BUFFER
    return _from_base(declared, 0x160) if is_small else plain


def without_room(before: Sequence[Param]) -> Param:
    """A texture, surface or sampler reference is bound apart from the buffer. It stands where the last one ends."""
    return Param(before[-1].offset + before[-1].size if before else 0, 0)


def _from_base(declared: Sequence[Declared], base: int) -> tuple[Param, ...]:
    params: list[Param] = []
    address = base
    for item in declared:
        address += -address % item.alignment
        params.append(Param(address - base, item.size) if item.size else without_room(params))
        address += item.size
    return tuple(params)
