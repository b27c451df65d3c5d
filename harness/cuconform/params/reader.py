"""Tell what kind of file this is, and list the kernels of every code image in it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from cuconform.params import elf, fatbin, limits
from cuconform.params.cubin import read_cubin
from cuconform.params.fatbin import Image, Kind
from cuconform.params.kernel import Kernel, Param
from cuconform.params.ptx import looks_like_ptx, read_ptx
from cuconform.params.span import Span, open_span

_SHT_PROGBITS = 1
_FATBIN_SECTIONS = (b".nv_fatbin", b"__nv_relfatbin")


def read_params(path: str | os.PathLike[str]) -> list[Kernel]:
    """The kernels in a cubin, PTX, a fatbin, or an executable, object or shared library, in file order.

    A kernel is listed once for each architecture; copies that agree in everything are one item.
    Raises `CannotJudge`, naming the place and the cause, for a file that cannot be read.
    """
    kernels: dict[Kernel, None] = {}
    # A library repeats each name for every architecture, and most layouts many times: keep one copy.
    names: dict[str, str] = {}
    layouts: dict[tuple[Param, ...], tuple[Param, ...]] = {}
    count = name_bytes = layout_params = 0
    with open_span(Path(path)) as file:
        for image in code_images(file):
            for kernel in kernels_in(image):
                count += 1
                if kernel.name not in names:
                    names[kernel.name] = kernel.name
                    name_bytes += len(kernel.name)
                params = layouts.setdefault(kernel.params, kernel.params)
                if params is kernel.params:
                    layout_params += len(params)
                for used, limit, what in (
                    (count, limits.KERNELS, "kernels"),
                    (name_bytes, limits.NAME_BYTES, "bytes of kernel names"),
                    (layout_params, limits.LAYOUT_PARAMS, "parameters"),
                ):
                    if used > limit:
                        raise image.span.error(0, f"the file is over the limit of {limit} {what}")
                kernels[Kernel(names[kernel.name], kernel.arch, params)] = None
    return list(kernels)


def kernels_in(image: Image) -> Iterator[Kernel]:
    return read_ptx(image.span) if image.kind is Kind.PTX else read_cubin(image.span, image.suffix)


def code_images(file: Span) -> Iterator[Image]:
    """Each cubin and PTX module in a file."""
    head = file.peek(0, 4096)
    if head.startswith(fatbin.MAGIC):
        yield from _unpack(file, [file])
    elif head.startswith(elf.MAGIC):
        binary = elf.Elf(file)
        if binary.machine == elf.EM_CUDA:
            yield Image(Kind.CUBIN, file)
        else:
            yield from _unpack(file, _fatbins_in(binary))
    elif not head:
        raise file.error(0, "the file is empty")
    elif head.startswith(b"!<arch>\n"):
        raise file.error(0, "this is a static library: unpack it with `ar x`, and give one of its objects")
    elif looks_like_ptx(head):
        yield Image(Kind.PTX, file)
    else:
        raise file.error(0, f"not a cubin, PTX, fatbin or ELF file: it starts with {head[:8]!r}")


def _fatbins_in(binary: elf.Elf) -> Iterator[Span]:
    found = False
    for name, section in binary.sections(_SHT_PROGBITS):
        content = binary.content(section)
        for run in [content] if name in _FATBIN_SECTIONS else fatbin.embedded_in(content):
            found = True
            yield run
    if not found:
        raise binary.span.error(0, "no device code: no section of this ELF file holds a fatbin")


def _unpack(file: Span, runs: Iterable[Span]) -> Iterator[Image]:
    unpacker = fatbin.Unpacker(file.size)
    found = False
    for run in runs:
        for image in unpacker.images(run):
            found = True
            yield image
    if unpacker.skipped and not found:
        raise unpacker.skipped.error(0, "no cubin or PTX, only intermediate code (-dlto): link it first")
