"""Capturing a profile from a real driver's library, with no GPU."""

import hashlib
import json
import mmap
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from cuconform.api.names import family_of, is_entry_point, library_of
from cuconform.api.profile import Profile, load_profile
from cuconform.build.compiler import compile_c
from cuconform.build.elf import read_library
from cuconform.cache.entries import cached, digest
from cuconform.errors import CannotJudge
from cuconform.files import SHIM


def ask_driver(library: Path, mode: str, lines: list[str]) -> list[list[str]]:
    """Run `shim/capture/resolver.c` on a library, and split the lines that it prints."""
    source = SHIM / "capture/resolver.c"
    key = digest(source)
    tool = cached("resolver", key, lambda out: compile_c(out / "resolver", source, "-ldl")) / "resolver"
    text = "".join(f"{line}\n" for line in lines)
    try:
        done = subprocess.run(
            [tool, library, mode], input=text, capture_output=True, text=True, errors="replace", timeout=120
        )
    except subprocess.TimeoutExpired as error:
        raise CannotJudge(f"{library}: its resolver did not answer within 120 s") from error
    if done.returncode:
        reason = done.stderr.strip() or f"exit status {done.returncode}"
        raise CannotJudge(f"{library}: not a usable CUDA driver: {reason}")
    return [line.split("\t") for line in done.stdout.splitlines()]


def nvml_beside(library: Path) -> Path | None:
    """The NVML library of the same release, where it lies in the driver's folder."""
    path = library.with_name(library.name.replace("libcuda", "libnvidia-ml"))
    return path if path != library and path.is_file() else None


def capture_profile(library: Path, nvml: Path | None = None) -> Profile:
    symbols = read_library(library)
    library = library.resolve()
    for name in ("cuInit", "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent"):
        if name not in symbols.functions:
            raise CannotJudge(f"{library}: not a CUDA driver: it does not export {name}")
    nvml = nvml or nvml_beside(library)
    of_nvml = (
        tuple(name for name in read_library(nvml).functions if library_of(name) == "nvml") if nvml else ()
    )
    with library.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        sha256 = hashlib.sha256(content).hexdigest()
        # The resolver may know names that nothing exports, and any such name is among the file's strings.
        names = {text.decode() for text in re.findall(rb"cu[A-Z]\w{1,100}(?=\0)", content)}
        named = re.search(r"\.so\.(\d+\.[\d.]+)$", library.name)
        inside = None if named else re.search(rb"\0(\d{3}\.\d{2,3}(\.\d{2})?)\0", content)
        version = named[1] if named else inside[1].decode() if inside else ""
    names |= {family_of(name) for name in symbols.functions if is_entry_point(name)}
    [api_version], *steps = ask_driver(library, "steps", ["", *sorted(names)])
    shapes, shape_of = _shapes(steps)
    return Profile(
        version or f"api{api_version}", int(api_version), sha256, symbols.functions, symbols.data,
        of_nvml, shapes, shape_of,
    )  # fmt: skip


def _shapes(steps: list[list[str]]) -> tuple[list[object], dict[str, int]]:
    """Names whose answers differ only in the name itself, written `*`, share one shape."""
    rows: dict[str, dict[str, list[object]]] = defaultdict(lambda: defaultdict(list), {"": defaultdict(list)})
    for name, row, version, code, pointer, status in steps:
        pointer = pointer.replace(name, "*", 1) if name else pointer
        rows[name][row].append([int(version), int(code), pointer, int(status)])
    numbers: dict[str, int] = {}
    shape_of = {}
    for name, found in rows.items():
        number = numbers.setdefault(json.dumps(list(found.values())), len(numbers))
        if number or not name:
            shape_of[name] = number
    return [json.loads(text) for text in numbers], shape_of


def profile_file(library: Path) -> Path:
    """The cached profile of a library."""
    if not library.is_file():
        read_library(library)  # raises, with the reason
    real = library.resolve()
    status = real.stat()
    key = digest(str(real), f"{status.st_size} {status.st_mtime_ns}", SHIM / "capture/resolver.c")

    def make(folder: Path) -> None:
        (folder / "profile.json").write_text(capture_profile(library).dump())
        load_profile(folder / "profile.json")

    return cached("profile", key, make) / "profile.json"
