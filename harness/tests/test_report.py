"""The report's command line, and its three formats as text."""

import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cuconform.gate.failures import sightings
from cuconform.render.chart import chart_of
from cuconform.render.command import shell_line
from cuconform.render.text import printable
from cuconform.results.model import Check, Detail, Fact, Measure, Verdict, Where
from saved_runs import HOSTILE, bypassed, cell, command, misled, passed, results_of, save

RUN = Path("cuconform-runs/one")
UNSUPPORTED = Check("", "", "", Verdict.UNSUPPORTED, Detail(actual="the driver is too old"))


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rendered(option, *arguments):
    ended = command("report", *(arguments or [RUN]), option, "-")
    assert ended.status == 0, ended.err
    return ended.out


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("--html", f"{RUN}/report.html"),
        (f"{RUN} --html", f"{RUN}/report.html"),
        (f"--html {RUN}", f"{RUN}/report.html"),
        (f"--html {RUN}/results.json", f"{RUN}/report.html"),
        (f"--html -- {RUN}", f"{RUN}/report.html"),
        ("--html out.html", "out.html"),
        (f"{RUN} --html deep/out.html", "deep/out.html"),
        (f"--html=out.html {RUN}", "out.html"),
        (f"{RUN} --html --junit --markdown", f"{RUN}/report.html {RUN}/junit.xml {RUN}/report.md"),
        ("--junit j.xml --markdown --html h", f"j.xml {RUN}/report.md h"),
    ],
)
def test_the_folder_and_the_file_are_both_optional(line, written):
    save(RUN, cell(bypassed()))
    before = set(Path().rglob("*"))
    assert command("report", *line.split()).status == 0
    assert {str(path) for path in set(Path().rglob("[!.]*")) - before if path.is_file()} == set(
        written.split()
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nowhere --html", "nowhere: no such folder"),
        (". --html", "not a cuconform run"),
        (f"--html={RUN}/results.json", "one of the report's inputs"),
        ("--html x --junit x", "two formats"),
        (f"--html {RUN}/run.json/x", "cannot write"),
    ],
)
def test_bad_usage_is_explained_and_loses_nothing(line, cause):
    before = (save(RUN, cell(passed())) / "results.json").read_bytes()
    ended = command("report", *line.split())
    assert ended.status == 2 and cause in ended.err
    assert (RUN / "results.json").read_bytes() == before


def test_with_no_format_the_summary_is_printed():
    save(RUN, cell(bypassed()))
    assert "libhook.so does not conform" in command("report").out


@pytest.mark.parametrize("option", ["--html", "--junit", "--markdown"])
@pytest.mark.parametrize("more", [[], ["calls.odd[580]"]])
def test_an_unfinished_run_is_never_said_to_conform(option, more):
    save(RUN, cell(passed()), finished=False, planned=[cell().id, *more])
    text = rendered(option)
    assert "the run is unfinished" in text and " conforms" not in text
    assert "the run is unfinished" in command("report").out


def test_only_cells_that_ran_on_a_gpu_are_gpu_evidence():
    replayed = cell(passed(), case="launch.runtime", evidence="replay")
    save(RUN, cell(passed()), replayed, cell(UNSUPPORTED, driver="gpu-580", evidence="gpu"))
    assert "Evidence: Stand-in, 1 cell; Replay, 1 cell. No GPU was used." in rendered("--markdown")
    assert "No GPU was used" in rendered("--html")
    save(RUN, cell(passed(), driver="gpu-580", evidence="gpu"))
    assert "Evidence: GPU, 1 cell.\n" in rendered("--markdown")
    assert "No GPU was used" not in rendered("--html")


