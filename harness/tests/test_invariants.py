"""The invariants on programs that were not written for them, situations, shrinking, and one-file reproducers."""

import shlex

import pytest

from cuconform.build.samples import sample_hook
from cuconform.execute.node import node_for
from cuconform.gate.naming import known_as
from cuconform.inputs.cases import load_suites
from cuconform.program.generate.limits import situation_for
from cuconform.program.shrink import fewest, shrunk
from cuconform.program.text import changed, parse, stated_programs
from cuconform.reproduce.reproducer import write_reproducer
from cuconform.runner.listed import ListedRun
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session
from cuconform.situation import DIMENSIONS, situation_of
from small_hooks import built, manifest, with_moods
from test_calls_cases import suite

WORK = "== Work\ncuMemAlloc_v2(a, 64)\ncuMemAlloc_v2(b, 64, fail=999)\ncuDeviceGetCount(_)\ncuMemFree_v2(a)\n"


def errors(results):
    return [finding.id for finding in results.findings if finding.severity == "error"]


OF_PROCESS = [
    ("", {}, []),
    ("handler-at-start", {}, ["diverged.signal-handler-changed"]),
    ("handler-at-start", {"signals": ["SIGUSR1"]}, ["diverged.signal-handler-changed"]),
    ("handler-at-start", {"signals": ["SIGUSR2"]}, []),
    ("ignores-pipe", {}, ["diverged.signal-handler-changed"]),
    ("mask", {}, ["diverged.signal-mask-changed"]),
    ("folder", {}, ["diverged.working-folder-changed"]),
    ("prints", {}, ["diverged.writes-to-stdout"]),
    ("banner", {}, ["diverged.writes-to-stdout"]),
    ("prints", {"prints": True}, []),
    ("posts-twice", {}, ["diverged.lock-released-twice"]),
]


@pytest.mark.parametrize(("mood", "keys", "found"), OF_PROCESS)
def test_the_process_is_as_the_program_left_it(run_hook, tmp_path, mood, keys, found):
    hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": mood}, **keys)
    assert errors(run_hook(hook, suites=suite(tmp_path, WORK))) == found


