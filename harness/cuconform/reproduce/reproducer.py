"""`cuconform reproduce`: trying ways to show a finding until one fails with the hook and passes without it."""

import re
import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.build.compiler import render, run_tool
from cuconform.cache.system import compiler
from cuconform.errors import CannotJudge
from cuconform.execute.node import usual_node
from cuconform.execute.process import EXEC, STALL_SECONDS, Job, witnessed
from cuconform.gate.wording import title_of
from cuconform.judge import causes
from cuconform.program.shrink import fewest
from cuconform.render.text import one_line
from cuconform.reproduce.calls import Writer
from cuconform.reproduce.emit import Emitter
from cuconform.reproduce.failure import Failure, failures_of
from cuconform.reproduce.listed import listed_source
from cuconform.reproduce.probe import write_probe
from cuconform.reproduce.scene import Scene, scene_of
from cuconform.results.model import Finding, Results, Verdict
from cuconform.runner.listed import ListedRun, one_off
from cuconform.runner.shrinking import smallest
from cuconform.scratch import scratch_folder
from cuconform.scripts.script import reads, writes
from cuconform.situation import Clock
from cuconform.trace.steps import Manner

_MOST_SHRUNK = 80  # pieces
_LONGEST = 120  # seconds
_IDLE = [
    'void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2");',
    'CHECK(!hook_is_present(0) || address != drivers_own("cuMemAlloc_v2"));',
]
Write = Callable[[Path], None]


class Reproducer(NamedTuple):
    """`said` is how it fails with the hook. `options` are those that `exec` needs for it."""

    said: str
    options: list[str]


def _clock_of(failure: Failure) -> Clock | None:
    """The real one will do, unless the fault takes time to show."""
    case, clock = failure.cell.case, failure.jobs[1].clock
    text = case.program.read_text() if case.kind in ("driver", "calls") and case.program.is_file() else ""
    text += "".join(program.text for program in failure.cell.one_off)
    waits = failure.check.verdict == Verdict.TIMED_OUT and not failure.detail.site.startswith(Manner.SPIN)
    takes_time = waits or case.setting == "compute"
    return (
        clock
        if not failure.had_real_clock and (takes_time or re.search(r"rest\(|calendar\(|clock=", text))
        else None
    )


def _exec_options(failure: Failure) -> list[str]:
    node, driver, clock = failure.jobs[1].node or usual_node(), failure.cell.column, _clock_of(failure)
    cards = [
        *["--cuda-order", ",".join(map(str, node.cuda_order))] * (len(node.sizes) > 1),
        *[f"--memory={node.sizes[0] >> 20}MiB"] * (node.sizes[0] != usual_node().sizes[0]),
        *["--other-pids"] * node.other_pids,
        *["--unified-memory"] * node.unified_memory,
        *[f"--stranger={node.stranger}"] * bool(node.stranger),
    ]
    profile = ["--driver", driver] if driver != "580" and "/" not in driver else []
    start = [f"--{key}={value}" for key, value in clock._asdict().items() if value] if clock else []
    timing = ["--simulated-clock"] if clock == Clock() else start
    return [
        *(["--driver", "none"] if failure.cell.case.setting == "no-driver" else [*profile, *cards]),
        *timing,
    ]


def _head(finding: Finding, failure: Failure) -> str:
    """A comment with nothing of the user's paths."""
    detail, options = failure.detail, " ".join(_exec_options(failure))
    trouble = f" Run it with {failure.check.step}." if failure.cell.case.setting == "surroundings" else ""
    seen = (
        f"Expected: {detail.expected}. But: {detail.actual}.{trouble}" if detail.expected else detail.actual
    )
    seen = re.sub(r"(?<![\w.])/[^\s:]*/", "", seen)
    lines = [
        line
        for text in (f"{finding.id}: {title_of(finding)}.", seen)
        for line in textwrap.wrap(one_line(text), 110)
    ]
    lines += [
        "",
        "It exits with 0 without the hook, and fails with it:",
        "",
        "    make && ./reproducer && LD_PRELOAD=HOOK ./reproducer",
        f"    cuconform exec --hook HOOK {options + ' ' * bool(options)}-- ./reproducer    # with no GPU",
    ]
    return (
        "/*"
        + "\n *".join(f" {line.replace('*/', '* /').replace('??', '? ?')}".rstrip() for line in lines)
        + " */\n"
    )


