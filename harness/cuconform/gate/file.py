"""A baseline as YAML. `docs/ci.md` describes it."""

from datetime import date
from pathlib import Path
from typing import TypeVar

import yaml

from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.gate.baseline import Baseline, Known, Scope
from cuconform.gate.coverage import Block, Box
from cuconform.gate.packing import from_line, to_line
from cuconform.inputs.yamlfile import MOST_BYTES, Document, read_yaml

FORMAT = 1
_MOST_CHECKS = 10_000_000
_NAMED_ENTRIES = 10
_NO_VARIANT = ("",)
_HEAD = """\
# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link` and `expires` (YYYY-MM-DD).
"""
_COVERED = "\n# The cells that ran, how many of their checks passed, and which, compressed.\n"
_Value = TypeVar("_Value")


def load_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise CannotJudge(f"{path}: no such baseline; `cuconform gate` with --update writes one")
    document = read_yaml(path, "baseline")
    raw = document.data
    known: dict[str, Known] = {}
    for index in range(len(raw.get("known", []))):
        item = _known(document, index)
        if known.setdefault(item.id, item) is not item:
            document.fail(("known", index, "id"), f"{item.id!r} is given twice")
    blocks, size = [], 0
    for index in range(len(raw["covered"])):
        blocks.append(block := _block(document, index))
        size += len(block.variants) * len(block.drivers) * (len(block.passed) + 1) + block.passes
        if size > _MOST_CHECKS:
            document.fail(("covered", index), f"stands for more than the limit of {_MOST_CHECKS:,} checks")
    return Baseline(
        raw.get("release", ""), raw.get("hook", ""), list(known.values()), raw.get("budgets", {}), blocks
    )


def _unpacked(
    kind: type[tuple[_Value, ...]], document: Document, part: str, index: int, key: str
) -> tuple[_Value, ...]:
    item = document.data[part][index]
    values = from_line(kind, item[key]) if key in item else ()
    if values is None:
        document.fail((part, index, key), "this line is damaged; restore it from version control")
    return values


def _known(document: Document, index: int) -> Known:
    raw = document.data["known"][index]
    try:
        expires = date.fromisoformat(raw["expires"]) if "expires" in raw else None
    except ValueError as error:
        document.fail(("known", index, "expires"), f"{raw['expires']!r} is not a date: {error}")
    summary, reason, link = (raw.get(key, "") for key in ("summary", "reason", "link"))
    scope = Scope(*(tuple(raw.get(side, ())) for side in Scope._fields))
    entries = scope.entries + _unpacked(tuple[str, ...], document, "known", index, "more_entries")
    return Known(
        raw["id"], summary, reason, link, expires, raw.get("checks"), scope._replace(entries=entries),
        raw.get("severity", ""),
    )  # fmt: skip


def _block(document: Document, index: int) -> Block:
    raw = document.data["covered"][index]
    if raw["passed"] and "which" not in raw:
        document.fail(
            ("covered", index), f"{raw['case']} has passes, but no `which`; restore it from version control"
        )
    passed = _unpacked(tuple[Box, ...], document, "covered", index, "which")
    return Block(
        raw["case"], raw["evidence"], tuple(raw.get("variants", _NO_VARIANT)), tuple(raw["drivers"]), passed
    )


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
    return writer.represent_scalar(f"tag:yaml.org,2002:{kind}", text)


def _is_number(text: str) -> bool:
    return text.isascii() and text.replace(".", "", 1).isdecimal()


_Writer.add_representer(tuple, _names)
_Writer.add_representer(str, _text)


def _dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Writer, sort_keys=False, width=110, allow_unicode=True)


def _known_item(known: Known) -> dict[str, object]:
    named = tuple(filter(str.isprintable, known.scope.entries))[
        :_NAMED_ENTRIES
    ]  # YAML cannot hold every name
    more = [entry for entry in known.scope.entries if entry not in named]
    optional = {"link": known.link, "expires": known.expires, "checks": known.checks, **known.scope._asdict()}
    optional |= {"severity": known.severity, "entries": named, "more_entries": more and to_line(more)}
    item: dict[str, object] = {"id": known.id, "summary": known.summary, "reason": known.reason}
    return item | {key: value for key, value in optional.items() if value}


def _block_item(block: Block) -> dict[str, object]:
    item: dict[str, object] = {**block._asdict(), "passed": block.passes}
    if block.variants == _NO_VARIANT:
        del item["variants"]
    return item | ({"which": to_line(block.passed)} if block.passed else {})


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
