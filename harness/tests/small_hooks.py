"""Building the hooks in hooks/, and running the command on them as a user would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from cuconform.build.compiler import compile_c
from cuconform.build.header import whole_header
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM

HOOKS = Path(__file__).parent / "hooks"
COMMAND = [sys.executable, "-m", "cuconform"]
SMALL_RUN = ["run", "--driver", "580", "--suite", HOOKS / "copy.yaml", "-n0"]
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


def can_unshare(**who):
    command = ["unshare", "--map-root-user", "--mount", "--net", "true"]
    return (
        bool(shutil.which("unshare")) and not subprocess.run(command, capture_output=True, **who).returncode
    )


needs_namespaces = pytest.mark.skipif(not can_unshare(), reason="this system refuses user namespaces")


def built(name, *flags):
    """hooks/NAME.c, compiled with these flags. With none, as a library."""
    flags = flags or ("-shared", "-ldl")
    key = digest(HOOKS / f"{name}.c", HOOKS / "remote.h", *flags)
    return cached("test-hook", key, lambda out: compile_c(out / name, HOOKS / f"{name}.c", *flags)) / name


def unruly():
    def build(folder):
        write_hook(folder, ["cuMemAlloc"])
        sources = [*folder.glob("*.c"), HOOKS / "unruly.c"]
        compile_c(folder / "libunruly.so", *HOOK_FLAGS, f"-I{folder}", *sources, "-ldl")

    key = digest(sources_key(SHIM / "reference"), HOOKS / "unruly.c")
    return cached("test-hook", key, build) / "libunruly.so"


def manifest(folder, library, **keys):
    libraries = [str(item) for item in library] if isinstance(library, list) else str(library)
    path = folder / "hook.yaml"
    path.write_text(yaml.safe_dump({"library": libraries, **keys}))
    return path


def cuconform(*arguments, env=None, prefix=(), **options):
    command = [*prefix, *COMMAND, *arguments]
    environment = {**os.environ, **{key: str(value) for key, value in (env or {}).items()}}
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300, **options)


def small_run(folder, hook, *arguments, **options):
    """One cell of two steps. The result also has the saved `verdicts` and the error findings, as `errors`."""
    done = cuconform(*SMALL_RUN, "--hook", hook, "--out", folder / "out", *arguments, **options)
    if done.returncode in (0, 1):
        results = json.loads((folder / "out/results.json").read_text())
        done.verdicts = {name for name, count in results["summary"]["verdicts"].items() if count}
        done.errors = [finding for finding in results["findings"] if finding["severity"] == "error"]
    return done


def assert_conforms(done):
    assert done.returncode == 0, done.stdout + done.stderr
    assert "pass" in done.verdicts
    assert done.verdicts <= {"pass", "unclaimed"}, done.stdout


def assert_refused(done, *words):
    assert done.returncode == 2, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    for word in words:
        assert word in done.stderr


def marked_processes(mark):
    """The living processes that have this text in their environment."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark.encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def with_moods(name):
    """The generated hook of every function, with those of this file in their place."""
    source, library = HOOKS / f"{name}.c", f"lib{name}.so"

    def build(folder):
        write_hook(folder, ["all"])
        shutil.copy(whole_header(), folder)
        compile_c(folder / library, *HOOK_FLAGS, "-O1", f"-I{folder}", source, *folder.glob("*.c"), "-ldl")

    return cached("test-hook", digest(sources_key(SHIM / "reference"), source), build) / library
