"""Control runs on the stand-in, which depend on no hook and so are kept from run to run."""

import os
import pickle
from functools import cache
from pathlib import Path

from cuconform.build.cache import cached, digest
from cuconform.execute.process import Job, execute
from cuconform.layouts.trace import MarkKind
from cuconform.trace.steps import Outcome

_READ_BY_PROGRAMS = (b"CUDA_MODULE", b"LD_", b"GLIBC_", b"MALLOC_")  # as prefixes of variables


class _WentWrong(Exception):
    pass


@cache
def _code_key() -> str:
    package = Path(__file__).parents[1]
    files = sorted(path for layer in ("trace", "execute") for path in package.glob(f"{layer}/*.py"))
    return digest(*files, os.uname().release)


def _key(job: Job, called_only: bool) -> str:
    """The job's files are all in the cache, so their paths stand for their contents."""
    settings = {**vars(job), "driver": job.driver.folder, "called_only": called_only}
    variables = sorted((key, os.environb[key]) for key in os.environb if key.startswith(_READ_BY_PROGRAMS))
    return digest(_code_key(), repr(settings), repr(variables))


def kept_control(job: Job, called_only: bool = True) -> Outcome:
    """For a program that reads nothing but its arguments. A run that goes wrong is never kept."""
    assert not (job.hook or job.driver.is_live)
    fresh: list[Outcome] = []

    def run(folder: Path) -> None:
        fresh.append(outcome := execute(job, called_only))
        if outcome.died or any(step.marks(MarkKind.EXPECT) for step in outcome.trace.steps.values()):
            raise _WentWrong
        for step in outcome.trace.steps.values() if called_only else ():
            step.drop_lookups()
        (folder / "outcome").write_bytes(pickle.dumps(outcome, protocol=5))

    try:
        folder = cached("control", _key(job, called_only), run)
    except _WentWrong:
        return fresh[0]
    return fresh[0] if fresh else pickle.loads((folder / "outcome").read_bytes())
