"""On a GPU: run the sample hooks live and on the stand-in, for `cuconform agreement OUT/*`.

python -m scripts.gpu_agreement OUT [--bundle FILE] [-k EXPR] [--hook HOOK]... [--mutants SEED]

A GPU makes about five contexts a second, so each sample runs only the suites that exercise it.
With --hook, it runs those hooks instead, on the cells that -k chooses. With --mutants, it runs mutants of correct hooks.
"""

import argparse
import random
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.mutants import built, described, mutants

from cuconform.build.samples import gpu_samples
from cuconform.files import SHIM
from cuconform.runner.selection import GPU, one_driver

Sample = tuple[str, Path, list[str], str]  # its name, hook, suites and cases
# A mutant of these passes on no argument that the program did not give, unless it swaps two values or returns early.
ROUTING = {"context-keeper.c": "context-keeper", "tracer.c": "tracer", "parts/dlsym.c": "by-pointer"}
COUNTING = dict.fromkeys(("parts/ledger.c", "parts/group.c", "parts/mappings.c"), "sharer")


def some_mutants(seed: int, out: Path) -> Iterator[Sample]:
    kinds = ((ROUTING, 12, ["calls", "memory"], ""), (COUNTING, 12, ["quota"], "quota.sum or quota.failures"))
    for files, count, suites, cases in kinds:
        lines = {file: (SHIM / "correct" / file).read_text().splitlines() for file in files}
        safe = [m for m in mutants(files) if sorted(m.line) != sorted(lines[m.file][m.number - 1])]
        safe = [mutant for mutant in safe if "return 0;" not in mutant.line]
        for number, mutant in enumerate(random.Random(seed).sample(safe, count)):
            (folder := out.with_name("mutants") / f"{suites[0]}-{number}").mkdir(parents=True)
            print(folder.name, described(mutant))
            yield from [(folder.name, hook, suites, cases)] if (hook := built(mutant, folder)) else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--bundle")
    parser.add_argument(
        "-k",
        default="resolver or 12.9-static-per-thread or 13.0-shared-legacy or 10.0-shared-legacy or basics",
    )
    parser.add_argument("--hook", action="append", type=Path, default=[])
    parser.add_argument("--mutants", type=int)
    given = parser.parse_args()
    common = ["--driver", GPU, "--driver", one_driver(GPU, None).profile.name, "-n0"]
    common += ["--bundle", given.bundle] if given.bundle else []

    def run(sample: Sample) -> None:
        name, hook, suites, cases = sample
        chosen = [
            f"--hook={hook}",
            f"--out={given.out / name.replace('/', '-')}",
            f"-k({given.k}) and ({cases})" if cases else f"-k{given.k}",
            *(f"--suite={s}" for s in suites),
        ]
        done = subprocess.run(
            [sys.executable, "-m", "cuconform", "run", *common, *chosen], capture_output=True, text=True
        )
        print(f"{name}: exit status {done.returncode} {done.stderr.strip()}", flush=True)

    with ThreadPoolExecutor(8) as pool:
        own = [(hook.parent.name, hook, list[str](), "") for hook in given.hook]
        own += some_mutants(given.mutants, given.out) if given.mutants else ()
        list(pool.map(run, own or reversed(gpu_samples())))  # the longest are last in the indexes
