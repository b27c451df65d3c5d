"""What an earlier release wrote opens whole. Each folder of stored/ has files from one release."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest
import yaml

from cuconform.build.samples import sample_hook
from cuconform.gate.changes import hold
from cuconform.gate.file import load_baseline
from cuconform.inputs.manifest import load_manifest
from cuconform.results.store import load_results

pytestmark = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.name
)


def test_results_open_with_every_check_and_make_a_report(folder, cli, tmp_path):
    written = json.loads((folder / "results.json").read_text())
    results = load_results(folder)
    assert results.verdicts == written["summary"]["verdicts"]
    assert [finding.id for finding in results.findings] == ["bypassed.dlsym-missed"]
    assert cli("report", folder / "results.json", "--html", "page.html").returncode == 0
    assert "cuMemAllocPitch_v2" in (tmp_path / "page.html").read_text()


def test_a_baseline_still_passes_the_same_hook(folder, run_hook):
    baseline = load_baseline(folder / "baseline.yaml")
    results = run_hook(
        sample_hook("flawed", "dlsym-missed"), keyword="memory.pitch[10.0-shared-legacy or calls.basics"
    )
    gate = hold(results, baseline, date(2027, 1, 1))
    assert (list(gate.known), gate.failures) == (["bypassed.dlsym-missed"], [])


def test_a_manifest_loads(folder, tmp_path):
    shutil.copy(sample_hook("flawed", "dlsym-missed"), tmp_path / "libhook.so")
    assert "allocate" in load_manifest(Path(shutil.copy(folder / "manifest.yaml", tmp_path))).claims


def test_a_recording_plays(folder, cli):
    played = [cli("replay", path, "--driver", "580") for path in folder.glob("*.cucorec")]
    assert {(done.returncode, "; 0 differences" in done.stdout) for done in played} == {(0, True)}


def test_a_suite_that_names_shipped_programs_runs(folder, run_hook):
    results = run_hook(sample_hook("correct", "quota"), suites=[str(folder / "suite.yaml")])
    steps = {
        check.step: check.verdict for cell in results.cells for check in cell.checks if not check.subject
    }
    cases = yaml.safe_load((folder / "suite.yaml").read_text())["cases"]
    assert steps == {step: "pass" for case in cases for step in case["steps"]}
