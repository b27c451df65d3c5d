"""Every check of a run, packed for the page's script.

Cells repeat each other's checks and outcomes, so each is listed once and a cell holds their numbers.
"""

import base64
import gzip
import json
from typing import TypeVar

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import CAPABILITIES
from cuconform.api.names import is_entry_point
from cuconform.gate.wording import place_in_words
from cuconform.render import glossary
from cuconform.render.command import cell_command
from cuconform.render.subject import EVIDENCE_NAMES, State, state_of
from cuconform.render.text import printable
from cuconform.results.model import Check, Detail, Results, Verdict

_MOST_OUTPUT = 16_000  # characters of one cell's output; results.json has them all
_ALL_OUTPUT = 2_000_000
_SHOWN = (
    "expected",
    "actual",
    "allow",
    "control",
    "hooked",
    "attempts",
    "judged_line",
    "situation",
    "timeline",
)
_Key = TypeVar("_Key")


def _number(numbers: dict[_Key, int], key: _Key) -> int:
    return numbers.setdefault(key, len(numbers))


def _safe(value: object) -> object:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict):
        return {printable(key): _safe(item) for key, item in value.items()}
    return [_safe(item) for item in value] if isinstance(value, list | tuple) else value


def shortened(output: str, most: int) -> str:
    if len(output) <= most:
        return output
    half = most // 2
    gap = f"[{len(output) - 2 * half:,} characters left out; see results.json]"
    return f"{output[:half]}\n{gap}\n{output[-half:]}"


def _outcome(verdict: Verdict, detail: Detail | None) -> dict[str, object]:
    check = Check("", "", "", verdict, detail)
    shown = {key: getattr(detail, key) for key in _SHOWN if getattr(detail, key, None)}
    if detail and detail.stacks:
        shown["stacks"] = [
            (stack.thread, [place_in_words(frame) for frame in stack.frames]) for stack in detail.stacks
        ]
    if detail and detail.where:
        shown["where"] = [place_in_words(where) for where in detail.where]
    return {**shown, "verdict": verdict, "state": state_of(check), "finding": check.finding}


def packed(results: Results) -> str:
    """JSON, compressed and in base64, so that no text of a hook's is ever read as markup."""
    checks: dict[tuple[str, str, str], int] = {}
    outcomes: dict[tuple[Verdict, Detail | None], int] = {}
    outputs: dict[str, int] = {}
    lists: dict[tuple[Check, ...], int] = {}
    cells, columns = list[dict[str, object]](), list[list[list[int]]]()
    for cell in results.cells:
        cells.append(
            {
                **{key: vars(cell)[key] for key in ("id", "driver", "requirement", "program")},
                "evidence": EVIDENCE_NAMES[cell.evidence],
                "note": cell.driver_note
                + f"; inferred from driver {cell.inferred_from}" * bool(cell.inferred_from),
                "command": cell_command(results.run, cell),
                "output": _number(outputs, cell.output),
            }
        )
        if (own := lists.get(key := tuple(cell.checks))) is None:
            pairs = [(_number(checks, check[:3]), _number(outcomes, check[3:])) for check in key]
            own = lists[key] = len(columns)
            columns.append([[pair[0] for pair in pairs], [pair[1] for pair in pairs]])
        cells[-1]["list"] = own
    most = max(min(_MOST_OUTPUT, _ALL_OUTPUT // max(len(outputs), 1)), 200)
    subjects, known = dict.fromkeys(subject for _, subject, _ in checks), catalogue()
    # A driver may be newer than the catalogue. Other subjects are names that were looked up in vain.
    entries = [
        name for name in subjects if name in known.entries or (name.isidentifier() and is_entry_point(name))
    ]
    text = {
        "states": [{"word": state.word, "sign": state.sign} for state in State],
        "verdicts": glossary.VERDICTS,
        "routes": glossary.ROUTES,
        "capabilities": CAPABILITIES,
        "entries": {name: known.entry(name).capability for name in entries},
        "cells": cells,
        "checks": list(checks),
        "outcomes": [_outcome(*outcome) for outcome in outcomes],
        "outputs": [shortened(output, most) for output in outputs],
    }
    data = json.dumps([_safe(text), columns], separators=(",", ":"))
    return base64.b64encode(gzip.compress(data.encode(), 4, mtime=0)).decode()
