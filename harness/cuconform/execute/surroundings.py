"""What a manifest asks for around one process: variables, a scratch folder, private files and daemons."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from cuconform.api.device import Identity
from cuconform.build.driver import Driver
from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import Manifest, expand
from cuconform.trace.aliases import ALIAS

Pair = tuple[str, str]  # a key and a value of the launcher's job
_SPLITTING = re.compile(r"[\s:;$]")


def is_plain(path: str) -> bool:
    """Whether the loader's lists can hold this path: they split at spaces and colons, and expand `$`."""
    return not _SPLITTING.search(path)


@lru_cache(1024)
def encoded(text: str) -> bytes:
    """In the locale's encoding, as paths are. A manifest's text that the locale cannot hold is UTF-8."""
    try:
        return os.fsencode(text)
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogateescape")


class Surroundings:
    def __init__(
        self, folder: Path, scratch: Path, driver: Driver, hook: Manifest | None, devices: Sequence[Identity]
    ) -> None:
        self.folder, self.scratch, self.hook, self.links = folder, scratch, hook, 0
        self.scratch.mkdir(exist_ok=True)
        numbered = (
            {"": devices[0], **{f"_{n}": device for n, device in enumerate(devices)}} if devices else {}
        )
        self.values = {
            "scratch": str(self.scratch),
            "driver": str(driver.folder / "libcuda.so.1"),
            "nvml": str(driver.folder / "libnvidia-ml.so.1"),
            "library": str(hook.libraries[0]) if hook else "",
            "here": str(hook.path.parent) if hook else "",
            "uuids": ",".join(device.uuid for device in devices),
            **{
                name + end: value
                for end, device in numbered.items()
                for name, value in device._asdict().items()
            },
        }

    def _new_name(self, kind: str = "item") -> Path:
        self.links += 1
        return self.folder / f"{kind}{self.links}"

    def plain_folder(self, folder: Path) -> str:
        if is_plain(str(folder)):
            return str(folder)
        link = self._new_name(ALIAS)
        link.symlink_to(folder)
        return str(link)

    def plain(self, path: Path) -> str:
        """A path to this library that the loader can take, with the same neighbours for `$ORIGIN`."""
        if is_plain(text := str(path)):
            return text
        if is_plain(path.name):
            return f"{self.plain_folder(path.parent)}/{path.name}"
        mirror = self._new_name(ALIAS)
        mirror.mkdir()
        for neighbour in path.parent.iterdir():
            (mirror / neighbour.name).symlink_to(neighbour)
        (mirror / "cuconform-hook.so").symlink_to(path)
        return str(mirror / "cuconform-hook.so")

    def _expand(self, text: str) -> str:
        try:
            return expand(text, self.values)
        except KeyError as error:
            assert self.hook
            raise CannotJudge(
                f"{self.hook.path}: ${{{error.args[0]}}}: there is no such device here"
            ) from error

    def _expanded(self, values: Mapping[str, str]) -> dict[str, str]:
        return {key: self._expand(value) for key, value in values.items()}

    def environment(self) -> dict[str, str]:
        return self._expanded(self.hook.environment) if self.hook else {}

    def driver_links(self) -> list[str]:
        """A folder to search in which the driver has the further names that the hook knows it by."""
        if not (self.hook and self.hook.driver_names):
            return []
        folder = self._new_name()
        folder.mkdir()
        for name in set(self.hook.driver_names):
            (folder / name).symlink_to(self.values["driver"])
        return [str(folder)]

    def private_files(self) -> Iterator[Pair]:
        yield "stage", str(self.folder)
        for file in self.hook.files if self.hook else ():
            source = self._new_name()
            if file.text is not None:
                source.write_bytes(encoded(self._expand(file.text)))
            elif file.source.startswith("${"):
                source = Path(self._expand(file.source))  # the same file, so the loader loads it once
            elif file.source and Path(file.source).is_dir():
                # Links are followed: one in the copy could lead a later file onto the real system.
                shutil.copytree(file.source, source, ignore_dangling_symlinks=True)
            elif file.source:
                shutil.copy(file.source, source)
            else:
                source.mkdir()
            yield from (("file", str(source)), ("file", file.place))

    def daemons(self, plain: Mapping[str, str], witness: Mapping[str, str], clock: str) -> Iterator[Pair]:
        """Each one's keys end with its number. `clock` is the library of the simulated one, if there is that."""
        for number, daemon in enumerate(self.hook.daemons if self.hook else ()):
            below = {**witness, "CUCONFORM_SERVER": "1"} if daemon.calls_driver else {}
            environment = {**plain, **self._expanded(daemon.environment), **below}
            if clock:
                environment["LD_PRELOAD"] = f"{environment.get('LD_PRELOAD', '')}:{clock}".lstrip(":")
                environment["ASAN_OPTIONS"] = (
                    f"verify_asan_link_order=0:{environment.get('ASAN_OPTIONS', '')}"
                )
            yield from ((f"argument{number}", self._expand(argument)) for argument in daemon.command)
            yield from ((f"environment{number}", f"{key}={value}") for key, value in environment.items())
            for key, value in self._expanded(daemon.ready).items():
                yield f"ready-{key}{number}", str(self.scratch / value) if key == "file" else value
            yield f"timeout{number}", str(daemon.timeout)
            yield from [("private-network", "")] * daemon.private_network
            yield from [("daemon-calls-driver", "")] * daemon.calls_driver
