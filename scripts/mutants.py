"""Makes mechanical mutants of the correct hook `sharer`, and lists those that get no error.

python scripts/mutants.py [FIRST [END]]    # a slice of all the mutants, in a fixed random order
"""

import random
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cuconform.build.samples import sample_hook, sample_variant
from cuconform.errors import CannotJudge
from cuconform.files import SHIM
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session

PACE = "parts/pace.c"
FILES = ["quota.c", "parts/ledger.c", "parts/group.c", "parts/pools.c", "parts/mappings.c", PACE]
SUITES = ["calls", "quota", "devices", "sharing", "fuzz", "world", "trouble", "launch", "memory", "lifecycle"]
OPPOSITES = {" == ": " != ", " <= ": " > ", " >= ": " < ", " && ": " || "}
SWAPS = OPPOSITES | {other: one for one, other in OPPOSITES.items()}
STATEMENT = re.compile(r"^( +)(?!return|continue|break)[\w*(][^ ]*(?:\(.*\)| [-+]?= .*|\+\+);")


class Mutant(NamedTuple):
    file: str
    number: int
    line: str


def changed(line: str) -> Iterator[str]:
    """A dropped statement, a flipped condition, or a changed constant."""
    if match := STATEMENT.match(line):
        yield f"{match[1]}(void)0;{line[match.end() :]}"
    if match := re.match(r"( +if \()(.*)(\)(?: \{| +\\)?)$", line):
        yield f"{match[1]}!({match[2]}){match[3]}"
    for match in re.finditer("|".join(map(re.escape, SWAPS)), line):
        yield line[: match.start()] + SWAPS[match[0]] + line[match.end() :]
    for match in re.finditer(r"(?<![\w.])\d+(?![\w.])", line):
        yield line[: match.start()] + str(2 * int(match[0]) or 1) + line[match.end() :]


def mutants() -> Iterator[Mutant]:
    for file in FILES:
        for number, line in enumerate((SHIM / "correct" / file).read_text().splitlines(), 1):
            if not re.match(r" */?\*[ /]|#include", line):
                yield from (Mutant(file, number, text) for text in changed(line))


def first_error(mutant: Mutant) -> str | None:
    """None if it does not compile."""
    source = SHIM / "correct" / mutant.file
    lines = source.read_text().splitlines()
    lines[mutant.number - 1] = mutant.line
    with tempfile.TemporaryDirectory() as folder:
        try:
            hook = sample_variant("correct", "sharer", source, "\n".join(lines) + "\n", Path(folder))
        except CannotJudge:
            return None
        suites = ["compute"] * (mutant.file == PACE) + SUITES + ["sweep"]
        session = Session(
            Selection(str(hook), drivers=["580"], suites=suites, keyword="not (linked or dlsym or lookups)")
        )
        cells = sorted(
            (c for c in session.cells if not c.variant), key=lambda cell: suites.index(cell.case.suite)
        )
        checks = (check for cell in cells for check in session.run(cell).checks)
        return next((c.finding for c in checks if c.detail and c.detail.severity == "error"), "")


def main(first: int = 0, end: int | None = None) -> None:
    sample_hook("correct", "sharer")
    every, errors = list(mutants()), []
    chosen = sorted(random.Random(0).sample(every, len(every))[first:end])
    with ProcessPoolExecutor(4) as pool:
        for mutant, error in zip(chosen, pool.map(first_error, chosen), strict=True):
            if error is not None:
                errors.append(error)
                print(
                    f"{error or 'SURVIVED'}\t{mutant.file}:{mutant.number}\t{mutant.line.strip()}", flush=True
                )
    print(f"{sum(map(bool, errors))} of {len(errors)} mutants got an error; there are {len(every)} in all")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
