"""explain, scaffold, init and schema."""

import json
import re
import shutil
import subprocess

import pytest
from jsonschema import Draft202012Validator

from cuconform.advise.draft import write_draft
from cuconform.advise.drivers import explain_drivers
from cuconform.advise.function import explain_function
from cuconform.advise.scaffold import write_scaffold
from cuconform.api.profile import shipped_profile
from cuconform.build.samples import sample_hook
from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import load_manifest
from small_hooks import assert_refused, built, cuconform, unruly


def line_after(text, *words):
    lines = text.splitlines()
    return next(lines[n + 1].strip() for n, line in enumerate(lines) if all(word in line for word in words))


def test_a_runtime_function_is_explained_by_toolkit_and_route():
    assert "CUDA 10.0, 11.2, 11.8: not known" in cuconform("explain", "cudaMallocHost").stdout
    text = cuconform("explain", "cudaMallocPitch").stdout
    assert re.search(r"CUDA 10\.0.*\s+cuMemAllocPitch_v2\s+found by dlsym", text)
    assert re.search(r"CUDA 11\.8.*\s+cuMemAllocPitch_v2\s+found by cuGetProcAddress \(whose own", text)
    assert "size_t *pitch" in text
    assert "cudaMalloc3D" in text


def test_start_up_is_not_put_down_to_the_first_function():
    assert line_after(explain_function("cudaMalloc"), "12.9") == "cuMemAlloc_v2"


def test_a_driver_function_is_explained_with_its_callers_and_version_steps():
    text = explain_function("cuMemcpyHtoD_v2")
    assert line_after(text, "10.0", "per-thread").startswith("cuMemcpyHtoD_v2_ptds, from cudaMemcpy")
    assert "legacy stream: cuMemcpyHtoD from 2000, cuMemcpyHtoD_v2 from 3020\n" in text
    assert "per-thread stream: cuMemcpyHtoD_v2_ptds from 7000\n" in text


def test_a_function_that_no_recording_has_is_still_explained():
    text = explain_function("cuCtxCreate")
    assert "No recorded runtime program calls it." in text
    assert "since CUDA 12.5; exported by 575, 580, 590, 595" in text


def test_an_unknown_name_gets_the_nearest():
    assert_refused(cuconform("explain", "cudamalocpitch"), "the nearest are cudaMallocPitch")


@pytest.mark.parametrize("arguments", [["cuInit", "--drivers", "535", "595"], ["--drivers", "535", "1"]])
def test_explain_refuses_what_is_not_one_question(arguments):
    assert_refused(cuconform("explain", *arguments), "--driver")


def test_two_drivers_are_compared():
    text = cuconform("explain", "--drivers", "535", "595").stdout
    assert "cuCtxCreate at 12050: cuCtxCreate_v3 -> cuCtxCreate_v4" in text
    assert "cuMemcpyBatchAsync" in text
    assert "succeeds on 535, and returns 1 on 595" in text
    assert explain_drivers(shipped_profile("580"), shipped_profile("580"), None).endswith("Nothing differs.")
    assert "are gone" in explain_drivers(shipped_profile("595"), shipped_profile("470"), None)


def test_with_a_hook_only_what_concerns_it_is_compared():
    hook = load_manifest(built("replacement"))
    text = explain_drivers(shipped_profile("535"), shipped_profile("595"), hook)
    assert "cuCtxGetDevice_v2" in line_after(text, "that it does not intercept")
    assert "cuMemcpyBatchAsync" in text  # it has the same effect as a copy that the hook wraps
    assert "cuCtxCreate" not in text


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_scaffold_builds_without_warnings_and_conforms(tmp_path):
    folder = tmp_path / "my hook"
    assert cuconform("scaffold", "--claims", "allocate,launch", folder).returncode == 0
    make = subprocess.run(["make", "-C", folder], capture_output=True, text=True)
    assert (make.returncode, make.stderr) == (0, "")
    chosen = ["--driver", "580", "--toolkit", "12.9", "-n0", "--out", tmp_path / "out"]
    done = cuconform("run", "--hook", folder / "hook.yaml", *chosen)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads((tmp_path / "out/results.json").read_text())["summary"]["verdicts"]["pass"] > 1000


def test_a_scaffold_never_overwrites(tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    with pytest.raises(CannotJudge, match="already has Makefile"):
        write_scaffold(tmp_path, ["launch"])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("Makefile", "mine")]


