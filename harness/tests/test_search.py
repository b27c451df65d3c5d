"""The search of every run: schedules, a failing system, unusual calls, the count of the hook's code, and the gate."""

import re
import shlex
from functools import cache
from itertools import combinations

import capstone
import pytest

from cuconform import gate_results, update_baseline
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.samples import sample_hook, sample_variant
from cuconform.build.shim import sources_key
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM
from cuconform.layouts.processor import PROCESSORS
from cuconform.program.lower import Lowered, Target
from cuconform.program.text import parse
from cuconform.reproduce.reproducer import write_reproducer
from cuconform.results.coverage import totals_of
from cuconform.situation import QUICK_VALUES, pairwise
from small_hooks import HOOKS, manifest, with_moods
from user_programs import standin

WRAPPED = "cuEventCreate cuEventDestroy cuMemsetD8 cuCtxGetCurrent cuCtxGetDevice cuGetErrorName cuMemAlloc cuMemFree"


@cache
def brittle(*flags):
    def build(folder):
        write_hook(folder, WRAPPED.split())
        sources = [HOOKS / "brittle.c", *folder.glob("*.c")]
        compile_c(folder / "libbrittle.so", *HOOK_FLAGS, "-O1", *flags, f"-I{folder}", *sources, "-ldl")

    key = digest(sources_key(SHIM / "reference"), HOOKS / "brittle.c", *flags)
    return cached("test-hook", key, build) / "libbrittle.so"


@pytest.fixture
def search(run_hook, tmp_path):
    def run(mood, keyword, flag="-g", **keys):
        return run_hook(
            manifest(tmp_path, brittle(flag), environment={"MOOD": mood}, **keys), keyword=keyword
        )

    return run


def errors(results):
    return [finding for finding in results.findings if finding.severity == "error"]


def test_the_correct_twin_passes_all_of_it(search):
    results = search("", "search or sweep.unusual")
    assert (results.status, errors(results)) == (0, [])
    assert all(any(check.verdict == "pass" for check in cell.checks) for cell in results.cells)


@pytest.mark.parametrize(
    ("mood", "case", "found"),
    [
        ("locks-reversed", "search.schedules", "timed-out.hang.lock-in-"),
        ("ready-early", "search.schedules", "crashed.crash.null-in-cuEventCreate"),
        ("ready-one-store-early", "search.schedules", "crashed.crash.null-in-cuEventCreate"),
        ("trusts-fopen", "search.system", "crashed.unprepared-crash.null-in-cuEventDestroy"),
        ("trusts-driver", "search.own-calls", "crashed.unprepared-crash.null-in-cuEventDestroy"),
    ],
)
def test_a_rare_fault_is_found_and_has_a_reproducer(search, tmp_path, mood, case, found):
    results = search(mood, case, timeout=1)
    assert errors(results) and all(f.id.startswith(found) and not f.flaky for f in errors(results))
    assert write_reproducer(results, errors(results)[0], tmp_path / "shown").said
    assert [path.name for path in (tmp_path / "shown").glob("*.c")] == ["reproducer.c"]


@pytest.mark.parametrize(
    ("mood", "found"),
    [
        ("", []),
        ("tries-once", ["crashed.stops-on-brief-failure.exit-in-cuMemAlloc"]),
        ("reads-unlocked", ["diverged.reads-half-written-file"]),
    ],
)
def test_a_running_program_should_outlive_a_brief_trouble(run_hook, tmp_path, mood, found):
    (tmp_path / "members").write_text("1\n")
    environment = {"MOOD": mood, "MEMBERS": "${here}/members"}
    results = run_hook(manifest(tmp_path, brittle("-g"), environment=environment), keyword="search.system")
    assert results.status == 0
    assert [f.id for f in results.findings if f.kind in ("crashed", "diverged")] == found
    for finding in (finding for finding in results.findings if finding.id in found):
        assert write_reproducer(results, finding, tmp_path / "shown").said


@pytest.mark.parametrize(
    ("mood", "kind", "entry"),
    [
        ("clears-output", "crashed", "cuEventCreate"),
        ("odd-size", "diverged", "cuMemsetD8_v2"),
        ("lacks-a-name", "diverged", "cuGetErrorName"),
        ("dies-when-full", "crashed", "cuMemAlloc_v2"),
        ("frees-its-own", "diverged", "cuMemFree_v2"),
    ],
)
def test_a_stripped_hook_gets_unusual_calls(search, mood, kind, entry):
    assert [(f.kind, f.entries) for f in errors(search(mood, "sweep.unusual", "-s"))] == [(kind, [entry])]


def test_each_question_is_asked_with_no_context_too(search):
    (finding,) = errors(search("always-has-a-device", "search.situations"))
    assert (finding.id, finding.entries) == ("diverged.refused", ["cuCtxGetDevice"])


