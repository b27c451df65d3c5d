"""The commands for a hook's author."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cuconform.errors import CannotJudge
from cuconform.render.text import printable


class Template(StrEnum):
    QUOTA = "quota"
    TRACER = "tracer"


class SchemaName(StrEnum):
    MANIFEST = "manifest"
    CASES = "cases"


def _explain_name(name: str, run: Path | None) -> str:
    from cuconform.advise.function import explain_function
    from cuconform.advise.program import explain_program
    from cuconform.advise.sections import joined
    from cuconform.advise.words import explain_run_coverage, explain_word, seen_in_run

    if name == "coverage":
        return explain_run_coverage(run)
    return (
        explain_word(name) or explain_program(name) or joined(explain_function(name), seen_in_run(name, run))
    )


def explain(
    name: Annotated[
        str,
        typer.Argument(
            help="A function, a real program, a capability, a finding, or `coverage`.",
            show_default="list the findings",
        ),
    ] = "",
    drivers: Annotated[
        tuple[str, str] | None,
        typer.Option(help="Compare two profiles, or two drivers' libraries.", metavar="OLD NEW"),
    ] = None,
    hook: Annotated[
        Path | None,
        typer.Option(help="With --drivers, only what concerns this hook.", metavar="LIB.so|MANIFEST.yaml"),
    ] = None,
    run: Annotated[
        Path | None,
        typer.Option(
            help="The run that has the finding, or saw the function.",
            show_default="the latest",
            metavar="DIR",
        ),
    ] = None,
) -> None:
    """Explain a finding, a function or a real program, or compare two drivers."""
    if name and not (drivers or hook):
        from cuconform.advise.findings import explain_finding, is_of_the_api

        is_other = name == "coverage" or is_of_the_api(name)
        typer.echo((not is_other and explain_finding(name, run)) or _explain_name(name, run))
    elif not (name or drivers or hook):
        from cuconform.advise.findings import list_findings

        typer.echo(list_findings(run))
    elif drivers and not name:
        from cuconform.advise.drivers import explain_drivers
        from cuconform.inputs.manifest import load_manifest
        from cuconform.runner.selection import one_driver

        old, new = (one_driver(driver, None).profile for driver in drivers)
        typer.echo(printable(explain_drivers(old, new, load_manifest(hook) if hook else None)))
    else:
        raise CannotJudge(
            "explain takes either a function's name, or --drivers OLD NEW with an optional --hook"
        )


def scaffold(
    folder: Annotated[Path, typer.Argument(help="Where to write the hook.", metavar="DIR")],
    claims: Annotated[str, typer.Option(help="The capabilities or families to wrap.", metavar="LIST")] = "",
    template: Annotated[
        Template | None, typer.Option(help="A whole hook, with a test and a CI workflow.")
    ] = None,
) -> None:
    """Write a new hook that conforms, with a Makefile and a manifest."""
    import shlex

    from cuconform.advise.scaffold import write_scaffold
    from cuconform.inputs.manifest import split_claims

    names = write_scaffold(folder, split_claims(claims), template or "")
    start = (
        f"Start reading at {template}.c"
        if template
        else "Add your logic to wrappers.c, or in a file of your own"
    )
    typer.echo(printable(f"{folder}: {', '.join(names)}"))
    typer.echo(
        printable(f"{start}. `make -C {shlex.quote(str(folder))} check` builds it and runs cuconform.")
    )


def flags() -> None:
    """Print the compiler flags for a test program that `cuconform exec` is to run."""
    import shlex

    from cuconform.api.names import FILES
    from cuconform.build.header import whole_header
    from cuconform.runner.selection import standin_for

    folder = standin_for("").folder
    libraries = (f"-l:{name}" for name in (FILES["driver"], FILES["nvml"], "libcudart.so"))
    paths = (
        f"-I{whole_header().parent}",
        f"-L{folder}",
        f"-L{folder}/runtime",
        "-Wl,--allow-shlib-undefined",
    )
    typer.echo(shlex.join((*paths, "-Wl,--as-needed", *libraries)))


def init(
    library: Annotated[Path, typer.Argument(help="The hook's library.", metavar="LIB.so")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path("hook.yaml"),
) -> None:
    """Write a first manifest for a hook, from what it does when it is loaded."""
    import shlex

    from cuconform.advise.draft import write_draft

    seen = write_draft(library, output)
    if seen.trouble:
        typer.echo("The hook did not get through a simple program; the manifest's comments have leads.")
    typer.echo(printable(f"Read {output}, then: cuconform run --hook {shlex.quote(str(output))}"))


def schema(name: Annotated[SchemaName, typer.Argument(help="The kind of file.")]) -> None:
    """Print the JSON Schema of a manifest or of a suite's cases."""
    from cuconform.inputs.yamlfile import SCHEMAS

    typer.echo((SCHEMAS / f"{name}.schema.json").read_text(), nl=False)
