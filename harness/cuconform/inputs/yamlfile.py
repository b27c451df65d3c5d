"""Reading YAML that people wrote, with a schema's help, so that each complaint has a line and a cause.

The schema also decides what a scalar is: where it wants text, `12.10`, `007` and `no` stay as written.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import yaml

from cuconform.errors import CannotJudge
from cuconform.inputs.secrets import masked, secrets_in

SCHEMAS = Path(__file__).parent / "schemas"
MOST_BYTES = 1 << 20
MOST_NODES = 100_000
MOST_DEPTH = 32
MOST_EXPANDED = 2 * MOST_BYTES  # of text, with each alias written out

Place = tuple[str | int, ...]
Schema = dict[str, Any]
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NAMES = {
    "string": "text", "array": "a list", "object": "a mapping", "boolean": "true or false",
    "integer": "a whole number", "number": "a number",
}  # fmt: skip


@dataclass
class Document:
    path: Path
    data: Any
    lines: dict[Place, int]

    def fail(self, place: Place, problem: str) -> NoReturn:
        known = place
        while known and known not in self.lines:
            known = known[:-1]
        where = ".".join(part for part in place if isinstance(part, str))
        # Either may quote the file, as when a variable is written NAME=value.
        quoted = secrets_in({}, [*map(str, place), *re.findall(r"'(.*)", problem)])
        said = masked(f"{where}{': ' if where else ''}{problem}", quoted)
        raise CannotJudge(f"{self.path}:{self.lines.get(known, 1)}: {said}")


@cache
def schema_named(name: str) -> Schema:
    schema: Schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text())
    return schema


def suggest(word: str, choices: list[str]) -> str:
    folded = {choice.lower(): choice for choice in choices}
    near = get_close_matches(unicodedata.normalize("NFKC", word).lower(), folded, n=1, cutoff=0.5)
    return f"did you mean {folded[near[0]]!r}?" if near else f"choose from {', '.join(choices)}"


def read_yaml(path: Path, schema_name: str, older: Mapping[int, str] = {}, shipped: bool = False) -> Document:
    """`older` has the schemas of earlier formats. The tests hold a `shipped` file to its schema, so a run need not."""
    schema, document = schema_named(schema_name), Document(path, None, {})
    root = _compose(path)
    if root is None:
        document.fail((), "the file is empty")
    document.data = _Converter(document, schema).convert(root, schema, ())
    found = document.data.get("format", 1) if isinstance(document.data, dict) else 1
    if isinstance(found, int) and found > schema["properties"]["format"]["const"]:
        document.fail(("format",), f"{found} is newer than this release of cuconform reads")
    if isinstance(found, int) and found in older and "format" in document.data:
        return read_yaml(path, older[found])
    if not shipped:
        _validate(document, schema)
    return document


def _compose(path: Path) -> yaml.Node | None:
    try:
        if path.exists() and not path.is_file():
            raise CannotJudge(f"{path}: not a regular file")
        with path.open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise CannotJudge(f"{path}: {error.strerror}") from error
    if len(raw) > MOST_BYTES:
        raise CannotJudge(f"{path}: larger than the limit of 1 MiB")
    raw = raw.replace("\N{NO-BREAK SPACE}".encode(), b" ")  # as text that is copied from a web page has them
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        for event in yaml.parse(raw, loader):  # the composer recurses, so depth is checked first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MOST_DEPTH:
                line = event.start_mark.line if event.start_mark else 0
                raise CannotJudge(f"{path}:{line + 1}: nested more than {MOST_DEPTH} deep")
        roots = [node for node in yaml.compose_all(raw, loader) if not _is_null(node)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        source = b"".join(raw.splitlines()[line : line + 1])
        advice = "; indent with spaces, not tabs" if b"\t" in source else ""
        advice = advice or ("; take out the Markdown fence" if source.startswith(b"```") else "")
        advice = advice or ('; put a value with "${...}" in quotes' if b"${" in source else "")
        raise CannotJudge(f"{path}:{line + 1}: not valid YAML: {error.problem}{advice}") from error
    except yaml.reader.ReaderError as error:
        line = raw.count(b"\n", 0, error.position)
        raise CannotJudge(
            f"{path}:{line + 1}: cannot be read as text: {error.reason}; save it as UTF-8"
        ) from error
    if len(roots) > 1:
        raise CannotJudge(f"{path}:{roots[1].start_mark.line + 1}: a second YAML document; one is allowed")
    return roots[0] if roots else None


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.tag.endswith(":null")


def _types(schema: Schema) -> list[str]:
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else list(kinds)


class _Converter:
    def __init__(self, document: Document, whole: Schema) -> None:
        self.document, self.whole = document, whole
        self.nodes = self.bytes = 0

    def _count(self, node: yaml.Node, place: Place) -> None:
        self.nodes += 1
        self.bytes += len(node.value.encode("utf-8", "replace")) if isinstance(node.value, str) else 0
        if self.bytes > MOST_EXPANDED:
            self.document.fail(place[:2], f"its aliases expand past the limit of {MOST_EXPANDED >> 20} MiB")
        if self.nodes > MOST_NODES or len(place) > MOST_DEPTH:
            self.document.fail(place[:2], "its aliases expand past the limit")

    def convert(self, node: yaml.Node, schema: Schema, place: Place) -> Any:
        self._count(node, place)
        if "$ref" in schema:  # always to a key at the top
            schema = self.whole["properties"][schema["$ref"].rpartition("/")[2]]
        self.document.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            items = schema.get("items", {})
            return [self.convert(item, items, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, schema, place)
        return node.value if schema.get("verbatim") else self._scalar(node, _types(schema))

    def _mapping(self, node: yaml.MappingNode, schema: Schema, place: Place) -> dict[str, Any]:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        properties, others = schema.get("properties", {}), schema.get("additionalProperties")
        for key_node, value in node.value:
            key = key_node.value if isinstance(key_node.value, str) else "?"
            self.bytes += len(key.encode("utf-8", "replace"))
            if key == "<<":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    base = self.convert(source, schema, (*place, 0))
                    merged = {**base, **merged} if isinstance(base, dict) else merged
                continue
            self.document.lines[(*place, key)] = key_node.start_mark.line + 1
            if key in found:
                self.document.fail((*place, key), "this key is given twice")
            if key in properties and _is_null(value):
                continue  # a key with nothing after it, as when its items are commented out
            inner = properties.get(key) or (others if isinstance(others, dict) else {})
            found[key] = self.convert(value, inner, (*place, key))
        return merged | found

    def _scalar(self, node: yaml.Node, kinds: list[str]) -> Any:
        text: str = node.value
        if _is_null(node) and "string" not in kinds:
            return [] if "array" in kinds else {} if "object" in kinds else None
        if "boolean" in kinds and text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if {"integer", "number"} & set(kinds) and text.removeprefix("-").replace(".", "", 1).isdecimal():
            return float(text) if "." in text else int(text[:30])
        return text


def _validate(document: Document, schema: Schema) -> None:
    from jsonschema import Draft202012Validator

    errors = list(Draft202012Validator(schema).iter_errors(document.data))
    if not errors:
        return
    # A misspelt key also makes a required one go missing, and is the better thing to say.
    error: Any = min(errors, key=lambda item: item.validator != "additionalProperties")
    place, wanted = tuple(error.absolute_path), error.validator_value
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        key = next(key for key in error.instance if key not in known)
        document.lines[place] = document.lines.get((*place, key), document.lines[place])
        document.fail(place, f"unknown key {key!r}; {suggest(key, known)}")
    containers: dict[type, str] = {list: "a list", dict: "a mapping"}
    shown = containers.get(type(error.instance)) or repr(error.instance)[:80]
    if error.validator == "type":
        document.fail(
            place, f"expected {' or '.join(_NAMES[k] for k in _types(error.schema))}, found {shown}"
        )
    if error.validator == "enum":
        document.fail(place, f"{shown} is not allowed; {suggest(str(error.instance), wanted)}")
    if error.validator == "pattern":
        document.fail(place, f"{shown} is not {error.schema['title']}")
    if error.validator in ("minProperties", "maxProperties"):
        keys = [key for key in error.schema["properties"] if key not in error.schema.get("required", ())]
        amount = "exactly" if "maxProperties" in error.schema else "at least"
        document.fail(place, f"give {amount} one of {', '.join(keys)}")
    if error.validator in ("minLength", "minItems"):
        document.fail(place, "this cannot be empty")
    document.fail(place, error.message[:200])
