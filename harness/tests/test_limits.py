"""Whether a hook does its job: limits on memory and time, devices, trouble, and random programs."""

import pytest

from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import Manifest, load_manifest
from cuconform.judge.allow import Terms
from cuconform.judge.invariants.share import Timeline, Worker, judge_share
from cuconform.render.html import render_html
from cuconform.render.subject import Subject
from faulty_code import assert_where
from small_hooks import manifest, needs_namespaces, unruly

ALLOCATE, LAUNCH = "cuMemAlloc_v2", "cuLaunchKernel"
ESCAPE, OVER, LOST = "bypassed.quota-escape", "diverged.over-limit", "diverged.out-of-memory"

# The cases to run, the end of the id of an error that they find, and an entry point that it names.
OF_LIMITS = {
    "virtual-uncounted": ("quota.paths[resolver", ESCAPE, "cuMemCreate"),
    "nvml-whole-card": ("quota.nvml", "diverged.wrong-total-memory", "nvmlDeviceGetMemoryInfo"),
    "refusal-code": ("quota.paths[resolver", "diverged.refusal-code", "cuMemAllocAsync"),
    "async-leak": ("quota.churn", f"{LOST}.after-free", "cuMemFreeAsync"),
    "usage-wraps": ("quota.churn", "diverged.wrong-used-memory", "cuMemGetInfo_v2"),
    "never-adds-up": ("quota.free", OVER, ALLOCATE),
    "free-clears-count": ("quota.free", OVER, ALLOCATE),
    "failure-charged": ("quota.failures", f"{LOST}.after-failed-call", ALLOCATE),
    "limit-32-bits": ("quota.paths[resolver", ESCAPE, ALLOCATE),
    "free-never-falls": ("quota.free", "diverged.wrong-used-memory", "cuMemGetInfo_v2"),
    "nvml-v2-missed": ("quota.nvml", "diverged.wrong-total-memory", "nvmlDeviceGetMemoryInfo_v2"),
    "refusal-leaks": ("quota.free", "diverged.refusal-leaks", ALLOCATE),
    "pitch-uncounted": ("quota.sum", OVER, "cuMemAllocPitch_v2"),
    "per-thread-uncounted": ("quota.paths[resolver", ESCAPE, "cuMemAllocAsync_ptsz"),
    "array-leak": ("quota.sum", f"{LOST}.after-free", "cuArrayDestroy"),
    "context-leak": ("quota.context", f"{LOST}.after-context-end", "cuCtxDestroy_v2"),
    "total-whole-card": ("quota.total", "diverged.wrong-total-memory", "cuDeviceTotalMem_v2"),
    "lost-update": ("quota.threads", "concurrent-calls", ALLOCATE),
    "grants-little": ("quota.free", LOST, ALLOCATE),
    "mapped-uncounted": ("quota.lasting", f"{OVER}.after-free", "cuMemRelease"),
    "pool-keeps": ("quota.lasting", f"{OVER}.after-free", "cuMemFreeAsync"),
    "one-count": ("devices.limits", f"{LOST}.across-devices", ALLOCATE),
    "same-numbers": (
        "devices.remapped",
        "diverged.wrong-used-memory.renumbered-cards",
        "nvmlDeviceGetMemoryInfo",
    ),
    "checks-then-adds": ("sharing.race", f"{OVER}.concurrent-calls", ALLOCATE),
    "counts-alone": ("sharing.sum", f"{OVER}.across-processes", ALLOCATE),
    "dead-still-count": ("sharing.leaving", f"{LOST}.after-process-exit", ALLOCATE),
    "exit-clears-all": ("sharing.staying", f"{OVER}.after-process-exit", ALLOCATE),
    "dead-keeps-lock": ("sharing.death", "timed-out.hang.wait-in-cuMemAlloc", ALLOCATE),
    "watcher-keeps-lock": (
        "sharing.death",
        "timed-out.hang.wait-in-cuDevicePrimaryCtxRetain",
        "cuDevicePrimaryCtxRetain",
    ),
    "never-paces": ("compute.share", "bypassed.compute-escape", LAUNCH),
    "child-unpaced": ("compute.share", "bypassed.compute-escape.forked", LAUNCH),
    "graphs-unpaced": ("compute.share", "bypassed.compute-escape", "cuGraphLaunch"),
    "starves": ("compute.share", "diverged.starved", LAUNCH),
    "drops-limit": ("trouble.own", "bypassed.limit-dropped", "cuCtxGetDevice"),
    "asks-for-ever": ("trouble.own", "timed-out.unprepared-hang.wait-in-cuMemFree", "cuCtxGetDevice"),
    "state-file-unchecked": ("trouble.sur", "crashed.unprepared-crash.null-in-cuMemAlloc", ALLOCATE),
    "pretends": ("trouble.sur", "diverged.false-success", None),
    "descriptor-leak": ("world.leaks", "diverged.resource-leak", "cuMemGetInfo_v2"),
    "heap-leak": ("world.leaks", "diverged.resource-leak", None),
    "stray-unlock": ("world.locks", "diverged.lock-released-twice", "cuMemFree_v2"),
    "mode-left-relaxed": ("world.thread", "diverged.thread-state-changed", "cuMemFree_v2"),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[needs_namespaces] * (row[0] == "trouble.sur")) for n, row in OF_LIMITS.items()],
)
def test_a_hook_that_fails_at_its_job(name, run_hook):
    cases, wanted, entry = OF_LIMITS[name]
    results = run_hook(sample_hook("flawed", name), keyword=cases)
    finding = next(finding for finding in results.findings if finding.id.endswith(wanted))
    assert (finding.severity, finding.flaky and name != "lost-update") == ("error", False)
    assert entry is None or entry in finding.entries
    assert_where(name, [finding])


