"""Giving a folder to one run at a time, with nothing left in it that speaks for an earlier one."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from cuconform.errors import CannotJudge
from cuconform.results import store
from cuconform.results.stamps import content_id

RETIRED_FILE = "results.old.json"
LOCK_FILE = ".cuconform.lock"
REPORTS_FILE = ".cuconform-reports.jsonl"  # the name and a hash of each report that was written here


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotJudge(f"{folder}: cannot write a run here: {error.strerror}") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock is a file, since NFS cannot lock a folder."""
    path, busy = (
        folder / LOCK_FILE,
        CannotJudge(f"{folder}: another run is writing here; name another folder"),
    )
    with _writing(folder):
        lock = path.open("a")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(lock.fileno()), path.stat()):
                raise busy  # its last holder has just removed it
        except (BlockingIOError, FileNotFoundError):
            raise busy from None
        except OSError:
            pass  # this file system has no locks
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def _prepare(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise CannotJudge(f"{folder}: is a file, not a folder for a run")
    folder.mkdir(parents=True, exist_ok=True)
    if any(path.name != LOCK_FILE for path in folder.iterdir()) and not store.is_run(folder):
        raise CannotJudge(f"{folder}: is neither empty nor a cuconform run, so it is left alone")


@contextmanager
def reserved(folder: Path | None) -> Iterator[Path]:
    """A folder that is empty or a run's, for this run alone. By default it is a new one."""
    with _writing(folder or store.RUNS):
        folder = folder or store.make_runs_folder() / datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        is_new = not folder.exists()
        _prepare(folder)
    try:
        with locked(folder):
            yield folder
    finally:
        if is_new:
            with suppress(OSError):  # it is empty only if the run never began
                folder.rmdir()


def clear(folder: Path) -> Path:
    """An earlier run's results and reports make way. Other files stay."""
    with _writing(folder):
        _prepare(folder)
        remove_reports(folder)
        for name in (store.RESULTS_FILE, store.CELLS_FILE, RETIRED_FILE):
            (folder / name).unlink(missing_ok=True)
    return folder


def retire(folder: Path | None) -> None:
    """A run that is to replace this one may fail to start. These results stay, but can no longer pass for its own."""
    if folder and store.is_run(folder):
        with locked(folder), _writing(folder):
            remove_reports(folder)
            with suppress(FileNotFoundError):
                (folder / store.RESULTS_FILE).replace(folder / RETIRED_FILE)


def note_report(folder: Path, report: Path, content: bytes) -> None:
    """A report outside the run's folder is the user's to keep."""
    home, path = folder.resolve(), report.resolve()
    if path.is_relative_to(home) and store.is_run(folder):
        with suppress(OSError), (folder / REPORTS_FILE).open("a") as notes:  # the folder may be read-only
            print(json.dumps([str(path.relative_to(home)), content_id(content)]), file=notes)


def remove_reports(folder: Path) -> None:
    """Only those that are as they were written: one that was edited, copied or renamed is the user's."""
    notes = folder / REPORTS_FILE
    for line in notes.read_bytes().splitlines() if notes.is_file() else ():
        with suppress(ValueError, TypeError):  # a line that was cut short
            name, written = json.loads(line)
            path = (folder / name).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file() and content_id(path) == written:
                path.unlink()
    notes.unlink(missing_ok=True)
