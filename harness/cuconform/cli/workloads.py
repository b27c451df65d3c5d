"""The commands that take a user's own program, or a recording of one."""

import os
import shutil
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuconform.cli.options import Claims, OneDriver, Out, absolute
from cuconform.errors import CannotJudge
from cuconform.render.text import printable

if TYPE_CHECKING:
    from cuconform.build.driver import Driver
    from cuconform.execute.process import Job
    from cuconform.inputs.manifest import Manifest
    from cuconform.layouts.trace import Option
    from cuconform.workloads.audit import Use

Command = Annotated[
    list[str], typer.Argument(help="The program and its arguments, after --.", metavar="COMMAND")
]
OptionalHook = Annotated[
    Path | None, typer.Option(help="The hook's library, or its manifest.", metavar="LIB.so|MANIFEST.yaml")
]
_NEEDS_GPU = "; the CUDA runtime needs a GPU, and only driver-API and NVML programs run without one"
_TRACE_LIMIT = 31 << 30  # a reference to a record has 32 bits, in words


def program_job(
    command: list[str], driver: "Driver", options: "Option", hook: "Manifest | None" = None
) -> "Job":
    from cuconform.execute.process import Job

    if not shutil.which(command[0]):
        raise CannotJudge(f"{command[0]}: no such program, or it cannot be run")
    return Job(command, driver, hook, options=options, terminal=True, trace_limit=_TRACE_LIMIT, clock=None)


def _print_uses(uses: "list[Use]", column: "Driver", is_hooked: bool) -> None:
    from cuconform.render.terminal import print_rows

    heads = ["entry point", "capability", "calls", "route", "called by", *["seen by the hook"] * is_hooked]
    print_rows(heads, [(*use[:5], "yes" if use.seen else "no")[: len(heads)] for use in uses])
    typer.echo(printable(f"{len({use.entry for use in uses})} entry points; {column.note}\n"))


def audit(
    command: Command,
    hook: OptionalHook = None,
    claims: Claims = "",
    driver: OneDriver = "",
    timeline: Annotated[
        Path | None, typer.Option(help="Also write a timeline for Perfetto.", metavar="FILE")
    ] = None,
    out: Out = None,
) -> None:
    """List the entry points that a program uses, and whether the hook sees them."""
    from cuconform.layouts.trace import Option
    from cuconform.render.terminal import print_summary
    from cuconform.results import store
    from cuconform.results.folder import reserved, retire
    from cuconform.runner import recorder
    from cuconform.runner.selection import Selection, chosen_hook, one_driver
    from cuconform.runner.survey import require_loading, survey
    from cuconform.workloads.audit import audit_cell, watch

    retire(out)
    manifest = chosen_hook(absolute(hook), claims) if hook else None
    column = one_driver(driver, manifest)
    job = program_job(command, column, Option.SHALLOW | (Option.TIME if timeline else Option.COUNT), manifest)
    if manifest:
        require_loading(manifest, column)
    status, cell = 0, audit_cell(command, column, [])
    with reserved(out) if manifest else nullcontext() as folder:
        if manifest and folder:
            run = recorder.describe_run(Selection(absolute(hook), claims), manifest, [cell.id])
            recorder.begin(folder, run, manifest, column)
        usage, outcome = watch(job, timeline)
        _print_uses(uses := usage.uses(bool(manifest)), column, bool(manifest))
        if manifest and folder:
            cell.checks = usage.checks(manifest, survey(manifest, column).terms, outcome)
            store.append_cell(folder, store.dump_cell(cell))
            results = recorder.finish(folder)
            print_summary(results, folder)
            typer.echo(
                "An audit judges who sees each call. `cuconform run` also checks what the hook does with it."
            )
            status = results.status
            if any(finding.kind == "crashed" for finding in results.findings):
                raise typer.Exit(status)
    if outcome.ending != ("exit", 0):
        needs_gpu = not column.is_live and usage.below["cuGetExportTable"]
        raise CannotJudge(
            f"{command[0]} {outcome.ending}, so this may not be all that it calls{_NEEDS_GPU if needs_gpu else ''}"
        )
    if not uses:
        raise CannotJudge(f"{command[0]} made no CUDA call and none of NVML")
    raise typer.Exit(status)


