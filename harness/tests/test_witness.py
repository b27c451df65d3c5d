"""The witness sees each route, and the hook cannot tell it from the driver."""

import signal
from dataclasses import replace

import pytest

from cuconform.api.profile import shipped_names
from cuconform.build.elf import read_library
from cuconform.build.programs import build_probe
from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, execute
from cuconform.files import KERNELS
from cuconform.inputs.manifest import load_manifest
from cuconform.layouts.trace import HEADER, Option
from cuconform.runner.selection import one_driver
from cuconform.trace.values import number_at
from user_programs import build, linked_program, standin


@pytest.mark.parametrize("name", shipped_names())
def test_the_lower_witness_has_exactly_the_drivers_exports(name):
    driver = one_driver(name, None)
    front = read_library(driver.folder / "libcuda.so.1")
    assert (front.functions, front.data) == (driver.profile.functions, driver.profile.data)


def test_a_hook_finds_one_address_with_its_true_name_under_every_spelling(tmp_path):
    hook = load_manifest(build(tmp_path, "view", "-shared"))
    assert execute(Job(["true"], standin(), hook)).output == "cuMemAlloc_v2 1 1 1 1\n"


@pytest.mark.parametrize(
    ("option", "route"), [("-Wl,-z,lazy", "lazy"), ("-Wl,-z,now", "now"), ("-fno-plt", "noplt")]
)
def test_both_sides_see_a_call_by_each_kind_of_binding(tmp_path, option, route):
    calls = execute(Job([linked_program(tmp_path, option)], standin())).trace.steps["start"].calls
    above = next(call for call in calls if call.entry == "cuMemAlloc_v2")
    [below] = above.children
    assert (above.lookup.route_name, below.entry, number_at(below, "bytesize")) == (
        route,
        "cuMemAlloc_v2",
        4096,
    )
    assert number_at(above, "dptr") == number_at(below, "dptr") > 1 << 32


def test_the_trace_survives_a_crash(tmp_path):
    outcome = execute(Job([linked_program(tmp_path), "abort"], standin()))
    assert outcome.ending == ("signal", signal.SIGABRT)
    assert [call.entry for call in outcome.trace.steps["start"].calls].count("cuMemFree_v2") == 3


def test_a_trace_past_its_limit_is_refused_not_judged(tmp_path):
    with pytest.raises(CannotJudge, match="grew past its limit"):
        execute(Job([linked_program(tmp_path)], standin(), trace_limit=HEADER.size + 1800))


@pytest.mark.parametrize("hook", [None, "output-changed", "size-truncated", "crash"])
def test_the_short_form_of_a_call_reads_as_the_long_one(hook):
    """Watching export tables turns the short form off, and changes nothing else on the stand-in."""
    program = build_probe(KERNELS / "driver/pitch_abi.c", (), standin().folder)
    manifest = hook and load_manifest(sample_hook("flawed", hook))
    job = Job([program, "--route=resolver", "v2", "texture-reference"], standin(), manifest)

    def seen(call):
        pitch = number_at(call, "pPitch") if call.returned else None
        return (call.entry, call.flags, call.result, len(call.outputs), pitch, [*map(seen, call.children)])

    short, long = (
        [
            seen(call)
            for step in execute(replace(job, options=options)).trace.steps.values()
            for call in step.calls
        ]
        for options in (Option(0), Option.TABLES)
    )
    assert short == long
    assert any(children for *_, children in short)


def test_a_control_run_read_for_its_calls_has_the_same_calls_and_their_lookups():
    job = Job([build_probe(KERNELS / "driver/basics.c", (), standin().folder), "--route=resolver"], standin())
    whole, called = (
        [
            (c.entry, c.lookup.name, c.lookup.route_name)
            for s in execute(job, only).trace.steps.values()
            for c in s.calls
        ]
        for only in (False, True)
    )
    assert whole == called
    assert ("cuMemAlloc_v2", "cuMemAlloc", "cuGetProcAddress_v2-self") in called
