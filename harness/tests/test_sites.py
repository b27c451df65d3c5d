"""Where a hook died or hung, and how: on each kind of thread, however it was compiled."""

import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from elftools.elf.elffile import ELFFile

from cuconform.execute.process import Job, execute
from cuconform.inputs.manifest import load_manifest
from cuconform.layouts.trace import Option
from cuconform.trace.sites import plain_name
from cuconform.trace.steps import Manner
from small_hooks import HOOKS, built, manifest
from user_programs import build, linked_program, standin

SEGV, ABRT = ("signal", signal.SIGSEGV), ("signal", signal.SIGABRT)
# By the function of hooks/failing.c, which is the site too unless NAMED says otherwise.
DEATHS = {
    "null": (Manner.NULL, SEGV),
    "null_in_libc": (Manner.NULL, SEGV),
    "null_call": (Manner.NULL_CALL, SEGV),
    "address": (Manner.ADDRESS, SEGV),
    "not_canonical": (Manner.ADDRESS, SEGV),
    "overflow": (Manner.OVERFLOW, SEGV),
    "divide": (Manner.DIVIDE, ("signal", signal.SIGFPE)),
    "trap": (Manner.TRAP, ("signal", signal.SIGILL)),
    "breakpoint": (Manner.TRAP, ("signal", signal.SIGTRAP)),
    "sent": (Manner.SIGNAL, SEGV),
    "reports": (Manner.NULL, SEGV),
    "aborts": (Manner.ABORT, ABRT),
    "asserts": (Manner.ABORT, ABRT),
    "smashes": (Manner.ABORT, ABRT),
    "dies_aborting": (Manner.ABORT, ABRT),
    "dies_exiting": (Manner.EXIT, ("exit", 3)),
    "exits": (Manner.EXIT, ("exit", 4)),
    "exits_at_once": (Manner.EXIT, ("exit", 5)),
    "exits_quickly": (Manner.EXIT, ("exit", 6)),
    "errs": (Manner.EXIT, ("exit", 7)),
}
NAMED = {"overflow": "ping"}
HANGS = {
    "locks": Manner.LOCK,
    "awaits": Manner.LOCK,
    "sleeps": Manner.WAIT,
    "polls": Manner.WAIT,
    "reads": Manner.WAIT,
}
PLACES = ["main", "thread", "child", "daemon"]


def failing(place, *flags):
    return built("failing", "-DDAEMON" if place == "daemon" else "-shared", *flags)


def run(folder, function, place, file, calls_driver=True, **job):
    folder = folder / function
    folder.mkdir()
    if place != "daemon":
        hook = manifest(folder, file, environment={"MANNER": function, "PLACE": place})
        return execute(Job(["true"], standin(), load_manifest(hook), **job))
    os.mkfifo(folder / "pipe")
    daemon = {
        "command": [str(file)],
        "environment": {"MANNER": function, "PIPE": str(folder / "pipe")},
        "ready": {"output": "ready"},
        "calls_driver": calls_driver,
    }
    hook = manifest(folder, failing("main"), daemon=daemon)
    return execute(Job(["cat", folder / "pipe"], standin(), load_manifest(hook), **job))


def place_of(site, outcome):
    if site.in_daemon:
        return "daemon"
    if site.pid != int(re.findall(r"pid (\d+)", outcome.output)[0]):
        return "child"
    return "main" if site.tid == site.pid else "thread"


