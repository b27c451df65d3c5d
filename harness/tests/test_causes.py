"""Each cause, each key of `allow` and each kind of doubt, on a hook whose faults are switched on one by one."""

import re
from types import SimpleNamespace

import pytest
import yaml

from cuconform.build.compiler import compile_c
from cuconform.build.samples import sample_hook
from cuconform.inputs.manifest import Allowance
from cuconform.judge import trouble
from cuconform.judge.causes import CAUSES
from cuconform.render.extent import extent_of
from cuconform.scratch import PREFIX
from small_hooks import HOOKS, built, manifest, needs_namespaces, with_moods
from test_flawed import EXPECTED, INHERITED
from test_invariants import OF_PROCESS
from test_limits import OF_LIMITS
from test_sequences import FAULTS as OF_SEQUENCES
from test_sequences import HASTY


@pytest.fixture
def run_mood(run_hook, tmp_path):
    """`where` is the families to sweep, or a cell's name."""

    def run(mood, where, **keys):
        hook = manifest(tmp_path, with_moods("moody"), environment={"MOOD": mood}, timeout=1, **keys)
        return run_hook(hook, keyword=where) if "[" in where else run_hook(hook, entries=where.split())

    return run


def found(results):
    """Its NVML wrappers are only exported, which is warned of."""
    return {f.id: f for f in results.findings if f.kind != "bypassed" or not f.entries[0].startswith("nvml")}


ODD = "calls.odd[resolver"
FAULTS = [
    ("flags-changed", "cuStreamCreate", "diverged.argument-changed", "Flags is"),
    ("last-element", "cuTexRefSetBorderColor", "diverged.argument-changed", "pBorderColor[3] is"),
    ("half-a-value", "cuMemPoolSetAttribute", "diverged.argument-changed", "value is 8 bytes"),
    ("attribute-changed", "cuLaunchKernelEx", "diverged.argument-changed", "config.attrs"),
    ("attribute-cut", "cuLaunchKernelEx", "diverged.argument-changed", "clusterDim.y"),
    ("short-names", "cuModuleGetFunction", "diverged.argument-changed", "name is"),
    ("works-on-a-copy", "cuGraphAddNode", "diverged.output-changed", "alloc.dptr"),
    ("two-halves", "cuMemcpyDtoD", "diverged.pieces", "leave a gap"),
    ("maps", "cuGraphicsUnmapResources", "diverged.unrelated", "went to cuGraphicsMapResources"),
    ("keeps-lock", "cuMemHostAlloc", "timed-out.hang.lock-in-cuMemHostAlloc", "waits for a lock"),
    ("first-attribute", "cuPointerGetAttributes", "diverged.argument-changed", "attributes[1]"),
    ("poll-waits", "cuStreamQuery", "diverged.unrelated", "went to cuStreamSynchronize"),
    ("always-ready", "cuStreamQuery", "diverged.error-hidden", "NOT_READY"),
    ("first-fan", "nvmlDeviceGetFanSpeed", "diverged.argument-changed", "fan is"),
    ("nvml-table", "nvmlInternalGetExportTable", "diverged.error-hidden", "999"),
    ("other-string", "cuGetErrorName", "diverged.output-changed", "'CUDA_ERROR_OTHER'"),
    ("unrelated", "cuGraphicsResourceSetMapFlags", "diverged.unrelated", "went to cuTexRefSetFlags"),
    ("waits-on-host", "cuStreamWaitEvent", "diverged.rerouted", "cuEventRecord did instead"),
    ("stream-for-event", "cuStreamWaitEvent", "diverged.invalid-handle", "hEvent of cuEventQuery"),
    ("starts-driver", ODD, "diverged.state-differs", "NOT_INITIALIZED"),
    ("older-version", "cuEventDestroy", "wrong-entry.twin-version", "leads to cuEventDestroy"),
    ("hides-query", "cuEventQuery", "diverged.hides-present", "finds nothing"),
    ("null-is-found", "cuInit", "diverged.out-of-range", "it finds a function"),
    ("divides", ODD, "crashed.crash.divide-in-cuMemAllocPitch", "divided by zero"),
    ("asks-for-table free-aborts", "cuMemFree", "crashed.crash.abort-in-", "called abort"),
]


@pytest.mark.parametrize(("mood", "where", "finding", "said"), FAULTS)
def test_a_fault_gets_its_cause_and_no_other(mood, where, finding, said, run_mood):
    results = run_mood(mood, where)
    (only,) = found(results)
    assert only.startswith(finding)
    assert any(said in f"{detail.expected} {detail.actual}" for detail in results.details)


