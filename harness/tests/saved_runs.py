"""Small made-up runs on disk, and the commands that read them."""

import contextlib
import io
import sys
from typing import NamedTuple
from unittest import mock

from cuconform.cli.main import main
from cuconform.judge.findings import conclude
from cuconform.results import store
from cuconform.results.folder import clear
from cuconform.results.model import CellResult, Check, Detail, Run, Scope, Verdict

HOSTILE = "</script><img src=x onerror=alert(1)>]]>&amp; `*x*` | [a](b) $(id) '\" \x1b[2J\x00\udcff\ufffe"


def passed(subject="cuMemAlloc_v2", route="lazy", step="malloc"):
    return Check(step, subject, route, Verdict.PASS)


def bypassed(subject="cuMemAlloc_v2", route="lazy", step="malloc", severity="error", **more):
    detail = Detail("not-exported", severity, "the hook's address", "the driver's own", (subject,), **more)
    return Check(step, subject, route, Verdict.BYPASSED, detail)


def misled():
    """A call that reaches another version, after the hook has made calls of its own."""
    start = ("cuInit(Flags=0) = 0", "  driver: cuInit(Flags=0) = 0")
    call, own = "cuMemAllocPitch(Height=16) = 0", "  driver: cuCtxGetDevice(device=*) = 0"
    detail = Detail(
        "wrong-version", "error", "it leads to cuMemAllocPitch", "it leads to cuMemAllocPitch_v2",
        entries=("cuMemAllocPitch",),
        judged_line=4,
        control=(*start, call, f"  driver: {call}"),
        hooked=(*start, own, call, own, "  driver: cuMemAllocPitch_v2(Height=16) = 0"),
    )  # fmt: skip
    return Check("legacy", "cuMemAllocPitch", "cuGetProcAddress", Verdict.WRONG_ENTRY, detail)


def cell(
    *checks, case="memory.pitch", driver="580", toolkit="", variant="linked", evidence="standin", **more
):
    name = f"{case}[{'-'.join(filter(None, (toolkit, variant, 'gpu' if evidence == 'gpu' else driver)))}]"
    return CellResult(
        name, case, case.partition(".")[0], f"What {case} requires.", "", toolkit, variant, driver,
        f"driver {driver}", evidence, ["--driver", driver, "-k", name], list(checks), **more,
    )  # fmt: skip


def results_of(*cells, bench=(), **fields):
    usual = {
        "version": "1.0", "started": "2030-01-01T00:00:00+00:00", "hook": "libhook.so", "hook_id": "abc",
        "hook_arguments": ["--hook", "libhook.so"], "planned": [c.id for c in cells],
        "cases": [c.case for c in cells], "scopes": [Scope()],
    }  # fmt: skip
    results = conclude(Run(**usual | fields), sorted(cells, key=lambda c: c.key))
    results.bench = list(bench)
    return results


def save(folder, *cells, finished=True, **fields):
    results = results_of(*cells, **fields)
    store.save_run(clear(folder), results.run)
    if finished:
        store.save_results(folder, results)
    else:
        for item in cells:
            store.append_cell(folder, store.dump_cell(item))
    return folder


class Ended(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments):
    """Run `cuconform` in this process. Its output is strict UTF-8, as a terminal's is."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch.object(sys, "argv", ["cuconform", *map(str, arguments)]),
        mock.patch("signal.signal"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            status = main()
        except SystemExit as ending:
            status = ending.code
    ended = Ended(status or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
    assert "Traceback" not in ended.err, ended.err
    return ended
