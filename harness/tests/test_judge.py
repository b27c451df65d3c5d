"""The judge's rules, on made-up lookups, calls and checks."""

import dataclasses
import itertools

import pytest

from cuconform.api.profile import shipped_profile
from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import Manifest
from cuconform.judge.allow import Terms
from cuconform.judge.attribute import Judge
from cuconform.judge.compare.answers import wrong_answer
from cuconform.judge.compare.routing import bypassed as bypasses
from cuconform.judge.interception import Interception, intercepted_by
from cuconform.judge.memory import Usage
from cuconform.layouts.trace import Owner, Route
from cuconform.results.model import Check, Detail, Verdict
from cuconform.runner.confirm import Attempt, Steps, run_steps
from cuconform.trace.format import Blob, Call, Lookup, pack_blob
from cuconform.trace.steps import EXIT, Ending, Outcome, Step, Trace
from saved_runs import bypassed, cell, passed, results_of

MIB, PROFILE = 1 << 20, shipped_profile("580")


def lookup(entry, route=Route.DLSYM, owner=Owner.HOOK, target=1, name=None, via=None, version=0):
    given = entry if owner == Owner.DRIVER else ""
    return Lookup(route, name or entry, entry, owner, given, target, "", via, version, 0, 0, None, 0, 1)


def terms_for(*lookups, claims=()):
    return Terms(Manifest(None, "hook", (), claims=claims), Interception(PROFILE, intercepted_by(lookups)))


def bypass(entry, terms):
    verdict, detail = Judge.of_lookups(terms).other(bypasses(lookup(entry, owner=Owner.DRIVER), terms.hook))
    return verdict, detail and detail.cause, detail and detail.severity


def test_a_wrapper_that_is_only_lent_to_the_per_thread_form_does_not_intercept_it():
    terms = terms_for(lookup("cuLaunchKernel", Route.NOPLT), lookup("cuLaunchKernel_ptsz", Route.RESOLVER))
    assert set(terms.hook.routes) == {"cuLaunchKernel"}
    assert bypass("cuLaunchKernel_ptsz", terms) == ("bypassed", "per-thread-missed", "error")


def test_one_function_exported_under_two_names_intercepts_both():
    names = {"cuLaunchKernel", "cuLaunchKernel_ptsz"}
    assert set(terms_for(*(lookup(name, Route.NOPLT) for name in names)).hook.routes) == names


@pytest.mark.parametrize(
    ("wrapped", "claims", "asked", "expected"),
    [
        ("cuMemAlloc_v2", (), "cuMemAlloc_v2", ("bypassed", "dlsym-missed", "error")),
        ("cuEventQuery", (), "cuEventQuery", ("bypassed", "dlsym-missed", "warning")),
        ("cuEventQuery", ("cuEventQuery",), "cuEventQuery", ("bypassed", "dlsym-missed", "error")),
        ("cuMemAlloc", (), "cuMemAlloc_v2", ("bypassed", "version-missed", "error")),
        ("cuMemAlloc", (), "cuMemAlloc", ("bypassed", "dlsym-missed", "warning")),
        ("cuMemAlloc_v2", (), "cuMemAlloc", ("bypassed", "legacy-missed", "warning")),
        ("cuMemAlloc_v2", (), "cuGraphAddNode", ("unclaimed", "sibling", "warning")),
        ("cuLaunchKernel", (), "cuGraphAddNode", ("unclaimed", "sibling", "warning")),
        ("cudaLaunchKernel", (), "__cudaLaunchKernel", ("unclaimed", "sibling", "warning")),
        ("cuMemAlloc_v2", (), "cuMemCreate", ("unclaimed", "sibling", "warning")),
        ("cuMemAlloc_v2", ("allocate",), "cuMemCreate", ("bypassed", "claim-untouched", "error")),
        ("cuMemAlloc_v2", (), "cuEventQuery", ("unclaimed", None, None)),
    ],
)
def test_the_weight_of_a_bypass(wrapped, claims, asked, expected):
    assert bypass(asked, terms_for(lookup(wrapped, Route.NOPLT), claims=claims)) == expected


@pytest.mark.parametrize(
    ("name", "version", "cause", "reason"),
    [
        ("cuMemAlloc", 1999, "out-of-range", "that form is newer"),
        ("cuMemAlloc", 13010, "out-of-range", "the driver is of version 13000"),
        ("cuMemAlloc_v2", 13000, "offers-absent", "no suffixes"),
        ("cuNoSuchFunction", 13000, "offers-absent", "no such function"),
    ],
)
def test_an_answer_that_the_driver_would_not_give_says_why(name, version, cause, reason):
    asked = lookup("", Route.RESOLVER, name=name, via=lookup("cuGetProcAddress"), version=version)
    detail = wrong_answer(asked, Interception(PROFILE, {}))
    assert detail.cause.name == cause
    assert reason in detail.expected


def allocation(size, address=0):
    output = pack_blob(Blob(0, 0, 0, address.to_bytes(8, "little")))
    return Call(0, "cuMemAlloc_v2", 2, None, 0, 0, 0, (1, size), b"", output, 1, 1)


