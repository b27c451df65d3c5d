"""A cache of build outputs, keyed by content and safe to share between runs."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from cuconform.errors import CannotJudge


def cache_root() -> Path:
    """`$CUCONFORM_CACHE`, else the user's cache folder, else a private folder in the temporary one."""
    if chosen := os.environ.get("CUCONFORM_CACHE"):
        root = Path(chosen).absolute()
        if not _writable(root):
            raise CannotJudge(f"{root}: CUCONFORM_CACHE is not a writable folder")
        return root
    root = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "cuconform"
    if root.is_absolute() and _writable(root):
        return root
    root = Path(tempfile.gettempdir()) / f"cuconform-cache-{os.getuid()}"
    if not _writable(root) or root.lstat().st_uid != os.getuid():
        raise CannotJudge("no writable cache folder: set CUCONFORM_CACHE")
    return root


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK | os.X_OK)


def digest(*parts: str | bytes | Path) -> str:
    """A short hash of texts, bytes and the contents of files."""
    state = hashlib.sha256()
    for part in parts:
        data = part.read_bytes() if isinstance(part, Path) else part
        data = os.fsencode(data)
        state.update(len(data).to_bytes(8, "little") + data)
    return state.hexdigest()[:16]


def cached(name: str, key: str, make: Callable[[Path], object]) -> Path:
    """The folder that `make` fills for this key. It appears whole or not at all."""
    folder = cache_root() / f"{name}-{key}"
    if folder.is_dir():
        return folder
    partial = folder.with_name(f"{folder.name}.partial")
    try:
        with folder.with_name(f"{folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    make(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise CannotJudge(f"{folder}: cannot build into the cache: {error.strerror or error}") from error
    return folder
