"""Each way to fail the gate, and what must not fail it."""

import pytest

from cuconform.gate.file import load_baseline
from cuconform.results.model import Check, Detail, Measure, Scope, Verdict, Where
from saved_runs import bypassed, cell, command, misled, passed, save

FREE = passed("cuMemFree_v2")
KNOWN = "  - id: bypassed.not-exported\n"


class Nights:
    """A baseline from one run, and the gate on later ones."""

    def __init__(self, folder):
        self.run, self.file = folder / "run", folder / "baseline.yaml"

    def accept(self, *cells, options=(), **fields):
        ended = command(
            "gate", save(self.run, *cells, **fields), "--baseline", self.file, "--update", *options
        )
        assert ended.status == 0, ended.err
        return ended.out

    def edit(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new))

    def gate(self, *cells, **fields):
        ended = command("gate", save(self.run, *cells, **fields), "--baseline", self.file)
        return ended.status, ended.out


@pytest.fixture
def nights(tmp_path):
    return Nights(tmp_path)


def labels(out):
    return [line.partition(":")[0] for line in out.splitlines()[:-1] if not line.startswith(" ")]


def test_a_run_passes_its_own_baseline(nights):
    cells = [cell(bypassed(), FREE), cell(misled(), FREE, driver="535")]
    nights.accept(*cells)
    status, out = nights.gate(*cells)
    assert (status, labels(out)) == (0, [])
    assert "2 known findings" in out


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("severity", ["error", "warning"])
def test_a_pass_that_fails_is_a_regression(nights, severity, version):
    nights.accept(cell(passed(), FREE))
    status, out = nights.gate(cell(bypassed(severity=severity), FREE), version=version)
    assert (status, labels(out)) == (1, ["regression"])
    assert (
        "bypassed.not-exported" in out
        and "memory.pitch[linked-580], check 'malloc cuMemAlloc_v2 lazy'" in out
    )
    assert "cuconform run --hook libhook.so" in out


def test_an_error_fails_where_nothing_passed_before_but_a_warning_does_not(nights):
    nights.accept(cell(FREE))
    assert nights.gate(cell(bypassed(), FREE))[0] == 1
    status, out = nights.gate(cell(bypassed(severity="warning"), FREE))
    assert (status, labels(out)) == (0, ["new warning"])


@pytest.mark.parametrize(
    ("later", "words"),
    [
        ([bypassed(), bypassed("cuMemFree_v2")], "entries cuMemFree_v2"),
        ([bypassed(), FREE, bypassed("cuMemCreate")], "entries cuMemCreate"),
        ([bypassed(), FREE, bypassed(route="now")], "routes now"),
        ([bypassed(), FREE, bypassed(step="again")], "steps again"),
        ([bypassed(faults=("not-exported", "overrun")), FREE], "faults overrun"),
        ([passed(), FREE, bypassed("cuMemCreate")], "entries cuMemCreate"),
    ],
)
def test_a_known_finding_that_spreads(nights, later, words):
    nights.accept(cell(bypassed(), FREE))
    status, out = nights.gate(cell(*later))
    assert (status, labels(out)) == (1, ["spread"])
    assert words in out


def test_spread_is_seen_among_many_entry_points(nights):
    many = [bypassed(f"cuThing{number}") for number in range(40)]
    nights.accept(cell(*many))
    assert nights.gate(cell(*many))[0] == 0
    assert "entries cuZeta" in nights.gate(cell(*many[1:], bypassed("cuZeta")))[1]


def test_a_known_warning_that_becomes_an_error(nights):
    nights.accept(cell(bypassed(severity="warning"), FREE))
    status, out = nights.gate(cell(bypassed(), FREE))
    assert (status, labels(out)) == (1, ["regression"])


def test_a_finding_that_shrinks_beside_a_regression_is_not_called_fixed(nights):
    nights.accept(cell(bypassed(), bypassed("cuMemFree_v2")))
    status, out = nights.gate(cell(bypassed(), FREE, misled()))
    assert (status, labels(out)) == (1, ["regression"])


