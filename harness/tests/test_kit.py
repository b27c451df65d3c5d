"""The kit for authors: templates, the fixture, variants and actions."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS
from cuconform.build.samples import _base, sample_hook, sample_sources
from cuconform.cache.entries import cached, digest
from cuconform.errors import CannotJudge
from cuconform.files import SHIM
from cuconform.inputs.manifest import load_manifest
from small_hooks import HOOKS, cuconform, manifest

DOCS = Path(__file__).parents[2] / "docs"
GIB, MIB = 1 << 30, 1 << 20
QUOTA = {"HOOK_MEMORY_LIMIT": 2 * GIB}
OF_SAVER = {
    "actions": {
        "pause": {"call": "saver_pause", "effect": "pause"},
        "resume": {"call": "saver_resume", "returns": 0, "effect": "resume"},
    },
    "allow": [{"family": name, "answers": True, "handles": True} for name in ("cudaMalloc", "cudaFree")],
}
LOWER = {"lower": {"file": "${scratch}/limit", "text": GIB // 2, "memory_limit": "512MiB"}}


def with_parts(name, sample):
    """hooks/NAME.c, with the parts of a correct hook."""
    sources = [HOOKS / f"{name}.c", *(s for s in sample_sources("correct", sample) if s.stem != "by-pointer")]
    options = ("-g", f"-I{_base()}", f"-I{SHIM}/correct/parts", "-ldl")
    key = digest(_base().name, *sources)
    return (
        cached("test-hook", key, lambda out: compile_c(out / "lib.so", *HOOK_FLAGS, *sources, *options))
        / "lib.so"
    )


def errors(results):
    return {finding.id for finding in results.findings if finding.severity == "error"}


def make(folder, *arguments):
    done = subprocess.run(["make", "-sj2", "-C", folder, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def pytest_in(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *arguments], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize("compiler", ["cc", "c++ -x c++"])
@pytest.mark.parametrize("template", ["quota", "tracer"])
def test_a_template_builds_conforms_and_passes_its_test(template, compiler, tmp_path, run_hook):
    assert cuconform("scaffold", "--template", template, tmp_path / "new").returncode == 0
    make(tmp_path / "new", f"CC={compiler}")
    results = run_hook(
        tmp_path / "new/hook.yaml", keyword="calls.basics or loader.caller or quota.sum or quota.nvml"
    )
    assert (results.status, errors(results)) == (0, set())
    assert "1 passed" in pytest_in(tmp_path / "new").stdout


def test_the_examples_on_the_fixtures_page_pass_under_xdist(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "fixture.md").read_text(), re.DOTALL)
    assert len(examples) == 3 and all(each.count("\n") < 25 for each in examples)
    shutil.copy(sample_hook("correct", "sharer").with_name("libhook.so"), tmp_path)
    shutil.copy(SHIM / "templates/quota/hook.yaml", tmp_path)
    (tmp_path / "test_page.py").write_text("\n\n".join(examples))
    assert "3 passed" in (out := pytest_in(tmp_path, "-n2").stdout), out


def test_a_scaffold_wraps_nvml_and_the_runtime_and_takes_a_cpp_file(tmp_path, run_hook, cuconform_node):
    folder = tmp_path / "new"
    assert (
        cuconform("scaffold", "--claims", "cuMemAlloc,nvmlDeviceGetMemoryInfo,cudaMalloc", folder).returncode
        == 0
    )
    (folder / "own.cpp").write_text(
        '#include "hook.h"\nextern "C" HOOK_EXPORT int devices() { int n = 0; REAL(cuDeviceGetCount)(&n); return n; }\n'
    )
    make(folder, "CC=c++ -x c++")
    results = run_hook(folder / "hook.yaml", entries=["cuMemAlloc", "nvmlDeviceGetMemoryInfo", "cudaMalloc"])
    assert (results.status, errors(results)) == (0, set())
    passed = {check.subject for check in results.checks if check.verdict == "pass"}
    assert passed >= {"cuMemAlloc_v2", "nvmlDeviceGetMemoryInfo_v2", "cudaMalloc"}
    assert cuconform_node(folder / "hook.yaml", devices=["8GiB"] * 3).process().export("devices") == 3


def test_a_scaffold_that_claims_no_nvml_leaves_its_declarations_to_the_author(tmp_path):
    assert cuconform("scaffold", "--claims", "cuMemAlloc", tmp_path / "new").returncode == 0
    (tmp_path / "new/own.c").write_text(
        '#include "hook.h"\nHOOK_EXPORT int nvmlInit_v2(void *p) { return !p; }\n'
    )
    make(tmp_path / "new")


def test_a_file_of_a_template_may_have_another_cuda_h_first(tmp_path):
    """Like NVIDIA's, this one has other handles than ours, and renames a function to its newest version."""
    assert cuconform("scaffold", "--template", "quota", tmp_path / "new").returncode == 0
    (tmp_path / "cuda.h").write_text(
        "#define __cuda_cuda_h__\n#include <stddef.h>\n#define cuCtxPopCurrent cuCtxPopCurrent_v2\n"
        "enum CUresult {}; typedef struct a *CUcontext; typedef struct b *CUmemoryPool;\n"
        'extern "C" CUresult cuCtxPopCurrent(CUcontext *);\n'
    )
    (tmp_path / "new/own.cpp").write_text(
        '#include <cuda.h>\n#include "ledger.h"\n#include "pointers.h"\n'
        "CUresult pop() { return REAL(cuCtxPopCurrent)(0); }\n"
    )
    make(tmp_path / "new", "own.cpp.o", f"CPPFLAGS=-I{tmp_path}")
    assert b"cuCtxPopCurrent_v2\0" in (tmp_path / "new/own.cpp.o").read_bytes()


