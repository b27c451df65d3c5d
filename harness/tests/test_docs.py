"""The manual: every command and example in it runs, and every link leads somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
import yaml

from cuconform.build.samples import sample_hook
from cuconform.cli.main import app
from cuconform.files import SHIM
from cuconform.inputs.yamlfile import read_yaml
from device_code import cubin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)(.*)\n((?s:.*?))^```$", re.MULTILINE)
RUNNABLE = [page for page in PAGES if re.search(r"^```sh( status=\d)?$", page.read_text(), re.MULTILINE)]
PROGRAM = """#include "cuda_api.h"
int main(void) { CUcontext c; CUdeviceptr m;
return cuInit(0) || cuDevicePrimaryCtxRetain(&c, 0) || cuCtxSetCurrent(c) || cuMemAlloc_v2(&m, 8) || cuMemFree_v2(m); }
"""
# What the pages for look-up take for granted. With `--driver 580`, a run is short.
SETTING = """cc -o program program.c $(cuconform flags)
cuconform run --hook ./libfaulty.so --driver 580 --out run || cp -r run last-night
cuconform gate run --baseline cuconform-baseline.yaml --update
"""


def shell(script, folder):
    """Gives the exit status, the output, and the folder in which it has ended."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", f"trap 'echo; pwd' EXIT\n{script}"], cwd=folder, env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip
    return done.returncode, done.stdout, Path(done.stdout.splitlines()[-1])


def furnish(folder):
    shutil.copy(sample_hook("correct", "by-pointer"), folder / "libmyhook.so")
    shutil.copy(sample_hook("flawed", "size-truncated"), folder / "libfaulty.so")
    shutil.copy(sample_hook("correct", "sharer").with_name("libhook.so"), folder)
    shutil.copy(SHIM / "templates/quota/hook.yaml", folder)
    (folder / "program.c").write_text(PROGRAM)
    for name in ("kernels.cubin", "libkernels.so"):
        (folder / name).write_bytes(cubin({"mixed": [(0, 1), (8, 8), (16, 8)]}))
    assert shell(SETTING, folder)[0] == 0


def shown_in(excerpt, output):
    """An excerpt may leave out the end of a line."""
    printed = " ".join(output.split())
    return all(" ".join(line.partition("...")[0].split()) in printed for line in excerpt.splitlines())


@pytest.mark.nightly
@pytest.mark.parametrize(
    "page", [*RUNNABLE, ROOT / "docs/python.md", ROOT / "docs/params.md"], ids=lambda page: page.stem
)
def test_a_pages_commands_run_in_their_order(page, tmp_path):
    folder, output, is_tutorial = tmp_path, "", page.stem == "tutorial"
    if not is_tutorial:
        furnish(folder)
    for language, words, text in BLOCK.findall(page.read_text()):
        options = dict(word.partition("=")[::2] for word in words.split())
        if "file" in options:
            (folder / options["file"]).write_text(text)
        elif language in ("sh", "python", "console") and "skip" not in options:
            scripts = {
                "python": f"python -c {shlex.quote(text)}",
                "console": text.splitlines()[0].removeprefix("$ "),
            }
            status, output, folder = shell(scripts.get(language, text), folder)
            assert status == int(options.get("status", 0)), f"{text}\n{output}"
        elif language == "text" and is_tutorial:
            assert shown_in(text, output), output


def test_the_readme_shows_real_output(tmp_path):
    hook = sample_hook("flawed", "dlsym-missed")
    script = f"cuconform run --hook {hook} -k memory.pitch || cuconform explain cudaMallocPitch"
    output = shell(script, tmp_path)[1]
    excerpts = [text for language, _, text in BLOCK.findall(PAGES[0].read_text()) if language == "text"]
    assert len(excerpts) == 2 and all(shown_in(each, output) for each in excerpts), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_have_only_options_that_exist(page):
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"(?:^|[`/])cuconform ([a-z]+)([^`#;|\n]*)", page.read_text(), re.MULTILINE):
        if name in commands:
            known = {option for parameter in commands[name].params for option in parameter.opts}
            assert set(re.findall(r"(?<!\S)--?[a-z][\w-]*", rest.partition(" -- ")[0])) <= known, (name, rest)


def test_the_manifests_keep_to_the_schema(tmp_path):
    pages = (ROOT / f"docs/{name}.md" for name in ("manifests", "limits", "real-hooks"))
    examples = [
        text for page in pages for language, _, text in BLOCK.findall(page.read_text()) if language == "yaml"
    ]
    for text in examples:
        (tmp_path / "hook.yaml").write_text(
            text + "library: libhook.so\n" * ("library" not in yaml.safe_load(text))
        )
        assert read_yaml(tmp_path / "hook.yaml", "manifest").data["library"]
    assert len(examples) > 10


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "suites/behaviours/README.md", SHIM / "meaning/README.md"], ids=str
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"
