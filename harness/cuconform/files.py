"""Where the shipped files are, and how a user's file is replaced without being lost."""

import os
from pathlib import Path

from cuconform.errors import CannotJudge

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the three folders under data/; a checkout has them at its root.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

KERNELS = _ROOT / "kernels"
SHIM = _ROOT / "shim"
SUITES = _ROOT / "suites"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that a failure leaves the old file as it was."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        if target.exists() and not target.is_file():
            path.write_bytes(data)  # a device or a pipe cannot be replaced
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise CannotJudge(f"{path}: cannot write: {error.strerror}") from error
