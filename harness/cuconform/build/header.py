"""Generating the C header that stands in for NVIDIA's, from the catalogue."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cuconform.api.catalogue import Entry, Param, Type, catalogue, declare
from cuconform.build.compiler import render
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM

_REGISTERS = tuple(Param(name, "void *") for name in "abcdef")


def write_header(
    output: Path, entries: Iterable[Entry], types: Iterable[str] = (), is_for_hooks: bool = False
) -> None:
    """Declare these entry points and types, and the types that they need, each after those that it is made of."""
    known = catalogue()
    described = [
        e if e.params is not None else replace(e, returns="CUresult", params=_REGISTERS) for e in entries
    ]
    wanted: dict[str, Type] = {}
    seen: set[str] = set()

    def visit(name: str) -> None:
        if name in seen:
            return
        seen.add(name)
        ctype = known.types[name]
        for part in (ctype.to, *(field.type for field in ctype.fields)):
            if part:
                visit(part)
        if not re.search(r"_unnamed\d+$|^u?int\d+_t$", name):  # written in place, or by <stdint.h>
            wanted[name] = ctype

    for name in types:
        visit(name)
    for entry in described:
        for name in (entry.returns, *(param.type for param in entry.params or ())):
            visit(name)
    values = {"entries": described, "wanted": list(wanted.items()), "types": known.types, "declare": declare}
    render("include/cuda_api.h.j2", output, is_for_hooks=is_for_hooks, **values)


def whole_header(with_nvml: bool = True) -> Path:
    """For users' hooks and tests: every function of the driver, NVML and the runtime."""

    def write(folder: Path) -> None:
        entries = (
            e for e in catalogue().entries.values() if not e.symbol and (with_nvml or e.library != "nvml")
        )
        write_header(folder / "cuda_api.h", entries, is_for_hooks=True)

    key = digest(Path(__file__), SHIM / "include/cuda_api.h.j2", SHIM / "catalogue.json", str(with_nvml))
    return cached("header", key, write, compiled=False) / "cuda_api.h"
