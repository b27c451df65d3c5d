"""Reading what baselines of formats 1 and 2 have in other ways: their cells, and their checks."""

from itertools import product
from math import prod
from typing import Any

from cuconform.gate.coverage import MOST_SPOTS, NONE, Block, Box, Spot
from cuconform.gate.packed import unpacked
from cuconform.inputs.yamlfile import Document

_Sides = tuple[tuple[str, ...], ...]  # variants, drivers, steps, entry points and routes


def blocks_in(document: Document) -> list[Block]:
    return [
        Block(raw["case"], raw["evidence"], tuple(raw.get("variants", NONE)), tuple(raw["drivers"]))
        for raw in document.data["covered"]
    ]


def boxes_in(items: list[dict[str, Any]]) -> tuple[Box, ...]:
    """Format 2 has them written out."""
    sides = ({**item["in"], **item} for item in items)
    return tuple(
        Box(each["case"], *(tuple(each.get(side, NONE)) for side in Box._fields[1:])) for each in sides
    )


def passes_in(document: Document) -> frozenset[Spot]:
    """Format 1 has the checks that passed."""
    passes, left = set[Spot](), MOST_SPOTS
    for index, raw in enumerate(document.data["covered"]):
        place = ("covered", index)
        if "which" not in raw and raw["passed"]:
            document.fail(place, f"{raw['case']} has passes, but no `which`; restore it from version control")
        for box in (
            unpacked(document, (*place, "which"), raw["which"], list[_Sides]) if "which" in raw else ()
        ):
            if len(box) != len(Spot._fields) - 1 or (left := left - prod(map(len, box))) < 0:
                document.fail(
                    place, f"it is damaged, or stands for more than the limit of {MOST_SPOTS:,} checks"
                )
            variants, drivers = set(raw.get("variants", NONE)), set(raw["drivers"])
            passes.update(
                Spot(raw["case"], *at) for at in product(*box) if at[0] in variants and at[1] in drivers
            )
    return frozenset(passes)
