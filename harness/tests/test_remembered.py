"""A hook may answer from a cache or a pool, but not with what is stale or was made for other arguments."""

import pytest

from small_hooks import manifest, with_moods

POOLS = ["cuEventCreate", "cuEventDestroy", "cuStreamCreateWithPriority", "cuStreamDestroy", "host-memory"]
ALLOW = [{"family": name, "answers": True} for name in (*POOLS, "cuIpcOpenMemHandle", "cuModuleGetFunction")]
FAULTS = [
    ("kernel-attribute", "calls.remembered", "diverged.output-changed", "cuFuncGetAttribute"),
    ("cache-setting", "calls.remembered", "diverged.output-changed", "cuCtxGetCacheConfig"),
    ("pool-attribute", "calls.remembered", "diverged.calls.remembered", "cuMemPoolGetAttribute"),
    ("current-context", "calls.remembered", "diverged.calls.remembered", "cuCtxGetCurrent"),
    ("device-attribute", "devices.work", "diverged.output-changed", "cuDeviceGetAttribute"),
    ("total", "devices.work", "diverged.output-changed", "cuMemGetInfo_v2"),
    ("events", "calls.recycled", "diverged.state-differs", "cuEventElapsedTime"),
    ("streams", "calls.recycled", "diverged.calls.recycled", "cuStreamCreateWithPriority"),
    ("pinned", "calls.recycled", "diverged.calls.recycled", "cuMemHostAlloc"),
    ("modules", "calls.recycled", "diverged.refused", "cuModuleGetFunction"),
    ("opened", "calls.shared", "diverged.state-differs", "cuMemcpyDtoH_v2"),
    ("staging", "calls.order", "diverged.calls.order", "cuMemcpyHtoDAsync_v2"),
    ("graph-events", "world.leaks", "diverged.world.leaks", None),
]


@pytest.fixture
def run_mood(run_hook, tmp_path):
    def run(mood, cases, allow=ALLOW):
        hook = manifest(tmp_path, with_moods("forgetful"), environment={"MOOD": mood}, allow=allow)
        return run_hook(hook, keyword=" or ".join(f"{case}[resolver" for case in cases))

    return run


@pytest.mark.parametrize(("mood", "case", "finding", "entry"), FAULTS)
def test_what_is_stale_is_an_error(run_mood, mood, case, finding, entry):
    (only,) = run_mood(mood, [case]).findings
    assert (only.id, only.severity) == (finding, "error")
    assert entry is None or entry in only.entries


def test_with_no_cache_it_conforms(run_mood):
    results = run_mood("", {case for _, case, _, _ in FAULTS})
    assert (results.status, results.findings) == (0, [])


def test_an_allowed_allocator_may_have_no_ipc_handle(run_mood):
    allow = [{"family": "cuMemAlloc", "becomes": "cuMemAllocManaged"}]
    assert run_mood("managed", ["calls.shared", "calls.shareable"], allow).status == 0
