"""The node's simulated clock, and what it lets a run find."""

import os
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached, digest
from cuconform.execute.process import Job, execute
from cuconform.files import SHIM, SUITES
from cuconform.render.extent import extent_of
from cuconform.runner import compute
from small_hooks import HOOKS, manifest, needs_namespaces
from user_programs import build, standin

WRAPS = ("microseconds-wrap", "milliseconds-wrap", "seconds-wrap")
OF_TIME = ("own-stream", "minutes", "after-rest", "calendar-back", "calendar-on", *WRAPS)
DAEMON = {"ready": {"output": "ready"}}


def hook_of(family, source, *flags, with_thread=False):
    def make(folder):
        write_hook(folder, [family, "cuCtxSynchronize"])
        more = []
        if with_thread:
            subprocess.run(["c++", "-c", "-fPIC", "-o", folder / "cpp.o", HOOKS / "tickets.cpp"], check=True)
            more = [folder / "cpp.o", "-lstdc++"]
        sources = [HOOKS / source, *folder.glob("*.c")]
        compile_c(folder / "libhook.so", *HOOK_FLAGS, *flags, f"-I{folder}", *sources, *more, "-ldl")

    key = digest(
        sources_key(SHIM / "reference"), HOOKS / source, HOOKS / "tickets.cpp", *flags, str(with_thread)
    )
    return cached("test-hook", key, make) / "libhook.so"


def errors(results):
    return [finding.id for finding in results.findings if finding.severity == "error"]


@pytest.fixture
def paced(run_hook, tmp_path):
    """Runs some steps of `compute.share` under a hook that promises 30%."""

    def run(steps, library=None, environment=None, **keys):
        case = yaml.safe_load((SUITES / "compute.yaml").read_text())["cases"][0]
        for key in ("steps", "starts"):
            case[key] = {name: value for name, value in case[key].items() if name in steps}
        (tmp_path / "few.yaml").write_text(yaml.safe_dump({"cases": [case]}, sort_keys=False))
        library = library or hook_of("cuLaunchKernel", "paced.c")
        hook = manifest(tmp_path, library, compute_limit="30%", environment=environment or {}, **keys)
        return run_hook(hook, suites=[str(tmp_path / "few.yaml")])

    return run


@pytest.fixture
def stuck(run_hook, tmp_path):
    def run(mood, **keys):
        hook = manifest(tmp_path, hook_of("cuMemAlloc", "stuck.c"), environment={"MOOD": mood}, **keys)
        results = run_hook(hook, suites=[str(HOOKS / "copy.yaml")])
        return next(check for check in results.cells[0].checks if check.finding == errors(results)[0])

    return run


def test_every_way_of_waiting_takes_its_time_on_the_one_clock(cli, tmp_path):
    done = cli("exec", "--simulated-clock", "--", build(tmp_path, "waits"), timeout=120)
    took = dict(line.split() for line in done.stdout.splitlines())
    assert (done.returncode, len(took)) == (0, 17), done.stderr
    assert took == dict.fromkeys(took, "3600")


def test_threads_and_processes_that_live_for_a_moment_are_never_taken_for_a_deadlock(tmp_path):
    """There are enough of them to use up 32,768 ids, which then start again from the lowest."""
    job = Job([build(tmp_path, "brief", "-pthread"), "700"], standin(), stall=60)
    with ThreadPoolExecutor(4) as pool:
        assert {outcome.ending for outcome in pool.map(execute, [job] * 12)} == {("exit", 0)}


@pytest.mark.parametrize(
    ("seconds", "processes", "stall", "ending"),
    [(10, 2, 0, "exit"), (40, 2, 0, "stalled"), (10, 1, 0, "stalled"), (10, 2, 5, "stalled")],
)
def test_a_process_beside_another_may_wait_for_its_turn(tmp_path, seconds, processes, stall, ending):
    job = Job([build(tmp_path, "turns"), str(seconds), str(processes)], standin(), stall=stall)
    assert execute(job).ending.kind == ending


def test_exec_has_the_real_clock_unless_it_is_asked(cli, tmp_path):
    program = build(tmp_path, "waits")
    assert cli("exec", "--uptime=77", "--calendar=5000", "--", program, "now").stdout == "77 5000\n"
    assert "libcuconform_clock" not in cli("exec", "--", "env").stdout
    refused = cli("exec", "--simulated-clock", "--node=shared", "--", "true")
    assert (refused.returncode, "cannot share a simulated clock" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("mood", "found"),
    [
        ("", []),
        ("tires", ["bypassed.compute-escape.minutes"]),
        ("saves-up", ["bypassed.compute-escape.after-rest"]),
        ("by-calendar", ["timed-out.hang.wait-in-pay_alone"]),
        ("short-milliseconds", ["timed-out.hang.wait-in-pay_alone"]),
    ],
)
def test_a_fault_that_takes_time_to_show(paced, mood, found):
    results = paced(OF_TIME, hook_of("cuLaunchKernel", "paced.c", "-O0"), {"MOOD": mood})
    assert (errors(results), results.status) == (found, len(found))


