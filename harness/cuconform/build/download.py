"""Fetch the parts of a CUDA toolkit from conda-forge and PyPI into a folder."""

import asyncio
import hashlib
import http.client
import importlib.util
import shutil
import ssl
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import rattler
from rattler import package_streaming
from rattler.exceptions import SolverError

from cuconform.errors import CannotJudge
from cuconform.progress import Advance, progress

# The wheel is under 1 MB, where conda-forge has this runtime only inside a package of 700 MB.
_RUNTIME_WHEELS = {"11.8": ("nvidia-cuda-runtime-cu11", "11.8.89")}
# conda-forge lags behind NVIDIA's own wheels.
_COMPILER_WHEELS = {
    "13.5": (
        "nvidia-cuda-nvcc==13.5.37", "nvidia-nvvm==13.5.37", "nvidia-cuda-crt==13.5.37",
        "nvidia-cuda-runtime==13.5.76", "nvidia-cuda-cccl==13.3.5.0.6",
    )
}  # fmt: skip
_CHANNEL = "conda-forge"
_SECONDS_TO_CONNECT = 5


class NoNetwork(CannotJudge):
    """conda-forge, which has most of the toolkits, cannot be reached."""

    def __init__(self, version: str, cause: str) -> None:
        super().__init__(version, cause)  # as a worker must be able to hand it on
        self.version, self.reason = version, f"conda-forge cannot be reached: {cause}"

    def __str__(self) -> str:
        return f"cannot fetch CUDA {self.version}: {self.reason}"


def _require_network(version: str) -> None:
    """Where packets are dropped, rattler would wait for minutes. Any answer will do, and so will a slow one."""
    request = urllib.request.Request(
        f"{rattler.Channel(_CHANNEL).base_url}noarch/repodata.json", method="HEAD"
    )
    try:
        urllib.request.build_opener().open(request, timeout=_SECONDS_TO_CONNECT).close()
    except urllib.error.HTTPError:
        return
    except urllib.error.URLError as error:
        if not isinstance(error.reason, ssl.SSLError):  # rattler has certificates of its own
            raise NoNetwork(version, str(error.reason)) from error
    except (OSError, http.client.HTTPException):
        return


def fetch_compiler(version: str, folder: Path) -> None:
    """Fill `folder` with nvcc, the headers and both runtimes. They work wherever it is moved to."""

    def keep(package: Path) -> None:
        shutil.rmtree(package / "info")
        shutil.copytree(package, folder, symlinks=True, dirs_exist_ok=True)

    def keep_wheels(installed: Path) -> None:
        shutil.copytree(installed / "nvidia/cu13", folder, dirs_exist_ok=True)
        (folder / "lib/libcudart.so").symlink_to("libcudart.so.13")

    if version in _COMPILER_WHEELS:
        _fetch_wheels(version, _COMPILER_WHEELS[version], folder, keep_wheels)
    else:
        _fetch_packages(version, ["cuda-nvcc-impl", f"cuda-version={version}"], folder, keep)


def fetch_runtime(version: str, folder: Path) -> None:
    """Put the shared runtime, and nothing else, in `folder`/lib."""
    libraries = folder / "lib"
    libraries.mkdir()

    def keep(package: Path) -> None:
        for library in package.glob("lib/libcudart.so*"):
            library.rename(libraries / library.name)

    def keep_wheel(installed: Path) -> None:
        for library in installed.glob("nvidia/cuda_runtime/lib/libcudart.so.*"):
            released = library.rename(libraries / f"libcudart.so.{_RUNTIME_WHEELS[version][1]}")
            (libraries / library.name).symlink_to(released.name)

    if version in _RUNTIME_WHEELS and importlib.util.find_spec("pip"):
        _fetch_wheels(version, ["==".join(_RUNTIME_WHEELS[version])], folder, keep_wheel)
    else:
        _fetch_packages(version, [f"cudatoolkit={version}"], folder, keep)


def _announce(version: str, source: str) -> None:
    print(f"Fetching CUDA {version} from {source}", file=sys.stderr, flush=True)


def _fetch_wheels(version: str, pins: Sequence[str], folder: Path, keep: Callable[[Path], None]) -> None:
    if not importlib.util.find_spec("pip"):
        raise CannotJudge(
            f"cannot fetch CUDA {version} from PyPI: pip is missing; `{sys.executable} -m ensurepip` installs it"
        )
    _announce(version, "PyPI")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        options = ["--no-deps", "--no-input", "--only-binary=:all:", "--retries=1"]
        command = [sys.executable, "-m", "pip", "install", *options, "--target", scratch]
        done = subprocess.run([*command, *pins], capture_output=True, errors="replace")
        if done.returncode:
            errors = [line for line in done.stderr.splitlines() if line.startswith("ERROR: ")]
            cause = errors[-1].removeprefix("ERROR: ") if errors else f"status {done.returncode}"
            cause = "it cannot be reached" if "connection broken" in done.stderr else f"pip: {cause}"
            raise CannotJudge(f"cannot fetch CUDA {version} from PyPI: {cause}")
        keep(Path(scratch))


def _fetch_packages(version: str, specs: list[str], folder: Path, keep: Callable[[Path], None]) -> None:
    """Unpack each CUDA package that `specs` need, hand it to `keep`, and delete what is left of it."""
    _require_network(version)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        try:
            records = asyncio.run(_solve(specs, scratch / "index"))
            total = sum(record.size or 0 for record in records)
            _announce(version, f"conda-forge ({total / 1e6:.0f} MB)")
            with progress(f"bytes of CUDA {version}", total) as advance:
                for record in records:
                    package = _unpack(record, scratch, advance)
                    keep(package)
                    shutil.rmtree(package)
        except SolverError as error:
            raise CannotJudge(f"conda-forge has no CUDA {version} for this machine") from error
        except Exception as error:  # rattler's errors have no base class of their own
            cause = " ".join(str(error).split())
            raise CannotJudge(f"cannot fetch CUDA {version} from conda-forge: {cause}") from error


async def _solve(specs: list[str], index: Path) -> list[rattler.RepoDataRecord]:
    records = await rattler.solve(
        [_CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=index),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # The rest is conda's own C and C++ libraries, which the system has already.
    return [record for record in records if record.name.normalized.startswith("cuda")]


class _Download:
    """Writes a download to a file, hashing and counting it on the way."""

    def __init__(self, file: BinaryIO, advance: Advance) -> None:
        self._file = file
        self._advance = advance
        self.sha256 = hashlib.sha256()

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self.sha256.update(chunk)
        self._advance(len(chunk))


def _unpack(record: rattler.RepoDataRecord, scratch: Path, advance: Advance) -> Path:
    archive = scratch / Path(record.file_name).name
    with archive.open("wb") as file:
        download = _Download(file, advance)
        asyncio.run(package_streaming.download_to_writer(rattler.Client(), record.url, download))
    if download.sha256.digest() != record.sha256:
        raise ValueError(f"{archive.name} does not match its checksum")
    package = scratch / "package"
    # Unlike `extract`, this reads both of conda's archive formats.
    asyncio.run(package_streaming.download_and_extract(rattler.Client(), archive.as_uri(), package))
    archive.unlink()
    return package
