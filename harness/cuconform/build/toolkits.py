"""Find a CUDA toolkit by version, on the machine or in the cache."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cuconform.cache.entries import cached, is_sound, place_of
from cuconform.errors import CannotJudge

COMPILER_TOOLKITS = ("12.4", "12.9", "13.0", "13.2", "13.5")
RUNTIME_TOOLKITS = ("10.0", "11.2", "11.8")

# An older nvcc does not work with today's host compilers, so only its shared runtime is used.
_FIRST_COMPILER = 12
_SYSTEM = Path("/usr/local")
# `targets` comes first: a conda prefix's `lib` also holds a libstdc++ that would shadow the system's.
_LIBRARY_FOLDERS = ("targets/*/lib", "lib64", "lib", "lib/*-linux-gnu")
_INCLUDE_FOLDERS = ("targets/*/include", "include")
# nvcc refuses any g++ released after it, though it can build these programs with most of them.
_NVCC_FLAGS = ("-allow-unsupported-compiler",)


@dataclass(frozen=True)
class Toolkit:
    """One toolkit. Before 12.0 it is the shared runtime alone, and the other paths are None."""

    version: str
    nvcc: Path | None
    include: Path | None
    shared_runtime: Path  # its file name is the library's SONAME
    static_runtime: Path | None
    nvcc_flags: tuple[str, ...] = ()


class Supply:
    """Obtains what it can for one run, and tries a network that is down only once."""

    def __init__(self) -> None:
        self._missing: dict[str, str] = {}
        self._no_network = ""

    def why_missing(self, version: str) -> str:
        """Empty once the toolkit is there."""
        if version not in self._missing:
            self._missing[version] = "" if find_toolkit(version) else self._no_network or self._fetch(version)
        return self._missing[version]

    def _fetch(self, version: str) -> str:
        from cuconform.build.download import NoNetwork  # slow to import, and seldom needed

        try:
            fetch_toolkit(version)
        except NoNetwork as error:
            self._no_network = error.reason
            return error.reason
        except CannotJudge as error:
            return str(error)
        return ""


def installed_toolkits() -> list[str]:
    """The versions of the whole toolkits that this machine has, whether or not they are in the matrix."""
    said = (_ask(nvcc, "--version") for _, nvcc in _installed())
    versions = {found[1] for text in said if (found := re.search(r"release (\d+\.\d+),", text))}
    return sorted(filter(find_toolkit, versions))


def find_toolkit(version: str) -> Toolkit | None:
    """The toolkit of this major.minor version, if the machine or the cache has all of it."""
    if not re.fullmatch(r"1[0-3]\.[0-9]", version):
        return None
    for root, nvcc in _candidates(version):
        if toolkit := _toolkit_at(root, nvcc, version):
            return toolkit
    return None


def obtain_toolkit(version: str) -> Toolkit:
    """The toolkit of this major.minor version, fetched into the cache if it is not found."""
    return find_toolkit(version) or fetch_toolkit(version)


def fetch_toolkit(version: str) -> Toolkit:
    """The cache's own copy of a toolkit, whatever the machine has."""
    if not re.fullmatch(r"1[0-3]\.[0-9]", version):
        known = ", ".join(RUNTIME_TOOLKITS + COMPILER_TOOLKITS)
        raise CannotJudge(f"unknown toolkit {version!r}: give major.minor, such as {known}")

    def fill(folder: Path) -> None:
        from cuconform.build import download  # slow to import, and seldom needed

        fetch = download.fetch_compiler if _has_compiler(version) else download.fetch_runtime
        fetch(version, folder)
        if not _toolkit_at(folder, folder / "bin/nvcc", version):
            raise CannotJudge(f"cannot fetch CUDA {version}: the packages hold no toolkit that runs here")

    root = cached(f"toolkit-{version}", "", fill, compiled=False)
    if toolkit := _toolkit_at(root, root / "bin/nvcc", version):
        return toolkit
    raise CannotJudge(f"{root}: this copy of CUDA {version} no longer runs here: delete the folder")


def _has_compiler(version: str) -> bool:
    return int(version.partition(".")[0]) >= _FIRST_COMPILER


def _soname(version: str) -> str:
    major = version.partition(".")[0]
    return "libcudart.so." + {"10": version, "11": "11.0"}.get(major, major)


def _candidates(version: str) -> Iterator[tuple[Path, Path]]:
    yield from _installed()
    if is_sound(root := place_of(f"toolkit-{version}", "", compiled=False)):
        yield root, root / "bin/nvcc"


def _installed() -> Iterator[tuple[Path, Path]]:
    """Each place where a toolkit may be, as its root and its nvcc, the user's own choice first."""
    for root in _from_environment("CUDA_HOME", "CUDA_PATH"):
        yield root, root / "bin/nvcc"
    if found := shutil.which("nvcc"):
        nvcc = Path(found).absolute()
        # This may be a link or a wrapper script. nvcc finds its parts only when run from its true folder.
        here = re.search(r"^#\$ _HERE_=(.+)$", _ask(nvcc.resolve(), "--dryrun", "-E", "probe.cu"), re.M)
        if here:
            yield Path(here[1]).parent, nvcc.resolve()
        yield nvcc.parent.parent, nvcc  # a distribution's package: the libraries are in /usr/lib
    for root in (*sorted(_SYSTEM.glob("cuda*")), *_from_environment("CONDA_PREFIX")):
        yield root, root / "bin/nvcc"


def _from_environment(*names: str) -> list[Path]:
    return [Path(value).absolute() for name in names if (value := os.environ.get(name))]


def _toolkit_at(root: Path, nvcc: Path, version: str) -> Toolkit | None:
    shared = _first(root, _LIBRARY_FOLDERS, _soname(version))
    if shared is None:
        return None
    if not _has_compiler(version):
        # Every 11.x has the same SONAME, which links to a file that is named for the release.
        is_release = f"{shared.resolve().name}.".startswith(f"libcudart.so.{version}.")
        return Toolkit(version, None, None, shared, None) if is_release else None
    header = _first(root, _INCLUDE_FOLDERS, "cuda_runtime.h")
    static = shared.with_name("libcudart_static.a")
    links = static.is_file() and shared.with_name("libcudart.so").is_file()
    if header is None or not links or f"release {version}," not in _ask(nvcc, "--version"):
        return None
    return Toolkit(version, nvcc, header.parent, shared, static, _NVCC_FLAGS)


def _first(root: Path, folders: tuple[str, ...], name: str) -> Path | None:
    paths = (folder / name for pattern in folders for folder in sorted(root.glob(pattern)))
    return next((path for path in paths if os.path.isfile(path)), None)


def _ask(nvcc: Path, *arguments: str) -> str:
    """What nvcc prints, or nothing if it does not run."""
    try:
        done = subprocess.run([nvcc, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout + done.stderr)