def test_a_finding_that_comes_and_goes_fails_only_while_it_is_unknown(nights):
    flaky, elsewhere = (
        cell(bypassed(attempts=("bypassed", "pass")), FREE),
        cell(passed(), bypassed("cuMemFree_v2")),
    )
    nights.accept(cell(passed(), FREE))
    assert labels(nights.gate(flaky)[1]) == ["regression"]
    assert "still fails" not in nights.accept(flaky)
    assert [nights.gate(night)[0] for night in (flaky, elsewhere, cell(passed(), FREE))] == [0, 0, 0]
    assert labels(nights.gate(cell(bypassed(faults=("overrun",)), FREE))[1]) == ["spread"]
    nights.accept(cell(passed(), FREE))
    nights.edit(KNOWN, f"{KNOWN}    expires: 2001-01-01\n")
    assert labels(nights.gate(cell(passed(), FREE))[1]) == ["expired"]


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("verdict", ["unsupported", "inconclusive", "unclaimed", "absent"])
def test_one_lost_pass_among_many_is_named_though_others_are_gained(nights, verdict, version):
    others = [passed(f"cuThing{number}", route) for number in range(300) for route in ("lazy", "dlsym")]
    nights.accept(cell(passed(), *others))
    instead = [] if verdict == "absent" else [passed()._replace(verdict=Verdict(verdict))]
    status, out = nights.gate(cell(*instead, *others, FREE), version=version)
    assert (status, set(labels(out))) == (1, {"lost coverage", "new"})
    assert "cuMemAlloc" in out and "cuThing" not in out


@pytest.mark.parametrize(
    "names", [("libhook.so", "the reference hook"), ("the reference hook", "libhook.so")]
)
def test_the_reference_hook_is_not_held_to_another_hooks_baseline(nights, names):
    nights.accept(cell(FREE), hook=names[0])
    before = nights.file.read_bytes()
    status, out = nights.gate(cell(FREE), hook=names[1])
    assert (status, labels(out)) == (1, ["another hook"])
    assert command("gate", nights.run, "--baseline", nights.file, "--update").status == 2
    assert nights.file.read_bytes() == before


@pytest.mark.parametrize(
    "wrong", [["--hook", "absent.so"], ["--no-such-option"], ["--resume", "--driver=nine"]]
)
def test_old_results_do_not_pass_for_a_run_that_could_not_start(nights, wrong):
    nights.accept(cell(FREE))
    before = (nights.run / "results.json").read_bytes()
    assert command("run", *wrong, "--out", nights.run).status == 2
    ended = command("gate", nights.run, "--baseline", nights.file)
    assert (ended.status, labels(ended.out)[0]) == (1, "unfinished")
    assert (nights.run / "results.old.json").read_bytes() == before


def test_a_newline_in_a_name_starts_no_line(nights):
    name = "lib\ngate passed"
    nights.accept(cell(FREE), hook=name)
    out = nights.gate(cell(bypassed(name), FREE), hook=name)[1] + command("report", nights.run).out
    assert "lib\\ngate passed" in out and "\ngate passed" not in out + nights.file.read_text()


def test_a_driver_more_loses_no_family(nights):
    nights.accept(cell(passed(), FREE))
    status, out = nights.gate(
        cell(passed(), FREE), cell(passed()._replace(verdict=Verdict.UNCLAIMED), driver="595")
    )
    assert (status, labels(out)) == (0, ["new"])