def test_a_refusal_is_false_once_as_much_has_been_granted():
    usage = Usage(512 * MIB)
    assert usage.is_over(allocation(100 * MIB))  # the hook may be counting a context
    usage.count(allocation(100 * MIB, address=4096), False)
    assert usage.is_over(allocation(100 * MIB))
    usage.count(Call(0, "cuMemFree_v2", 2, None, 0, 0, 0, (4096,), b"", b"", 1, 1), False)
    assert not usage.is_over(allocation(100 * MIB))
    assert not Usage(0).is_over(allocation(1 << 40))


def test_a_cause_is_one_finding_with_one_id():
    error, warning = bypassed("cuMemFree_v2"), bypassed("cuEventQuery", severity="warning")
    (both,) = results_of(cell(passed(), warning, error)).findings
    (alone,) = results_of(cell(warning)).findings
    assert (both.severity, both.entries, both.checks) == ("error", ["cuMemFree_v2", "cuEventQuery"], 2)
    assert (alone.severity, alone.id) == ("warning", both.id)


def confirmed(cause_of):
    """Each step's check, where `cause_of(step, batch, turn)` gives the cause of its failure, if it fails."""
    turns = []

    def check(step, batch):
        cause = cause_of(step, list(batch), len(turns))
        verdict = Verdict.INCONCLUSIVE if cause in ("follows", "unmodelled") else Verdict.DIVERGED
        return (
            Check(step, "", "", verdict, Detail(cause, "error"))
            if cause
            else Check(step, "", "", Verdict.PASS)
        )

    def attempt(tried):
        batch = tried.steps
        turns.append(batch)
        trace = Trace({name: Step(name) for name in batch}, [], [], EXIT)
        return Attempt(Outcome(trace, Ending("exit", 0), ""), {step: [check(step, batch)] for step in batch})

    return {item.step: item for item in run_steps(Steps(["a", "b"], attempt))[0]}


@pytest.mark.parametrize("doubt", ["follows", "unmodelled"])
@pytest.mark.parametrize(("alone", "verdict"), [("refused", "diverged"), ("", "pass")])
def test_a_failure_in_doubt_is_decided_alone(doubt, alone, verdict):
    checks = confirmed(lambda step, batch, _: "" if step == "a" else doubt if "a" in batch else alone)
    assert checks["b"].verdict == verdict


def test_a_failure_that_needs_an_earlier_step_stands():
    check = confirmed(lambda step, batch, _: "refused" if step == "b" and "a" in batch else "")["b"]
    assert (check.verdict, check.detail.attempts) == ("diverged", ())


def test_a_failure_seen_once_is_flaky_and_never_a_pass():
    check = confirmed(lambda step, _, turn: "refused" if (step, turn) == ("b", 1) else "")["b"]
    assert (check.verdict, check.detail.attempts) == ("diverged", ("diverged", "pass", "pass"))


@pytest.mark.parametrize(("threads", "tries"), [((1,), 0), ((1, 2), 5)])
def test_a_failure_among_threads_is_tried_until_its_luck_shows(threads, tries):
    turns = itertools.count(1)

    def attempt(_):
        step = Step("a")
        step.calls += (dataclasses.replace(allocation(1), tid=tid) for tid in threads)
        failure = Check("a", "", "", Verdict.DIVERGED, Detail("over-limit", "error"))
        judged = {"a": [failure if next(turns) < 5 else Check("a", "", "", Verdict.PASS)]}
        return Attempt(Outcome(Trace({"a": step}, [], [], EXIT), Ending("exit", 0), ""), judged)

    (check,), _ = run_steps(Steps(["a"], attempt))
    assert (check.verdict, len(check.detail.attempts)) == ("diverged", tries)


def test_a_step_that_could_not_run_is_a_gap_and_never_a_pass():
    died = Attempt(Outcome(Trace({"a": Step("a")}, [], [], "a"), Ending("signal", 9), ""), {"a": [passed()]})
    checks, _ = run_steps(Steps(["a", "b"], lambda _: died, apart=False))
    results = results_of(cell(*checks))
    assert (results.status, [finding.id for finding in results.findings]) == (2, ["inconclusive.skipped"])


def test_many_wrappers_that_die_alike_are_one_finding():
    def findings(*families):
        details = (Detail("crash", "error", entries=(name,), site=f"null-in-{name}") for name in families)
        return results_of(cell(*(Check("", d.entries[0], "", Verdict.CRASHED, d) for d in details))).findings

    families = ["cuInit", "cuMemAlloc", "cuMemFree", "cuEventQuery", "cuStreamQuery"]
    assert len(findings(*families[:4])) == 4
    assert [finding.id for finding in findings(*families)] == ["crashed.crash.null-in-wrappers"]


@pytest.mark.parametrize(
    ("entry", "message"), [("cuMemAlocc", "did you mean"), ("cudaMalloc", "matches no cell")]
)
def test_an_entry_that_matches_nothing_cannot_be_judged(entry, message, run_hook):
    with pytest.raises(CannotJudge, match=message):
        run_hook(entries=[entry])
