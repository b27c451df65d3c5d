"""What `explain` tells of a finding, beyond its cause."""

from cuconform.build.samples import sample_hook
from cuconform.render.finding import everything
from saved_runs import bypassed, cell, misled, results_of
from small_hooks import built, manifest, with_moods

JOIN = "cuInit(0); cuDevicePrimaryCtxRetain(own, 0); cuCtxSetCurrent(own)"


def suite_of(folder, *lines):
    (folder / "own.calls").write_text("\n".join(("== Own", *lines, "")))
    (folder / "own.yaml").write_text(
        "cases: [{id: own, requirement: It works., kind: calls, program: own.calls}]"
    )
    return [str(folder / "own.yaml")]


def told(results, part):
    finding = next(finding for finding in results.findings if part in finding.id)
    return {heading: "\n".join(lines) for heading, lines in everything(finding, results, "run")}


def test_findings_of_one_program_point_at_each_other():
    heading = "Related findings, which may have another cause"
    together, apart = (results_of(cell(misled(), bypassed(step=step))) for step in ("legacy", "other"))
    assert told(together, "wrong-version")[heading].startswith("bypassed.not-exported: ")
    assert told(together, "wrong-version")[heading].endswith("(it fails in the same program)")
    assert not told(apart, "wrong-version")[heading]


def test_a_finding_of_most_programs_is_not_related_to_that_of_one():
    everywhere = [bypassed(step=step) for step in ("legacy", "a", "b", "c")]
    story = told(results_of(cell(misled(), *everywhere)), "wrong-version")
    assert not story["Related findings, which may have another cause"]


def test_a_lost_status_is_traced_to_the_resolver_that_the_hook_gave(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("moody"), environment={"MOOD": "no-status"})
    story = told(run_hook(hook, entries=["cuMemAlloc"]), "resolver-status")
    assert "four-argument form" in "".join(story.values())


def test_a_kept_context_is_told_beside_the_call_that_took_it(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("moody"), environment={"MOOD": "keeps-context flags-changed"})
    suites = suite_of(tmp_path, "cuStreamCreate(s, 0)", "cuStreamGetFlags(s, flags)")
    story = told(run_hook(hook, suites=suites), "argument-changed")
    assert "cuDevicePrimaryCtxRetain (and never releases that context), cuDeviceGet(" in story["Timeline"]


def test_a_count_that_needs_an_exit_is_traced_to_the_code_that_the_exit_runs(run_hook, tmp_path):
    suites = suite_of(
        tmp_path,
        f"with process(1): {JOIN}; room()",
        f"with process(2): {JOIN}; room(); cuMemAlloc_v2(m, LIMIT // 4); room()",
        "room()",
        "quit(1)",
        "room()",
    )
    story = told(run_hook(sample_hook("flawed", "exit-clears-all"), suites=suites), "over-limit")
    assert "a process ends while others run (needed for the failure)" in story["Situation"]
    assert story["Where in the hook"].startswith("clean_up ")


def test_an_exit_that_a_count_does_not_need_is_not_blamed(run_hook, tmp_path):
    lines = (f"with process(1): {JOIN}", "quit(1)", "room()", "cuCtxCreate_v2(c, 0, 0)")
    suites = suite_of(tmp_path, *lines, "cuMemAlloc_v2(m, LIMIT // 4)", "cuCtxDestroy_v2(c)", "room()")
    story = told(run_hook(sample_hook("flawed", "context-leak"), suites=suites), "out-of-memory")
    assert "a process ends" not in story["Situation"]
    assert story["Where in the hook"].startswith("cuCtxDestroy_v2 ")


def test_an_exit_that_a_shared_count_does_not_need_is_not_blamed(run_hook, tmp_path):
    lines = [f"with process({number}): {JOIN}; room()" for number in (1, 2)]
    taking = "with process(2): cuMemAlloc_v2(m, LIMIT // 4)"
    suites = suite_of(tmp_path, *lines, "quit(1)", "room()", taking, "room()")
    story = told(run_hook(sample_hook("flawed", "counts-alone"), suites=suites), "over-limit")
    assert "process 2  exits" in story["Timeline"] and "a process ends" not in story["Situation"]


def test_a_long_timeline_keeps_what_bears_on_the_count(run_hook, tmp_path):
    routine = ["cuMemsetD8_v2(small, 1, 64); cuCtxSynchronize()"] * 30
    lost = ("cuCtxCreate_v2(c, 0, 0)", "cuMemAlloc_v2(m, LIMIT // 4)", "cuCtxDestroy_v2(c)")
    suites = suite_of(tmp_path, "cuMemAlloc_v2(small, 64)", *routine, *lost, *routine, "room()")
    story = told(run_hook(sample_hook("flawed", "context-leak"), suites=suites), "out-of-memory")
    assert "are left out: 120" in story["Timeline"] and "cuCtxDestroy_v2(" in story["Timeline"]
    assert "at the address of memory 2, for which no free" in story["Timeline"].splitlines()[-1]


def test_a_crash_after_another_process_has_ended_is_not_put_down_to_a_fork(run_hook, tmp_path):
    start = [f"with process({number}): {JOIN}" for number in (1, 2)]
    suites = suite_of(tmp_path, *start, "quit(1)", "with process(2): cuMemAllocPitch_v2(m, _, 64, 4, 4)")
    fix = told(run_hook(sample_hook("flawed", "crash"), suites=suites), "crash")["Fix"]
    assert "Another process had ended" in fix and "pthread_atfork" not in fix


def test_a_timeline_says_how_the_situation_ended_a_process(run_hook, tmp_path):
    suites = suite_of(tmp_path, 'situation(company="neighbour-killed")', "room()", "room()")
    story = told(run_hook(sample_hook("flawed", "dead-still-count"), suites=suites), "out-of-memory")
    assert "process 2  is killed" in story["Timeline"]


def test_a_measurement_whose_own_free_is_lost_is_named(run_hook, tmp_path):
    hook = manifest(tmp_path, built("loses-full-free"), memory_limit="1GiB")
    suites = suite_of(tmp_path, "room()", "room()")
    story = "".join(told(run_hook(hook, suites=suites), "out-of-memory").values())
    assert "there and freed it, and nothing was granted since" in story
