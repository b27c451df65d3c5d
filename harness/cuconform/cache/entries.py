"""A cache of build outputs, keyed by content and by system, and safe to share between runs."""

import fcntl
import hashlib
import json
import os
import pickle
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from cuconform.cache.pruning import hold, lock_of, partial_of, prune, remove
from cuconform.cache.system import compiler_facts, machine_facts
from cuconform.errors import CannotJudge

_Value = TypeVar("_Value")
SEAL = ".seal"  # in each entry: the files that it was made with, and their checksums
_NEEDS = ".needs"  # the entries that were asked for while it was made, and whose paths it may have in it
_sound: set[Path] = set()  # the entries that this process has checked
_asked: ContextVar[set[str]] = ContextVar("asked")  # by the entry that is being made


def cache_root() -> Path:
    """`$CUCONFORM_CACHE`, else the user's cache folder, else a private folder in the temporary one."""
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return _root(os.environ.get("CUCONFORM_CACHE", ""), usual)


@cache
def _root(chosen: str, usual: str) -> Path:
    if chosen:
        root = Path(chosen).absolute()
        if not _writable(root):
            raise CannotJudge(f"{root}: CUCONFORM_CACHE is not a writable folder")
        return root
    root = Path(usual, "cuconform")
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


def place_of(name: str, key: str, compiled: bool = True) -> Path:
    """Machines may share a home folder. What is not `compiled` outlasts a change of compiler."""
    return cache_root() / f"{name}-{digest(key, *machine_facts(), *(compiler_facts() if compiled else ()))}"


def cached(name: str, key: str, make: Callable[[Path], object], compiled: bool = True) -> Path:
    """The folder that `make` fills for this key. It appears whole or not at all, and is made again if damaged.

    It is there for as long as this process lives."""
    folder = place_of(name, key, compiled)
    _asked.get(set()).add(folder.name)
    if is_sound(folder):
        return folder
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        hold(folder)
        prune(folder.parent)
        with lock_of(folder).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_sound(folder):
                _make(folder, make)
    except OSError as error:
        raise CannotJudge(f"{folder}: cannot build into the cache: {error.strerror or error}") from error
    return folder


def kept_value(name: str, sources: Iterable[str | Path], make: Callable[[], _Value]) -> _Value:
    """What `make` gives, which depends on these texts and files alone. It loads much faster than it is made."""

    def write(folder: Path) -> None:
        (folder / "value").write_bytes(pickle.dumps(make(), protocol=5))

    folder = cached(name, digest(*sources), write, compiled=False)
    return cast(_Value, pickle.loads((folder / "value").read_bytes()))


def _make(folder: Path, make: Callable[[Path], object]) -> None:
    partial = partial_of(folder)
    remove(partial)
    partial.mkdir()
    outer = _asked.set(needs := set[str]())
    try:
        make(partial)
        if needs:
            (partial / _NEEDS).write_text(json.dumps(sorted(needs)))
        names = sorted(os.fspath(path.relative_to(partial)) for path in partial.rglob("*"))
        (partial / SEAL).write_text(json.dumps({each: _state(partial / each) for each in names}))
        remove(folder)
        partial.rename(folder)
        _sound.add(folder)
    finally:
        _asked.reset(outer)
        remove(partial)


def is_sound(folder: Path) -> bool:
    if folder in _sound:
        return folder.is_dir()
    try:
        hold(folder)
        sealed = json.loads((folder / SEAL).read_bytes())
        if any(_state(folder / name) != state for name, state in sealed.items()):
            return False
        needs = json.loads((folder / _NEEDS).read_bytes()) if _NEEDS in sealed else ()
        if not all(is_sound(folder.with_name(name)) for name in needs):
            return False
    except (OSError, ValueError, AttributeError):
        return False
    _sound.add(folder)
    return True


def _state(path: Path) -> str:
    mode = path.lstat().st_mode
    if not stat.S_ISREG(mode):
        return os.readlink(path) if stat.S_ISLNK(mode) else ""
    checksum = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}{'x' * bool(mode & stat.S_IXUSR)}"