def record(
    command: Command,
    output: Annotated[Path, typer.Option("--output", "-o", help="The recording to write.", metavar="FILE")],
    driver: OneDriver = "",
    bare: Annotated[
        bool, typer.Option("--bare", help="Keep no device code and no large data: for the stand-in only.")
    ] = False,
) -> None:
    """Record a program's driver calls, with its data and device code."""
    from cuconform.execute.process import witnessed
    from cuconform.layouts.trace import Option
    from cuconform.runner.selection import one_driver
    from cuconform.trace.events import events_of
    from cuconform.trace.file import read_records
    from cuconform.trace.format import Call
    from cuconform.trace.recording import STANDIN, Origin, write_recording
    from cuconform.workloads.record import unplayable, unrecorded

    column = one_driver(driver, None)
    if not os.access(output.absolute().parent, os.W_OK) or output.is_dir():
        raise CannotJudge(f"{output}: cannot write a file there")
    options = Option.RECORDING if bare else Option.RECORDING | Option.PAYLOAD
    with witnessed(program_job(command, column, options)) as finished:
        records = partial(read_records, finished.trace, column.names)
        if finished.ending != ("exit", 0):
            lacking = any(
                isinstance(r, Call) and r.entry == "cuGetExportTable" and r.unmodelled for r in records()
            )
            raise CannotJudge(
                f"{command[0]} {finished.ending}, so nothing was recorded{_NEEDS_GPU * lacking}"
            )
        name = ascii(os.path.basename(command[0]))[1:-1]
        origin = Origin(name, column.profile.version, column.device or STANDIN, whole=not bare)
        write_recording(output, origin, events_of(records, whole=not bare))
        notes = [*unrecorded(records()), *(() if bare else unplayable(output, column))]
    for note in (*notes, f"recorded on {origin.device}"):
        typer.echo(printable(f"{output}: {note}"), err=True)


def replay(
    recording: Annotated[Path, typer.Argument(metavar="FILE")],
    driver: OneDriver = "",
    listing: Annotated[bool, typer.Option("--list", help="Print its calls, and play nothing.")] = False,
    hook: OptionalHook = None,
    claims: Claims = "",
    out: Out = None,
) -> None:
    """Play a recording. On a GPU this runs its device code, and compares every copy to the host.

    On the stand-in, a hook is judged as in `cuconform run`."""
    from cuconform.cli.run import run
    from cuconform.results.folder import retire
    from cuconform.runner.selection import chosen_hook, one_driver
    from cuconform.runner.survey import require_loading
    from cuconform.trace.recording import read_events, read_origin
    from cuconform.workloads.listing import list_calls
    from cuconform.workloads.rerun import play_again

    read_origin(recording)
    if listing:
        for line in list_calls(read_events(recording)):
            print(printable(line))
        return
    retire(out)
    manifest = chosen_hook(absolute(hook), claims) if hook else None
    column = one_driver(driver, manifest)
    if manifest and not column.is_live:
        run(hook, [driver or column.name], claims=claims, suites=[absolute(recording)], out=out)  # it exits
    if manifest:
        require_loading(manifest, column)
    found = play_again(recording, column, manifest)
    if found.told:
        told = ", ".join(f"{entry} ({count})" for entry, count in found.told.items())
        typer.echo(
            printable(
                f"{recording}: the stand-in cannot make these calls, and was told their answers: {told}"
            ),
            err=True,
        )
    for difference in found.differences[:20]:
        typer.echo(printable(f"{recording}: {difference}"))
    summary = (
        f"{found.calls} calls on the stand-in, which runs no device code, so only their results were compared"
    )
    if column.is_live:
        summary = (
            f"{found.calls} calls on {column.device}; {found.copies} copies to the host compared ({found.bytes:,} bytes, "
            f"of which {found.addresses} words are addresses); {found.moved} of {found.allocations} allocations moved"
        )
    typer.echo(f"{summary}; {len(found.differences)} difference{'s' * (len(found.differences) != 1)}")
    raise typer.Exit(1 if found.differences else 0)


def tables(command: Command) -> None:
    """On a GPU, list the export tables that a program uses, and what it does through no public entry point."""
    from cuconform.execute.process import witnessed
    from cuconform.layouts.trace import Option
    from cuconform.render.terminal import print_rows
    from cuconform.runner.selection import GPU, one_driver
    from cuconform.trace.file import read_records
    from cuconform.workloads.tables import observe_tables

    column = one_driver(GPU, None)
    with witnessed(program_job(command, column, Option.TABLES)) as finished:
        found = observe_tables(read_records(finished.trace, column.names))
    asked = sorted(({name: {"(no witnessed call)"} for name in found.sizes} | found.askers).items())
    print_rows(
        ["table", "bytes", "asked for by"],
        [(i, found.sizes.get(i) or "not stated", ", ".join(sorted(by))) for i, by in asked],
    )
    used = (
        (step, ", ".join(f"{i[:8]}[{n}] x{c}" for (i, n), c in sorted(slots.items())))
        for step, slots in found.slots.items()
    )
    print_rows(["during", "slots called"], list(used))
    for (step, effect), count in found.blind_spots.items():
        typer.echo(
            printable(
                f"blind spot: {step} reached no public {effect} entry point (x{count}); no hook can see it"
            )
        )
    typer.echo(f"{len(asked)} tables, {len(found.blind_spots)} blind spots; {column.note}")
    if finished.ending != ("exit", 0):
        raise CannotJudge(f"{command[0]} {finished.ending}, so this may not be all that it uses")