def test_the_fixture_makes_no_allocation_that_the_test_can_see(cuconform_node):
    node = cuconform_node(sample_hook("correct", "sharer"))
    assert node.process().cuMemAllocManaged(bytesize=GIB, flags=1).code == 0
    assert "cuMemAllocManaged" in node.timeline and "allocates and frees" not in node.timeline


def test_the_flags_build_a_program_for_exec(tmp_path):
    calls = "int n; void *p; return cuInit(0) || nvmlInit_v2() || cudaMalloc(&p, 8) || cuDeviceGetCount(&n) ? 9 : n;"
    (tmp_path / "t.c").write_text(f'#include "cuda_api.h"\nint main(void) {{ {calls} }}\n')
    subprocess.run(f"cc t.c {cuconform('flags').stdout}", shell=True, cwd=tmp_path, check=True)
    assert cuconform("exec", "--devices", "3", "--", tmp_path / "a.out").returncode == 3


@pytest.fixture
def adjustable(tmp_path):
    def write(**keys):
        usual = {"environment": QUOTA, "memory_limit": "2GiB"}
        return manifest(tmp_path, with_parts("adjustable", "sharer"), **usual | keys)

    return write


def test_a_test_calls_each_library_and_the_hook_and_edits_its_files(cuconform_node, adjustable):
    node = cuconform_node(adjustable(), devices=["24GiB"])
    process = node.process()
    empty, memory = process.held(), process.cuMemAlloc_v2(bytesize=GIB).dptr
    process.cuMemcpyHtoD_v2(dstDevice=memory + 2, srcHost=b"abc", ByteCount=3)
    assert process.cuMemcpyDtoH_v2(dstHost=bytearray(2), srcDevice=memory + 3, ByteCount=2).dstHost == b"bc"
    assert (process.held() - empty, process.room(), process.cuMemGetInfo_v2().free) == (GIB, GIB, GIB)
    process.nvmlInit_v2()
    card = process.nvmlDeviceGetHandleByIndex_v2(index=0).device
    assert process.nvmlDeviceGetMemoryInfo(device=card).memory["total"] == 2 * GIB
    assert process.cudaGetDeviceCount().count == 1
    assert process.export("hook_used_mib", 0) == 1024
    node.write_file("${scratch}/limit", str(GIB + 64 * MIB))
    node.sleep(3600)
    assert (process.room(), node.read_file("limit")) == (64 * MIB, str(GIB + 64 * MIB))
    with pytest.raises(TypeError, match="did you mean 'bytesize'"):
        process.cuMemAlloc_v2(bytsize=1)


