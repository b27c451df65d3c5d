"""Whether a hook does its job: limits on memory and time, devices, trouble, and random programs."""

import shlex

import pytest

from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.inputs.cases import load_suites
from cuconform.inputs.manifest import Manifest, load_manifest
from cuconform.judge.allow import Terms
from cuconform.judge.compute import Timeline, Worker, judge_share
from cuconform.render.html import render_html
from cuconform.render.subject import Subject
from cuconform.runner.fuzz import random_moves, shrunk
from faulty_code import assert_where
from small_hooks import manifest, needs_namespaces, unruly

ALLOCATE, LAUNCH = "cuMemAlloc_v2", "cuLaunchKernel"

# The cases to run, the only error that they find, and an entry point that it names.
OF_LIMITS = {
    "grants-little": ("quota.room", "diverged.out-of-memory", ALLOCATE),
    "mapped-uncounted": ("quota.lasting", "diverged.over-limit", "cuMemRelease"),
    "pool-keeps": ("quota.lasting", "diverged.over-limit", "cuMemPoolSetAttribute"),
    "one-count": ("devices.limits", "diverged.devices.limits", ALLOCATE),
    "same-numbers": ("devices.remapped", "diverged.devices.remapped-limits", "nvmlDeviceGetMemoryInfo"),
    "checks-then-adds": ("sharing.race", "diverged.sharing.race", ALLOCATE),
    "counts-alone": ("sharing.sum", "diverged.sharing.sum", ALLOCATE),
    "dead-still-count": ("sharing.leaving", "diverged.sharing.leaving", ALLOCATE),
    "exit-clears-all": ("sharing.staying", "diverged.sharing.staying", ALLOCATE),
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
    "descriptor-leak": ("world.leaks", "diverged.world.leaks", "cuMemGetInfo_v2"),
    "heap-leak": ("world.leaks", "diverged.world.leaks", None),
    "stray-unlock": ("world.locks", "diverged.world.locks", "cuMemFree_v2"),
    "mode-left-relaxed": ("world.thread", "diverged.world.thread", "cuMemFree_v2"),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[needs_namespaces] * (row[0] == "trouble.sur")) for n, row in OF_LIMITS.items()],
)
def test_a_hook_that_fails_at_its_job(name, run_hook):
    cases, wanted, entry = OF_LIMITS[name]
    results = run_hook(sample_hook("flawed", name), keyword=cases)
    (finding,) = (finding for finding in results.findings if finding.severity == "error")
    assert (finding.id, finding.flaky) == (wanted, False)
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
    assert "no memory or compute limit was tested" in cli("run", "--driver=580", "-k", "calls.context").stdout


def test_the_fixed_programs_are_those_of_their_seeds():
    moves = [case.options["moves"].split("; ") for case in load_suites(["fuzz"]) if case.options]
    assert moves == [random_moves(seed) for seed in (1, 2, 3, 4)]


def test_shrinking_keeps_only_what_is_needed():
    moves = [str(number) for number in range(30)]
    assert shrunk(moves, lambda kept: {"3", "17", "29"} <= set(kept)) == ["3", "17", "29"]


def test_fuzz_saves_a_short_case_that_fails_again(cli):
    done = cli("fuzz", "--hook", sample_hook("flawed", "counts-alone"), "--seed=1", "--seconds=0")
    first, *lines = done.stdout.splitlines()
    assert (done.returncode, first) == (1, "diverged.over-limit, from seed 1")
    assert 2 <= sum(" take " in line and "`" not in line for line in lines) <= 5
    command = shlex.split(lines[-2])[1:]
    assert cli(*command).returncode == 1
    command[2] = sample_hook("correct", "sharer")
    assert cli(*command).returncode == 0
