"""One finding again: `run --finding`, `reproduce` and `debug`. `scripts/reproducers.py` tries every flawed hook."""

import shutil
import subprocess

import pytest

from cuconform.build.samples import sample_hook
from cuconform.files import SHIM
from saved_runs import cell, misled, save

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
