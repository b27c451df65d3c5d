"""The shipped recordings are current, and a damaged one is refused."""

import base64
import gzip
import json
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuconform.api.layout import layout_of
from cuconform.errors import CannotJudge
from cuconform.files import KERNELS, SUITES
from cuconform.program.model import Name
from cuconform.program.recorded.addresses import Addresses
from cuconform.program.recorded.replay import write_replay
from cuconform.runner.recordings import is_stale
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session
from cuconform.trace.events import Called
from cuconform.trace.recording import read_events, read_origin, write_recording
from user_programs import standin

SAMPLE = SUITES / "recordings/launch.runtime/12.9-static-legacy.cucorec"
OLD = Path(__file__).with_name("stored") / "0.2.0/pitch.cucorec"
STRAY_THREAD = b'{"recording": 2, "program": "", "driver": "", "device": ""}\n["wrote", 1, "", 5]\n["end"]\n'


def rows_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


@pytest.fixture(scope="module")
def replayed():
    cells = Session(Selection(drivers=["580"])).cells
    return [cell for cell in cells if cell.evidence == "replay"]


def test_every_cell_has_a_recording_of_its_program_as_it_is_now(replayed):
    assert {cell.recording for cell in replayed} == set(SUITES.glob("recordings/*/*"))
    assert [cell.id for cell in replayed if is_stale(cell)] == []


def test_a_changed_program_makes_its_recording_stale(replayed, tmp_path):
    cell = replayed[0]
    changed = tmp_path / cell.case.program.name
    changed.write_text(cell.case.program.read_text() + "\n")
    assert is_stale(replace(cell, case=replace(cell.case, program=changed)))


def test_shipped_recordings_came_from_a_gpu_and_hold_no_device_code(replayed):
    for cell in replayed:
        origin = read_origin(cell.recording)
        assert origin.device.startswith("NVIDIA") and origin.driver and not origin.whole
        for call in (e for e in read_events(cell.recording) if isinstance(e, Called) and "Load" in e.entry):
            images = [a.name for a in layout_of(call.entry).arguments if a.role == "image"]
            assert call.inputs.keys().isdisjoint(images)


def test_format_1_loses_nothing_on_its_way_to_format_2(tmp_path):
    write_recording(tmp_path / "copy", read_origin(OLD), read_events(OLD))
    events, rows = list(read_events(tmp_path / "copy")), rows_of(OLD)[1:-1]
    assert events == list(read_events(OLD)) and len(events) == len(rows)
    for call, row in ((event, row) for event, row in zip(events, rows, strict=True) if row[0] == "call"):
        words = {
            value >> shift & (1 << 64) - 1 for value in call.arguments.values() for shift in range(0, 512, 64)
        }
        assert words | {0} == {*row[4], 0}
        kept = [held.data for side in (call.inputs, call.outputs) for held in side.values()]
        assert kept == [base64.b64decode(blob[3]) for blob in row[5] + row[6]]


def test_a_parameter_that_a_header_has_renamed_is_still_found(tmp_path):
    write_recording(tmp_path / "copy", read_origin(OLD), read_events(OLD))
    text = gzip.decompress((tmp_path / "copy").read_bytes())
    assert b'"pPitch"' in text
    (tmp_path / "copy").write_bytes(gzip.compress(text.replace(b'"pPitch"', b'"rowBytes"')))
    assert list(read_events(tmp_path / "copy")) == list(read_events(OLD))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (lambda good: good[: len(good) // 2], "truncated or corrupt"),
        (lambda _: b"\x7fELF and so on", "line 1: not a recording"),
        (lambda _: b"", "line 1: not a recording"),
        (lambda good: gzip.compress(gzip.decompress(good)[:-8]), "before its end mark"),
        (lambda _: gzip.compress(b'{"recording": 3}\n'), "recording format 3"),
        (lambda _: gzip.compress(STRAY_THREAD), "line 2: not a valid event: its thread has not begun"),
        (lambda good: good + good, "goes on after its end mark"),
        (lambda _: gzip.compress(b" " * (120 << 20), 6), "expands past the limit"),
    ],
)
def test_a_bad_file_gets_exit_2_and_the_place(tmp_path, cli, content, complaint):
    (tmp_path / "bad").write_bytes(content(SAMPLE.read_bytes()))
    done = cli("replay", "bad", "--driver", "580")
    assert (done.returncode, complaint in done.stderr, "Traceback" in done.stderr) == (2, True, False), (
        done.stderr
    )


ANYTHING = st.recursive(
    st.none() | st.integers() | st.text(max_size=8), lambda inner: st.lists(inner, max_size=4), max_leaves=6
)
BLOBS = st.lists(
    st.tuples(
        st.integers(0, 15), st.integers(0, 1), st.integers(0, 2), st.sampled_from(["", "AA==", "////////"])
    ),
    max_size=2,
)


MAPS = st.dictionaries(st.sampled_from(["dptr", "hStream", "f", "word0"]), ANYTHING, max_size=2)


@pytest.fixture(scope="module", params=[1, 2])
def written(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("written") / "file"
    write_recording(path, read_origin(SAMPLE), read_events(SAMPLE))
    return json.dumps(rows_of(OLD if request.param == 1 else path))


@settings(derandomize=True, deadline=None, max_examples=70, database=None)
@given(st.integers(1, 90), st.integers(0, 8), ANYTHING | BLOBS | MAPS)
def test_no_change_to_a_line_gives_anything_but_a_script_or_a_message(
    written, tmp_path_factory, back, column, value
):
    rows, folder = json.loads(written), tmp_path_factory.mktemp("changed")
    rows[-back][column % len(rows[-back])] = value
    (folder / "file").write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode(), 1))
    with suppress(CannotJudge):
        assert write_replay(folder, folder / "file", standin(), False).script.stat().st_size > 0


def test_addresses_map_by_interval_and_handles_by_type():
    known, base = Addresses(), 0x7F00_0000_0000
    known.add_range(base + 512, 100, name="v7")
    known.add_handle("CUkernel", 0x5555_0000, name="v8")
    assert [known.address(base + n) for n in (511, 512, 612, 613)] == [
        None,
        Name("v7"),
        Name("v7", 100),
        None,
    ]
    assert list(known.within(bytes(8) + (base + 520).to_bytes(8, "little"))) == [(8, Name("v7", 8))]
    assert [known.handle(kind, 0x5555_0000) for kind in ("CUfunction", "CUevent")] == [Name("v8"), None]
    known.add_range(base, 4096, name="v9")  # the old one was freed, and its place is used again
    assert known.address(base + 520) == Name("v9", 520)


def test_a_users_stale_recording_is_played_with_a_warning(tmp_path, cli):
    shutil.copytree(SUITES / "recordings/memory.pitch", tmp_path / "recordings/mine.pitch")
    shutil.copy(KERNELS / "runtime/pitch.c", tmp_path)
    case = "{id: mine.pitch, requirement: It works., kind: runtime, program: pitch.c, steps: {malloc: []}}"
    (tmp_path / "mine.yaml").write_text(f"format: 1\ncases: [{case}]\n")
    arguments = ("run", "--suite=mine.yaml", "--driver=580", "-k", "10.0-shared-legacy")
    assert cli(*arguments).stderr == ""
    with (tmp_path / "pitch.c").open("a") as source:
        source.write("/* changed */\n")
    done = cli(*arguments)
    assert done.returncode == 0
    assert "10.0-shared-legacy.cucorec: its program has changed" in done.stderr
