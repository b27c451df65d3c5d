"""audit, record, replay, tables and bench, as far as they go with no GPU."""

import json
import re
from dataclasses import replace

import pytest

from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.files import SUITES
from cuconform.layouts.trace import MarkKind, Owner, Route
from cuconform.program.recorded.replay import write_replay
from cuconform.results import store
from cuconform.trace.events import Called, Held
from cuconform.trace.format import Call, Lookup, Mark
from cuconform.trace.recording import read_events, read_origin, write_recording
from cuconform.workloads import rerun
from cuconform.workloads.bench import summarise
from cuconform.workloads.listing import list_calls
from cuconform.workloads.tables import observe_tables
from small_hooks import manifest, unruly
from user_programs import build, linked_program, standin


@pytest.mark.parametrize("timeline", [[], ["--timeline", "timeline.json"]])
def test_audit_counts_the_calls_of_threads_and_children(tmp_path, cli, timeline):
    done = cli("audit", "--driver", "580", *timeline, "--", linked_program(tmp_path, "-Wl,-z,now"), "fork")
    assert done.returncode == 0, done.stderr
    assert re.search(r"cuDriverGetVersion +device +2 +now +\(the program\)", done.stdout)
    assert re.search(r"cuMemAlloc_v2 +allocate +3 ", done.stdout)
    if timeline:
        events = json.loads((tmp_path / "timeline.json").read_text())["traceEvents"]
        assert [event["name"] for event in events].count("cuMemAlloc_v2") == 3


def test_an_older_runtime_gets_an_argument_that_the_newest_lacks(tmp_path, cli):
    runtime = build(tmp_path, "older_runtime", "-DRUNTIME", "-shared", "-fPIC").rename(
        tmp_path / "libolder.so"
    )
    program = build(tmp_path, "older_runtime", runtime, standin().folder / "libcuda.so.1")
    done = cli("audit", "--driver=580", "--timeline=t.json", "--", program)
    assert (done.returncode, "cudaMemcpyBatchAsync" in done.stdout) == (0, True), done.stdout + done.stderr


def test_audit_makes_a_finding_of_a_bypass_and_its_command_finds_it_again(tmp_path, cli):
    program, hook = linked_program(tmp_path), sample_hook("flawed", "resolver-missed")
    done = cli(
        "audit",
        "--driver",
        "580",
        "--hook",
        hook,
        "--claims",
        "allocate,context",
        "--out",
        "run",
        "--",
        program,
    )
    [finding] = [f for f in store.load_results(tmp_path / "run").findings if f.severity == "error"]
    assert (done.returncode, finding.kind, sorted(finding.entries)) == (
        1,
        "bypassed",
        ["cuCtxSetCurrent", "cuDevicePrimaryCtxRetain"],
    )
    assert re.search(r"cuMemAlloc_v2 .* yes", done.stdout) and re.search(
        r"cuCtxSetCurrent .* no", done.stdout
    )
    assert cli(*finding.reproduce.split()[1:]).returncode == 1


@pytest.mark.parametrize(
    ("command", "complaint"),
    [("no-such-program", "no such program"), ("true", "made no CUDA call"), ("false", "status 1")],
)
def test_audit_does_not_pass_a_program_that_did_nothing(cli, command, complaint):
    done = cli("audit", "--driver", "580", "--", command)
    assert (done.returncode, complaint in done.stderr) == (2, True)


@pytest.mark.parametrize("hook", ["", "quota"])
def test_a_program_that_uses_only_nvml_is_audited_and_each_call_drawn_once(tmp_path, cli, hook):
    hooked = ["--hook", sample_hook("correct", hook)] if hook else []
    done = cli("audit", "--driver=580", *hooked, "--timeline=t.json", "--", build(tmp_path, "monitor"))
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(
        r"nvmlDeviceGetMemoryInfo +\S+ +1 +dlsym +\(the program\)" + " +yes" * bool(hook), done.stdout
    )
    names = [event["name"] for event in json.loads((tmp_path / "t.json").read_text())["traceEvents"]]
    assert (names.count("nvmlInit_v2"), names.count("nvmlDeviceGetMemoryInfo")) == (1, 1)


@pytest.mark.parametrize(
    ("manner", "argument", "status", "finding"),
    [
        ("null-in-call", "", 1, "crashed.crash.null-in-misbehave"),
        ("exit-in-call", "", 1, "crashed.crash.exit-in-misbehave"),
        ("", "abort", 2, "inconclusive.program-failed"),
    ],
)
def test_audit_blames_the_hook_for_its_own_crash_only(tmp_path, cli, manner, argument, status, finding):
    hook = manifest(tmp_path, unruly(), environment={"UNRULY": manner})
    done = cli("audit", "--driver=580", "--hook", hook, "--out=run", "--", linked_program(tmp_path), argument)
    results = store.load_results(tmp_path / "run")
    assert (done.returncode, results.status) == (status, status)
    assert [each.id for each in results.findings if each.kind != "unclaimed"] == [finding]
    assert "needs a GPU" not in done.stderr


