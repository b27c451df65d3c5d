"""Makes mechanical mutants of the correct hooks, and lists those that get no error.

python scripts/mutants.py SEED COUNT [EARLIER_OUTPUT]...

By turns, it takes one of the quota `sharer` and one of another hook. It leaves out those in the earlier outputs.
"""

import os
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cuconform.advise.observe import observe
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.samples import sample_hook, sample_variant
from cuconform.errors import CannotJudge
from cuconform.files import SHIM
from cuconform.runner.selection import Selection, chosen_hook
from cuconform.runner.session import Session

PACE = "parts/pace.c"
OF_QUOTA = ["quota.c", "parts/ledger.c", "parts/group.c", "parts/pools.c", "parts/mappings.c", PACE]
OTHERS = [
    "by-dladdr", "by-version-table", "context-keeper", "explicit-stream", "extended-launch", "queue", "splitter",
    "tail-calls", "tracer", "worker-thread",
]  # fmt: skip
SCAFFOLD, SCAFFOLD_CLAIMS = "scaffold", ["allocate", "free", "launch", "nvmlDeviceGetMemoryInfo"]
SHARED = ["parts/pointers.c", "parts/dlsym.c", "parts/real.c"]
# Those that most often find something come first.
SUITES = [
    "calls", "quota", "loader", "symbols", "devices", "sharing", "world", "trouble", "launch", "memory", "lifecycle",
    "sweep", "fuzz", "search",
]  # fmt: skip
OPPOSITES = {
    " == ": " != ", " <= ": " > ", " >= ": " < ", " && ": " || ", " + ": " - ", " += ": " -= ", " * ": " / ", "++": "--",
}  # fmt: skip
PAIR = re.compile(r"(?<=[( ])([a-z_&][\w.>-]*)(, | : )([a-z_&][\w.>-]*)(?=[,);])")
ARGUMENT = re.compile(r"(?:(?<=, )|(?<=\w\()|(?<=\)\()|(?<= = ))[a-z_&][\w.>-]*(?=[,);])")
CLAUSE = re.compile(r"(?<=[( ])!?[\w*][\w.>-]*(?: [<>=!]=? [\w.>-]+)? (?:&&|\|\|) ")
SWAPS = OPPOSITES | {other: one for one, other in OPPOSITES.items()}
STATEMENT = re.compile(r"^( +)(?!return|continue|break)[\w*(][^ ]*(?:\(.*\)| [-+]?= .*|\+\+);")


class Mutant(NamedTuple):
    hook: str
    file: str
    number: int
    line: str


def changed(line: str) -> Iterator[str]:
    """A dropped statement or clause, two values swapped, a zero for a value, or another condition, operator,
    constant or result."""
    if match := STATEMENT.match(line):
        yield f"{match[1]}(void)0;{line[match.end() :]}"
    if match := re.match(r"( +if \()(.*)(\)(?: \{| +\\)?)$", line):
        yield from (f"{match[1]}{test}{match[3]}" for test in (f"!({match[2]})", "0", "1"))
    for match in re.finditer("|".join(map(re.escape, SWAPS)), line):
        yield line[: match.start()] + SWAPS[match[0]] + line[match.end() :]
    for match in re.finditer(r"!(?=[\w(*])", line):
        yield line[: match.start()] + line[match.end() :]
    for match in PAIR.finditer(line):
        yield line[: match.start()] + match[3] + match[2] + match[1] + line[match.end() :]
    if match := re.match(r"( +return )(?!0;)[^;]+;", line):
        yield f"{match[1]}0;{line[match.end() :]}"
    for match in re.finditer(r"(?<![\w.])\d+(?![\w.])", line):
        yield line[: match.start()] + str(2 * int(match[0]) or 1) + line[match.end() :]
    for match in ARGUMENT.finditer(line):
        yield line[: match.start()] + "0" + line[match.end() :]
    for match in CLAUSE.finditer(line):
        yield line[: match.start()] + line[match.end() :]


def mutants(hooks: dict[str, str]) -> Iterator[Mutant]:
    """`hooks` has the one that each file is built into."""
    for file, hook in hooks.items():
        for number, line in enumerate((SHIM / "correct" / file).read_text().splitlines(), 1):
            if not re.match(r" */?\*[ /]|#include", line):
                yield from (Mutant(hook, file, number, text) for text in changed(line))


@cache
def claims_of(name: str) -> str:
    """What the hook intercepts before it is changed, as `cuconform init` would write it."""
    if name == SCAFFOLD:
        return ",".join(SCAFFOLD_CLAIMS)
    return ",".join(observe(chosen_hook(str(sample_hook("correct", name)), "").libraries[0]).claims)


def built(mutant: Mutant, folder: Path) -> Path | None:
    """None if it does not compile."""
    source = SHIM / "correct" / mutant.file
    lines = source.read_text().splitlines()
    lines[mutant.number - 1] = mutant.line
    text = "\n".join(lines) + "\n"
    try:
        if mutant.hook != SCAFFOLD:
            return sample_variant("correct", mutant.hook, source, text, folder)
        write_hook(folder, SCAFFOLD_CLAIMS)
        (folder / source.name).write_text(text)
        compile_c(folder / "libhook.so", *HOOK_FLAGS, "-w", *folder.glob("*.c"), "-ldl")
        return folder / "libhook.so"
    except CannotJudge:
        return None


def first_error(mutant: Mutant) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        if not (hook := built(mutant, Path(folder))):
            return None
        suites = ["compute"] * (mutant.file == PACE) + SUITES
        session = Session(Selection(str(hook), drivers=["580"], claims=claims_of(mutant.hook)))
        cells = sorted(
            (cell for cell in session.cells if cell.case.suite in suites and not cell.variant),
            key=lambda cell: suites.index(cell.case.suite),
        )
        checks = (check for cell in cells for check in session.run(cell).checks)
        return next((c.finding for c in checks if c.detail and c.detail.severity == "error"), "")


def described(mutant: Mutant) -> str:
    return f"{mutant.file}:{mutant.number}\t{mutant.line.strip()}"


def main(seed: int, count: int, earlier: list[str]) -> None:
    seen = {line.partition("\t")[2] for path in earlier for line in Path(path).read_text().splitlines()}
    others = {f"{name}.c": name for name in OTHERS} | dict.fromkeys(SHARED, "by-pointer")
    others["../reference/hook.c"] = SCAFFOLD
    halves = [list(mutants(files)) for files in (dict.fromkeys(OF_QUOTA, "sharer"), others)]
    halves = [[mutant for mutant in half if described(mutant) not in seen] for half in halves]
    drawn = (random.Random(seed).sample(half, min(count // 2, len(half))) for half in halves)
    chosen, errors = [mutant for pair in zip(*drawn, strict=False) for mutant in pair], []
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for mutant, error in zip(chosen, pool.map(first_error, chosen), strict=True):
            if error is not None:
                errors.append(error)
                print(f"{error or 'SURVIVED'}\t{described(mutant)}", flush=True)
    print(
        f"{sum(map(bool, errors))} of {len(errors)} mutants got an error; there are {sum(map(len, halves))} in all"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
