"""Telling whether the files that a run tested are still the same."""

import hashlib
import os
from pathlib import Path

from cuconform.cache.entries import digest
from cuconform.results.model import Run, Stamp


def content_id(content: Path | bytes) -> str:
    """Empty for a path that is not a readable file."""
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()[:16]
    try:
        if not os.path.isfile(content):
            return ""
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return ""


def this_machine() -> str:
    return digest(os.uname().nodename)


def _has_changed(stamp: Stamp) -> bool:
    return stamp.machine in ("", this_machine()) and content_id(Path(stamp.path)) not in ("", stamp.content)


def changed_files(run: Run) -> list[str]:
    """Those that are here, with other content. With no library of the hook here, the run was brought from elsewhere."""
    if not any(os.path.exists(stamp.path) for stamp in run.stamps if not stamp.machine):
        return []
    return list(dict.fromkeys(stamp.path for stamp in run.stamps if _has_changed(stamp)))
