"""Temporary folders. One that a killed run has left behind is cleared by the next."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_PREFIX = "cuconform-tmp-"
_HELD = "held"  # it gets this name once it is locked, and stays locked for as long as its process lives


@contextmanager
def scratch_folder(base: str = "") -> Iterator[Path]:
    """An empty folder under `base`, or under the system's temporary one."""
    base = base or tempfile.gettempdir()
    _clear_stale(base)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=base, ignore_cleanup_errors=True) as name,
        open(f"{name}/new", "wb", buffering=0) as lock,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.rename(lock.name, f"{name}/{_HELD}")
        os.mkdir(f"{name}/in")
        yield Path(name, "in")


@cache
def _clear_stale(base: str) -> None:
    for held in Path(base).glob(f"{_PREFIX}*/{_HELD}"):
        with suppress(OSError):  # it is in use, or another run has just cleared it
            if held.parent.lstat().st_uid == os.getuid():
                with held.open("r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(held.parent)
