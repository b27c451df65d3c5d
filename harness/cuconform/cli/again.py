"""The commands that show one finding of a saved run again."""

from pathlib import Path
from typing import Annotated

import typer

from cuconform.render.text import one_line

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="One of its findings.")]


def reproduce(
    folder: Folder,
    name: Id,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder to write.", metavar="FOLDER")
    ] = Path("reproducer"),
) -> None:
    """Write a standalone C program that shows a finding. Exit status 1: it was written, but did not fail when tried."""
    from cuconform.gate.naming import finding_in
    from cuconform.public import load_results
    from cuconform.render.command import shell_line
    from cuconform.reproduce.reproducer import write_reproducer

    results = load_results(folder)
    written = write_reproducer(results, finding_in(results, name, folder), output)
    outcome = (
        f"passes with no hook, and with it: {written.said:.300}"
        if written.said
        else "did not both pass with no hook and fail with it"
    )
    run = [
        "cuconform",
        "exec",
        *results.run.hook_arguments[:2],
        *written.options,
        "--",
        str(output / "reproducer"),
    ]
    typer.echo(one_line(f"{output / 'reproducer.c'}: on the stand-in it {outcome}"))
    typer.echo(f"{shell_line(['make', '-C', str(output)])} && {shell_line(run)}")
    raise typer.Exit(0 if written.said else 1)


def debug(
    folder: Folder,
    name: Id,
    commands: Annotated[
        list[str] | None,
        typer.Option("--ex", help="A command for gdb, once it has stopped.", metavar="COMMAND"),
    ] = None,
) -> None:
    """Open gdb on a finding: at the crash, or else in the hook's function."""
    from cuconform.gate.naming import finding_in
    from cuconform.public import load_results
    from cuconform.reproduce import debugger

    results = load_results(folder)
    debugger.debug(results, finding_in(results, name, folder), commands or [])
