"""Running one program under the witness, by way of the launcher in `shim/launcher/`."""

import errno
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.errors import CannotJudge
from cuconform.execute.blocks import Pending, counted_blocks
from cuconform.execute.clock import note_real, start_clock, why_real
from cuconform.execute.loading import loader_settings, require_runtime
from cuconform.execute.namespaces import how_to_allow
from cuconform.execute.node import Node, open_node
from cuconform.execute.statements import stated_versions, substitutes
from cuconform.execute.surroundings import Surroundings, encoded, is_plain
from cuconform.execute.turns import taking_turns
from cuconform.inputs.manifest import Manifest
from cuconform.inputs.secrets import masked
from cuconform.layouts.trace import Condition, FaultKind, Option, TrapMode
from cuconform.room import TRACE_BYTES, blame_limits, require_room
from cuconform.scratch import quick_base, scratch_folder
from cuconform.situation import USUAL_CLOCK, Clock
from cuconform.trace.file import Skim, blocks_in, create_trace, read_records
from cuconform.trace.format import Fault
from cuconform.trace.sites import find_sites
from cuconform.trace.steps import Ending, Outcome, gather

STALL_SECONDS = {False: 3.0, True: 30.0}  # on the stand-in, and on a GPU
EXEC = (
    Option.SHALLOW | Option.COUNT | Option.UNWATCHED | Option.LAYERED
)  # for a program that only needs the node
_SHORTEST_STALL = 0.3
_DROPPED = ("LD_PRELOAD", "LD_AUDIT", "LD_BIND_NOW", "CUCONFORM_SERVER", "PYTEST_CURRENT_TEST")
_OF_REAL_DEVICES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")
_REAL_CLOCK = "real-clock "
_NO_DRIVER = "/nonexistent/libcuda.so.1"


class DaemonDown(CannotJudge):
    pass


class NoNamespaces(CannotJudge):
    pass


class Failing(NamedTuple):
    """Of the hook's own calls of this entry point's family, `skipped` succeed, and the next `times` fail. With a
    `condition`, it is the system calls that this can make fail."""

    entry: str
    skipped: int = 0
    times: int = (1 << 31) - 1
    condition: Condition | None = None


@dataclass(frozen=True)
class Job:
    """`linked` are loaded as if the program were linked to them. `before` and `after` are other hooks.
    With `terminal` the program is the user's: it keeps their folder and streams, and has no time limit.
    With `hurried` it has a tenth of the time. On the stand-in it has a node of its own, unless `node_folder` has one.
    `shielded` are folders in which new files are private; with any, so is the network.
    `debugger` is gdb's command line, less the program. With no `clock`, or on a GPU, time is real.
    Simulated time passes faster on `one_core`, where no two threads run at once.
    One that `counts_blocks` has breakpoints in the hook, if its blocks are being counted."""

    command: Sequence[str | Path]
    driver: Driver
    hook: Manifest | None = None
    linked: Sequence[Path] = ()
    before: Sequence[Path] = ()
    after: Sequence[Path] = ()
    library_folders: Sequence[Path] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    options: Option = field(default=Option(0))
    stall: float = 0
    hurried: bool = False
    without_driver: bool = False
    terminal: bool = False
    trace_limit: int = TRACE_BYTES
    node: Node | None = None
    node_folder: Path | None = None
    failing: Failing | None = None
    shielded: Sequence[str] = ()
    debugger: Sequence[str] = ()
    clock: Clock | None = USUAL_CLOCK
    one_core: bool = False
    counts_blocks: bool = True


@dataclass(frozen=True)
class Finished:
    """`daemon_deaths` are the launcher's own sightings, which have no stack."""

    trace: Path
    ending: Ending
    output: str
    daemon_deaths: tuple[Fault, ...] = ()
    needs_real_clock: str = ""  # why the launcher gave the job up
    printed: str = ""  # the start of the program's standard output
    had_breakpoints: bool = False
    is_simulated: bool = False


