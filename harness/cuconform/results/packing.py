"""A run's cells in little room. Each distinct check, detail and list of checks is stored once, and all is compressed."""

import base64
import json
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

import zstandard

from cuconform.results.model import CellResult, Check, Detail, Verdict
from cuconform.results.records import Malformed, read

MOST_UNPACKED = 64 << 20
MOST_CHECKS = 8_000_000
_MOST_CONTAINERS, _MOST_VALUES = (
    3_000_000,
    20_000_000,
)  # of one JSON text, whose size says little of its memory
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_Key = TypeVar("_Key", bound=Hashable)


def to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def from_json(data: bytes) -> Any:
    if data.count(b"[") + data.count(b"{") > _MOST_CONTAINERS or data.count(b",") > _MOST_VALUES:
        raise Malformed(
            f"it has more than the limit of {_MOST_CONTAINERS:,} records or {_MOST_VALUES:,} values"
        )
    return json.loads(data)


def _number(numbers: dict[_Key, int], key: _Key) -> int:
    return numbers.setdefault(key, len(numbers))


def rows_of(checks: Iterable[Check]) -> dict[str, object]:
    """Checks are rows of step, subject, route, verdict, and the place of a detail in `details`."""
    details: dict[Detail, int] = {}
    rows = [(*check[:4], _number(details, check.detail)) if check.detail else check[:4] for check in checks]
    brief = [{key: value for key, value in detail._asdict().items() if value} for detail in details]
    return {"checks": rows, "details": brief}


def take_checks(fields: dict[str, Any]) -> list[Check]:
    """Takes out what `rows_of` gave."""
    details = dict(enumerate(read(list[Detail], fields.pop("details", None), "details")))
    rows, checks = read(list, fields.pop("checks", None), "checks"), list[Check]()
    try:  # rows are most of a file, so they are not left to `read`
        for row in rows:
            if len(row) == 4:
                (step, subject, route, verdict), detail = row, None
            else:
                step, subject, route, verdict, place = row
                detail = details[place]
            if not (type(row) is list and type(step) is type(subject) is type(route) is str):
                raise TypeError
            checks.append(tuple.__new__(Check, (step, subject, route, _VERDICTS[verdict], detail)))
    except (TypeError, ValueError, KeyError):
        problem = f"{to_json(row)[:80]} is not a step, subject, route, verdict and detail"
        raise Malformed(problem, "checks", len(checks)) from None
    return checks


def pack(cells: Sequence[CellResult]) -> str:
    checks: dict[Check, int] = {}
    lists: dict[tuple[Check, ...], int] = {}
    heads = [{**vars(cell), "checks": _number(lists, tuple(cell.checks))} for cell in cells]
    numbers = [[_number(checks, check) for check in each] for each in lists]
    text = to_json({**rows_of(checks), "lists": numbers, "cells": heads})
    return base64.b64encode(zstandard.ZstdCompressor(6, write_checksum=True).compress(text.encode())).decode()


def _unpacked(text: str) -> bytes:
    try:
        compressed = base64.b64decode(text, validate=True)
        if not 0 <= zstandard.frame_content_size(compressed) <= MOST_UNPACKED:
            raise Malformed(f"unpacked, it is larger than the limit of {MOST_UNPACKED >> 20} MiB")
        return zstandard.decompress(compressed)
    except (ValueError, zstandard.ZstdError):
        raise Malformed("it is damaged") from None


def unpack(text: str) -> list[CellResult]:
    raw = read(dict, from_json(_unpacked(text)))
    checks, cells, count = dict(enumerate(take_checks(raw))), list[CellResult](), 0
    try:
        lists = dict(enumerate([*map(checks.__getitem__, each)] for each in raw["lists"]))
        for index, head in enumerate(raw["cells"]):
            own = lists[head["checks"]]
            if (count := count + len(own)) > MOST_CHECKS:
                raise Malformed(f"it has more than the limit of {MOST_CHECKS:,} checks")
            cells.append(read(CellResult, head | {"checks": []}, "cells", index))
            cells[-1].checks = list(own)
    except (TypeError, KeyError):
        raise Malformed("a cell names checks that are not there") from None
    return cells
