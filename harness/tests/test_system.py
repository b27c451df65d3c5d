"""The machine around a run: its cache, its limits, its temporary folder and its log."""

import os
import platform
import shutil
from types import SimpleNamespace

import pytest

from cuconform import progress, scratch
from cuconform.api.profile import shipped_profile
from cuconform.cache import entries as cache
from cuconform.cache import system
from cuconform.errors import CannotJudge
from cuconform.execute.namespaces import how_to_allow
from cuconform.inputs.manifest import load_manifest
from small_hooks import (
    assert_conforms,
    assert_refused,
    cuconform,
    manifest,
    needs_namespaces,
    small_run,
    unruly,
)


@pytest.fixture
def entry(tmp_path, monkeypatch):
    """entry() asks for one entry as a new process would, and says whether it was built."""
    monkeypatch.setenv("CUCONFORM_CACHE", str(tmp_path / "cache"))

    def ask(**options):
        built = []

        def make(folder):
            built.append(folder)
            (folder / "lib").mkdir()
            (folder / "lib/tool").write_text("whole")
            (folder / "lib/tool").chmod(0o755)
            (folder / "link").symlink_to("lib/tool")

        monkeypatch.setattr(cache, "_sound", set())
        system.machine_facts.cache_clear()
        system._described.cache_clear()
        ask.folder = cache.cached("thing", "key", make, **options)
        assert (ask.folder / "link").read_text() == "whole"
        return bool(built)

    yield ask
    system.machine_facts.cache_clear()


