"""The witness sees the truth for each way of hooking: patches, the GOT, dlopen, and replacing the driver."""

import os
import platform
import shutil
import subprocess

import pytest

from cuconform.build.compiler import compile_c
from cuconform.build.programs import build_probe
from cuconform.build.samples import sample_hook
from cuconform.execute.process import Job, execute
from cuconform.inputs.manifest import load_manifest
from cuconform.layouts.trace import Option, Owner
from cuconform.trace.format import Lookup
from small_hooks import built, manifest
from user_programs import PROGRAMS, build, linked_program, standin

BINDINGS = [("-Wl,-z,lazy", "lazy"), ("-Wl,-z,now", "now"), ("-fno-plt", "noplt")]
ALLOC = "cuMemAlloc_v2"
VERSIONED = f"libcuda.so.{standin().profile.version}"


def library(name, *flags):
    return built(name, "-shared", *flags, "-ldl")


def to_driver():
    return f"-L{standin().folder}", "-Wl,--no-as-needed", "-l:libcuda.so.1"


def run(command, hook=None, **options):
    outcome = execute(Job(command, standin(), hook and load_manifest(hook), **options))
    assert outcome.ending == ("exit", 0), outcome.output
    return outcome


def events(outcome):
    return [event for step in outcome.trace.steps.values() for event in step.events]


def calls(outcome, entry):
    return [call for step in outcome.trace.steps.values() for call in step.calls if call.entry == entry]


def lookups(outcome, entry):
    return [event for event in events(outcome) if isinstance(event, Lookup) and event.entry == entry]


def seen(outcome):
    """For each allocation: its route, whether it went into the hook, and the size that reached the driver."""
    assert not outcome.trace.loose
    return [
        (call.lookup.route_name, call.hooked, [(child.below, child.words[1]) for child in call.children])
        for call in calls(outcome, ALLOC)
    ]


def allocations(route, *hooked, size=4096):
    return [(route, went, [(True, size)]) for went in hooked]


on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="hooks/patcher.c writes x86 instructions")


def plugin_command(folder, *options):
    plugin = build(folder, "plugin", "-shared", *options, *to_driver())
    return [build(folder, "host", options[0]), plugin]


@pytest.mark.parametrize("flag", ["-DAT=0", "-DAT=6", "-DAT=11", "-DRESOLVED"])
@on_x86
def test_a_patch_is_the_hooks_and_its_trampoline_leads_below(tmp_path, flag):
    outcome = run([linked_program(tmp_path, "-Wl,-z,now")], library("patcher", flag))
    assert seen(outcome) == allocations("now", True, True, True)
    assert [lookup.owner for lookup in lookups(outcome, ALLOC)] == [Owner.HOOK]
    assert [call.hooked for call in calls(outcome, "cuInit")] == [False]


@pytest.mark.parametrize(("option", "route"), BINDINGS)
@on_x86
def test_each_call_says_whether_a_late_patch_was_there_yet(tmp_path, option, route):
    outcome = run([linked_program(tmp_path, option)], library("patcher", "-DLATE"))
    assert seen(outcome) == allocations(route, False, True, True)
    assert [lookup.owner for lookup in lookups(outcome, ALLOC)] == [Owner.HOOK]


@on_x86
def test_a_call_that_comes_before_the_patch_is_a_bypass(run_hook):
    results = run_hook(library("patcher", "-DLATE"), keyword="calls.basics[linked", claims="cuMemAlloc")
    assert "bypassed.hooked-late" in {finding.id for finding in results.findings}


@on_x86
def test_a_patching_hook_is_judged_by_what_it_passes_on(run_hook):
    right, wrong = (
        run_hook(library("patcher", flag), suites=["sweep"], entries=["cuMemAlloc"])
        for flag in ("-DAT=0", "-DNARROW")
    )
    assert right.status == 0
    assert [finding.entries for finding in wrong.findings if finding.severity == "error"] == [[ALLOC]]


