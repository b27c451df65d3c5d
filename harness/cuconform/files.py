"""Where the shipped files are, and how a user's file is replaced without being lost."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, TypeVar

from cuconform.errors import CannotJudge

_Content = TypeVar("_Content")
_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the three folders under data/; a checkout has them at its root.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

KERNELS = _ROOT / "kernels"
SHIM = _ROOT / "shim"
SUITES = _ROOT / "suites"


def cached_while_unchanged(read: Callable[[Path], _Content]) -> Callable[[Path], _Content]:
    """For a user's file, which may be written again between two runs in one process."""
    remembered = cache(lambda path, _: read(path))

    def reader(path: Path) -> _Content:
        return remembered(path, path.stat().st_ctime_ns if os.path.exists(path) else 0)

    return reader


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` in one step, so that a failure leaves the old one as it was."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            with path.open("wb") as file:
                yield file
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise CannotJudge(f"{path}: cannot write: {error.strerror}") from error


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content)
