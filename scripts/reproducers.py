"""Writes a reproducer for each error of each flawed hook, and says which do not show it. With --gpu it runs them there too.

usage: reproducers.py FOLDER [--gpu] [NAME...]
"""

import subprocess
import sys
from pathlib import Path

from cuconform.build.samples import gpu_samples, sample_hook, sample_names, sample_suites
from cuconform.public import run_hook
from cuconform.reproduce.reproducer import write_reproducer


def on_gpu(hook: Path, folder: Path) -> list[int]:
    """Its exit status without the hook, and with it."""
    subprocess.run(["make", "-sC", folder], check=True)
    program = str(folder / "reproducer")
    commands = ([program], ["env", f"LD_PRELOAD={hook}", program])
    return [subprocess.run(command, capture_output=True).returncode for command in commands]


def main(folder: Path, names: list[str], with_gpu: bool) -> int:
    safe = {name.removeprefix("flawed/") for name, hook, _, _ in gpu_samples() if hook.suffix == ".so"}
    missed = 0
    for name in names or [name for name in sample_names("flawed") if name != "flaky"]:
        hook, suites = sample_hook("flawed", name), sample_suites("flawed", name)
        driver = "470" if name == "offers-absent" else "580"
        results = run_hook(hook, drivers=[driver], suites=suites, out=folder / name / "run")
        for finding in (finding for finding in results.findings if finding.severity == "error"):
            said = write_reproducer(results, finding, folder / name / finding.id).said
            live = on_gpu(hook, folder / name / finding.id) if with_gpu and said and name in safe else ""
            print(f"{name} {finding.id}: {said or 'NOT SHOWN'} {live}", flush=True)
            missed += not said
    return bool(missed)


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if word != "--gpu"]
    sys.exit(main(Path(words[0]).resolve(), words[1:], "--gpu" in sys.argv))