def test_every_pair_of_values_is_in_some_situation():
    met = {frozenset(pair) for situation in pairwise() for pair in combinations(situation.values, 2)}
    assert met == {frozenset((a, b)) for a, b in combinations(QUICK_VALUES, 2) if a[0] != b[0]}


def test_code_that_did_not_run_is_named_and_written_as_lcov(cli, tmp_path):
    line = 1 + (HOOKS / "brittle.c").read_text().splitlines().index('    fputs("closed today\\n", stderr);')
    for mood, count in (("", 0), ("holiday", 1)):
        hook = manifest(tmp_path, brittle("-g"), environment={"MOOD": mood})
        done = cli("run", "--hook", hook, "--driver", "580", "--entry", "cuEventCreate", "--out", "run")
        assert re.search(r"\d+% of (its|the hook's) code", done.stdout)
        assert ("only_on_a_holiday" in cli("explain", "coverage", "--run", "run").stdout) == (not count)
        record = cli("report", "run", "--lcov", "-").stdout.partition("brittle.c\n")[2].partition("end_of")[0]
        assert f"FNDA:{count},only_on_a_holiday\n" in record and f"DA:{line},{count}\n" in record


@pytest.mark.parametrize(
    ("mood", "keys"), [("blocks-signals", {}), ("takes-traps", {"signals": ["SIGTRAP"]})]
)
def test_counting_blocks_does_no_harm_to_a_hook_that_uses_signals(search, mood, keys):
    results = search(mood, "search.schedules", **keys)
    assert results.status == 0 and totals_of(results)["run"]


def test_a_fault_that_only_the_search_shows_is_newly_reached_and_then_known(search, tmp_path):
    update_baseline(search("", "search.system"), tmp_path / "b.yaml")
    faulty = search("trusts-fopen", "search.system")
    (change,) = gate_results(faulty, tmp_path / "b.yaml").failures
    assert change.kind.label == "new error" and "newly reached" in change.message
    update_baseline(faulty, tmp_path / "b.yaml")
    assert not gate_results(search("trusts-fopen", "search.system"), tmp_path / "b.yaml").failures


def test_fuzz_keeps_its_corpus_and_starts_from_it(cli, tmp_path):
    hook = manifest(tmp_path, brittle("-g"))
    done = cli("fuzz", "--hook", hook, "--seconds", "0")
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("3 programs")
    kept = set((tmp_path / "cuconform-fuzz/corpus").iterdir())
    done = cli("fuzz", "--hook", hook, "--seconds", "1", "--shard", "2/2")
    assert int(done.stdout.split()[0]) >= 3 + len(kept) > 3
    assert kept <= set((tmp_path / "cuconform-fuzz/corpus").iterdir())


def test_fuzz_passes_over_what_the_baseline_knows(cli, tmp_path):
    hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": "prints"})
    done = cli("fuzz", "--hook", hook, "--seconds", "0")
    assert done.returncode == 1 and done.stdout.startswith("diverged.writes-to-stdout")
    assert cli(*shlex.split(done.stdout.splitlines()[-2])[1:], "--out", "run").returncode == 1
    cli("gate", "run", "--baseline", "b.yaml", "--update")
    assert cli("fuzz", "--hook", hook, "--seconds", "0", "--baseline", "b.yaml").returncode == 0


def test_a_situation_waits_until_no_thread_is_paused():
    lines = (
        'situation(clock="after-a-minute")',
        "with thread(1, wait=False): cuMemAlloc_v2(a, 64, hold=0)",
        "join()",
    )
    played = Lowered([parse("\n".join(lines))], Target(standin())).script.blocks[-1]
    names = [getattr(operation, "entry", "") for operation in played]
    assert names.index("join") < names.index("rest")


