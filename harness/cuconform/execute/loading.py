"""What the loader would load with no witness, and the settings under which it still does."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cuconform.build.elf import known_library, read_segments
from cuconform.build.sanitizers import runtimes_for, sanitizer_settings
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import Manifest

_USUAL_ROOM = 512  # glibc's own
_FOR_CHILDREN = 4096  # enough for jemalloc, and little enough for a thread with the smallest stack


class Closure(NamedTuple):
    """Every library that a process starts with, and the names that the loader finds no file for."""

    found: tuple[Path, ...]
    missing: tuple[str, ...]


def closure(preloaded: Sequence[str], search: str, program: Path | None = None) -> Closure:
    """The loader lists them, and runs no code. With no `program`, they are the preloaded libraries' alone."""
    stamps = tuple(os.stat(path).st_ctime_ns for path in preloaded if os.path.exists(path))
    return _listed(tuple(map(os.path.realpath, preloaded)), search, program, stamps)


@cache
def _listed(
    preloaded: tuple[str, ...], search: str, program: Path | None, _stamps: tuple[int, ...]
) -> Closure:
    loader, found, missing = read_segments(shim().folder / "launcher").interpreter, [], []
    for path in (*preloaded, str(program or shim().folder / "launcher")):
        settings = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": search}
        listing = os.fsdecode(subprocess.run([loader, path], env=settings, capture_output=True).stdout)
        found += re.findall(r"^\t(?:\S+ => )?(/.*) \(0x\w+\)$", listing, re.MULTILINE)
        missing += re.findall(r"^\t(\S+) => not found$", listing, re.MULTILINE)
    return Closure(tuple(map(Path, dict.fromkeys((*preloaded, *found)))), tuple(dict.fromkeys(missing)))


def require_runtime(hook: Manifest, libraries: Sequence[str], environment: Mapping[str, str]) -> None:
    """The witness gives the stand-in's runtime to whatever asks for one, so the loader would not miss it."""
    for name in closure(libraries, environment["LD_LIBRARY_PATH"]).missing:
        if name.startswith("libcudart.so"):
            raise CannotJudge(
                f"{hook.libraries[0]}: the loader cannot load this hook: it needs {name}, which is not found, so no "
                "program would start under it. Add its folder to the hook's run path, or to LD_LIBRARY_PATH."
            )


def _dynamic_program(name: str, environment: Mapping[str, str]) -> Path | None:
    found = shutil.which(name, path=environment.get("PATH"))
    return Path(found).absolute() if found and read_segments(Path(found)).interpreter else None


def loader_settings(
    preloaded: Sequence[str], replacements: Sequence[str], environment: Mapping[str, str], program: str = ""
) -> dict[str, str]:
    """The variables for a process with these hooks. `program` is given where it is the user's.

    With an audit module, the loader fixes the size of static thread-local storage before it has seen any library.
    So it is told what they need. That comes out of every thread's stack, as it does with no witness."""
    search = environment.get("LD_LIBRARY_PATH", "")
    hooks = [*preloaded, *replacements]
    runtimes = runtimes_for([known_library(Path(p).resolve()) for p in hooks], closure(hooks, search).found)
    loaded = closure(
        [*preloaded, *runtimes], search, _dynamic_program(program, environment) if program else None
    )
    room = (
        _USUAL_ROOM + _FOR_CHILDREN * bool(program) + sum(read_segments(p).thread_local for p in loaded.found)
    )
    settings = {"GLIBC_TUNABLES": f"glibc.rtld.optional_static_tls={room}"}
    settings |= sanitizer_settings() if runtimes else {}
    # Of each variable's items the last counts, so the user's own come after ours.
    joined = {key: ":".join(filter(None, (value, environment.get(key)))) for key, value in settings.items()}
    return joined | {"LD_PRELOAD": ":".join((*runtimes, *preloaded))}
