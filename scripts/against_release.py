"""cuconform's speed beside another release's, with no GPU. Run it on a quiet machine.

python scripts/against_release.py OTHER_VENV/bin/cuconform [MANIFEST...]

With manifests, it times the suite `compute` for each, and nothing else.
Each figure is the median of five rounds, in which the commands take turns. Each release has a cache of its own.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import yaml

from cuconform import load_results
from cuconform.build.samples import sample_hook

ROUNDS = 5
OURS = [sys.executable, "-m", "cuconform"]


def timed(command: list[str], cache: str, *arguments: str, status: int = 0) -> float:
    """Python keeps its compiled modules, as it does for an installed package."""
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": os.path.abspath("compiled")}
    begun, environment = time.perf_counter(), os.environ | compiled | {"CUCONFORM_CACHE": cache}
    done = subprocess.run([*command, "run", *arguments], env=environment, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(
            f"{command[0]} run {' '.join(arguments)[:200]}: status {done.returncode}\n{done.stdout}{done.stderr}"
        )
    return time.perf_counter() - begun


def with_limits_and_daemon() -> str:
    """The correct hook that has both limits. Each of its processes waits for a daemon, in a network of its own."""
    source = sample_hook("correct", "sharer")
    manifest = yaml.safe_load(source.read_text())
    manifest["library"] = str(source.parent / manifest["library"])
    manifest["daemon"] = {"command": ["sh", "-c", "echo ready; exec sleep 600"], "ready": {"output": "ready"}}
    Path("hook.yaml").write_text(yaml.safe_dump(manifest))
    return "--hook=hook.yaml"


def cells_of(folder: str) -> list[str]:
    cells = list(map(vars, load_results(folder).cells))
    drivers, cases = (sorted({cell[key] for cell in cells}) for key in ("driver", "case"))
    return [*(f"--driver={name}" for name in drivers), "-k", " or ".join(f"{case}[" for case in cases)]


def measure(other: list[str]) -> dict[str, float]:
    times = defaultdict(list)
    flawed, limited = f"--hook={sample_hook('flawed', 'size-truncated')}", with_limits_and_daemon()
    for _ in range(ROUNDS):
        for name, command in (("theirs", other), ("ours", OURS)):
            shutil.rmtree(name, ignore_errors=True)
            times[f"{name}, cold"].append(timed(command, name, f"--out={name}-run"))
    timed(OURS, "ours", flawed, status=1)
    timed(OURS, "ours", limited, "--out=run")
    for _ in range(ROUNDS):
        times["theirs"].append(timed(other, "theirs", "--out=theirs-run"))
        times["ours"].append(timed(OURS, "ours", "--out=run"))
        times["ours, their cells"].append(timed(OURS, "ours", *cells_of("theirs-run"), "--out=run"))
        times["limits"].append(timed(OURS, "ours", limited, "--out=run"))
        for name, drivers in (("finding", []), ("finding, one driver", ["--driver=580"])):
            times[name].append(
                timed(OURS, "ours", flawed, "--finding=diverged.argument-changed", *drivers, status=1)
            )
    return {name: median(each) for name, each in times.items()}


def compare_compute(other: list[str], manifest: str) -> None:
    """The first round fills the caches."""
    arguments = (f"--hook={manifest}", "--suite=compute")
    status = subprocess.run([*OURS, "run", *arguments], capture_output=True).returncode
    rounds = [
        [
            timed(command, name, *arguments, f"--out={name}-run", status=status)
            for name, command in (("theirs", other), ("ours", OURS))
        ]
        for _ in range(ROUNDS + 1)
    ]
    theirs, ours = map(median, zip(*rounds[1:], strict=True))
    print(f"{manifest}: {ours:.2f} s, {ours / theirs:.3f} times theirs ({theirs:.2f} s)")


if __name__ == "__main__":
    program, *manifests = map(os.path.abspath, sys.argv[1:])
    other = [program]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for manifest in manifests:
            compare_compute(other, manifest)
        if manifests:
            sys.exit()
        seconds = measure(other)
    for name, base in (
        ("ours", "theirs"),
        ("ours, their cells", "theirs"),
        ("ours, cold", "theirs, cold"),
        ("limits", "ours"),
    ):
        print(
            f"{name}: {seconds[name]:.1f} s, {seconds[name] / seconds[base]:.2f} times {base} ({seconds[base]:.1f} s)"
        )
    print(f"finding: {seconds['finding']:.2f} s; on one driver {seconds['finding, one driver']:.2f} s")
    print(f"largest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
