"""The witness does not change what loads, and a hook that was built for checking is judged."""

import ctypes.util
import platform
import shutil
import subprocess

import pytest

from cuconform import load_results
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, witnessed
from cuconform.layouts.processor import PROCESSORS, processor
from small_hooks import HOOKS, assert_conforms, assert_refused, built, cuconform, small_run
from test_calls_cases import suite
from user_programs import build, linked_program, standin

SOURCE = HOOKS / "instrumented.c"


def instrumented(folder, *flags, compiler=None):
    write_hook(folder, ["cuMemAlloc"])
    with pytest.MonkeyPatch.context() as patch:
        if compiler:
            patch.setenv("CC", compiler)
        sources = [*folder.glob("*.c"), SOURCE]
        compile_c(folder / "libhook.so", *HOOK_FLAGS, "-O0", "-g", f"-I{folder}", *sources, *flags, "-ldl")
    return folder / "libhook.so"


def can_sanitize(folder, compiler, flag):
    command = [compiler, f"-fsanitize={flag}", "-xc", "-", "-o", folder / "empty"]
    return shutil.which(compiler) and not subprocess.run(command, input=b"int main(void) {}").returncode


def line_of(fault):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if f"/* {fault} */" in line)


@pytest.mark.parametrize("size", [2048, 65536])
def test_a_hook_with_initial_exec_thread_local_storage(tmp_path, size):
    assert_conforms(small_run(tmp_path, instrumented(tmp_path, f"-DROOM={size}")))


@pytest.mark.skipif(not ctypes.util.find_library("jemalloc"), reason="there is no jemalloc")
@pytest.mark.parametrize("shell", [[], ["sh", "-c"]])
def test_a_program_that_is_linked_to_jemalloc(tmp_path, shell):
    program = linked_program(tmp_path, "-Wl,--no-as-needed", f"-l:{ctypes.util.find_library('jemalloc')}")
    done = cuconform("exec", "--hook", instrumented(tmp_path), "--", *shell, program)
    assert done.returncode == 0, done.stderr


def test_a_wrapper_of_dlopen_is_given_no_name_as_the_driver_starts(tmp_path):
    assert_conforms(small_run(tmp_path, instrumented(tmp_path, "-DOPENS=name")))
    errors = small_run(tmp_path, instrumented(tmp_path, "-DOPENS=1")).errors
    assert [error["id"] for error in errors] == ["crashed.crash.null-in-dlopen"]


def test_a_hook_that_needs_an_absent_runtime_is_refused(tmp_path):
    runtime = tmp_path / "toolkit/libcudart.so.12"
    runtime.parent.mkdir()
    compile_c(runtime, "-shared", "-Wl,-soname,libcudart.so.12", HOOKS / "bystander.c")
    hook = instrumented(tmp_path, "-Wl,--no-as-needed", runtime)
    assert_refused(small_run(tmp_path, hook, env={"LD_LIBRARY_PATH": ""}), "libhook.so", "libcudart.so.12")
    assert_conforms(small_run(tmp_path, hook, env={"LD_LIBRARY_PATH": runtime.parent}))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flag, fault, finding, words",
    [
        ("address", "past-the-end", "crashed.crash.asan-in-cuMemAlloc", "heap-buffer-overflow"),
        ("undefined", "overflow", "crashed.crash.ubsan-in-cuMemAlloc", "signed integer overflow"),
        ("thread", "race", "crashed.crash.tsan-in-race", "data race between a write at"),
    ],
)
def test_a_sanitizers_report_is_a_finding_with_its_line(tmp_path, compiler, flag, fault, finding, words):
    if (compiler, flag) == ("clang", "thread"):
        pytest.skip("only gcc's TSan has been tried")
    if not can_sanitize(tmp_path, compiler, flag):
        pytest.skip(f"there is no {compiler} with the library for -fsanitize={flag}")
    hook = instrumented(tmp_path, f"-fsanitize={flag}", "-Wl,-z,undefs", compiler=compiler)
    assert_conforms(small_run(tmp_path, hook))
    done = small_run(tmp_path, hook, env={"FAULT": fault})
    assert [error["id"] for error in done.errors] == [finding]
    assert f"Sanitizer: {words}" in repr(load_results(tmp_path / "out").cells)
    assert f"instrumented.c:{line_of(fault)}" in done.stdout
    assert (f"instrumented.c:{line_of('other side')}" in done.stdout) == (flag == "thread")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_the_quota_template_conforms_with_a_sanitizer_on_the_simulated_clock(
    tmp_path, cli, run_hook, sanitizer
):
    if not can_sanitize(tmp_path, "gcc", sanitizer):
        pytest.skip(f"there is no gcc with the library for -fsanitize={sanitizer}")
    assert cli("scaffold", "--template", "quota", "hook").returncode == 0
    subprocess.run(["make", "-sC", tmp_path / "hook", "CC=gcc", f"CFLAGS=-fsanitize={sanitizer}"], check=True)
    results = run_hook(
        tmp_path / "hook/hook.yaml",
        keyword="calls.overlap[resolver or loader.threads[resolver or compute.inherited",
    )
    assert (results.status, results.verdicts["inconclusive"]) == (0, 0)
    assert not [fact for cell in results.cells for fact in cell.facts if fact.kind == "real-clock"]