@pytest.fixture
def recording(tmp_path, cli):
    assert (
        cli("record", "--driver", "580", "-o", "mine.cucorec", "--", linked_program(tmp_path)).returncode == 0
    )
    return tmp_path / "mine.cucorec"


def test_a_recording_says_where_it_was_made_and_plays_again(recording, cli):
    assert read_origin(recording).device == "the stand-in"
    assert any(
        b"the program's data" in held.data
        for e in read_events(recording)
        if isinstance(e, Called)
        for held in e.inputs.values()
    )
    done = cli("replay", recording, "--driver", "580")
    assert (done.returncode, done.stdout.split()[0]) == (0, "16")


def test_a_recording_is_a_case_for_anyones_suite(recording, run_hook):
    suite = recording.with_name("mine.yaml")
    suite.write_text("cases:\n- {id: mine, requirement: It works., kind: recording, program: mine.cucorec}\n")
    assert run_hook(suites=[str(suite)]).status == 0
    found = run_hook(sample_hook("flawed", "repeated"), suites=[str(suite), "sweep"], keyword="mine or calls")
    assert {cell.case for cell in found.cells} == {"mine", "sweep.calls"} and found.status == 1


def test_a_handle_that_no_call_made_is_an_error_that_names_the_call(recording, tmp_path):
    events = [e for e in read_events(recording) if not (isinstance(e, Called) and e.entry == "cuMemAlloc_v2")]
    write_recording(recording, read_origin(recording), events)
    with pytest.raises(
        CannotJudge, match=r"line \d+: cannot replay cuMemcpyHtoD_v2: its dstDevice is a handle or address"
    ):
        write_replay(tmp_path, recording, standin(), exactly=True)


@pytest.mark.parametrize(
    ("old", "new", "differences", "addresses"),
    [(5, 5, 0, 0), (5, 6, 1, 0), (0x7F12_0000_0000, 0x7F34_0000_0000, 0, 1), (0x7F12_0000_0000, 0, 1, 0)],
)
def test_copied_bytes_must_be_the_same_unless_both_are_addresses(old, new, differences, addresses):
    def copy(number):
        return Called("cuMemcpyDtoH_v2", 1, 0, {}, {}, {"dstHost": Held(0, number.to_bytes(8, "little"))})

    found = rerun.Comparison()
    rerun._compare(2, copy(old), copy(new), found, with_bytes=True)
    assert (found.copies, len(found.differences), found.addresses) == (1, differences, addresses)


def test_the_listing_ties_a_driver_call_to_the_registration_of_its_kernel():
    name = Held(0, b"add\0")
    register = Called("__cudaRegisterFunction", 1, 0, {}, {"deviceName": name}, {})
    find = Called("cuLibraryGetKernel", 2, 0, {}, {"name": name}, {}, 0, "cudaLaunchKernel")
    assert list(list_calls([register, find]))[1].endswith(
        "cuLibraryGetKernel(add) = 0  <- __cudaRegisterFunction, line 2"
    )


def test_a_shipped_recording_is_not_run_on_a_gpu(tmp_path):
    with pytest.raises(CannotJudge, match="holds no device code"):
        rerun.play_again(next(SUITES.glob("recordings/*/*")), replace(standin(), library=tmp_path))


def test_work_through_no_public_entry_point_is_a_blind_spot():
    def call(at, entry, route=Route.RESOLVER):
        lookup = Lookup(route, "table", entry, Owner.DRIVER, entry, 1, "", None, 7, 0, 0, None, 0, 1)
        return Call(at, entry, 2, lookup, 0, at + 1, 0, (), b"", b"", 1, 1)

    steps = [Mark(MarkKind.STEP, name, 0, 1) for name in ("launch-seen", "launch-unseen")]
    found = observe_tables([steps[0], call(1, "cuLaunchKernel"), steps[1], call(5, "", Route.SLOT)])
    assert found.blind_spots == {("launch-unseen", "launch"): 1}
    assert found.slots == {"launch-unseen": {("table", 7): 1}}


def test_a_measure_is_the_median_ratio_and_one_disturbed_round_does_not_widen_it():
    measure = summarise("call", "standin", [(100, 300)] * 3 + [(100, 310)] * 4 + [(100, 9000)])
    assert (measure.ratio, measure.low, measure.high, measure.hooked) == (3.1, 3.0, 3.1, 310)


def test_bench_adds_each_measure_to_a_run_of_the_same_hook(tmp_path, cli):
    assert cli("run", "--driver", "580", "-k", "calls.basics", "--out", "run").returncode == 0
    assert cli("bench", "--driver", "580", "--rounds", "3", "--into", "run").returncode == 0
    names = {measure.name for measure in store.load_results(tmp_path / "run").bench}
    assert names == {
        f"{n}{many}" for n in ("call", "launch", "allocate-free", "lookup") for many in ("", "-4-threads")
    } | {"start", "start-8-processes"}
    other = cli("bench", "--hook", sample_hook("correct", "tracer"), "--into", "run")
    assert (other.returncode, "another hook" in other.stderr) == (2, True)
