"""The commands that keep a GPU's answers to small programs, and hold the stand-in to them."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from cuconform.cli.options import OneDriver
from cuconform.errors import CannotJudge
from cuconform.progress import progress


def ask(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Files of programs.", show_default="the shipped ones", metavar="FILE.calls"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Keep a GPU's answers here.", metavar="FILE")
    ] = None,
    random: Annotated[
        int, typer.Option(min=0, max=100_000, help="Ask this many random programs instead.", metavar="N")
    ] = 0,
    seed: Annotated[int, typer.Option(help="The first random program's seed.", metavar="N")] = 0,
    check: Annotated[
        bool, typer.Option("--check", help="Only say whether the programs can be played.")
    ] = False,
    driver: OneDriver = "",
    devices: Annotated[int, typer.Option(help="How many the stand-in has.", metavar="N")] = 1,
) -> None:
    """Run small programs on a GPU or the stand-in, and print or save each call's answer."""
    from cuconform.behaviours import ask as asking
    from cuconform.behaviours.kept import Kept
    from cuconform.execute.node import usual_node
    from cuconform.program.generate import random_program
    from cuconform.program.lower import Lowered, Target
    from cuconform.program.text import read_programs, stated_programs
    from cuconform.render.text import printable
    from cuconform.runner.selection import one_driver

    chosen = one_driver(driver, None)
    programs = [program for file in files or () for program in read_programs(file)]
    if not (files or random):
        programs = stated_programs()
    Lowered(programs, Target(chosen))  # a mistake is found before any of them is played
    programs += map(random_program, range(seed, seed + random))
    if check:
        typer.echo(f"{len(programs)} programs can be played")
        return
    if output and not chosen.is_live:
        raise CannotJudge(f"{output}: only a GPU's answers are kept, and this is the stand-in")
    with progress("programs", len(programs)) as advance:
        answers = asking.ask(programs, chosen, usual_node(devices), advance)
    if output:
        Kept(chosen.device, chosen.profile.version, programs, answers).save(output)
        typer.echo(f"{output}: {len(programs)} programs, {sum(map(len, answers))} answers; {chosen.note}")
        return
    typer.echo(f"# {chosen.note}")
    for program, given in zip(programs, answers, strict=True):
        typer.echo(printable(f"== {program.title}"))
        for number, text in enumerate(program.text.splitlines(), 1):
            typer.echo(printable(f"{text}  # {given[number]}" if number in given else text))
        if asking.UNFINISHED in given:
            typer.echo(f"# it did not finish: {given[asking.UNFINISHED]}")


def fidelity(
    files: Annotated[list[Path], typer.Argument(help="Answers that `ask -o` kept.", metavar="FILE")],
    least: Annotated[
        float, typer.Option(min=0, max=100, help="Exit with 1 under this share.", metavar="PERCENT")
    ] = 99,
) -> None:
    """Compare the stand-in with saved GPU answers."""
    from cuconform.behaviours import ask as asking
    from cuconform.behaviours.kept import compare, load_answers
    from cuconform.render.text import printable
    from cuconform.runner.selection import standin_for

    falls_short = False
    for file in files:
        kept = load_answers(file)
        calls = list(compare(kept, asking.ask(kept.programs, standin_for(kept.driver))))
        differing = [call for call in calls if not call.agrees]
        for program, own in groupby(differing, lambda call: call.program):
            for line in (f"== {program.name}", *(line for call in own for line in f"  {call}".splitlines())):
                typer.echo(printable(line))
        share = 100 * (len(calls) - len(differing)) / max(len(calls), 1)
        whole = len(kept.programs) - len({call.program for call in differing})
        typer.echo(
            printable(
                f"{file}: {share:.2f}% of {len(calls):,} calls, and {whole:,} of {len(kept.programs):,} programs whole, "
                f"agree with {kept.device}, driver {kept.driver}"
            )
        )
        falls_short |= share < least or not calls
    raise typer.Exit(1 if falls_short else 0)
