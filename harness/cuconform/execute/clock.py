"""Giving a job the simulated clock, and noting why one had the real clock instead."""

import time
from pathlib import Path

from cuconform.build.counter import reads_counter
from cuconform.build.shim import shim
from cuconform.inputs.manifest import Manifest
from cuconform.layouts.clock import CLOCK, HEAD
from cuconform.situation import Clock

_SECOND, _NEVER = 10**9, (1 << 63) - 1
_LIBRARY = "libcuconform_clock.so"
_reasons: set[str] = set()


def _today() -> int:
    """The real date, to five minutes. Only a step that asks for it meets a wrap of 31 bits of microseconds."""
    now = time.time()
    ahead = -now % (2**31 / 1e6)
    return int(now + ahead + 1 if ahead < 300 else now)


def start_clock(folder: Path, clock: Clock, has_daemon: bool) -> str:
    """Returns the library to preload. It finds the clock's file beside that name."""
    uptime, calendar = round(clock.uptime * _SECOND), round((clock.calendar or _today()) * _SECOND)
    with (folder / "clock").open("wb") as file:
        file.write(HEAD.pack(now=uptime, calendar=calendar - uptime, next=_NEVER, has_daemon=has_daemon))
        file.truncate(CLOCK.size)
    (folder / _LIBRARY).symlink_to(shim().folder / _LIBRARY)
    return str(folder / _LIBRARY)


def why_real(hook: Manifest) -> str:
    """As far as can be told before the hook runs. The launcher notices the rest."""
    if hook.real_clock:
        return "the manifest asks for it"
    files = (*hook.all_libraries, *(Path(daemon.command[0]) for daemon in hook.daemons))
    return next(
        (f"{path.name} reads the processor's time counter" for path in files if reads_counter(path)), ""
    )


def note_real(reason: str) -> None:
    _reasons.update(filter(None, [reason]))


def take_real_reasons() -> list[str]:
    """Why jobs have had the real clock since this was last called."""
    taken = sorted(_reasons)
    _reasons.clear()
    return taken
