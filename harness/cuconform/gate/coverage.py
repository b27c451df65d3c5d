"""Sets of checks in little room, and what a run covered.

Checks are points in several dimensions, and most lie in a few boxes: these entry points, by these routes, in these
steps, on these variants and drivers. A box is written as its sides.

Passes are not kept, since mending a fault changes them. What is kept is the cells, the families that the hook was held
to, and the exceptions. Everything else there passed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from cuconform.api.names import family_of
from cuconform.results.model import FAILURES, NOT_REACHED, CellResult, Check, Evidence, Results, Verdict

Names = tuple[str, ...]
NONE: Names = ("",)
MOST_SPOTS = 600_000  # in a baseline, which then takes under 200 MB
VALUE = "= "  # before a wrong value, among a check's faults


class Place(NamedTuple):
    """A cell, by the parts of its name."""

    case: str
    variant: str
    driver: str

    def __str__(self) -> str:
        return f"{self.case}[{'-'.join(filter(None, self[1:]))}]"


class Spot(NamedTuple):
    """A check."""

    case: str
    variant: str
    driver: str
    step: str
    entry: str
    route: str

    @property
    def place(self) -> Place:
        return Place(*self[:3])


Faults = dict[Spot, frozenset[str]]


class Box(NamedTuple):
    case: str
    variants: Names = NONE
    drivers: Names = NONE
    steps: Names = NONE
    entries: Names = NONE
    routes: Names = NONE
    faults: Names = NONE

    @property
    def size(self) -> int:
        return prod(len(side) or 1 for side in self[1:-1]) * (1 + len(self.faults) // 8)


class Block(NamedTuple):
    """One case's cells on every pair of these variants and drivers."""

    case: str
    evidence: Evidence
    variants: Names
    drivers: Names


def is_searched(case: str) -> bool:
    return case.startswith("search.")


def place_of(cell: CellResult) -> Place:
    return Place(cell.case, "-".join(filter(None, (cell.toolkit, cell.variant))), cell.driver)


@cache
def _storable(name: str) -> str:
    return name.encode("utf-8", "backslashreplace").decode()


def spots_in(cell: CellResult) -> Callable[[Check], Spot]:
    """As a file can hold them. The search has other steps after any change to the hook, so those are left out."""
    (case, variant, driver), has_steps = map(_storable, place_of(cell)), not is_searched(cell.case)
    return lambda check: Spot(
        case,
        variant,
        driver,
        _storable(check.step) * has_steps,
        _storable(check.subject),
        _storable(check.route),
    )


def spot_of(cell: CellResult, check: Check) -> Spot:
    return spots_in(cell)(check)


def _joined(points: Iterable[Names], sides: Sequence[int]) -> list[tuple[Names, ...]]:
    """Join boxes that differ in one side alone, a side at a time. No point is gained or lost."""
    boxes: list[tuple[Names, ...]] = [tuple((name,) for name in point) for point in points]
    for side in sides:
        joined: dict[tuple[Names, ...], list[str]] = defaultdict(list)
        for box in boxes:
            joined[box[:side] + box[side + 1 :]] += box[side]
        boxes = [(*rest[:side], tuple(sorted(names)), *rest[side:]) for rest, names in joined.items()]
    return sorted(boxes)


def boxes_of(faults: Faults) -> tuple[Box, ...]:
    points = ((*spot, fault) for spot, names in faults.items() for fault in names)
    return tuple(Box(case, *sides) for (case,), *sides in _joined(points, (6, 5, 2, 1, 3, 4)))


def faults_in(boxes: Iterable[Box]) -> Faults:
    found: Faults = {}
    for box in boxes:
        faults = frozenset(box.faults)
        for spot in map(Spot._make, product((box.case,), *box[1:6])):
            found[spot] = found[spot] | faults if spot in found else faults
    return found


def cells_in(results: Results) -> dict[Place, Evidence]:
    return {place_of(cell): cell.evidence for cell in results.cells}


def blocks_of(places: dict[Place, Evidence]) -> list[Block]:
    cases: dict[tuple[str, Evidence], set[Names]] = defaultdict(set)
    for place, evidence in places.items():
        cases[place.case, evidence].add(place[1:])
    return [Block(*key, *sides) for key, cells in sorted(cases.items()) for sides in _joined(cells, (0, 1))]


def cells_of(blocks: Iterable[Block]) -> dict[Place, Evidence]:
    return {Place(b.case, *pair): b.evidence for b in blocks for pair in product(b.variants, b.drivers)}


def families_of(results: Results, earlier: Iterable[str] = ()) -> Names:
    """Those that the hook intercepts or was blamed for, and the `earlier` ones unless it now leaves them alone."""
    held, left, decided = set(earlier), set[str](), {Verdict.PASS, *FAILURES}
    for check in _checks(results):
        if check.verdict in decided or (check.detail and check.detail.severity):
            held.add(check.subject)
        elif check.verdict == Verdict.UNCLAIMED and not (check.detail and check.detail.cause == NOT_REACHED):
            left.add(check.subject)
    # A name that the driver lacks passes whether or not its family is wrapped.
    names = {family_of(name) for name in held if name.isidentifier()} - set(map(family_of, left))
    return tuple(sorted(names))


def _checks(results: Results) -> Iterator[Check]:
    """Each once, where equal ones are one object, as they are in a run that has been read."""
    return iter({id(check): check for cell in results.cells for check in cell.checks}.values())