@pytest.mark.parametrize(("flag", "size"), [("-DPLAIN", 4096), ("-DTAIL", 4096), ("-DHALVED", 2048)])
@pytest.mark.parametrize(("option", "route"), BINDINGS)
def test_a_rewritten_slot_is_the_hooks_and_its_old_value_leads_below(tmp_path, option, route, flag, size):
    """The second dlopen makes the hook save, as the real function, a thunk that leads to itself."""
    outcome = run(plugin_command(tmp_path, option), library("rewriter", flag))
    assert seen(outcome) == allocations(route, *[True] * 4, size=size)
    assert [lookup.owner for lookup in lookups(outcome, ALLOC)] == [Owner.HOOK]


@pytest.mark.parametrize(("option", "route"), BINDINGS)
def test_a_slot_that_a_constructor_rewrites_is_the_hooks(tmp_path, option, route):
    outcome = run([linked_program(tmp_path, option)], library("rewriter"))
    assert seen(outcome) == allocations(route, True, True, True)
    assert [lookup.owner for lookup in lookups(outcome, ALLOC)] == [Owner.HOOK]


@pytest.mark.parametrize(("option", "route"), BINDINGS)
def test_a_slot_that_is_rewritten_long_after_its_binding_is_the_hooks(tmp_path, option, route):
    command = plugin_command(tmp_path, option)
    outcome = run(command, library("rewriter", "-DLATE"), linked=command[1:])
    assert seen(outcome) == allocations(route, *[True] * 4)
    assert [lookup.owner for lookup in lookups(outcome, ALLOC)] == [Owner.HOOK]


@pytest.mark.parametrize("option", [option for option, _ in BINDINGS])
def test_calls_through_a_rewritten_slot_are_counted_once(tmp_path, option):
    outcome = run(plugin_command(tmp_path, option), library("rewriter", "-DTAIL"), options=Option.COUNT)
    assert [(lookup.owner, lookup.calls) for lookup in lookups(outcome, ALLOC)] == [(Owner.HOOK, 4)]


@pytest.mark.parametrize("at_start", [False, True])
@pytest.mark.parametrize("start_files", ["-g", "-nostartfiles"])
@pytest.mark.parametrize(("option", "route"), BINDINGS)
def test_a_constructors_calls_are_seen_above(tmp_path, option, route, start_files, at_start):
    """Without the start files a library has an array of constructors, and no DT_INIT."""
    command = plugin_command(tmp_path, option, start_files)
    outcome = run(command, linked=command[1:] if at_start else [])
    assert [(call.lookup.route_name, len(call.children)) for call in calls(outcome, "cuInit")] == [(route, 1)]
    assert not outcome.trace.loose


def redirector(folder, *flags, facade="libfacade.so"):
    own = shutil.copy(library("facade", *to_driver()), folder / facade)
    hook = shutil.copy(library("redirector", *flags), folder)
    return manifest(folder, hook, claims=["cuMemAlloc"], environment={"REDIRECT_TO": str(own)})


def allocating_steps(results):
    checks = (check for cell in results.cells for check in cell.checks)
    return {check.step: check.verdict.value for check in checks if check.subject == ALLOC}


@pytest.mark.parametrize("facade", ["libfacade.so", "libcuda.so.1"])
@pytest.mark.parametrize("flag", ["-DPLAIN", "-DTAIL"])
def test_the_library_that_a_hooks_dlopen_gives_is_the_hooks(tmp_path, run_hook, flag, facade):
    results = run_hook(redirector(tmp_path, flag, facade=facade), keyword="loader.driver-names")
    assert allocating_steps(results) == dict.fromkeys(
        ["soname", "link-name", "versioned", "absolute"], "pass"
    )


def test_a_name_that_a_hooks_dlopen_misses_is_a_bypass_in_its_step(tmp_path, run_hook):
    results = run_hook(redirector(tmp_path, "-DONE_NAME"), keyword="loader.driver-names")
    missed = dict.fromkeys(["link-name", "versioned", "absolute"], "bypassed")
    assert allocating_steps(results) == {"soname": "pass", **missed}
    assert "bypassed.name-missed" in {finding.id for finding in results.findings}


def test_a_library_that_the_program_opens_through_the_hook_is_the_programs(tmp_path):
    outcome = run(plugin_command(tmp_path, "-Wl,-z,lazy"), redirector(tmp_path))
    assert seen(outcome) == allocations("lazy", *[False] * 4)


