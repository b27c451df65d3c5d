"""`cuconform debug`: a failure's process under gdb."""

import shutil
from dataclasses import replace

from cuconform.errors import CannotJudge
from cuconform.execute.process import witnessed
from cuconform.reproduce.failure import failures_of
from cuconform.results.model import Finding, Results, Verdict

_SETTINGS = ("set breakpoint pending on", "set print thread-events off", "handle SIGURG nostop noprint")


def debug(results: Results, finding: Finding, commands: list[str]) -> None:
    """It stops at a crash by itself, and else in the hook's function. `commands` are for gdb, once it has stopped."""
    if not (gdb := shutil.which("gdb")):
        raise CannotJudge("gdb is not installed")
    failure = next(failures_of(results, finding, on_gpu=True))
    where, is_crash = failure.detail.where or finding.where, finding.kind == Verdict.CRASHED
    functions = (
        [where[0].function] if where and "+0x" not in where[0].function else list(failure.detail.entries[:1])
    )
    stops = ["exit"] if is_crash else [name.partition("(")[0] for name in functions]
    settings = [*_SETTINGS, *(f"break {name}" for name in stops if name.replace("::", "_").isidentifier())]
    if failure.check.step and failure.cell.case.setting == "group":
        settings += ["set detach-on-fork off", "set schedule-multiple on"]
    debugger = [gdb, "-q", *(f"-ex={line}" for line in (*settings, "run", *commands))]
    with witnessed(replace(failure.jobs[1], terminal=True, debugger=debugger, clock=None)):
        pass
