"""The `cuconform` command."""

import argparse
import gc
import io
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cuconform import __version__
from cuconform.cli import (
    again,
    authors,
    behaviours,
    drivers,
    fuzz,
    gate,
    measures,
    merge,
    node,
    params,
    report,
    run,
    workloads,
)
from cuconform.errors import CannotJudge
from cuconform.inputs.secrets import masked
from cuconform.render.text import printable

_COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    "Everyday commands": (
        run.run, authors.explain, report.report, gate.gate, again.reproduce, again.debug, fuzz.fuzz, authors.init,
        authors.scaffold,
    ),
    "Your own programs": (
        node.exec_, authors.flags,
        workloads.audit, workloads.record, workloads.replay, workloads.tables, measures.bench, params.params,
    ),
    "Upkeep": (
        merge.merge, run.bundle, authors.schema, run.recordings, drivers.profile, drivers.device, drivers.catalogue,
        behaviours.ask, behaviours.fidelity, measures.agreement,
    ),
}  # fmt: skip


def _name_of(command: Callable[..., None]) -> str:
    return command.__name__.rstrip("_")


class _Groups(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, commands in _COMMANDS.items():
            with formatter.section(heading):
                firsts = ((each.__doc__ or "").partition(". ")[0].rstrip(".") for each in commands)
                formatter.write_dl(
                    [(f"{_name_of(c):10}", text) for c, text in zip(commands, firsts, strict=True)]
                )


app = typer.Typer(
    cls=_Groups,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (command for commands in _COMMANDS.values() for command in commands):
    settings = {"allow_interspersed_args": "command" not in command.__annotations__}
    app.command(_name_of(command), context_settings=settings)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cuconform {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Test a CUDA hook: does it intercept the calls that it should, and leave the rest unchanged?"""


def main() -> None:
    gc.set_threshold(100_000)  # the catalogue and the results are many small objects, and none is garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a hook's name need not fit the locale
    arguments = sys.argv[1:]
    if arguments[:1] == ["report"]:
        arguments[1:] = report.normalise(arguments[1:])
    begun = time.time_ns()
    status = _status_of(arguments)
    if status == 2 and arguments[:1] in (["run"], ["audit"], ["replay"], ["merge"]):
        _retire_old_results(arguments, begun)
    gc.freeze()  # or Python looks through them all as it exits
    sys.exit(status)


def _status_of(arguments: list[str]) -> str | int | None:
    try:
        app(arguments, prog_name="cuconform")
    except SystemExit as ending:
        return ending.code
    except CannotJudge as error:
        print(f"cuconform: {printable(masked(str(error)))}", file=sys.stderr)
    except Exception:  # status 1 would say that the hook is at fault
        import traceback

        traceback.print_exc()
        print("cuconform: this is a fault of cuconform's own", file=sys.stderr)
    return 2


def _retire_old_results(arguments: list[str], begun: int) -> None:
    """The options may be the very thing that was wrong, so only this one is read."""
    from cuconform.results import store
    from cuconform.results.folder import retire

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--out", type=Path, nargs="?")
    given, others = parser.parse_known_args(arguments)
    if not given.out:
        return
    results = given.out / store.RESULTS_FILE
    inputs = set(map(os.path.realpath, others[1:])) if others[0] == "merge" else set()
    is_input = not inputs.isdisjoint(map(os.path.realpath, (given.out, results)))
    if not is_input and os.path.isfile(results) and results.stat().st_mtime_ns < begun:
        with suppress(CannotJudge):  # the command has given its own reason
            retire(given.out)