@pytest.mark.parametrize(
    ("file", "right", "wrong", "case", "found"),
    [
        (
            "quota.c", "    return ledger_release_context(result, primary);",
            "    ledger_adjust(device, 300 << 20);\n    return ledger_release_context(result, primary);",
            "search.situations", "diverged.out-of-memory.after-empty-context-end",
        ),
        (
            "parts/ledger.c", "own[item->device] -= item->size;",
            "own[item->device] -= item->size * (1 + (item->device && !item->owner && own[0] == item->size));",
            "search.situations", "diverged.over-limit.across-devices",
        ),
        (
            "parts/ledger.c", "    if (fits)\n", '    if (fits |= !fits && system("env true"))\n',
            "search.system", "bypassed.limit-dropped",
        ),
        (
            "parts/ledger.c", "    if (fits)\n        own[device] += size;\n    unlock();",
            "    pthread_mutex_unlock(&mutex);\n    if (fits)\n        own[device] += size;\n    group_unlock(own);",
            "search.schedules", "diverged.over-limit.concurrent-calls",
        ),
        ("parts/pools.c", "credit = pool->kept;", "credit = 0;", "quota.lasting", "diverged.out-of-memory"),
        ("parts/mappings.c", "    count_pools(NULL);\n", "", "search.situations", "diverged.out-of-memory"),
        ("parts/pools.c", "if (!unchanged)", "if (unchanged)", "search.situations", "diverged.answer-differs"),
        ("parts/pace.c", "        return result;\n", "        return 0;\n", "search.situations", "diverged.error-hidden"),
        (
            "quota.c", "return ledger_release(REAL(name) arguments, given->free.dptr);", "return 0;",
            "quota.lasting", "diverged.swallowed",
        ),
        ("quota.c", "is_byte ? 1 :", "is_byte ? 4 :", "quota.room", "diverged.out-of-memory"),
        ("parts/pools.c", "if (pool->handle == wanted)", "if (pool->kept)", "search.situations", "diverged.over-limit"),
        ("parts/ledger.c", "!result && *link;", "*link;", "search.situations", "diverged.over-limit.after-failed-call"),
        (
            "quota.c", "ledger_limit_on(device)), on_card);", "ledger_limit_on(device)), 0);",
            "quota.shown", "diverged.wrong-used-memory",
        ),
        ("parts/group.c", "lock(F_SETLKW, F_WRLCK, WHOLE);", "", "search.schedules", "diverged.over-limit.concurrent-calls"),
        ("quota.c", "SHAPE_BYTES(shape, shape->Depth) *", "SHAPE_BYTES(shape, 0) *", "quota.paths", "bypassed.quota-escape"),
        ("parts/pace.c", "arguments, given, 2)", "arguments, 0, 2)", "compute.share", "bypassed.compute-escape"),
        ("parts/mappings.c", "size, offset, handle", "size, 0, handle", "sweep.unusual", "diverged.argument-changed"),
        ("parts/ledger.c", "used <= limit && ", "", "search.situations", "bypassed.quota-escape"),
        (
            "quota.c", "State)(device, &flags, &is_active) &&", "State)(0, &flags, &is_active) &&",
            "search.situations", "diverged.out-of-memory.after-context-end",
        ),
        ("parts/ledger.c", "item->owner = NULL;", "continue;", "search.situations", "diverged.over-limit"),
    ],
    ids=[
        "context", "second-card", "no-path", "add-after-unlock", "pool-reuse",
        "trim", "mode", "capture", "free-node", "array-format", "other-pool", "failed-destroy",
        "none-free", "no-group-lock", "mipmap-depth", "per-thread-stream", "offset", "past-the-limit",
        "second-card-alone", "earlier-capture",
    ],
)  # fmt: skip
def test_a_count_that_goes_wrong_in_one_place_is_found(run_hook, tmp_path, file, right, wrong, case, found):
    source = SHIM / "correct" / file
    hook = sample_variant("correct", "sharer", source, source.read_text().replace(right, wrong), tmp_path)
    assert found in [finding.id for finding in errors(run_hook(hook, keyword=case))]


@pytest.mark.parametrize(
    ("name", "file", "right", "wrong", "entry", "found"),
    [
        ("splitter", "splitter.c", "!whole || ", "", "cuMemcpy2DUnaligned", "crashed.crash.null-in-cuMemcpy2DUnaligned"),
        ("splitter", "splitter.c", "REAL(rectangle)(whole)", "!whole", "cuMemcpy2DUnaligned", "diverged.swallowed"),
        (
            "quota", "quota.c", "(memory, size, pool, stream)", "(memory, size, pool, 0)", "cuMemAllocFromPoolAsync",
            "diverged.argument-changed",
        ),
    ],
    ids=["null-struct", "one-row", "stream-within-limit"],
)  # fmt: skip
def test_the_sweep_tries_null_and_the_smallest_work(
    run_hook, tmp_path, name, file, right, wrong, entry, found
):
    source = SHIM / "correct" / file
    hook = sample_variant("correct", name, source, source.read_text().replace(right, wrong), tmp_path)
    results = run_hook(hook, keyword="sweep.unusual", entries=[entry])
    assert [finding.id for finding in errors(results)] == [found]
    assert write_reproducer(results, errors(results)[0], tmp_path / "shown").said


NEWER_COPY = """
#include <stddef.h>
__attribute__((visibility("default"))) int cuMemcpyWithAttributesAsync(long to, long from, size_t size)
{
    return size > 70000 ? to == from : 801;
}
"""


def test_the_constants_of_a_wrapper_are_not_tried_on_a_driver_that_lacks_its_function(run_hook, tmp_path):
    write_hook(tmp_path, ["cuMemAlloc"])
    (tmp_path / "newer.c").write_text(NEWER_COPY)
    compile_c(tmp_path / "libnewer.so", *HOOK_FLAGS, *tmp_path.glob("*.c"), "-ldl")
    [cell] = run_hook(tmp_path / "libnewer.so", keyword="sweep.unusual").cells
    assert {check.subject for check in cell.checks if check.verdict == "pass"} == {"cuMemAlloc_v2"}


