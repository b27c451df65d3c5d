"""A test's arguments as `.calls` text, and a call's outputs as Python's values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import Role
from cuconform.api.structs import leaves_of
from cuconform.inputs.yamlfile import suggest
from cuconform.program.arguments import REFERENCES, Output

Shown = tuple[int, dict[str, tuple[Output, bytes]]]  # a call's code, and its outputs by name


@dataclass(frozen=True)
class Handle:
    """A handle or an address that a call gave. Pass it to later calls, with an offset if you like."""

    name: str
    offset: int = 0

    def __add__(self, offset: int) -> "Handle":
        return Handle(self.name, self.offset + offset)


def _text(value: object, is_constant: bool = False) -> str:
    match value:
        case Handle(name, offset):
            return f"{name} + {offset}" if offset else name
        case bytearray():
            return f"out({len(value)})"
        case str() if is_constant:
            return value
        case Mapping():
            return "{" + ", ".join(f"{path}: {_text(inner, True)}" for path, inner in value.items()) + "}"
        case bool():
            return str(int(value))
        case int() | float() | str() | bytes() | None:
            return repr(value)
        case Sequence():
            return f"[{', '.join(map(_text, value))}]"
    raise TypeError(f"a call cannot take a {type(value).__name__}")


def _is_reference(argument: Argument) -> bool:
    return argument.role == Role.OUT and catalogue().type(argument.type.to).kind in REFERENCES


def arguments_of(entry: str, given: Mapping[str, object], prefix: str) -> tuple[list[str], dict[str, Handle]]:
    """An output that is not given is read, and an input that is not given is 0."""
    arguments = layout_of(entry).arguments
    for name in given.keys() - (names := [argument.name for argument in arguments]):
        raise TypeError(f"{entry} has no parameter {name!r}; {suggest(name, names)}")
    handles = {
        a.name: Handle(f"{prefix}_{a.name}") for a in arguments if _is_reference(a) and a.name not in given
    }
    texts = []
    for argument in arguments:
        if argument.name in given:
            texts.append(_text(given[argument.name], argument.type.kind == "enum"))
        elif argument.name in handles:
            texts.append(handles[argument.name].name)
        else:
            texts.append("_" if argument.role == Role.OUT else "0")
    return texts, handles


def _value(output: Output, data: bytes) -> Any:
    if output.form != "typed":
        return data.decode() if output.form == "text" else data
    leaves = {leaf.path.lstrip("."): leaf.number(data) for leaf in leaves_of(output.type_name)}
    return leaves.get("", leaves)


class Result:
    """`code` is what the call returned. Each output is an attribute with its parameter's name: a `Handle`, a number,
    bytes, or a dictionary of a struct's fields."""

    def __init__(self, entry: str, handles: Mapping[str, Handle], shown: Callable[[], Shown]) -> None:
        self._entry, self._handles, self._shown = entry, handles, shown

    @property
    def code(self) -> int:
        code = self._shown()[0]
        return code - (code >> 31 << 32)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._handles:
            return self._handles[name]
        if name not in (outputs := self._shown()[1]):
            raise AttributeError(
                f"{self._entry} has no output {name!r}; it has {', '.join(outputs) or 'none'}"
            )
        return _value(*outputs[name])

    def __repr__(self) -> str:
        return f"<result of {self._entry}>"
