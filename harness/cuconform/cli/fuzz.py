"""The command that plays random programs against a hook."""

import os
import shlex
import time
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
    out: Annotated[
        Path, typer.Option(help="Keep the corpus here, and each failure as a suite.", metavar="DIR")
    ] = Path("cuconform-fuzz"),
    workers: Annotated[
        int | None, typer.Option("-n", min=1, help="Processes.", show_default="the cores")
    ] = None,
    shard: Annotated[str, typer.Option(help="Play the I-th of every N seeds.", metavar="I/N")] = "",
    baseline: Annotated[
        Path | None, typer.Option(help="Pass over the findings that it knows.", metavar="FILE")
    ] = None,
) -> None:
    """Search for faults with random programs, steered by the hook. Exit status: as for run."""
    from cuconform.files import write_atomically
    from cuconform.gate.file import load_baseline
    from cuconform.gate.wording import counted
    from cuconform.progress import progress
    from cuconform.runner.fuzz import Fuzzer
    from cuconform.runner.selection import GPU, Selection, parse_shard
    from cuconform.runner.session import Session
    from cuconform.runner.survey import require_loading

    if driver == GPU:
        raise CannotJudge("--driver gpu: fuzz runs on the stand-in; run a saved case on the GPU instead")
    selection = Selection(absolute(hook), drivers=[driver], suites=["fuzz"])
    session, (index, stride), found = Session(selection), parse_shard(shard) or (1, 1), 0
    require_loading(session.hook, session.cells[0].driver)
    known = frozenset(each.id for each in load_baseline(baseline).known) if baseline else frozenset[str]()
    fuzzer, start, shown = Fuzzer(session, out / "corpus", known), time.monotonic(), 0
    with progress("seconds", round(seconds)) as advance:

        def tick() -> None:
            nonlocal shown
            advance((passed := int(min(time.monotonic() - start, seconds))) - shown)
            shown = passed

        for stem, failure in fuzzer.failures(
            seed + index - 1, stride, seconds, workers or len(os.sched_getaffinity(0)), tick
        ):
            found, detail = found + 1, failure.check.detail
            assert detail
            path = out / f"{stem}.yaml"
            for suffix, text in failure.files.items():
                write_atomically(path.with_suffix(suffix), text)
            again = ["cuconform", "run", *selection.hook_arguments, "--driver", driver, "--suite", str(path)]
            lines = [f"expected {detail.expected}", f"but {detail.actual}", *failure.lines, shlex.join(again)]
            typer.echo(printable("\n  ".join((f"{failure.check.finding}, from seed {failure.seed}", *lines))))
    undecided = 0 if found else fuzzer.undecided if fuzzer.has_reached else fuzzer.played
    outcome = counted(found, "failure") + f", {undecided} undecided" * bool(undecided)
    corpus = counted(len(fuzzer.corpus.programs), "program")
    kept = f"the corpus has {corpus}, and reaches {counted(fuzzer.blocks_run, 'block')}"
    typer.echo(
        f"{counted(fuzzer.played, 'program')} from seed {seed}, on the stand-in: {outcome}; {kept} of the hook"
    )
    raise typer.Exit(1 if found else 2 if undecided else 0)
