"""Whether a real program's replay gives the findings of its live run.

On a GPU:  python scripts/replay_agreement.py live OUT [-k EXPR] [HOOK...]
Anywhere:  python scripts/replay_agreement.py replay OUT [HOOK...]

The flawed hooks below always run. None changes a kernel's arguments, so they are safe under real programs.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuconform.build.samples import sample_hook
from cuconform.results.store import load_results

FLAWED = (
    "resolver-missed", "resolver-self", "dlsym-missed", "per-thread-missed", "launch-paths-missed", "flag-ignored",
    "failure-status", "version-ignored", "untracked-free",
)  # fmt: skip


def run(hook: Path, out: Path, *options: str) -> None:
    command = [sys.executable, "-m", "cuconform", "run", "--suite=clients", *options]
    done = subprocess.run([*command, f"--hook={hook}", f"--out={out}"], capture_output=True, text=True)
    print(f"{out}: exit status {done.returncode} {done.stderr.strip()[-200:]}", flush=True)


def findings_by_program(folder: Path) -> dict[str, set[str]]:
    """Errors and warnings, of the programs that ran."""
    cells = (cell for cell in load_results(folder).cells if any(check.step for check in cell.checks))
    return {cell.program: {check.finding for check in cell.checks} - {""} for cell in cells}


def compare(out: Path, names: list[str]) -> None:
    pairs = alike = with_findings = 0
    for name in names:
        live, replayed = (findings_by_program(out / side / name) for side in ("live", "replay"))
        for program, found in live.items():
            other = replayed.get(program, {"(not replayed)"})
            pairs += 1
            alike += found == other
            with_findings += bool(found | other)
            if found != other:
                print(
                    f"{name}, {program}: only live {sorted(found - other)}, only replayed {sorted(other - found)}"
                )
    print(f"{alike} of {pairs} pairs have the same findings; {with_findings} of the pairs have any")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("side", choices=["live", "replay"])
    parser.add_argument("out", type=Path)
    parser.add_argument("hooks", nargs="*", type=Path)
    parser.add_argument("-k", default="clients")
    given = parser.parse_intermixed_args()
    hooks = {path.stem: path for path in given.hooks} | {name: sample_hook("flawed", name) for name in FLAWED}
    options = ["--driver=gpu", "-n2"] if given.side == "live" else ["--driver=580", "-n0"]
    options.append(f"-k{given.k}")
    with ThreadPoolExecutor(len(hooks) if given.side == "live" else 2) as pool:
        list(pool.map(lambda name: run(hooks[name], given.out / given.side / name, *options), hooks))
    if given.side == "replay":
        compare(given.out, list(hooks))