def test_a_hook_that_counts_coverage_conforms_and_leaves_its_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where gcc 10 has them written
    assert_conforms(small_run(tmp_path, instrumented(tmp_path, "--coverage")))
    assert list(tmp_path.glob("*instrumented.gcda"))


def test_a_call_that_is_first_bound_while_the_process_exits(tmp_path):
    libraries = [built("farewell"), standin().folder / "libcuda.so.1"]
    program = build(tmp_path, "farewell", "-Wl,--allow-shlib-undefined,-z,lazy", *libraries)
    with witnessed(Job([program], standin())) as finished:
        assert (finished.ending, finished.output) == (("exit", 0), "13000\n")


@pytest.mark.parametrize(
    "machine, library, words",
    [
        ("x86_64", ("glibc", "2.17"), "glibc 2.28 or later on x86-64, and this system has glibc 2.17"),
        ("x86_64", ("", ""), "such as musl"),
        ("aarch64", ("glibc", "2.31"), "glibc 2.35 or later on aarch64"),
        ("ppc64le", ("glibc", "2.36"), "not Linux on ppc64le"),
    ],
)
def test_a_system_that_cannot_be_worked_on_is_named(monkeypatch, machine, library, words):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "libc_ver", lambda: library)
    with pytest.raises(CannotJudge, match=words):
        processor.__wrapped__()


def test_a_system_with_no_proc_is_refused_before_a_control_run_can_be_kept(monkeypatch):
    monkeypatch.setattr("os.path.exists", lambda path: not str(path).startswith("/proc/"))
    with pytest.raises(CannotJudge, match="needs /proc"):
        processor.__wrapped__()


IN_A_CHILD = """== In a child
with process(1): cuInit(0); cuDevicePrimaryCtxRetain(own, 0); cuCtxSetCurrent(own); cuMemAlloc_v2(_, 64)
"""


def test_a_report_in_a_child_is_that_finding_and_explain_shows_its_start(tmp_path, cli):
    hook = instrumented(tmp_path, "-fsanitize=address", "-Wl,-z,undefs")
    cli(
        "run",
        "--hook",
        hook,
        "--driver=580",
        "--suite",
        *suite(tmp_path, IN_A_CHILD),
        env={"FAULT": "past-the-end"},
    )
    finding = "crashed.crash.asan-in-cuMemAlloc"
    assert [
        f.id for f in load_results(next(tmp_path.glob("*-runs/2*"))).findings if f.severity == "error"
    ] == [finding]
    shown = cli("explain", finding).stdout
    assert ("WRITE of size 1" in shown, "Shadow bytes" in shown) == (True, False)


def test_a_death_in_the_loader_has_the_loaders_words(run_hook, tmp_path):
    hook = instrumented(tmp_path, "-Wl,--no-as-needed", standin().folder / "libcuda.so.1")
    results = run_hook(hook, keyword="loader.no-driver")
    assert any("libcuda.so.1: cannot open shared object" in detail.actual for detail in results.details)


def test_a_scaffold_links_with_link_time_optimisation(tmp_path):
    assert_conforms(small_run(tmp_path, instrumented(tmp_path, "-O2", "-flto")))


def test_a_run_is_not_resumed_once_a_library_of_the_hook_has_changed(tmp_path):
    needed = tmp_path / "libneeded.so"
    compile_c(needed, "-shared", "-xc", "/dev/null")
    hook = instrumented(tmp_path, "-Wl,--no-as-needed", needed)
    small_run(tmp_path, hook)
    assert_conforms(small_run(tmp_path, hook, "--resume"))
    compile_c(needed, "-shared", "-g", "-xc", "/dev/null")
    assert_refused(small_run(tmp_path, hook, "--resume"), "libneeded.so has changed")


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not on PATH")
@pytest.mark.nightly
def test_clang_builds_all_that_a_run_needs(tmp_path):
    done = cuconform("run", "--driver=580", "--suite=calls", "--out", tmp_path / "out", env={"CC": "clang"})
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_scaffolded_hook_with_asan_starts_with_the_loader_left_alone(tmp_path, cli):
    if not can_sanitize(tmp_path, "gcc", "address"):
        pytest.skip("there is no gcc with the library for -fsanitize=address")
    hook = instrumented(tmp_path, "-fsanitize=address", "-Wl,-z,undefs", compiler="gcc")
    assert cli("exec", "--hook", hook, "--", "true").returncode == 0


def test_a_hook_whose_dlsym_asan_cannot_start_with_does_not_conform(tmp_path):
    if not can_sanitize(tmp_path, "gcc", "address"):
        pytest.skip("there is no gcc with the library for -fsanitize=address")
    checked = ("-fsanitize=address", "-Wl,-z,undefs", "-Dno_sanitize_address=unused")
    done = small_run(tmp_path, instrumented(tmp_path, *checked, compiler="gcc"))
    assert done.returncode == 1, done.stdout
    assert "no_sanitize_address" in done.errors[0]["fix"]


@pytest.mark.parametrize(
    ("name", "code", "distance"),
    [
        ("x86_64", "e8f0ffffff", -16),
        ("x86_64", "e9f0ffffff", None),
        ("aarch64", "04000094", 12),
        ("aarch64", "ffffff97", -8),
        ("aarch64", "04000014", None),
    ],
)
def test_each_processors_direct_call_is_read(name, code, distance):
    assert PROCESSORS[name].direct_call(bytes.fromhex(code)) == distance
