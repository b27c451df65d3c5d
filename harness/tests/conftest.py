"""Fixtures that run cuconform: in this process, or as a command."""

import itertools
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

from cuconform.runner import front
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session


@pytest.fixture
def run_hook(tmp_path):
    """run_hook(hook, suites=["calls"], ...) gives the Results. The keywords are the fields of Selection.

    With no hook it is the reference hook, and with no drivers the 580 profile."""
    numbers = itertools.count()

    def run(hook="", drivers=("580",), **options):
        session = Session(Selection(hook=str(hook), drivers=list(drivers), **options))
        folder, cells = front.start(session, tmp_path / f"run{next(numbers)}", resuming=False)
        return front.run_cells(session, folder, cells, 0, (), lambda *_: nullcontext(lambda: None))

    return run


@pytest.fixture
def cli(tmp_path):
    """cli("run", "--driver", "580") runs the command in tmp_path, and gives the CompletedProcess."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "cuconform", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "NO_COLOR": "1", "COLUMNS": "200", **(env or {})},
            capture_output=True,
            text=True,
            **options,
        )

    return run