def test_a_replacement_is_held_only_to_the_names_that_lead_to_it(run_hook):
    results = run_hook(sample_hook("correct", "replacement"), keyword="loader.driver-names")
    assert (results.status, allocating_steps(results)) == (0, {"soname": "pass", "link-name": "pass"})


@pytest.mark.parametrize(
    ("flag", "case"),
    [
        ("-DERROR_LEFT", "loader.dlerror"),
        ("-DERROR_TAKEN", "loader.dlerror"),
        ("-DANY_HANDLE", "loader.foreign-handle"),
        ("-DONCE", "loader.next-twice"),
    ],
)
def test_manners_are_tried_on_the_names_that_the_hook_wraps(run_hook, flag, case):
    results = run_hook(library("careless", flag), keyword="dlerror or foreign-handle or next-twice")
    failed = [
        (cell.case, "cuMemFree_v2" in check.detail.actual)
        for cell in results.cells
        for check in cell.checks
        if not check.subject and check.verdict != "pass"
    ]
    assert failed == [(case, True)]


def install_replacement(folder, *flags):
    (folder / "own").mkdir()
    shutil.copy(library("asker", "-DASK=hook", *flags), folder / "own/libcuda.so.1")
    return folder / "own/libcuda.so.1"


def opened(folder, libraries, *pairs):
    hook = manifest(folder, libraries, load="replace")
    return run([build(folder, "opens"), *pairs], hook).output.split()


@pytest.mark.parametrize("soname", ["-g", "-Wl,-soname,libcuda.so.1"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_replacement_opens_what_it_would_if_it_were_installed(tmp_path, soname, order):
    own, system = install_replacement(tmp_path, soname), tmp_path / "system"
    system.mkdir()
    compile_c(system / VERSIONED, "-shared", "-Wl,-soname,libcuda.so.1", "-xc", "/dev/null")
    for name in ("libcuda.so.1", "libcuda.so"):
        (system / name).symlink_to(VERSIONED)
    names = [
        "libcuda.so.1",
        VERSIONED,
        "libcuda.so",
        f"{system}/libcuda.so.1",
        "$ORIGIN/libcuda.so.1",
        str(own),
    ]
    asked = [word for name in names[::order] for word in ("hook", name)]
    pairs = ["program", "libcuda.so.1", *asked, "program", "libcuda.so.1"]

    installed = os.environ | {"LD_LIBRARY_PATH": f"{own.parent}:{system}"}
    truth = subprocess.check_output([build(tmp_path, "opens"), *pairs], env=installed, text=True).split()
    assert truth[1:-1][::order] == ["replacement", "driver", "driver", "driver", "replacement", "replacement"]
    assert opened(tmp_path, own, *pairs) == truth


@pytest.mark.parametrize("soname", ["-g", "-Wl,-soname,libcuda.so.1"])
@pytest.mark.parametrize("name", [VERSIONED, "libcuda.so", "/usr/lib/libcuda.so.1"])
def test_who_opens_a_name_first_does_not_change_what_the_other_gets(tmp_path, soname, name):
    libraries = [install_replacement(tmp_path, soname), library("asker", "-DASK=helper")]
    after = ["program", "libcuda.so.1", "hook", "libcuda.so.1"]
    both = ["replacement", "replacement"]
    assert opened(tmp_path, libraries, "program", name, "hook", name, *after) == [
        "replacement",
        "driver",
        *both,
    ]
    assert opened(tmp_path, libraries, "helper", name, "program", name, *after) == [
        "driver",
        "replacement",
        *both,
    ]


def services(*steps, **options):
    program = build_probe(PROGRAMS / "services.c", (), standin().folder)
    linked = [standin().folder / "liblazy.so"]
    outcome = run([program, "--route=linked", *steps], library("deferrer"), linked=linked, **options)
    assert not [mark for step in outcome.trace.steps.values() for mark in step.all_marks]
    return outcome


def test_a_probe_has_the_zeroes_and_the_hooks_digest():
    assert services("zeroes", "digest").trace.finished


def test_a_delayed_call_is_overtaken_and_is_waited_for_at_the_end():
    below = services("overtake", options=Option.SETTLE).trace.steps["overtake"].below
    assert [call.entry for call in below] == ["cuInit", "cuMemFree_v2"]
