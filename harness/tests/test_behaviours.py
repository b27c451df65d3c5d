"""The stand-in against a GPU's kept answers, and the language that both are asked in."""

import lzma
import random
from dataclasses import replace
from pathlib import Path

import pytest

from cuconform.api.device import recorded_device
from cuconform.behaviours.answers import GRANULE, Answer
from cuconform.behaviours.ask import ask
from cuconform.behaviours.kept import Kept, compare, load_answers
from cuconform.errors import CannotJudge
from cuconform.program.generate import random_program
from cuconform.program.lower import Lowered, Target
from cuconform.program.text import parse, read_programs, stated_programs
from cuconform.runner.play import Player
from user_programs import standin

ANSWERS = Path(__file__).parents[2] / "reports/answers"


def differing(kept):
    calls = list(compare(kept, ask(kept.programs, standin())))
    return [f"{call.program.name}: {call}" for call in calls if not call.agrees], len(calls)


def test_the_stated_behaviours_are_the_gpus():
    kept = load_answers(ANSWERS / "stated.xz")
    assert {(p.name, p.tag, p.text) for p in kept.programs} == {
        (p.name, p.tag, p.text) for p in stated_programs()
    }
    assert len(kept.programs) >= 600
    wrong, count = differing(kept)
    assert len(wrong) <= count / 100, "\n".join(wrong)


@pytest.mark.parametrize("part", [slice(100), pytest.param(slice(100, None), marks=pytest.mark.nightly)])
def test_the_random_programs_are_the_gpus(part):
    kept = load_answers(ANSWERS / "random.xz")
    assert len(kept.programs) >= 2000
    wrong, count = differing(replace(kept, programs=kept.programs[part], answers=kept.answers[part]))
    assert len(wrong) <= count / 1000, "\n".join(wrong[:50])


def test_a_seed_gives_one_program_that_can_be_played():
    programs = [random_program(seed) for seed in range(30)]
    assert programs == [random_program(seed) for seed in range(30)]
    assert len({program.text for program in programs}) == 30
    assert all(Lowered(programs, Target(standin())).calls)


def test_fidelity_fails_on_an_answer_that_differs(cli, tmp_path):
    program = parse("cuDeviceGetCount(_)\ncuMemGetInfo_v2(_, None)", "it", source="own")
    for count, taken, status in ((1, GRANULE, 0), (2, 0, 1), (1, GRANULE + 1, 1)):
        Kept(
            "card", "580.1", [program], [{1: Answer(0, {"count": count}), 2: Answer(0, {"taken": taken})}]
        ).save(tmp_path / "a")
        assert cli("fidelity", "a").returncode == status


def test_the_size_of_memory_counts_only_on_the_card_that_the_stand_in_plays(cli, tmp_path):
    program, answers = parse("cuDeviceTotalMem_v2(_, 0)", "it", source="own"), {1: Answer(0, {"bytes": 1})}
    for device, status in ((recorded_device().name, 1), ("another", 0)):
        Kept(device, "580.1", [program], [answers]).save(tmp_path / "a")
        assert cli("fidelity", "a").returncode == status


def test_the_stand_ins_answers_are_never_kept(cli, tmp_path):
    done = cli("ask", "--driver=580", "--random=1", "-o", "a")
    assert (done.returncode, (tmp_path / "a").exists()) == (2, False)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("cuMemFree_v2(4096)", "cannot be a number"),
        ("cuMemAllocManaged(a, 1, 1)", "managed memory"),
        ("nvmlDeviceSetComputeMode(card, 0)", "change the card"),
        ("cuMemFree_v2(a)", "nothing is called a"),
        ("cuMemAlloc_v2(a)", "takes 2 arguments"),
        ("cuArrayCreate_v2(a, {Wide: 1})", "no field Wide"),
        ("cuNothing()", "no such entry point"),
        ("import os", "expected a call"),
        ("cuInit(", "never closed"),
    ],
)
def test_a_line_that_must_not_be_played(tmp_path, line, cause):
    (tmp_path / "own.calls").write_text(f"# a comment\n== One\ncuInit(0)\n{line}\n")
    with pytest.raises(CannotJudge, match=f"own.calls:4: .*{cause}"):
        Lowered(read_programs(tmp_path / "own.calls"), Target(standin()))


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "a.calls").write_bytes("\ufeff== [alone] One \r\nwith thread:\r\n\tcuInit(0)\r\n".encode())
    [program] = read_programs(tmp_path / "a.calls")
    assert (program.tag, program.title, len(program.calls)) == ("alone", "One", 1)


def test_no_stale_handle_reaches_a_driver():
    text = """cuModuleLoadData(m, MODULE)
cuModuleGetFunction(f, m, "empty")
cuFuncGetModule(alias, f)
cuModuleUnload(alias)
cuModuleUnload(m)
cuFuncGetName(_, f)
cuMemAlloc_v2(a, 0)
cuMemFree_v2(a)"""
    [answers] = ask([parse(text, "it", source="own")], standin())
    assert sorted(answers) == [1, 2, 3, 4, 7]


@pytest.mark.parametrize(
    "content", [b"text", lzma.compress(b'{"format": 1}\n[1]'), lzma.compress(b"x" * 999)[:30]]
)
def test_damaged_answers(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(CannotJudge, match=r"a: line \d: not a file of answers"):
        load_answers(tmp_path / "a")


@pytest.mark.parametrize("library", ["driver", "nvml", "runtime"])
def test_a_probes_result_does_not_depend_on_the_probes_before_it(library):
    """A hook is swept in whatever order is left after its crashes, and once for each of its addresses."""
    player = Player(standin(), library).calling(standin().names)
    probes = {
        name: probe for name, probe in player.sweep.probes.items() if probe.variant in ("small", "wide")
    }
    names = [
        name for name, probe in probes.items() if not (probe.is_pretended or probe.family.endswith("Query"))
    ]

    def results(order):
        steps = player.play([probes[name].blocks for name in order], None, called_only=True).trace.steps
        return {name: {call.result for call in steps[name].calls if call.is_probe} for name in order}

    shuffled = random.Random(1).sample(names, len(names))
    assert results([name for name in shuffled for _ in range(2)]) == results(names)
