"""Building the parts of the shim that are the same for every driver."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cuconform.api.catalogue import CATALOGUE_FILE, catalogue
from cuconform.api.meaning import MEANING_FILES
from cuconform.build.compiler import compile_c, render
from cuconform.build.header import write_header
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM
from cuconform.layouts import clock, node, script, table, trace
from cuconform.layouts.processor import processor
from cuconform.room import require_room

_PARTS = ("include", "processor", "witness", "standin", "probe", "player", "launcher", "capture", "clock")
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Shim:
    """A folder with the built libraries and programs, and the generated headers."""

    folder: Path

    @property
    def includes(self) -> tuple[str, ...]:
        return (f"-I{self.folder}", f"-I{SHIM / 'include'}")

    @property
    def probe_library(self) -> tuple[str, ...]:
        return (f"-L{self.folder}", "-lcuconform_probe")


def sources_key(*folders: Path) -> str:
    """Changes with any file in these folders, with the catalogue, and with the code that generates from them."""
    generators = [path for layer in ("layouts", "api", "build") for path in _PACKAGE.glob(f"{layer}/*.py")]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return digest(CATALOGUE_FILE, *MEANING_FILES, *sorted((*generators, *files)))


def _sources(folder: str) -> list[Path]:
    return sorted(path for path in (SHIM / folder).rglob("*") if path.suffix in (".c", ".S"))


def _described_codes(enum: str) -> dict[int, tuple[str, str]]:
    """Each code's name, and words for it. A library's own sentences are its maker's."""
    described = {}
    for name, value in catalogue().type(enum).values:
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z0-9]+(?![a-z])", name)[2:]]
        described[value] = (name, f"error: {' '.join(words)}" if value else "no error")
    return described


def _generate(folder: Path) -> None:
    known = catalogue()
    entries = known.entries.values()
    write_header(folder / "cuda_api.h", entries)
    render("include/layouts.h.j2", folder / "layouts.h", parts=(trace, table, script))
    render("include/layouts.h.j2", folder / "node.h", parts=(node,))
    render("include/layouts.h.j2", folder / "clock.h", parts=(clock,))
    codes = {"driver": "CUresult", "runtime": "cudaError_t", "nvml": "nvmlReturn_t"}
    render(
        "standin/models.h.j2",
        folder / "models.h",
        codes={library: _described_codes(enum) for library, enum in codes.items()},
        names=[entry.name for entry in entries],
    )
    render(
        "probe/entries.h.j2",
        folder / "probe_driver.h",
        names=[e.name for e in entries if e.library == "driver"],
    )
    per_thread = [e.name for e in entries if e.library == "runtime" and e.per_thread]
    render("probe/runtime.h.j2", folder / "probe_runtime.h", names=per_thread)


def _build(folder: Path) -> None:
    _generate(folder)
    own = f"processor/{processor().name}"
    includes = (*Shim(folder).includes, f"-I{SHIM / own}", f"-I{SHIM / 'witness'}")
    hidden = ("-shared", "-fvisibility=hidden")
    objects = {f"{source.parent.name}-{source.stem}.o": source for source in _sources("standin")}
    jobs: dict[str, tuple[str | Path, ...]] = {
        "libcuconform_witness.so": (*hidden, "-Wl,-z,now", *_sources("witness"), *_sources(own)),
        "libcuconform_probe.so": ("-shared", "-Wl,-z,lazy", *_sources("probe"), "-ldl"),
        "player": ("-rdynamic", "-Wl,-z,lazy", *_sources("player"), SHIM / own / "invoke.S", "-ldl"),
        "libcuconform_clock.so": (
            *hidden,
            "-Wl,-z,now",
            *_sources("clock"),
            "-ldl",
            "-Wl,--no-as-needed",
            "-lrt",
        ),
        "launcher": tuple(_sources("launcher")),
        "device": (SHIM / "capture/device.c", "-ldl"),
        **{name: ("-c", "-fvisibility=hidden", "-O1", source) for name, source in objects.items()},
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda name: compile_c(folder / name, *includes, *jobs[name]), jobs))
    compile_c(
        folder / "libcuconform_standin.so",
        "-shared",
        "-Wl,-Bsymbolic,-z,defs",
        *(folder / n for n in objects),
        "-ldl",
    )
    for name in objects:
        (folder / name).unlink()


@cache
def shim() -> Shim:
    require_room()
    return Shim(cached("shim", sources_key(*(SHIM / part for part in _PARTS)), _build))