def test_a_broken_invariant_fails_a_test_that_asserts_nothing_of_it(tmp_path):
    hook = sample_hook("flawed", "async-leak")
    body = "p = cuconform_node(HOOK, **keys).process(); p.room(); "
    body += "p.cuMemFreeAsync(dptr=p.cuMemAllocAsync(bytesize=1 << 29).dptr); p.room()"
    cases = "@pytest.mark.parametrize('keys', [{}, {'known': ['out-of-memory']}])"
    (tmp_path / "test_it.py").write_text(
        f"import pytest\nHOOK = {str(hook)!r}\n{cases}\ndef test_it(cuconform_node, keys):\n    {body}\n"
    )
    out = pytest_in(tmp_path).stdout
    assert (
        "1 failed, 1 passed" in out and "diverged.out-of-memory" in out and "cuMemFreeAsync(memory 1" in out
    )


def test_a_call_of_the_hooks_own_can_be_made_to_fail(cuconform_node):
    node = cuconform_node(sample_hook("correct", "tracer"))
    process = node.process()
    node.fail_own_calls("cuMemGetInfo_v2", skip=1)
    codes = [process.cuMemAlloc_v2(bytesize=MIB).code for _ in range(3)]
    assert (codes, node.output.count("has 0 of 0 bytes")) == ([0, 0, 0], 1)


@pytest.mark.parametrize(
    ("fault", "found"),
    [
        ("", set()),
        ("frees-paused", {"crashed.crash.abort-in-give_back"}),
        ("exits-when-full", {"crashed.action-crash.resume"}),
        ("pause-hangs", {"timed-out.action-hang.pause"}),
        ("loses-data", {"diverged.answer-differs"}),
    ],
)
def test_pause_and_resume_are_moves_of_the_search(fault, found, tmp_path, run_hook):
    hook = manifest(
        tmp_path, with_parts("saver", "by-pointer"), environment={"HOOK_FAULT": fault}, **OF_SAVER
    )
    results = run_hook(hook, keyword="search.actions")
    assert (errors(results), results.status) == (found, len(found))


@pytest.mark.parametrize(("more", "found"), [({}, set()), ({"HOOK_DEAF": 1}, {"after-limit-change"})])
def test_a_limit_that_is_lowered_in_a_run(more, found, adjustable, run_hook):
    results = run_hook(adjustable(actions=LOWER, environment=QUOTA | more), keyword="search.actions")
    assert {name.rpartition(".")[2] for name in errors(results)} == found


@pytest.mark.parametrize(
    ("action", "said"), [({"command": "exit 3"}, "status 3"), ({"call": "absent"}, "does not export")]
)
def test_an_action_that_fails_is_reported_as_that(action, said, adjustable, run_hook):
    results = run_hook(adjustable(actions={"drain": action}), keyword="search.actions")
    assert errors(results) == {"diverged.action-failed.drain"}
    assert any(said in detail.actual for detail in results.details)


def test_a_run_covers_each_variant_and_a_finding_says_where_it_shows(adjustable, run_hook):
    variants = {
        "small": {"environment": {"HOOK_MEMORY_LIMIT": GIB}, "memory_limit": "1GiB"},
        "wrong": {"environment": {"HOOK_MEMORY_LIMIT": 4 * GIB}},
    }
    results = run_hook(adjustable(variants=variants), keyword="quota.paths[resolver")
    assert sorted(cell.driver for cell in results.cells) == ["580", "580+small", "580+wrong"]
    assert results.status == 1 and all(each.variants == ["wrong"] for each in results.findings)


@pytest.mark.parametrize(("given", "found"), [(50, set()), (15, {"diverged.starved.beside-tenant"})])
def test_tenants_are_judged_side_by_side(given, found, adjustable, run_hook):
    large = {"tenant": True, "environment": {"HOOK_COMPUTE_LIMIT": given}, "compute_limit": "50%"}
    hook = adjustable(
        environment=QUOTA | {"HOOK_COMPUTE_LIMIT": 20}, compute_limit="20%", variants={"large": large}
    )
    assert errors(run_hook(hook, keyword="search.tenants")) == found


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("variants:\n  a:\n    memory_limit: 1", "not a device's worth"),
        ("variants:\n  a:\n    memory_limt: 1g", "did you mean 'memory_limit'"),
        ("variants:\n  a:\n    claims: [allocat]", "did you mean 'allocate'"),
        ("variants:\n\n  A b: {}", "small letters"),
        ("variants:\n  a: {tenant: true,\n      prints: true}", "differs only"),
        ("actions:\n\n  a: {call: f, signal: SIGHUP}", "exactly one"),
        ("actions:\n  a:\n    signal: SIGNONE", "not a signal"),
        ("actions:\n  a: {text: x,\n      file: /etc/passwd}", "only a file in"),
        ("actions:\n  a: {text: x,\n      file: '${scratch}/../x'}", "only a file in"),
        ("actions:\n  a: {call: f,\n      effect: pause}", "effect: resume"),
        ("actions:\n  a: {call: f,\n      memory_limit: 1g}", "there is none"),
    ],
)
def test_a_mistake_names_its_file_line_and_cause(lines, cause, tmp_path):
    (tmp_path / "hook.yaml").write_text(f"library: hook.yaml\n{lines}\n")
    with pytest.raises(CannotJudge, match=rf"hook\.yaml:4: .*{re.escape(cause)}"):
        load_manifest(tmp_path / "hook.yaml")