@cache
def starts(file):
    """What each function, or a part of it, is called once the file is stripped."""
    with file.open("rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".symtab").iter_symbols()
        return {
            f"at-{symbol['st_value']:x}": symbol.name.split(".")[0] for symbol in symbols if symbol["st_size"]
        }


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("place", PLACES)
def test_each_death_has_its_manner_its_function_and_its_thread(tmp_path, place, level):
    for function, (manner, ending) in DEATHS.items():
        outcome = run(tmp_path, function, place, failing(place, level))
        seen = [(site.manner, site.function, place_of(site, outcome)) for site in outcome.sites]
        assert seen == [(manner, NAMED.get(function, function), place)]
        assert outcome.ending == (ending if place in ("main", "thread") else ("exit", 0)), function


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("place", ["thread", "daemon"])
def test_without_symbols_a_site_is_the_functions_start(tmp_path, place, level):
    file = failing(place, level)
    subprocess.run(["strip", "-o", tmp_path / "stripped", file], check=True)
    for function, (manner, _) in DEATHS.items():
        [site] = run(tmp_path, function, place, tmp_path / "stripped").sites
        expected = ("ping", "pong") if function == "overflow" else (function,)
        assert site.manner == manner
        assert starts(file)[site.function] in expected


@pytest.mark.parametrize(("place", "level"), [("main", "-O0"), *((place, "-O2") for place in PLACES)])
def test_each_thread_of_a_hung_program_says_what_it_was_doing(tmp_path, place, level):
    file = failing(place, level)
    failing("main")
    with ThreadPoolExecutor(len(HANGS)) as pool:
        outcomes = list(pool.map(lambda name: run(tmp_path, name, place, file, stall=0.5), HANGS))
    others = {
        "main": {},
        "thread": {"main": Manner.LOCK},
        "child": {"main": Manner.WAIT},
        "daemon": {"main": Manner.WAIT},
    }[place]
    for (function, manner), outcome in zip(HANGS.items(), outcomes, strict=True):
        assert outcome.ending.kind == ("deadlocked" if function in ("locks", "reads") else "stalled")
        assert {place_of(site, outcome): site.manner for site in outcome.sites} == {**others, place: manner}
        assert outcome.sites[-1].function == function


def test_real_time_bounds_an_endless_loop_and_a_wait_on_the_real_clock(tmp_path):
    """The only test that waits for a hang."""
    file = failing("main")
    with ThreadPoolExecutor(2) as pool:
        loop = pool.submit(run, tmp_path, "spins", "main", file, stall=0.5)
        wait = pool.submit(run, tmp_path, "locks", "main", file, stall=0.5, clock=None)
    seen = [
        (each.ending.kind, each.sites[-1].manner, each.sites[-1].function)
        for each in (loop.result(), wait.result())
    ]
    assert seen == [("stalled", Manner.SPIN, "spins"), ("stalled", Manner.LOCK, "locks")]


@pytest.mark.parametrize("function", ["pages", "forks_a_helper"])
def test_a_signal_that_is_survived_and_a_helper_that_ends_well_are_no_deaths(tmp_path, function):
    outcome = run(tmp_path, function, "main", failing("main"))
    assert (outcome.ending, outcome.sites) == (("exit", 0), ())


def test_errx_still_says_what_it_was_given(tmp_path):
    assert "said 8" in run(tmp_path, "errs", "main", failing("main")).output


def test_nothing_is_recorded_while_the_witness_is_off(tmp_path):
    outcome = run(tmp_path, "null", "main", failing("main"), options=Option.OFF)
    assert (outcome.ending, outcome.sites) == (SEGV, ())


def test_the_programs_own_death_has_no_function(tmp_path):
    [site] = execute(Job([linked_program(tmp_path), "abort"], standin())).sites
    assert (site.manner, site.function) == (Manner.ABORT, "")


def test_a_hook_stacked_with_ours_is_not_ours(tmp_path):
    hook = load_manifest(manifest(tmp_path, built("opener"), environment={"MANNER": "null"}))
    [site] = execute(Job(["true"], standin(), hook, after=[failing("main")])).sites
    assert (site.manner, site.function) == (Manner.NULL, "")


def test_a_hook_that_is_loaded_through_a_link(tmp_path):
    [site] = run(tmp_path, "null", "main", shutil.copy(failing("main"), tmp_path / "my hook.so")).sites
    assert site.function == "null"


@pytest.mark.parametrize(("function", "manners"), [("aborts", [Manner.ABORT]), ("exits", [])])
def test_a_daemon_that_is_not_witnessed_shows_if_a_signal_killed_it(tmp_path, function, manners):
    sites = run(tmp_path, function, "daemon", failing("daemon"), calls_driver=False).sites
    assert [(s.manner, s.function, s.in_daemon) for s in sites] == [(each, "", True) for each in manners]


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-static-libstdc++"]], ids=" ".join)
def test_an_uncaught_exception_is_laid_to_the_method_that_let_it_out(tmp_path, flags):
    command = ["g++", "-shared", "-fPIC", *flags, "-o", tmp_path / "hook.so", HOOKS / "throwing.cpp"]
    subprocess.run(command, check=True)
    [site] = execute(Job(["true"], standin(), load_manifest(tmp_path / "hook.so"))).sites
    assert (site.manner, site.function) == (Manner.ABORT, "Ledger-release")


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_where_leaves_out_the_standard_librarys_templates(tmp_path, run_hook):
    subprocess.run(
        ["g++", "-shared", "-fPIC", "-g", "-o", tmp_path / "hook.so", HOOKS / "throwing.cpp"], check=True
    )
    (finding,) = run_hook(tmp_path / "hook.so", keyword="calls.basics and resolver").findings
    assert {place.file.rpartition("/")[2] for place in finding.where} == {"throwing.cpp"}


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("cuMemAlloc_v2.part.0.cold", "cuMemAlloc_v2"),
        ("lookup.constprop.0.isra.0", "lookup"),
        ("_ZL6lookupPKc3Key", "lookup"),
        ("_ZN4hook5Quota6chargeEm.cold", "Quota-charge"),
        ("_ZN12_GLOBAL__N_14nameB5cxx11Ev", "name"),
        ("_ZN4hook5TableINS_3KeyELi16EE4findERKS1_", "Table-find"),
        ("_ZZN4hook5startEvENKUlvE_clEv", "hook-start"),
        ("_ZN4hook5QuotaD2Ev", "hook-Quota"),
        ("_ZN4hook5quota6charge17h0123456789abcdefE", "quota-charge"),
        ("main.(*Quota).Charge", "main_Quota_Charge"),
        ("x" * 99, "x" * 60),
    ],
)
def test_a_symbol_becomes_a_plain_name(symbol, name):
    assert plain_name(symbol) == name


@pytest.mark.parametrize(("patience", "ending"), [(1, "stalled"), (20, "exit")])
def test_patience_stretches_the_time_limit(tmp_path, patience, ending):
    job = Job([build(tmp_path, "patient", "-rdynamic"), str(patience)], standin(), stall=0.3)
    assert execute(job).ending == (ending, 0)


def test_a_daemons_late_calls_are_waited_for_if_the_hook_needs_it(tmp_path):
    def calls(number):
        outcome = run(tmp_path, f"try{number}", "daemon", built("late_server", "-ldl"), options=Option.SETTLE)
        return len(outcome.trace.loose)

    assert any(calls(number) == 20 for number in range(5))  # a busy machine may hold the daemon up for 20 ms
