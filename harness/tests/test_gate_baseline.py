"""The baseline's file: exact, small, and never lost."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuconform.gate.baseline import Baseline, updated
from cuconform.gate.coverage import blocks_of, cells_of, place_of
from cuconform.gate.file import load_baseline, save_baseline
from saved_runs import HOSTILE, bypassed, cell, command, passed, results_of, save

NAMES = st.sampled_from(["", "a", "b"])


@given(st.dictionaries(st.tuples(NAMES, NAMES), st.sets(st.tuples(NAMES, NAMES, NAMES))))
def test_boxes_hold_exactly_the_passes(table):
    cells = [
        cell(
            *(passed(subject, route, step) for step, subject, route in keys),
            variant=variant,
            driver=f"d{driver}",
        )
        for (variant, driver), keys in table.items()
    ]
    blocks = blocks_of(results_of(*cells))
    assert {place: covered.passed for place, covered in cells_of(blocks).items()} == {
        place_of(item): {check[:3] for check in item.checks} for item in cells
    }
    assert sum(block.passes for block in blocks) == sum(map(len, table.values()))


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


def test_many_checks_take_few_lines_and_their_order_does_not_matter(tmp_path):
    checks = [
        passed(f"cuThing{number}", route) for number in range(900) for route in ("lazy", "now", "dlsym")
    ]
    for name, order in (("a", checks), ("b", checks[::-1])):
        results = results_of(*(cell(*order, driver=str(driver)) for driver in range(8)))
        save_baseline(tmp_path / name, updated(Baseline(), results))
    text = (tmp_path / "a").read_text()
    assert text == (tmp_path / "b").read_text()
    assert "passed: 21600" in text and len(text.splitlines()) < 20 and len(text) < 5000


@pytest.mark.parametrize("update", [[], ["--update"]])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format: 1", "format: 2", "newer than this release"),
        ("format: 1", "format: [", "not valid YAML"),
        ("format: 1", "", "'format' is a required"),
        ("reason: ''", "raeson: x", "did you mean 'reason'"),
        ("reason: ''", "expires: 01/02/2030", "is not a date"),
        ("reason: ''", "expires: 2030-02-30", "is not a date"),
        ("known:", "known:\n  - id: bypassed.not-exported", "given twice"),
        ("known:", "budgets: {launch: fast}\nknown:", "expected a number"),
        ("which: e", "which: A", "damaged"),
        ("which: ", "# ", "no `which`"),
    ],
)
def test_a_bad_baseline_is_named_and_left_as_it_was(tmp_path, old, new, cause, update):
    run, file = save(tmp_path / "run", cell(bypassed(), passed("cuInit"))), tmp_path / "baseline.yaml"
    command("gate", run, "--baseline", file, "--update")
    file.write_text(text := file.read_text().replace(old, new))
    ended = command("gate", run, "--baseline", file, *update)
    assert ended.status == 2 and f"{file}:" in ended.err and cause in ended.err
    assert file.read_text() == text


def test_a_missing_baseline_says_how_to_make_one(tmp_path):
    ended = command("gate", save(tmp_path / "run", cell(passed())), "--baseline", tmp_path / "none.yaml")
    assert ended.status == 2 and "--update" in ended.err
