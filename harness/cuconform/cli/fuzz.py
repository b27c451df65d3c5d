"""The command that plays random programs against a hook."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cuconform.cli.options import Hook, absolute
from cuconform.errors import CannotJudge
from cuconform.render.text import printable


def fuzz(
    hook: Hook = None,
    seed: Annotated[int, typer.Option(min=0, help="The first program's seed.", metavar="N")] = 100,
    seconds: Annotated[float, typer.Option(min=0, help="Start no program after this.", metavar="S")] = 10,
    driver: Annotated[str, typer.Option(help="The profile to play on.", metavar="PROFILE")] = "580",
    out: Annotated[Path, typer.Option(help="Save each failure here, as a suite.", metavar="DIR")] = Path(
        "cuconform-fuzz"
    ),
) -> None:
    """Play random programs with several threads, processes and devices. Exit status: as for run."""
    from cuconform.files import write_atomically
    from cuconform.gate.wording import counted
    from cuconform.runner.fuzz import Fuzzer
    from cuconform.runner.selection import GPU, Selection
    from cuconform.runner.session import Session
    from cuconform.runner.survey import require_loading

    if driver == GPU:
        raise CannotJudge("--driver gpu: fuzz runs on the stand-in; run a saved case on the GPU instead")
    selection = Selection(absolute(hook), drivers=[driver], suites=["fuzz"])
    fuzzer, found = Fuzzer(Session(selection)), 0
    require_loading(fuzzer.session.hook, fuzzer.session.cells[0].driver)
    for stem, failure in fuzzer.failures(seed, seconds):
        found, detail = found + 1, failure.check.detail
        assert detail
        path = out / f"{stem}.yaml"
        for suffix, text in failure.files.items():
            write_atomically(path.with_suffix(suffix), text)
        again = ["cuconform", "run", *selection.hook_arguments, "--driver", driver, "--suite", str(path)]
        lines = [f"expected {detail.expected}", f"but {detail.actual}", *failure.lines, shlex.join(again)]
        typer.echo(printable("\n  ".join((f"{failure.check.finding}, from seed {failure.seed}", *lines))))
    undecided = 0 if found else fuzzer.undecided
    outcome = counted(found, "failure") + f", {undecided} undecided" * bool(undecided)
    typer.echo(f"{counted(fuzzer.played, 'program')} from seed {seed}, on the stand-in: {outcome}")
    raise typer.Exit(1 if found else 2 if undecided else 0)