def execute(job: Job, called_only: bool = False, skim: Skim | None = None) -> Outcome:
    """A control run that is wanted for its calls can leave the resolvers' other answers unread."""
    with witnessed(job) as finished:
        faults: list[Fault] = []
        trace = gather(read_records(finished.trace, job.driver.names, called_only, faults, skim), faults)
        if (
            finished.had_breakpoints
            and finished.ending.kind in ("exit", "signal")
            and not (trace.finished or faults)
        ):
            # No thread saw its own death, as when it has blocked the breakpoints' signal by a way of its own.
            return execute(replace(job, counts_blocks=False), called_only, skim)
        recorded = {fault.pid for fault in faults}
        # Nothing says when these came, but a daemon's death is more often the cause of another than its effect.
        faults[:0] = [death for death in finished.daemon_deaths if death.pid not in recorded]
        sites = find_sites(faults, job.hook.all_libraries if job.hook else (), [*job.before, *job.after])
        return Outcome(
            trace,
            finished.ending,
            finished.output,
            sites,
            finished.printed.partition("\n")[0] or finished.printed,
            finished.is_simulated,
        )


@contextmanager
def witnessed(job: Job) -> Iterator[Finished]:
    """Run the job to its end. Its trace file lasts as long as the context.

    One that turns out to need the real clock is started again with that, unless it is the user's own program."""
    is_wanted = job.clock is not None and not job.driver.is_live
    reason = why_real(job.hook) if is_wanted and job.hook else ""
    if is_wanted and not reason:
        with _witnessed(job) as finished:
            if not (reason := finished.needs_real_clock):
                yield finished
                return
    if reason and job.terminal:
        raise CannotJudge(f"the clock cannot be simulated: {reason}")
    note_real(reason)
    with _witnessed(replace(job, clock=None)) as finished:
        yield finished


@contextmanager
def _witnessed(job: Job) -> Iterator[Finished]:
    # A user's program may leave a very long trace, and private files could hide the folder.
    hides = any(file.place.startswith("/dev/") for file in job.hook.files) if job.hook else False
    is_ordinary = not (job.terminal or job.shielded or hides)
    base = (is_ordinary and quick_base()) or tempfile.gettempdir()
    require_room(job.trace_limit)
    blocks = None
    if job.hook and job.counts_blocks and not (job.driver.is_live or job.terminal):
        blocks = counted_blocks(job.hook.all_libraries, Option.POINTS in job.options)
    pending = blocks.pending if blocks else Pending()
    try:
        with scratch_folder(base if is_plain(base) else "/tmp") as folder:
            _prepare(job, folder, pending)
            with taking_turns("hooked", alone=True) if job.hook and not job.hook.overlap else nullcontext():
                _launch(folder, job.terminal)
            if not os.statvfs(folder).f_bavail and os.statvfs(folder).f_blocks:
                # Whatever failed meanwhile, in the witness or in the hook, is not the hook's fault.
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), base)
            if blocks:
                blocks.note(pending, blocks_in(folder / "trace", len(pending.table)))
            text, printed = (_masked(job, _text_in(folder / name)) for name in ("output", "printed"))
            blame_limits(text)
            ending, *deaths = (folder / "report").read_text().split("\ndaemon-died ")
            if ending.startswith(_REAL_CLOCK):
                yield Finished(
                    folder / "trace", Ending("exit", 0), text, (), ending.removeprefix(_REAL_CLOCK).strip()
                )
            else:
                ended, died = _ending(job, ending, text), tuple(map(_death, deaths))
                yield Finished(
                    folder / "trace", ended, text, died, "", printed, bool(pending.table), bool(job.clock)
                )
    except OSError as error:
        raise CannotJudge(
            f"{error.filename or base}: cannot run a program: {error.strerror or error}"
        ) from error


def _text_in(path: Path) -> str:
    return path.read_bytes().decode("utf-8", "backslashreplace") if path.exists() else ""


