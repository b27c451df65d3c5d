"""The commands that capture facts: a driver's profile, a device's answers, and the catalogue."""

from pathlib import Path
from typing import Annotated

import typer

Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.", metavar="FILE")]


def profile(
    library: Annotated[Path, typer.Argument(help="A real driver's libcuda.so.", metavar="LIBCUDA")],
    output: Output = None,
    nvml: Annotated[Path | None, typer.Option(help="Its NVML.", show_default="the one beside it")] = None,
    verify: Annotated[
        int,
        typer.Option(
            min=0,
            help="Then compare the stand-in with the library on the sweep's queries and this many random ones.",
            metavar="N",
        ),
    ] = 0,
) -> None:
    """Capture a driver's exports and its resolver's answers. It needs no GPU."""
    from cuconform.build.capture import capture_profile
    from cuconform.files import write_atomically

    captured = capture_profile(library, nvml)
    output = output or Path(f"{captured.name}.json")
    write_atomically(output, captured.dump())
    counts = f"{len(captured.entry_points)} entry points, {len(captured.nvml)} of NVML's"
    typer.echo(f"{output}: driver {captured.version}, CUDA API {captured.api_version}, {counts}")
    if verify:
        from cuconform.runner.fidelity import compare_resolvers

        asked, differences = compare_resolvers(captured, library, verify)
        typer.echo(
            "\n".join([*differences[:20], f"{asked:,} queries, {len(differences)} answered differently"])
        )
        raise typer.Exit(1 if differences else 0)


def device(output: Output = None) -> None:
    """On a GPU, capture what the device says about itself, for the stand-in."""
    from cuconform.build.gpu import capture_device
    from cuconform.files import write_atomically

    captured = capture_device()
    write_atomically(output or Path("device.json"), captured.dump())
    typer.echo(f"{output or 'device.json'}: {captured.name}, driver {captured.driver}")


def catalogue(
    includes: Annotated[list[Path], typer.Argument(help="Toolkits' include folders, the newest first.")],
    output: Output = None,
) -> None:
    """Derive the catalogue from toolkit headers and the shipped profiles."""
    from cuconform.api.profile import shipped_names, shipped_profile
    from cuconform.derive.assemble import derive_catalogue, dump_catalogue
    from cuconform.files import write_atomically

    derived = derive_catalogue(includes, [shipped_profile(name) for name in shipped_names()])
    write_atomically(output or Path("catalogue.json"), dump_catalogue(derived))
    undescribed = [name for name, entry in derived.entries.items() if entry.params is None]
    typer.echo(f"{len(derived.entries)} entry points; no header describes {', '.join(undescribed) or 'none'}")
