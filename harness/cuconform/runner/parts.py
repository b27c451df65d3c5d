"""The files that a hook is made of, so that results of one build never stand for another."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cuconform.build.driver import Driver
from cuconform.cache.entries import cache_root
from cuconform.errors import CannotJudge
from cuconform.execute.loading import closure
from cuconform.execute.process import witnessed
from cuconform.inputs.manifest import Manifest
from cuconform.layouts.trace import Side
from cuconform.results.folder import LOCK_FILE
from cuconform.results.model import Stamp
from cuconform.results.stamps import content_id, this_machine
from cuconform.results.store import RUN_FILE, is_run
from cuconform.runner.play import Player
from cuconform.trace.file import read_records
from cuconform.trace.format import Loaded


def _opened(hook: Manifest, driver: Driver, every_call: bool) -> list[Path]:
    """The libraries that are loaded as a program starts the driver, or also makes the sweep's calls. Made-up calls go
    to the stand-in only."""
    player = Player(Driver(driver.name, driver.profile))
    player = player.calling(driver.exports("driver")) if every_call else player
    slices = [player.sweep.opening, *(probe.blocks for probe in player.sweep.probes.values())]
    job = player.job(slices, hook, ["--hook-only"])
    try:
        with witnessed(job) as finished:
            records = read_records(finished.trace, job.driver.names, called_only=True)
            paths = [Path(r.path) for r in records if isinstance(r, Loaded) and r.side <= Side.HOOK]
            # A path with a space in it is reached by a link in the process's own folder.
            paths = [path.resolve() if path.is_relative_to(finished.trace.parent) else path for path in paths]
    except CannotJudge:  # a hook that runs only on a GPU; any other cause stops the cells too
        return []
    return [path for path in paths if path.is_absolute() and not path.is_relative_to(cache_root())]


def _files_in(source: str) -> Iterator[Path]:
    """The file itself, or those of a folder. Runs may be kept in that, and are no part of the hook."""
    yield Path(source)
    for folder, inner, names in os.walk(source, followlinks=True):
        if RUN_FILE in names and is_run(Path(folder)):
            inner.clear()
        else:
            yield from (Path(folder, name) for name in sorted(names) if name != LOCK_FILE)


def _last_changes(paths: Sequence[Path]) -> dict[Path, int]:
    return {path: path.stat().st_ctime_ns for path in paths if os.path.isfile(path)}


def stamps_of(hook: Manifest, driver: Driver, every_call: bool = False) -> list[Stamp]:
    """Its libraries and manifest, the libraries that it needs or opens, the sources of `files`, and its daemons."""
    here = str(hook.path.parent)
    search = hook.environment.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH", ""))
    needed = closure([str(path) for path in hook.all_libraries], search.replace("${here}", here)).found
    sources = [path for file in hook.files if os.path.isabs(file.source) for path in _files_in(file.source)]
    words = (word.replace("${here}", here) for daemon in hook.daemons for word in daemon.command)
    arguments = [Path(word).absolute() for word in words if "/" in word]
    before = _last_changes(arguments)
    opened = _opened(hook, driver, every_call)
    # An argument that a daemon has just written to is its output, such as a log.
    inputs = [path for path, changed in _last_changes(arguments).items() if before.get(path) == changed]
    stamps = (
        Stamp(str(path), content_id(path), "" if path in hook.all_libraries else this_machine())
        for path in dict.fromkeys((*hook.all_libraries, hook.path, *sources, *inputs, *needed, *opened))
    )
    return [stamp for stamp in stamps if stamp.content]


def changed_since(earlier: Sequence[Stamp], started_ns: int, hook: Manifest, driver: Driver) -> list[str]:
    """A library that only a later call opens has no earlier stamp, so the time of its last change decides."""
    now = stamps_of(hook, driver, every_call=True)
    was, still = ({stamp.content for stamp in stamps} for stamps in (earlier, now))
    return [
        *(s.path for s in earlier if s.content not in still and content_id(Path(s.path)) != s.content),
        *(s.path for s in now if s.content not in was and os.stat(s.path).st_ctime_ns > started_ns),
    ]