@pytest.mark.parametrize("flaky", [(), ("bypassed", "pass")])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("bytesize +256", "bytesize +7000", ["worse"]), ("code -1", "code 999", ["worse"]),
        ("256 MiB", "900 MiB", ["worse"]), ("45%", "100%", ["worse"]),
        ("256 MiB", "258 MiB", []), ("900 MiB", "256 MiB", []), ("", "code -1", []),
    ],
)  # fmt: skip
def test_a_known_fault_with_another_value(nights, old, new, expected, flaky):
    nights.accept(cell(bypassed(value=old, attempts=flaky), FREE))
    status, out = nights.gate(cell(bypassed(value=new), FREE))
    assert (status, labels(out)) == (len(expected), expected)
    assert (f"it is now {new}, and was {old}" in out) == bool(expected)


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({"promises": ["claims free"], "excuses": ["prints", "accept cuInit"]}, (1, ["weaker manifest"])),
        ({"excuses": ["prints"]}, (1, ["weaker manifest"])),
        ({"promises": ["claims free", "claims copy"]}, (0, ["new"])),
    ],
)
def test_a_manifest_that_asks_less_fails_until_it_is_accepted(nights, later, expected):
    nights.accept(cell(FREE), promises=["claims free"], excuses=["prints"])
    status, out = nights.gate(cell(FREE), **later)
    assert (status, labels(out)) == expected
    nights.accept(cell(FREE), **later)
    assert labels(nights.gate(cell(FREE), **later)[1]) == []


def test_a_fault_behind_a_fixed_one_is_uncovered_and_no_regression(nights):
    crash = Check("malloc", "cuInit", "lazy", Verdict.CRASHED, Detail("crash", "error"))
    nights.accept(cell(crash), cell(FREE, case="calls.odd"))
    status, out = nights.gate(cell(passed("cuInit"), bypassed()), cell(FREE, case="calls.odd"))
    assert (status, labels(out)) == (1, ["uncovered", "fixed"])
    assert "hidden behind crashed.crash" in out
    elsewhere = nights.gate(cell(passed("cuInit")), cell(bypassed("cuMemFree_v2"), case="calls.odd"))
    assert labels(elsewhere[1]) == ["regression", "fixed"]


@pytest.mark.parametrize(
    ("options", "left"), [(["--only-fixes"], ["regression"]), (["--only", "wrong-version"], ["fixed"])]
)
def test_update_takes_only_the_fixes_or_only_what_is_named(nights, options, left):
    nights.accept(cell(bypassed(), FREE))
    later = cell(passed(), FREE, misled())
    nights.accept(later, options=options)
    assert labels(nights.gate(later)[1]) == left


def test_a_finding_that_has_spread_leads_to_its_new_place(nights):
    nights.accept(cell(bypassed(where=(Where("old", "a.c", 1),)), FREE))
    out = nights.gate(
        cell(
            bypassed(where=(Where("old", "a.c", 1),)),
            bypassed("cuMemFree_v2", where=(Where("new", "b.c", 2),)),
        )
    )[1]
    assert "in new (b.c:2)" in out and "a.c" not in out


def test_an_intended_change_and_a_fault_never_share_an_entry(nights):
    def changed(entry, allow=""):
        return Check(
            "s",
            entry,
            "lazy",
            Verdict.DIVERGED,
            Detail("argument-changed", "error", entries=(entry,), allow=allow),
        )

    meant, fault = (
        changed("cuMemAlloc_v2", "{family: cuMemAlloc, argument: bytesize}"),
        changed("cuMemFree_v2"),
    )
    nights.accept(cell(meant, FREE))
    nights.edit("reason: ''", "reason: We pad.")
    assert nights.gate(cell(meant, fault))[0] == 1
    nights.accept(cell(meant, fault))
    reasons = {known.id: known.reason for known in load_baseline(nights.file).known}
    assert reasons == {
        "diverged.argument-changed": "",
        "diverged.argument-changed.may-be-intended": "We pad.",
    }


def test_a_cell_that_did_not_run(nights):
    nights.accept(cell(FREE), cell(FREE, driver="535"))
    status, out = nights.gate(cell(FREE))
    assert status == 1 and "1 cell did not run: memory.pitch[linked-535]" in out


@pytest.mark.parametrize("driver", ["580", "gpu-580"])
def test_gpu_evidence_that_became_replay(nights, driver):
    nights.accept(cell(FREE, driver="gpu-580", evidence="gpu"))
    status, out = nights.gate(cell(FREE, driver=driver, evidence="replay"))
    assert status == 1 and "ran on a GPU, and now only by replay" in out


