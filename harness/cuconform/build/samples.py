"""Building the hooks that test cuconform itself: those in `shim/flawed/` and `shim/correct/`."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import yaml

from cuconform.api.catalogue import catalogue
from cuconform.api.names import RESOLVERS
from cuconform.build.compiler import compile_c, render
from cuconform.build.header import whole_header
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached, digest
from cuconform.errors import CannotJudge
from cuconform.files import SHIM
from cuconform.layouts.processor import processor

Kind = Literal["flawed", "correct"]

# What the generated hook under the flawed ones wraps.
_CLAIMS = ("allocate", "free", "launch", "copy", "memory-info")
_FAMILIES = ("cuCtxGetDevice", "cuCtxSetLimit", "cuIpcOpenMemHandle", "cuGraphAddKernelNode")
_PARTS = SHIM / "correct/parts"


@dataclass(frozen=True)
class Sample:
    """An item of a folder's `index.yaml`, which describes the keys."""

    suites: Sequence[str]
    sources: Sequence[str] | None = None
    flags: Sequence[str] = ()
    manifest: str = ""
    gpu: bool | str = True


@cache
def _index(kind: Kind) -> dict[str, Sample]:
    items = yaml.safe_load((SHIM / kind / "index.yaml").read_text())
    return {name: Sample(**item) for name, item in items.items()}


def sample_names(kind: Kind) -> list[str]:
    return list(_index(kind))


def sample_suites(kind: Kind, name: str) -> list[str]:
    return list(_index(kind)[name].suites)


@cache
def _base() -> Path:
    """A folder with the headers that any sample may need, and the generated hook's objects."""

    def build(folder: Path) -> None:
        entries = list(catalogue().entries.values())
        write_hook(folder, _CLAIMS + _FAMILIES)
        shutil.copy(whole_header(), folder)
        names = [e.name for e in entries if e.library == "driver" and e.name not in RESOLVERS]
        render("correct/parts/entry_names.h.j2", folder / "entry_names.h", names=names)
        shutil.copy(SHIM / "processor" / processor().name / "forward.h", folder)
        for source in folder.glob("*.c"):
            compile_c(source.with_suffix(".o"), "-c", "-g", "-fvisibility=hidden", source)

    return cached(
        "sample-base", sources_key(SHIM / "reference", SHIM / "include", SHIM / "processor", _PARTS), build
    )


@cache
def _object(source: Path) -> Path:
    def build(folder: Path) -> None:
        compile_c(folder / "part.o", "-c", "-g", "-fvisibility=hidden", f"-I{_base()}", f"-I{_PARTS}", source)

    included = [source.parent / name for name in re.findall(r'#include "(.*\.c)"', source.read_text())]
    key = digest(_base().name, source, *sorted(source.parent.glob("*.h")), *included)
    return cached(f"sample-part-{source.stem}", key, build) / "part.o"


def sample_hook(kind: Kind, name: str) -> Path:
    """The library, or its manifest where it needs one: an argument for --hook."""
    if name not in _index(kind):
        raise CannotJudge(f"no {kind} hook {name!r}; there are {', '.join(_index(kind))}")
    sample, own = _index(kind)[name], SHIM / kind / f"{name}.c"
    manifest = SHIM / sample.manifest if sample.manifest else own.with_suffix(".yaml")
    # Of two weak definitions the first counts, so the sample's own file leads.
    objects = [_object(own)] if own.is_file() else []
    if sample.sources is None:
        objects += sorted(_base().glob("*.o"))
    else:
        objects += [_object(SHIM / source) for source in sample.sources]
    settings = f"name: {name}\n{manifest.read_text()}" if manifest.is_file() else ""
    library = "libhook.so" if settings else f"lib{name}.so"

    def build(folder: Path) -> None:
        compile_c(folder / library, *HOOK_FLAGS, *sample.flags, *objects, "-ldl")
        if settings:
            (folder / "hook.yaml").write_text(settings)

    folder = cached(f"sample-{name}", digest(settings, *sample.flags, *map(str, objects)), build)
    return folder / ("hook.yaml" if settings else library)


def sample_sources(kind: Kind, name: str) -> list[Path]:
    own = SHIM / kind / f"{name}.c"
    return [own] * own.is_file() + [SHIM / item for item in _index(kind)[name].sources or ()]


def sample_variant(kind: Kind, name: str, source: Path, text: str, folder: Path) -> Path:
    """A sample, built in this folder with another text in place of one of its sources."""
    sources, usual = sample_sources(kind, name), sample_hook(kind, name)
    (folder / source.name).write_text(text)
    parts = (folder / source.name if each == source else _object(each) for each in sources)
    options = ("-w", "-fvisibility=hidden", f"-I{_base()}", f"-I{_PARTS}", f"-I{source.parent}")
    compile_c(folder / "libhook.so", *HOOK_FLAGS, *options, *parts, "-ldl")
    return Path(shutil.copy(usual, folder)) if usual.suffix == ".yaml" else folder / "libhook.so"


def gpu_samples() -> list[tuple[str, Path, list[str], str]]:
    """Those that are safe on a real device, each with its suites and any choice of cases. The sweep never goes to one."""
    return [
        (f"{kind}/{name}", sample_hook(kind, name), suites, "" if sample.gpu is True else sample.gpu)
        for kind in get_args(Kind)
        for name, sample in _index(kind).items()
        if sample.gpu and (suites := [suite for suite in sample.suites if suite != "sweep"])
    ]
