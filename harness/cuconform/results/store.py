"""A run's folder: `run.json` first, then a line of `cells.jsonl` for each cell, and `results.json` last."""

import gc
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cuconform.cache.entries import digest
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.results.coverage import totals_of
from cuconform.results.model import (
    CellResult,
    Check,
    Detail,
    Finding,
    Measure,
    Results,
    Run,
    Verdict,
)
from cuconform.results.records import Malformed, read, unexpected

FORMAT = 1
RUNS = Path("cuconform-runs")
RUN_FILE, CELLS_FILE, RESULTS_FILE = "run.json", "cells.jsonl", "results.json"
MOST_BYTES = 512 << 20
_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def dump_cell(cell: CellResult) -> str:
    """Checks are rows of step, subject, route, verdict, and the place of a detail in `details`."""
    details: dict[Detail, int] = {}
    rows = [
        (*check[:4], details.setdefault(check.detail, len(details))) if check.detail else check[:4]
        for check in cell.checks
    ]
    brief = [{key: value for key, value in detail._asdict().items() if value} for detail in details]
    return _json({**vars(cell), "checks": rows, "details": brief})


def parse_cell(raw: dict[str, Any]) -> CellResult:
    fields = {**read(dict, raw)}
    details = read(list[Detail], fields.pop("details", None), "details")
    rows = read(list, fields.pop("checks", None), "checks")
    cell = read(CellResult, fields)
    by_place, add = dict(enumerate(details)), cell.checks.append
    try:  # rows are most of a file, so they are not left to `read`
        for row in rows:
            if len(row) == 4:
                (step, subject, route, verdict), detail = row, None
            else:
                step, subject, route, verdict, place = row
                detail = by_place[place]
            if not (type(row) is list and type(step) is type(subject) is type(route) is str):
                raise TypeError
            add(tuple.__new__(Check, (step, subject, route, _VERDICTS[verdict], detail)))
    except (TypeError, ValueError, KeyError):
        problem = f"{_json(row)[:80]} is not a step, subject, route, verdict and detail"
        raise Malformed(problem, "checks", len(cell.checks)) from None
    return cell


def _parse_run(raw: object, *place: str) -> Run:
    run = read(Run, raw, *place)
    if run.shard and not (len(run.shard) == 2 and 1 <= run.shard[0] <= run.shard[1]):
        raise Malformed("expected [I, N] with I from 1 to N", *place, "shard")
    return run


def _parse_cells(raw: object) -> list[CellResult]:
    cells: dict[tuple[str, str], CellResult] = {}
    for index, item in enumerate(read(list, raw, "cells")):
        try:
            cell = parse_cell(item)
        except Malformed as error:
            raise error.within("cells", index) from None
        if cells.setdefault(cell.key, cell) is not cell:
            raise Malformed(f"{cell.id} is given twice", "cells", index)
    return list(cells.values())


