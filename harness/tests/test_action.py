"""The action's steps, each run by bash as a runner would, and what tox and the nightly job ask for."""

import configparser
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def step(tmp_path):
    """step("run", {"inputs.hook": ...}) gives the CompletedProcess, with the step's `outputs`."""

    def run(name, values=(), **environment):
        known = {f"inputs.{key}": item["default"] for key, item in ACTION["inputs"].items()} | dict(values)
        own = {
            key: re.sub(r"\$\{\{ (\S+) }}", lambda found: str(known[found[1]]), text)
            for key, text in STEPS[name].get("env", {}).items()
        }
        runner = {
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_OUTPUT": str(tmp_path / "outputs"),
            "GITHUB_ACTION_PATH": str(ROOT),
            "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        }
        (tmp_path / "outputs").write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]],
            env=os.environ | runner | own | environment, capture_output=True, text=True, cwd=tmp_path,
        )  # fmt: skip
        done.outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
        return done

    return run


@pytest.mark.parametrize(
    ("inputs", "status", "said"),
    [
        ({"inputs.hook": ""}, 2, "::error::"),
        ({}, 0, "::warning::"),
        ({"inputs.hook": "libhook.so"}, 0, ""),
        ({"inputs.hook": "", "inputs.arguments": "--hook libhook.so"}, 0, ""),
    ],
)
def test_the_reference_hook_is_never_tested_unnoticed(step, inputs, status, said):
    done = step("hook", inputs)
    assert (done.returncode, "".join(re.findall(r"^::\w+::", done.stdout))) == (status, said)


@pytest.mark.parametrize(("inputs", "words"), [({}, []), ({"inputs.hook": "a $b.so"}, ["--hook", "a $b.so"])])
def test_the_hook_reaches_the_command_as_it_was_given(step, tmp_path, inputs, words):
    command = script(
        tmp_path / "command", 'printf "%s\\n" "$@"; for last; do :; done; touch "$last/run.json"'
    )
    done = step("run", {"steps.install.outputs.command": command, **inputs})
    assert done.stdout.splitlines() == ["run", *words, "--out", done.outputs["folder"]]


def python(path, needs=""):
    """It starts only with `needs` on LD_LIBRARY_PATH. Its environments say whose they are, and install nothing."""
    return script(
        path,
        f'case ":$LD_LIBRARY_PATH:" in *{shlex.quote(needs)}*) ;; *) exit 127;; esac\n'
        'if [ "$2" = venv ]; then mkdir "$3/bin" && cp "$0" "$3/bin/python"; fi\n'
        f'if [ "$3" = cuconform ]; then echo {shlex.quote(str(path))} "$4"; fi',
    )


@pytest.mark.parametrize("state", ["moved", "too-new-for-this-libc", "none"])
def test_a_python_is_found_in_a_container_and_on_a_self_hosted_runner(step, tmp_path, state):
    own, cached = python(tmp_path / "bin/python3"), tmp_path / "tool cache/bin/python"
    python(cached, str(cached.parents[1] / "lib") if state == "moved" else "never")
    done = step("install", {"steps.python.outputs.python-path": "" if state == "none" else cached})
    ran = subprocess.run([done.outputs["command"], "--version"], capture_output=True, text=True)
    assert ran.stdout == f"{cached if state == 'moved' else own} --version\n"


def test_no_python_is_one_clear_line(step, tmp_path):
    for name in ("", ".11", ".12", ".13", ".14"):
        script(tmp_path / f"bin/python3{name}", "exit 1")
    done = step("install", {"steps.python.outputs.python-path": ""})
    assert done.returncode == 2
    assert "3.11 or later" in done.stdout


@pytest.mark.parametrize(
    ("runner", "restricted", "lifted"),
    [("github-hosted", 1, True), ("github-hosted", 0, False), ("self-hosted", 1, False)],
)
def test_namespaces_are_allowed_on_a_hosted_runner_alone(step, tmp_path, runner, restricted, lifted):
    script(tmp_path / "bin/sysctl", f"echo {restricted}")
    script(tmp_path / "bin/sudo", 'printf "%s\\n" "$*"')
    done = step("namespaces", RUNNER_ENVIRONMENT=runner)
    assert (done.returncode, done.stdout) == (
        0,
        "-n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n" * lifted,
    )


def test_tox_builds_at_night_alone():
    tox = configparser.ConfigParser(interpolation=None)
    tox.read(ROOT / "tox.ini")
    matrix = tox["testenv:cuda{11,12,13}"]
    assert "--build" not in matrix["commands"]
    assert "extras" not in matrix
    assert "--build" in tox["testenv:nightly"]["commands"]


def test_clients_are_installed_only_with_a_gpu():
    code = (
        "import runpy, subprocess, sys, cuconform.build.gpu as gpu; reason = sys.argv.pop();"
        "gpu.why_no_gpu = lambda: reason; subprocess.call = lambda command: print(*command[2:]);"
        f"runpy.run_path({str(ROOT / 'scripts/clients.py')!r}, run_name='__main__')"
    )
    with_gpu, without = (
        subprocess.check_output([sys.executable, "-c", code, "cuda12", reason], text=True)
        for reason in ("", "no GPU")
    )
    assert re.fullmatch(r"pip install cuda-bindings==12\S+ cupy-cuda12x==\S+ numpy\n", with_gpu)
    assert "pip" not in without


NIGHTLY = yaml.safe_load((ROOT / ".github/workflows/nightly.yml").read_text())["jobs"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DOCUMENTED = yaml.safe_load(
    re.search(r"```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
)
FIRST_ON_NODE_24 = {"actions/cache/restore": 5, "actions/cache/save": 5,
    "actions/checkout": 5, "actions/setup-python": 6, "actions/upload-artifact": 6,
    "github/codeql-action/upload-sarif": 4,
}  # fmt: skip


def test_every_action_that_we_use_runs_on_node_24():
    jobs = (ACTION["runs"], *NIGHTLY.values(), *DOCUMENTED["jobs"].values())
    used = {tuple(s["uses"].split("@v")) for job in jobs for s in job["steps"] if "@v" in s.get("uses", "")}
    assert {name for name, major in used if int(major) >= FIRST_ON_NODE_24[name]} == FIRST_ON_NODE_24.keys()
    assert len(used) == len(FIRST_ON_NODE_24)


def test_the_documented_sarif_upload_has_its_permission_and_outlives_a_failed_gate(step, tmp_path):
    job = DOCUMENTED["jobs"]["conform"]
    assert job["permissions"]["security-events"] == "write"
    assert "!cancelled()" in job["steps"][-1]["if"]
    (tmp_path / "report.md").touch()
    command = script(tmp_path / "command", '[ "$1" = report ]')
    values = {"steps.install.outputs.command": command, "steps.run.outputs.folder": tmp_path}
    done = step("report", values, GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    assert done.outputs == {"sarif": f"{tmp_path}/report.sarif"}


def test_the_lowest_versions_are_tested_at_night():
    commands = "\n".join(step.get("run", "") for step in NIGHTLY["lowest"]["steps"])
    assert re.search(r"--resolution lowest-direct.*pytest", commands, re.DOTALL)
    assert all(">=" in wanted for wanted in PROJECT["project"]["dependencies"])


def test_the_scripts_and_the_clients_are_type_checked():
    """That is what notices an import which no longer works."""
    assert {"scripts", "kernels/clients"} <= set(PROJECT["tool"]["mypy"]["files"])
