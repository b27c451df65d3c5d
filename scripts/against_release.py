"""cuconform's speed beside another release's, with no GPU. Run it on a quiet machine.

python scripts/against_release.py OTHER_VENV/bin/cuconform HOOK [--rounds N] [--first] [--finding ID] [--suite NAME]

Each figure is the median of the rounds, in which the releases take turns. Each release has a cache of its own.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Release(NamedTuple):
    folder: Path
    command: list[str]

    def timed(self, arguments: list[str]) -> tuple[float, int]:
        """Seconds, and the largest process in MB. Python keeps its compiled modules, as for an installed package."""
        settings = {"CUCONFORM_CACHE": str(self.folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
        begun = time.perf_counter()
        process = subprocess.Popen(
            [*self.command, *arguments], cwd=self.folder, env=os.environ | settings,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )  # fmt: skip
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"{' '.join([*self.command, *arguments])} failed")
        return time.perf_counter() - begun, usage.ru_maxrss // 1024


def compare(
    releases: list[Release], rounds: int, title: str, arguments: list[str], is_first: bool = False
) -> None:
    measured: list[list[tuple[float, int]]] = [[], []]
    for _ in range(rounds):
        for release, own in zip(releases, measured, strict=True):
            if is_first:
                shutil.rmtree(release.folder / "cache", ignore_errors=True)
            own.append(release.timed(arguments))
    theirs, ours = (median(seconds for seconds, _ in own) for own in measured)
    largest = max(size for _, size in measured[1])
    print(f"{title}: {ours:.2f} s against {theirs:.2f}, {ours / theirs:.2f} times; {largest} MB", flush=True)


def main(given: argparse.Namespace, scratch: Path) -> None:
    commands = {"theirs": [os.path.abspath(given.other)], "ours": [sys.executable, "-m", "cuconform"]}
    releases = [Release(scratch / name, command) for name, command in commands.items()]
    for release in releases:
        release.folder.mkdir()
    run = ["run", f"--hook={os.path.abspath(given.hook)}", *(f"--suite={name}" for name in given.suite)]
    compare(releases, given.rounds if given.first else 1, "a first run", run, is_first=True)
    compare(releases, given.rounds, "a run", run)
    if given.finding:
        for release in releases:
            (release.folder / "run").symlink_to(max((release.folder / "cuconform-runs").glob("2*")))
            release.timed(["gate", "run", "--baseline=baseline.yaml", "--update"])
        for title, arguments in {
            "explain": ["explain", given.finding],
            "gate": ["gate", "run", "--baseline=baseline.yaml"],
            "report --html": ["report", "run", "--html"],
            "run --finding": [*run, f"--finding={given.finding}"],
        }.items():
            compare(releases, given.rounds, title, arguments)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other")
    parser.add_argument("hook")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--first", action="store_true", help="give the first run as many rounds as the rest")
    parser.add_argument("--finding", help="one that both releases give the hook")
    parser.add_argument("--suite", action="append", default=[])
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
