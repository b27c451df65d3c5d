"""A verdict says what its run was narrowed to."""

import html
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cuconform.results.model import Scope
from saved_runs import cell, command, passed, save


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verdicts(run):
    """The verdict of each output, and nothing around it."""

    def report(*options):
        return command("report", run, *options).out

    page = report("--html", "-")
    return [
        report().splitlines()[-2],
        report("--markdown", "-").splitlines()[0].replace("\\", ""),
        *(html.unescape(re.search(f"<{tag}>.*</{tag}>", page)[0]) for tag in ("h1", "title")),
        " ".join(
            test.get("name") for test in ElementTree.fromstring(report("--junit", "-")).iter("testcase")
        ),
    ]


def test_every_verdict_of_a_narrowed_run_names_its_options():
    options = "--driver 580 --toolkit 12 --suite sweep -k 'not calls' --entry cuMemAlloc --shard 1/2"
    ran = command("run", *shlex.split(options))
    assert ran.status == 0, ran.err
    (run,) = Path("cuconform-runs").glob("2*")
    command("gate", run, "--baseline", "b.yaml", "--update")
    gate = command("gate", run, "--baseline", "b.yaml")
    said = [ran.out.splitlines()[-2], gate.out.splitlines()[-1], *verdicts(run)]
    assert (gate.status, [line for line in said if f"in a run narrowed to {options}" not in line]) == (0, [])


def test_a_whole_run_is_not_called_narrowed():
    assert "narrowed" not in "".join(verdicts(save(Path("run"), cell(passed()))))


@pytest.mark.parametrize(
    ("other", "words"),
    [(Scope(["535"]), "in runs narrowed to --driver 580, and to --driver 535."), (Scope(), "0 warnings).")],
)
def test_merged_runs_are_narrowed_unless_one_is_whole(other, words):
    save(Path("a"), cell(passed()), scopes=[Scope(["580"])])
    save(Path("b"), cell(passed(), driver="535"), scopes=[other])
    assert words in command("merge", "a", "b", "--out", "all").out


def test_no_report_says_that_a_run_of_one_finding_conforms():
    said = verdicts(save(Path("run"), cell(passed()), finding="bypassed.not-exported"))
    assert [line for line in said if "conforms" in line or "bypassed.not-exported" not in line] == []
