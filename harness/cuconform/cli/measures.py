"""The commands that measure: a hook's cost, and the stand-in's agreement with a GPU."""

from pathlib import Path
from typing import Annotated

import typer

from cuconform.cli.options import Hook, OneDriver, absolute
from cuconform.errors import CannotJudge
from cuconform.progress import progress
from cuconform.render.text import printable


def bench(
    hook: Hook = None,
    claims: Annotated[str, typer.Option(help="With --into: the claims that the run was given.")] = "",
    driver: OneDriver = "",
    rounds: Annotated[int, typer.Option(min=3, max=1000, help="Pairs of control and hooked processes.")] = 16,
    into: Annotated[
        Path | None, typer.Option(help="Add the figures to this run, for its report and gate.", metavar="DIR")
    ] = None,
    control: Annotated[
        bool, typer.Option("--control", help="Compare control with control, to show the noise.")
    ] = False,
) -> None:
    """Measure what a hook adds to a call, a launch, an allocation, a lookup and a process's start."""
    from cuconform.render.terminal import print_rows
    from cuconform.results import store
    from cuconform.results.folder import locked
    from cuconform.runner.recorder import hook_id
    from cuconform.runner.selection import Selection, chosen_hook, one_driver
    from cuconform.runner.survey import require_loading
    from cuconform.workloads.bench import bench as measure

    manifest = chosen_hook(absolute(hook), claims)
    column, results = one_driver(driver, manifest), store.load_results(into) if into else None
    if results and results.run.hook_id != hook_id(Selection(absolute(hook)), manifest):
        raise CannotJudge(f"{into}: that run is of another hook, {results.run.hook}")
    require_loading(manifest, column)
    with progress("timing", rounds) as advance:
        measures = measure(None if control else manifest, column, rounds, advance)
    rows = [
        (m.name, f"{m.control:,.1f}", f"{m.hooked:,.1f}", f"{m.hooked - m.control:+,.1f}", f"{m.ratio:.2f}",
         f"{m.low:.2f} to {m.high:.2f}" + (" (no difference)" if m.low <= 1 <= m.high else ""))
        for m in measures
    ]  # fmt: skip
    print_rows(["operation", "control ns", "hooked ns", "added ns", "ratio", "spread"], rows)
    typer.echo(printable(f"{'control' if control else manifest.name}, {rounds} rounds; {column.note}"))
    if into and results:
        with locked(folder := into if into.is_dir() else into.parent):
            if store.load_results(into).run != results.run:
                raise CannotJudge(f"{into}: another run has taken its place, so the figures were not added")
            results.bench = measures
            store.save_results(folder, results)


def agreement(
    runs: Annotated[
        list[Path], typer.Argument(help="Runs with both a GPU and its driver's profile.", metavar="DIR...")
    ],
) -> None:
    """Compare the stand-in's verdicts with a GPU's. Exit status 1 below 99% agreement or above 2% inconclusive."""
    from cuconform.render.terminal import print_rows
    from cuconform.results.agreement import measure_agreement
    from cuconform.results.store import load_results

    found = measure_agreement(map(load_results, runs))
    if not found.tallies:
        raise CannotJudge("no check was decided both on a GPU and on the profile of its driver")
    for line in found.disagreements:
        typer.echo(printable(line))
    rows = [
        (n, t.decided, t.same, f"{t.same / max(t.decided, 1):.2%}", t.inconclusive)
        for n, t in sorted(found.tallies.items())
    ]
    print_rows(["group", "decided by both", "same verdict", "share", "inconclusive on the stand-in"], rows)
    typer.echo(f"{found.hooks} runs; {found.unmatched} checks were made on one side only")
    raise typer.Exit(0 if all(tally.is_enough for tally in found.tallies.values()) else 1)
