"""Cases of the kind `calls`: random sequences, and a user's own lists of calls."""

import shlex

import pytest

from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.inputs.cases import load_suites
from cuconform.program.generate import following, move_seeds, random_sequence
from cuconform.program.generate.ways import CHANGES
from cuconform.program.text import parse
from cuconform.reproduce.reproducer import write_reproducer
from small_hooks import manifest, with_moods
from test_sequences import ALLOW

RANDOM = "fuzz.sequences"


def forgetful(folder, mood):
    return manifest(folder, with_moods("forgetful"), environment={"MOOD": mood}, allow=ALLOW)


def suite(folder, text):
    (folder / "mine.calls").write_text(text)
    (folder / "mine.yaml").write_text(
        "cases: [{id: mine, requirement: It works., kind: calls, program: mine.calls}]"
    )
    return [str(folder / "mine.yaml")]


@pytest.mark.parametrize("mood", ["current-context", "pinned", "wait-again", "one-slot"])
def test_the_fixed_sequences_find_a_fault_that_no_single_call_shows(run_hook, tmp_path, mood):
    results = run_hook(forgetful(tmp_path, mood), keyword=RANDOM)
    assert [(finding.id, finding.severity) for finding in results.findings] == [
        ("diverged.answer-differs", "error"),
        *[("diverged.state-differs", "error")] * (mood == "wait-again"),  # a capture needs the wait too
    ]


def test_fuzz_shrinks_a_sequence_and_saves_it(cli, tmp_path):
    done = cli("fuzz", "--hook", forgetful(tmp_path, "current-context"), "--seed=2", "--seconds=0")
    first, *lines = done.stdout.splitlines()
    assert (done.returncode, first) == (1, "diverged.answer-differs, from seed 2")
    assert len(lines) < len(random_sequence(move_seeds(2)).splitlines()) / 3
    command = shlex.split(lines[-2])[1:]
    assert cli(*command).returncode == 1
    forgetful(tmp_path, "")
    assert cli(*command).returncode == 0


def test_the_fixed_seeds_change_each_thing_in_every_pair_of_ways():
    (case,) = (case for case in load_suites(["fuzz"]) if case.id == RANDOM)
    taken = {move for seed in case.seeds for move in move_seeds(seed) if move < 0}
    assert taken == set(range(-len(CHANGES) - len(following.EACH), 0))


def test_a_call_that_was_kept_from_the_driver_is_blamed_for_a_later_answer(run_hook, tmp_path):
    first, _ = run_hook(forgetful(tmp_path, "wait-again"), keyword=RANDOM).findings
    assert (first.id, first.entries) == ("diverged.answer-differs", ["cuStreamWaitEvent"])


@pytest.mark.parametrize("driver", ["450", "535"])
def test_a_sequence_is_unsupported_on_a_driver_that_lacks_one_of_its_calls(run_hook, driver):
    results = run_hook(drivers=[driver], keyword=RANDOM)
    reasons = [check.detail.actual for check in results.cells[0].checks if check.verdict == "unsupported"]
    assert results.status == 0 and 0 < len(reasons) < 40
    assert all(reason.endswith("which this driver lacks") for reason in reasons)


@pytest.mark.parametrize(
    ("before", "findings"),
    [
        ("cuDevicePrimaryCtxRetain(again, 0)", []),
        ("cuCtxCreate_v2(other, 0, 0)\ncuCtxPopCurrent_v2(_)", []),
        (
            "cuCtxCreate_v2(other, 0, 0)\ncuCtxSetCurrent(other)\ncuCtxPopCurrent_v2(_)\ncuCtxPushCurrent_v2(primary)",
            [],
        ),
        ("cuCtxCreate_v2(other, 0, 0)\ncuCtxSetCurrent(other)", ["diverged.swallowed"]),
    ],
)
def test_a_switch_may_be_left_out_only_if_the_thread_has_that_context(run_hook, tmp_path, before, findings):
    calls = f"== [alone] Switch\n{before}\ncuCtxSetCurrent(primary)\n"
    results = run_hook(forgetful(tmp_path, "first-context"), suites=suite(tmp_path, calls))
    assert [finding.id for finding in results.findings] == findings


