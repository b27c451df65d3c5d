"""Hooks that conform get no error, in whatever manner they are written."""

import pytest

from cuconform.build.samples import sample_hook, sample_names

# What a hook that wraps only a few families, and leaves RTLD_NEXT to the loader, is rightly told.
FAIR_WARNINGS = {
    "bypassed.legacy-missed",
    "bypassed.rtld-next",
    "bypassed.static-runtime",
    "diverged.export-visible",
    "unclaimed.sibling",
}
# An entry point whose calls each hook must be seen to pass on.
WRAPPED = {
    "explicit-stream": "cuLaunchKernel_ptsz",
    "extended-launch": "cuLaunchKernel",
    "context-keeper": "cuCtxSetCurrent",
    "splitter": "cuMemcpyHtoD_v2",
    "queue": "cuMemsetD8Async",
    "runtime-level": "cudaMalloc",
}


def assert_conforms(results):
    assert {(f.id, f.severity) for f in results.findings} <= {(name, "warning") for name in FAIR_WARNINGS}
    assert results.status == 0
    assert results.verdicts["inconclusive"] == 0


EVERY_COMMIT = {"queue", "runtime-level", "sharer"}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.nightly] * (n not in EVERY_COMMIT)) for n in sample_names("correct")],
)
def test_a_correct_hook_gets_no_error(name, run_hook):
    results = run_hook(
        sample_hook("correct", name), toolkits=["13.0"], keyword="not static and not shared-legacy"
    )
    assert_conforms(results)
    called = (c for cell in results.cells if cell.case != "sweep.lookups" for c in cell.checks)
    assert {c.verdict for c in called if c.subject == WRAPPED.get(name, "cuMemAlloc_v2")} >= {"pass"}


@pytest.mark.parametrize("name", ["by-version-table", "replacement"])
def test_a_correct_hook_gets_no_error_on_an_old_driver(name, run_hook):
    entries = ["cuCtxGetDevice", "cuGetProcAddress", "cuLaunchKernel", "cuMemAlloc", "cuMemcpyHtoD"]
    assert_conforms(run_hook(sample_hook("correct", name), ["470"], entries=entries))


def test_the_quota_hook_refuses_every_path(run_hook):
    results = run_hook(sample_hook("correct", "quota"), suites=["quota"])
    table = {f.subject: (f.text, f.value) for cell in results.cells for f in cell.facts if f.kind == "quota"}
    assert {"plain", "pool", "virtual", "array", "graph-node", "device-heap", "managed"} <= table.keys()
    assert set(table.values()) == {("refused", 2)}


def test_a_runtime_hook_is_told_what_it_cannot_reach(run_hook):
    results = run_hook(sample_hook("correct", "runtime-level"), toolkits=["13.0"], keyword="memory.pitch[")
    finding = next(finding for finding in results.findings if finding.id == "bypassed.static-runtime")
    assert (finding.severity, finding.entries) == ("warning", ["cudaFree", "cudaMalloc"])
    assert all("static" in example.cell for example in finding.examples)
    assert (results.status, results.undecided) == (2, "nothing that ran reached the hook")
