"""Recording programs that are hard to replay, and judging hooks by a replay."""

import re
import shlex

import pytest

from cuconform.api.names import family_of
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.samples import sample_hook
from cuconform.execute.process import execute
from cuconform.judge.control import check_replay
from cuconform.program.recorded.replay import replay_for
from cuconform.results.store import load_results
from cuconform.runner.replays import replay_job
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session
from cuconform.trace.events import Began, Called
from cuconform.trace.recording import read_events
from cuconform.workloads.rerun import play_again
from user_programs import build, linked_program, standin


@pytest.fixture(scope="module")
def crew(tmp_path_factory):
    return linked_program(tmp_path_factory.mktemp("crew"), name="crew")


@pytest.fixture
def record(cli, crew, tmp_path):
    def run(*command):
        done = cli(
            "record",
            "--driver=580",
            "-o",
            "work.cucorec",
            "--",
            *(command if command[1:] else (crew, *command)),
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return tmp_path / "work.cucorec", done.stderr

    return run


@pytest.mark.parametrize(
    ("way", "copies"),
    [("threads", 1), ("processes", 1), ("pinned", 3), ("registered", 3), ("fields", 1), ("polls", 1)],
)
def test_a_replay_copies_the_same_bytes_and_the_reference_hook_passes_it(record, run_hook, way, copies):
    path, said = record(way)
    assert said == "work.cucorec: recorded on the stand-in\n"
    found = play_again(path, standin(), exactly=True)
    assert (found.differences, found.copies) == ([], copies)
    assert set(run_hook(suites=[str(path)]).verdicts) == {"pass"}


def test_a_function_that_no_call_names_is_found_again_by_its_name(record, cli):
    path, _ = record("unnamed")
    assert "cuModuleGetFunction(cuconform_add) = 0  <- added" in cli("replay", path, "--list").stdout
    exact, for_hooks = (play_again(path, standin(), exactly=exactly) for exactly in (True, False))
    assert (exact.differences, exact.copies, exact.calls) == ([], 1, for_hooks.calls + 1)


def test_processes_keep_their_manner_of_starting(record):
    events = list(read_events(record("processes")[0]))
    assert [e.start for e in events if isinstance(e, Began)] == ["forked", "forked", "afresh"]
    first_init = next(n for n, e in enumerate(events) if isinstance(e, Called) and e.entry == "cuInit")
    assert events.index(Began("forked", 0)) < first_init


def test_what_a_gpu_cannot_replay_is_named_at_once(record):
    assert re.search(r"line \d+: a GPU cannot replay cuMemAllocManaged: the host", record("unplayable")[1])


def test_nvml_is_recorded_and_a_hook_of_it_judged(record, run_hook, tmp_path):
    path, _ = record("env", build(tmp_path, "monitor"))
    (cell,) = run_hook(sample_hook("correct", "quota"), suites=[str(path)]).cells
    assert {check.subject: check.verdict for check in cell.checks}["nvmlDeviceGetMemoryInfo"] == "pass"


def test_replay_judges_a_hook_and_never_calls_the_stand_in_a_gpu(record, cli, tmp_path):
    path, _ = record("fields")
    done = cli(
        "replay", path, "--driver=580", "--hook", sample_hook("flawed", "attributes-dropped"), "--out=run"
    )
    results = load_results(tmp_path / "run")
    (finding,) = (each for each in results.findings if each.severity == "error")
    assert (done.returncode, finding.entries, finding.evidence) == (1, ["cuLaunchKernelEx"], ["standin"])
    assert "GPU recordings" not in done.stdout
    assert cli(*shlex.split(finding.reproduce)[1:]).returncode == 1
    assert cli("replay", path, "--driver=580", "--hook", sample_hook("correct", "tracer")).returncode == 0


def outcomes(results):
    return {check.step: check.verdict for check in results.cells[0].checks if not check.subject}


@pytest.mark.parametrize(
    ("wrapper", "case", "verdicts"),
    [
        ("cuMemAlloc_v2", "memory.pitch", {"malloc": "crashed", "malloc-pitch": "pass", "malloc-3d": "pass"}),
        (
            "cuInit",
            "memory.pitch",
            {"malloc": "crashed", "malloc-pitch": "inconclusive", "malloc-3d": "inconclusive"},
        ),
        (
            "cuLaunchKernelEx",
            "launch.runtime",
            {"extended": "crashed", "cooperative": "pass", "captured": "pass"},
        ),
    ],
)
def test_after_a_crash_the_steps_that_do_not_need_that_call_are_judged(
    run_hook, tmp_path, wrapper, case, verdicts
):
    write_hook(tmp_path, [family_of(wrapper)])
    (tmp_path / "fault.c").write_text(
        f'__attribute__((visibility("default"))) void {wrapper}(void) {{ __builtin_trap(); }}'
    )
    compile_c(tmp_path / "libhook.so", *HOOK_FLAGS, "-O0", *tmp_path.glob("*.c"), "-ldl")
    results = run_hook(tmp_path / "libhook.so", keyword=f"{case}[13.0-static-legacy")
    assert verdicts.items() <= outcomes(results).items()


def test_every_shipped_step_can_be_played_by_itself():
    session = Session(
        Selection(drivers=["580"], keyword="13.0-static-legacy or 10.0-shared-legacy or clients")
    )
    for cell in session.cells:
        replay = replay_for(cell.recording, cell.driver)
        for step in replay.steps:
            control = execute(replay_job(replay, cell.driver, None, step), called_only=True)
            assert check_replay(control, replay.results(step)) == [], (cell.id, step)