def _masked(job: Job, text: str) -> str:
    """All that a hook prints comes in by this way, so nothing that is shown or stored later has a secret in it."""
    return masked(text, job.hook.secrets if job.hook else frozenset())


def _prepare(job: Job, folder: Path, pending: Pending) -> None:
    driver, hook, home = job.driver, job.hook, (job.node_folder or folder).absolute()
    node_file, node = (None, None) if driver.is_live else open_node(home, job.node)
    around = Surroundings(
        folder, home / "scratch", driver, hook, node.identities if node else driver.identities
    )
    built, of_driver = shim().folder, driver.folder
    standin = f"{built}/libcuconform_standin.so"
    libraries = [around.plain(path) for path in hook.libraries] if hook else []
    before, after = ([around.plain(path) for path in others] for others in (job.before, job.after))
    replacement = libraries[0] if hook and hook.replaces else ""
    of_nvml = [around.plain(hook.nvml)] if hook and hook.nvml else []
    paths = [
        f"{of_driver}/table",
        f"{of_driver}/libcuda.so.1",
        str(driver.library or standin),
        f"{of_driver}/libnvidia-ml.so.1" if driver.nvml or not driver.is_live else "",
        str(driver.nvml or standin),
        "" if driver.is_live else f"{of_driver}/runtime/libcudart.so",
        replacement,
        *(of_nvml or [""]),
        str(node_file or ""),
        *libraries,
        *of_nvml,
        *before,
        *after,
    ]
    options = (
        job.options
        | Option.POINTS * bool(job.failing and job.failing.condition)
        | (Option(0) if driver.is_live else Option.STANDIN)
    )
    if hook and any(allowance.defers for allowance in hook.allow):
        options |= Option.SETTLE
    stated = {"becomes": substitutes(hook, driver.names), "versions": stated_versions(hook)} if hook else {}
    own_paths = [paths[0], _NO_DRIVER, *paths[2:]] if job.without_driver else paths
    create_trace(
        folder / "trace",
        options,
        job.trace_limit,
        own_paths,
        pending.table,
        block_files=pending.inodes,
        **_trap(job),
        **stated,
    )

    searched = [*job.library_folders, built, *([] if job.without_driver else [of_driver])]
    if driver.library:
        searched.append(driver.library.parent)  # a forward-compatibility library brings its own compilers
    dropped = _DROPPED if driver.is_live or job.terminal else (*_DROPPED, *_OF_REAL_DEVICES)
    plain = {key: value for key, value in os.environ.items() if key not in dropped}
    plain |= (node.environment if node else {}) | around.environment()
    search = [*map(around.plain_folder, searched), *around.driver_links(), plain.get("LD_LIBRARY_PATH", "")]
    witness = {
        "CUCONFORM_TRACE": str(folder / "trace"),
        "LD_AUDIT": around.plain(built / "libcuconform_witness.so"),
        "LD_LIBRARY_PATH": ":".join(filter(None, search)),
    }
    served = witness
    if (
        job.without_driver and hook and hook.daemons
    ):  # a daemon that calls the driver is on a machine that has one
        create_trace(folder / "served", options, job.trace_limit, paths)
        found_by = f"{around.plain_folder(driver.folder)}:{witness['LD_LIBRARY_PATH']}"
        served = witness | {"CUCONFORM_TRACE": str(folder / "served"), "LD_LIBRARY_PATH": found_by}
    environment = plain | dict(job.environment) | witness
    preloaded, replacements = (
        [*before, *libraries[bool(replacement) :], *after],
        [*filter(None, [replacement]), *of_nvml],
    )
    if hook:
        require_runtime(hook, [*libraries, *of_nvml], environment)
    if preloaded or replacements or job.terminal:
        environment |= loader_settings(
            preloaded, replacements, environment, str(job.command[0]) * job.terminal
        )
    clock = start_clock(folder, job.clock, bool(hook and hook.daemons)) if job.clock else ""
    environment["LD_PRELOAD"] = ":".join(
        filter(None, (environment.get("LD_PRELOAD"), *map(around.plain, job.linked), clock))
    )
    command, environment = _under_debugger(job, plain, environment)
    timeout = job.stall or (hook and hook.timeout)
    usual = timeout or STALL_SECONDS[driver.is_live]
    # One of several processes may be waiting for its turn. Simulated time is cheap, so it gets as long as on a GPU.
    turn_leeway = 1 if timeout else STALL_SECONDS[True] / usual
    stall = min(usual, max(usual / 10, _SHORTEST_STALL)) if job.hurried else usual
    pairs = [
        *(("argument", argument) for argument in command),
        *(("environment", f"{key}={value}") for key, value in environment.items()),
        *((key, f"{folder}/{key}") for key in ("trace", "output", "printed", "report")),
        ("folder", str(around.scratch)),
        ("stall", "0" if job.terminal else str(stall)),
        ("usual-stall", str(usual)),
        ("turn-leeway", str(turn_leeway)),
        *[("clock", f"{folder}/clock")] * bool(clock),
        *[("one-core", "")] * job.one_core,
        ("parent", str(os.getpid())),
        *([("terminal", "")] if job.terminal else []),
        *around.private_files(),
        *(("shielded", place) for place in job.shielded),
        *[("private-network", "")] * bool(job.shielded),
        *around.daemons(plain, served, clock),
    ]
    (folder / "job").write_bytes(b"\0".join(map(encoded, chain(*pairs, [""]))))