def test_a_probe_is_held_to_that_too_and_the_call_is_named(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": "ignores-pipe"})
    (finding,) = run_hook(hook, keyword="calls.basics[resolver").findings
    assert (finding.id, finding.entries) == ("diverged.signal-handler-changed", ["cuMemAlloc_v2"])


def test_a_programs_own_sleep_is_no_hang(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": ""}, timeout=1)
    assert run_hook(hook, suites=suite(tmp_path, f"{WORK}sleep(5000)\n")).status == 0


def test_an_output_that_is_left_unwritten_shows(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": "unwritten"})
    assert errors(run_hook(hook, suites=suite(tmp_path, WORK)))


@pytest.mark.parametrize(("mood", "found"), [("", []), ("leaks", ["diverged.resource-leak"])])
@pytest.mark.parametrize("driver", ["460", "580"])
def test_a_hook_with_no_resolver_is_tested_by_a_route_that_reaches_it(
    run_hook, tmp_path, driver, mood, found
):
    hook = manifest(tmp_path, built("exports_only", "-shared", "-ldl"), environment={"MOOD": mood})
    results = run_hook(hook, drivers=[driver], keyword="world.leaks")
    assert (errors(results), results.status) == (found, len(found))


@pytest.mark.parametrize(
    ("name", "lines", "found"),
    [
        (
            "quota",
            "cuMemAlloc_v2(a, LIMIT // 2)\ncuMemAlloc_v2(b, LIMIT)\nroom()\ncuMemFree_v2(a)\nshown()",
            [],
        ),
        (
            "async-leak",
            "cuMemAllocAsync(a, LIMIT // 4, 0)\ncuMemFreeAsync(a, 0)",
            ["diverged.out-of-memory.after-free"],
        ),
    ],
)
def test_the_room_is_checked_in_a_users_program(run_hook, tmp_path, name, lines, found):
    hook = sample_hook("flawed" if found else "correct", name)
    assert errors(run_hook(hook, suites=suite(tmp_path, f"== Mine\n{lines}\n"))) == found


def test_a_fault_that_needs_a_situation_is_named_for_it(run_hook, tmp_path):
    text = '== Mine\nsituation(numbering="first-card-hidden", clock="after-rest")\nshown()\ncuMemAlloc_v2(a, GiB)\nshown()\n'
    results = run_hook(sample_hook("flawed", "same-numbers"), suites=suite(tmp_path, text))
    assert errors(results) == ["diverged.wrong-used-memory.renumbered-cards"]
    said = {c.detail.actual.rpartition(", when ")[2] for c in results.cells[0].checks if c.finding}
    assert said == {"CUDA_VISIBLE_DEVICES hides the first GPU"}


def test_the_fixed_seeds_have_every_value_of_every_dimension():
    (case,) = (case for case in load_suites(["fuzz"]) if case.generator == "limits")
    met = {item for seed in case.seeds for item in situation_for(seed).values}
    assert met == {(dimension, value) for dimension, values in DIMENSIONS.items() for value in values}


def test_the_room_is_measured_on_a_gpu_only_by_a_cell_that_has_the_card_alone(monkeypatch):
    session = Session(
        Selection(hook=str(sample_hook("correct", "quota")), drivers=["580"], suites=["quota", "launch"])
    )
    listed = [
        cell
        for cell in session.cells
        if cell.case.kind == "calls" and cell.route == "resolver" and cell.case.gpu
    ]
    surveyed = session.surveyed(listed[0].driver)
    monkeypatch.setattr(type(listed[0].driver), "is_live", True)
    monkeypatch.setitem(vars(listed[0].driver), "identities", (None,))
    runs = (
        ListedRun(cell, surveyed, None) for cell in listed if cell.case.id in ("quota.free", "launch.huge")
    )
    made = {
        run.cell.case.id: {call.entry.name for each in run.listed.values() for call in each.calls.values()}
        for run in runs
    }
    assert {case: "room" in names for case, names in made.items()} == {
        "quota.free": True,
        "launch.huge": False,
    }


def test_a_programs_text_can_be_written_and_read_again():
    for program in stated_programs()[::7]:
        again = changed(program, program.body, program.situation)
        assert [(c.function, c.arguments) for c in again.calls] == [
            (c.function, c.arguments) for c in program.calls
        ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('situation(cards="nine")', "cards cannot be 'nine'; choose from two-cards"),
        ('situation(colour="red")', "no dimension 'colour'"),
        ("cuInit(0, twice=1)", "cuInit: twice=1 is none of"),
        ("for _ in range(1000000): cuInit(0)", "not a number from 0 to 100000"),
        ("cuInit(0, hold=1)", "does not wait for can be held"),
        ("kill(3)", "one that it has started"),
    ],
)
def test_a_bad_line_is_named(cli, tmp_path, line, cause):
    done = cli("run", "--driver=580", "--suite", *suite(tmp_path, f"== Mine\n{line}\n"))
    assert (done.returncode, "mine.calls:2: " in done.stderr, cause in done.stderr) == (2, True, True)


def test_shrinking_keeps_only_what_is_needed():
    assert fewest(range(30), lambda kept: {3, 17, 29} <= set(kept)) == [3, 17, 29]


def test_shrinking_simplifies_the_situation_the_actors_and_the_arguments():
    text = """situation(start="nvml-first", clock="after-rest")
cuStreamCreate(s, 1)
with thread(1, wait=False):
    for _ in range(64): cuMemHostAlloc(a, 3 * MiB + 5, 2, route="linked"); cuCtxSynchronize()"""

    def fails(program):
        return ("start", "nvml-first") in program.situation.values and "cuMemHostAlloc" in program.text

    assert (
        shrunk(parse(text), fails, 0).text == "situation(start='nvml-first')\ncuMemHostAlloc(a, 4 * MiB, 0)"
    )


def test_a_shrunk_race_never_waits_for_a_call_that_a_right_hook_may_block():
    text = """with thread(1, wait=False): cuMemAlloc_v2(a, 4 * MiB, hold=0)
with thread(2, wait=False): cuMemAlloc_v2(b, 4 * MiB); cuCtxSynchronize()
sleep(50); join()"""
    small = shrunk(parse(text), lambda program: "hold=0" in program.text and "(b," in program.text, 0)
    assert small.text.split() == text.replace("; cuCtxSynchronize()", "").replace(";", "").split()


def test_fuzz_saves_a_short_case_that_fails_again(cli):
    done = cli("fuzz", "--hook", sample_hook("flawed", "async-leak"), "--seed=1", "--seconds=0")
    first, *lines = done.stdout.splitlines()
    assert (done.returncode, first) == (1, "diverged.out-of-memory.after-free, from seed 1")
    end = next(number for number, line in enumerate(lines) if "cuconform run" in line)
    command = shlex.split(lines[end])[1:]
    assert (end <= 7, cli(*command).returncode) == (True, 1)
    command[2] = sample_hook("correct", "quota")
    assert cli(*command).returncode == 0


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("exit-clears-all", "sharing.staying"),
        ("checks-then-adds", "sharing.race"),
        ("failure-charged", "quota.failures"),
    ],
)
def test_a_death_a_race_and_a_failure_each_have_one_short_file(run_hook, tmp_path, name, case):
    results = run_hook(sample_hook("flawed", name), keyword=case)
    assert write_reproducer(results, results.findings[0], tmp_path / "small").said.startswith("FAIL: not so")
    assert sorted(path.name for path in (tmp_path / "small").iterdir()) == ["Makefile", "reproducer.c"]
    assert (tmp_path / "small/reproducer.c").read_text().partition("#else")[0].count("\n") < 200


