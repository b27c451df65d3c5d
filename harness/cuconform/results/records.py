"""Building the model's records from parsed JSON, with every value held to its declared type."""

from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

_Record = TypeVar("_Record")
_Reader = Callable[[Any], Any]
_MOST = 2**64
_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Malformed(Exception):
    """What is wrong, and the keys and indices that lead to it."""

    def __init__(self, problem: str, *place: str | int) -> None:
        super().__init__(problem)
        self.problem, self.place = problem, place

    def within(self, *outer: str | int) -> "Malformed":
        return Malformed(self.problem, *outer, *self.place)

    def __str__(self) -> str:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.place)
        return f"{place.removeprefix('.')}: {self.problem}" if place else self.problem


def unexpected(wanted: str, value: object, *place: str | int) -> Malformed:
    found = _WORDS[type(value)] if isinstance(value, list | dict) else repr(value)[:60]
    return Malformed(f"expected {wanted}, found {found}", *place)


def read(kind: type[_Record], value: object, *place: str | int) -> _Record:
    """A record is an object of its fields; a named tuple may also be a list of them."""
    try:
        record: _Record = _reader(kind)(value)  # type: ignore[arg-type]
    except Malformed as error:
        raise error.within(*place) from None
    return record


@cache
def _reader(kind: Any) -> _Reader:
    origin = get_origin(kind)
    if origin in (list, tuple):
        return _sequence(origin, get_args(kind)[0])
    if origin is Literal:
        return _choice({name: name for name in get_args(kind)})
    if kind in _WORDS:
        return _plain(kind)
    return _choice({member.value: member for member in kind}) if issubclass(kind, Enum) else _record(kind)


def _sequence(container: type, kind: Any) -> _Reader:
    def reader(value: Any) -> Any:
        if type(value) is not list:
            raise unexpected("a list", value)
        if kind is str and set(map(type, value)) <= {str}:
            return container(value)
        return container(read(kind, item, index) for index, item in enumerate(value))

    return reader


def _plain(kind: type) -> _Reader:
    allowed, is_number = (int, float) if kind is float else (kind,), kind in (int, float)

    def reader(value: Any) -> Any:
        if type(value) not in allowed or (is_number and not abs(value) <= _MOST):
            raise unexpected(_WORDS[kind], value)
        return value

    return reader


def _choice(choices: dict[str, object]) -> _Reader:
    def reader(value: Any) -> Any:
        if not isinstance(value, str) or value not in choices:
            raise unexpected(f"one of {', '.join(map(repr, choices))}", value)
        return choices[value]

    return reader


def _record(kind: Any) -> _Reader:
    """A field that may be None is not saved."""
    hints = {name: hint for name, hint in get_type_hints(kind).items() if get_origin(hint) is not UnionType}
    readers = {name: _reader(hint) for name, hint in hints.items()}
    if is_dataclass(kind):
        required = {f.name for f in fields(kind) if f.default is MISSING and f.default_factory is MISSING}
    else:
        required = hints.keys() - kind._field_defaults.keys()

    def reader(value: Any) -> Any:
        if isinstance(value, list) and issubclass(kind, tuple) and len(value) <= len(hints):
            value = dict(zip(hints, value, strict=False))
        if type(value) is not dict:
            raise unexpected("an object", value)
        if not value.keys() >= required:
            raise Malformed(f"{min(required - value.keys())!r} is missing")
        if not value.keys() <= hints.keys():
            raise Malformed(f"unknown key {min(value.keys() - hints.keys())[:60]!r}")
        values = {}
        try:
            for name, item in value.items():
                values[name] = readers[name](item)
        except Malformed as error:
            raise error.within(name) from None
        return kind(**values)

    return reader
