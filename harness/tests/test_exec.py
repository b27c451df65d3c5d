"""`cuconform exec`: a user's commands on the node."""

import shutil
import subprocess
import sys

import pytest

from cuconform.execute.node import OTHER_PIDS, Node
from cuconform.execute.process import Job, witnessed
from cuconform.program.text import FOLDER
from small_hooks import manifest
from user_programs import build, standin


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = standin().folder
    libraries = [folder / name for name in ("libcuda.so.1", "libnvidia-ml.so.1", "runtime/libcudart.so")]
    return build(tmp_path_factory.mktemp("node"), "node", "-Wl,--allow-shlib-undefined", *libraries)


def output_of(program, mode, node=None, **environment):
    with witnessed(Job([program, mode], standin(), environment=environment, node=node, stall=20)) as finished:
        return finished.output.strip()


@pytest.mark.parametrize(
    "environment, buses",
    [
        ({}, "3B 01 1E"),
        ({"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, "01 1E 3B"),
        ({"CUDA_VISIBLE_DEVICES": "2,0"}, "1E 3B"),
        ({"CUDA_VISIBLE_DEVICES": "1,7,0"}, "01"),
        ({"CUDA_VISIBLE_DEVICES": "GPU-f6,GPU-701cef00-b5c0-5cd3-8e15-1eaad723c455"}, "1E 01"),
        ({"CUDA_VISIBLE_DEVICES": "GPU-c"}, "cuInit(0) gave 100"),
        ({"CUDA_VISIBLE_DEVICES": ""}, "cuInit(0) gave 100"),
        ({"CUDA_VISIBLE_DEVICES": "0,0"}, "cuInit(0) gave 101"),
    ],
)
def test_which_devices_a_process_sees(program, environment, buses):
    node = Node((1 << 30,) * 3, (2, 0, 1))
    assert output_of(program, "devices", node, **environment).replace(":00.0", "") == buses


def test_the_users_choice_of_real_devices_does_not_reach_a_run(program, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5")
    assert output_of(program, "devices") == "01:00.0"


def test_processes_take_turns_and_sleep_meanwhile(program):
    milliseconds, sleeps, utilisation = map(int, output_of(program, "spin").split())
    assert milliseconds >= 599
    assert sleeps > 20
    assert 0 < utilisation < 100


@pytest.mark.parametrize(
    "mode, expected", [("share", "42"), ("managed", "7 16 0 0"), ("numa", "3 0 1"), ("runtime", "124 1 0")]
)
def test_what_a_program_reads_back(program, mode, expected):
    assert output_of(program, mode) == expected


@pytest.mark.parametrize(
    "name, version", [("libcudart.so.12", "12000"), ("libcudart.so.10.2", "10020"), ("libcudart.so", "13000")]
)
def test_a_program_gets_its_own_runtimes_version(tmp_path, name, version):
    assert output_of(build(tmp_path, "runtime_version"), name) == version


@pytest.mark.parametrize("options", [None, ["-cubin"], ["-fatbin", "-Xfatbin=-compress=false"]])
def test_an_image_tells_its_parameters_and_variables(program, tmp_path, options):
    image = FOLDER / "module.ptx"
    if options and not shutil.which("nvcc"):
        pytest.skip("no nvcc")
    if options:
        subprocess.run(
            ["nvcc", "-arch=sm_90", *options, image, "-o", image := tmp_path / "image"], check=True
        )
    assert output_of(program, "describe", IMAGE=str(image)) == "16 12 4096 7 500"


def test_commands_join_one_node(program, cli, tmp_path):
    command = [
        sys.executable,
        "-m",
        "cuconform",
        "exec",
        "--node",
        tmp_path / "n",
        "--other-pids",
        "--",
        program,
        "hold",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        pid = int(first.stdout.readline())
        assert cli("exec", "--node", "n", "--", program, "list").stdout == f"{pid + OTHER_PIDS} 618\n"
        other = cli("exec", "--node", "n", "--devices", 2, "--", "true")
        assert (other.returncode, "has other devices" in other.stderr) == (2, True)
    assert cli("exec", "--node", "n", "--", program, "list").stdout == ""


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -9 $$", 137)])
def test_the_status_is_the_commands_own(cli, script, status):
    done = cli("exec", "--", "sh", "-c", script)
    assert (done.returncode, done.stderr) == (status, "")


@pytest.mark.parametrize(
    "mode, status, line",
    [("tables", 1, "cannot run without a GPU"), ("unmodelled", 0, "no model of cuGLInit, and")],
)
def test_one_line_says_what_was_missing(program, cli, mode, status, line):
    done = cli("exec", "--", program, mode)
    assert (done.returncode, done.stderr.count("\n"), line in done.stderr) == (status, 1, True)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--devices=0", "1 to 8 devices, not 0"),
        ("--devices=99999999999", "1 to 8 devices"),
        ("--memory=-4GiB", "not -4294967296 bytes"),
        ("--memory=lots", "'lots' is not a size"),
        ("--devices=3 --memory=1g,2g", "2 sizes for 3 devices"),
        ("--cuda-order=0,0", "each device from 0 to 1 once"),
        ("--driver=gpu", "runs on the stand-in"),
    ],
)
def test_an_impossible_node(cli, options, cause):
    done = cli("exec", *options.split(), "--", "true")
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_manifest_names_devices_by_variable(cli, tmp_path):
    from cuconform.build.hooks import reference_hook

    hook = manifest(tmp_path, reference_hook(), environment={"WHICH": "${uuid} ${bus_id_1}"})
    done = cli("exec", "--hook", hook, "--cuda-order=1,0", "--", "sh", "-c", "echo $WHICH")
    assert done.stdout == "GPU-f60d1425-9510-5f5f-8ec3-bf1af66af057 0000:01:00.0\n"
    done = cli("exec", "--hook", hook, "--", "true")
    assert (done.returncode, "${bus_id_1}: there is no such device" in done.stderr) == (2, True)


def test_a_hook_that_cannot_be_loaded_is_not_left_out(cli):
    done = cli("exec", "--hook", "absent.so", "--", "true")
    assert (done.returncode, "absent.so" in done.stderr) == (2, True)
