"""One finding again: `run --finding`, `reproduce` and `debug`. `scripts/reproducers.py` tries every flawed hook."""

import shutil
import subprocess

import pytest

from cuconform.build.samples import sample_hook
from cuconform.files import SHIM
from cuconform.render.terminal import print_summary
from cuconform.results.store import load_results
from saved_runs import cell, misled, save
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
    again = ["run", "--finding", "diverged.calls.idioms", "--hook"]
    assert (cli(*again, hook("one-id")).returncode, len(steps_played())) == (1, 1)
    mended = cli(*again, hook(""))
    assert (mended.returncode, steps_played()) == (0, every)
    assert "diverged.calls.idioms is not found" in mended.stdout


def test_another_warning_in_its_place_is_not_the_finding(capsys, tmp_path):
    warning = misled()._replace(detail=misled().detail._replace(severity="warning"))
    results = load_results(save(tmp_path / "run", cell(warning)))
    results.run.finding = "diverged.resolver-status"
    print_summary(results, tmp_path)
    assert "diverged.resolver-status is not found" in capsys.readouterr().out
