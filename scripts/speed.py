"""cuconform's own speed with no GPU. Run it on a quiet machine.

python scripts/speed.py [stream] [scale] [recording] [planted] [repeat] [limits] [limits_on_gpu] [gate]
"""

import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import yaml

from cuconform.api.profile import PROFILES, shipped_names
from cuconform.build.compiler import compile_c
from cuconform.build.hooks import HOOK_FLAGS, write_hook
from cuconform.build.samples import sample_hook
from cuconform.build.shim import shim
from cuconform.files import SUITES
from cuconform.inputs.cases import load_suites
from cuconform.results.store import load_results
from cuconform.runner.selection import chosen_hook, one_driver
from cuconform.workloads.bench import bench

HERE = Path(__file__).parent
EVERY_PROFILE = [f"--driver={name}" for name in shipped_names()]


def timed(*arguments: str, **settings: str) -> float:
    begun = time.perf_counter()
    command = [sys.executable, "-m", "cuconform", *arguments]
    if subprocess.run(command, env=os.environ | settings, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit(f"{shlex.join(arguments)} could not be judged")
    return time.perf_counter() - begun


def peak() -> str:
    return f"largest process so far {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB"


def scale(folder: Path) -> str:
    """Ten profiles against one, and so ten times the cells, in one process with a warm cache."""
    profile = json.loads((PROFILES / "580.json").read_text())
    for number in range(10):
        (folder / f"{number}.json").write_text(json.dumps(profile | {"version": f"580.{number}"}))
    common, drivers = (
        ["run", "-n0", f"--out={folder}/run"],
        [f"--driver={folder}/{n}.json" for n in range(10)],
    )
    timed(*common, *drivers)
    return f"{timed(*common, *drivers) / timed(*common, drivers[0]):.1f} times"


def many_calls(folder: Path) -> str:
    driver = one_driver("580", None).folder
    links = ("-Wl,--allow-shlib-undefined", f"-L{driver}", "-l:libcuda.so.1")
    compile_c(folder / "calls", *shim().includes, HERE / "many_calls.c", *links)
    return f"{folder}/calls"


def recording(folder: Path) -> str:
    """A run of a recording of 100,000 calls against one of 10,000, each with nothing of it in the cache."""
    program, times = many_calls(folder), []
    for count in (10**4, 10**5):
        timed("record", "--driver=580", "-o", f"{folder}/{count}", "--", program, str(count))
        times.append(timed("run", "--driver=580", f"--suite={folder}/{count}", f"--out={folder}/run"))
    return f"{times[1] / times[0]:.1f} times ({times[1]:.1f} s against {times[0]:.1f}); {peak()}"


def stream(folder: Path) -> str:
    """On the stand-in an audit writes a record of each call that reaches the driver, and reads them all."""
    program = many_calls(folder)
    small, large = (timed("audit", "--driver=580", "--", program, str(10**n)) for n in (6, 7))
    return f"a million calls {small:.1f} s, ten million {large:.1f} s; {peak()}"


def planted(folder: Path) -> str:
    write_hook(folder, ["cuCtxGetDevice"])
    sources = (*folder.glob("*.c"), HERE / "planted_delay.c")
    compile_c(folder / "libdelay.so", *HOOK_FLAGS, f"-I{folder}", *sources, "-ldl")
    driver = one_driver("580", None)
    slow, same = (
        bench(hook, driver, 16, lambda: None) for hook in (chosen_hook(f"{folder}/libdelay.so", ""), None)
    )
    added = next(measure.hooked - measure.control for measure in slow if measure.name == "call")
    alike = sum(measure.low <= 1 <= measure.high for measure in same)
    return f"200 ns planted, {added:.0f} ns found; control against control: no difference in {alike} of {len(same)}"


@contextmanager
def under_load() -> Iterator[None]:
    """A busy process for each core."""
    load = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for process in load:
            process.kill()


@under_load()
def repeat(folder: Path) -> str:
    """Twenty full runs of each of two hooks."""
    counts = []
    for hook in ([], [f"--hook={sample_hook('flawed', 'flag-ignored')}"]):
        outcomes = set()
        for _ in range(20):
            timed("run", *hook, *EVERY_PROFILE, f"--out={folder}/run")
            cells = load_results(folder / "run").cells
            outcomes.add(hash(frozenset((cell.id, *check[:4]) for cell in cells for check in cell.checks)))
        counts.append(len(outcomes))
    return f"distinct sets of verdicts: {counts[0]} for the reference hook, {counts[1]} for a flawed one"


def _twenty_runs(folder: Path, chosen: Callable[[int], list[str]]) -> str:
    """Of the correct hook that has a shared quota and a compute limit."""
    command = [sys.executable, "-m", "cuconform", "run", f"--hook={sample_hook('correct', 'sharer')}"]
    conforming = 0
    for turn in range(20):
        done = subprocess.run(
            [*command, *chosen(turn), f"--out={folder}/run"], capture_output=True, text=True
        )
        conforming += not done.returncode
        print(done.stdout + done.stderr if done.returncode else done.stdout.splitlines()[-2], file=sys.stderr)
    return f"it conforms in {conforming} runs of 20"


@under_load()
def limits(folder: Path) -> str:
    return _twenty_runs(folder, lambda _: ["--driver=580"])


@under_load()
def limits_on_gpu(folder: Path) -> str:
    """A whole run takes three minutes there, so each has one step of the compute suite and one case of sharing, in turn."""
    share = yaml.safe_load((SUITES / "compute.yaml").read_text())["cases"][0]
    steps, sharing = list(share["steps"].items()), load_suites(["sharing"])
    steps = steps[: list(share["steps"]).index("crowd")]  # the rest need the simulated clock

    def chosen(turn: int) -> list[str]:
        one = share | {"steps": dict([steps[turn % len(steps)]]), "starts": {}}
        (folder / "one.yaml").write_text(yaml.safe_dump({"cases": [one]}))
        cases = f"compute or {sharing[turn % len(sharing)].id}"
        return ["--driver=gpu", f"--suite={folder}/one.yaml", "--suite=sharing", f"-k{cases}"]

    return _twenty_runs(folder, chosen)


def _gate(run: Path, *options: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "cuconform", "gate", str(run), f"--baseline={run.parent}/baseline.yaml"]
    return subprocess.run([*command, *options], capture_output=True, text=True)


def gate(folder: Path) -> str:
    """Twenty full reruns of the hook in $HOOK, against a baseline from one run. Half are under load, two at a time."""

    def findings_of(run: Path) -> object:
        timed("run", f"--hook={os.environ['HOOK']}", f"--out={run}")
        return json.loads((run / "results.json").read_text())["findings"]

    def rerun(run: Path) -> tuple[bool, bool]:
        is_same, held = findings_of(run) == first, _gate(run)
        print(run.name, held.returncode, is_same, held.stdout * bool(held.returncode), file=sys.stderr)
        return not held.returncode, is_same

    first = findings_of(folder / "first")
    _gate(folder / "first", "--update").check_returncode()
    with under_load(), ThreadPoolExecutor(2) as pool:
        reruns = list(pool.map(rerun, (folder / f"busy-{number}" for number in range(10))))
    reruns += (rerun(folder / f"quiet-{number}") for number in range(10))
    passed, same = map(sum, zip(*reruns, strict=True))
    return f"of 20 reruns, {passed} pass the gate, and {same} have the same findings word for word"


if __name__ == "__main__":
    measures = {
        f.__name__: f for f in (stream, scale, recording, planted, repeat, limits, limits_on_gpu, gate)
    }
    for name in sys.argv[1:] or list(measures)[:-2]:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{name}: {measures[name](Path(scratch))}", flush=True)