def test_a_limiter_that_spins_on_the_clock_gets_on(paced):
    assert paced(["own-stream"], environment={"MOOD": "spins"}).status == 0


@pytest.mark.parametrize(("share", "found"), [(30, []), (60, ["bypassed.compute-escape.own-stream"])])
class TestWhoeverKeepsTheTime:
    @pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
    def test_a_cpp_thread_that_waits_on_a_condition(self, paced, share, found):
        results = paced(
            ["own-stream"], hook_of("cuLaunchKernel", "paced.c", with_thread=True), {"SHARE": share}
        )
        assert (errors(results), results.status, "real clock" in extent_of(results)) == (
            found,
            len(found),
            False,
        )

    @needs_namespaces
    def test_a_daemon_in_python(self, paced, share, found):
        daemon = DAEMON | {"command": [sys.executable, "-B", str(HOOKS / "pacer.py")]}
        results = paced(["own-stream"], None, {"SHARE": share, "SOCKET": "${scratch}/socket"}, daemon=daemon)
        assert (errors(results), results.status, "real clock" in extent_of(results)) == (
            found,
            len(found),
            False,
        )

    @needs_namespaces
    @pytest.mark.skipif(not shutil.which("go"), reason="there is no Go compiler")
    def test_a_daemon_in_go_gets_the_real_clock(self, paced, tmp_path, monkeypatch, share, found):
        monkeypatch.setattr(compute, "_SECONDS", (1, 1))
        static = {**os.environ, "CGO_ENABLED": "0"}
        subprocess.run(["go", "build", "-o", tmp_path / "pacer", HOOKS / "pacer.go"], check=True, env=static)
        daemon = DAEMON | {"command": str(tmp_path / "pacer")}
        results = paced(["own-stream"], None, {"SHARE": share, "SOCKET": "${scratch}/socket"}, daemon=daemon)
        assert "on the real clock (pacer " in extent_of(results)
        assert errors(results) == found or [f.id for f in results.findings] == ["inconclusive.machine-busy"]


def test_a_share_on_the_real_clock(paced, monkeypatch):
    monkeypatch.setattr(compute, "_SECONDS", (1, 1))
    results = paced(["own-stream", "after-rest"], clock="real")
    assert not errors(results)
    assert "on the real clock (the manifest asks for it)" in extent_of(results)
    share, rest = (check for check in results.cells[0].checks if check.step in ("own-stream", "after-rest"))
    assert (share.verdict in ("pass", "inconclusive"), rest.verdict) == (True, "unsupported")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the hook reads x86's counter")
def test_a_hook_that_reads_the_time_counter_gets_the_real_clock(run_hook, tmp_path):
    results = run_hook(hook_of("cuLaunchKernel", "paced.c", "-DCOUNTER"), suites=[str(HOOKS / "copy.yaml")])
    assert "on the real clock (libhook.so reads the processor's time counter)" in extent_of(results)


@needs_namespaces
def test_a_daemon_without_the_clock_gets_the_real_one(run_hook, tmp_path):
    daemon = DAEMON | {"command": ["env", "-i", "sh", "-c", "echo ready; sleep 100"]}
    hook = manifest(tmp_path, hook_of("cuMemAlloc", "stuck.c"), environment={"MOOD": "none"}, daemon=daemon)
    results = run_hook(hook, suites=[str(HOOKS / "copy.yaml")])
    assert (results.status, "the time without the C library" in extent_of(results)) == (0, True)


def test_a_deadlock_is_known_without_its_time_limit_and_says_who_waits_for_whom(stuck):
    check = stuck("deadlock", timeout=3000)
    assert check.finding == "timed-out.hang.lock-in-cuMemAlloc"
    assert "held by the hook's thread, in which write_journal" in check.detail.actual


def test_an_unset_variable_fails_the_same_way_each_time(stuck):
    check = stuck("unset")
    assert (check, check.detail.attempts) == (stuck("unset"), ())
    assert str(0x5A5A5A5A5A5A5A5A + 64) in check.detail.actual


ALLOCATES = """
import ctypes as c, mmap, sys
cuda, context, memory, kept = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_uint64(), []
cuda.cuInit(0), cuda.cuCtxCreate_v2(c.byref(context), 0, 0)
for size in (4, 8, 4, 2, 8):
    print(cuda.cuMemAlloc_v2(c.byref(memory), c.c_size_t(size << 20)), memory.value)
    size == 8 or cuda.cuMemFree_v2(memory)
    kept += [mmap.mmap(-1, 3 << 20) for _ in sys.argv[1:]]
"""


def test_a_devices_addresses_do_not_depend_on_what_else_the_process_maps(cli):
    plain, mapping = (
        cli("exec", "--", sys.executable, "-c", ALLOCATES, *more).stdout for more in ([], ["maps"])
    )
    assert (plain, plain.count("\n"), len(set(plain.splitlines()))) == (mapping, 5, 2)
