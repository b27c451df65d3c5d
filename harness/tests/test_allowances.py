"""`allow` excuses a difference and never its damage, and a finding offers a line only where there is none."""

import sys

import pytest
import yaml

from cuconform.render.extent import extent_of
from small_hooks import manifest, with_moods
from test_calls_cases import suite


@pytest.fixture
def run_mood(run_hook, tmp_path):
    """`where` is the family to sweep, or a case."""

    def run(mood, where, *lines, **keys):
        allow = {"allow": [yaml.safe_load(line) for line in lines]} if lines else {}
        hook = manifest(tmp_path, with_moods("changer"), environment={"MOOD": mood}, **allow, **keys)
        return run_hook(hook, keyword=where) if "." in where else run_hook(hook, entries=[where])

    return run


def errors(results):
    return [finding.id for finding in results.findings if finding.severity == "error"]


MANAGED = "{family: cuMemAlloc, becomes: cuMemAllocManaged}"
DAMAGE = [
    ("narrow-pitch", "cuMemAllocPitch", "output: pPitch", "diverged.output-changed"),
    ("garbage-context", "cuCtxGetCurrent", "output: pctx", "diverged.output-changed"),
    ("halves", "cuMemAlloc", "argument: bytesize", "diverged.argument-changed"),
    ("managed halves", "cuMemAlloc", "becomes: cuMemAllocManaged", "diverged.argument-changed"),
    ("cut-parameter", "cuLaunchKernelEx", "argument: kernelParams", "diverged.argument-changed"),
    ("plain-launch", "cuLaunchKernelEx", "becomes: cuLaunchKernel", "diverged.argument-changed"),
]


@pytest.mark.parametrize(("mood", "family", "key", "finding"), DAMAGE)
def test_damage_is_neither_offered_a_line_nor_excused_by_one(mood, family, key, finding, run_mood):
    plain = run_mood(mood, family)
    assert finding in errors(plain)
    assert not any("allow" in found.fix for found in plain.findings)
    assert not any(detail.allow for detail in plain.details)
    assert errors(run_mood(mood, family, f"{{family: {family}, {key}}}")) == [finding]


@pytest.mark.parametrize(
    ("mood", "where", "line"),
    [
        ("pads", "cuMemAlloc", "{family: cuMemAlloc, argument: bytesize}"),
        ("managed advises", "cuMemAlloc", MANAGED),
        (
            "low-priority",
            "cuStreamCreateWithPriority",
            "{family: cuStreamCreateWithPriority, argument: priority}",
        ),
    ],
)
def test_a_harmless_change_is_offered_its_line_and_the_verdict_counts_it(mood, where, line, run_mood):
    (finding,) = run_mood(mood, where).findings
    assert finding.fix.endswith(f"allow: [{line}]")
    allowed = run_mood(mood, where, line, "{family: cuInit, answers: true}")
    assert allowed.status == 0
    assert "1 allowance used" in extent_of(allowed)


def test_a_program_may_read_an_allowed_change_back(run_mood):
    line = "{family: cuStreamCreateWithPriority, argument: priority}"
    assert run_mood("low-priority", "calls.recycled[resolver", line).status == 0


@pytest.mark.parametrize(
    ("mood", "fault", "family", "line"),
    [
        ("managed", "other-code", "cuMemAlloc", MANAGED),
        ("with-priority", "drops-error", "cuStreamCreate", "{family: cuStreamCreate, becomes: cuStreamCreateWithPriority}"),
    ],
)  # fmt: skip
def test_an_error_is_injected_into_the_function_that_a_call_becomes(mood, fault, family, line, run_mood):
    assert run_mood(mood, family, line).status == 0
    assert errors(run_mood(f"{mood} {fault}", family, line)) == ["diverged.error-hidden"]


ADVISES = """
import ctypes as c, resource
cuda, context, memory, size = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_uint64(), c.c_size_t(1 << 39)
codes = cuda.cuInit(0), cuda.cuCtxCreate_v2(c.byref(context), 0, 0), cuda.cuMemAllocManaged(c.byref(memory), size, 1)
print(*codes, cuda.cuMemAdvise(memory, size, 1, 0), resource.getrusage(0).ru_maxrss < 300_000)
"""


def test_the_stand_in_does_no_work_for_each_page_that_is_advised(cli):
    assert cli("exec", "--", sys.executable, "-c", ADVISES).stdout == "0 0 0 0 True\n"


def test_another_thread_of_the_hook_may_make_the_same_call_for_itself(run_mood):
    assert run_mood("monitor", "cuDevicePrimaryCtxRetain").status == 0


def test_each_process_has_the_whole_time_limit_to_start(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("changer"), environment={"MOOD": "slow-start"}, timeout=1)
    crowd = "".join(f"with process({number}): sleep(0)\n" for number in (1, 2, 3))
    assert run_hook(hook, suites=suite(tmp_path, f"== Three\n{crowd}cuMemAlloc_v2(_, 64)\n")).status == 0


def test_another_versions_file_is_not_there_unless_the_manifest_names_it(run_mood):
    assert errors(run_mood("other-version", "cuMemAlloc")) == ["diverged.refused"]
    assert run_mood("other-version", "cuMemAlloc", driver_names=["libcuda.so.470.57.02"]).status == 0


def test_a_fixed_folder_for_the_driver_is_named_unless_the_hook_can_do_without(run_mood):
    (finding,) = run_mood("fixed-path", "cuMemAlloc").findings
    assert (finding.id, finding.severity) == ("diverged.fixed-driver-path", "warning")
    assert "/opt/vendor/lib/libcuda.so.1" in finding.fix
    assert run_mood("fixed-path falls-back", "cuMemAlloc").findings == []
