"""Plans for the sweep's unusual calls: those that any hook gets, and those that its own constants suggest."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import VITAL, Effect, Role
from cuconform.program.sweep import Trial, Variant
from cuconform.program.sweep.made_up import ABSENT, DEVICE_MEMORY

_SIZES, _COUNTS = range(256, 64 << 20), range(256, 100_000)
_BEYOND_ANY_CARD, _GRANULE, _NO_ENUMERATOR = 1 << 40, 2 << 20, 1 << 20
_OF_MEMORY = ("allocate", "memory")
_MOST_CONSTANTS, _MOST_SIZES, _MOST_REPEATED = 4, 240, 6


def _can_be_made(entry: Entry) -> bool:
    """Only the usual sweep learns which signature a hook has, of a function that has had two."""
    known, has_two = entry.meaning, entry.symbol or entry.name in catalogue().older
    return entry.params is not None and not (
        known.unswept or known.pretend or has_two or catalogue().is_narrow(entry)
    )


def _values(entry: Entry) -> Iterator[Trial]:
    for argument in layout_of(entry.name).arguments:
        if argument.param.type == "CUdevice":
            yield Trial(entry.name, Variant.VALUES, argument.name, ABSENT)
        elif argument.type.kind == "enum":
            numbers = dict.fromkeys((*(number for _, number in argument.type.values), 0, _NO_ENUMERATOR))
            yield from (Trial(entry.name, Variant.VALUES, argument.name, number) for number in numbers)


def _null_pointers(entry: Entry) -> Iterator[Trial]:
    """For each output, and for the struct that describes an allocation, a copy or a launch."""
    known = entry.meaning
    is_described = known.size or "rectangle" in known.splits.values() or entry.capability == "launch"
    is_checked = is_described and entry.library == "driver" and not known.null_crashes
    for argument in layout_of(entry.name).arguments:
        if argument.role in (Role.OUT, Role.STRING, Role.LENT):
            yield Trial(entry.name, Variant.NULL, argument.name)
        elif is_checked and argument.role in (Role.IN, Role.INOUT) and _is_one_struct(argument):
            yield Trial(entry.name, Variant.NULL_INPUT, argument.name)


def _is_one_struct(argument: Argument) -> bool:
    is_struct = catalogue().type(argument.type.to).kind == "struct"
    return is_struct and argument.pointer is not None and not argument.pointer.count_from


def _smallest(entry: Entry) -> Iterator[Trial]:
    """Work that cannot be split any further: one element, or one row. Also the wide allocation's other arguments,
    which never reach the driver if a limit refuses its size."""
    for shape, (first, *_) in entry.meaning.size.items() if entry.capability == "allocate" else ():
        yield from [Trial(entry.name, Variant.OTHER_FLAGS, first, _GRANULE)] * (shape != "texels")
    for name, steps in entry.meaning.splits.items():
        yield Trial(entry.name, Variant.VALUES, f"{name}.Height" if steps == "rectangle" else name, 1)


def _not_zero(entry: Entry) -> Iterator[Trial]:
    """Every other call has 0 for these, so a hook could drop them unseen."""
    for argument in layout_of(entry.name).arguments if entry.capability in _OF_MEMORY else ():
        if argument.type.kind in ("int", "size") and entry.meaning.values.get(argument.name) == 0:
            yield Trial(entry.name, Variant.VALUES, argument.name, _GRANULE)


def for_any_hook(entries: Sequence[Entry]) -> Iterator[Trial]:
    """Null pointers, each function as a process's first call, each question that can be asked, the smallest work,
    no memory and more than there is, and each object ended by another thread."""
    for entry in filter(_can_be_made, entries):
        yield from (*_null_pointers(entry), *_smallest(entry), *_not_zero(entry))
        if entry.library != "runtime":
            yield Trial(entry.name, Variant.BEFORE_INIT)
        if entry.effect == Effect.QUERY and not (entry.per_thread or entry.meaning.scripted):
            yield from _values(entry)
        elif entry.effect == Effect.DESTROY and entry.capability != "context":
            yield Trial(entry.name, Variant.ELSEWHERE)
        elif (
            DEVICE_MEMORY in entry.meaning.creates.values()
            and _length_of(entry)
            and not entry.meaning.managed
        ):
            yield Trial(entry.name, Variant.TOO_LARGE, _length_of(entry), _BEYOND_ANY_CARD)
            # The driver refuses a size of zero, so a hook that may round sizes up would seem to hide an error.
            if entry.library == "runtime":
                yield Trial(entry.name, Variant.VALUES, _length_of(entry), 0)


def _length_of(entry: Entry) -> str:
    """The parameter that gives a size in bytes or elements, if one does."""
    lengths = (*entry.meaning.splits, *entry.meaning.size.get("bytes", ()))
    numbers = {a.name for a in layout_of(entry.name).arguments if not a.pointer}
    return next((name for name in lengths if name in numbers), "")


def _sizes(entry: Entry, constants: Sequence[int]) -> Iterator[Trial]:
    """A compiler may compare with a neighbour of the number in the source."""
    near = (
        n for c in islice((c for c in constants if c in _SIZES), _MOST_CONSTANTS) for n in (c, c + 1, c - 1)
    )
    sizes = dict.fromkeys(times * number for number in near for times in (1, 2))
    return (Trial(entry.name, Variant.SIZES, _length_of(entry), size) for size in sizes if _length_of(entry))


def from_constants(constants: Mapping[str, Sequence[int]], is_paced: bool) -> list[Trial]:
    """`constants` are those that each wrapper compares with. Work that `is_paced` would take too long to repeat."""
    entries = [entry for entry in map(catalogue().entry, sorted(constants)) if _can_be_made(entry)]
    entries.sort(key=lambda entry: (entry.per_thread, entry.capability not in VITAL))
    sizes = filter(None, chain(*zip_longest(*(_sizes(entry, constants[entry.name]) for entry in entries))))
    counts = {
        entry.name: max((c for c in constants[entry.name] if c in _COUNTS), default=0) for entry in entries
    }
    repeats = (
        Trial(entry.name, Variant.REPEATED, "", counts[entry.name] + 2)
        for entry in sorted(entries, key=lambda entry: -counts[entry.name])
        if counts[entry.name] and entry.effect != Effect.ACT and not (is_paced and entry.effect == Effect.WORK)
        and entry.capability != "context"
    )  # fmt: skip
    return [*islice(sizes, _MOST_SIZES), *islice(repeats, _MOST_REPEATED)]