def test_with_no_fault_switched_on_it_conforms(run_mood):
    results = run_mood("", " ".join(where for _, where, _, _ in FAULTS if "[" not in where))
    assert (results.status, found(results), results.verdicts["inconclusive"]) == (0, {}, 0)


# Each key, with whether a finding offers it: it does so only where the program's results stay the same.
ALLOWED = [
    ("becomes", "with-priority", "cuStreamCreate", "{family: cuStreamCreate, becomes: cuStreamCreateWithPriority}", True),
    ("becomes", "waits-on-host", "cuStreamWaitEvent", "{family: cuStreamWaitEvent, becomes: cuEventRecord}", False),
    ("argument", "flags-changed", "cuStreamCreate", "{family: cuStreamCreate, argument: Flags}", False),
    ("output", "more-devices", "cuDeviceGetCount", "{family: cuDeviceGetCount, output: count}", True),
    ("result", "no-cache", "cuCtxSetCacheConfig", "{family: cuCtxSetCacheConfig, result: 801}", True),
    ("answers", "ignores-cache", "cuCtxSetCacheConfig", "{family: cuCtxSetCacheConfig, answers: true}", False),
    ("repeats", "twice", "cuEventRecord", "{family: cuEventRecord, repeats: true}", False),
]  # fmt: skip


@pytest.mark.parametrize(("key", "mood", "where", "line", "is_offered"), ALLOWED)
def test_a_line_allows_its_change(key, mood, where, line, is_offered, run_mood):
    (finding,) = found(run_mood(mood, where)).values()
    assert finding.fix.endswith(f"allow: [{line}]") == is_offered
    family, value = re.fullmatch(r"\{family: (\w+), \w+: (\w+)\}", line).groups()
    value = {"true": True, "801": 801}.get(value, value)
    assert run_mood(mood, where, allow=[{"family": family, key: value}]).status == 0


def test_handles_of_its_own_need_their_key(run_mood):
    where, allow = "cuLinkCreate cuLinkDestroy", [{"family": "module", "handles": True}]
    assert run_mood("own-handles", where).status == 1
    assert run_mood("own-handles", where, allow=allow).status == 0


@pytest.mark.parametrize(
    ("mood", "findings"), [("with-priority", []), ("with-priority no-flags", ["diverged.argument-changed"])]
)
def test_a_call_that_becomes_another_keeps_its_flags(mood, findings, run_mood):
    allow = [{"family": "cuStreamCreate", "becomes": "cuStreamCreateWithPriority"}]
    assert list(found(run_mood(mood, "cuStreamCreate", allow=allow))) == findings


def test_a_capability_under_becomes_does_not_allow_another_form_of_the_same_family(run_mood):
    allow = [{"family": "event", "becomes": "event"}]
    assert list(found(run_mood("older-version", "cuEventDestroy", allow=allow))) == [
        "wrong-entry.twin-version"
    ]


def test_a_wide_call_is_still_made_where_a_limit_refuses_its_memory(run_mood):
    (finding,) = found(run_mood("limited narrow-stream", "cuMemPrefetchAsync", memory_limit="2GiB")).values()
    assert "hStream is truncated to 32 bits" in finding.fix


def test_a_lost_pointer_is_one_finding_and_gets_no_line(run_mood):
    (finding,) = found(run_mood("fan-for-speed", "nvmlDeviceGetFanSpeed")).values()
    assert (finding.id, "manifest" in finding.fix) == ("diverged.argument-changed", False)


def test_a_query_cannot_be_put_off(run_mood):
    allow = [{"family": "cuEventElapsedTime", "defers": True}]
    assert "diverged.output-late" in found(
        run_mood("answers-late", "cuEventElapsedTime cuEventRecord", allow=allow)
    )


def test_any_family_that_is_put_off_must_not_be_overtaken(run_mood):
    allow = [{"family": "cuMemsetD16Async", "defers": True}]
    finding = found(run_mood("holds-fill", "cuMemsetD16Async", allow=allow))["diverged.overtaken"]
    assert finding.entries == ["cuMemsetD16Async", "cuMemcpyDtoH_v2", "cuMemsetD16Async_ptsz"]


def test_another_process_that_dies_for_want_of_a_table_is_a_gap(run_mood):
    results = run_mood("asks-for-table no-table-will-do", "fuzz.limits[")
    assert [finding.id for finding in results.findings] == ["inconclusive.unmodelled"]


