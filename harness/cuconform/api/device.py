"""What one real device said about itself. The stand-in answers with these facts."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from typing import NamedTuple

from cuconform.files import SHIM

DEVICE_FILE = SHIM / "device.json"
FORMAT = 1
NVML_DEVICE = "nvmlDevice_t"


class Identity(NamedTuple):
    """As NVML and the driver write them."""

    uuid: str
    bus_id: str


class NvmlAnswer(NamedTuple):
    """By parameter. A struct's input is its version word, and an output is in hex without its last zeroes."""

    inputs: dict[str, int]
    result: int
    outputs: dict[str, str]


@dataclass(frozen=True)
class Device:
    """`attributes` and `limits` hold a result code and a value for each enumerator, in order.

    `context_memory` is in use with one context, of which NVML charges `process_memory` to its process.
    `further_context` is what a second one adds."""

    name: str
    driver: str
    total_memory: int
    context_memory: int
    process_memory: int
    further_context: int
    attributes: list[list[int]]
    limits: list[list[int]]
    nvml: dict[str, list[NvmlAnswer]]

    def dump(self) -> str:
        def lines(items: dict[str, object]) -> str:
            return ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in items.items())

        items = {"format": FORMAT, **asdict(self)}
        nvml = lines(items.pop("nvml"))
        return f'{{\n{lines(items)},\n"nvml": {{\n{nvml}\n}}\n}}\n'


@cache
def recorded_device() -> Device:
    raw = json.loads(DEVICE_FILE.read_bytes())
    del raw["format"]
    nvml = {name: [NvmlAnswer(*answer) for answer in answers] for name, answers in raw.pop("nvml").items()}
    return Device(**raw, nvml=nvml)
