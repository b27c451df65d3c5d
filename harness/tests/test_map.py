"""The runtime map and the real programs: what their recordings let `explain` say."""

import pytest

from cuconform.advise.function import explain_function, reaches_of, why_unrecorded
from cuconform.advise.program import explain_program, real_programs
from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import meaning
from cuconform.api.names import family_of
from small_hooks import assert_refused, cuconform

RUNTIME = [family for family, (entry, *_) in catalogue().families.items() if entry.library == "runtime"]


def test_every_runtime_function_has_a_recorded_answer_or_a_reason():
    unanswered = [family for family in RUNTIME if not reaches_of(family)]
    assert len(RUNTIME) - len(unanswered) >= 250
    assert [family for family in unanswered if not why_unrecorded(family)] == []


def test_no_reason_is_given_for_a_function_that_is_recorded():
    assert [name for name in meaning().unrecorded if name in RUNTIME and reaches_of(name)] == []


@pytest.mark.parametrize(
    ("function", "legacy", "per_thread"),
    [
        ("cudaMemset2D", "cuMemsetD2D8_v2", "cuMemsetD2D8_v2_ptds"),
        ("cudaGraphUpload", "cuGraphUpload", "cuGraphUpload_ptsz"),
        ("cudaHostRegister", "cuMemHostRegister_v2", "cuMemHostRegister_v2"),
    ],
)
def test_the_map_answers_in_both_directions(function, legacy, per_thread):
    reached = {(reach.mode, reach.entry) for reach in reaches_of(function)}
    assert reached == {("legacy", legacy), ("per-thread", per_thread)}
    callers = [
        line for line in explain_function(family_of(legacy)).splitlines() if f"{per_thread}, from" in line
    ]
    assert callers and all(function in line for line in callers)


def test_to_reach_no_entry_point_is_an_answer():
    assert "no entry point" in explain_function("cudaGetErrorName")


def test_a_function_that_is_not_recorded_says_why():
    assert "It is for managed memory." in explain_function("cudaMemAdvise")


def test_a_real_program_is_explained_by_its_short_name():
    text = cuconform("explain", "PyTorch-expandable").stdout
    assert all(entry in text for entry in ("cuMemCreate", "cuMemMap", "torch==2.11.0"))
    assert "cuMemCreate" not in explain_program("pytorch")
    assert "pytorch-expandable" in explain_function("cuMemCreate")


def test_every_real_program_has_something_to_cover():
    assert [name for name in real_programs() if "What a hook must cover" not in explain_program(name)] == []


def test_an_unknown_program_gets_the_list():
    assert_refused(cuconform("explain", "tensorflow"), "the real programs are cuda-python-12")


def test_a_misspelt_program_gets_the_nearest():
    assert_refused(cuconform("explain", "pytorh"), "the nearest are pytorch")
