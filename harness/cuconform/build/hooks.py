"""The generator behind `cuconform scaffold` and the reference hook."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.claims import ALL, expand_claims
from cuconform.api.names import RESOLVERS
from cuconform.build.compiler import compile_c, render
from cuconform.build.header import write_header
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached
from cuconform.files import SHIM

HOOK_FLAGS = ("-shared", "-fvisibility=hidden", "-Wl,-Bsymbolic")


def write_hook(folder: Path, claims: Sequence[str], declared: Sequence[Entry] = ()) -> None:
    """Write a hook that wraps these claims. `declared` are further functions that it may want to call."""
    families = expand_claims(claims)
    entries = [
        entry
        for entry in catalogue().entries.values()
        if entry.library == "driver"
        and (
            entry.family in families
            or entry.name in RESOLVERS
            or set(entry.meaning.also).intersection(claims)
        )
    ]
    for name in ("hook.c", "hook.h"):
        shutil.copyfile(SHIM / "reference" / name, folder / name)
    write_header(folder / "cuda_api.h", dict.fromkeys((*entries, *declared)))
    for name in ("wrappers.c", "jump.h", "Makefile", "hook.yaml"):
        render(f"reference/{name}.j2", folder / name, claims=claims, entries=entries)


@cache
def reference_hook() -> Path:
    """The library of the hook that claims everything."""

    def build(folder: Path) -> None:
        write_hook(folder, [ALL])
        compile_c(folder / "libreference.so", *HOOK_FLAGS, *sorted(folder.glob("*.c")), "-ldl")

    return (
        cached("reference", sources_key(SHIM / "reference", SHIM / "include", SHIM / "processor"), build)
        / "libreference.so"
    )
