"""What one real device said about itself. The stand-in answers with these facts."""

import json
from dataclasses import asdict, dataclass
from functools import cache

from cuconform.files import SHIM

DEVICE_FILE = SHIM / "device.json"
FORMAT = 1


@dataclass(frozen=True)
class Device:
    """`attributes` and `limits` hold a result code and a value for each enumerator, in order."""

    name: str
    driver: str
    total_memory: int
    context_memory: int
    attributes: list[list[int]]
    limits: list[list[int]]

    def dump(self) -> str:
        items = {"format": FORMAT, **asdict(self)}
        return "{\n" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in items.items()) + "\n}\n"


@cache
def recorded_device() -> Device:
    raw = json.loads(DEVICE_FILE.read_bytes())
    del raw["format"]
    return Device(**raw)