def test_an_object_that_is_destroyed_after_its_context_is_a_warning(run_mood):
    allow = [{"family": "cuEventDestroy", "defers": True}]
    results = run_mood("holds-event", "world.thread[resolver or world.records[resolver", allow=allow)
    assert [(f.id, f.severity) for f in results.findings] == [("diverged.overtaken", "warning")]


@pytest.mark.parametrize(
    ("mood", "severity"), [("exits-unanswered", "warning"), ("exits-unanswered as-if-well", "error")]
)
def test_to_exit_in_silence_when_a_call_fails_is_an_error_if_it_looks_like_success(run_mood, mood, severity):
    (finding,) = run_mood(mood, "trouble.own-calls[resolver").findings
    assert (finding.id, finding.severity) == ("crashed.unprepared-crash.exit-in-cuMemFree", severity)


def test_a_later_call_for_itself_is_not_taken_for_one_that_another_function_did(run_mood):
    causes = {detail.cause for detail in run_mood("registers", "memory.pairs[resolver").details}
    assert ("rerouted" in causes, causes & {"deferred", "overtaken"}) == (True, set())


def test_a_thread_need_not_be_told_again_of_its_context(run_mood):
    assert run_mood("knows-context", "fuzz.limits[").findings == []


@needs_namespaces
def test_to_say_what_is_missing_and_wait_for_it_is_a_warning(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("moody"), environment={"MOOD": "retries", "SERVER": "up"}, timeout=1)
    (finding,) = run_hook(hook, keyword="trouble.surroundings").findings
    assert (finding.id, finding.severity) == ("timed-out.unprepared-hang.wait-in-cuMemFree", "warning")


def test_a_stop_with_a_message_is_not_named_for_a_childs_crash(run_mood):
    (finding,) = run_mood("child-reports", "trouble.own-calls[resolver").findings
    assert finding.id == "crashed.unprepared-crash.null-in-shared_helper"


def test_to_print_the_scratch_folder_in_every_run_is_not_to_say_why():
    usual, troubled = (SimpleNamespace(output=f"state in /tmp/{PREFIX}{end}/x\n") for end in ("abc", "x_z"))
    assert not trouble._has_spoken(usual, troubled)


def test_reserving_addresses_for_an_allocation_is_not_an_unrelated_call(run_mood):
    causes = {detail.cause for detail in run_mood("from-handles", "cuMemAlloc").details}
    assert ("rerouted" in causes, "unrelated" in causes) == (True, False)


@pytest.mark.parametrize(
    ("mood", "where", "advice"),
    [
        ("narrow-value", "cuStreamWriteValue64", "value is truncated to 32 bits"),
        ("short-names", "cuModuleGetFunction", "name is truncated to its first 255 bytes"),
    ],
)
def test_a_value_that_is_cut_is_said_to_be_and_gets_no_line(mood, where, advice, run_mood):
    (finding,) = found(run_mood(mood, where)).values()
    assert advice in finding.fix and "manifest" not in finding.fix


def test_a_queue_needs_its_key(run_hook):
    library = sample_hook("correct", "queue").with_name("libhook.so")
    (finding,) = (
        f for f in run_hook(library, keyword="calls.order[resolver").findings if f.severity == "error"
    )
    assert finding.id == "diverged.deferred"
    assert finding.fix.endswith("allow: [{family: cuMemsetD8Async, defers: true}]")


def test_every_key_of_allow_has_a_hook():
    assert {
        "family",
        "handles",
        "defers",
        *(row[0] for row in ALLOWED),
    } == Allowance.__dataclass_fields__.keys()


@pytest.mark.parametrize(
    ("mood", "finding"), [("free-hides", "error-hidden"), ("free-refuses", "free-refused")]
)
def test_no_line_is_offered_for_a_dropped_error_or_a_refused_free(mood, finding, run_mood):
    findings = found(run_mood(mood, "cuMemFree"))
    assert f"diverged.{finding}" in findings
    assert not any("manifest" in each.fix for each in findings.values())


@pytest.mark.parametrize(
    ("mood", "where", "advice", "wrong"),
    [
        ("divides", ODD, "ElementSizeBytes was 0", "null"),
        ("free-needs-context", "loader.next-driver[", "no current context", "track"),
        ("null-is-found", "cuInit", "CUDA_SUCCESS with a null pointer", "Pass the version"),
    ],
)
def test_advice_comes_from_what_was_seen(mood, where, advice, wrong, run_mood):
    (fix,) = (finding.fix for finding in found(run_mood(mood, where)).values())
    assert advice in fix and wrong not in fix


