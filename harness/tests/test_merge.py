"""Joining runs."""

import pytest

from cuconform.results.model import Measure
from cuconform.results.store import load_results
from saved_runs import bypassed, cell, command, passed, results_of, save

A, B, C = cell(passed(), driver="470"), cell(bypassed(), driver="535"), cell(bypassed(route="now"))


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_shards_join_into_the_plain_run(tmp_path):
    shards = save(tmp_path / "2", B, shard=[2, 2]), save(tmp_path / "1", A, C, shard=[1, 2])
    assert command("merge", *shards, "--out", "all").status == 1
    joined, plain = load_results(tmp_path / "all"), results_of(A, B, C)
    assert (joined.cells, joined.findings) == (plain.cells, plain.findings)
    assert joined.run.shard == [] and sorted(joined.run.planned) == sorted(plain.run.planned)


def test_each_machine_gives_a_column_and_shared_cells_count_once(tmp_path):
    cost = Measure("launch", "gpu", 1, 2, 2, 2, 2)
    first = save(tmp_path / "a", A, cell(passed(), driver="gpu-535", evidence="gpu"))
    second = save(tmp_path / "b", A, cell(passed(), driver="gpu-580", evidence="gpu"), bench=[cost])
    assert command("merge", first, second, "--out", "all").status == 0
    joined = load_results(tmp_path / "all")
    assert [item.driver for item in joined.cells] == ["470", "gpu-535", "gpu-580"]
    assert joined.bench == [cost]


@pytest.mark.parametrize(
    ("first", "cells", "second", "cause"),
    [
        ({}, [B], {"hook_id": "other"}, "different hooks"),
        ({}, [B], {"version": "2.0"}, "release 2.0"),
        ({}, [B], {"finished": False}, "unfinished"),
        ({}, [B], {"planned": [B.id, C.id]}, "unfinished"),
        ({}, [cell(bypassed(), driver="470")], {}, "disagree on memory.pitch[linked-470]"),
        ({"shard": [1, 3]}, [B], {"shard": [3, 3]}, "shard 2/3 is missing"),
        ({"shard": [1, 2]}, [B], {}, "shard 2/2 is missing"),
        ({"shard": [1, 2]}, [A], {"shard": [1, 2]}, "shard 1/2 is given twice"),
        ({"shard": [1, 2]}, [B], {"shard": [2, 3]}, "one of 3 shards"),
        ({"shard": [1, 2]}, [A], {"shard": [2, 2]}, "different selections"),
        ({}, [B], {"finding": "bypassed.not-exported"}, "only the checks of bypassed.not-exported"),
        ({"shard": [1, 2]}, [B, C, cell(driver="595")], {"shard": [2, 2]}, "different selections"),
    ],
)
def test_runs_that_do_not_belong_together_are_refused(tmp_path, first, cells, second, cause):
    ended = command(
        "merge", save(tmp_path / "a", A, **first), save(tmp_path / "b", *cells, **second), "--out", "all"
    )
    assert ended.status == 2 and cause in ended.err
    assert not (tmp_path / "all").exists()


def test_neither_an_input_nor_a_strangers_folder_is_overwritten(tmp_path):
    runs = save(tmp_path / "a", A), save(tmp_path / "b", B)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes").touch()
    assert [command("merge", *runs, "--out", out).status for out in ("a", "mine")] == [2, 2]
    assert load_results(runs[0]).cells == [A]
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes"]


@pytest.mark.parametrize(
    "selections",
    [
        ({"keyword": "calls.basics"}, {"keyword": "calls.odd"}),
        ({"entries": ["cuMemAlloc"]}, {"entries": ["cuMemFree"]}),
    ],
)
def test_even_shards_of_different_selections_are_refused(run_hook, selections):
    for index, selection in enumerate(selections, 1):
        run_hook(shard=[index, 2], **selection)
    ended = command("merge", "run0", "run1", "--out", "all")
    assert ended.status == 2 and "shards of different selections" in ended.err
