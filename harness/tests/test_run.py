"""The main job, its contract, and the ways to spread it over processes and machines."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from cuconform.build.bundle import open_bundle, write_bundle
from cuconform.build.programs import Variant
from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.files import KERNELS
from cuconform.results import store
from cuconform.results.agreement import ALL, FAILING, measure_agreement
from cuconform.results.model import Verdict

SOME = ["--driver", "535", "--driver", "580", "--toolkit", "10.0", "--toolkit", "12.9", "--suite", "memory"]


def checks_in(folder):
    return {cell.key: sorted(check[:4] for check in cell.checks) for cell in store.load_results(folder).cells}


def test_the_reference_hook_passes_every_check_on_every_kind_of_profile(tmp_path, cli):
    """With no resolver, with the first alone, and with both. The nightly job has every profile."""
    drivers = [f"--driver={name}" for name in ("418", "450", "470", "550", "580", "595")]
    done = cli("run", *drivers, "--out", "run")
    saved = json.loads((tmp_path / "run/results.json").read_text())
    assert (done.returncode, saved["format"], saved["findings"]) == (0, 2, []), done.stdout + done.stderr
    assert set(saved["summary"]["verdicts"]) == {"pass", "unsupported", "unclaimed"}
    cells = store.load_results(tmp_path / "run").cells
    assert {cell.case for cell in cells for check in cell.checks if check.verdict == "unclaimed"} == {
        "clients.nvidia-smi",
        "clients.pynvml",
        "search.own-calls",
        "search.schedules",
        "search.system",
        "sweep.nvml",
        "trouble.own-calls",
        "trouble.surroundings",
    }
    assert saved["summary"]["checks"] == sum(saved["summary"]["verdicts"].values()) > 100_000
    assert "no GPU was used" in done.stdout


@pytest.fixture(scope="module")
def flawed():
    return ["--hook", str(sample_hook("flawed", "dlsym-missed"))]


@pytest.fixture
def plain(tmp_path, cli, flawed):
    assert cli("run", *flawed, *SOME, "-n", "0", "--out", "plain").returncode == 1
    return checks_in(tmp_path / "plain")


def test_a_findings_command_finds_it_again(tmp_path, cli, plain):
    finding = json.loads((tmp_path / "plain/results.json").read_text())["findings"][0]
    assert {"id", "kind", "severity", "entries", "summary", "fix", "reproduce"} <= finding.keys()
    assert cli(*shlex.split(finding["reproduce"])[1:], "--out", "again").returncode == 1
    again = store.load_results(tmp_path / "again")
    assert [(each.id, each.checks) for each in again.findings] == [(finding["id"], finding["checks"])]


def test_shards_merge_into_the_plain_run(tmp_path, cli, flawed, plain):
    for index in (1, 2, 3):
        cli("run", *flawed, *SOME, "--shard", f"{index}/3", "--out", f"shard{index}")
    assert cli("merge", "shard1", "shard3", "--out", "short").returncode == 2
    cli("merge", "shard1", "shard2", "shard3", "--out", "merged")
    assert checks_in(tmp_path / "merged") == plain
    assert store.load_run(tmp_path / "merged").scopes == store.load_run(tmp_path / "plain").scopes


def test_two_socket_workers_give_the_plain_run(tmp_path, cli, flawed, plain):
    with ExitStack() as stack:
        specs = []
        for _ in range(2):
            with socket.create_server(("127.0.0.1", 0)) as free:
                address = f"127.0.0.1:{free.getsockname()[1]}"
            command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
            server = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(server.kill)
            assert "Entering Accept loop" in server.stdout.readline()
            specs += ["--tx", f"socket={address}"]
        done = cli("run", *flawed, *SOME, *specs, "--out", "remote", timeout=120)
    assert done.returncode == 1, done.stderr
    assert checks_in(tmp_path / "remote") == plain


def test_a_run_that_is_killed_halfway_resumes_to_the_plain_run(tmp_path, cli, flawed, plain):
    command = ["run", *flawed, *SOME, "-n", "0", "--out", "killed"]
    with subprocess.Popen([sys.executable, "-m", "cuconform", *command], cwd=tmp_path) as running:
        while running.poll() is None and len(store.load_cells(tmp_path / "killed")) < 5:
            time.sleep(0.005)
        running.send_signal(signal.SIGKILL)
    assert 5 <= len(store.load_cells(tmp_path / "killed")) < len(plain)
    other = cli("run", *SOME, "--out", "killed", "--resume")
    assert (other.returncode, "another hook" in other.stderr) == (2, True)
    assert cli(*command, "--resume").returncode == 1
    assert checks_in(tmp_path / "killed") == plain


def test_plain_pytest_runs_the_cells_with_the_plugin(tmp_path, flawed):
    options = [
        f"--cuconform-hook={flawed[1]}",
        "--cuconform-driver=580",
        "--cuconform-toolkit=10.0",
        "--cuconform-out=run",
    ]
    command = [sys.executable, "-m", "pytest", *options, "-k", "memory.pitch and legacy", "-n", "2"]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST")}
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=environment)
    assert (done.returncode, "1 failed" in done.stdout, "bypassed" in done.stdout) == (1, True, True), (
        done.stdout
    )
    assert "narrowed to --driver 580 --toolkit 10.0 -k 'memory.pitch and legacy'" in done.stdout
    assert [cell.id for cell in store.load_results(tmp_path / "run").cells] == [
        "memory.pitch[10.0-shared-legacy-580]"
    ]


def test_a_folder_that_is_not_a_runs_is_left_alone(tmp_path, cli):
    (tmp_path / "results.json").write_text("mine")
    done = cli("run", "--driver", "580", "-k", "calls.basics", "--out", ".")
    assert (done.returncode, (tmp_path / "results.json").read_text()) == (2, "mine")


def test_a_bundle_gives_its_programs_back_and_nothing_else(tmp_path):
    source, variant = KERNELS / "runtime/pitch.c", Variant("10.0", static=False, per_thread=False)
    (tmp_path / "built").mkdir()
    (tmp_path / "built/pitch").write_text("the program")
    write_bundle(tmp_path / "bundle", [(source, variant, tmp_path / "built/pitch")])
    bundle = open_bundle(tmp_path / "bundle")
    assert bundle.program(source, variant).read_text() == "the program"
    with pytest.raises(CannotJudge, match=r"does not hold pitch\.c as it is now, for 12\.4"):
        bundle.program(source, replace(variant, toolkit="12.4"))
    (tmp_path / "cut").write_bytes((tmp_path / "bundle").read_bytes()[:80])
    with tarfile.open(tmp_path / "foreign", "w:xz") as archive:
        archive.add(tmp_path / "built/pitch", "../outside")
    for name in ("cut", "foreign"):
        with pytest.raises(CannotJudge, match="not a bundle"):
            open_bundle(tmp_path / name)


def test_agreement_counts_each_check_that_both_sides_decided(run_hook):
    results = run_hook(keyword="calls.basics and linked")
    [played] = results.cells
    live = replace(played, evidence="gpu", driver="gpu-580", checks=list(played.checks))
    live.checks[0] = live.checks[0]._replace(verdict=Verdict.DIVERGED)
    played.checks[1] = played.checks[1]._replace(verdict=Verdict.INCONCLUSIVE)
    results.cells.append(live)
    found, count = measure_agreement([results]), len(played.checks)
    assert vars(found.tallies[ALL]) == {"decided": count - 1, "same": count - 2, "inconclusive": 1}
    assert (found.tallies[FAILING].same, found.tallies[FAILING].is_enough, len(found.disagreements)) == (
        0,
        False,
        2,
    )
