"""`cuconform gate`: hold a run against a baseline, or make it the baseline."""

from pathlib import Path
from typing import Annotated

import typer

from cuconform.errors import CannotJudge


def gate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    baseline: Annotated[Path, typer.Option(help="The known findings, and what passed.", metavar="FILE")],
    update: Annotated[bool, typer.Option("--update", help="Write the baseline from this run.")] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="With --update: also drop what this run did not cover.")
    ] = False,
    only_fixes: Annotated[
        bool, typer.Option("--only-fixes", help="With --update: take the fixes, and accept nothing new.")
    ] = False,
    only: Annotated[
        list[str] | None, typer.Option(help="With --update: take this finding alone.", metavar="ID")
    ] = None,
) -> None:
    """Compare a run with a baseline. Exit status: 0 the gate passes, 1 it fails, 2 it could not be judged."""
    from cuconform.public import gate_results, load_results, update_baseline, why_no_baseline
    from cuconform.render.changes import print_gate, print_update

    for option, is_given in (("--prune", prune), ("--only-fixes", only_fixes), ("--only", only)):
        if is_given and not update:
            raise CannotJudge(f"{option}: it needs --update")
    results = load_results(folder)
    if update and (reason := why_no_baseline(results)):
        raise CannotJudge(f"{folder}: cannot be a baseline: {reason}")
    if update:
        before = update_baseline(results, baseline, prune=prune, only_fixes=only_fixes, only=only or ())
        print_update(before, gate_results(results, baseline), results, baseline)
        return
    outcome = gate_results(results, baseline)
    print_gate(outcome, results)
    raise typer.Exit(1 if outcome.failures else 0)
