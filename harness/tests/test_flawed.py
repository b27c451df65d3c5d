"""Each flawed hook gets the finding for its fault, and no other."""

import ctypes

import pytest

from cuconform.api.names import family_of
from cuconform.build.samples import gpu_samples, sample_hook, sample_names, sample_suites
from faulty_code import UNLOCATED, WITHOUT_FUNCTION, assert_where
from test_limits import OF_LIMITS

ARGUMENT, WRONG_VERSION = "diverged.argument-changed", "wrong-entry.wrong-version"

# The finding's id, and its entries. With ... it has more than these.
EXPECTED = {
    "resolver-v2-unhooked": ("bypassed.resolver-unhooked", "cuGetProcAddress_v2", "cuMemAlloc_v2", ...),
    "resolver-self": ("bypassed.resolver-self", "cuGetProcAddress", "cuGetProcAddress_v2", ...),
    "resolver-missed": ("bypassed.resolver-missed", "cuMemAlloc", "cuMemAlloc_v2"),
    "dlsym-missed": ("bypassed.dlsym-missed", "cuMemAllocPitch_v2", "dlsym"),
    "not-exported": ("bypassed.not-exported", "cuMemFree_v2"),
    "per-thread-missed": ("bypassed.per-thread-missed", "cuLaunchKernel_ptsz", "cuMemcpyHtoD_v2_ptds"),
    "launch-paths-missed": ("bypassed.claim-untouched", "cuGraphLaunch", "cuLaunchKernelEx", ...),
    "nothing": ("bypassed.nothing",),
    "legacy-form": (WRONG_VERSION, "cuMemAllocPitch_v2"),
    "highest-suffix": (WRONG_VERSION, "cuMemAlloc"),
    "version-ignored": (WRONG_VERSION, "cuCtxGetDevice_v2"),
    "resolvers-mixed-up": (WRONG_VERSION, "cuGetProcAddress_v2"),
    "flag-ignored": ("wrong-entry.flag-ignored", "cuLaunchKernel_ptsz"),
    "stream-lost": ("wrong-entry.stream-lost", "cuLaunchKernel_ptsz"),
    "failure-status": ("diverged.resolver-status", "cuGetProcAddress_v2", "cuMemAlloc", "cuMemAlloc_v2"),
    "offers-absent": ("diverged.offers-absent", "cuGetProcAddress_v2"),
    "size-truncated": (ARGUMENT, "cuMemAlloc_v2"),
    "argument-dropped": (ARGUMENT, "cuLaunchKernel"),
    "registers-swapped": (ARGUMENT, "cuLaunchCooperativeKernel"),
    "stack-swapped": (ARGUMENT, "cuLaunchKernel"),
    "by-value-cut": (ARGUMENT, "cuIpcOpenMemHandle_v2"),
    "field-swapped": (ARGUMENT, "cuLaunchKernelEx"),
    "parameter-bytes": (ARGUMENT, "cuLaunchKernel"),
    "extra-dropped": (ARGUMENT, "cuLaunchKernel"),
    "attributes-dropped": (ARGUMENT, "cuLaunchKernelEx"),
    "few-parameters": (ARGUMENT, "cuLaunchKernel"),
    "managed-truncated": (ARGUMENT, "cuMemAlloc_v2"),
    "node-parameters": (ARGUMENT, "cuGraphAddKernelNode"),
    "runtime-truncated": (ARGUMENT, "cudaMalloc"),
    "output-changed": ("diverged.output-changed", "cuMemAllocPitch_v2"),
    "overrun": ("diverged.overrun", "cuMemAllocPitch"),
    "error-hidden": ("diverged.error-hidden", "cuMemcpyHtoD_v2"),
    "repeated": ("diverged.repeated", "cuLaunchKernel"),
    "swallowed": ("diverged.swallowed", "cuLaunchKernelEx"),
    "setting-swallowed": ("diverged.swallowed", "cuCtxSetLimit"),
    "copy-returns-early": ("diverged.output-changed", "cuMemcpyDtoH_v2"),
    "substitute-fails": ("diverged.error-hidden", "cuMemcpyDtoD_v2"),
    "tail-lost": ("diverged.pieces", "cuMemcpyHtoD_v2", ...),
    "queue-overtaken": ("diverged.overtaken", "cuMemsetD8Async", "cuMemcpyDtoH_v2", ...),
    "queue-loses-calls": ("diverged.swallowed", "cuMemsetD8Async"),
    "queue-writes-late": ("diverged.output-late", "cuMemAllocAsync"),
    "no-context-crash": ("crashed.crash.null-in-cuMemAlloc", "cuMemAlloc_v2"),
    "host-location-crash": ("crashed.crash.null-in-cuMemCreate", "cuMemCreate"),
    "null-output": ("crashed.crash.null-in-cuMemGetInfo", "cuMemGetInfo_v2"),
    "untracked-free": ("diverged.free-refused", "cuMemFree_v2"),
    "synchronises": ("diverged.capture-spoilt", "cuLaunchKernel"),
    "crash": ("crashed.crash.abort-in-cuMemAllocPitch", "cuMemAllocPitch_v2"),
    "context-switched": ("diverged.current-context-changed", "cuCtxGetCurrent"),
    "small-bucket": ("timed-out.hang.wait-in-cuLaunchKernel", "cuLaunchKernel"),
    "hang": ("timed-out.hang.lock-in-cuMemcpyHtoD", "cuMemcpyHtoD_v2"),
    "flaky": ("diverged.result-changed", "cuMemAllocPitch_v2"),
    "next-only-once": ("diverged.lookup-not-repeatable", "dlsym"),
    "hook-is-caller": ("diverged.lookup-from-wrong-library", "dlsym"),
    "cu-names-global": ("diverged.lookup-ignores-handle", "dlsym"),
    "hangs-when-stacked": ("timed-out.hang.wait-in-hook_route_dlsym", "dlsym"),
    "private-import": ("crashed.private-import", "__libc_dlsym", "dlsym"),
    "dies-at-start": ("crashed.crash.abort-in-start",),
    "needs-driver": ("crashed.needs-a-driver", "dlopen"),
    "child-closes-session": ("diverged.refused", "cuLaunchKernel"),
    "already-started": ("diverged.refused", "cuMemAlloc_v2"),
    "aborts-at-exit": ("crashed.crash.abort-in-cuMemFree", "cuMemFree_v2"),
    "export-missing": ("diverged.export-missing", "cuCtxSynchronize"),
}