def _write_plain(text: str, folder: Path) -> None:
    (folder / "reproducer.c").write_text(text)
    render("reproduce/Makefile.j2", folder / "Makefile", others=[], libraries={}, stubs=[])


class _Bench:
    """Builds and runs the candidates for one failure."""

    def __init__(self, failure: Failure, head: str) -> None:
        self.failure, self.head = failure, head

    def _ending(self, job: Job) -> str:
        """Empty for a pass. Numbers may differ from run to run."""
        with witnessed(job) as finished:
            said = re.findall(r"^(?:FAIL|CANNOT RUN): .*", finished.output, re.MULTILINE)
            return said[0] if said else "" if finished.ending == ("exit", 0) else f"it {finished.ending}"

    def failing(self, write: Write) -> str:
        """How it fails with the hook; empty unless it does so, and passes without."""
        job = self.failure.jobs[1]
        is_hang = self.failure.check.verdict == Verdict.TIMED_OUT
        patience = max(1, round(self.failure.session.hook.timeout or STALL_SECONDS[False])) if is_hang else 20
        with scratch_folder() as folder:
            write(folder)
            make = [
                "make",
                "-sC",
                str(folder),
                f"CC={' '.join(compiler())}",
                f"CFLAGS=-O1 -DPATIENCE={patience}",
            ]
            run_tool([*make], folder / "reproducer")
            usual = self.failure.session.hook
            # The reproducer itself changes the variables and chooses the devices.
            hook = replace(job.hook or usual, environment=usual.environment)
            hooked = Job(
                [folder / "reproducer"], job.driver, hook, options=EXEC, stall=_LONGEST, shielded=job.shielded,
                without_driver=job.without_driver, node=job.node and replace(job.node, visible=()),
                clock=_clock_of(self.failure),
            )  # fmt: skip
            said = self._ending(hooked)
            is_shown = said and not said.startswith("CANNOT") and not self._ending(replace(hooked, hook=None))
        return said if is_shown else ""

    def calls(self, scene: Scene, kept: Sequence[int]) -> Write:
        return partial(_write_plain, self.head + Writer(scene, kept).text())

    def shortened(self, scene: Scene, kept: list[int], said: str) -> Write:
        """What was freed stays freed, or a correct hook too might refuse the last call."""
        ends = [
            n
            for n in kept[:-1]
            if (c := scene.pieces[n].call) and catalogue().entry(c.entry).meaning.destroys
        ]

        def whole(fewer: Sequence[int]) -> list[int]:
            possible = (end for end in ends if _with_lookups(scene, [*fewer, end], kept))
            return _with_lookups(scene, [*fewer, *possible], kept)

        def still_fails(fewer: Sequence[int]) -> bool:
            chosen = whole(fewer)
            return bool(chosen) and self.failing(self.calls(scene, chosen)) == said

        calls = [place for place in kept[:-1] if scene.pieces[place].call and place not in ends]
        if len(calls) <= _MOST_SHRUNK and self.failure.check.verdict != Verdict.TIMED_OUT:
            calls = fewest(calls, still_fails)
        return self.calls(scene, whole(calls) or kept)

    def candidates(self) -> Iterator[tuple[Write, Callable[[str], Write] | None]]:
        """Each with a way to make it shorter. The case's own step comes first where a call's effect is what counts."""
        failure = self.failure
        is_probe = failure.cell.case.kind == "driver"
        cause = causes.CAUSES.get(failure.detail.cause)
        if failure.check.step in ("start", "hook") and cause in (
            causes.NOTHING,
            causes.PRIVATE_IMPORT,
            causes.CRASH,
        ):
            (idle := Emitter()).lines.extend(_IDLE)
            yield partial(_write_plain, self.head + idle.source()), None
        if (
            cause
            and cause not in _BY_EFFECT
            and not failure.cell.case.setting.endswith(_STAGED)
            and (scene := scene_of(failure))
        ):
            needed = _with_lookups(
                scene, [n for n, piece in enumerate(scene.pieces) if piece.call], scene.least
            )
            for kept in dict.fromkeys((tuple(scene.least), tuple(needed or scene.least))):
                yield self.calls(scene, kept), partial(self.shortened, scene, list(kept))
        if is_probe:
            yield partial(write_probe, failure, head=self.head), None


