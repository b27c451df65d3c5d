"""What `explain` tells of a finding, beyond its cause."""

from cuconform.render.finding import everything
from saved_runs import bypassed, cell, misled, results_of
from small_hooks import manifest, with_moods


def told(results, part):
    finding = next(finding for finding in results.findings if part in finding.id)
    return {heading: "\n".join(lines) for heading, lines in everything(finding, results, "run")}


def test_findings_of_one_program_point_at_each_other():
    heading = "Related findings, which may have another cause"
    together, apart = (results_of(cell(misled(), bypassed(step=step))) for step in ("legacy", "other"))
    assert told(together, "wrong-version")[heading].startswith("bypassed.not-exported: ")
    assert told(together, "wrong-version")[heading].endswith("(it fails in the same program)")
    assert not told(apart, "wrong-version")[heading]


def test_a_lost_status_is_traced_to_the_resolver_that_the_hook_gave(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("moody"), environment={"MOOD": "no-status"})
    story = told(run_hook(hook, entries=["cuMemAlloc"]), "resolver-status")
    assert "four-argument form" in "".join(story.values())


def test_a_kept_context_is_told_beside_the_call_that_took_it(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("moody"), environment={"MOOD": "keeps-context flags-changed"})
    (tmp_path / "own.calls").write_text("== A stream\ncuStreamCreate(s, 0)\ncuStreamGetFlags(s, flags)\n")
    (tmp_path / "own.yaml").write_text(
        "cases: [{id: own, requirement: It works., kind: calls, program: own.calls}]"
    )
    story = told(run_hook(hook, suites=[str(tmp_path / "own.yaml")]), "argument-changed")
    assert "cuDevicePrimaryCtxRetain (and never releases that context), cuDeviceGet(" in story["Timeline"]