def test_a_case_that_fuzz_once_saved_still_runs(run_hook, tmp_path):
    moves = (
        "main 0 take 1 plain 7; child 0 take 2 async 7; other 0 take 3 plain 7; child 0 kill 0; main 0 free 1"
    )
    keys = (
        f"kind: driver, program: driver/plays.c, routes: [resolver], fills: true, options: {{moves: {moves}}}"
    )
    (tmp_path / "old.yaml").write_text(
        f"cases: [{{id: old, requirement: It works., {keys}, steps: {{play: []}}}}]"
    )
    hooks = (sample_hook("correct", "sharer"), sample_hook("flawed", "counts-alone"))
    assert [run_hook(hook, suites=[str(tmp_path / "old.yaml")]).status for hook in hooks] == [0, 1]


@pytest.mark.parametrize(
    ("now", "before"),
    [
        ("diverged.over-limit.after-process-exit", "diverged.sharing.staying"),
        ("diverged.over-limit.after-free", "diverged.over-limit"),
        ("diverged.resource-leak", "diverged.world.leaks"),
        ("crashed.needs-a-driver", "crashed.loader.no-driver"),
        ("bypassed.name-missed", "bypassed.dlsym-missed"),
    ],
)
def test_an_older_baseline_knows_a_finding_by_its_former_id(now, before):
    assert known_as(now, {before, "diverged.quota.nvml"}, is_older=True) == before


@pytest.mark.parametrize(
    ("numbering", "start"),
    [
        ("first-card-hidden", "1,2"),
        ("cards-reversed", "2,1,0"),
        ("visible-by-uuid", "GPU-"),
        ("visible-partly-invalid", "1,2,-1,0,"),
    ],
)
def test_each_numbering_is_written_in_its_own_way(numbering, start):
    setting = situation_of({"numbering": numbering, "cards": "two-cards"}).setting
    assert node_for(setting).environment["CUDA_VISIBLE_DEVICES"].startswith(start)


HOME = "cuCtxSetCurrent(primary)"
POOL = "{allocType: CU_MEM_ALLOCATION_TYPE_PINNED, location.type: CU_MEM_LOCATION_TYPE_DEVICE}"
RIGHT_OF_A_QUOTA = {
    "it counts a captured allocation before its graph runs": """
cuStreamCreate(s, 0); cuStreamBeginCapture_v2(s, 0); cuMemAllocAsync(a, 512 * MiB, s)
cuStreamEndCapture(s, graph); room()""",
    "it refuses while a free is still running": f"""
cuMemAlloc_v2(a, LIMIT // 2)
with thread(1, wait=False): {HOME}; cuMemFree_v2(a, pause=1)
with thread(2, wait=False): {HOME}; sleep(1); cuMemAlloc_v2(b, LIMIT * 9 // 16)
sleep(5); join()""",
    "it refuses the call that was overtaken": f"""
with thread(1, wait=False): {HOME}; cuMemAlloc_v2(a, LIMIT * 9 // 16, pause=1)
with thread(2, wait=False): {HOME}; sleep(1); cuMemAlloc_v2(b, LIMIT * 9 // 16)
sleep(5); join()""",
    "it lets the last of a small card go to the other thread": f"""
situation(cards='small-card')
with thread(1, wait=False): {HOME}; cuMemAlloc_v2(a, 640 * MiB, pause=2)
with thread(2, wait=False): {HOME}; sleep(1); cuMemAlloc_v2(b, 640 * MiB)
sleep(5); join()""",
    "its own query gives the default pool a handle that was another's": f"""
cuMemPoolCreate(one, {POOL}); cuMemPoolCreate(two, {POOL})
cuMemPoolSetAttribute(one, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64(-1))
cuMemPoolDestroy(two); cuMemAlloc_v2(a, 64); cuMemFree_v2(a)
cuMemPoolCreate(three, {POOL})
cuDeviceGetDefaultMemPool(_, 0); cuDeviceGetDefaultMemPool(_, 0)""",
}


def test_a_hook_that_waits_for_the_device_may_leave_a_small_card_more_room(run_hook, tmp_path):
    program = """== [alone] play
situation(cards='small-card')
cuMemAllocAsync(a, 640 * MiB, 0); cuMemFreeAsync(a, 0)
cuGraphCreate(graph, 0); cuGraphInstantiateWithFlags(run, graph, 0); cuGraphLaunch(run, 0)
cuMemAlloc_v2(b, 640 * MiB); cuCtxSynchronize(); cuMemAlloc_v2(c, 640 * MiB)
"""
    results = run_hook(sample_hook("correct", "sharer"), suites=suite(tmp_path, program))
    assert (results.status, results.findings) == (0, [])


@pytest.mark.parametrize("what", RIGHT_OF_A_QUOTA)
def test_what_a_right_quota_does_is_no_finding(run_hook, tmp_path, what):
    own = suite(tmp_path, f"== [alone] play{RIGHT_OF_A_QUOTA[what]}\n")
    results = run_hook(sample_hook("correct", "quota"), suites=own)
    assert (results.status, results.findings) == (0, [])