def _under_debugger(
    job: Job, plain: dict[str, str], environment: dict[str, str]
) -> tuple[list[str], dict[str, str]]:
    """Neither gdb nor its shell gets the witness and the hook."""
    command = list(map(str, job.command))
    if not job.debugger:
        return command, environment
    settings = shlex.join(f"{key}={value}" for key, value in environment.items() if plain.get(key) != value)
    gdb, *options = job.debugger
    return [gdb, f"-iex=set exec-wrapper env {settings}", *options, "--args", *command], plain | {
        "SHELL": "/bin/sh"
    }


def _trap(job: Job) -> dict[str, int]:
    if job.failing is None:
        return {}
    entry, skipped, times, condition = job.failing
    mode = TrapMode.FAIL_SYSTEM if condition else TrapMode.FAIL_OWN
    number = condition or job.driver.names.index(entry)
    return {"trap_mode": mode, "trap_entry": number, "trap_skipped": skipped, "trap_times": times}


def _launch(folder: Path, terminal: bool) -> None:
    launcher = subprocess.Popen(
        [shim().folder / "launcher", folder / "job"],
        env={"PATH": os.environ.get("PATH", os.defpath)},
        start_new_session=not terminal,
    )
    try:
        launcher.wait()
    finally:
        if launcher.returncode is None:
            launcher.send_signal(signal.SIGTERM)  # it ends everything that it started, then itself
            launcher.wait()


def _death(line: str) -> Fault:
    pid, number = map(int, line.split())
    return Fault(FaultKind.SIGNAL, pid, pid, True, number)


def _ending(job: Job, report: str, output: str) -> Ending:
    kind, _, rest = report.strip().partition(" ")
    if kind in ("exit", "signal", "stalled", "overran", "deadlocked"):
        return Ending(kind, int(rest or 0))
    reason = _masked(job, rest)
    if kind == "daemon" and job.hook:
        raise DaemonDown(
            f"{job.hook.path}: the daemon did not come up: {reason}. It printed:\n{output or '(nothing)'}"
        )
    if kind == "namespaces":
        raise NoNamespaces(
            f"the manifest's files and daemon need user namespaces, which this system refuses: {reason}. "
            + how_to_allow()
        )
    raise CannotJudge(reason or "the launcher left no report: the disk is full, or something killed it")
