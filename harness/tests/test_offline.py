"""A run on a GPU machine with no network. The GPU, its toolkit and the programs that it runs are mocks."""

from pathlib import Path
from tempfile import mkdtemp

import pytest

from cuconform.api.profile import shipped_profile
from cuconform.build import download, toolkits
from cuconform.build.driver import Driver
from cuconform.results.store import load_results
from cuconform.runner import front, selection, session
from saved_runs import command, passed

RUN = ["run", "--driver=gpu", "-k", "memory.pitch and shared-legacy", "-n0", "--out=out"]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The versions that the machine has."""
    versions = ["13.0"]
    gpu = Driver("gpu", shipped_profile("580"), Path("libcuda.so.1"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(download, "_CHANNEL", (tmp_path / "unreachable").as_uri())
    monkeypatch.setattr(toolkits, "find_toolkit", lambda version: version in versions)
    monkeypatch.setattr(
        toolkits, "cached", lambda name, key, fill, compiled: fill(Path(mkdtemp(dir=tmp_path)))
    )
    monkeypatch.setattr(session, "installed_toolkits", lambda: versions)
    monkeypatch.setattr(selection, "why_no_gpu", lambda: "")
    monkeypatch.setattr(selection, "live_driver", lambda name: gpu)
    monkeypatch.setattr(front, "check_loads", lambda *_: "")
    monkeypatch.setattr(front, "live_program", lambda *_: Path("program"))
    monkeypatch.setattr(session.Session, "_fill", lambda _, result, cell: result.checks.append(passed()))
    return versions


def toolkits_that_ran():
    return {cell.toolkit for cell in load_results(Path("out")).cells if cell.checks == [passed()]}


def test_it_runs_with_the_toolkit_that_is_there_and_names_the_rest(installed):
    ended = command(*RUN)
    assert (ended.status, toolkits_that_ran()) == (0, {"13.0"}), ended.err
    verdict = ended.out.splitlines()[-2]
    assert "without CUDA 10.0, 11.2, 11.8, 12.4, 12.9, 13.2, 13.5 on the GPU" in verdict
    assert "13.2, 13.5 did not run on the GPU: conda-forge cannot be reached" in ended.out


def test_an_installed_toolkit_outside_the_matrix_is_run_only_where_others_are_missing(installed):
    installed[:] = ["12.6"]
    assert (command(*RUN).status, toolkits_that_ran()) == (0, {"12.6"})
    installed += session.TOOLKITS
    assert (command(*RUN).status, toolkits_that_ran()) == (0, set(session.TOOLKITS))


def test_a_toolkit_that_was_asked_for_must_be_there(installed):
    ended = command(*RUN, "--toolkit=12.4", "--toolkit=13.0")
    assert ended.status == 2 and "cannot fetch CUDA 12.4" in ended.err


def test_resume_runs_what_was_left_out(installed):
    command(*RUN)
    installed.append("12.4")
    assert (command(*RUN, "--resume").status, toolkits_that_ran()) == (0, {"12.4", "13.0"})


def test_what_was_left_out_fails_the_gate_and_stays_in_the_baseline(installed):
    gate = ["gate", "out", "--baseline=b.yaml"]
    installed.append("12.4")
    assert [command(*words).status for words in (RUN, [*gate, "--update"], gate)] == [0, 0, 0]
    before = Path("b.yaml").read_text()
    installed.pop()
    assert [command(*words).status for words in (RUN, [*gate, "--update"], gate)] == [0, 0, 1]
    assert Path("b.yaml").read_text() == before
