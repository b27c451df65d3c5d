"""Hooks that wrap the runtime, or use it themselves."""

import pytest

from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from small_hooks import HOOKS, built


def linked_to(folder, major):
    """Options that link to an empty library with the runtime's name."""
    runtime = folder / f"libcudart.so.{major}"
    compile_c(runtime, "-shared", f"-Wl,-soname,{runtime.name}", "-xc", "/dev/null")
    return ["-Wl,--no-as-needed,-rpath,$ORIGIN", runtime]


@pytest.mark.parametrize(
    ("major", "options", "status"),
    [(12, [], 0), (None, [], 0), (13, [], 1), (12, ["-DCUT"], 1), (None, ["-DCUT"], 1)],
)
def test_a_hook_is_held_to_the_signatures_of_its_own_runtime(major, options, status, tmp_path, run_hook):
    links = linked_to(tmp_path, major) if major else []
    compile_c(tmp_path / "libhook.so", "-shared", *options, HOOKS / "runtime_12.c", *links, "-ldl")
    results = run_hook(tmp_path / "libhook.so", entries=["cudaMemPrefetchAsync"])
    errors = [(f.id, f.entries) for f in results.findings if f.severity == "error"]
    assert errors == [("diverged.argument-changed", ["cudaMemPrefetchAsync"])] * status
    assert results.status == status


def runtime_user(folder, *options):
    write_hook(folder, ["cuInit", "cuMemGetInfo", "cuGetExportTable"])
    sources = [HOOKS / "runtime_user.c", *folder.glob("*.c")]
    compile_c(folder / "libhook.so", *HOOK_FLAGS, f"-I{folder}", *sources, *options, "-ldl")
    return folder / "libhook.so"


def test_counting_the_devices_makes_no_context(tmp_path, run_hook):
    assert run_hook(runtime_user(tmp_path, *linked_to(tmp_path, 13)), keyword="world.thread").status == 0


def test_a_runtime_that_is_linked_in_does_not_excuse_a_crash_on_a_null_output(tmp_path, run_hook):
    results = run_hook(runtime_user(tmp_path, "-DLINKED"), keyword="calls.odd[resolver")
    assert [f.id for f in results.findings if f.severity == "error"] == ["crashed.crash.null-in-cuMemGetInfo"]


def test_a_hook_that_rewrites_the_slots_of_the_runtime_is_seen(run_hook):
    results = run_hook(built("rewriter", "-shared", "-ldl", "-DRUNTIME"), entries=["cudaMalloc"])
    assert results.status == 0
    assert any(check.subject == "cudaMalloc" and check.verdict == "pass" for check in results.checks)
