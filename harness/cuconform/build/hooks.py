"""The generator behind `cuconform scaffold` and the reference hook."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.claims import ALL, expand_claims
from cuconform.api.names import RESOLVERS
from cuconform.build.compiler import compile_c, render
from cuconform.build.header import whole_header
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached
from cuconform.files import SHIM

HOOK_FLAGS = ("-shared", "-fvisibility=hidden", "-Wl,-Bsymbolic")


_ABSENT = {
    "CUresult": "CUDA_ERROR_NOT_FOUND", "nvmlReturn_t": "NVML_ERROR_FUNCTION_NOT_FOUND",
    "cudaError_t": "cudaErrorSymbolNotFound",
}  # fmt: skip


def write_hook(folder: Path, claims: Sequence[str]) -> None:
    """A capability stands for the driver's families, but `nvml` for NVML's. The runtime's are claimed by name."""
    families = expand_claims(claims) | expand_claims({"nvml"}.intersection(claims), "nvml")
    entries = [
        entry
        for entry in catalogue().entries.values()
        if entry.family in families
        or entry.name in RESOLVERS
        or (entry.library == "driver" and set(entry.meaning.also).intersection(claims))
        if entry.library == "driver"
        or (entry.returns in _ABSENT and entry.params is not None and not entry.symbol)
    ]
    # A hook that claims none of NVML is free to declare those functions in its own way.
    header = whole_header(with_nvml=any(entry.library == "nvml" for entry in entries))
    for path in (SHIM / "reference/hook.c", SHIM / "reference/hook.h", header):
        shutil.copyfile(path, folder / path.name)
    for name in ("wrappers.c", "jump.h", "Makefile", "hook.yaml"):
        render(f"reference/{name}.j2", folder / name, claims=claims, entries=entries, absent=_ABSENT)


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
