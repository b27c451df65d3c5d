"""`cuconform scaffold`: a generated hook, put among a user's files."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from cuconform import __version__
from cuconform.build.compiler import render
from cuconform.build.header import whole_header
from cuconform.build.hooks import write_hook
from cuconform.build.samples import sample_sources
from cuconform.errors import CannotJudge
from cuconform.files import SHIM, write_atomically
from cuconform.scratch import scratch_folder

TEMPLATES = {"quota": "sharer", "tracer": "tracer"}  # each is one of the correct hooks


def _origin() -> str:
    """This installation, as pip takes it."""
    source = json.loads(distribution("cuconform").read_text("direct_url.json") or "{}")
    if vcs := source.get("vcs_info"):
        return f"cuconform @ {vcs['vcs']}+{source['url']}@{vcs['commit_id']}"
    return f"cuconform @ {source['url']}" if source else f"cuconform=={__version__}"


def _write_template(folder: Path, template: str) -> None:
    sources, home = sample_sources("correct", TEMPLATES[template]), SHIM / "templates"
    parts = SHIM / "correct/parts"
    for source in sources:  # it grows by the headers that each includes
        shutil.copyfile(source, folder / source.name)
        included = (parts / name for name in re.findall(r'#include "(.*)"', source.read_text()))
        sources += [path for path in included if path.is_file() and path not in sources]
    shutil.copyfile(whole_header(), folder / "cuda_api.h")
    shutil.copyfile(home / template / "hook.yaml", folder / "hook.yaml")
    render(f"templates/{template}/test_hook.py.j2", folder / "test_hook.py")
    for name in ("jump.h", "Makefile"):
        render(f"reference/{name}.j2", folder / name)
    render("templates/tox.ini.j2", folder / "tox.ini", origin=_origin())
    write_atomically(folder / ".github/workflows/conform.yml", (home / "workflow.yml").read_bytes())


def write_scaffold(folder: Path, claims: Sequence[str], template: str = "") -> list[str]:
    """The names of the new files. If any of them is taken, nothing is written."""
    if bool(claims) == bool(template):
        raise CannotJudge(
            "give either --template quota|tracer, or --claims with what to wrap, such as allocate,launch"
        )
    with scratch_folder() as staging:
        if template:
            _write_template(staging, template)
        else:
            write_hook(staging, claims)
        if not os.path.lexists(folder / ".gitignore"):
            (staging / ".gitignore").write_text("*.o\n*.so\n.settings\n")
        paths = sorted(path for path in staging.rglob("*") if path.is_file())
        files = {str(path.relative_to(staging)): path.read_bytes() for path in paths}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise CannotJudge(f"{folder}: nothing was written, because it already has {', '.join(taken)}")
    for name, content in files.items():
        write_atomically(folder / name, content)
    return list(files)
