"""Capturing what NVML says about a card, for every query that takes no more than numbers to choose by."""

import ctypes
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.device import NVML_DEVICE, NvmlAnswer
from cuconform.api.layout import Argument, layout_of
from cuconform.api.meaning import Role, meaning
from cuconform.api.structs import leaves_of
from cuconform.errors import CannotJudge

_TEXT_ROOM = 256
_MOST_CHOICES = 128
_INDEXES = {"link": 18, "fan": 2, "sensorIndex": 2, "counter": 2}  # how many of each a card may have


def _version(argument: Argument) -> int:
    """Of a struct whose only input is its version word; otherwise 0."""
    name = catalogue().canonical(argument.type.to)
    values = meaning().structs[name].values if name in meaning().structs else {}
    is_only_input = list(values) == ["version"] and isinstance(values["version"], str)
    return catalogue().type(name).size | int(str(values["version"]).split()[1]) << 24 if is_only_input else 0


def _choices(argument: Argument, lengths: set[str]) -> list[int]:
    """The values to try, or none if this argument rules its function out."""
    if argument.name in lengths:
        return [_TEXT_ROOM] if argument.type.kind == "int" else []
    if argument.pointer:
        is_plain = all(leaf.type.kind not in ("handle", "pointer") for leaf in leaves_of(argument.type.to))
        is_whole = argument.element == 1 or not argument.pointer.count_from
        is_output = argument.role == Role.OUT or (argument.role == Role.INOUT and _version(argument))
        return [_version(argument)] if is_plain and is_whole and is_output else []
    if argument.type.kind == "enum":
        return sorted(
            {value for name, value in argument.type.values if not name.endswith("_COUNT") and value < 256}
        )
    return (
        [0]
        if argument.word == 0 and argument.param.type == NVML_DEVICE
        else list(range(_INDEXES.get(argument.name, 0)))
    )


def _ask(library: ctypes.CDLL, card: ctypes.c_void_p, entry: Entry) -> Iterator[NvmlAnswer]:
    arguments = layout_of(entry.name).arguments
    lengths = {argument.pointer.count_from for argument in arguments if argument.pointer}
    tries = list(product(*(_choices(argument, lengths) for argument in arguments)))
    for values in tries if len(tries) <= _MOST_CHOICES else ():
        inputs, buffers, given = {}, {}, list[object]()
        for argument, value in zip(arguments, values, strict=True):
            if argument.pointer:
                size = (
                    _TEXT_ROOM if argument.pointer.count_from else argument.element * argument.pointer.count
                )
                buffers[argument.name] = ctypes.create_string_buffer(value.to_bytes(4, "little")[:size], size)
            if (
                (value or not argument.pointer)
                and argument.name not in lengths
                and argument.param.type != NVML_DEVICE
            ):
                inputs[argument.name] = value
            given.append(card if argument.param.type == NVML_DEVICE else buffers.get(argument.name, value))
        result = library[entry.name](*given)
        outputs = {name: buffer.raw.rstrip(b"\0").hex() for name, buffer in buffers.items() if not result}
        yield NvmlAnswer(inputs, result, outputs)


def capture_nvml(path: Path, names: Iterable[str]) -> dict[str, list[NvmlAnswer]]:
    """Nothing that identifies the card is asked."""
    library, card = ctypes.CDLL(str(path)), ctypes.c_void_p()
    if code := library.nvmlInit_v2() or library.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(card)):
        raise CannotJudge(f"{path}: NVML does not start: it gives {code}")
    entries = (catalogue().entry(name) for name in sorted(names))
    wanted = (
        e
        for e in entries
        if e.params and e.effect.only_reads and not e.meaning.private and e.returns == "nvmlReturn_t"
    )
    return {entry.name: answers for entry in wanted if (answers := list(_ask(library, card, entry)))}
