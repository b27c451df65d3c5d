"""From addresses in a file to functions, source files and lines. addr2line comes with every C compiler's linker."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cuconform.trace.functions import function_at

_PLACE = re.compile(r"(?P<file>.*):(?P<line>[1-9]\d*)( \(discriminator \d+\))?")
_PART = re.compile(
    r"(\.(cold|part|isra|constprop|lto_priv)(\.\d+)?)+$| \[clone .*"
)  # of a function that gcc has split
_PATIENCE = 60  # seconds


class Line(NamedTuple):
    """A function with no symbol is named by its file and offset. With no debug information there is no more."""

    function: str
    file: str = ""
    line: int = 0


@lru_cache(maxsize=16)
def _known(*_file_and_version: object) -> dict[int, tuple[Line, ...]]:
    return {}


def lines_at(path: Path, offsets: Iterable[int]) -> dict[int, tuple[Line, ...]]:
    """For each offset: any functions that were inlined there, innermost first, and then the one that has them."""
    known = _known(path, path.stat().st_mtime_ns if path.exists() else 0)
    if wanted := sorted(set(offsets) - known.keys()):
        described = _ask_addr2line(path, wanted)
        for offset in wanted:
            symbol = function_at(path, offset).symbol
            # With no debug information, addr2line gives the nearest export's name to a function that has none.
            lines = [line for line in described.get(offset, ()) if line.line or symbol]
            known[offset] = tuple(lines) or (Line(symbol or f"{path.name}+{offset:#x}"),)
    return known


def sources_at(path: Path, offsets: list[int]) -> dict[int, Line]:
    """The innermost line of each of many. With no debug information, a function of no symbol goes by its start."""
    described = _ask_addr2line(path, offsets)
    lines = {offset: found[0] for offset, found in described.items() if found and found[0].line}
    functions = {offset: function_at(path, offset) for offset in offsets if not lines}
    return lines | {at: Line(each.symbol or f"{path.name}+{each.start:#x}") for at, each in functions.items()}


def _ask_addr2line(path: Path, offsets: list[int]) -> dict[int, list[Line]]:
    command = [shutil.which("addr2line") or "addr2line", "-a", "-f", "-i", "-C", "-e", str(path)]
    asked = "".join(f"{offset:#x}\n" for offset in offsets)
    try:
        done = subprocess.run(
            command, input=asked, capture_output=True, text=True, errors="backslashreplace", timeout=_PATIENCE
        )
    except (OSError, subprocess.TimeoutExpired):
        return {}
    parts = re.split(r"^(0x[0-9a-f]+)\n", done.stdout, flags=re.MULTILINE)[1:]
    answers = {text: _lines(text.splitlines()) for text in set(parts[1::2])}
    return {int(at, 16): answers[text] for at, text in zip(parts[::2], parts[1::2], strict=True)}


def _lines(answer: list[str]) -> list[Line]:
    found = []
    for function, place in zip(answer[::2], answer[1::2], strict=False):
        match = _PLACE.fullmatch(place)
        function = _PART.sub("", function)
        if function != "??":
            found.append(Line(function, match["file"], int(match["line"])) if match else Line(function))
    return found
