"""The command that runs a user's own command on the stand-in."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuconform.cli.options import absolute
from cuconform.cli.workloads import Command, OptionalHook, program_job
from cuconform.errors import CannotJudge
from cuconform.render.text import printable

if TYPE_CHECKING:
    from cuconform.execute.node import Node


def _chosen_node(
    devices: int | None, memory: str | None, order: str | None, other_pids: bool
) -> "Node | None":
    from cuconform.execute.node import Node, usual_node
    from cuconform.inputs.manifest import parse_size

    if devices is None and memory is None and order is None and not other_pids:
        return None
    sizes, places = list[int](), [] if order is None else order.split(",")
    for text in () if memory is None else memory.split(","):
        if (size := parse_size(text)) is None:
            raise CannotJudge(f"--memory: {text!r} is not a size such as 24GiB")
        sizes.append(size)
    if not all(place.strip() in list("01234567") for place in places):
        raise CannotJudge(f"--cuda-order: {order!r} is not a list of devices such as 1,0")
    usual = usual_node(max(len(sizes), len(places), 1) if devices is None else devices)
    if len(sizes) not in (0, 1, len(usual.sizes)):
        raise CannotJudge(f"--memory has {len(sizes)} sizes for {len(usual.sizes)} devices")
    each = tuple(sizes * (len(usual.sizes) // len(sizes))) if sizes else usual.sizes
    return Node(each, tuple(map(int, places)) or usual.cuda_order, other_pids)


def exec_(
    command: Command,
    hook: OptionalHook = None,
    driver: Annotated[
        str,
        typer.Option(
            help="The profile whose lookups it has, or none.", show_default="580", metavar="PROFILE"
        ),
    ] = "",
    devices: Annotated[
        int | None, typer.Option(help="How many, up to 8.", show_default="1", metavar="N")
    ] = None,
    memory: Annotated[
        str | None,
        typer.Option(help="One size for all devices, or one for each: 24GiB,80GiB.", metavar="SIZES"),
    ] = None,
    cuda_order: Annotated[
        str | None, typer.Option(help="NVML's numbers for the devices, in CUDA's order: 1,0.", metavar="LIST")
    ] = None,
    other_pids: Annotated[
        bool, typer.Option("--other-pids", help="NVML shows other process ids, as it does in a container.")
    ] = False,
    unified_memory: Annotated[
        bool,
        typer.Option(
            "--unified-memory", help="The cards share the host's memory, so NVML does not show theirs."
        ),
    ] = False,
    stranger: Annotated[
        str,
        typer.Option(
            help="A process outside the hook holds memory on each card.", metavar="compute|graphics"
        ),
    ] = "",
    node: Annotated[
        Path | None,
        typer.Option(help="Keep the node in this folder, where other commands can join it.", metavar="DIR"),
    ] = None,
    simulated_clock: Annotated[
        bool, typer.Option("--simulated-clock", help="Time jumps ahead whenever every thread waits.")
    ] = False,
    uptime: Annotated[
        float | None,
        typer.Option(
            help="Start the simulated clock this long after boot.", min=1, max=1e8, metavar="SECONDS"
        ),
    ] = None,
    calendar: Annotated[
        float | None,
        typer.Option(help="Start it this long after 1970.", min=1, max=4e9, metavar="SECONDS"),
    ] = None,
) -> None:
    """Run a driver-API or NVML command on the stand-in, and exit with its status."""
    from cuconform.api.device import recorded_device
    from cuconform.execute.node import open_node, usual_node
    from cuconform.execute.process import EXEC, witnessed
    from cuconform.runner.selection import GPU, chosen_hook, hook_on, one_driver, standin_for
    from cuconform.runner.survey import require_loading
    from cuconform.situation import Clock
    from cuconform.trace.file import read_records
    from cuconform.workloads.unmodelled import what_was_missing

    wanted = _chosen_node(devices, memory, cuda_order, other_pids)
    if stranger not in ("", "compute", "graphics"):
        raise CannotJudge(f"--stranger: {stranger!r} is neither compute nor graphics")
    if unified_memory or stranger:
        wanted = replace(wanted or usual_node(), unified_memory=unified_memory, stranger=stranger)
    start = {key: value for key, value in (("uptime", uptime), ("calendar", calendar)) if value is not None}
    clock = Clock(**start) if simulated_clock or start else None
    if clock and node:
        raise CannotJudge("--node: commands that share a node cannot share a simulated clock")
    if not all(map(math.isfinite, start.values())):
        raise CannotJudge("--uptime and --calendar take a number of seconds")
    if driver == GPU:
        raise CannotJudge(
            "--driver gpu: exec runs on the stand-in; on a GPU, run the command itself, or audit it"
        )
    manifest = chosen_hook(absolute(hook), "") if hook else None
    column = (
        one_driver(driver, manifest) if driver not in ("", "none") else standin_for(recorded_device().driver)
    )
    if manifest:
        manifest = hook_on(manifest, column)
        require_loading(manifest, column, open_node(node, wanted)[1] if node else wanted)
    job = replace(program_job(command, column, EXEC, manifest), clock=clock)
    with witnessed(replace(job, node=wanted, node_folder=node, without_driver=driver == "none")) as finished:
        missing = what_was_missing(
            command[0], read_records(finished.trace, column.names), finished.ending.code != 0
        )
    if missing:
        typer.echo(printable(f"cuconform: {missing}"), err=True)
    raise typer.Exit(finished.ending.code + 128 * (finished.ending.kind == "signal"))