DAMAGE = {
    "deleted": lambda folder: (folder / "lib/tool").unlink(),
    "cut": lambda folder: (folder / "lib/tool").write_text("wh"),
    "same-size": lambda folder: (folder / "lib/tool").write_text("\0\0\0\0\0"),
    "mode": lambda folder: (folder / "lib/tool").chmod(0o644),
    "link": lambda folder: (folder / "link").unlink(),
    "seal": lambda folder: (folder / cache.SEAL).write_text("[1"),
    "emptied": lambda folder: (shutil.rmtree(folder), folder.mkdir()),
    "a-file": lambda folder: (shutil.rmtree(folder), folder.touch()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_built_again(entry, damage):
    assert (entry(), entry()) == (True, False)
    DAMAGE[damage](entry.folder)
    assert (entry(), entry()) == (True, False)


@pytest.mark.parametrize(("fact", "other"), [("libc_ver", ("glibc", "2.99")), ("machine", "riscv64")])
def test_another_system_has_entries_of_its_own(entry, monkeypatch, fact, other):
    entry()
    monkeypatch.setattr(platform, fact, lambda: other)
    assert entry()


def test_an_upgraded_compiler_has_entries_of_its_own(entry, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", str(tmp_path / "cc"))
    built = []
    for version in (12, 13):
        (tmp_path / "cc").write_text(f"#!/bin/sh\necho cc {version}\n")
        (tmp_path / "cc").chmod(0o755)
        built.append((entry(), entry(compiled=False)))
    assert built == [(True, True), (True, False)]


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("--fsize=65536", ("file size is 64 KiB", "ulimit -f")),
        (f"--as={1 << 30}", ("address space", "ulimit -v")),
    ],
)
def test_a_limit_that_leaves_no_room_for_a_trace_is_named(tmp_path, limit, words):
    assert_refused(small_run(tmp_path, unruly(), prefix=["prlimit", limit]), *words)


def test_a_limit_on_address_space_matters_only_once_it_is_met(tmp_path):
    prefix = ["prlimit", f"--as={12 << 30}"]
    assert_conforms(small_run(tmp_path, unruly(), prefix=prefix))
    sweep = cuconform("run", "--driver=580", "--entry=cuMemAlloc", "--out", tmp_path / "out", prefix=prefix)
    assert_refused(sweep, "address space", "ulimit -v")


def test_only_our_own_abandoned_folders_are_cleared(tmp_path):
    stale, users = tmp_path / "cuconform-tmp-abandoned", tmp_path / "cuconform-baseline"
    with scratch.scratch_folder(str(tmp_path)) as live:
        shutil.copytree(live, stale)
        shutil.copytree(live, users)
        scratch._clear_stale.cache_clear()
        with scratch.scratch_folder(str(tmp_path)):
            assert (live.exists(), stale.exists(), users.exists()) == (True, False, True)
    assert list(tmp_path.iterdir()) == [users]


def test_long_work_leaves_lines_in_a_log(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    with progress.progress("building", 7) as advance:
        for _ in range(7):
            clock[0] += progress.SECONDS_BETWEEN_LINES / 3
            advance()
    assert capsys.readouterr().err.splitlines() == ["building: 3 of 7", "building: 6 of 7"]


@pytest.mark.parametrize("item", ["*long", "{*long : x}"], ids=["value", "key"])
def test_aliases_are_limited_by_their_bytes(tmp_path, item):
    path = tmp_path / "hook.yaml"
    path.write_text(f"name: &long {'é' * 100_000}\nclaims: [{', '.join([item] * 20)}]\n")
    with pytest.raises(
        CannotJudge, match=r"hook\.yaml:\d+: claims: its aliases expand past the limit of 2 MiB"
    ):
        load_manifest(path)


@pytest.mark.parametrize(
    ("setting", "value", "advice"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", 1, "kernel.apparmor_restrict_unprivileged_userns=0"),
        ("kernel/unprivileged_userns_clone", 0, "kernel.unprivileged_userns_clone=1"),
        ("user/max_user_namespaces", 0, "user.max_user_namespaces=15000"),
    ],
)
def test_the_setting_that_refuses_namespaces_is_named(tmp_path, setting, value, advice):
    (tmp_path / setting).parent.mkdir()
    (tmp_path / setting).write_text(f"{value}\n")
    assert advice in how_to_allow(tmp_path)
    (tmp_path / setting).write_text(f"{1 - value}\n")
    assert "sysctl" not in how_to_allow(tmp_path)


@needs_namespaces
def test_a_run_that_is_refused_namespaces_says_how_to_allow_them(tmp_path):
    """That setting is each user namespace's own, so the machine's is left alone."""
    script = 'echo 0 > /proc/sys/user/max_user_namespaces && exec setpriv --bounding-set=-all "$@"'
    hook = manifest(tmp_path, unruly(), files={"/etc/cuconform-test": {"text": ""}})
    done = small_run(tmp_path, hook, prefix=["unshare", "--map-root-user", "sh", "-c", script, "sh"])
    assert_refused(done, "user.max_user_namespaces=", "--security-opt seccomp=unconfined")


def test_a_processor_has_its_own_profile_where_one_is_shipped(monkeypatch):
    def entry_points(machine, name):
        monkeypatch.setattr(platform, "machine", lambda: machine)
        return shipped_profile.__wrapped__(name).entry_points

    assert entry_points("aarch64", "535") - entry_points("x86_64", "535") == {"cuEventCreateFromEGLSync"}
    assert entry_points("aarch64", "580") == entry_points("x86_64", "580")


@pytest.mark.parametrize(
    ("free", "flags", "chosen", "is_used"),
    [
        (4 << 30, 0, "", True),
        (64 << 20, 0, "", False),
        (4 << 30, os.ST_NOEXEC, "", False),
        (4 << 30, 0, "/tmp", False),
    ],
)
def test_memory_holds_the_traces_only_where_it_is_fit(monkeypatch, tmp_path, free, flags, chosen, is_used):
    monkeypatch.setattr(scratch, "_MEMORY", str(tmp_path))
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_bavail=free, f_frsize=1, f_flag=flags))
    monkeypatch.setenv("TMPDIR", chosen)
    assert scratch.quick_base() == str(tmp_path) * is_used
