"""A baseline as YAML. `docs/ci.md` describes it."""

from datetime import date
from math import prod
from pathlib import Path
from typing import Any

import yaml

from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.gate.baseline import Baseline, Known, Scope
from cuconform.gate.coverage import Block, Box
from cuconform.inputs.yamlfile import MOST_BYTES, Document, read_yaml

FORMAT = 1
_MOST_CHECKS = 10_000_000
_NONE = ("",)
_HEAD = """\
# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link` and `expires` (YYYY-MM-DD).
"""
_COVERED = "\n# What passed: in each item of `passed`, every combination of its lists.\n"


def load_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise CannotJudge(
            f"{path}: no such baseline; `cuconform gate DIR --baseline {path} --update` writes one"
        )
    document = read_yaml(path, "baseline")
    raw = document.data
    known = [_known(document, index) for index in range(len(raw.get("known", [])))]
    for index, item in enumerate(known):
        if any(other.id == item.id for other in known[:index]):
            document.fail(("known", index, "id"), f"{item.id!r} is given twice")
    blocks = [_block(item) for item in raw["covered"]]
    size = sum(
        len(b.variants) * len(b.drivers) + sum(prod(map(len, box)) for box in b.passed) for b in blocks
    )
    if size > _MOST_CHECKS:
        document.fail(("covered",), f"stands for more than the limit of {_MOST_CHECKS:,} checks")
    return Baseline(raw.get("release", ""), raw.get("hook", ""), known, raw.get("budgets", {}), blocks)


def _known(document: Document, index: int) -> Known:
    raw = document.data["known"][index]
    try:
        expires = date.fromisoformat(raw["expires"]) if "expires" in raw else None
    except ValueError as error:
        document.fail(("known", index, "expires"), f"{raw['expires']!r} is not a date: {error}")
    words = (raw.get(key, "") for key in ("summary", "reason", "link"))
    scope = Scope(*(tuple(raw.get(side, ())) for side in Scope._fields))
    return Known(raw["id"], next(words), next(words), next(words), expires, raw.get("checks"), scope)


def _whole(variants: tuple[str, ...], drivers: tuple[str, ...]) -> Box:
    """What a side of a box is when it is left out."""
    return Box(variants, drivers, _NONE, _NONE, _NONE)


def _block(raw: dict[str, Any]) -> Block:
    whole = _whole(tuple(raw.get("variants", _NONE)), tuple(raw["drivers"]))
    passed = (
        whole._replace(**{side: tuple(names) for side, names in box.items()}) for box in raw.get("passed", [])
    )
    return Block(raw["case"], raw["evidence"], whole.variants, whole.drivers, tuple(passed))


class _Writer(yaml.SafeDumper):
    """Tuples go on one line, lists are indented, and nothing becomes an alias."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _names(writer: _Writer, names: tuple[str, ...]) -> yaml.Node:
    return writer.represent_sequence("tag:yaml.org,2002:seq", names, flow_style=True)


def _text(writer: _Writer, text: str) -> yaml.Node:
    """The reader's schema keeps `580` and `12.10` as text, so they need no quotes."""
    text = text.encode("utf-8", "backslashreplace").decode()
    kind = (
        ("float" if "." in text else "int") if text[:1] in tuple("123456789") and _is_number(text) else "str"
    )
    return writer.represent_scalar(
        f"tag:yaml.org,2002:{kind}", text, '"' if "\N{NO-BREAK SPACE}" in text else None
    )


def _is_number(text: str) -> bool:
    return text.isascii() and text.replace(".", "", 1).isdecimal()


_Writer.add_representer(tuple, _names)
_Writer.add_representer(str, _text)


def _dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Writer, sort_keys=False, width=110, allow_unicode=True)


def _known_item(known: Known) -> dict[str, object]:
    notes = {"link": known.link, "expires": known.expires, "checks": known.checks, **known.scope._asdict()}
    return {"id": known.id, "summary": known.summary, "reason": known.reason} | {
        k: v for k, v in notes.items() if v
    }


def _block_item(block: Block) -> dict[str, object]:
    whole = _whole(block.variants, block.drivers)
    passed = [
        {side: names for side, names, usual in zip(Box._fields, box, whole, strict=True) if names != usual}
        for box in block.passed
    ]
    item = {**block._asdict(), "passed": passed}
    return {key: value for key, value in item.items() if value and (key, value) != ("variants", _NONE)}


def save_baseline(path: Path, baseline: Baseline) -> None:
    head: dict[str, object] = {"format": FORMAT, "release": baseline.release, "hook": baseline.hook}
    head |= {"budgets": baseline.budgets} if baseline.budgets else {}
    known = _dump({"known": [_known_item(item) for item in baseline.known]}).replace(
        "\n  - id:", "\n\n  - id:"
    )
    covered = _dump({"covered": [_block_item(block) for block in baseline.covered]})
    text = f"{_HEAD}{_dump(head)}\n{known}{_COVERED}{covered}"
    if len(text.encode()) > MOST_BYTES:
        raise CannotJudge(f"{path}: would be larger than 1 MiB; keep a baseline for each suite or driver")
    write_atomically(path, text)