@pytest.mark.parametrize(("claims", "words"), [([], "give either --template"), (["lanch"], "'launch'")])
def test_a_scaffold_needs_claims_that_it_can_wrap(tmp_path, claims, words):
    with pytest.raises(CannotJudge, match=words):
        write_scaffold(tmp_path / "new", claims)
    assert not (tmp_path / "new").exists()


def test_init_writes_a_manifest_that_loads_back(tmp_path):
    library = shutil.copy(unruly(), tmp_path / 'lib: "é" #1.so')
    assert cuconform("init", library, cwd=tmp_path).returncode == 0
    hook = load_manifest(tmp_path / "hook.yaml")
    assert (hook.libraries, hook.claims, hook.replaces) == ((library,), ("resolve", "cuMemAlloc"), False)

    (tmp_path / "hook.yaml").write_text("mine")
    with pytest.raises(CannotJudge, match="already exists"):
        write_draft(library, tmp_path / "hook.yaml")
    assert (tmp_path / "hook.yaml").read_text() == "mine"


def test_init_claims_by_capability(tmp_path):
    write_draft(load_manifest(sample_hook("correct", "tracer")).libraries[0], tmp_path / "hook.yaml")
    assert 0 < len(load_manifest(tmp_path / "hook.yaml").claims) < 20


def test_init_knows_a_replacement(tmp_path):
    write_draft(built("replacement", "-shared", "-ldl", "-Wl,-soname,libcuda.so.1"), tmp_path / "hook.yaml")
    assert load_manifest(tmp_path / "hook.yaml").replaces


def test_init_finds_a_replacements_nvml(tmp_path):
    library = shutil.copy(
        built("replacement", "-shared", "-ldl", "-Wl,-soname,libcuda.so.1"), tmp_path / "libcuda.so.1"
    )
    (tmp_path / "nvml.c").write_text("int nvmlInit_v2(void) { return 0; }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "libnvidia-ml.so.1", "nvml.c"], cwd=tmp_path, check=True)
    write_draft(library, tmp_path / "hook.yaml")
    assert load_manifest(tmp_path / "hook.yaml").nvml.name == "libnvidia-ml.so.1"


def test_init_takes_no_memory_variable_for_the_compute_limit(tmp_path):
    source = '#include <stdlib.h>\nint cuInit(int f) { return !getenv("SMEM_LIMIT") + !getenv("HOOK_SM_LIMIT") + f; }'
    (tmp_path / "hook.c").write_text(source)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "lib.so", "hook.c"], cwd=tmp_path, check=True)
    write_draft(tmp_path / "lib.so", tmp_path / "hook.yaml")
    assert "set by HOOK_SM_LIMIT.\n# compute_limit" in (tmp_path / "hook.yaml").read_text()


def test_init_gives_leads_for_a_hook_that_does_not_start(tmp_path):
    path = tmp_path / "hook.yaml"
    write_draft(built("demanding", "-shared", "-Wl,-z,now"), path)
    text = path.read_text()
    assert '#   DEMANDING_MEMORY_LIMIT: ""' in text
    assert "# It may be set by DEMANDING_MEMORY_LIMIT.\n# memory_limit: " in text
    assert "#   /etc/demanding: {folder: true}" in text
    assert "#   /etc/demanding/config: {text" in text
    assert "\033" not in text
    assert load_manifest(path).claims == ("cuInit",)


@pytest.mark.parametrize(("name", "key"), [("manifest", "library"), ("cases", "cases")])
def test_the_published_schemas_are_valid(name, key):
    schema = json.loads(cuconform("schema", name).stdout)
    Draft202012Validator.check_schema(schema)
    assert schema["required"] == [key]


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("allocate", "cuMemAllocFromPoolAsync"),
        ("bypassed.per-thread-missed", "Per-thread forms bypass the hook"),
        ("crashed.crash", "The process crashes under the hook"),
        ("crashed.crash.null-in-cuMemGetInfo", "The process crashes under the hook"),
        ("diverged.resource-leak", "Close, join or free in each call"),
        ("nvmlDeviceGetMemoryInfo", "nvmlMemory_v2_t, 40 bytes: unsigned int version;"),
    ],
)
def test_the_words_of_a_finding_are_explained(word, said, cli):
    done = cli("explain", word)
    assert (done.returncode, said in done.stdout, done.stdout.count("\n") < 30) == (0, True, True)
