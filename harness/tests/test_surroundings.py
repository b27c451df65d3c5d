"""What a manifest sets up around a hook: the driver's names, private files, a daemon, and taking turns."""

import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cuconform.api.profile import shipped_profile
from cuconform.build.driver import Driver
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, execute
from cuconform.inputs.manifest import load_manifest
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session
from small_hooks import (
    HOOKS,
    assert_conforms,
    assert_refused,
    built,
    manifest,
    marked_processes,
    needs_namespaces,
    small_run,
    unruly,
)

DRIVER = Driver("580", shipped_profile("580"))
VERSION = DRIVER.profile.version


def shell(folder, script, **keys):
    """What a shell prints where the hooked program would run."""
    hook = load_manifest(manifest(folder, built("opener"), **keys))
    outcome = execute(Job(["/bin/sh", "-ec", script], DRIVER, hook))
    assert outcome.ending == ("exit", 0), outcome.output
    return outcome.output


def verdicts(hook):
    session = Session(Selection(str(hook), drivers=["580"], suites=[str(HOOKS / "copy.yaml")]))
    return {check.verdict.value for check in session.run(session.cells[0]).checks} - {"unclaimed"}


def opener(folder, driver, nvml="libnvidia-ml.so.1", deepbind=False, **keys):
    environment = {"OPENER_DRIVER": driver, "OPENER_NVML": nvml} | (
        {"OPENER_DEEPBIND": 1} if deepbind else {}
    )
    return manifest(folder, built("opener"), environment=environment, **keys)


@pytest.mark.parametrize("deepbind", [False, True])
@pytest.mark.parametrize(
    "spelling",
    ["{}.so.1", "{}.so", f"{{}}.so.{VERSION}", "/usr/lib/x86_64-linux-gnu/{}.so", "/no/where/{}.so.1"],
)
def test_the_driver_and_nvml_are_found_by_every_name(tmp_path, spelling, deepbind):
    assert verdicts(
        opener(tmp_path, spelling.format("libcuda"), spelling.format("libnvidia-ml"), deepbind)
    ) == {"pass"}


def test_the_driver_and_nvml_are_found_by_a_variable(tmp_path):
    assert verdicts(opener(tmp_path, "${driver}", "${nvml}")) == {"pass"}


def test_a_renamed_driver_is_found_only_with_driver_names(tmp_path):
    (tmp_path / "named").mkdir()
    assert verdicts(opener(tmp_path / "named", "libtrue.so", driver_names=["libtrue.so"])) == {"pass"}
    assert "diverged" in verdicts(opener(tmp_path, "libtrue.so"))


@needs_namespaces
def test_a_renamed_driver_is_found_at_a_fixed_path(tmp_path):
    files = {"/opt/vendor/cuda.orig": {"from": "${driver}"}, "/opt/vendor/nvml.orig": {"from": "${nvml}"}}
    assert verdicts(opener(tmp_path, *files, files=files)) == {"pass"}


@pytest.mark.parametrize("flags", [(), ("-shared", "-ldl", "-Wl,-soname,libcuda.so.1")])
def test_a_replacement_stands_between_the_program_and_the_driver(tmp_path, flags):
    library = built("replacement", *flags)
    hook = manifest(tmp_path, library, load="replace", environment={"REAL_DRIVER": "${driver}"})
    done = small_run(tmp_path, hook)
    assert_conforms(done)
    assert done.verdicts == {"pass"}


def test_several_libraries_are_preloaded_in_order(tmp_path):
    environment = {"OPENER_DRIVER": "libabsent.so", "OPENER_NVML": "${nvml}"}
    (tmp_path / "other").mkdir()
    # The generated hook calls the driver itself, so the failing one is reached only when it comes first.
    assert verdicts(manifest(tmp_path, [unruly(), built("opener")], environment=environment)) == {"pass"}
    assert "diverged" in verdicts(
        manifest(tmp_path / "other", [built("opener"), unruly()], environment=environment)
    )


@needs_namespaces
@pytest.mark.parametrize(
    "place",
    [
        "/etc/{}",
        "/etc/{}/deep/er",
        "/var/run/{}/file",
        "/proc/driver/{}/version",
        "/{}",
        "/{}/file",
        "/tmp/{}",
    ],
)
def test_a_private_file_is_there_for_the_hook_alone(tmp_path, place):
    name = f"cuconform-test-{uuid.uuid4().hex}"
    place = place.format(name)
    script = f"cat {place}; test -r /etc/passwd; test -r /proc/self/status; echo >/dev/null; touch here"
    assert shell(tmp_path, script, files={place: {"text": "in ${here}"}}) == f"in {tmp_path}"
    assert not os.path.lexists(place.partition(name)[0] + name)


@needs_namespaces
def test_what_exists_is_covered_and_left_as_it_was(tmp_path):
    for name in ("file", "source", "folder/old", "tree/leaf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    files = {
        f"{tmp_path}/file": {"from": "source"},
        f"{tmp_path}/folder": {"folder": True},
        f"{tmp_path}/folder/inner/new": {"text": "new"},
        f"{tmp_path}/copy": {"from": "tree"},
    }
    script = (
        f"cd {tmp_path}; cat file copy/leaf; ls folder; echo x | tee file copy/leaf folder/made >/dev/null"
    )
    assert shell(tmp_path, script, files=files) == "sourcetree/leafinner\n"
    left = {str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.rglob("*") if p.is_file()}
    assert left.pop("hook.yaml")
    assert left == {name: name for name in ("file", "source", "folder/old", "tree/leaf")}


