"""What a finding about a limit is blamed on, and whom it is said to affect."""

import pytest
import yaml

from cuconform.build.samples import sample_hook, sample_variant
from cuconform.files import SHIM, SUITES
from cuconform.render.finding import brief, everything
from small_hooks import manifest


def restated(folder, hook, drop=(), **keys):
    """A sample's manifest with other keys."""
    stated = yaml.safe_load(hook.read_text())
    library = hook.parent / stated.pop("library")
    return manifest(
        folder, library, **{key: value for key, value in stated.items() if key not in drop} | keys
    )


def errors(results):
    return {finding.id: finding for finding in results.findings if finding.severity == "error"}


def test_a_stated_limit_binds_a_path_that_the_claims_leave_out(tmp_path, run_hook):
    hook = restated(tmp_path, sample_hook("flawed", "virtual-uncounted"), claims=["cuMemAlloc", "cuMemFree"])
    assert list(errors(run_hook(hook, keyword="quota.paths[resolver"))) == ["bypassed.quota-escape"]


def test_a_quota_with_no_stated_limit_is_told_the_key(tmp_path, run_hook):
    hook = restated(tmp_path, sample_hook("correct", "quota"), drop=["memory_limit"])
    results = run_hook(hook, entries=["cuMemAlloc", "cuMemGetInfo", "cuDeviceTotalMem", "cuCtxSetLimit"])
    assert (results.status, errors(results)) == (2, {})
    assert results.findings[0].id == "inconclusive.limit-not-stated"
    assert "`memory_limit`" in results.undecided


@pytest.fixture
def skipped_by_resolver(tmp_path):
    """A correct sample whose resolver gives the driver's own address for one name."""

    def build(sample, name):
        source = SHIM / "correct/parts/pointers.c"
        text = source.read_text()
        faulty = text.replace("if (!result)", f'if (!result && strcmp(name, "{name}"))')
        return sample_variant("correct", sample, source, faulty, tmp_path)

    return build


def test_a_bypass_explains_a_wrong_count(skipped_by_resolver, run_hook):
    results = run_hook(skipped_by_resolver("sharer", "cuMemFree"), keyword="quota.sum or quota.churn")
    assert list(errors(results)) == ["bypassed.resolver-missed"]


def test_a_bypass_explains_a_wrong_pace(skipped_by_resolver, run_hook, tmp_path):
    case = yaml.safe_load((SUITES / "compute.yaml").read_text())["cases"][0]
    (tmp_path / "one.yaml").write_text(
        yaml.safe_dump({"cases": [case | {"steps": {"graph": ["cuGraphLaunch"]}, "starts": {}}]})
    )
    results = run_hook(skipped_by_resolver("sharer", "cuGraphLaunch"), suites=[str(tmp_path / "one.yaml")])
    assert list(errors(results)) == ["bypassed.resolver-missed"]


def test_an_escape_names_the_programs_that_take_its_path(run_hook):
    (finding,) = errors(
        run_hook(sample_hook("flawed", "virtual-uncounted"), keyword="quota.paths[resolver")
    ).values()
    assert {"jax", "nccl", "pytorch-expandable"} <= set(finding.affects)
    assert ("pytorch" in finding.affects, finding.seen_to_fail) == (False, [])


def test_a_program_is_affected_by_a_wrong_lookup_only_if_it_calls_that_entry_point(
    skipped_by_resolver, run_hook
):
    results = run_hook(
        skipped_by_resolver("sharer", "cuMemAllocPitch"), keyword="clients.pytorch[ or cuda-python-13"
    )
    finding = errors(results)["bypassed.resolver-missed"]
    assert (finding.affects, finding.seen_to_fail) == (["cuda-python-13"], [])


def test_where_no_program_is_known_nothing_is_said_of_programs(run_hook):
    results = run_hook(sample_hook("flawed", "crash"), entries=["cuMemAllocPitch"])
    (finding,) = errors(results).values()
    assert "affect" not in brief(finding)
    assert dict(everything(finding, results, "run"))["Affects"] == []


def test_a_program_that_fails_in_its_replay_is_said_to(run_hook):
    results = run_hook(sample_hook("flawed", "crash"), keyword="cuda-python-13 or clients.pytorch[")
    (finding,) = errors(results).values()
    assert finding.affects == finding.seen_to_fail == ["cuda-python-13"]
    assert "cuda-python-13 (it showed in their runs)" in brief(finding)
