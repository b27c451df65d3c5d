"""A run's folder never speaks for another run, and never loses the user's files."""

import shutil
from pathlib import Path

import pytest

import cuconform
from cuconform.build.samples import sample_hook
from cuconform.results.store import load_results
from cuconform.runner.session import Session
from saved_runs import bypassed, cell, command, passed, save
from small_hooks import SMALL_RUN

OUT = Path("out")
RECORDING = Path(__file__).with_name("stored") / "0.3.0/pitch.cucorec"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def writers():
    hook = ["--hook", sample_hook("flawed", "dlsym-missed")]
    return {
        "run": [*SMALL_RUN, *hook],
        "audit": ["audit", *hook, "--driver=580", "true"],
        "replay": ["replay", RECORDING, *hook, "--driver=580"],
        "replay with no hook": ["replay", RECORDING, "--driver=580"],
        "merge": ["merge", save(Path("part"), cell(bypassed()))],
        "run that cannot start": ["run", "--no-such-option"],
        "merge that is refused": ["merge", "absent"],
    }


def into_out(arguments):
    return command(arguments[0], "--out", OUT, *arguments[1:])


def test_old_reports_go_and_the_users_files_stay(writers):
    for name, arguments in writers.items():
        shutil.rmtree(OUT, ignore_errors=True)
        command("report", save(OUT, cell(passed())), "--html", "--junit", "out/deep/tests.xml", "--markdown")
        (OUT / "report.sarif").write_text(command("report", OUT, "--sarif", "-").out)
        shutil.copy(OUT / "report.html", OUT / "last-night.html")
        (OUT / "report.md").write_text((OUT / "report.md").read_text() + "My notes.")
        (OUT / "junit.xml").write_text("of my own tests")
        into_out(arguments)
        left = {path.name for path in OUT.rglob("*") if path.is_file() and "json" not in path.suffix}
        assert (name, left) == (name, {"last-night.html", "report.md", "junit.xml"})
        assert command("report", OUT).out.count("libhook.so conforms") == 0, name


def test_nothing_else_writes_where_a_run_is_going_on(writers, monkeypatch):
    run_cell, ended = Session.run, {}

    def meanwhile(session, chosen):
        monkeypatch.setattr(Session, "run", run_cell)
        writers["resume"] = [*SMALL_RUN, "--resume"]
        ended.update({name: into_out(arguments) for name, arguments in writers.items()})
        with pytest.raises(cuconform.CannotJudge, match="another run is writing here"):
            cuconform.run_hook(drivers=["580"], keyword="calls.basics", out=OUT)
        return run_cell(session, chosen)

    monkeypatch.setattr(Session, "run", meanwhile)
    assert into_out(SMALL_RUN).status == 0
    assert {each.status for each in ended.values()} == {2}
    told = {name for name, each in ended.items() if "out: another run is writing here" in each.err}
    assert writers.keys() - told == {"run that cannot start", "merge that is refused"}
    assert load_results(OUT).run.hook == "the reference hook"
    assert into_out(writers["merge"]).status == 1