def test_any_part_of_the_moves_is_a_program():
    for seed in range(40):
        assert parse(random_sequence(move_seeds(seed)[seed % 3 :: 2])).calls


def test_after_a_fair_refusal_the_rest_of_a_list_is_not_compared(run_hook, tmp_path):
    calls = "== Past the limit\ncuMemAlloc_v2(a, 20 * GiB)\ncuMemFree_v2(a)\ncuMemAlloc_v2(b, 64)\ncuMemFree_v2(b + 1)\n"
    results = run_hook(sample_hook("correct", "quota"), suites=suite(tmp_path, calls))
    assert (results.status, results.findings) == (0, [])


def test_a_fill_that_is_sent_late_as_another_function_may_not_be_overtaken(run_hook, tmp_path):
    calls = "== Two fills\ncuMemAlloc_v2(a, 64)\ncuMemsetD8Async(a, 1, 8, 0)\ncuMemsetD8Async(a, 2, 8, 0)\nsleep(200)\n"
    allow = [{"family": "cuMemsetD8Async", "defers": True}, {"family": "cuMemsetD8Async", "becomes": "fill"}]
    hook = manifest(tmp_path, with_moods("late_substitute"), allow=allow)
    assert [finding.id for finding in run_hook(hook, suites=suite(tmp_path, calls)).findings] == [
        "diverged.overtaken"
    ]


def test_an_object_that_is_ended_after_its_context_is_only_a_warning(run_hook, tmp_path):
    calls = (
        "== [alone] Late\ncuEventCreate(last, 0)\ncuCtxCreate_v2(c, 0, 0)\ncuEventCreate(e, 0)\ncuEventDestroy_v2(e)\n"
        "cuCtxDestroy_v2(c)\ncuEventDestroy_v2(last)\n"
    )
    hook = manifest(
        tmp_path, with_moods("late_destroy"), allow=[{"family": "cuEventDestroy", "defers": True}]
    )
    results = run_hook(hook, suites=suite(tmp_path, calls))
    assert [(finding.id, finding.severity) for finding in results.findings] == [
        ("diverged.overtaken", "warning")
    ]


def test_an_address_in_an_attribute_is_compared_by_its_name(run_hook, tmp_path):
    window = "CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW"
    value = "{accessPolicyWindow.base_ptr: a, accessPolicyWindow.num_bytes: 64}"
    calls = (
        f"== Window\ncuMemAlloc_v2(a, 64)\ncuStreamCreate(s, 0)\ncuStreamSetAttribute(s, {window}, {value})\n"
    )
    results = run_hook(suites=suite(tmp_path, f"{calls}cuStreamGetAttribute(s, {window}, _)\n"))
    assert (results.status, results.findings) == (0, [])


def test_a_bad_call_is_named_with_its_file_and_line(run_hook, tmp_path):
    with pytest.raises(CannotJudge, match=r"mine\.calls:3: cuMemFree_v2: .*"):
        run_hook(suites=suite(tmp_path, "== Wrong\ncuMemAlloc_v2(a, 64)\ncuMemFree_v2(a, 1)\n"))


@pytest.mark.parametrize("keys", ["seeds: [5, 4]", "seeds: [0, 5000]", "seeds: [1, 2], program: x.calls", ""])
def test_bad_seeds_are_refused(tmp_path, keys):
    (tmp_path / "mine.yaml").write_text(
        f"cases:\n  - {{id: mine, requirement: It works., kind: calls, {keys}}}"
    )
    with pytest.raises(CannotJudge, match=r"mine\.yaml:2"):
        load_suites([str(tmp_path / "mine.yaml")])


@pytest.mark.parametrize("mood", ["current-context", "one-slot"])
def test_a_sequence_has_a_short_reproducer(run_hook, tmp_path, mood):
    results = run_hook(forgetful(tmp_path, mood), keyword=RANDOM)
    assert write_reproducer(results, results.findings[0], tmp_path / "small").said.startswith("FAIL: not so")
    assert (tmp_path / "small/reproducer.c").read_text().partition("#else")[0].count("\n") < 120