def test_unrelated_crashes_are_separate_findings(run_mood):
    findings = found(run_mood("divides free-aborts", ODD))
    assert sorted(finding.entries for finding in findings.values()) == [
        ["cuMemAllocPitch_v2"],
        ["cuMemFree_v2"],
    ]


def test_one_crash_under_two_entry_points_is_one_finding(run_mood):
    (finding,) = found(run_mood("helper", "cuMemFree cuStreamQuery")).values()
    assert (finding.id, sorted(finding.entries)) == (
        "crashed.crash.null-in-shared_helper",
        ["cuMemFree_v2", "cuStreamQuery"],
    )


def test_a_crash_on_the_hooks_own_thread_is_blamed_on_no_call(run_mood):
    (finding,) = found(run_mood("own-thread", "cuStreamQuery")).values()
    assert (finding.id, finding.entries) == ("crashed.crash.null-in-background", [])


def test_a_sweep_goes_on_after_hangs(run_mood):
    findings = found(
        run_mood("hangs-on-error flags-changed", "cuEventQuery cuEventSynchronize cuStreamCreate")
    )
    assert findings.keys() == {
        "timed-out.hang.wait-in-cuEventQuery", "timed-out.hang.wait-in-cuEventSynchronize", "diverged.argument-changed",
    }  # fmt: skip


def test_hangs_past_the_most_that_are_waited_for_are_gaps(run_mood, monkeypatch):
    monkeypatch.setattr("cuconform.runner.confirm._MOST_WAITS", 1)
    findings = found(run_mood("hangs-on-error", "cuEventQuery cuEventSynchronize"))
    assert findings.keys() == {"timed-out.hang.wait-in-cuEventQuery", "inconclusive.unconfirmed"}


def test_failures_that_were_not_run_again_are_counted(run_mood, monkeypatch):
    monkeypatch.setattr("cuconform.runner.confirm._MOST_ALONE", 1)
    assert re.search(r"\d+ failures not confirmed", extent_of(run_mood("free-aborts", "cuMemFree")))


GAPS = [
    ("asks-for-table uses-table", "cuMemFree", "unmodelled", "cuGetExportTable", "a run on a GPU"),
    ("needs-a-reading", "cuMemFree", "unmodelled", "nvmlDeviceGetFieldValues", "a run on a GPU"),
    (
        "dies-on-guess",
        "cuGraphicsUnregisterResource",
        "guess",
        "cuGraphicsUnregisterResource",
        "guessed arguments",
    ),
]


@pytest.mark.parametrize(("mood", "where", "cause", "name", "decider"), GAPS)
def test_a_gap_rules_out_conforms_until_it_is_accepted(mood, where, cause, name, decider, run_mood):
    results = run_mood(mood, where)
    assert (results.status, list(found(results))) == (2, [f"inconclusive.{cause}"])
    assert name in results.undecided and decider in results.undecided
    accepted = run_mood(mood, where, accept=[{"family": name, "reason": "tried on our cards"}])
    assert accepted.status == 0
    assert re.search(f"accepted as undecided: .* of {name}.*tried on our cards", extent_of(accepted))


def test_accepting_a_gap_hides_no_error(run_mood):
    assert run_mood("free-aborts", "cuMemFree", accept=["all"]).status == 1


def test_doubt_does_not_cover_what_cannot_depend_on_it(run_mood):
    findings = found(run_mood("asks-for-table free-hides", "cuMemFree"))
    assert list(findings) == ["diverged.error-hidden"]


def test_a_cell_that_never_reaches_the_hook_adds_no_pass(run_hook):
    results = run_hook(sample_hook("correct", "runtime-level"), suites=["calls"])
    assert (results.verdicts["pass"], results.status, results.undecided) == (
        0,
        2,
        "nothing that ran reached the hook",
    )


def test_a_version_that_is_left_out_is_missed(run_hook, tmp_path):
    results = run_hook(
        built("forwarder", "-shared", "-DONLY_OLDER"), entries=["cuCtxGetDevice"], keyword="sweep.lookups"
    )
    assert "cuCtxGetDevice_v2" in found(results)["bypassed.version-missed"].entries


def test_a_claim_that_nothing_wraps_is_untouched(run_hook):
    hook = built("forwarder", "-shared", "-DONLY_OLDER")
    results = run_hook(hook, entries=["cuMemAlloc"], keyword="sweep.lookups", claims="cuMemAlloc")
    assert "bypassed.claim-untouched" in found(results)


