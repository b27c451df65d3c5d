"""The Python API, as docs/python.md gives it."""

import re
from pathlib import Path

import pytest

import cuconform
from cuconform.build.samples import sample_hook

STORED = Path(__file__).with_name("stored") / "0.2.0"


def run(kind, name, folder, keyword="memory.pitch[10.0-shared-legacy"):
    return cuconform.run_hook(
        sample_hook(kind, name), drivers=["580"], keyword=keyword, out=folder, workers=0
    )


def test_a_run_is_saved_loaded_and_gated(tmp_path, capsys):
    good, baseline = run("correct", "quota", tmp_path / "good"), tmp_path / "baseline.yaml"
    assert (good.status, good.undecided, capsys.readouterr().out) == (0, "", "")
    assert cuconform.update_baseline(good, baseline) is None
    assert cuconform.gate_results(cuconform.load_results(tmp_path / "good"), baseline).failures == []

    bad = run("flawed", "dlsym-missed", tmp_path / "bad")
    finding = bad.findings[0]
    assert (bad.status, finding.id, finding.kind) == (1, "bypassed.dlsym-missed", cuconform.Verdict.BYPASSED)
    before = cuconform.update_baseline(bad, baseline)
    assert ("regression", finding.id) in {(change.kind.label, change.finding) for change in before.failures}
    assert cuconform.gate_results(bad, baseline).failures == []


@pytest.mark.parametrize("function", [cuconform.run_hook, cuconform.load_results])
def test_a_missing_file_is_named(function, tmp_path):
    with pytest.raises(cuconform.CannotJudge, match=re.escape(str(tmp_path / "absent"))):
        function(tmp_path / "absent")


def test_a_crash_that_was_known_without_its_site_is_still_known(tmp_path):
    results = run("flawed", "crash", tmp_path / "run", "memory.pitch[10.0-shared-legacy or calls.basics")
    assert results.findings[0].id == "crashed.crash.abort-in-cuMemAllocPitch"
    assert cuconform.gate_results(results, STORED / "baseline-crash.yaml").failures == []


def test_passes_of_a_cell_that_never_reached_the_hook_are_not_lost_coverage(tmp_path):
    cells = "memory.pitch[12.9-shared-legacy or calls.basics or sweep.runtime"
    results = run("correct", "runtime-level", tmp_path / "run", cells)
    assert not any(k.verdict == "pass" for c in results.cells if c.case == "calls.basics" for k in c.checks)
    assert cuconform.gate_results(results, STORED / "baseline-idle.yaml").failures == []