def _check_findings(results: Results) -> None:
    """Readers follow a finding to its checks, and take the exit status from the findings alone."""
    keys = {cell.key for cell in results.cells}
    for index, finding in enumerate(results.findings):
        if not finding.severity:
            raise unexpected("'error' or 'warning'", finding.severity, "findings", index, "severity")
        if not finding.examples or any(example[:2] not in keys for example in finding.examples):
            raise Malformed("expected checks in cells of this run", "findings", index, "examples")
        try:
            shlex.split(finding.reproduce)
        except ValueError:
            raise unexpected("a command", finding.reproduce, "findings", index, "reproduce") from None
    reported = {(finding.kind, finding.severity) for finding in results.findings}
    reported |= {(kind, "warning") for kind, _ in reported}  # an error takes in the warnings of its cause
    for cell in results.cells:
        for check in cell.checks:
            if (
                check.detail
                and check.detail.severity
                and (check.verdict, check.detail.severity) not in reported
            ):
                raise Malformed(f"none stands for the {check.verdict} check in {cell.id}", "findings")


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    """Gives a file's bytes, and turns whatever goes wrong in making sense of them into a message."""
    was_collecting = gc.isenabled()
    gc.disable()  # many small objects and no garbage: collecting meanwhile would double the time
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotJudge(f"{path}: larger than the limit of {MOST_BYTES >> 20} MiB")
        if not path.is_file():
            raise CannotJudge(f"{path}: not a regular file")
        yield path.read_bytes()
    except OSError as error:
        raise CannotJudge(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise CannotJudge(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise CannotJudge(f"{path}: not valid JSON: {error}") from error
    except Malformed as error:
        raise CannotJudge(f"{path}: not cuconform results: {error}") from error
    finally:
        if was_collecting:
            gc.enable()


def _versioned(path: Path, data: bytes) -> dict[str, Any]:
    """The file's object, less its format."""
    raw: dict[str, Any] = read(dict, json.loads(data))
    if "format" not in raw:
        raise Malformed("'format' is missing")
    if (found := read(int, raw.pop("format"), "format")) != FORMAT:
        age = "newer" if found > FORMAT else "older"
        raise CannotJudge(
            f"{path}: format {found} is {age} than this release of cuconform reads, which is {FORMAT}"
        )
    return raw


def make_runs_folder() -> Path:
    RUNS.mkdir(exist_ok=True)
    (RUNS / ".gitignore").write_text("*\n")
    return RUNS


def is_run(folder: Path) -> bool:
    try:
        return bool(load_run(folder))
    except CannotJudge:
        return False


def _by_age() -> list[Path]:
    """The runs of this working folder, the latest first."""
    runs = sorted(RUNS.glob(f"*/{RUN_FILE}"), key=lambda path: -path.stat().st_mtime_ns)
    return [path.parent.resolve() if path.parent.is_symlink() else path.parent for path in runs]


def latest_run() -> Path:
    if not (runs := _by_age()):
        raise CannotJudge(f"no run in {RUNS}/: start one with `cuconform run`, or name its folder")
    return runs[0]


def earlier_runs() -> Iterator[tuple[Path, Run]]:
    """The latest first."""
    return ((folder, load_run(folder)) for folder in _by_age() if is_run(folder))


def remember_as_latest(folder: Path) -> None:
    """Link a run that was written elsewhere, so that commands which are given no folder find it."""
    if RUNS.resolve() in folder.resolve().parents:
        return
    try:
        for link in make_runs_folder().glob("elsewhere*"):
            if link.is_symlink() and (not link.exists() or link.resolve() == folder.resolve()):
                link.unlink(missing_ok=True)
        (RUNS / f"elsewhere-{digest(str(folder.resolve()))}").symlink_to(folder.resolve())
    except OSError:
        return  # the current folder need not be writable


def save_run(folder: Path, run: Run) -> None:
    write_atomically(folder / RUN_FILE, json.dumps({"format": FORMAT, **asdict(run)}, indent=1))


def load_run(folder: Path) -> Run:
    with _reading(folder / RUN_FILE) as data:
        return _parse_run(_versioned(folder / RUN_FILE, data))


def append_cell(folder: Path, line: str) -> None:
    try:
        with (folder / CELLS_FILE).open("a") as file:
            file.write(f"\n{line}")  # so that a line cut short by a kill does not spoil the next
    except OSError as error:
        raise CannotJudge(f"{folder / CELLS_FILE}: cannot write: {error.strerror}") from error


class Journal:
    """The cells that have been written whole so far, each with its line."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._kept: dict[tuple[str, str], tuple[CellResult, str]] = {}
        if (folder / CELLS_FILE).exists():
            with _reading(folder / CELLS_FILE) as data:
                for number, line in enumerate(data.splitlines(), 1):
                    try:
                        self._keep(line.decode())
                    except json.JSONDecodeError:
                        continue  # cut short, so it counts as not yet run
                    except Malformed as error:
                        raise CannotJudge(
                            f"{folder / CELLS_FILE}:{number}: not a cell's result: {error}"
                        ) from error

    def _keep(self, line: str) -> None:
        cell = parse_cell(json.loads(line))
        self._kept[cell.key] = cell, line

    def add(self, line: str) -> None:
        append_cell(self.folder, line)
        self._keep(line)

    @property
    def cells(self) -> list[CellResult]:
        """In a fixed order."""
        return [self._kept[key][0] for key in sorted(self._kept)]

    @property
    def lines(self) -> list[str]:
        """Concluding a run may rewrite a cell's failures, and nothing else."""
        return [
            dump_cell(cell) if '"severity":' in line else line
            for _, (cell, line) in sorted(self._kept.items())
        ]


def load_cells(folder: Path) -> list[CellResult]:
    return Journal(folder).cells


def save_results(folder: Path, results: Results, lines: list[str] | None = None) -> None:
    """`lines` are its cells, where those have been dumped already."""
    counts = results.verdicts
    summary = {
        "checks": counts.total(),
        "verdicts": {v.value: counts[v] for v in Verdict if counts[v] or v == Verdict.PASS},
        "cells": len(results.cells),
        "status": results.status,
        "coverage": totals_of(results),
    }
    findings = [{**vars(f), "where": [where._asdict() for where in f.where]} for f in results.findings]
    head = {"format": FORMAT, "summary": summary, "findings": findings}
    cells = ",\n".join(lines or map(dump_cell, results.cells))
    rest = f',\n"run": {_json(asdict(results.run))},\n"bench": {_json(results.bench)},\n"cells": [\n{cells}\n]}}\n'
    write_atomically(folder / RESULTS_FILE, json.dumps(head, indent=1)[:-2] + rest)
    (folder / CELLS_FILE).unlink(missing_ok=True)


def _with_details_only(raw: object) -> object:
    """What is not as expected is left for `parse_cell` to refuse."""
    if not (isinstance(raw, dict) and isinstance(rows := raw.get("checks"), list)):
        return raw
    return raw | {"checks": [row for row in rows if type(row) is not list or len(row) != 4]}


def load_results(folder: Path, details_only: bool = False) -> Results:
    """A finished run, from its folder or from its `results.json`. With `details_only`, it lacks the checks that have
    no detail, which are nearly all and make no finding."""
    path = folder if folder.is_file() else folder / RESULTS_FILE
    with _reading(path) as data:
        raw = _versioned(path, data)
        if absent := [key for key in ("findings", "run", "bench", "cells") if key not in raw]:
            raise Malformed(f"{absent[0]!r} is missing")
        findings, bench = (
            read(list[Finding], raw["findings"], "findings"),
            read(list[Measure], raw["bench"], "bench"),
        )
        if details_only:
            cells = read(list, raw["cells"], "cells")
            raw["cells"] = [
                _with_details_only(c) for c in cells if not isinstance(c, dict) or c.get("details")
            ]
        results = Results(_parse_run(raw["run"], "run"), _parse_cells(raw["cells"]), findings, bench)
        _check_findings(results)
        return results
