"""`cuconform scaffold`: a generated hook, put among a user's files."""

import os
from collections.abc import Sequence
from pathlib import Path

from cuconform.api.claims import expand_claims
from cuconform.api.names import library_of
from cuconform.build.hooks import write_hook
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.scratch import scratch_folder


def write_scaffold(folder: Path, claims: Sequence[str]) -> list[str]:
    """The names of the new files. If any of them is taken, nothing is written."""
    if not claims:
        raise CannotJudge("--claims: name a capability or a family, such as allocate,launch")
    for claim in claims:
        if not any(library_of(family) == "driver" for family in expand_claims([claim])):
            raise CannotJudge(f"--claims: {claim} is not part of the driver API, which a scaffold wraps")
    with scratch_folder() as staging:
        write_hook(staging, claims)
        files = {path.name: path.read_bytes() for path in sorted(staging.iterdir())}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise CannotJudge(f"{folder}: nothing was written, because it already has {', '.join(taken)}")
    for name, content in files.items():
        write_atomically(folder / name, content)
    return list(files)
