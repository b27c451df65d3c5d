"""The gate on real runs: a correct hook, and the same hook after it has lost an export."""

import shutil
import subprocess
import sys

import pytest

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
    assert status == 1 and "fixed: bypassed.not-exported" in out and "stale: bypassed.not-exported" in out
