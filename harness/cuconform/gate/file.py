"""A baseline as YAML. `docs/ci.md` describes it."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from cuconform.api.names import family_of
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.gate.baseline import Baseline, Known
from cuconform.gate.coverage import NONE, Block, Box
from cuconform.gate.format1 import passes_in
from cuconform.inputs.yamlfile import MOST_BYTES, Document, read_yaml

FORMAT = 2
_MOST_CHECKS = 2_000_000
_HEAD = """\
# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link`, `expires` (YYYY-MM-DD) and `flaky`.
"""
_NOTES = {
    "families": "Those that the hook intercepts or is blamed for.",
    "undecided": "Checks that could not be made or decided, with no finding to explain it.",
    "covered": "The cells that ran.",
}


def load_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise CannotJudge(f"{path}: no such baseline; `cuconform gate` with --update writes one")
    document = read_yaml(path, "baseline", older={1: "baseline-1"})
    raw = document.data
    known: dict[str, Known] = {}
    for index in range(len(raw.get("known", []))):
        item = _known(document, index)
        if known.setdefault(item.id, item) is not item:
            document.fail(("known", index, "id"), f"{item.id!r} is given twice")
    blocks = [
        Block(b["case"], b["evidence"], tuple(b.get("variants", NONE)), tuple(b["drivers"]))
        for b in raw["covered"]
    ]
    baseline = Baseline(
        raw.get("release", ""), raw.get("hook", ""), list(known.values()), raw.get("budgets", {}), blocks,
        tuple(raw.get("families", ())), _boxes(raw.get("undecided", ())),
    )  # fmt: skip
    boxes = (*baseline.undecided, *(box for item in known.values() for box in item.seen))
    if sum(box.size for box in boxes) + sum(len(b.variants) * len(b.drivers) for b in blocks) > _MOST_CHECKS:
        document.fail((), f"it stands for more than the limit of {_MOST_CHECKS:,} checks")
    if raw["format"] == FORMAT:
        return baseline
    passes = passes_in(document, _MOST_CHECKS)
    return replace(baseline, passes=passes, families=tuple({family_of(spot.entry) for spot in passes}))


def _boxes(items: list[dict[str, Any]]) -> tuple[Box, ...]:
    sides = ({**item["in"], **item} for item in items)
    return tuple(
        Box(each["case"], *(tuple(each.get(side, NONE)) for side in Box._fields[1:])) for each in sides
    )


def _known(document: Document, index: int) -> Known:
    raw = document.data["known"][index]
    try:
        expires = date.fromisoformat(raw["expires"]) if "expires" in raw else None
    except ValueError as error:
        document.fail(("known", index, "expires"), f"{raw['expires']!r} is not a date: {error}")
    summary, reason, link = (raw.get(key, "") for key in ("summary", "reason", "link"))
    return Known(
        raw["id"], summary, reason, link, expires, raw.get("flaky", False), raw.get("severity", ""),
        _boxes(raw.get("seen", ())), tuple(raw.get("cases", ())),
    )  # fmt: skip


class _Line(dict[str, object]):
    """A mapping that goes on one line."""


class _Writer(yaml.SafeDumper):
    """Tuples go on one line, lists are indented, and nothing becomes an alias."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(writer: _Writer, text: str) -> yaml.Node:
    """The reader's schema keeps `580` and `12.10` as text, so they need no quotes."""
    text = text.encode("utf-8", "backslashreplace").decode()
    kind = (
        ("float" if "." in text else "int") if text[:1] in tuple("123456789") and _is_number(text) else "str"
    )
    return writer.represent_scalar(
        f"tag:yaml.org,2002:{kind}", text, style=None if text.isprintable() else '"'
    )


def _is_number(text: str) -> bool:
    return text.isascii() and text.replace(".", "", 1).isdecimal()


_Writer.add_representer(
    tuple, lambda writer, names: writer.represent_sequence("tag:yaml.org,2002:seq", names, True)
)
_Writer.add_representer(
    _Line, lambda writer, line: writer.represent_mapping("tag:yaml.org,2002:map", line, True)
)
_Writer.add_representer(str, _text)


def _dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Writer, sort_keys=False, width=MOST_BYTES, allow_unicode=True)


def _stated(sides: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in sides.items() if value != NONE}


def _box_items(boxes: tuple[Box, ...]) -> list[dict[str, object]]:
    items: list[dict[str, object]] = []
    for box in boxes:
        sides = _stated(box._asdict())
        lists = {key: list(getattr(box, key)) for key in ("faults", "entries") if sides.pop(key, None)}
        items.append({"in": _Line(sides), **lists})
    return items


def _known_item(known: Known) -> dict[str, object]:
    optional = {
        "link": known.link,
        "expires": known.expires,
        "flaky": known.flaky,
        "severity": known.severity,
    }
    item: dict[str, object] = {"id": known.id, "summary": known.summary, "reason": known.reason}
    return item | {
        key: value for key, value in (optional | {"seen": _box_items(known.seen)}).items() if value
    }


def save_baseline(path: Path, baseline: Baseline) -> None:
    head: dict[str, object] = {"format": FORMAT, "release": baseline.release, "hook": baseline.hook}
    head |= {"budgets": baseline.budgets} if baseline.budgets else {}
    items = (_dump({"known": [_known_item(item)]}).removeprefix("known:") for item in baseline.known)
    lists = {
        "families": list(baseline.families),
        "undecided": _box_items(baseline.undecided),
        "covered": [_Line(_stated(block._asdict())) for block in baseline.covered],
    }
    rest = (f"\n# {_NOTES[key]}\n{_dump({key: value})}" for key, value in lists.items())
    text = "".join((_HEAD, _dump(head), "\nknown:\n", *items, *rest))
    if len(text.encode()) > MOST_BYTES:
        raise CannotJudge(f"{path}: would be larger than 1 MiB; keep a baseline for each suite or driver")
    write_atomically(path, text)
