"""Finding and fetching toolkits, with fake toolkit folders and a channel on disk."""

import hashlib
import io
import json
import socket
import subprocess
import sys
import tarfile

import pytest

from cuconform.build import download, toolkits
from cuconform.build.toolkits import find_toolkit, obtain_toolkit
from cuconform.cache import entries as cache
from cuconform.errors import CannotJudge


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("CUCONFORM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(toolkits, "_SYSTEM", tmp_path / "local")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def fake_toolkit(root, version, soname=None, lib="lib64"):
    answers = f'echo "Cuda compilation tools, release {version}, V{version}.1"; echo "#$ _HERE_=${{0%/*}}"'
    script(root / "bin/nvcc", answers)
    (root / "include").mkdir()
    (root / "include/cuda_runtime.h").touch()
    (root / lib).mkdir(parents=True)
    (root / lib / "libcudart_static.a").touch()
    (root / lib / f"libcudart.so.{version}.1").touch()
    for link in ("libcudart.so", soname or f"libcudart.so.{version[:2]}"):
        (root / lib / link).symlink_to(f"libcudart.so.{version}.1")
    return root


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """Stands in for conda-forge. Call it to publish a folder as a package."""
    root = tmp_path / "channel"
    (root / "noarch").mkdir(parents=True)
    packages = {}
    monkeypatch.setattr(download, "_CHANNEL", root.as_uri())

    async def copy(_client, url, writer):
        writer.write((root / "noarch" / url.rpartition("/")[2]).read_bytes())

    monkeypatch.setattr(download.package_streaming, "download_to_writer", copy)

    def publish(name, version, folder=None):
        archive = root / "noarch" / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(archive, "w:bz2") as tar:
            tar.addfile(tarfile.TarInfo("info/index.json"), io.BytesIO())
            for path in folder.iterdir() if folder else ():
                tar.add(path, path.name)
        data = archive.read_bytes()
        facts = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        packages[archive.name] = facts | {"size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        (root / "noarch/repodata.json").write_text(json.dumps({"packages": packages}))
        return archive

    return publish


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"])
@pytest.mark.parametrize("lib", ["lib64", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"])
def test_a_toolkit_named_by_the_environment_is_found(tmp_path, monkeypatch, variable, lib):
    root = fake_toolkit(tmp_path / "my cuda", "12.4", lib=lib)
    monkeypatch.setenv(variable, str(root))
    toolkit = find_toolkit("12.4")
    assert (toolkit.nvcc, toolkit.include) == (root / "bin/nvcc", root / "include")
    assert toolkit.shared_runtime == root / lib / "libcudart.so.12"
    assert toolkit.static_runtime == root / lib / "libcudart_static.a"
    assert find_toolkit("12.9") is None


def test_a_wrapper_script_on_the_path_leads_to_its_toolkit(tmp_path):
    root = fake_toolkit(tmp_path / "opt", "13.0")
    script(tmp_path / "path/nvcc", f'exec {root}/bin/nvcc "$@"')
    assert find_toolkit("13.0").include == root / "include"


def test_a_link_on_the_path_is_followed(tmp_path):
    root = fake_toolkit(tmp_path / "opt", "13.0")
    (tmp_path / "path").mkdir()
    (tmp_path / "path/nvcc").symlink_to(root / "bin/nvcc")
    assert find_toolkit("13.0").nvcc == root / "bin/nvcc"


def test_the_version_comes_from_nvcc_and_not_from_the_folder_name(tmp_path):
    fake_toolkit(tmp_path / "local/cuda-12.9", "12.4")
    assert find_toolkit("12.9") is None
    assert find_toolkit("12.4").version == "12.4"


@pytest.mark.parametrize(
    "part", ["bin/nvcc", "include/cuda_runtime.h", "lib64/libcudart_static.a", "lib64/libcudart.so"]
)
def test_an_incomplete_toolkit_is_passed_over(tmp_path, part):
    (fake_toolkit(tmp_path / "local/cuda", "12.4") / part).unlink()
    whole = fake_toolkit(tmp_path / "local/cuda-12.4", "12.4")
    assert find_toolkit("12.4").nvcc == whole / "bin/nvcc"


def test_runtimes_that_share_a_soname_are_told_apart(tmp_path):
    root = fake_toolkit(tmp_path / "local/cuda", "11.2", "libcudart.so.11.0")
    assert find_toolkit("11.2") == toolkits.Toolkit(
        "11.2", None, None, root / "lib64/libcudart.so.11.0", None
    )
    assert find_toolkit("11.8") is None
    assert find_toolkit("11.0") is None


def test_finding_does_not_import_rattler():
    code = (
        "import sys, cuconform.build.toolkits as t; t.find_toolkit('12.4'); print('rattler' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("version", ["12", "12.4.1", "9.2", "../12.4", "latest", ""])
def test_an_unknown_version_is_refused(version):
    assert find_toolkit(version) is None
    with pytest.raises(CannotJudge, match=r"unknown toolkit .* such as 10\.0"):
        obtain_toolkit(version)


def test_a_fetched_compiler_is_found_afterwards(tmp_path, channel, capsys):
    channel("cuda-nvcc-impl", "12.6.1", fake_toolkit(tmp_path / "package", "12.6"))
    channel("cuda-version", "12.6")
    toolkit = obtain_toolkit("12.6")
    assert [toolkit.nvcc] == list(tmp_path.glob("cache/toolkit-12.6-*/bin/nvcc"))
    assert find_toolkit("12.6") == toolkit
    output = capsys.readouterr()
    assert output.out == ""
    assert "Fetching CUDA 12.6" in output.err


def test_only_the_runtime_is_kept_of_an_old_toolkit(tmp_path, channel):
    channel("cudatoolkit", "10.0.1", fake_toolkit(tmp_path / "package", "10.0", "libcudart.so.10.0", "lib"))
    assert obtain_toolkit("10.0").shared_runtime.name == "libcudart.so.10.0"
    kept = {path.name for path in tmp_path.glob("cache/toolkit-10.0-*/**/[!.]*")}
    assert kept == {"lib", "libcudart.so", "libcudart.so.10.0", "libcudart.so.10.0.1"}


def test_a_release_that_the_channel_lacks_is_named(channel):
    channel("cuda-version", "12.6")
    with pytest.raises(CannotJudge, match=r"^conda-forge has no CUDA 12\.7 for this machine$"):
        obtain_toolkit("12.7")


def test_a_corrupt_download_leaves_nothing_in_the_cache(tmp_path, channel):
    channel("cudatoolkit", "10.0.1").write_bytes(b"cut short")
    with pytest.raises(CannotJudge, match="does not match its checksum"):
        obtain_toolkit("10.0")
    assert [path for path in (tmp_path / "cache").iterdir() if path.is_dir()] == []


def test_an_unreachable_channel_is_one_line(channel):
    with pytest.raises(
        CannotJudge, match=r"^cannot fetch CUDA 12\.4: conda-forge cannot be reached: [^\n]+\Z"
    ):
        obtain_toolkit("12.4")


def test_a_damaged_toolkit_is_fetched_again(tmp_path, channel, monkeypatch):
    channel("cudatoolkit", "10.0.1", fake_toolkit(tmp_path / "package", "10.0", "libcudart.so.10.0", "lib"))
    runtime = obtain_toolkit("10.0").shared_runtime
    whole = runtime.read_bytes()
    runtime.write_bytes(b"damaged")
    monkeypatch.setattr(cache, "_sound", set())  # as in another process
    assert obtain_toolkit("10.0").shared_runtime.read_bytes() == whole


def test_a_network_that_does_not_answer_is_tried_once(tmp_path, monkeypatch):
    fake_toolkit(tmp_path / "local/cuda", "13.0")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "_CHANNEL", f"https://127.0.0.1:{silent.getsockname()[1]}/channel")
        monkeypatch.setattr(download, "_SECONDS_TO_CONNECT", 0.1)
        monkeypatch.setattr(download, "_fetch_wheels", lambda *_: pytest.fail("PyPI was tried"))
        supply = toolkits.Supply()
        reasons = {
            version: supply.why_missing(version) for version in ("10.0", "11.8", "12.4", "13.0", "13.5")
        }
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    assert reasons.pop("13.0") == ""
    assert all(reason.startswith("conda-forge cannot be reached") for reason in reasons.values())


def test_a_toolkit_that_the_channel_lacks_does_not_stop_the_next(tmp_path, channel):
    channel("cudatoolkit", "10.0.1", fake_toolkit(tmp_path / "package", "10.0", "libcudart.so.10.0", "lib"))
    supply = toolkits.Supply()
    assert ("has no CUDA 11.2" in supply.why_missing("11.2"), supply.why_missing("10.0")) == (True, "")


def test_a_missing_pip_is_not_blamed_on_the_network(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    with pytest.raises(CannotJudge, match=r"^cannot fetch CUDA 13\.5 from PyPI: pip is missing; .*ensurepip"):
        obtain_toolkit("13.5")


def test_the_machines_whole_toolkits_are_listed(tmp_path):
    for version in ("12.6", "13.0", "12.2"):
        root = fake_toolkit(tmp_path / f"local/cuda-{version}", version)
    (root / "include/cuda_runtime.h").unlink()
    assert toolkits.installed_toolkits() == ["12.6", "13.0"]
