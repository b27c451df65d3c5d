"""One finding again: `run --finding`, `reproduce` and `debug`. `scripts/reproducers.py` tries every flawed hook."""

import shutil
import subprocess

import pytest

from cuconform.build.samples import sample_hook
from cuconform.files import SHIM
from cuconform.render.terminal import print_summary
from cuconform.results.model import Check, Detail, Verdict
from cuconform.results.store import load_results
from cuconform.runner.again import for_finding, without_other_findings
from cuconform.runner.selection import Selection
from saved_runs import bypassed, cell, misled, passed, results_of, save
from small_hooks import manifest, with_moods

needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")
# Each with the cells that show its fault, and a correct hook of its kind.
SHOWN = {
    "size-truncated": ({"entries": ["cuMemAlloc"]}, "tail-calls"),
    "resolvers-mixed-up": ({"entries": ["cuGetProcAddress"]}, "quota"),
    "null-output": ({"keyword": "calls.odd[resolver"}, "quota"),
    "checks-then-adds": ({"keyword": "sharing.race"}, "sharer"),
}


@needs_make
@pytest.mark.parametrize("name", SHOWN)
def test_a_reproducer_fails_with_the_hook_and_with_no_other(name, run_hook, cli, tmp_path):
    selection, correct = SHOWN[name]
    hook = sample_hook("flawed", name)
    finding = run_hook(hook, **selection).findings[0]
    assert cli("reproduce", "run0", finding.id, "-o", "out").returncode == 0

    texts = [path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not any(str(path) in text for text in texts for path in (tmp_path, hook.parent, SHIM))
    subprocess.run(["make", "-sC", tmp_path / "out"], check=True)
    hooks = ([], ["--hook", sample_hook("correct", correct)], ["--hook", hook])
    assert [cli("exec", *each, "--", "out/reproducer").returncode > 0 for each in hooks] == [
        False,
        False,
        True,
    ]


def test_what_cannot_be_reproduced_is_refused_and_nothing_is_lost(cli, tmp_path):
    save(tmp_path / "run", cell(misled()))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes").write_text("kept")
    misspelt = cli("reproduce", "run", "wrong-entry.wrong-versoin")
    taken = cli("reproduce", "run", "wrong-entry.wrong-version", "-o", "mine")
    assert (misspelt.returncode, taken.returncode) == (2, 2)
    assert "wrong-entry.wrong-version" in misspelt.stderr and "not an empty folder" in taken.stderr
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes"]


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not on PATH")
@pytest.mark.parametrize(("name", "line"), [("null-output", 9), ("size-truncated", 6)])
def test_debug_stops_in_the_hook(name, line, run_hook, cli):
    finding = run_hook(sample_hook("flawed", name), **SHOWN[name][0]).findings[0]
    ended = cli("debug", "run0", finding.id, "--ex", "frame", stdin=subprocess.DEVNULL, timeout=60)
    assert f"{name}.c:{line}" in ended.stdout


def test_a_finding_is_run_again_until_it_is_mended(cli, tmp_path):
    def hook(mood):
        return manifest(tmp_path, with_moods("forgetful"), environment={"MOOD": mood})

    def steps_played():
        (cell,) = load_results(max(tmp_path.glob("*-runs/2*"))).cells
        return {check.step for check in cell.checks} - {"start", "exit"}

    assert cli("run", "--hook", hook("one-id"), "--driver=580", "-k", "calls.idioms").returncode == 1
    every = steps_played()
    again = ["run", "--finding", "diverged.answer-differs", "--hook"]
    assert (cli(*again, hook("one-id")).returncode, len(steps_played())) == (1, 1)
    mended = cli(*again, hook(""))
    assert (mended.returncode, steps_played()) == (0, every)
    assert "diverged.answer-differs does not occur" in mended.stdout


def test_another_warning_in_its_place_is_not_the_finding(capsys, tmp_path):
    warning = misled()._replace(detail=misled().detail._replace(severity="warning"))
    results = load_results(save(tmp_path / "run", cell(warning)))
    results.run.finding = "diverged.resolver-status"
    print_summary(results, tmp_path)
    assert "diverged.resolver-status does not occur" in capsys.readouterr().out


def fault(cause, verdict=Verdict.DIVERGED, subject="cuMemAlloc_v2", route="lazy", site=""):
    return Check("malloc", subject, route, verdict, Detail(cause, "error", "a", "b", (subject,), site=site))


CHANGED = fault("argument-changed", route="now")
CRASH = fault("crash", Verdict.CRASHED, "cuMemFree_v2", site="null-in-cuMemFree")


@pytest.mark.parametrize(
    ("beside", "now", "status"),
    [
        ([CHANGED], [bypassed(), CHANGED], 1),
        ([CHANGED], [fault("argument-changed"), CHANGED], 0),
        ([CRASH], [passed(), CRASH], 0),
        ([CRASH._replace(step="other")], [passed(), CRASH], 0),
        ([], [fault("argument-changed")], 1),
        ([fault("argument-changed", subject="cuMemsetD8_v2")], [fault("argument-changed")], 1),
        ([], [passed(), CRASH], 1),
        ([CRASH._replace(step="other")], [CRASH], 1),
    ],
    ids=[
        "not fixed", "a known fault was behind it", "a known crash follows it", "it now gets as far as a known crash",
        "a new fault", "a known cause in a new family", "a new crash", "a known crash now comes first",
    ],
)  # fmt: skip
def test_after_a_fix_only_a_new_fault_or_an_unmade_check_fails(beside, now, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "cuconform-runs/earlier", cell(bypassed(), *beside))
    selection = for_finding(Selection(), "bypassed.not-exported")
    kept = without_other_findings(cell(passed("cuInit"), *now), selection)
    assert results_of(cell(*kept)).status == status
