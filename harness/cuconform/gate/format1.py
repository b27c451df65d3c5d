"""Reading what only a baseline of format 1 has: its passes, as JSON, compressed with zlib, in base64."""

import base64
import json
import zlib
from itertools import product
from math import prod

from cuconform.gate.coverage import NONE, Spot
from cuconform.inputs.yamlfile import Document
from cuconform.results.records import Malformed, read

_MOST_BYTES = 16 << 20
_Sides = tuple[tuple[str, ...], ...]  # variants, drivers, steps, entry points and routes


def _boxes(document: Document, index: int) -> list[_Sides]:
    raw = document.data["covered"][index]
    if "which" not in raw:
        if raw["passed"]:
            document.fail(
                ("covered", index),
                f"{raw['case']} has passes, but no `which`; restore it from version control",
            )
        return []
    try:
        stream = zlib.decompressobj()
        boxes = read(list[_Sides], json.loads(stream.decompress(base64.b64decode(raw["which"]), _MOST_BYTES)))
        is_whole = stream.eof and all(len(box) == len(Spot._fields) - 1 for box in boxes)
    except (ValueError, RecursionError, zlib.error, Malformed):
        is_whole = False
    if not is_whole:
        document.fail(("covered", index, "which"), "this line is damaged; restore it from version control")
    return boxes


def passes_in(document: Document, most: int) -> frozenset[Spot]:
    passes: set[Spot] = set()
    for index, raw in enumerate(document.data["covered"]):
        for box in _boxes(document, index):
            if (most := most - prod(map(len, box))) < 0:
                document.fail(("covered", index), "stands for more checks than the limit")
            cells = set(product(raw.get("variants", NONE), raw["drivers"]))
            passes.update(Spot(raw["case"], *point) for point in product(*box) if point[:2] in cells)
    return frozenset(passes)