def test_what_follows_a_refusal_is_no_finding_of_its_own(run_hook, tmp_path):
    source = SHIM / "correct/parts/ledger.c"
    capped = source.read_text().replace("!size || (", "!size || (size <= 256 << 20 && ")
    results = run_hook(sample_variant("correct", "sharer", source, capped, tmp_path), keyword="quota.lasting")
    assert [finding.id for finding in errors(results)] == ["diverged.out-of-memory"]


RACY_RUNTIME = """
#include <stdlib.h>
static long *volatile counts;
static volatile int is_ready;
EXPORT cudaError_t cudaMalloc(void **memory, size_t size)
{
    if (!is_ready)
        is_ready = 1, counts = calloc(1, sizeof *counts);
    ++*counts;
"""


def test_the_runtime_is_searched_too(run_hook, cli, tmp_path):
    source = SHIM / "correct/runtime-level.c"
    racy = re.sub(r"EXPORT cudaError_t cudaMalloc.*\n{\n", RACY_RUNTIME, source.read_text())
    hook = sample_variant("correct", "runtime-level", source, racy, tmp_path)
    found = errors(run_hook(hook, keyword="search.schedules"))
    assert [finding.id for finding in found] == ["crashed.crash.null-in-cudaMalloc"]
    assert found[0].fix.startswith("This is a race")
    assert cli("fuzz", "--hook", sample_hook("correct", "runtime-level"), "--seconds", "0").returncode == 0


def test_a_wrapper_that_sends_late_must_keep_its_own_calls_in_order(run_hook, tmp_path):
    source = SHIM / "correct/queue.c"
    hasty = source.read_text().replace("    finish();\n    int is_queued", "    int is_queued")
    found = errors(
        run_hook(sample_variant("correct", "queue", source, hasty, tmp_path), keyword="search.situations")
    )
    assert [finding.id for finding in found] == ["diverged.overtaken"]


@pytest.fixture
def play(run_hook, tmp_path):
    def run(hook, text):
        (tmp_path / "own.calls").write_text(f"== [alone] own\n{text}\n")
        (tmp_path / "own.yaml").write_text(
            "cases: [{id: own.calls, requirement: Works., kind: calls, program: own.calls}]"
        )
        return run_hook(hook, suites=[str(tmp_path / "own.yaml")])

    return run


def test_a_failure_that_the_hook_never_met_is_no_wrong_answer(play):
    results = play(
        sample_hook("flawed", "untracked-free"),
        "cuDeviceGetDefaultMemPool(pool, 0); cuMemAllocFromPoolAsync(a, MiB, pool, 0); cuMemFree_v2(a, fail=999)",
    )
    assert not [check for check in results.checks if check.route == "answers"]
    assert any(
        "no error could be injected" in check.detail.actual for check in results.checks if check.detail
    )


def test_what_a_pool_keeps_may_fill_the_limit(play):
    results = play(
        sample_hook("correct", "quota"),
        "situation(context='pool-keeps-memory')\n"
        "cuMemAllocAsync(a, LIMIT // 2, 0); cuMemFree_v2(a); cuMemAlloc_v2(b, LIMIT // 2); cuMemAlloc_v2(c, LIMIT // 8)",
    )
    assert (results.status, errors(results)) == (0, [])
    assert any(check.detail and "refused" in check.detail.actual for check in results.checks)


@pytest.mark.parametrize(
    ("name", "stores", "others"),
    [
        # mov [rdi], eax; lock add [rip], 1; then mov [rbp - 4], eax; mov eax, [rdi]; mov fs:[0], eax; cmp [rdi], eax
        ("x86_64", ["8907", "f083050000000001"], ["8945fc", "8b07", "6489042500000000", "3907"]),
        # str w0, [x1]; stlr w0, [x1]; ldadd w0, w0, [x1]; then str w0, [sp]; ldr w0, [x1]; stp x29, x30, [sp, -16]!
        ("aarch64", ["200000b9", "20fc9f88", "200020b8"], ["e00300b9", "200040b9", "fd7bbfa9"]),
    ],
)
def test_a_store_is_a_write_outside_the_stack(name, stores, others):
    known = PROCESSORS[name]
    decoder = capstone.Cs(*(getattr(capstone, constant) for constant in known.capstone))
    for code in (*stores, *others):
        ((_, _, mnemonic, operands),) = decoder.disasm_lite(bytes.fromhex(code), 0)
        assert bool(known.flow.stores.match(f"{mnemonic} {operands}")) == (code in stores)
