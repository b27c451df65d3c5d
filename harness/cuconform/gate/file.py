"""A baseline as YAML. `docs/ci.md` describes it."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import yaml

from cuconform.api.names import family_of
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.gate import older
from cuconform.gate.baseline import Baseline, Known, Terms
from cuconform.gate.coverage import MOST_SPOTS, Block, Box, Names
from cuconform.gate.packed import packed, unpacked
from cuconform.inputs.yamlfile import MOST_BYTES, Document, read_yaml

FORMAT = 3
_HEAD = """\
# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# You may edit `budgets`, and each known finding's `reason`, `link`, `expires` (YYYY-MM-DD) and `flaky`. They are kept.
"""
_FOOT = "\n# The rest is for the gate: each finding's checks, and what ran. Do not edit it.\n"


class _Coverage(NamedTuple):
    covered: list[Block]
    families: Names
    undecided: tuple[Box, ...]


def load_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise CannotJudge(f"{path}: no such baseline; `cuconform gate` with --update writes one")
    document = read_yaml(path, "baseline", older={1: "baseline-1", 2: "baseline-2"})
    raw = document.data
    known: dict[str, Known] = {}
    for index in range(len(raw.get("known", []))):
        item = _known(document, index)
        if known.setdefault(item.id, item) is not item:
            document.fail(("known", index, "id"), f"{item.id!r} is given twice")
    if is_current := raw["format"] == FORMAT:
        coverage = unpacked(document, ("coverage",), raw["coverage"], _Coverage)
    else:
        undecided = older.boxes_in(raw.get("undecided", []))
        coverage = _Coverage(older.blocks_in(document), tuple(raw.get("families", ())), undecided)
    terms = Terms(tuple(raw.get("promises", ())), tuple(raw.get("excuses", ()))) if is_current else None
    baseline = Baseline(
        raw.get("release", ""), raw.get("hook", ""), list(known.values()), raw.get("budgets", {}), *coverage,
        terms=terms,
    )  # fmt: skip
    if _size(baseline) > MOST_SPOTS:
        document.fail((), f"it stands for more than the limit of {MOST_SPOTS:,} checks")
    if raw["format"] > 1:
        return baseline
    passes = older.passes_in(document)
    return replace(baseline, passes=passes, families=tuple({family_of(spot.entry) for spot in passes}))


def _size(baseline: Baseline) -> int:
    boxes = (*baseline.undecided, *(box for item in baseline.known for box in item.seen))
    return sum(box.size for box in boxes) + sum(len(b.variants) * len(b.drivers) for b in baseline.covered)


def _known(document: Document, index: int) -> Known:
    raw = document.data["known"][index]
    try:
        expires = date.fromisoformat(raw["expires"]) if "expires" in raw else None
    except ValueError as error:
        document.fail(("known", index, "expires"), f"{raw['expires']!r} is not a date: {error}")
    seen = older.boxes_in(raw.get("seen", []))
    if text := document.data.get("checks", {}).get(raw["id"]):
        seen = unpacked(document, ("checks", raw["id"]), text, tuple[Box, ...])
    summary, reason, link, where, extent = (
        raw.get(key, "") for key in ("summary", "reason", "link", "where", "extent")
    )
    return Known(
        raw["id"], summary, reason, link, expires, raw.get("flaky", False), raw.get("severity", "error"), seen,
        tuple(raw.get("cases", ())), where, extent,
    )  # fmt: skip


class _Writer(yaml.SafeDumper):
    """Lists are indented, and nothing becomes an alias."""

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


_Writer.add_representer(str, _text)


def _dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Writer, sort_keys=False, width=MOST_BYTES, allow_unicode=True)


def _known_item(known: Known) -> dict[str, object]:
    stated = {
        "id": known.id, "summary": known.summary, "severity": known.severity * (known.severity != "error"),
        "where": known.where, "extent": known.extent, "reason": known.reason, "link": known.link,
        "expires": known.expires, "flaky": known.flaky,
    }  # fmt: skip
    return {key: value for key, value in stated.items() if value or key == "reason"}


def save_baseline(path: Path, baseline: Baseline) -> None:
    terms = baseline.terms or Terms()
    optional = {"budgets": baseline.budgets, "promises": list(terms.promises), "excuses": list(terms.excuses)}
    head = {"format": FORMAT, "release": baseline.release, "hook": baseline.hook}
    items = (_dump({"known": [_known_item(item)]}).removeprefix("known:") for item in baseline.known)
    foot = {
        "checks": {known.id: packed(known.seen) for known in baseline.known if known.seen},
        "coverage": packed(_Coverage(baseline.covered, baseline.families, baseline.undecided)),
    }
    stated = {key: value for key, value in optional.items() if value}
    text = "".join((_HEAD, _dump(head | stated), "\nknown:\n", *items, _FOOT, _dump(foot)))
    if len(text.encode()) > MOST_BYTES or _size(baseline) > MOST_SPOTS:
        limits = f"1 MiB or {MOST_SPOTS:,} checks"
        raise CannotJudge(f"{path}: would be larger than {limits}; keep a baseline for each suite or driver")
    write_atomically(path, text)
