"""The commands that run cells, or prepare them for another machine."""

from pathlib import Path
from typing import Annotated

import typer

from cuconform.cli.options import (
    BundleFile,
    Claims,
    Hook,
    Keyword,
    Out,
    Suites,
    Toolkits,
    absolute,
)
from cuconform.errors import CannotJudge
from cuconform.progress import progress
from cuconform.render.text import printable

Drivers = Annotated[
    list[str] | None,
    typer.Option(
        "--driver",
        help="gpu, a profile's name or file, or a driver's library.",
        show_default="every profile, and the GPU if there is one",
        metavar="gpu|PROFILE|LIBCUDA",
    ),
]


def run(
    hook: Hook = None,
    drivers: Drivers = None,
    toolkits: Toolkits = None,
    claims: Claims = "",
    suites: Suites = None,
    keyword: Keyword = "",
    entries: Annotated[
        list[str] | None, typer.Option("--entry", help="Only the sweep of this family.", metavar="NAME")
    ] = None,
    finding: Annotated[
        str, typer.Option(help="Only this finding's checks, as the hook's latest run had them.", metavar="ID")
    ] = "",
    workers: Annotated[
        int | None, typer.Option("-n", min=0, help="Processes.", show_default="one more than there are cores")
    ] = None,
    remote: Annotated[
        list[str] | None,
        typer.Option("--tx", help="A pytest-xdist worker, such as ssh=HOST.", metavar="SPEC"),
    ] = None,
    out: Out = None,
    shard: Annotated[
        str, typer.Option(help="Run the I-th of N shares, for `cuconform merge`.", metavar="I/N")
    ] = "",
    resume: Annotated[
        bool, typer.Option("--resume", help="Finish the interrupted run in --out, or the latest.")
    ] = False,
    bundle: BundleFile = None,
    managed: Annotated[
        bool, typer.Option("--managed", help="Let cases use managed memory on a real GPU.")
    ] = False,
    build: Annotated[
        bool, typer.Option("--build", help="Fetch toolkits and build the programs even with no GPU.")
    ] = False,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Run every cell on every driver, and infer none.")
    ] = False,
) -> None:
    """Test a hook. Exit status: 0 it conforms, 1 it has an error, 2 it could not be judged."""
    from cuconform.render.terminal import print_summary
    from cuconform.results import store
    from cuconform.results.folder import reserved, retire
    from cuconform.runner import front
    from cuconform.runner.again import for_finding
    from cuconform.runner.recordings import stale_recordings
    from cuconform.runner.selection import Selection, parse_shard, suite_arguments
    from cuconform.runner.session import Session

    selection = Selection(
        absolute(hook), claims, drivers or [], toolkits or [], suite_arguments(suites), keyword, entries or [],
        parse_shard(shard), absolute(bundle), managed, exhaustive or bool(remote),
    )  # fmt: skip
    selection = for_finding(selection, finding) if finding else selection
    retire(None if resume else out)
    session = Session(selection)
    for path in stale_recordings(session.cells):
        advice = "its program has changed since it was recorded; `cuconform recordings` renews it on a GPU"
        typer.echo(printable(f"cuconform: warning: {path}: {advice}"), err=True)
    if build or bundle:
        front.build_programs(session, session.cells if build else [], progress)
    with reserved(store.latest_run() if resume and not out else out) as folder:
        _, cells = front.start(session, folder, resume)
        try:
            results = front.run_cells(session, folder, cells, workers, remote or [], progress)
        except KeyboardInterrupt:
            raise CannotJudge(
                f"interrupted; to finish, repeat the command with --resume --out {folder}"
            ) from None
    print_summary(results, folder)
    raise typer.Exit(results.status)


def bundle(
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path(
        "cuconform-bundle.tar.xz"
    ),
    toolkits: Toolkits = None,
    suites: Suites = None,
) -> None:
    """Pack the runtime programs and their runtimes, for a GPU machine with no toolkit and no network."""
    from cuconform.api.profile import shipped_names
    from cuconform.build.bundle import write_bundle
    from cuconform.runner.front import build_programs, one_for_each_program
    from cuconform.runner.selection import Selection, suite_arguments
    from cuconform.runner.session import Session

    session = Session(
        Selection(drivers=shipped_names()[-1:], toolkits=toolkits or [], suites=suite_arguments(suites))
    )
    wanted = one_for_each_program(session.cells)
    if not wanted:
        raise CannotJudge("the selection has no runtime program to bundle")
    built = build_programs(session, wanted, progress)
    pairs = zip(wanted, built, strict=True)
    write_bundle(
        output, [(cell.case.program, cell.variant, program) for cell, program in pairs if cell.variant]
    )
    typer.echo(f"{output}: {len(built)} programs")


def recordings(
    toolkits: Toolkits = None,
    suites: Suites = None,
    keyword: Keyword = "",
    bundle: BundleFile = None,
    into: Annotated[
        Path | None, typer.Option(help="Write here.", show_default="recordings/ beside each suite")
    ] = None,
) -> None:
    """On a GPU, record the cases' runtime programs and clients, for replay without one."""
    from concurrent.futures import ThreadPoolExecutor

    from cuconform.runner.front import build_programs
    from cuconform.runner.programs import why_unsupported
    from cuconform.runner.recordings import record_cell
    from cuconform.runner.selection import GPU, Selection, suite_arguments
    from cuconform.runner.session import Session

    session = Session(
        Selection("", "", [GPU], toolkits or [], suite_arguments(suites), keyword, bundle=absolute(bundle))
    )
    cells = []
    for cell in (cell for cell in session.cells if cell.case.kind in ("runtime", "client")):
        if reason := why_unsupported(cell, session.hook, managed=False):
            typer.echo(f"{cell.id}: not recorded: {reason}")
        else:
            cells.append(cell)
    build_programs(session, cells, progress)
    problems = []
    with progress("recording", len(cells)) as advance, ThreadPoolExecutor(8) as pool:
        for lines in pool.map(lambda cell: record_cell(cell, session.bundle, into), cells):
            problems += lines
            advance()
    typer.echo(
        "\n".join([*problems, f"{len(cells)} recordings, {len(problems)} steps not as their case expects"])
    )
    raise typer.Exit(1 if problems else 0)
