"""What cannot be judged gets exit status 2 and one clear line. Above all, it never passes."""

import pytest

from cuconform.build.gpu import why_no_gpu
from small_hooks import assert_refused, built, cuconform, manifest, small_run, unruly


def assert_one_line(done, *words):
    assert_refused(done, *words)
    assert len(done.stderr.splitlines()) == 1


def patched(offset, new):
    data = unruly().read_bytes()
    return data[:offset] + new + data[offset + len(new) :]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: None, "No such file"),
        (lambda: b"", "not a shared object"),
        (lambda: b"INPUT(-lhook)\n", "invalid ELF header"),
        (lambda: patched(18, b"\xb7\0"), "another architecture (AArch64"),
        (lambda: unruly().read_bytes()[:2000], "truncated"),
        (lambda: built("replacement", "-c").read_bytes(), "ET_REL"),
        (lambda: built("remote_server", "-pie", "-ldl").read_bytes(), "cannot be preloaded"),
        (lambda: patched(7, b"\x09"), "cannot be preloaded"),
        (lambda: built("needy", "-shared", "-DNEEDED=absent").read_bytes(), "undefined symbol: absent"),
    ],
    ids=["missing", "empty", "text", "arm", "cut", "object", "program", "freebsd", "undefined"],
)
def test_a_hook_that_cannot_be_loaded(tmp_path, content, reason):
    if (data := content()) is not None:
        (tmp_path / "libhook.so").write_bytes(data)
    assert_one_line(small_run(tmp_path, tmp_path / "libhook.so"), "libhook.so", reason)


@pytest.mark.parametrize("load", ["preload", "replace"])
def test_a_hook_whose_own_library_is_missing(tmp_path, load):
    needed = built("opener", "-shared", "-ldl", "-Wl,-soname,libgone.so")
    hook = manifest(
        tmp_path, built("opener", "-shared", "-ldl", "-Wl,--no-as-needed", str(needed)), load=load
    )
    assert_one_line(small_run(tmp_path, hook), "libgone.so: cannot open shared object file")


def test_one_skipped_library_of_several(tmp_path):
    (tmp_path / "libsecond.so").write_bytes(patched(7, b"\x09"))
    assert_one_line(small_run(tmp_path, manifest(tmp_path, [unruly(), "libsecond.so"])), "libsecond.so")


def test_a_private_glibc_import_that_is_missing_is_a_finding(tmp_path):
    done = small_run(tmp_path, built("needy", "-shared", "-DNEEDED=__libc_dlsym_of_old"))
    assert done.returncode == 1
    assert [error["kind"] for error in done.errors] == ["crashed"]
    assert "__libc_dlsym_of_old" in done.errors[0]["entries"]


def test_a_library_that_intercepts_nothing_does_not_pass(tmp_path):
    done = small_run(tmp_path, built("needy", "-shared", "-DNEEDED=sync"))
    assert [error["kind"] for error in done.errors] == ["bypassed"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["-k", "no-such-cell"], "matches no cell"),
        (["-k", "a and"], "not an expression"),
        (["--driver", "123"], "is not gpu, a file, or one of the profiles"),
        (["--toolkit", "9.9"], "no toolkit '9.9'"),
        (["--claims", "alocate"], "did you mean 'allocate'"),
    ],
)
def test_a_wrong_selection(tmp_path, arguments, reason):
    assert_one_line(small_run(tmp_path, unruly(), *arguments), reason)
    assert not (tmp_path / "out").exists()


def test_the_gpu_where_there_is_none(tmp_path):
    if not why_no_gpu():
        pytest.skip("this machine has a GPU")
    assert_one_line(cuconform("run", "--driver", "gpu", cwd=tmp_path), "GPU")


@pytest.mark.parametrize("environment", [{"PATH": "/nonexistent", "CC": ""}, {"CC": "no-such-cc"}])
def test_no_c_compiler(tmp_path, environment):
    assert_one_line(small_run(tmp_path, unruly(), env=environment), "no C compiler")


def test_a_mistake_in_a_manifest_cannot_drive_the_terminal(tmp_path):
    done = small_run(tmp_path, manifest(tmp_path, "lib\033[2J.so"))
    assert_one_line(done, "hook.yaml:1: library:", "lib\\x1b[2J.so does not exist")
