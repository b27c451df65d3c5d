"""Exactly which checks passed, in little room.

The passes of a case are points in five dimensions, and most lie in a few boxes: these entry points, by these
routes, in these steps, on these variants and drivers. A box is written as its five sides.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from cuconform.results.model import CellResult, Evidence, Results, Verdict

Names = tuple[str, ...]
CheckKey = tuple[str, str, str]  # step, subject, route


class Place(NamedTuple):
    """A cell, by the parts of its name."""

    case: str
    variant: str
    driver: str

    def __str__(self) -> str:
        return f"{self.case}[{'-'.join(filter(None, self[1:]))}]"


class Box(NamedTuple):
    variants: Names
    drivers: Names
    steps: Names
    entries: Names
    routes: Names


class Block(NamedTuple):
    """One case's cells on every pair of these variants and drivers, and what passed in them."""

    case: str
    evidence: Evidence
    variants: Names
    drivers: Names
    passed: tuple[Box, ...]

    @property
    def passes(self) -> int:
        return sum(prod(map(len, box)) for box in self.passed)


class Covered(NamedTuple):
    evidence: Evidence
    passed: set[CheckKey]


def place_of(cell: CellResult) -> Place:
    return Place(cell.case, "-".join(filter(None, (cell.toolkit, cell.variant))), cell.driver)


def _boxes(points: Iterable[Names], sides: Sequence[int]) -> list[tuple[Names, ...]]:
    """Join boxes that differ in one side alone, a side at a time. No point is gained or lost."""
    boxes: list[tuple[Names, ...]] = [tuple((name,) for name in point) for point in points]
    for side in sides:
        joined: dict[tuple[Names, ...], list[str]] = defaultdict(list)
        for box in boxes:
            joined[box[:side] + box[side + 1 :]] += box[side]
        boxes = [(*rest[:side], tuple(sorted(names)), *rest[side:]) for rest, names in joined.items()]
    return sorted(boxes)


def blocks_of(results: Results) -> list[Block]:
    cases: dict[tuple[str, Evidence], dict[Names, CellResult]] = defaultdict(dict)
    for cell in results.cells:
        cases[cell.case, cell.evidence][place_of(cell)[1:]] = cell
    blocks = []
    for (case, evidence), cells in sorted(cases.items()):
        for variants, drivers in _boxes(cells, (0, 1)):
            points = {
                (*place, *check.key)
                for place in product(variants, drivers)
                for check in cells[place].checks
                if check.verdict == Verdict.PASS
            }
            passed = tuple(Box(*sides) for sides in _boxes(points, (4, 1, 0, 2, 3)))
            blocks.append(Block(case, evidence, variants, drivers, passed))
    return blocks


def cells_of(blocks: Iterable[Block]) -> dict[Place, Covered]:
    covered: dict[Place, Covered] = {}
    for block in blocks:
        for variant, driver in product(block.variants, block.drivers):
            cell = covered.setdefault(Place(block.case, variant, driver), Covered(block.evidence, set()))
            for box in block.passed:
                if variant in box.variants and driver in box.drivers:
                    cell.passed.update(product(box.steps, box.entries, box.routes))
    return covered
