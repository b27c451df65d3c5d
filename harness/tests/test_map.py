"""The runtime map and the real programs: what their recordings let `explain` say."""

from cuconform.advise.function import explain_function, reaches_of
from cuconform.advise.program import explain_program, real_programs
from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import meaning
from small_hooks import assert_refused, cuconform

RUNTIME = [family for family, (entry, *_) in catalogue().families.items() if entry.library == "runtime"]


def test_no_reason_is_given_for_a_function_that_is_recorded():
    assert [name for name in meaning().unrecorded if name in RUNTIME and reaches_of(name)] == []


def test_to_reach_no_entry_point_is_an_answer():
    assert "no entry point" in explain_function("cudaGetLastError")


def test_a_function_that_is_not_recorded_says_why():
    assert "It is for managed memory." in explain_function("cudaMemAdvise")


def test_a_real_program_is_explained_by_its_short_name():
    text = cuconform("explain", "PyTorch").stdout
    assert all(entry in text for entry in ("cuLaunchKernelEx", "libcublas", "torch==2.11.0"))
    assert "cuLaunchKernelEx" not in explain_program("cupy-13")
    assert "pytorch" in explain_function("cuLaunchKernelEx")


def test_every_real_program_has_something_to_cover():
    assert [name for name in real_programs() if "What a hook must cover" not in explain_program(name)] == []


def test_a_misspelt_program_gets_the_nearest():
    assert_refused(cuconform("explain", "pytorh"), "the nearest are pytorch")
