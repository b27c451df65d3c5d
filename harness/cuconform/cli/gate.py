"""`cuconform gate`: hold a run against a baseline, or make it the baseline."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuconform.cli.report import gate_of, open_run
from cuconform.errors import CannotJudge

if TYPE_CHECKING:
    from cuconform.results.model import Results


def gate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    baseline: Annotated[Path, typer.Option(help="The known findings, and what passed.", metavar="FILE")],
    update: Annotated[bool, typer.Option("--update", help="Write the baseline from this run.")] = False,
) -> None:
    """Hold a run against a baseline. Exit status: 0 the gate passes, 1 it fails, 2 it could not be judged."""
    from cuconform.render.changes import print_gate

    results = open_run(folder)
    if update:
        _update(results, folder, baseline)
        return
    outcome = gate_of(results, baseline)
    print_gate(outcome, results, baseline)
    raise typer.Exit(1 if outcome.failures else 0)


def _update(results: "Results", folder: Path, path: Path) -> None:
    from cuconform.gate.baseline import Baseline, updated
    from cuconform.gate.failures import why_empty, why_unfinished
    from cuconform.gate.file import load_baseline, save_baseline
    from cuconform.render.changes import print_update

    if reason := why_unfinished(results) or why_empty(results) or (results.status == 2 and results.undecided):
        raise CannotJudge(f"{folder}: cannot be a baseline: {reason}")
    is_new = not path.exists() or (path.is_file() and not path.stat().st_size)
    old = Baseline() if is_new else load_baseline(path)
    before = None if is_new else gate_of(results, path)
    save_baseline(path, updated(old, results))
    print_update(before, gate_of(results, path), results, path)
