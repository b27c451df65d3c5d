"""The gate on real runs: a correct hook, and the same hook after it has lost an export."""

import difflib
import shutil
import subprocess
import sys

import pytest

from cuconform import gate_results, load_results, update_baseline
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


def test_a_lost_export_is_named_as_a_regression_and_then_as_fixed(tmp_path):
    def cuconform(line):
        arguments = [sys.executable, "-m", "cuconform", *line.split()]
        ended = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        assert ended.returncode != 2, ended.stderr
        return ended.returncode, ended.stdout

    write_hook(tmp_path, ["allocate"])
    (tmp_path / "hide.map").write_text("{ local: cuMemAlloc_v2; };")
    for name, flags in (("correct", []), ("flawed", [f"-Wl,--version-script={tmp_path / 'hide.map'}"])):
        compile_c(tmp_path / f"{name}.so", *HOOK_FLAGS, *flags, *sorted(tmp_path.glob("*.c")), "-ldl")
        cuconform(f"run --hook {name}.so --driver 580 --entry cuMemAlloc --out {name}")

    assert cuconform("gate correct --baseline b.yaml --update")[0] == 0
    assert cuconform("gate correct --baseline b.yaml")[0] == 0
    status, out = cuconform("gate flawed --baseline b.yaml")
    assert status == 1 and "regression: bypassed.not-exported" in out and "cuMemAlloc_v2" in out

    assert cuconform("gate flawed --baseline b.yaml --update")[0] == 0
    assert cuconform("gate flawed --baseline b.yaml")[0] == 0
    status, out = cuconform("gate correct --baseline b.yaml")
    assert status == 1 and "fixed: bypassed.not-exported" in out and "stale" not in out


FAULTS = """#include "hook.h"
HOOK_EXPORT CUresult cuMemsetD8_v2(CUdeviceptr memory, unsigned char value, size_t count)
{
    return REAL(cuMemsetD8_v2)(memory, value + VALUE, count - COUNT);
}
#if HIDDEN
__asm__(".hidden cuMemsetD16_v2");
#endif
"""


@pytest.fixture
def night(tmp_path, run_hook):
    """A run of one hook, whose faults are switched on one by one."""
    write_hook(tmp_path, ["cuMemsetD8", "cuMemsetD16"])
    (tmp_path / "faults.c").write_text(FAULTS)

    def run(value=0, count=0, hidden=0):
        switches = (f"-DVALUE={value}", f"-DCOUNT={count}", f"-DHIDDEN={hidden}")
        compile_c(tmp_path / "libhook.so", *HOOK_FLAGS, *switches, *sorted(tmp_path.glob("*.c")), "-ldl")
        return run_hook(tmp_path / "libhook.so", entries=["cuMemsetD8", "cuMemsetD16"])

    return run


def test_a_second_fault_in_a_call_is_not_taken_for_the_known_one(night, tmp_path):
    update_baseline(night(value=1), tmp_path / "b.yaml")
    (change,) = gate_results(night(value=1, count=1), tmp_path / "b.yaml").failures
    assert (change.kind.label, change.message.endswith("faults argument-changed N")) == ("spread", True)


def test_mending_a_finding_loses_no_coverage_and_changes_only_its_lines(night, tmp_path):
    file = tmp_path / "b.yaml"
    update_baseline(night(value=1, hidden=1), file)
    before, mended = file.read_text().splitlines(), night(value=1)
    assert [change.kind.label for change in gate_results(mended, file).failures] == ["fixed"]
    update_baseline(mended, file)
    changed = [line for line in difflib.ndiff(before, file.read_text().splitlines()) if line[0] in "+-"]
    assert 0 < len(changed) < 20 and "not-exported" not in file.read_text()


def test_a_known_change_of_a_value_that_grows_fails(night, tmp_path):
    update_baseline(night(value=1), tmp_path / "b.yaml")
    (change,) = gate_results(night(value=2), tmp_path / "b.yaml").failures
    assert (change.kind.label, "uc +2, and was uc +1" in change.message) == ("worse", True)


@pytest.mark.parametrize(
    ("count", "status", "said"), [(0, 0, "1 xfailed"), (1, 1, "spread: diverged.argument-changed")]
)
def test_the_plugin_takes_a_baseline(night, tmp_path, count, status, said):
    def session(*more):
        chosen = [
            "--cuconform-hook=libhook.so",
            "--cuconform-driver=580",
            "--cuconform-out=out",
            "-k",
            "sweep.calls",
        ]
        return subprocess.run(
            [sys.executable, "-m", "pytest", *chosen, *more], cwd=tmp_path, capture_output=True, text=True
        )

    night(value=1)
    assert session().returncode == 1
    update_baseline(load_results(tmp_path / "out"), tmp_path / "b.yaml")
    night(value=1, count=count)
    done = session("--cuconform-baseline=b.yaml")
    assert (done.returncode, said in done.stdout) == (status, True), done.stdout