@needs_namespaces
@pytest.mark.parametrize("way", ["folder/link/new", "folder/link", "alias/new"])
def test_a_link_does_not_lead_a_private_file_onto_the_real_system(tmp_path, way):
    for name in ("real", "tree", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "tree/link").symlink_to(tmp_path / "real")
    (tmp_path / "alias").symlink_to(tmp_path / "real")
    files = {f"{tmp_path}/folder": {"from": "tree"}, f"{tmp_path}/{way}/file": {"text": "private"}}
    assert shell(tmp_path, f"cat {tmp_path}/{way}/file", files=files) == "private"
    assert not list((tmp_path / "real").iterdir())


@needs_namespaces
def test_a_file_cannot_take_a_folders_place(tmp_path):
    with pytest.raises(CannotJudge, match=f"private {tmp_path}: it is a folder"):
        shell(tmp_path, "true", files={str(tmp_path): {"text": ""}})


def test_each_process_has_a_fresh_scratch_folder(tmp_path):
    script, environment = 'ls -A "$STATE"; touch "$STATE/used"; echo "$STATE"', {"STATE": "${scratch}"}
    first, second = (shell(tmp_path, script, environment=environment).strip() for _ in range(2))
    assert first != second
    assert "used" not in second
    assert not Path(first).exists()


@needs_namespaces
@pytest.mark.parametrize(
    ("script", "ready"),
    [
        ("sleep 0.1; echo up > state; mv state ready; exec sleep 600", {"file": "${scratch}/ready"}),
        ("sleep 0.1; echo up > state; mv state ready; exec sleep 600", {"file": "ready"}),
        ("sleep 0.1; echo up > ready; echo serving >&2; exec sleep 600", {"output": "serving"}),
        ("(sleep 0.1; echo up > ready; echo serving; exec setsid sleep 600) &", {"output": "serving"}),
    ],
)
def test_a_daemon_is_waited_for_and_stopped(tmp_path, script, ready):
    mark = uuid.uuid4().hex
    daemon = {"command": ["sh", "-c", script], "ready": ready, "environment": {"MARK": mark}}
    assert shell(tmp_path, "cat ready", daemon=daemon).endswith("up\n")
    assert not marked_processes(mark)


@needs_namespaces
def test_a_daemon_has_only_loopback(tmp_path):
    daemon = {"command": "echo ready", "ready": {"output": "ready"}}
    listed = shell(tmp_path, "tail -n +3 /proc/net/dev; readlink /proc/self/ns/net", daemon=daemon)
    assert "lo:" in listed
    assert os.readlink("/proc/self/ns/net") not in listed


@needs_namespaces
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo no licence; exit 3", "exited with status 3"),
        ("echo no licence; sleep 600", "not ready after 1 s"),
    ],
)
def test_a_daemon_that_does_not_come_up_is_reported_with_its_output(tmp_path, script, reason):
    daemon = {"command": ["sh", "-c", script], "ready": {"port": 4000}, "timeout": 1}
    done = small_run(tmp_path, manifest(tmp_path, unruly(), daemon=daemon))
    assert_refused(done, "the daemon did not come up", reason, "no licence")


def remoting(folder, *arguments, load="preload", **keys):
    command = [str(built("remote_server", "-ldl")), *arguments]
    daemon = {"command": command, "ready": {"port": 4000}, "calls_driver": True}
    return manifest(
        folder, built("remote_client"), load=load, environment={"REMOTE_PORT": 4000}, daemon=daemon, **keys
    )


@needs_namespaces
def test_a_server_keeps_its_driver_where_the_program_has_none(tmp_path, run_hook):
    results = run_hook(remoting(tmp_path), keyword="loader.no-driver")
    assert (len(results.cells), results.findings) == (1, [])


@needs_namespaces
@pytest.mark.parametrize("load", ["preload", "replace"])
def test_a_remoting_hook_is_judged_by_its_servers_calls(tmp_path, load):
    assert verdicts(remoting(tmp_path, load=load)) == {"pass"}


@needs_namespaces
def test_a_fault_in_a_remoting_hooks_server_is_found_unless_it_is_allowed(tmp_path):
    done = small_run(tmp_path, remoting(tmp_path, "double"))
    assert [(error["kind"], error["entries"]) for error in done.errors] == [("diverged", ["cuMemAlloc_v2"])]
    allow = [{"family": "cuMemAlloc", "argument": "bytesize"}]
    assert verdicts(remoting(tmp_path, "double", allow=allow)) == {"pass"}


def test_hooked_processes_take_turns_without_overlap(tmp_path):
    hook = load_manifest(manifest(tmp_path, built("opener"), overlap=False))
    script = f"echo in >> {tmp_path}/log; sleep 0.1; echo out >> {tmp_path}/log"
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(execute, [Job(["/bin/sh", "-c", script], DRIVER, hook)] * 3))
    assert (tmp_path / "log").read_text().split() == ["in", "out"] * 3


def test_gpu_false_keeps_the_hook_off_a_gpu(tmp_path):
    hook = manifest(tmp_path, unruly(), gpu=False)
    assert not any(cell.driver.is_live for cell in Session(Selection(str(hook))).cells)
    assert_refused(small_run(tmp_path, hook, "--driver", "gpu"), "gpu: false")
