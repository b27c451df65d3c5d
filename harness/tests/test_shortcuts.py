"""What makes a run fast changes no verdict: kept control runs, skimmed lookups, spared rules, and workers."""

import os
import signal
import uuid
from contextlib import nullcontext, suppress

import pytest

from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.execute import controls, process
from cuconform.judge import compare
from cuconform.judge.attribute import Judge
from cuconform.judge.invariants import answers
from cuconform.runner import front, programs, sweeps
from cuconform.runner.selection import Selection, standin_for
from cuconform.runner.session import Session

SOME = {
    "toolkits": ["13.0"],
    "keyword": "calls.basics or calls.errors or launch.runtime or loader.foreign-handle",
}


def verdicts(results):
    return {(cell.id, *check[:4], check.finding) for cell in results.cells for check in cell.checks}


@pytest.fixture
def launched(monkeypatch):
    """For each process, whether it had a hook."""
    hooked, prepare = [], process._prepare
    monkeypatch.setattr(
        process, "_prepare", lambda job, *rest: (hooked.append(bool(job.hook)), prepare(job, *rest))
    )
    return hooked


@pytest.mark.parametrize(
    "name", ["flag-ignored", "resolvers-mixed-up", "size-truncated", "failure-status", "resolver-self"]
)
@pytest.mark.parametrize(
    "chosen", [SOME, {"entries": ["cuMemAlloc", "cuLaunchKernel"]}], ids=["programs", "sweep"]
)
def test_the_long_way_gives_the_same_verdicts(name, chosen, run_hook, monkeypatch):
    hook = sample_hook("flawed", name)
    run_hook(hook, **chosen)
    short = run_hook(hook, **chosen)
    read = process.read_records
    monkeypatch.setattr(process, "read_records", lambda *arguments: read(*arguments[:4]))
    monkeypatch.setattr(compare, "is_untouched", lambda *_: False)
    monkeypatch.setattr(Judge, "is_left_alone", lambda *_: False)
    monkeypatch.setattr(answers, "is_alike", lambda *_: False)
    for module in (programs, sweeps):
        monkeypatch.setattr(module, "kept_control", process.execute)
    assert verdicts(short) == verdicts(run_hook(hook, **chosen))
    assert short.verdicts["pass"]


def test_a_second_run_starts_every_hooked_process_and_no_other(run_hook, launched):
    run_hook(**SOME)
    first = launched.count(True)
    launched.clear()
    run_hook(**SOME)
    assert launched == [True] * first


def test_a_control_run_that_goes_wrong_is_not_kept(launched):
    job = process.Job(["/bin/sh", "-c", f"exit 3 # {uuid.uuid4()}"], standin_for("580"))
    assert [controls.kept_control(job).ending for _ in range(2)] == [("exit", 3)] * 2
    assert len(launched) == 2


def spread_run(folder):
    session = Session(Selection(str(sample_hook("flawed", "flag-ignored")), drivers=["550", "580"], **SOME))
    folder, cells = front.start(session, folder, resuming=False)
    return front.run_cells(session, folder, cells, 3, (), lambda *_: nullcontext(lambda: None))


def test_workers_give_the_plain_run(tmp_path, run_hook):
    plain = run_hook(sample_hook("flawed", "flag-ignored"), ["550", "580"], **SOME)
    assert plain.findings
    assert verdicts(spread_run(tmp_path / "spread")) == verdicts(plain)


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "its worker was killed"),
        (lambda: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_worker_that_fails_ends_the_run(tmp_path, monkeypatch, mishap, words):
    monkeypatch.setattr(Session, "run", lambda *_: mishap())
    with pytest.raises(CannotJudge, match=words):
        spread_run(tmp_path / "spread")
    assert not (tmp_path / "spread/results.json").exists()


def test_a_worker_whose_interrupt_is_lost_still_ends(tmp_path, monkeypatch):
    def run(*_):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        raise OSError("the clearing up failed")

    monkeypatch.setattr(Session, "run", run)
    with pytest.raises(CannotJudge, match="its worker was killed"):
        spread_run(tmp_path / "spread")


def test_a_kept_control_run_has_the_calls_of_a_fresh_one():
    session = Session(Selection(drivers=["580"], keyword="calls.basics[resolver"))
    runner = session.runner(session.cells[0])
    job = runner.job(runner.names, None)
    controls.kept_control(job)
    kept, fresh = controls.kept_control(job).trace.steps, process.execute(job, called_only=True).trace.steps
    assert list(kept) == list(fresh)
    for name, step in fresh.items():
        assert (kept[name].outline(), kept[name].reached()) == (step.outline(), step.reached())
        assert kept[name].answers() == step.answers()
        assert [[below.entry for below in call.children] for call in kept[name].calls] == [
            [below.entry for below in call.children] for call in step.calls
        ]
    assert any(step.outline() for step in kept.values())