@pytest.mark.parametrize(
    ("cells", "fields", "label"),
    [
        ([], {}, "empty"),
        ([cell(Check("", "", "", Verdict.UNSUPPORTED))], {}, "empty"),
        ([cell(FREE)], {"planned": ["memory.pitch[linked-580]", "other"], "finished": False}, "unfinished"),
        ([cell(FREE)], {"finished": False}, "unfinished"),
        ([cell(FREE, Check("x", "", "", Verdict.BROKEN, Detail("broken", "warning")))], {}, "undecided"),
    ],
)
def test_a_run_that_is_not_whole_fails_and_cannot_be_a_baseline(nights, cells, fields, label):
    nights.accept(cell(FREE))
    before = nights.file.read_bytes()
    status, out = nights.gate(*cells, **fields)
    assert (status, labels(out)[0]) == (1, label)
    assert command("gate", nights.run, "--baseline", nights.file, "--update").status == 2
    assert nights.file.read_bytes() == before


@pytest.mark.parametrize(("day", "expected"), [("2001-01-01", (1, ["expired"])), ("2999-01-01", (0, []))])
def test_a_waiver_expires(nights, day, expected):
    nights.accept(cell(bypassed(), FREE))
    nights.edit(KNOWN, f"{KNOWN}    expires: {day}\n")
    status, out = nights.gate(cell(bypassed(), FREE))
    assert (status, labels(out)) == expected


@pytest.mark.parametrize("left", [[], [bypassed(route="now")]])
def test_a_fix_is_reported_and_fails_until_updated(nights, left):
    nights.accept(cell(bypassed(), bypassed(route="now")))
    status, out = nights.gate(cell(passed(), *left))
    assert (status, labels(out)) == (1, ["fixed"])
    nights.accept(cell(passed(), *left))
    assert nights.gate(cell(passed(), *left))[0] == 0


def test_a_finding_whose_cell_did_not_run_is_not_called_fixed(nights):
    nights.accept(cell(FREE), cell(bypassed(), case="calls.odd"))
    status, out = nights.gate(cell(FREE))
    assert (status, labels(out)) == (1, ["lost coverage", "stale"])


def test_what_a_new_release_adds_is_new(nights):
    nights.accept(cell(bypassed(), FREE))
    status, out = nights.gate(
        cell(
            bypassed(), FREE, passed("cuNewer"), bypassed("cuNewest"), Check("x", "", "", Verdict.UNSUPPORTED)
        ),
        cell(bypassed(), FREE, case="memory.added"),
        cell(FREE, driver="610"),
        version="2.0",
    )
    assert (status, set(labels(out))) == (0, {"new"})
    assert "1 new case: memory.added" in out and "1 new cell: memory.pitch[linked-610]" in out


def test_an_unknown_error_in_a_new_case_is_new_and_no_regression(nights):
    nights.accept(cell(FREE))
    status, out = nights.gate(cell(FREE), cell(misled(), case="memory.added"), version="2.0")
    assert (status, labels(out)) == (1, ["new error", "new"])


@pytest.mark.parametrize(
    ("bench", "expected"),
    [
        ([Measure("launch", "gpu", 100, 160, 1.6, 1.5, 1.7)], []),
        ([Measure("launch", "gpu", 100, 160, 1.6, 1.51, 1.7)], ["budget"]),
        ([Measure("lookup", "gpu", 100, 100, 1, 1, 1)], ["budget"]),
        ([], ["budget"]),
    ],
)
def test_a_budget_fails_when_surely_exceeded_or_not_measured(nights, bench, expected):
    nights.accept(cell(FREE))
    nights.edit("format: 3\n", "format: 3\nbudgets: {launch: 1.5}\n")
    nights.accept(cell(FREE))
    status, out = nights.gate(cell(FREE), bench=bench)
    assert (status, labels(out)) == (len(expected), expected)