def test_junit_has_a_test_for_each_cell():
    broken = Check("x", "", "", Verdict.BROKEN, Detail("broken", "warning", "it ends", "it hangs"))
    outcomes = {
        "1": passed(),
        "2": bypassed(),
        "3": UNSUPPORTED,
        "4": broken,
        "5": bypassed(severity="warning"),
    }
    save(RUN, *(cell(check, driver=driver) for driver, check in outcomes.items()))
    suite = ElementTree.fromstring(rendered("--junit")).find("testsuite[@name='memory']")
    assert [[child.tag for child in test] for test in suite] == [
        [],
        ["failure"],
        ["skipped"],
        ["error"],
        ["system-out"],
    ]
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", "1"]
    assert "expected the hook's address; but the driver's own" in suite.find(".//failure").text


def test_with_a_baseline_regressions_come_first_and_known_errors_fail_no_test():
    old = cell(bypassed(), bypassed(route="now"))
    command("gate", save(RUN, old, cell(passed(), driver="535")), "--baseline", "b.yaml", "--update")
    save(RUN, old, cell(passed(), misled(), driver="535"))
    text = rendered("--markdown", RUN, "--baseline", "b.yaml")
    assert text.index("The gate fails") < text.index("error (regression)") < text.index("error (known)")
    root = ElementTree.fromstring(rendered("--junit", RUN, "--baseline", "b.yaml"))
    assert [test[0].tag for test in root.iter("testcase")] == ["failure", "skipped", "failure"]


def test_runs_are_compared():
    runs = save(Path("a"), cell(passed()), hook="good"), save(Path("b"), cell(bypassed()), hook="bad")
    text = rendered("--markdown", *runs)
    assert "|  | good (a) | bad (b) |" in text and "| bypassed.not-exported | not found | 1 check |" in text


def test_hostile_text_stays_text():
    hostile = cell(
        bypassed(HOSTILE), driver=HOSTILE, output=HOSTILE, facts=[Fact("quota", HOSTILE, "granted")]
    )
    command("gate", save(RUN, cell(passed())), "--baseline", "b.yaml", "--update")
    save(RUN, hostile, hook=HOSTILE, hook_arguments=["--hook", f"{HOSTILE}\n```\n# x"])
    arguments = (RUN, RUN, "--baseline", "b.yaml")
    assert "<img" not in rendered("--html", *arguments)
    output = ElementTree.fromstring(rendered("--junit", *arguments)).find(".//system-out").text
    assert output == printable(HOSTILE).replace("\ufffe", "\\ufffe")
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(rendered("--markdown", *arguments))
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "strong_open", "strong_close"}
    assert printable(HOSTILE) in inline[0].content
    assert [block.content.count("\n") for block in blocks if block.type in ("fence", "html_block")] == [1]
    for ended in (command("report", RUN), command("gate", RUN, "--baseline", "b.yaml")):
        assert "onerror" in ended.out and not {"\x1b", "\x00"} & set(ended.out)


@settings(max_examples=50, deadline=None)
@given(st.lists(st.one_of(st.binary(), st.text("'\"\\$`! \n1é").map(str.encode)), min_size=1))
def test_a_command_to_copy_gives_back_its_arguments(words):
    words = [word.replace(b"\0", b"") for word in words]
    line = shell_line(["printf", r"%s\0", *map(os.fsdecode, words)])
    assert line.isprintable()
    assert subprocess.run(["bash", "-c", line], capture_output=True).stdout.split(b"\0")[:-1] == words


def test_checks_lead_to_the_findings_that_the_judge_made():
    own = Check("x", "", "", Verdict.DIVERGED, Detail("requirement:memory.pitch", "error"))
    results = results_of(
        cell(bypassed(), bypassed(route="now", severity="warning"), misled(), own, passed("cuInit"))
    )
    assert {name: len(seen) for name, seen in sightings(results).items()} == {
        f.id: f.checks for f in results.findings
    }


def test_the_chart_is_logarithmic_and_holds_every_bar():
    chart = chart_of([Measure("m", "gpu", 1, ratio, ratio, ratio, ratio) for ratio in (0, 1, 10, 100)])
    zero, one, ten, hundred = (bar.ratio for bar in chart.bars)
    assert 0 <= zero < one == chart.one and hundred <= 100
    assert hundred - ten == pytest.approx(ten - one, abs=0.02)


