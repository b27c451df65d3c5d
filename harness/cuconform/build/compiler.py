"""Running the C compiler, and filling in the C templates."""

import os
import subprocess
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from cuconform.cache.system import compiler, extra_flags
from cuconform.errors import CannotJudge
from cuconform.files import SHIM
from cuconform.layouts.processor import PROCESSORS, processor

if TYPE_CHECKING:
    from jinja2 import Environment


def compile_c(output: Path, *arguments: str | Path) -> None:
    common = ["-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-pthread", "-Wall", "-Wextra"]
    common.append("-Wno-unused-command-line-argument")  # clang says that of them all, for assembly
    run_tool([*compiler(), *common, *extra_flags(), "-o", output, *arguments], output)


def run_tool(command: list[str | Path], output: Path) -> None:
    # The tools' temporary files go where the output does, so a full disk is named rightly.
    environment = {**os.environ, "TMPDIR": str(output.parent)}
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment)
    except OSError as error:
        raise CannotJudge(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        reason = (done.stderr or done.stdout).strip()[:3000] or f"exit status {done.returncode}"
        raise CannotJudge(f"{command[0]} could not build {output.name}: {reason}")


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(SHIM),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, output: Path, **values: object) -> Path:
    output.write_text(
        _templates().get_template(template).render(values, processor=processor().name, processors=PROCESSORS)
    )
    return output
