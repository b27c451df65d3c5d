"""Results of one build of a hook never stand for another."""

import os
import shutil
from pathlib import Path

import pytest

from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.results import stamps
from cuconform.runner.session import Session
from saved_runs import command
from small_hooks import SMALL_RUN, manifest, needs_namespaces

OPENS = """#include <dlfcn.h>
#include <stdlib.h>
#include "hook.h"
__attribute__((constructor)) static void begin(void) { dlopen(getenv("EARLY"), RTLD_NOW); }
HOOK_EXPORT CUresult cuMemsetD8_v2(CUdeviceptr memory, unsigned char value, size_t count)
{
    dlopen(getenv("LATE"), RTLD_NOW);
    return REAL(cuMemsetD8_v2)(memory, value, count);
}
"""
RUN = [*SMALL_RUN, "--hook", "hook.yaml", "--out", "out"]
GATE = ["gate", "out", "--baseline", "b.yaml"]


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    sources, folder = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("libraries")
    write_hook(sources, ["cuMemAlloc", "cuMemsetD8"])
    (sources / "opens.c").write_text(OPENS)
    compile_c(folder / "libhook.so", *HOOK_FLAGS, *sorted(sources.glob("*.c")), "-ldl")
    for name in ("early", "late"):
        compile_c(folder / f"lib{name}.so", "-shared", f"-Wl,-soname,{name}", "-xc", "/dev/null")
    return folder


@pytest.fixture
def accept(libraries, tmp_path, monkeypatch):
    """Runs the hook, with more keys in its manifest, and makes that run the baseline."""
    monkeypatch.chdir(shutil.copytree(libraries, tmp_path / "hook"))

    def run(**keys):
        opened = {"EARLY": "${here}/libearly.so", "LATE": "${here}/liblate.so"}
        manifest(Path(), "libhook.so", environment=opened, **keys)
        assert [command(*words).status for words in (RUN, [*GATE, "--update"], GATE)] == [0, 0, 0]

    return run


def change(name):
    """As a copy from another build does, which keeps an old time."""
    Path(name).write_bytes(Path(name).read_bytes() + b"\n")
    os.utime(name, (0, 0))


def assert_not_gated(name):
    ended = command(*GATE)
    assert ended.status == 1 and f"out of date: {Path(name).absolute()} changed" in ended.out


def assert_not_resumed(name):
    ended = command(*RUN, "--resume")
    assert ended.status == 2 and f"{name} has changed" in ended.err


@pytest.mark.parametrize("name", ["libhook.so", "hook.yaml", "libearly.so"])
def test_the_gate_fails_once_the_hook_has_changed(accept, name):
    accept()
    change(name)
    assert_not_gated(name)


def test_a_run_from_another_machine_gates_unless_its_library_is_rebuilt_here(accept, monkeypatch):
    accept()
    change("libearly.so")
    Path("libhook.so").rename("aside.so")
    assert command(*GATE).status == 0
    monkeypatch.setattr(stamps, "this_machine", lambda: "another")
    Path("aside.so").rename("libhook.so")
    assert command(*GATE).status == 0
    change("libhook.so")
    assert_not_gated("libhook.so")


@pytest.mark.parametrize("name", ["libearly.so", "liblate.so"])
def test_a_run_is_not_resumed_once_a_library_that_the_hook_opens_has_changed(accept, name):
    accept()
    assert command(*RUN, "--resume").status == 0
    change(name)
    assert_not_resumed(name)


@needs_namespaces
def test_the_source_of_a_private_folder_is_part_of_the_hook(accept):
    Path("limit").write_text("1")
    accept(files={"/etc/hook": {"from": "${here}"}})
    assert command(*RUN).status == 0  # the earlier run lies in that folder too
    change("limit")
    assert_not_gated("limit")
    assert_not_resumed("limit")


@needs_namespaces
def test_a_daemons_script_is_part_of_the_hook_and_its_log_is_not(accept):
    Path("daemon.sh").write_text('echo up >> "$1"; touch ready; exec sleep 60')
    accept(daemon={"command": "sh ${here}/daemon.sh ${here}/log", "ready": {"file": "ready"}})
    change("daemon.sh")
    assert_not_gated("daemon.sh")


def test_a_library_that_is_rebuilt_during_the_run_gets_no_verdict(accept, monkeypatch):
    accept()
    run_cell = Session.run
    monkeypatch.setattr(Session, "run", lambda *given: change("libhook.so") or run_cell(*given))
    ended = command(*RUN)
    assert ended.status == 2 and "libhook.so changed during the run" in ended.err
