"""Faults that need many objects, many bytes, a thread that has ended, or a name in a reused buffer."""

import pytest

from small_hooks import manifest, with_moods

CASES = "world.crowds or world.heirs or loader.reused-name"


@pytest.fixture
def run_mood(run_hook, tmp_path):
    def run(mood, **keys):
        return run_hook(
            manifest(tmp_path, with_moods("cramped"), environment={"MOOD": mood}, **keys), keyword=CASES
        )

    return run


@pytest.mark.parametrize(
    ("mood", "finding", "entry"),
    [
        ("few-allocations", "diverged.out-of-memory", "cuMemAlloc_v2"),
        ("narrow-total", "diverged.out-of-memory", "cuMemAlloc_v2"),
        ("few-streams", "crashed.crash.abort-in-cuStreamCreate", "cuStreamCreate"),
        ("thread-owns", "diverged.state-differs", "cuMemcpyDtoHAsync_v2"),
        ("by-address", "diverged.lookup-cached-by-pointer", "cuGetProcAddress_v2"),
    ],
)
def test_a_fault_is_an_error_and_the_only_finding(run_mood, mood, finding, entry):
    (only,) = run_mood(mood).findings
    assert (only.id, only.severity, entry in only.entries) == (finding, "error", True)


def test_with_no_fault_it_conforms(run_mood):
    results = run_mood("")
    assert (results.status, results.findings) == (0, [])


def test_a_limit_does_not_excuse_refusing_a_crowd_that_fits_it(run_mood):
    results = run_mood("few-allocations", memory_limit="1GiB")
    assert [finding.id for finding in results.findings] == ["diverged.out-of-memory"]
