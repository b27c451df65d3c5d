"""Temporary folders. One that a killed run has left behind is cleared by the next."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

PREFIX = "cuconform-tmp-"
_HELD = 0o1700  # a folder gets this mode once it is locked, and stays locked for as long as its process lives
_MEMORY = "/dev/shm"
_ROOM_IN_MEMORY = 2 << 30  # a container's usual 64 MiB would not hold a long trace


def quick_base() -> str:
    """A place in memory for short-lived files; empty if the user has chosen another, or it is unfit."""
    if os.environ.get("TMPDIR") or not os.access(_MEMORY, os.W_OK):
        return ""
    state = os.statvfs(_MEMORY)
    return _MEMORY * (state.f_bavail * state.f_frsize >= _ROOM_IN_MEMORY and not state.f_flag & os.ST_NOEXEC)


@contextmanager
def _opened(folder: str | Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def scratch_folder(base: str = "") -> Iterator[Path]:
    """An empty folder under `base`, or under the system's temporary one."""
    base = base or tempfile.gettempdir()
    _clear_stale(base)
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=base, ignore_cleanup_errors=True) as name,
        _opened(name) as lock,
    ):
        with suppress(OSError):  # NFS cannot lock a folder, so one that is left there stays
            fcntl.flock(lock, fcntl.LOCK_EX)
            os.fchmod(lock, _HELD)
        yield Path(name)


@cache
def _clear_stale(base: str) -> None:
    for folder in Path(base).glob(f"{PREFIX}*"):
        with suppress(OSError), _opened(folder) as lock:  # it is in use, or another run has just cleared it
            status = os.fstat(lock)
            if (status.st_uid, stat.S_IMODE(status.st_mode)) == (os.getuid(), _HELD):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