def test_the_runtime_calls_the_driver_through_the_hook(tmp_path, cuconform_node):
    hook = sample_hook("correct", "sharer")
    process = cuconform_node(hook).process(start=False)
    assert [process.cudaMalloc(size=size).code for size in (3 * GIB, GIB)] == [2, 0]
    assert (process.cudaMemGetInfo().total, process.room()) == (2 * GIB, GIB)
    source = '#include "cuda_api.h"\nint main(void) { void *p; return cudaMalloc(&p, 3ul << 30); }\n'
    (tmp_path / "t.c").write_text(source)
    subprocess.run(f"cc t.c {cuconform('flags').stdout}", shell=True, cwd=tmp_path, check=True)
    assert cuconform("exec", "--hook", hook, "--", tmp_path / "a.out").returncode == 2


def test_a_failed_action_is_not_blamed_for_the_limit_that_it_did_not_set(adjustable, run_hook):
    hook = adjustable(actions={"lower": {"call": "absent", "memory_limit": "512MiB"}})
    assert errors(run_hook(hook, keyword="search.actions")) == {"diverged.action-failed.lower"}


def test_a_scaffold_is_built_again_for_another_compiler(tmp_path):
    assert cuconform("scaffold", "--claims", "cuMemAlloc", tmp_path).returncode == 0
    make(tmp_path)
    built = (tmp_path / "libhook.so").stat().st_mtime_ns
    make(tmp_path)
    assert (tmp_path / "libhook.so").stat().st_mtime_ns == built
    make(tmp_path, "CC=c++ -x c++")
    assert (tmp_path / "libhook.so").stat().st_mtime_ns > built


def test_a_variant_can_drop_a_limit(adjustable):
    hook = load_manifest(adjustable(actions=LOWER, variants={"free": {"memory_limit": None}}))
    assert (hook.memory_limit, hook.variants["free"].memory_limit, hook.variants["free"].actions) == (
        2 * GIB,
        0,
        (),
    )


def test_explain_says_whether_the_hook_saw_a_driver_function(cli):
    hook = sample_hook("correct", "by-pointer")
    cli(
        "run",
        "--hook",
        hook,
        "--driver",
        "580",
        "--entry",
        "cuMemFree",
        "--entry",
        "cuStreamCreate",
        "--out",
        "run",
    )
    assert "cuMemFree_v2. Seen: yes\n" in cli("explain", "cuMemFree").stdout
    said = cli("explain", "cuStreamCreate").stdout
    assert "cuStreamCreate. Seen: no, it does not intercept this" in said and "Seen: yes" not in said


def test_the_counts_say_that_failures_are_only_warnings(cli):
    chosen = ("--driver", "580", "--entry", "cuMemAlloc", "--out", "run")
    assert "bypassed (only warnings)" in cli("run", "--hook", sample_hook("correct", "quota"), *chosen).stdout
    said = cli("run", "--hook", sample_hook("flawed", "resolver-missed"), *chosen).stdout
    assert " bypassed" in said and "bypassed (only warnings)" not in said


def test_a_runtime_call_that_reaches_the_hook_through_the_driver_is_no_bypass(cuconform_node):
    node = cuconform_node(sample_hook("correct", "quota"))
    assert node.process().cudaMalloc(size=3 << 30).code == 2
    assert "cudaMalloc(" in node.timeline and "bypasses" not in node.timeline