def test_a_driver_past_the_witness_is_a_gap(run_hook, tmp_path):
    other = tmp_path / "libother.so"
    compile_c(other, HOOKS / "bystander.c", "-shared", "-DDRIVER")
    library = built("bystander", "-shared", "-ldl")
    results = run_hook(manifest(tmp_path, library, environment={"OTHER": str(other)}), entries=["cuMemFree"])
    assert "inconclusive.unseen" in found(results)
    assert "diverged.swallowed" not in found(results)


def test_a_control_run_that_goes_wrong_is_not_the_hooks_fault(run_hook, tmp_path):
    (tmp_path / "wrong.c").write_text("int main(void) { __builtin_trap(); }\n")
    suite = tmp_path / "wrong.yaml"
    case = {"id": "wrong.trap", "requirement": "It ends.", "kind": "driver", "program": "wrong.c"}
    suite.write_text(yaml.safe_dump({"format": 1, "cases": [{**case, "steps": {"first": []}}]}))
    results = run_hook(with_moods("moody"), suites=[str(suite)])
    assert (results.status, results.findings[0].id) == (2, "broken.broken")


def test_a_replacements_pure_forwarders_are_no_claims(run_hook, tmp_path):
    def missed(*flags):
        library = built("forwarder", "-shared", *flags, "-ldl")
        hook = manifest(tmp_path, library, load="replace", environment={"REAL_DRIVER": "${driver}"})
        findings = found(run_hook(hook, entries=["cuMemFree", "cuMemFreeHost", "cuMemcpyDtoD"]))
        return findings["bypassed.resolver-missed"].entries if "bypassed.resolver-missed" in findings else []

    assert missed() == []
    assert missed("-DCOUNTS") == ["cuMemcpyDtoD_v2"]


def test_a_replacement_for_nvml_is_swept(run_hook, tmp_path):
    library = built("forwarder", "-shared", "-ldl")
    environment = {"REAL_DRIVER": "${driver}", "REAL_NVML": "${nvml}"}
    hook = manifest(tmp_path, library, load="replace", nvml_library=str(library), environment=environment)
    findings = found(run_hook(hook, entries=["nvmlDeviceGetFanSpeed"]))
    assert findings["diverged.argument-changed"].entries == ["nvmlDeviceGetFanSpeed_v2"]
    assert findings["diverged.export-missing"].entries == ["nvmlDeviceGetFanSpeed"]


def test_a_call_that_a_replacement_lacks_explains_the_wrong_data_after_it(run_hook, tmp_path):
    whole = sample_hook("correct", "replacement")
    keys = yaml.safe_load(whole.read_text())
    code = (whole.parent / keys.pop("library")).read_bytes()
    (library := tmp_path / "liblacking.so").write_bytes(
        code.replace(b"cuLaunchKernel_ptsz\0", b"xuLaunchKernel_ptsz\0")
    )
    results = run_hook(
        manifest(tmp_path, library, **keys),
        suites=["launch", "fuzz"],
        keyword="launch.capture or fuzz.limits",
    )
    errors = [(f.id, f.entries, f.flaky) for f in results.findings if f.severity == "error"]
    # Its resolver hands out the driver's own function.
    names = ("diverged.export-missing", "bypassed.per-thread-missed")
    assert errors == [(name, ["cuLaunchKernel_ptsz"], False) for name in names]


# Each of these has a test of its own, and no row in a table of hooks.
APART = {
    "action-crash", "action-failed", "action-hang", "broken", "deferred", "fixed-driver-path", "hooked-late",
    "limit-not-stated", "machine-busy", "name-missed", "program-failed", "reads-half-written-file",
    "rounding-uncounted", "skipped", "stops-on-brief-failure", "unconfirmed", "unseen", "version-missed",
}  # fmt: skip


def test_every_cause_has_a_hook():
    ids = [row[0] for row in EXPECTED.values()] + [name for names in INHERITED.values() for name in names]
    ids += [row[1] for row in OF_LIMITS.values()] + [
        row[2] for row in (*FAULTS, *ALLOWED, *OF_SEQUENCES, *HASTY)
    ]
    ids += [name for *_, names in OF_PROCESS for name in names] + [cause for _, _, cause, _, _ in GAPS]
    assert CAUSES.keys() - {word for name in ids for word in str(name).split(".")} == APART
