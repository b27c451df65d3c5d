"""A damaged results file is refused as it is read; what is read can be shown."""

import base64
import copy
import json
import tracemalloc

import pytest
import zstandard

from cuconform.errors import CannotJudge
from cuconform.results import store
from cuconform.results.model import Fact, Measure
from saved_runs import cell, command, misled, passed, save

ODD_VALUES = [None, True, -1, 10**400, float("nan"), "'", [], [[]], {}, {"a": 1}]


@pytest.fixture
def run(tmp_path):
    facts = [Fact("quota", "malloc", "refused", 2), Fact("blind-spot", "heap", "took memory", 4096)]
    bench = [Measure("launch", "gpu", 10.0, 20.0, 2.0, 1.5, 2.5)]
    return save(tmp_path / "run", cell(passed(), misled(), facts=facts), bench=bench)


def opened(file):
    """With its cells unpacked."""
    raw = json.loads(file.read_text())
    return raw | {"packed_cells": json.loads(zstandard.decompress(base64.b64decode(raw["packed_cells"])))}


def packed(data):
    return base64.b64encode(zstandard.compress(data)).decode()


def places(value, place=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*place, key)
        yield from places(item, (*place, key))


def damaged(raw, place, *replacement):
    raw = parent = copy.deepcopy(raw)
    for key in place[:-1]:
        parent = parent[key]
    if replacement:
        parent[place[-1]] = replacement[0]
    else:
        del parent[place[-1]]
    if isinstance(raw.get("packed_cells"), dict):
        raw["packed_cells"] = packed(json.dumps(raw["packed_cells"]).encode())
    return json.dumps(raw)


def test_any_one_value_changed_or_removed_is_refused_or_can_be_shown(run, tmp_path):
    file, baseline = run / "results.json", tmp_path / "b.yaml"
    command("gate", run, "--baseline", baseline, "--update")
    raw, shown = opened(file), {}
    for place in places(raw):
        for replacement in [(), *((value,) for value in ODD_VALUES)]:
            file.write_text(text := damaged(raw, place, *replacement))
            try:
                shown[repr(store.load_results(run))] = text
            except CannotJudge as error:
                assert str(error).startswith(f"{file}: ")
    assert shown
    for text in shown.values():
        file.write_text(text)
        assert command("report", run, "--html", "--junit", "--markdown", "--baseline", baseline).status == 0
        assert command("report", run, "--baseline", baseline).status == 0


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("format",), 3, "format 3 is newer"),
        (("run", "hook"), 7, "run.hook: expected text, found 7"),
        (("run", "shard"), [3, 2], "run.shard: expected [I, N]"),
        (("packed_cells", "cells", 0, "evidence"), "GPU", "cells[0].evidence: expected one of 'gpu'"),
        (("packed_cells", "checks", 1, 4), -1, "packed_cells.checks[1]: "),
        (("packed_cells",), "AAAA", "packed_cells: it is damaged"),
        (("findings",), [], "findings: none stands for the wrong-entry check"),
        (("bench", 0, 4), float("inf"), "bench[0].ratio: expected a number"),
    ],
)
def test_the_message_names_the_place(run, place, value, cause):
    file = run / "results.json"
    file.write_text(damaged(opened(file), place, value))
    ended = command("report", run, "--html")
    assert ended.status == 2 and cause in ended.err
    assert not (run / "report.html").exists()


@pytest.mark.parametrize("kind", ["bytes", "records", "checks"])
def test_a_small_file_that_would_fill_the_memory_is_refused(run, kind):
    raw = opened(file := run / "results.json")
    cells = raw["packed_cells"]
    many = cells | {"lists": [[0] * 100_000], "cells": [cells["cells"][0]] * 500}
    data = {
        "bytes": b" " * (65 << 20),
        "records": b"[" + b"[]," * 4_000_000 + b"[]]",
        "checks": json.dumps(many).encode(),
    }
    file.write_text(json.dumps(raw | {"packed_cells": packed(data[kind])}))
    tracemalloc.start()
    ended, peak = command("report", run), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (ended.status, "than the limit" in ended.err, peak < 100 << 20) == (2, True, True)


@pytest.mark.parametrize(
    "data",
    [b"", b"[]", b"null", b'{"format": 1}', b'{"format": 1, "find', b"\xff\x00\xfe", b"[" * 99999],
    ids=lambda data: repr(data[:20]),
)
def test_other_files_are_refused_and_left_alone(run, tmp_path, data):
    (run / "results.json").write_bytes(data)
    for arguments in (
        ["report"],
        ["gate", "--baseline", tmp_path / "b.yaml", "--update"],
        ["merge", "--out", tmp_path / "o"],
    ):
        ended = command(*arguments, run)
        assert ended.status == 2 and "results.json" in ended.err
    assert (run / "results.json").read_bytes() == data


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"standin"', "5", "cells.jsonl:2: not a cell's result: evidence"),
        ("wrong-version", "novel", "'novel'"),
    ],
)
def test_a_damaged_cell_of_an_unfinished_run(tmp_path, old, new, cause):
    file = save(tmp_path / "run", cell(misled()), finished=False) / "cells.jsonl"
    file.write_text(file.read_text().replace(old, new))
    ended = command("report", file.parent)
    assert ended.status == 2 and cause in ended.err
