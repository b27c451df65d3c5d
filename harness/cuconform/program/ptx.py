"""PTX that declares kernels and variables and does nothing, for modules on the stand-in."""

from collections.abc import Mapping, Sequence

Layout = Sequence[tuple[int, int]]  # each parameter's offset and size


def _parameters(layout: Layout) -> str:
    # The largest alignment that an offset has reproduces the padding before it.
    aligned = ((min(offset & -offset or 8, 256), size) for offset, size in layout)
    return ", ".join(f".param .align {align} .b8 p{n}[{size}]" for n, (align, size) in enumerate(aligned))


def empty_ptx(
    kernels: Mapping[str, Layout], variables: Mapping[str, int], references: Mapping[str, str]
) -> bytes:
    """`references` gives texref or surfref for each name."""
    lines = [".version 6.3", ".target sm_75", ".address_size 64"]
    lines += [f".visible .global .align 8 .b8 {name}[{size}];" for name, size in variables.items()]
    lines += [f".visible .global .{kind} {name};" for name, kind in references.items()]
    lines += [f".visible .entry {name}({_parameters(layout)}) {{ ret; }}" for name, layout in kernels.items()]
    return "\n".join(lines).encode() + b"\n\0"