_BY_EFFECT = (causes.PIECES, causes.OVERTAKEN, causes.CAPTURE_SPOILT, causes.DEFERRED, causes.QUOTA_ESCAPE)
_STAGED = ("own-calls", "system", "surroundings", "compute", "no-driver", "first", "last")


def _with_lookups(scene: Scene, calls: Sequence[int], least: Sequence[int]) -> list[int]:
    """These pieces, with the lookups that they need. Empty if one needs what a call that is left out makes."""
    chosen, needed = {*calls, least[-1]}, set[int]()
    for place in reversed(range(len(scene.pieces))):
        operations = scene.pieces[place].operations
        made = {variable for operation in operations for variable in writes(operation)}
        if place in chosen or (made & needed and not scene.pieces[place].call):
            chosen.add(place)
            needed = (needed | {variable for operation in operations for variable in reads(operation)}) - made
        elif made & needed:
            return []
    return sorted(chosen)


def write_reproducer(results: Results, finding: Finding, folder: Path) -> Reproducer:
    """If none shows the fault again, as with one that comes and goes, the first that builds is written."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CannotJudge(f"{folder}: it already exists and is not an empty folder")
    if not shutil.which("make"):
        raise CannotJudge("make is needed to try a reproducer out, and is not installed")
    chosen: tuple[Write, Reproducer] | None = None
    for failure, write, shorten, said in _tried(results, finding):
        if said or not chosen:
            chosen = (shorten(said) if said and shorten else write, Reproducer(said, _exec_options(failure)))
        if said:
            break
    if chosen is None:
        raise CannotJudge(
            f"{finding.id}: it does not show again with the hook as it is now, so nothing was written"
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        chosen[0](folder)
    except OSError as error:
        raise CannotJudge(f"{error.filename or folder}: cannot write: {error.strerror}") from error
    return chosen[1]


def _tried(
    results: Results, finding: Finding
) -> Iterator[tuple[Failure, Write, Callable[[str], Write] | None, str]]:
    for failure in failures_of(results, finding, on_gpu=False):
        bench = _Bench(failure, _head(finding, failure))
        for write, shorten in bench.candidates():
            yield failure, write, shorten, bench.failing(write)
        session, cell, check = failure.session, failure.cell, failure.check
        run = session.runner(cell) if cell.case.kind == "calls" else None
        listed = run.listed if isinstance(run, ListedRun) else {}
        if listed and failure.jobs[1].failing and (source := listed_source(failure)):
            write = partial(_write_plain, bench.head + source)
            yield failure, write, None, bench.failing(write)
        elif whole := listed.get(check.step) or (
            check.route == "process" and next(iter(listed.values()), None)
        ):
            # A race may have been shrunk to one that shows only by luck.
            for program in (smallest(session, cell, whole.program, check.finding), whole.program):
                with one_off(cell, program) as own:
                    checks = session.run(own).checks
                    alike = (c for c in checks if c.detail and c.detail.cause == failure.detail.cause)
                    small = replace(failure, cell=own, check=next(alike, check)._replace(step="play"))
                    bench = _Bench(small, _head(finding, small))
                    if source := listed_source(small):
                        write = partial(_write_plain, bench.head + source)
                        yield small, write, None, bench.failing(write)
