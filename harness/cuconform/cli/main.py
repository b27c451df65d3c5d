"""The `cuconform` command."""

import argparse
import gc
import io
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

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

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    run.run,
    fuzz.fuzz,
    report.report,
    gate.gate,
    again.reproduce,
    again.debug,
    node.exec_,
    workloads.audit,
    workloads.record,
    workloads.replay,
    workloads.tables,
    measures.bench,
    measures.agreement,
    merge.merge,
    run.bundle,
    run.recordings,
    authors.init,
    authors.explain,
    authors.scaffold,
    authors.schema,
    params.params,
    drivers.profile,
    drivers.device,
    behaviours.ask,
    behaviours.fidelity,
    drivers.catalogue,
):
    settings = {"allow_interspersed_args": "command" not in command.__annotations__}
    app.command(command.__name__.rstrip("_"), context_settings=settings)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cuconform {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Does a CUDA hook see every call that it means to see, and leave the rest alone?"""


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
