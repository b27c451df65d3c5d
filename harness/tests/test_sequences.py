"""Faults that only a sequence of calls shows: stale caches, careless pools, skipped repeats and shared buffers."""

import pytest

from cuconform.build.samples import sample_hook
from small_hooks import built, manifest, with_moods

POOLS = ["cuEventCreate", "cuEventDestroy", "cuStreamCreateWithPriority", "cuStreamDestroy", "host-memory"]
ANSWERED = [*POOLS, "cuIpcOpenMemHandle", "cuModuleGetFunction", "cuStreamWaitEvent"]
ALLOW = [{"family": name, "answers": True} for name in ANSWERED]
FAULTS = [
    ("kernel-attribute", "calls.remembered", "diverged.output-changed", "cuFuncGetAttribute"),
    ("cache-setting", "calls.remembered", "diverged.output-changed", "cuCtxGetCacheConfig"),
    ("pool-attribute", "calls.remembered", "diverged.stale-answer", "cuMemPoolGetAttribute"),
    ("current-context", "calls.remembered", "diverged.stale-answer", "cuCtxGetCurrent"),
    ("device-attribute", "devices.work", "diverged.output-changed", "cuDeviceGetAttribute"),
    ("total", "devices.work", "diverged.output-changed", "cuMemGetInfo_v2"),
    ("events", "calls.recycled", "diverged.state-differs", "cuEventElapsedTime"),
    ("streams", "calls.recycled", "diverged.recycled-object-differs", "cuStreamCreateWithPriority"),
    ("pinned", "calls.recycled", "diverged.recycled-object-differs", "cuMemHostAlloc"),
    ("modules", "calls.recycled", "diverged.refused", "cuModuleGetFunction"),
    ("opened", "calls.shared", "diverged.state-differs", "cuMemcpyDtoH_v2"),
    ("staging", "calls.order", "diverged.work-out-of-order", "cuMemcpyHtoDAsync_v2"),
    ("graph-events", "world.leaks", "diverged.resource-leak", None),
    ("free", "calls.remembered", "diverged.output-changed", "cuMemGetInfo_v2"),
    ("record-again", "calls.repeated", "diverged.swallowed", "cuEventRecord"),
    ("wait-again", "calls.repeated", "diverged.repeated-call-skipped", "cuStreamWaitEvent"),
    ("copy-again", "calls.repeated", "diverged.swallowed", "cuMemcpyHtoD_v2"),
    ("update-again", "calls.repeated", "diverged.swallowed", "cuGraphExecKernelNodeSetParams_v2"),
    ("trim-again", "calls.idioms", "diverged.swallowed", "cuMemPoolTrimTo"),
    ("one-id", "calls.idioms", "diverged.answer-differs", "cuStreamGetId"),
    ("inner-pointer", "calls.idioms", "diverged.answer-differs", "cuMemHostGetDevicePointer_v2"),
    ("one-page", "calls.idioms", "diverged.argument-changed", "cuMemUnmap"),
    ("one-slot", "calls.callbacks", "diverged.callback-wrong", "cuLaunchHostFunc"),
    ("callback-once", "calls.callbacks", "diverged.callback-wrong", "cuLaunchHostFunc"),
    ("fill-by-thread", "calls.own-stream", "diverged.work-out-of-order", "cuMemsetD8_v2_ptds"),
    ("short-attribute", "launch.details", "diverged.argument-changed", "cuLaunchKernelEx"),
    ("first-access", "devices.work", "diverged.argument-changed", "cuMemSetAccess"),
    ("resets-first", "devices.work", "diverged.state-differs", "cuMemcpyDtoH_v2"),
    ("free-waits", "launch.details", "diverged.capture-spoilt", "cuMemFreeAsync"),
]


@pytest.fixture
def run_mood(run_hook, tmp_path):
    def run(mood, cases, allow=ALLOW):
        hook = manifest(tmp_path, with_moods("forgetful"), environment={"MOOD": mood}, allow=allow)
        return run_hook(hook, keyword=" or ".join(f"({case}[ and not linked)" for case in cases))

    return run


@pytest.mark.parametrize(("mood", "case", "finding", "entry"), FAULTS)
def test_a_fault_is_an_error_and_the_only_finding(run_mood, mood, case, finding, entry):
    (only,) = run_mood(mood, [case]).findings
    assert (only.id, only.severity) == (finding, "error")
    assert entry is None or entry in only.entries


def test_with_no_fault_it_conforms(run_mood):
    results = run_mood("", {case for _, case, _, _ in FAULTS})
    assert (results.status, results.findings) == (0, [])


def test_a_list_that_is_cut_short_is_an_error_that_no_line_is_offered_for(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("forgetful"), environment={"MOOD": "few-attributes"})
    (only,) = run_hook(hook, entries=["cuLaunchKernelEx"]).findings
    assert only.id == "diverged.argument-changed" and "argument: config" not in only.fix


def test_an_allowed_allocator_may_have_no_ipc_handle(run_mood):
    allow = [{"family": "cuMemAlloc", "becomes": "cuMemAllocManaged"}]
    assert run_mood("managed", ["calls.shared", "calls.shareable"], allow).status == 0


