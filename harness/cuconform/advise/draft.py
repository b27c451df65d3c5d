"""`cuconform init`: a commented manifest. What was seen to be so is set; what is only a lead is a comment."""

import json
import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from cuconform.advise.observe import Observed, observe
from cuconform.advise.sections import WIDTH
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.render.text import printable

_LIMITS = (
    (
        "memory_limit: 2GiB",
        "The memory that it grants on each device, as configured here. This turns on the quota suite.",
        "MEM.*(LIMIT|QUOTA)",
    ),
    (
        "memory_scope: group",
        "With group, processes share that limit. This turns on the sharing suite.",
        "SHARED|LEDGER",
    ),
    (
        "compute_limit: 30%",
        "The share of a device's time that it grants. This turns on the compute suite.",
        "^(?!.*(MEM|RAM|BYTES)).*(SM|CORE|COMPUTE|UTIL).*LIMIT",
    ),
)


def write_draft(library: Path, output: Path) -> Observed:
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise CannotJudge(f"{output}: a manifest's name must end in .yaml or .yml")
    if os.path.lexists(output):
        raise CannotJudge(f"{output}: it already exists; choose another name with --output")
    library, folder = library.absolute(), output.resolve().parent
    seen = observe(library)
    place = library.parent.resolve() / library.name
    name = str(place.relative_to(folder) if place.is_relative_to(folder) else place)
    write_atomically(output, "\n".join(_lines(name, seen)) + "\n")
    return seen


def _lines(library: str, seen: Observed) -> Iterator[str]:
    yield "# Written by `cuconform init`. `cuconform schema manifest` describes every key."
    yield "format: 1"
    yield f"library: {json.dumps(library, ensure_ascii=False)}"
    if seen.trouble:
        yield "\n# It did not get through a simple program, so it may need a variable, a file or a daemon:"
        yield from (f"#   {line[:200]}".rstrip() for line in printable(seen.trouble).splitlines()[:12])
    yield "\n# preload: by LD_PRELOAD. replace: installed as libcuda.so.1."
    yield f"load: {'replace' if seen.replaces else 'preload'}"
    if seen.nvml:
        yield "\n# The library that takes NVML's place."
        yield f"nvml_library: {json.dumps(str(Path(library).with_name(seen.nvml)), ensure_ascii=False)}"
    if seen.driver_names:
        yield "\n# Its strings have these names. List the one under which it opens the real driver, if any."
        yield f"# driver_names: [{', '.join(seen.driver_names)}]"
    yield from _claims(seen.claims)
    yield from _surroundings(seen)
    yield from _limits(seen.variables)
    yield "\n# Changes that it makes on purpose. A finding shows the line to add."
    yield "# allow:\n#   - {family: cuMemGetInfo, output: total}"
    yield "\n# false keeps it off a real GPU.\n# gpu: false"
    yield "\n# false runs one hooked process at a time.\n# overlap: false"


def _claims(claims: list[str]) -> Iterator[str]:
    if not claims:
        yield "\n# It was not seen to intercept anything.\n# claims: [allocate, launch]"
        return
    yield "\n# What it intercepts. A bypass of these is an error, so take out what it only forwards."
    yield "# A capability, such as allocate, holds it to every family with that effect."
    yield textwrap.fill(
        f"claims: [{', '.join(claims)}]", WIDTH, subsequent_indent="  ", break_on_hyphens=False
    )


def _limits(variables: list[str]) -> Iterator[str]:
    for line, meaning, words in _LIMITS:
        leads = [name for name in variables if re.search(words, name)][:4]
        yield f"\n# {meaning}"
        yield from [f"# It may be set by {' or '.join(leads)}."] * bool(leads)
        yield f"# {line}"


def _surroundings(seen: Observed) -> Iterator[str]:
    if seen.variables:
        yield "\n# It reads the environment, and its strings have these names."
        yield "# A value may use ${library}, ${driver}, ${nvml}, ${scratch} and ${here}."
        yield "# environment:"
        yield from (f'#   {name}: ""' for name in seen.variables)
    if seen.paths:
        yield "\n# Its strings have these paths. Each one listed here is private to a hooked process."
        yield "# Give it as {text: ...}, {from: PATH} or {folder: true}."
        yield "# files:"
        for path in seen.paths:
            yield f"#   {path}: " + ("{folder: true}" if path in seen.folders else '{text: ""}')
    if seen.connects:
        yield "\n# It connects to a socket, so it may need a daemon. `ready` takes a file, a port or output."
        yield "# daemon:\n#   command: ./server\n#   ready: {output: listening}"
