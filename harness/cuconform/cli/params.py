"""`cuconform params`: print where each kernel's parameters are."""

from collections.abc import Iterator
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cuconform.params import Kernel, Param


def params(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            readable=False,  # the reader reports that, like any other fault of the file
            help="A cubin, PTX, a fatbin, or an executable, object or shared library.",
        ),
    ],
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List each kernel's parameters, with offsets and sizes. Needs no GPU and no toolkit."""
    from cuconform.params import read_params

    kernels = read_params(file)
    for line in _json_lines(kernels) if json else _text_lines(kernels):
        print(line)


def _json_lines(kernels: list["Kernel"]) -> Iterator[str]:
    yield "["
    for number, kernel in enumerate(kernels, 1):
        places = [{"offset": param.offset, "size": param.size} for param in kernel.params]
        item = dumps({"name": kernel.name, "arch": kernel.arch, "params": places})
        yield f"  {item}{',' if number < len(kernels) else ''}"
    yield "]"


def _text_lines(kernels: list["Kernel"]) -> Iterator[str]:
    """One block for each kernel and layout, naming all the architectures that have it."""
    groups: dict[tuple[str, tuple[Param, ...]], list[Kernel]] = {}
    for kernel in kernels:
        groups.setdefault((kernel.name, kernel.params), []).append(kernel)
    for (name, layout), group in groups.items():
        yield name.encode("unicode_escape").decode()  # a name must not steer the terminal
        archs = ", ".join(kernel.arch for kernel in group)
        yield f"  {archs}: {_count(len(layout), 'parameter')}, {_count(group[0].size, 'byte')}"
        if layout:
            yield "  index  offset   size"
        for index, param in enumerate(layout):
            yield f"  {index:5}  {param.offset:6}  {param.size:5}"
        yield ""
    yield _count(len({kernel.name for kernel in kernels}), "kernel")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