HASTY = [
    ("upload-buffer", "calls.overlap", "diverged.threads-share-a-buffer", "cuMemcpyHtoD_v2"),
    ("download-buffer", "calls.overlap", "diverged.threads-share-a-buffer", "cuMemcpyDtoH_v2"),
    ("one-struct", "calls.overlap", "diverged.threads-share-a-buffer", "cuMemcpy2D_v2"),
    ("closes", "calls.descriptors", "diverged.descriptor-closed", "cuMemImportFromShareableHandle"),
    ("frees-image", "calls.preserved", "diverged.image-freed-early", "cuLibraryLoadData"),
    ("handle-as-text", "calls.shared-pair", "diverged.argument-changed", "cuIpcOpenMemHandle_v2"),
    ("no-writer", "lifecycle.worker", "timed-out.hang.lock-in-cuLaunchKernel", "cuLaunchKernel"),
    ("underflow", "calls.oversubscribed", "diverged.output-changed", "cuMemGetInfo_v2"),
    ("outlives-module", "calls.recycled", "diverged.refused", "cuModuleGetFunction"),
    ("stays-complete", "calls.polled", "diverged.repeated-call-skipped", "cuEventQuery"),
    ("small-bucket", "launch.huge", "timed-out.hang.wait-in-cuLaunchKernel", "cuLaunchKernel"),
    ("asks-pool", "launch.capture", "diverged.capture-spoilt", "cuLaunchKernel"),
    ("interrupted", "world.signals", "diverged.refused", "cuLaunchKernel"),
    ("asks-stream", "launch.capture", "diverged.capture-spoilt", "cuLaunchKernel"),
]
HASTY_ALLOW = [
    {"family": "cuLibraryLoadData", "argument": "numLibraryOptions"},
    {"family": "cuMemAlloc", "becomes": "cuMemAllocManaged"},
    {"family": "cuMemGetInfo", "output": "free"},
]


@pytest.fixture
def run_hasty(run_hook, tmp_path):
    def run(mood, case, **more):
        more |= {"environment": {"MOOD": mood}, "allow": HASTY_ALLOW, "timeout": 1}
        hook = manifest(tmp_path, with_moods("hasty"), **more)
        return run_hook(hook, keyword=f"{case}[ and not linked")

    return run


@pytest.mark.parametrize(("mood", "case", "finding", "entry"), HASTY)
def test_a_fault_that_needs_company_or_time_is_found(run_hasty, mood, case, finding, entry):
    (only,) = run_hasty(mood, case).findings
    assert (only.id, only.severity, entry in only.entries) == (finding, "error", True)


@pytest.mark.parametrize(
    ("mood", "case"),
    [
        ("locked-buffer", "calls.overlap"),
        ("drops-promise", "calls.preserved"),
        ("oversubscribes", "calls.oversubscribed"),
        ("", "world.signals"),
    ],
)
def test_a_careful_twin_conforms(run_hasty, mood, case):
    results = run_hasty(mood, case)
    assert (results.status, results.findings) == (0, [])


def test_a_table_that_fills_up_loses_memory(run_hasty):
    (cell,) = run_hasty("table", "quota.lasting", memory_limit="1GiB").cells
    failed = {check.finding for check in cell.checks if check.step == "beside-thousands"}
    assert failed - {""} == {"diverged.out-of-memory.after-free"}


def test_a_limit_that_is_lost_on_a_renumbered_card_is_an_escape(run_hasty):
    findings = run_hasty("first-card", "devices.one-visible", memory_limit="1GiB").findings
    assert [finding.id for finding in findings] == ["bypassed.quota-escape", "diverged.wrong-total-memory"]


def test_an_allocation_that_passes_the_hook_by_is_no_escape_from_its_count(run_hook, tmp_path):
    hook = manifest(tmp_path, sample_hook("flawed", "resolver-self"), memory_limit="1GiB")
    findings = run_hook(hook, keyword="devices.one-visible").findings
    errors = {each.id: each.entries for each in findings if each.severity == "error"}
    assert list(errors) == ["bypassed.resolver-self", "diverged.wrong-total-memory"]
    assert errors["diverged.wrong-total-memory"] == ["nvmlDeviceGetMemoryInfo"]  # which it does not wrap


@pytest.mark.parametrize(
    ("flags", "case", "finding"),
    [
        ((), "sweep.runtime", "diverged.error-hidden"),
        (("-DBY_SUBSTRING",), "loader.namesake", "diverged.wrong-library-opened"),
        (("-DLOSES_COUNT",), "calls.lists", "diverged.wrong-process-list"),
    ],
)
def test_meddling_with_the_runtime_or_nvml_is_an_error(run_hook, flags, case, finding):
    findings = run_hook(built("meddler", "-shared", "-ldl", *flags), keyword=case).findings
    assert (finding, "error") in {(each.id, each.severity) for each in findings}


def test_a_call_is_not_held_to_a_control_call_with_other_numbers(cli, tmp_path):
    (tmp_path / "sizes.c").write_text("""#include "probe_driver.h"
static void ask(void)
{
    CUcontext context;
    OK(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context));
    cuMemAlloc_v2(&(CUdeviceptr){0}, *probe_option("hooked") ? 0 : 64);
}
STEPS({"ask", ask})
""")
    case = "{id: mine.sizes, requirement: It works., kind: driver, program: sizes.c, steps: {ask: []}}"
    (tmp_path / "mine.yaml").write_text(f"format: 1\ncases: [{case}]\n")
    done = cli("run", "--suite=mine.yaml", "--driver=580")
    assert done.returncode == 0, done.stdout + done.stderr
