"""A default run infers some cells from another driver's, and still has the findings of an exhaustive one."""

from functools import cache

import pytest

import cuconform
from cuconform.build import samples
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM
from small_hooks import HOOKS, manifest

SWEEPS = "sweep.calls or sweep.lookups or sweep.nvml"


@cache
def branching():
    def build(folder):
        write_hook(
            folder,
            ["cuInit", "cuDriverGetVersion", "cuMemAllocPitch", "cuMemcpy2DUnaligned", "cuMemPoolDestroy"],
        )
        compile_c(
            folder / "lib.so", *HOOK_FLAGS, f"-I{folder}", HOOKS / "branching.c", *folder.glob("*.c"), "-ldl"
        )

    return (
        cached("test-hook", digest(sources_key(SHIM / "reference"), HOOKS / "branching.c"), build) / "lib.so"
    )


def both_ways(hook, folder, **chosen):
    return [
        cuconform.run_hook(hook, out=folder / str(each), workers=0, exhaustive=each, **chosen)
        for each in (False, True)
    ]


def findings(results):
    return {(each.id, each.severity, *each.drivers) for each in results.findings if not each.flaky}


@pytest.mark.parametrize("mood", ["", "version", "export", "programs-version", "late-version", "late-export"])
def test_a_hook_that_branches_on_the_driver_is_run_where_it_differs(mood, tmp_path):
    hook = manifest(tmp_path, branching(), environment={"MOOD": mood})
    chosen = {"drivers": ["535", "580", "595"], "keyword": f"{SWEEPS} or memory.pitch[12.4-shared-legacy"}
    usual, whole = both_ways(hook, tmp_path, **chosen)
    assert findings(usual) == findings(whole)
    assert [each.drivers for each in whole.findings if each.severity == "error"][:1] == [["535"]] * bool(mood)
    assert not any(cell.inferred_from for cell in whole.cells)
    assert (
        ("late-version" in mood)
        or mood == "version"
        or "595" in {cell.driver for cell in usual.cells if cell.inferred_from}
    )


def test_a_failed_lookup_is_not_copied_to_a_driver_that_has_the_name(tmp_path):
    chosen = {
        "drivers": ["450", "460", "580"],
        "keyword": f"{SWEEPS} or memory.pitch[11.2-shared-legacy",
    }
    usual, whole = (
        {
            (cell.id, check.id)
            for cell in results.cells
            if cell.suite == "memory"
            for check in cell.checks
            if check.finding
        }
        for results in both_ways(
            manifest(tmp_path, branching(), environment={"MOOD": "offers"}), tmp_path, **chosen
        )
    )
    assert usual == whole != set()


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in ("correct", "flawed") for name in samples._index(kind)]
)
def test_a_sample_has_the_same_findings_both_ways(kind, name, tmp_path):
    """On one driver with each form of the resolver, and in the suites that exercise it."""
    suites = list(dict.fromkeys(("sweep", *samples._index(kind)[name].suites)))
    chosen = {"drivers": ["460", "470", "535", "580"], "suites": suites, "keyword": "not sweep.unusual"}
    usual, whole = both_ways(samples.sample_hook(kind, name), tmp_path, **chosen)
    assert (usual.status, findings(usual)) == (whole.status, findings(whole))
