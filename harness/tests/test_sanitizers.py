"""The shim under ASan, UBSan and TSan. An audit module cannot load their runtimes, so each part goes its own way."""

import os
import shutil
import subprocess

import pytest

from cuconform.build.compiler import compile_c
from cuconform.build.shim import Shim, shim
from cuconform.errors import CannotJudge
from cuconform.execute.node import open_node
from cuconform.files import SHIM
from cuconform.layouts.processor import processor
from cuconform.layouts.trace import Option
from cuconform.trace.file import create_trace, read_records
from cuconform.trace.format import Call
from user_programs import PROGRAMS, standin

OWN = SHIM / "processor" / processor().name
INCLUDES = (f"-I{OWN}", f"-I{SHIM / 'witness'}")


def options_for(sanitizer, folder, *more):
    options = [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "-O1", *more]
    (folder / "empty.c").write_text("int main(void) { return 0; }")
    try:
        compile_c(folder / "empty", *options, folder / "empty.c")
        subprocess.run([folder / "empty"], check=True, capture_output=True)
    except (CannotJudge, subprocess.CalledProcessError):
        pytest.skip(f"-fsanitize={sanitizer} does not work on this machine")
    return options


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
@pytest.mark.nightly
def test_the_witness_and_the_stand_in_in_one_program(tmp_path, sanitizer):
    options = options_for(sanitizer, tmp_path)
    sources = [p for p in (SHIM / "witness").rglob("*.[cS]") if p.name not in ("audit.c", "exports.c")]
    compile_c(
        tmp_path / "shim",
        *options,
        *shim().includes,
        PROGRAMS / "sanitized.c",
        *INCLUDES,
        *sources,
        *OWN.glob("*.[cS]"),
        *SHIM.glob("standin/*/*.c"),
    )
    create_trace(tmp_path / "trace", Option.STANDIN, 1 << 26, [str(standin().folder / "table")])
    settings = {"CUCONFORM_TRACE": str(tmp_path / "trace"), "ASAN_OPTIONS": "detect_leaks=0"}
    settings["NODE"] = str(open_node(tmp_path, None)[0])
    done = subprocess.run([tmp_path / "shim"], env=os.environ | settings, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    launches = [
        r
        for r in read_records(tmp_path / "trace", standin().names)
        if isinstance(r, Call) and "Launch" in r.entry
    ]
    assert len(launches) == 2 * 4 * 20
    assert all(b"\1\0\0\0\2\0\0\0\3\0\0\0" in launch.inputs for launch in launches)


@pytest.mark.nightly
def test_the_whole_shim_with_undefined_behaviour_made_a_trap(tmp_path, cli):
    """A trap needs no runtime, so this reaches the loader's callbacks too."""
    flags = options_for("undefined", tmp_path, "-fsanitize-undefined-trap-on-error")
    settings = {"CUCONFORM_CACHE": str(tmp_path / "cache"), "CUCONFORM_CFLAGS": " ".join(flags)}
    done = cli("run", "--driver=580", "--toolkit=13.0", "-n0", env=settings)
    assert (done.returncode, "conforms (0 errors, 0 warnings)" in done.stdout) == (0, True), done.stdout


def test_the_player_and_the_launcher(tmp_path, run_hook, monkeypatch):
    options = options_for("address,undefined", tmp_path, "-static-libasan", "-static-libubsan")
    folder = shutil.copytree(shim().folder, tmp_path / "shim")
    (tmp_path / "settings.c").write_text(
        'const char *__asan_default_options(void) { return "detect_leaks=0"; }'
    )
    common = (*options, *shim().includes, *INCLUDES, tmp_path / "settings.c")
    player = (*SHIM.glob("player/*.c"), OWN / "invoke.S", "-rdynamic", "-Wl,-z,lazy", "-ldl")
    compile_c(folder / "player", *common, *player)
    compile_c(folder / "launcher", *common, *SHIM.glob("launcher/*.c"))
    for module in ("execute.process", "runner.survey", "runner.programs"):
        monkeypatch.setattr(f"cuconform.{module}.shim", lambda: Shim(folder))
    results = run_hook(keyword="sweep or 13.0-shared-legacy")
    assert (results.status, results.findings) == (0, [])
    assert results.verdicts["pass"] > 10_000
