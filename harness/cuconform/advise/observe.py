"""What a bare library shows of its needs: in its symbols, in its strings, and in a short run."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from cuconform.api.catalogue import catalogue
from cuconform.api.claims import ALL, claim_problem, expand_claims
from cuconform.api.meaning import CAPABILITIES, VITAL
from cuconform.api.names import family_of, library_of
from cuconform.api.profile import Profile, shipped_names, shipped_profile
from cuconform.build.driver import Driver
from cuconform.build.elf import read_library
from cuconform.inputs.manifest import RESERVED, Manifest, PrivateFile
from cuconform.runner.survey import cannot_load, interception_of, last_words, load_failure

_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+")
_PATH = re.compile(r"(/[\w.+-]{2,})(/[\w.+-]+)*/?", re.ASCII)
_RENAMED_DRIVER = re.compile(r"(?!libcuda(rt)?\.so)lib[\w.-]*cuda[\w.-]*\.so[\w.]*", re.ASCII)
# The witness redirects these libraries wherever they are asked for, and every system has these folders.
_PROVIDED = re.compile(r".*/lib(cuda|cudart|nvidia-ml)\.so(\..*)?|/proc/(?!driver).*|/(proc|tmp|dev/null)/?")
_MOST_NAMES = 40
_SOURCE = re.compile(r".*\.(c|cc|cpp|cu|h|hpp|rs|go)")  # as log messages name them
_DAEMON_FOLDER = re.compile(r"(/var)?/run/[^/]+(?=/)")


@dataclass(frozen=True)
class Observed:
    """`trouble` is how the run went wrong, if it did."""

    replaces: bool
    claims: list[str]
    variables: list[str]
    paths: list[str]
    folders: list[str]  # those of the paths that seem to be
    driver_names: list[str]
    connects: bool
    trouble: str
    nvml: str  # the name of a file beside it


def observe(path: Path) -> Observed:
    library, newest = read_library(path), shipped_profile(shipped_names()[-1])
    strings, imports, soname = _contents(path)
    exported = newest.entry_points.intersection(library.functions)
    # A preloaded hook cannot do without dlsym; one that has the driver's name or most of its exports can.
    replaces = any(name.startswith("libcuda.so") for name in (path.name, soname)) or (
        "dlsym" not in library.functions and 2 * len(exported) > len(newest.entry_points)
    )
    paths = [
        s for s in strings if _PATH.fullmatch(s) and not (_PROVIDED.fullmatch(s) or _SOURCE.fullmatch(s))
    ]
    # A daemon that is in service on this machine is not to hear from this run.
    hidden = sorted(
        {match[0] for match in map(_DAEMON_FOLDER.match, paths) if match and os.path.isdir(match[0])}
    )
    nvml = _nvml_beside(path) if replaces else None
    hook = Manifest(path, path.name, (path,), replaces, files=tuple(map(PrivateFile, hidden)), nvml=nvml)
    driver = Driver(newest.name, newest)
    if reason := load_failure(hook, driver):
        raise cannot_load(hook, reason)
    constants = {name for kind in catalogue().types.values() for name, _ in kind.values}
    variables = filter(_VARIABLE.fullmatch, strings if {"getenv", "secure_getenv"} & imports else ())
    own_names, seen = (path.name, soname), interception_of(hook, driver)
    # With no limit set, a replacement's allocators only forward, like the rest.
    idle = seen.forwarders - (expand_claims(["allocate", "free"]) if "getenv" in imports else frozenset())
    return Observed(
        replaces=replaces,
        claims=_claims(seen.families - idle, newest),
        variables=[name for name in variables if name not in constants and name not in RESERVED],
        paths=paths,
        folders=[path for path in paths if _is_folder(path, paths, imports)],
        driver_names=[text for text in strings if _RENAMED_DRIVER.fullmatch(text) and text not in own_names],
        connects="connect" in imports,
        trouble=last_words(hook, driver),
        nvml=nvml.name if nvml else "",
    )


def _nvml_beside(path: Path) -> Path | None:
    """One library often takes the place of both."""
    files = (*sorted(path.parent.glob("libnvidia-ml.so*"), key=lambda each: each.suffix != ".1"), path)
    return next(
        (each for each in files if each.is_file() and "nvmlInit_v2" in read_library(each).functions), None
    )


def _is_folder(path: str, paths: list[str], imports: set[str]) -> bool:
    if path.endswith("/") or any(other.startswith(f"{path}/") for other in paths) or os.path.isdir(path):
        return True
    return not (Path(path).suffix or os.path.exists(path) or imports.isdisjoint(("mkdir", "opendir")))


def _contents(path: Path) -> tuple[list[str], set[str], str]:
    """The library's constant strings, the symbols that it imports, and its soname."""
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        constants: Any = elf.get_section_by_name(".rodata")
        data = constants.data() if constants else path.read_bytes()
        dynamic: Any = next(elf.iter_segments("PT_DYNAMIC"))
        imports = {symbol.name for symbol in dynamic.iter_symbols() if symbol["st_shndx"] == "SHN_UNDEF"}
        soname = next((tag.soname for tag in dynamic.iter_tags("DT_SONAME")), "")
    return (
        sorted({text.decode() for text in re.findall(rb"(?<![ -~])[ -~]{4,200}(?=\0)", data)}),
        imports,
        soname,
    )


def _claims(touched: frozenset[str], profile: Profile) -> list[str]:
    """The families, with a capability's name in place of each one that is intercepted whole.

    Of a hook that wraps very many, half of a capability will do, and only the vital ones are named beside those."""
    families = {family for family in touched if not claim_problem(family)}
    offered = set(map(family_of, profile.entry_points))
    at_runtime_level = any(library_of(family) == "runtime" for family in families)
    is_wide, whole = len(families) > _MOST_NAMES and not at_runtime_level, []
    for capability in () if at_runtime_level else (ALL, *CAPABILITIES):
        members = expand_claims([capability]) & offered
        needed = len(members) / 2 if is_wide and capability not in (ALL, *VITAL) else len(members)
        if members and len(members & families) >= needed:
            whole.append(capability)
            families -= expand_claims([capability])
    vital = expand_claims(VITAL)
    return [*whole, *sorted(name for name in families if name in vital or not is_wide)]
