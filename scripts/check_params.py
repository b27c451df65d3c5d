"""Compare `read_params` with the driver's cuFuncGetParamInfo. Needs a GPU and cuda-bindings.

Each code image that the device can load is loaded by itself, so that the driver answers for exactly
the image that was read. Exits 1 on a mismatch, or if nothing in some file could be compared.
"""

import argparse
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuda.bindings import driver  # type: ignore[import-not-found, import-untyped, unused-ignore]

from cuconform.errors import CannotJudge
from cuconform.params import Kernel, Param, limits, read_params
from cuconform.params.fatbin import Image, Kind
from cuconform.params.ptx import read_ptx
from cuconform.params.reader import code_images, kernels_in
from cuconform.params.span import Span, open_span

SHOWN = 20  # mismatches printed for each file
PTX_TARGET = re.compile(rb"^[ \t]*\.target\s+(?:sm|compute)_\w+", re.M)


class DriverError(Exception):
    """A driver call failed. The message ends with the status."""


@dataclass
class Tally:
    compared: Counter[str] = field(default_factory=Counter)  # kernels, by kind of image
    params: int = 0
    names: set[str] = field(default_factory=set)
    mismatches: list[str] = field(default_factory=list)
    not_loaded: Counter[str] = field(default_factory=Counter)  # images, by reason


def call(name: str, *arguments: object) -> Any:
    """The one output of a driver function, if it has any. The bindings return the status first."""
    status, *outputs = getattr(driver, name)(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise DriverError(f"{name}: {status.name}")
    return outputs[0] if outputs else None


def open_device() -> int:
    """Make the first device's context current, and give its architecture's number."""
    call("cuInit", 0)
    device = call("cuDeviceGet", 0)
    call("cuCtxSetCurrent", call("cuDevicePrimaryCtxRetain", device))
    attribute = driver.CUdevice_attribute
    major = call("cuDeviceGetAttribute", attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)
    minor = call("cuDeviceGetAttribute", attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)
    name = call("cuDeviceGetName", 256, device).partition(b"\0")[0].decode(errors="replace")
    print(f"{name}, sm_{major}{minor}, driver API {call('cuDriverGetVersion')}", flush=True)
    return int(10 * major + minor)


def driver_params(module: object, name: str) -> tuple[Param, ...]:
    function = call("cuModuleGetFunction", module, name.encode())
    params: list[Param] = []
    while len(params) <= limits.PARAMS:
        status, offset, size = driver.cuFuncGetParamInfo(function, len(params))
        if status == driver.CUresult.CUDA_ERROR_INVALID_VALUE:  # past the last one
            break
        if status != driver.CUresult.CUDA_SUCCESS:
            raise DriverError(f"cuFuncGetParamInfo: {status.name}")
        params.append(Param(int(offset), int(size)))
    return tuple(params)


def laid_out_for(sm: int, image: Image, code: bytes) -> list[Kernel]:
    """The image's kernels as this device has them: the driver compiles PTX for it, whatever the target."""
    if image.kind is Kind.CUBIN:
        return list(kernels_in(image))
    return list(read_ptx(Span.of(PTX_TARGET.sub(b".target sm_%d" % sm, code), image.span.place())))


def compare_image(image: Image, listed: set[Kernel], sm: int, limit: int, tally: Tally) -> None:
    kind = image.kind.name
    code = image.span.read("the image")
    try:
        module = call("cuModuleLoadData", code + b"\0")  # PTX must end with a NUL
    except DriverError as error:
        tally.not_loaded[f"{kind}, {error}"] += 1
        return
    place = image.span.place()
    try:
        tally.mismatches += [f"{k.name}: not in read_params" for k in kernels_in(image) if k not in listed]
        kernels = laid_out_for(sm, image, code)
        for kernel in kernels[: limit - tally.compared.total()]:
            compare_kernel(module, kernel, kind, tally)
        if (count := call("cuModuleGetFunctionCount", module)) != len(kernels):
            tally.mismatches.append(f"{place}: read {len(kernels)} kernels, the driver counts {count}")
        call("cuModuleUnload", module)
    except DriverError as error:
        tally.mismatches.append(f"{place}: {error}")


def compare_kernel(module: object, kernel: Kernel, kind: str, tally: Tally) -> None:
    label = f"{kernel.name} ({kind}, {kernel.arch})"
    try:
        actual = driver_params(module, kernel.name)
    except DriverError as error:
        tally.mismatches.append(f"{label}: {error}")
        return
    tally.compared[kind] += 1
    tally.params += len(actual)
    tally.names.add(kernel.name)
    if actual != kernel.params:
        read, given = ([(p.offset, p.size) for p in params] for params in (kernel.params, actual))
        tally.mismatches.append(f"{label}: read {read}, the driver gives {given}")


def check_file(path: Path, sm: int, limit: int, with_ptx: bool) -> bool:
    tally = Tally()
    listed = set(read_params(path))
    with open_span(path) as file:
        for image in code_images(file):
            if tally.compared.total() >= limit:
                break
            if with_ptx or image.kind is Kind.CUBIN:
                compare_image(image, listed, sm, limit, tally)
    kinds = ", ".join(f"{tally.compared[kind.name]} from {kind.name}" for kind in Kind)
    print(
        f"{path}: {tally.compared.total()} kernels compared ({kinds}; {len(tally.names)} distinct names,"
        f" {tally.params} parameters), {len(tally.mismatches)} mismatches"
    )
    for reason, count in tally.not_loaded.items():
        print(f"  {count} images not loaded: {reason}")
    for mismatch in tally.mismatches[:SHOWN]:
        print(f"  MISMATCH {mismatch}")
    sys.stdout.flush()
    return tally.compared.total() > 0 and not tally.mismatches


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--limit", type=int, default=sys.maxsize, metavar="N", help="kernels for each file")
    parser.add_argument("--no-ptx", action="store_true", help="leave out PTX, which is slow to compile")
    options = parser.parse_args()
    try:
        sm = open_device()
    except (DriverError, RuntimeError) as error:  # the bindings raise the second when there is no driver
        print(f"no GPU to compare with: {error}", file=sys.stderr)
        return 1
    passed = True
    for path in options.files:
        try:
            passed &= check_file(path, sm, options.limit, not options.no_ptx)
        except CannotJudge as error:
            print(error, file=sys.stderr)
            passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