# The warnings of the correct hooks that some are built on. The generated hook has none.
INHERITED = {
    "managed-truncated": ["diverged.memory-not-shareable"],
    **dict.fromkeys(
        (n for n in EXPECTED if n.startswith("queue")),
        frozenset({"bypassed.rtld-next", "diverged.export-visible"}),
    ),
    "tail-lost": {"bypassed.legacy-missed", "bypassed.rtld-next", "unclaimed.sibling"},
    "export-missing": {"diverged.export-visible"},
    "runtime-truncated": {"bypassed.static-runtime", "unclaimed.sibling"},
}
SWEPT = ["cuGetProcAddress", "cuLaunchKernel", "cuMemAlloc", "cuMemcpyHtoD"]


def test_every_flawed_hook_has_an_expectation():
    assert sorted(EXPECTED | OF_LIMITS) == sorted(sample_names("flawed"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_flawed_hook_gets_its_own_finding_and_no_other(name, run_hook, monkeypatch, tmp_path):
    if name == "private-import" and hasattr(ctypes.CDLL(None), "__libc_dlsym"):
        pytest.skip("this glibc still has that function")
    monkeypatch.setenv("HOOK_ONCE", str(tmp_path / "failed"))
    wanted, *entries = EXPECTED[name]
    named = {entry for entry in entries if entry is not ...}
    hook, drivers = sample_hook("flawed", name), ["470" if name == "offers-absent" else "580"]
    suites = sorted({"calls", *sample_suites("flawed", name)} - {"sweep"})
    swept = [*SWEPT, *(family_of(entry) for entry in named if entry.startswith("cu"))]

    findings = [
        *run_hook(hook, drivers, suites=suites, toolkits=["13.0"], keyword="not static").findings,
        *run_hook(hook, drivers, entries=swept).findings,
    ]

    own = [finding for finding in findings if finding.id == wanted]
    others = {(f.id, f.severity) for f in findings if f.id != wanted}
    assert {(f.kind, f.severity) for f in own} == {(wanted.partition(".")[0], "error")}
    # Just under two pieces, only one is sent, and that looks like a smaller size.
    others -= {("diverged.argument-changed", "error")} if name == "tail-lost" else set()
    assert others <= {(warning, "warning") for warning in INHERITED.get(name, ())}
    found = {entry for finding in own for entry in finding.entries}
    assert found > named if ... in entries else found == named
    assert any(finding.flaky for finding in own) == (name == "flaky")
    assert_where(name, own)


def test_the_first_place_is_the_faulty_function_for_85_percent():
    names = set(sample_names("flawed")) - WITHOUT_FUNCTION
    assert names > UNLOCATED
    assert len(UNLOCATED) <= 0.15 * len(names)


def test_the_pitch_puzzle_is_a_bypass_on_runtime_10_alone(run_hook):
    results = run_hook(
        sample_hook("flawed", "dlsym-missed"), toolkits=["10.0", "12.9"], keyword="memory.pitch["
    )
    (finding,) = results.findings
    assert (finding.kind, finding.toolkits, finding.routes) == ("bypassed", ["10.0"], ["dlsym"])
    assert "dlsym bypasses the hook for cuMemAllocPitch_v2" in finding.summary
    assert "cuMemAllocPitch_v2" in finding.summary
    assert "Interpose dlsym" in finding.fix


def test_a_fault_that_one_case_shows_gets_that_cases_fix(run_hook):
    (finding,) = run_hook(sample_hook("flawed", "already-started"), suites=["lifecycle", "calls"]).findings
    assert "pthread_atfork" in finding.fix


@pytest.mark.parametrize(
    ("name", "finding"), [("stack-swapped", ARGUMENT), ("dies-at-start", "crashed.crash.abort-in-start")]
)
def test_a_general_fault_is_not_blamed_on_the_loaders_cases(name, finding, run_hook):
    results = run_hook(sample_hook("flawed", name), suites=["loader"])
    assert [found.id for found in results.findings] == [finding]


def test_no_hook_that_hangs_goes_to_a_gpu():
    safe = {name: suites for name, _, suites, _ in gpu_samples()}
    assert safe["flawed/dlsym-missed"] == ["memory"]
    findings = {name: row[0] for name, row in EXPECTED.items()} | {n: row[1] for n, row in OF_LIMITS.items()}
    assert not any(findings[name[7:]].startswith("timed-out") for name in safe if name.startswith("flawed/"))
    assert not any("sweep" in suites for suites in safe.values())


def outcomes(results, case):
    (cell,) = (cell for cell in results.cells if cell.case == case)
    return {check.step: check.verdict for check in cell.checks if not check.subject}


def test_a_replayed_step_fails_where_the_program_would_have_stopped(run_hook):
    """As on a GPU: the launch that goes to the wrong stream works, but not in a capture."""
    results = run_hook(sample_hook("flawed", "flag-ignored"), keyword="launch.runtime[12.9-static-per-thread")
    steps = outcomes(results, "launch.runtime")
    assert (steps["chevrons"], steps["captured"]) == ("pass", "wrong-entry")


def test_a_doubled_launch_shows_in_the_programs_data_on_the_stand_in(run_hook):
    (cell,) = run_hook(sample_hook("flawed", "repeated"), keyword="launch.paths[resolver").cells
    wrong = {check.step for check in cell.checks if check.route == "answers" and check.verdict == "diverged"}
    assert ("extra" in wrong, "cooperative" in wrong) == (True, False)


@pytest.mark.parametrize(
    ("name", "case", "said"),
    [
        ("extra-dropped", "launch.paths", "extra is the parameters"),
        ("nvml-v2-missed", "quota.nvml", "the total memory is 2,048 MiB nvmlDeviceGetMemoryInfo_v2 gives"),
        ("hook-is-caller", "loader.caller", "in a library opened with RTLD_LOCAL finds its own function"),
    ],
)
def test_a_failed_check_says_what_was_wrong_in_words(name, case, said, run_hook):
    cells = run_hook(sample_hook("flawed", name), keyword=f"{case}[resolver").cells
    details = [check.detail for cell in cells for check in cell.checks if check.detail]
    assert any(said in f"{detail.expected} {detail.actual}" for detail in details)
