"""Finding out whether a real driver library runs on this machine, and asking its device about itself."""

import json
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from cuconform.api.catalogue import catalogue
from cuconform.api.device import Device, Identity
from cuconform.api.profile import load_profile
from cuconform.build.capture import nvml_beside, profile_file
from cuconform.build.driver import Driver
from cuconform.build.nvml_answers import capture_nvml
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge

_SYSTEM_LIBRARY = "libcuda.so.1"


class _Start(NamedTuple):
    problem: str
    path: Path = Path()
    device: str = ""
    facts: str = ""
    identities: tuple[Identity, ...] = ()


@cache
def _start(library: str, mode: str) -> _Start:
    try:
        command = [str(shim().folder / "device"), library, mode]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
    except subprocess.TimeoutExpired:
        return _Start("cuInit did not return within 120 s")
    if done.returncode:
        return _Start(done.stderr.strip() or f"the driver failed with status {done.returncode}")
    code, path, device, devices, facts, *_ = [*done.stdout.split("\n"), ""]
    name = catalogue().constant("CUresult", int(code)) if int(code) else ""
    identities = tuple(
        Identity(f"GPU-{UUID(uuid)}", bus_id) for uuid, bus_id in (d.split("=") for d in devices.split())
    )
    return _Start(
        f"cuInit gives {code} ({name})" if int(code) else "", Path(path).resolve(), device, facts, identities
    )


def why_no_gpu() -> str:
    """Empty where there is a GPU."""
    return _start(_SYSTEM_LIBRARY, "start").problem


def live_driver(name: str, library: Path | None = None) -> Driver:
    """The machine's own driver, or another library on its kernel module, which may refuse it."""
    if why_no_gpu():
        raise CannotJudge(f"--driver gpu: no usable GPU on this machine: {why_no_gpu()}")
    own = _start(_SYSTEM_LIBRARY, "start")
    start = _start(str(library), "start") if library else own
    path = library.resolve() if library else own.path
    refusal = start.problem and f"this machine's kernel module refuses {path.name}: {start.problem}"
    return Driver(
        name,
        load_profile(profile_file(path)),
        path,
        nvml_beside(own.path),
        own.device,
        refusal,
        own.identities,
    )


def capture_device() -> Device:
    driver = live_driver("gpu")
    if not driver.nvml:
        raise CannotJudge(f"{driver.library}: no NVML library lies beside it")
    nvml = capture_nvml(driver.nvml, driver.nvml_names)
    start = _start(_SYSTEM_LIBRARY, "facts")
    if start.problem:
        raise CannotJudge(f"cannot ask the device: {start.problem}")
    return Device(start.device, driver.profile.version, **json.loads(start.facts), nvml=nvml)