def test_update_keeps_what_people_wrote_and_says_what_it_accepts_and_drops(nights):
    nights.accept(cell(bypassed(), FREE))
    notes = "    reason: 'Zoë: #1 next'\n    link: https://example.org/1\n    expires: 2999-01-31\n"
    nights.edit("    reason: ''\n", notes)
    assert "accepted spread" in nights.accept(cell(bypassed(), bypassed("cuMemFree_v2")))
    assert notes in nights.file.read_text()
    assert "removed bypassed.not-exported (Zoë: #1 next; https://example.org/1)" in nights.accept(cell(FREE))


WHOLE = [
    cell(bypassed(), passed("cuInit"), Check("x", "", "", Verdict.UNSUPPORTED), driver="535"),
    cell(bypassed(), FREE),
    cell(misled(), FREE, case="calls.odd"),
    cell(bypassed("cuMemCreate", step=""), FREE, case="sweep.lookups"),
    cell(bypassed(), FREE, driver="gpu-580", evidence="gpu"),
]


@pytest.mark.parametrize(
    ("cells", "fields"),
    [
        (WHOLE[:1], {"scopes": [Scope(drivers=["535"])]}),
        (WHOLE[:2], {"scopes": [Scope(suites=["memory"])]}),
        (WHOLE[1:2], {"scopes": [Scope(keyword="pitch")], "cases": [each.case for each in WHOLE]}),
        (WHOLE[1:2], {"scopes": [Scope(toolkits=["12"])], "cases": [each.case for each in WHOLE]}),
        (WHOLE[1:2], {"shard": [1, 5], "cases": [each.case for each in WHOLE]}),
        ([cell(FREE, case="sweep.lookups")], {"scopes": [Scope(entries=["cuMemFree"])]}),
        (WHOLE[:4], {}),
        ([*WHOLE[:2], cell(Check("", "", "", Verdict.UNSUPPORTED), case="calls.odd"), *WHOLE[3:]], {}),
    ],
    ids=["driver", "suite", "keyword", "toolkit", "shard", "entry", "no GPU", "unsupported cell"],
)
def test_update_keeps_all_that_the_run_did_not_cover(nights, cells, fields):
    nights.accept(*WHOLE)
    nights.edit("reason: ''", "reason: Not ours.")
    nights.edit("known:\n", "known:\n  - {id: crashed.crash, reason: Typed in.}\n")
    nights.accept(*cells, **fields)
    assert "Typed in." in nights.file.read_text() and nights.file.read_text().count("Not ours.") == 2
    assert labels(nights.gate(*WHOLE)[1]) == ["fixed"]  # the typed one alone
    assert (
        labels(nights.gate(cell(bypassed(), bypassed("cuInit"), driver="535"), *WHOLE[1:])[1])[0] == "spread"
    )


def test_a_narrowed_update_takes_the_fix_in_its_own_cells(nights):
    nights.accept(*WHOLE[:2])
    fixed = cell(passed(), FREE)
    assert "--prune" in nights.accept(fixed, scopes=[Scope(["580"])])
    assert nights.gate(WHOLE[0], fixed)[0] == 0
    assert labels(nights.gate(*WHOLE[:2])[1]) == ["spread"]
    assert "removed bypassed.not-exported" in nights.accept(
        fixed, scopes=[Scope(["580"])], options=["--prune"]
    )
    assert nights.gate(fixed)[0] == 0


def test_update_drops_a_case_that_a_whole_run_no_longer_has(nights):
    nights.accept(cell(FREE), cell(bypassed(), case="memory.removed"))
    assert "removed bypassed.not-exported" in nights.accept(cell(FREE), version="2.0")
    assert nights.gate(cell(FREE), version="2.0")[0] == 0


def test_a_finding_in_a_family_that_was_not_swept_is_not_called_fixed(nights):
    nights.accept(WHOLE[3])
    status, out = nights.gate(cell(FREE, case="sweep.lookups"), scopes=[Scope(entries=["cuMemFree"])])
    assert status == 1 and "fixed" not in labels(out)
