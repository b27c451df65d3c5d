"""Unruly hooks and unkind machines: a right verdict or a clear error, no process left, no cache spoilt."""

import os
import shutil
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from cuconform.build.shim import shim
from cuconform.runner.selection import standin_for
from small_hooks import (
    COMMAND,
    SMALL_RUN,
    assert_conforms,
    assert_refused,
    manifest,
    marked_processes,
    needs_namespaces,
    small_run,
    unruly,
)

# To the kernel, another user who owns our files and has no privilege. It needs no second account.
AS_A_USER = ["unshare", "--map-user=4242", "--map-group=4242"]


@pytest.fixture
def mark():
    """Every process that inherits this in its environment must be gone when the test ends."""
    text = uuid.uuid4().hex
    yield {"CUCONFORM_TEST_MARK": text}
    left = marked_processes(text)
    for process in left:
        os.kill(process, signal.SIGKILL)
    assert not left


def wait_until(condition):
    """The limit only turns a hang into a failure."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def unruly_run(folder, manner, mark, **keys):
    return small_run(folder, manifest(folder, unruly(), environment={"UNRULY": manner}, **keys), env=mark)


def with_small_disk(folder, size):
    folder.mkdir(exist_ok=True)
    script = f'mount -t tmpfs -o size={size} tmpfs "$0" && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]


@pytest.mark.parametrize("manner", ["close", "flood", "children", "runaway", "handlers", "clear"])
def test_a_hook_that_is_unruly_but_right_conforms(tmp_path, mark, manner):
    taken = [signal.Signals(number).name for number in range(1, 32)]
    intends = {"flood": {"prints": True}, "handlers": {"signals": taken}}
    done = unruly_run(tmp_path, manner, mark, **intends.get(manner, {}))
    assert_conforms(done)
    assert "\033[2J" not in done.stdout
    assert sum(path.stat().st_size for path in (tmp_path / "out").rglob("*")) < 1 << 20


@pytest.mark.parametrize("manner", ["exit-at-load", "exit-in-call", "hidden-crash"])
def test_an_early_exit_with_status_0_is_no_pass(tmp_path, mark, manner):
    done = unruly_run(tmp_path, manner, mark)
    assert done.returncode == 1, done.stdout + done.stderr
    assert {error["kind"] for error in done.errors} == {"crashed", *["diverged"] * (manner == "hidden-crash")}


def test_a_hook_that_hangs_and_ignores_sigterm_times_out(tmp_path, mark):
    done = unruly_run(tmp_path, "hang", mark, timeout=1)
    assert {error["kind"] for error in done.errors} == {"timed-out"}


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
def test_no_process_outlives_a_run_that_is_stopped(tmp_path, mark, number, workers):
    (tmp_path / "tmp").mkdir()
    environment = {"UNRULY": "hang", "UNRULY_HANGING": str(tmp_path / "hanging")}
    hook = manifest(tmp_path, unruly(), environment=environment, timeout=600, clock="real")
    run = subprocess.Popen(
        [*COMMAND, *SMALL_RUN, workers, "--hook", hook, "--out", tmp_path / "out"],
        env={**os.environ, **mark, "TMPDIR": str(tmp_path / "tmp")},
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: (tmp_path / "hanging").exists() or run.poll() is not None)
    # A terminal signals the whole group; `kill` signals one process.
    (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
    assert run.wait(120) == (-number if number == signal.SIGKILL else 2)
    wait_until(lambda: not marked_processes(*mark.values()))
    if number == signal.SIGKILL:  # nobody may be left to clear up, so the next run does
        assert workers != "-n0" or list((tmp_path / "tmp").glob("cuconform-*"))
        assert_conforms(small_run(tmp_path, unruly(), env={"TMPDIR": tmp_path / "tmp"}))
    assert not list((tmp_path / "tmp").glob("cuconform-*"))


@needs_namespaces
@pytest.mark.nightly
def test_a_cache_survives_a_full_disk_and_two_runs_at_once(tmp_path, mark):
    """One test, since filling a cache is what takes the time."""
    cache, hook = tmp_path / "my cache: é", unruly()
    environment = {**mark, "CUCONFORM_CACHE": cache}
    full = small_run(tmp_path, hook, env=environment, prefix=with_small_disk(cache, "64k"))
    assert_refused(full, "No space left on device")

    # A compiler that fails stops the build half-way too, and what it leaves can be looked at.
    assert_refused(small_run(tmp_path, hook, env={**environment, "CC": "false"}), "could not build")
    assert not [path for path in cache.iterdir() if path.is_dir() and not path.name.startswith("suites-")]

    with ThreadPoolExecutor(2) as pool:
        for done in pool.map(lambda name: small_run(tmp_path / name, hook, env=environment), "ab"):
            assert_conforms(done)
    assert not list(cache.glob("*.partial"))


@needs_namespaces
@pytest.mark.parametrize("size", ["8k", "48k", "128k"])
def test_no_room_for_the_trace_is_not_the_hooks_fault(tmp_path, mark, size):
    disk = tmp_path / "disk"
    done = small_run(tmp_path, unruly(), env={**mark, "TMPDIR": disk}, prefix=with_small_disk(disk, size))
    assert_refused(done, "o space left")


@needs_namespaces
def test_no_room_for_the_results(tmp_path, mark):
    done = small_run(tmp_path, unruly(), env=mark, prefix=with_small_disk(tmp_path / "out", "4k"))
    assert_refused(done, "No space left on device")


@needs_namespaces
def test_a_user_who_is_not_root_with_a_read_only_home(tmp_path, mark):
    home, temporary = tmp_path / "home", tmp_path / "tmp"
    home.mkdir(mode=0o555)
    fallback = temporary / "cuconform-cache-4242"
    for folder in (shim().folder, standin_for("580").folder):  # only to save building them again
        shutil.copytree(folder, fallback / folder.name, symlinks=True)
    place = f"/etc/cuconform-test-{uuid.uuid4().hex}/config"
    files = {
        place: {"text": "ready"},
        "/proc/driver/nvidia/version": {"text": ""},
        place[4:]: {"folder": True},
    }
    daemon = {"command": ["sh", "-c", f"test $(id -u) = 4242 && cat {place}"], "ready": {"output": "ready"}}
    environment = {**mark, "HOME": home, "TMPDIR": temporary, "XDG_CACHE_HOME": "", "CUCONFORM_CACHE": ""}
    hook = manifest(tmp_path, unruly(), files=files, daemon=daemon)
    assert_conforms(small_run(tmp_path, hook, env=environment, prefix=AS_A_USER))
    assert list(fallback.glob("*.lock"))
    assert not list(home.iterdir())
    assert not os.path.exists(os.path.dirname(place))


@pytest.mark.parametrize("name", ["libhook.so", "lib: höok $LIB.so"])
def test_paths_with_spaces_colons_and_accents(tmp_path, mark, name):
    folder = tmp_path / "my hooks: été; $ORIGIN"
    folder.mkdir()
    shutil.copy(unruly(), folder / name)
    assert_conforms(small_run(folder, manifest(folder, name), env={**mark, "TMPDIR": folder}, cwd=folder))


def test_accents_in_a_manifest_under_an_ascii_locale(tmp_path, mark):
    hook = manifest(tmp_path, unruly(), environment={"OWNER": "Zoë"})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert_conforms(small_run(tmp_path, hook, env={**mark, **locale}))
