"""Building what differs from driver to driver: the witness below, its table, and the linked libraries."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.device import DEVICE_FILE, Identity, recorded_device
from cuconform.api.names import is_entry_point, library_of
from cuconform.api.profile import PROFILES, Profile, shipped_names, shipped_profile
from cuconform.build.compiler import compile_c, render
from cuconform.build.shim import shim
from cuconform.build.table import entry_names, pack_table
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM

LINK_KINDS = {"lazy": "-Wl,-z,lazy", "now": "-Wl,-z,now", "noplt": "-Wl,-z,now"}
_STUB_LIBRARIES = {"driver": "libcuda.so.1", "nvml": "libnvidia-ml.so.1", "runtime": "runtime/libcudart.so"}


@dataclass(frozen=True)
class Driver:
    """One column of the matrix. With no `library`, the stand-in is behind the witness."""

    name: str
    profile: Profile
    library: Path | None = None
    nvml: Path | None = None
    device: str = ""
    refusal: str = ""  # why a real library cannot run on this machine
    identities: tuple[Identity, ...] = ()  # of a live driver's devices

    @property
    def is_live(self) -> bool:
        return self.library is not None

    @property
    def note(self) -> str:
        """What stands behind the witness, in words."""
        if self.is_live:
            return f"driver {self.profile.version}, live on {self.device}"
        modelled = f"{recorded_device().driver} and {recorded_device().name}"
        return f"stand-in: lookups from driver {self.profile.version}, behaviour from {modelled}; no device code runs"

    @cached_property
    def nvml_names(self) -> tuple[str, ...]:
        """Where NVML could not be had for a driver, the nearest shipped one's exports stand in."""
        if self.profile.nvml:
            return self.profile.nvml
        others = (profile for name in shipped_names() if (profile := shipped_profile(name)).nvml)
        return min(others, key=lambda other: abs(other.api_version - self.profile.api_version)).nvml

    @cached_property
    def folder(self) -> Path:
        facts = (self.profile.version, self.profile.sha256, repr(self.profile.shapes), *self.nvml_names)
        return cached("driver", digest(shim().folder.name, _shipped_key(), *facts), self._build)

    @cached_property
    def names(self) -> list[str]:
        return (self.folder / "names").read_text().split()

    def _build(self, folder: Path) -> None:
        names = entry_names(self.profile, self.nvml_names)
        numbers = {name: number for number, name in enumerate(names)}
        (folder / "names").write_text("\n".join(names))
        (folder / "table").write_bytes(pack_table(self.profile, self.nvml_names))
        runtime = sorted(self.exports("runtime"))
        for stem, functions, data, behind in (
            ("libcuda.so", self.profile.functions, self.profile.data, "cuda"),
            ("libnvidia-ml.so", self.nvml_names, {}, "nvml"),
        ):
            _stub_library(folder / f"{stem}.1", {name: numbers[name] for name in functions}, data, behind)
            for alias in (stem, f"{stem}.{self.profile.version}"):
                (folder / alias).symlink_to(f"{stem}.1")
        # In a folder of its own, so that only the witness's redirection finds it and never a search.
        (folder / "runtime").mkdir()
        versions = f"-Wl,--version-script={SHIM / 'witness/runtime.map'}"
        _stub_library(
            folder / "runtime/libcudart.so", {name: numbers[name] for name in runtime}, {}, "cuda", versions
        )
        _links(folder, [folder / "libcuda.so.1"], filter(is_entry_point, names), numbers)

    def exports(self, library: str) -> frozenset[str]:
        """The entry points of the driver, of NVML or of the runtime."""
        if library == "runtime":
            return frozenset(
                n for n, e in catalogue().entries.items() if e.library == library and not e.symbol
            )
        return self.profile.entry_points if library == "driver" else frozenset(self.nvml_names)

    def link_libraries(self, *libraries: str) -> list[Path]:
        """One library for each kind of linking, to every function of the driver, or of these libraries.
        A process can have only one such set."""

        def build(folder: Path) -> None:
            numbers = {name: number for number, name in enumerate(self.names)}
            names = [name for name in self.names if library_of(name) in libraries]
            _links(folder, [self.folder / _STUB_LIBRARIES[library] for library in libraries], names, numbers)

        is_usual = libraries in ((), ("driver",))
        folder = self.folder if is_usual else cached(f"links-{'-'.join(libraries)}", self.folder.name, build)
        return [folder / f"lib{kind}.so" for kind in LINK_KINDS]


@cache
def _shipped_key() -> str:
    return digest(DEVICE_FILE, *sorted(PROFILES.rglob("*.json")))


def _stub_library(
    output: Path, functions: Mapping[str, int], data: Mapping[str, int], behind: str, *flags: str
) -> None:
    """A library with exactly these exports. The audit module redirects its one dependency."""
    needed = f"libcuconform_behind_{behind}.so"
    placeholder = output.with_name(f"placeholder-{behind}")
    if not placeholder.exists():
        compile_c(placeholder, "-shared", "-nostdlib", f"-Wl,-soname,{needed}", "-xassembler", "/dev/null")
    values = {"functions": list(functions.items()), "data": data}
    source = render("witness/exports.S.j2", output.with_name(f"{output.name}.s"), **values)
    options = f"-Wl,-soname,{output.name},-Bsymbolic,-e,descriptor,-z,nodelete,--no-as-needed"
    compile_c(output, "-shared", "-nostdlib", options, *flags, source, placeholder)


def _links(folder: Path, targets: Iterable[Path], names: Iterable[str], numbers: Mapping[str, int]) -> None:
    numbered = [(numbers[name], catalogue().entry(name).symbol or name) for name in names]
    for kind, binding in LINK_KINDS.items():
        source = render("probe/links.S.j2", folder / f"links-{kind}.s", kind=kind, names=numbered)
        compile_c(
            folder / f"lib{kind}.so", "-shared", "-nostdlib", binding, "-Wl,--no-as-needed", source, *targets
        )