def test_junit_has_times():
    save(RUN, cell(passed(), seconds=1.25), cell(passed(), driver="535", seconds=0.5))
    root = ElementTree.fromstring(rendered("--junit"))
    assert [each.get("time") for each in root.iter()] == ["1.750", "1.750", "0.500", "1.250"]


def test_sarif_puts_a_finding_on_the_hooks_own_line(tmp_path):
    where = (Where("memcpy", "/usr/include/string.h", 3), Where("wrapper", f"{tmp_path}/src/my hook.c", 12))
    save(RUN, cell(passed("cuInit"), bypassed("[a](b){0}", where=where), misled()))
    (run,) = json.loads(rendered("--sarif"))["runs"]
    results = {result["ruleId"]: result for result in run["results"]}
    places = {name: result["locations"][0]["physicalLocation"] for name, result in results.items()}
    assert {name: (p["artifactLocation"]["uri"], p["region"]["startLine"]) for name, p in places.items()} == {
        "bypassed.not-exported": ("src/my%20hook.c", 12),
        "wrong-entry.wrong-version": ("libhook.so", 1),
    }
    assert results.keys() == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert r"\[a\](b){{0}}" in results["bypassed.not-exported"]["message"]["text"]


@pytest.mark.parametrize(
    ("more", "shown"),
    [
        ([], {}),
        ([misled()], {"wrong-entry.wrong-version": "new"}),
        ([bypassed(route="now")], {"bypassed.not-exported": "updated"}),
    ],
)
def test_sarif_leaves_out_a_known_finding_unless_it_got_worse(more, shown):
    command("gate", save(RUN, cell(passed("cuInit"), bypassed())), "--baseline", "b.yaml", "--update")
    save(RUN, cell(passed("cuInit"), bypassed(), *more))
    (run,) = json.loads(rendered("--sarif", RUN, "--baseline", "b.yaml"))["runs"]
    assert {result["ruleId"]: result["baselineState"] for result in run["results"]} == shown
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == list(shown)


def test_the_body_of_each_junit_outcome_has_its_message():
    command("gate", save(RUN, cell(passed())), "--baseline", "b.yaml", "--update")
    save(RUN, cell(bypassed()), cell(UNSUPPORTED, driver="418"), finished=False)
    outcomes = ElementTree.fromstring(rendered("--junit", RUN, "--baseline", "b.yaml")).findall(
        ".//*[@message]"
    )
    assert sorted(each.tag for each in outcomes) == ["error", "failure", "failure", "skipped"]
    assert [each.get("message") for each in outcomes] == [each.text.splitlines()[0] for each in outcomes]


def test_the_summary_fits_a_screen_and_leads_with_what_hurts():
    def failed(cause, verdict, site="", subject="cuMemAlloc_v2"):
        return Check(site, subject, "lazy", verdict, Detail(cause, "error", "a", "b", (subject,), site=site))

    formalities = [failed("resolver-status", Verdict.DIVERGED, subject=f"cuThing{n}") for n in range(500)]
    crashes = [failed("crash", Verdict.CRASHED, f"null-in-helper{n}") for n in range(60)]
    met = cell(failed("error-hidden", Verdict.DIVERGED), case="clients.pytorch", program="pytorch")
    save(RUN, cell(*formalities, *crashes, failed("quota-escape", Verdict.BYPASSED, "plain")), met)
    lines = command("report", RUN).out.splitlines()
    assert len(lines) <= 40
    assert lines[0].startswith("error: bypassed.quota-escape")
    listed = [
        line.split(": ")[1] for line in command("explain", "--run", RUN).out.splitlines() if ": " in line
    ]
    assert listed[-2:] == ["diverged.error-hidden", "diverged.resolver-status"]
    assert "pytorch" in command("explain", "diverged.error-hidden").out.partition("Affects")[2]
