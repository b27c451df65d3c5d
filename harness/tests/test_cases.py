"""Reading suites as people write them."""

import re
from pathlib import Path

import pytest

from cuconform.errors import CannotJudge
from cuconform.files import SUITES
from cuconform.inputs.cases import load_suites, suite_names
from cuconform.inputs.yamlfile import read_yaml

SAMPLE = """\
cases:
  - id: mine.copy
    requirement: Copies arrive.
    kind: runtime
    program: runtime/pitch.c
    from: 12.10
    steps:
      malloc:
        - {entry: cuMemcpyHtoD_v2, per_thread: cuMemcpyHtoD_v2_ptds}
        - {entry: cuCtxSynchronize, before: 13.0}
        - {entry: cuCtxSynchronize_v2, from: 13.0}
"""


def load(folder, text, encoding="utf-8"):
    (folder / "mine.yaml").write_bytes(text.encode(encoding))
    return load_suites([str(folder / "mine.yaml")])


def test_every_shipped_suite_has_cases():
    assert {case.suite for case in load_suites()} == set(suite_names())


def test_expectations_follow_the_toolkit_and_the_stream_mode(tmp_path):
    (case,) = load(tmp_path, SAMPLE.replace("\n", "\r\n"), "utf-8-sig")
    assert case.since == "12.10"
    assert case.expected("12.10", False) == {"malloc": ("cuMemcpyHtoD_v2", "cuCtxSynchronize")}
    assert case.expected("13.0", True) == {"malloc": ("cuMemcpyHtoD_v2_ptds", "cuCtxSynchronize_v2")}


def test_a_program_beside_the_suite_comes_first(tmp_path):
    (tmp_path / "runtime").mkdir()
    (tmp_path / "runtime/pitch.c").touch()
    assert load(tmp_path, SAMPLE)[0].program == tmp_path / "runtime/pitch.c"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("requirement", "requirment", ":3: cases: unknown key 'requirment'; did you mean 'requirement'?"),
        ("kind: runtime", "kind: runtim", ":4: cases.kind: 'runtim' is not allowed; did you mean 'runtime'?"),
        ("pitch.c", "absent.c", ":5: cases.program: no file 'runtime/absent.c'"),
        ("12.10", "twelve", ":6: cases.from: 'twelve' is not a toolkit version"),
        ("from: 12.10", "fresh: 3", ":6: cases.fresh: expected true or false"),
        ("cuCtxSynchronize,", "cuCtxSynchronise,", ":10: cases.steps.malloc.entry: no entry point"),
        (SAMPLE[SAMPLE.index("    steps") :], "", ":2: cases: mine.copy has no steps"),
        (SAMPLE, SAMPLE + SAMPLE.removeprefix("cases:\n"), ":12: cases.id: mine.copy is used twice"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, message):
    with pytest.raises(CannotJudge) as caught:
        load(tmp_path, SAMPLE.replace(old, new))
    assert f"mine.yaml{message}" in str(caught.value)


def test_an_id_belongs_to_one_suite(tmp_path):
    (tmp_path / "mine.yaml").write_text(SAMPLE.replace("mine.copy", "memory.pitch"))
    with pytest.raises(CannotJudge, match=r"memory\.pitch is also in"):
        load_suites(["memory", str(tmp_path / "mine.yaml")])


@pytest.mark.parametrize(
    ("name", "message"), [("memroy", "did you mean 'memory'"), ("no.yaml", "No such file")]
)
def test_a_suite_that_is_not_there(name, message):
    with pytest.raises(CannotJudge, match=message):
        load_suites([name])


@pytest.mark.parametrize("number", [0, 1])
def test_the_manuals_examples_run(number, run_hook, tmp_path):
    page = (Path(__file__).parents[2] / "docs/cases.md").read_text()
    (suite,), programs = (re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL) for kind in ("yaml", "c"))
    (tmp_path / "mine.yaml").write_text(suite + "    options: {size: 1048576}\n")
    (tmp_path / "allocate.c").write_text(programs[number])
    results = run_hook(suites=[str(tmp_path / "mine.yaml")])
    assert (results.status, set(results.verdicts)) == (0, {"pass"})


@pytest.mark.parametrize("name", suite_names())
def test_a_shipped_suite_keeps_to_the_schema(name):
    assert read_yaml(SUITES / f"{name}.yaml", "cases").data["cases"]


def test_a_case_of_a_program_that_was_split_keeps_every_step(tmp_path):
    text = "cases: [{id: mine, requirement: r, kind: driver, program: driver/quota.c, steps: %s}]"
    text %= "{plain: [], churn: [], pool: [], nvml-dlsym: []}"
    assert [(case.id, case.program.name, list(case.steps)) for case in load(tmp_path, text)] == [
        ("mine", "over_limit.calls.j2", ["plain", "pool"]),
        ("mine.churn", "counting.calls.j2", ["churn"]),
        ("mine.nvml-dlsym", "totals.calls.j2", ["nvml-dlsym"]),
    ]
    (tmp_path / "driver").mkdir()
    (tmp_path / "driver/quota.c").touch()
    assert [case.program for case in load(tmp_path, text + "\n")] == [tmp_path / "driver/quota.c"]
