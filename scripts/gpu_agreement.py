"""On a GPU: run the sample hooks live and on the stand-in, for `cuconform agreement OUT/*`.

python scripts/gpu_agreement.py OUT [--bundle FILE] [-k EXPR] [--hook HOOK]...

A GPU makes about five contexts a second, so each sample runs only the suites that exercise it.
With --hook, it runs those hooks instead, on the cells that -k chooses.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuconform.build.samples import gpu_samples
from cuconform.runner.selection import GPU, one_driver

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--bundle")
    parser.add_argument(
        "-k",
        default="resolver or 12.9-static-per-thread or 13.0-shared-legacy or 10.0-shared-legacy or basics",
    )
    parser.add_argument("--hook", action="append", type=Path, default=[])
    given = parser.parse_args()
    common = ["--driver", GPU, "--driver", one_driver(GPU, None).profile.name, "-n0"]
    common += ["--bundle", given.bundle] if given.bundle else []

    def run(sample: tuple[str, Path, list[str], str]) -> None:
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
        list(pool.map(run, own or reversed(gpu_samples())))  # the longest are last in the indexes
