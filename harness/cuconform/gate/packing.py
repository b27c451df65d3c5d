"""Long lists of names as one line of a baseline: JSON, compressed with zlib, in base64.

A digest would be shorter, but could neither name a check that was lost nor tell it from one that is new.
"""

import base64
import json
import zlib
from typing import TypeVar

from cuconform.results.records import Malformed, read

_MOST_BYTES = 16 << 20
_Value = TypeVar("_Value")


def to_line(value: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 9)).decode()


def from_line(kind: type[_Value], line: str) -> _Value | None:
    """None if the line is damaged."""
    try:
        stream = zlib.decompressobj()
        data = stream.decompress(base64.b64decode(line), _MOST_BYTES)
        return read(kind, json.loads(data)) if stream.eof else None
    except (ValueError, RecursionError, zlib.error, Malformed):
        return None