def test_the_report_draws_each_share(run_hook, tmp_path):
    page = render_html(
        Subject([(tmp_path, run_hook(sample_hook("correct", "sharer"), keyword="compute.share"))])
    )
    assert (page.count("<polygon points="), page.count('y1="70.0"')) == (22, 22)


@pytest.mark.parametrize(
    "share, late, cause",
    [
        (30, 0, ""),
        (39, 1, ""),
        (41, 1, "compute-escape"),
        (14, 0, "starved"),
        (14, 1, "machine-busy"),
        (99, 6, "machine-busy"),
    ],
)
def test_a_share_and_how_late_sleepers_were(share, late, cause, tmp_path):
    timeline = Timeline([Worker(1, list(range(0, 10**9, 10**8)))], share * 10**6, late * 10**6)
    verdict, detail = judge_share(timeline, 30, LAUNCH, False, Terms(Manifest(tmp_path, "", ()), None))
    assert (detail.cause if detail else "") == cause
    assert (verdict == "inconclusive") == (cause == "machine-busy")


def test_each_device_can_have_another_limit(run_hook, tmp_path):
    library = sample_hook("correct", "quota").with_name("libhook.so")
    for granted, status in ((f"{2 << 30},{1 << 30}", 0), (str(2 << 30), 1)):
        hook = manifest(
            tmp_path, library, environment={"HOOK_MEMORY_LIMIT": granted}, memory_limit=["2g", "1g"]
        )
        assert run_hook(hook, keyword="devices.limits").status == status


@pytest.mark.parametrize(
    "line, cause",
    [
        ("compute_limit: 0.3", "not a share from 1% to 100%"),
        ("compute_limit: 130%", "not a share from 1% to 100%"),
        ("compute_limit: fast", "not a share such as 30%"),
        ("memory_scope: pod", "'pod' is not allowed"),
        ("memory_scope: group", "there is none"),
        ("memory_limit: [2g, lots]", "not a size such as 2GiB"),
        ("daemon: [{command: sh}]", "'ready' is a required"),
    ],
)
def test_a_bad_limit_names_its_line(tmp_path, line, cause):
    (tmp_path / "hook.yaml").write_text(f"library: hook.yaml\n{line}\n")
    with pytest.raises(CannotJudge, match=f"hook.yaml:2: .*{cause}"):
        load_manifest(tmp_path / "hook.yaml")


@needs_namespaces
def test_daemons_start_in_their_order(cli, tmp_path):
    first = {"command": ["sh", "-c", "sleep 0.1; touch one; sleep 60"], "ready": {"file": "one"}}
    second = {"command": ["sh", "-c", "cp one two; sleep 60"], "ready": {"file": "two"}}
    hook = manifest(tmp_path, unruly(), daemon=[first, second], environment={"THERE": "${scratch}"})
    assert cli("exec", "--hook", hook, "--", "sh", "-c", "ls $THERE").stdout == "one\ntwo\n"


def test_a_hook_with_no_limit_is_told_so(cli):
    assert (
        "not tested: the manifest has no `memory_limit`"
        in cli("run", "--driver=580", "-k", "calls.context").stdout
    )
