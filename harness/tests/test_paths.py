"""A finding has its source lines wherever the hook and its sources are."""

import shutil

import pytest

from cuconform.build.compiler import compile_c
from small_hooks import HOOKS

SOURCE = "my sources: é #1 (copy)/the hook.c"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paths")
    (folder / SOURCE).parent.mkdir()
    shutil.copy(HOOKS / "talkative.c", folder / SOURCE)
    compile_c(folder / "libhook.so", "-shared", "-g", folder / SOURCE)
    return folder / "libhook.so"


@pytest.mark.parametrize("place", ["my build/libhook.so", "build/lib hook.so", "a:b;$LIB\té/lib:hook.so"])
def test_a_crash_has_its_line(library, place, tmp_path, run_hook):
    (tmp_path / place).parent.mkdir()
    results = run_hook(shutil.copy(library, tmp_path / place), suites=[str(HOOKS / "copy.yaml")])
    (finding,) = (finding for finding in results.findings if finding.kind == "crashed")
    function, file, line = finding.where[0]
    assert (function, file) == ("cuMemAlloc_v2", str(library.parent / SOURCE))
    assert "{NULL} = 1" in (HOOKS / "talkative.c").read_text().splitlines()[line - 1]
