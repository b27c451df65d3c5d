"""Keeping the cache within its size, and never taking an entry from a process that uses it.

A process holds an entry with a shared lock on one byte of one file, so thousands of entries cost one descriptor.
"""

import fcntl
import os
import shutil
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

MOST_BYTES = 2 << 30
INTERVAL = 3600  # seconds between two prunings; an entry that was used within that time stays
_LOCKS = f"*-{'[0-9a-f]' * 16}.lock"  # each entry has one beside it, whose time is that of its last use
_TOOLKIT = "toolkit-"  # these are few, and a machine with no network could not fetch one again
_held: set[Path] = set()  # a process's own locks never stand in its way
_turn = threading.Lock()


def lock_of(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.lock")


def partial_of(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.partial")


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


@cache
def _holds_file(root: Path) -> int:
    """Never closed, since closing it would release every lock that this process has in it."""
    return os.open(root / "in-use", os.O_RDWR | os.O_CREAT, 0o666)


def _lock(entry: Path, how: int) -> None:
    fcntl.lockf(_holds_file(entry.parent), how, 1, zlib.crc32(os.fsencode(entry.name)))


def hold(entry: Path) -> None:
    """Until this process ends. The entry need not exist yet."""
    if entry not in _held:
        with _turn:
            _lock(entry, fcntl.LOCK_SH)
            _held.add(entry)
        with suppress(FileNotFoundError):
            os.utime(lock_of(entry))


def prune(root: Path) -> None:
    """Removes the entries that were used longest ago, until the rest fit. It does nothing if it ran a short while ago."""
    stamp, recently = root / "pruned", time.time() - INTERVAL
    if stamp.exists() and stamp.stat().st_mtime > recently:
        return
    stamp.touch()
    total = 0
    for used, entry in sorted(_entries(root), reverse=True):
        total += _size(entry) + _size(partial_of(entry))
        if used < recently and (total > MOST_BYTES or not entry.exists()):
            _remove_unless_held(entry)


def _entries(root: Path) -> list[tuple[float, Path]]:
    found = []
    for lock in root.glob(_LOCKS):
        with suppress(FileNotFoundError):  # another run has just removed it
            found.append((lock.stat().st_mtime, lock.with_suffix("")))
    return [(used, entry) for used, entry in found if not entry.name.startswith(_TOOLKIT)]


def _size(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # another run is building or removing it
        for path in folder.rglob("*"):
            size += path.lstat().st_size
    return size


def _remove_unless_held(entry: Path) -> None:
    with _turn, suppress(OSError):  # another process holds it, or it is another user's
        if entry not in _held:
            _lock(entry, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                for path in (entry, partial_of(entry), lock_of(entry)):
                    remove(path)
            finally:
                _lock(entry, fcntl.LOCK_UN)
