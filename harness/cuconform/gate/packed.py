"""The lines of a baseline that only the gate reads: JSON, compressed with zlib, in base64."""

import base64
import json
import zlib
from contextlib import suppress
from typing import TypeVar

from cuconform.inputs.yamlfile import Document, Place
from cuconform.results.records import Malformed, read

_MOST_BYTES = 4 << 20  # of one line, unpacked
_MOST_GROWTH = 100  # so that a small file cannot fill the memory
_Value = TypeVar("_Value")


def packed(value: object) -> str:
    data = json.dumps(value, separators=(",", ":")).encode()
    small = zlib.compress(data, 9)
    return base64.b64encode(
        small if len(data) <= _MOST_GROWTH * len(small) else zlib.compress(data, 0)
    ).decode()


def unpacked(document: Document, place: Place, text: str, kind: type[_Value]) -> _Value:
    with suppress(ValueError, RecursionError, zlib.error, Malformed):
        stream = zlib.decompressobj()
        data = stream.decompress(base64.b64decode(text), min(_MOST_BYTES, _MOST_GROWTH * len(text) + 1))
        if stream.eof:
            return read(kind, json.loads(data))
    return document.fail(place, "this line is damaged; restore it from version control")
