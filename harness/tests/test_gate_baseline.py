"""The baseline's file: exact, small, and never lost."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuconform.errors import CannotJudge
from cuconform.gate.baseline import Baseline, Known, Terms, updated
from cuconform.gate.changes import Kind, hold
from cuconform.gate.coverage import Spot, boxes_of, faults_in
from cuconform.gate.file import load_baseline, save_baseline
from cuconform.results.model import Check, Detail, Verdict
from saved_runs import HOSTILE, bypassed, cell, command, passed, results_of, save

OLD = Path(__file__).with_name("stored") / "0.2.0/baseline.yaml"
NAMES = st.sampled_from(["", "a", "b"])


@settings(derandomize=True, database=None)
@given(st.dictionaries(st.builds(Spot, *[NAMES] * 6), st.frozensets(NAMES, min_size=1)))
def test_boxes_hold_exactly_their_checks(faults):
    boxes = boxes_of(faults)
    assert faults_in(boxes) == faults


@pytest.mark.parametrize("name", ["12.10", "007", "no", "null", "~", "1e3", "a: b # c", "é", "2030-01-01"])
def test_names_that_yaml_could_misread_come_back(tmp_path, name):
    results = results_of(
        cell(passed(step=name), bypassed(name), driver=name, toolkit=name), hook=name, version=name
    )
    baseline = updated(Baseline(), results)
    save_baseline(tmp_path / "baseline.yaml", baseline)
    assert load_baseline(tmp_path / "baseline.yaml") == baseline


def test_a_hostile_hook_passes_its_own_baseline(tmp_path):
    run = save(tmp_path / "run", cell(passed(HOSTILE), bypassed(HOSTILE, "now")), hook=HOSTILE)
    assert command("gate", run, "--baseline", tmp_path / "b.yaml", "--update").status == 0
    assert command("gate", run, "--baseline", tmp_path / "b.yaml").status == 0


def test_a_finding_takes_a_few_lines_and_the_order_of_its_checks_does_not_matter(tmp_path):
    checks = [
        bypassed(f"cuThing{number}", route) for number in range(900) for route in ("lazy", "now", "dlsym")
    ]
    for name, order in (("a", checks), ("b", checks[::-1])):
        results = results_of(*(cell(*order, driver=str(driver)) for driver in range(8)))
        save_baseline(tmp_path / name, updated(Baseline(), results))
    text = (tmp_path / "a").read_text()
    assert text == (tmp_path / "b").read_text()
    assert len(text.splitlines()) < 20


def test_format_1_becomes_todays_with_what_people_wrote(tmp_path):
    notes = "    reason: Not ours.\n    link: https://example.org/1\n    expires: 2999-01-31\n"
    file = tmp_path / "baseline.yaml"
    file.write_text(
        OLD.read_text().replace("    reason: ''\n", notes).replace("dlsym-missed", "not-exported")
    )
    update, before = (
        ["gate", save(tmp_path / "run", cell(bypassed())), "--baseline", file, "--update"],
        file.read_text(),
    )
    assert (command(*update).status, file.read_text()) == (2, before)  # the run lacks some of its cells
    assert command(*update, "--prune").status == 0
    assert notes in file.read_text() and "format: 3" in file.read_text() and "which" not in file.read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("which: e", "which: A", "damaged"), ("which: ", "# ", "no `which`")]
)
def test_a_damaged_baseline_of_format_1(tmp_path, old, new, cause):
    (tmp_path / "b.yaml").write_text(OLD.read_text().replace(old, new))
    with pytest.raises(CannotJudge, match=rf"b\.yaml:\d+: .*{cause}"):
        load_baseline(tmp_path / "b.yaml")


@pytest.mark.parametrize("update", [[], ["--update"]])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format: 3", "format: 4", "newer than this release"),
        ("format: 3", "format: [", "not valid YAML"),
        ("format: 3", "", "'format' is a required"),
        ("reason: ''", "raeson: x", "did you mean 'reason'"),
        ("reason: ''", "expires: 01/02/2030", "is not a date"),
        ("reason: ''", "expires: 2030-02-30", "is not a date"),
        ("known:", "known:\n  - id: bypassed.not-exported", "given twice"),
        ("known:", "budgets: {launch: fast}\nknown:", "expected a number"),
        ("coverage: e", "coverage: A", "damaged"),
    ],
)
def test_a_bad_baseline_is_named_and_left_as_it_was(tmp_path, old, new, cause, update):
    run, file = save(tmp_path / "run", cell(bypassed(), passed("cuInit"))), tmp_path / "baseline.yaml"
    command("gate", run, "--baseline", file, "--update")
    file.write_text(text := file.read_text().replace(old, new))
    ended = command("gate", run, "--baseline", file, *update)
    assert ended.status == 2 and f"{file}:" in ended.err and cause in ended.err
    assert file.read_text() == text


def test_format_2_becomes_todays_with_what_people_wrote(tmp_path):
    old = load_baseline(OLD.parents[1] / "0.3.0/baseline.yaml")
    assert all(known.seen for known in old.known) and old.known
    save_baseline(tmp_path / "b.yaml", old)
    assert load_baseline(tmp_path / "b.yaml") == replace(old, terms=Terms())


def test_a_small_baseline_cannot_stand_for_millions_of_checks(tmp_path):
    names = ", ".join(map(str, range(16)))
    sides = ", ".join(f"{side}: [{names}]" for side in ("variants", "drivers", "steps", "routes"))
    covered = "covered: [{case: c, evidence: standin, drivers: [580]}]"
    (tmp_path / "b.yaml").write_text(
        f"format: 2\nundecided: [{{in: {{case: c, {sides}}}, entries: [{names}]}}]\n{covered}"
    )
    with pytest.raises(CannotJudge, match="more than the limit"):
        load_baseline(tmp_path / "b.yaml")


def test_a_missing_baseline_says_how_to_make_one(tmp_path):
    ended = command("gate", save(tmp_path / "run", cell(passed())), "--baseline", tmp_path / "none.yaml")
    assert ended.status == 2 and "--update" in ended.err


@pytest.mark.parametrize("still_fails", [True, False])
def test_older_entries_that_are_now_one_finding_keep_what_people_wrote(still_fails):
    def over(site):
        detail = Detail("over-limit", "error", "the limit", "more", ("cuMemAlloc_v2",), site=site)
        return Check("play", "cuMemAlloc_v2", "room", Verdict.DIVERGED, detail)

    def entry(name, case, **written):
        return Known(f"diverged.{name}", severity="error", cases=(case,), **written)

    race = over("concurrent-calls")
    results = results_of(
        cell(over(""), case="quota.sum"),
        cell(race, case="quota.race"),
        cell(race if still_fails else passed(), case="sharing.race"),
    )
    known = [
        entry("over-limit", "quota.sum", reason="pitch"),
        entry("quota.race", "quota.race", reason="threads", link="#1", expires=date(2040, 1, 2)),
        entry("sharing.race", "sharing.race", reason="processes", link="#2", expires=date(2040, 1, 1)),
    ]
    old = replace(updated(Baseline(), results), release="0.3.0", known=known)
    fixed = [c.finding for c in hold(results, old, date(2030, 1, 1)).changes if c.kind == Kind.FIXED]
    assert fixed == ["diverged.sharing.race"] * (not still_fails)
    joined = ("threads; processes; #2", "#1", date(2040, 1, 1))
    assert {each.id: (each.reason, each.link, each.expires) for each in updated(old, results).known} == {
        "diverged.over-limit": ("pitch", "", None),
        "diverged.over-limit.concurrent-calls": joined
        if still_fails
        else ("threads", "#1", date(2040, 1, 2)),
    }
