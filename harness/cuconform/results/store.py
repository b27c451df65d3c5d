"""A run's folder: `run.json` first, then a line of `cells.jsonl` for each cell, and `results.json` last."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.results.model import (
    CellResult,
    Check,
    Detail,
    Example,
    Fact,
    Finding,
    Measure,
    Results,
    Run,
    Verdict,
)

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
    details = [
        Detail(**{key: tuple(value) if isinstance(value, list) else value for key, value in item.items()})  # type: ignore[arg-type]
        for item in raw.pop("details")
    ]
    checks = [
        Check(row[0], row[1], row[2], _VERDICTS[row[3]], details[row[4]] if len(row) > 4 else None)
        for row in raw["checks"]
    ]
    return CellResult(**{**raw, "checks": checks, "facts": [Fact(*fact) for fact in raw["facts"]]})


def _finding(raw: dict[str, Any]) -> Finding:
    examples = [Example(*example) for example in raw["examples"]]
    return Finding(**{**raw, "kind": Verdict(raw["kind"]), "examples": examples})


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    """Gives a file's bytes, and turns whatever goes wrong in making sense of them into a message."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotJudge(f"{path}: larger than the limit of {MOST_BYTES >> 20} MiB")
        yield path.read_bytes()
    except OSError as error:
        raise CannotJudge(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise CannotJudge(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from error
    except KeyError as error:
        raise CannotJudge(f"{path}: not cuconform results: {error} is missing or unknown") from error
    except (TypeError, ValueError, IndexError, AttributeError, RecursionError) as error:
        raise CannotJudge(f"{path}: not cuconform results: {error}") from error


def _versioned(path: Path, data: bytes) -> dict[str, Any]:
    raw: dict[str, Any] = json.loads(data)
    if raw["format"] != FORMAT:
        raise CannotJudge(f"{path}: results format {raw['format']!r}; this release reads format {FORMAT}")
    return raw


def claim_folder(folder: Path | None) -> Path:
    """An empty folder for a new run. An earlier run's files make way; anyone else's are refused."""
    try:
        if folder is None:
            RUNS.mkdir(exist_ok=True)
            (RUNS / ".gitignore").write_text("*\n")
            folder = RUNS / datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        if folder.exists() and not folder.is_dir():
            raise CannotJudge(f"{folder}: is a file, not a folder for a run")
        if folder.is_dir() and any(folder.iterdir()) and not _is_run(folder):
            raise CannotJudge(f"{folder}: is neither empty nor a cuconform run, so it is left alone")
        folder.mkdir(parents=True, exist_ok=True)
        for name in (RESULTS_FILE, CELLS_FILE):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise CannotJudge(f"{folder or RUNS}: cannot write a run here: {error.strerror}") from error
    return folder


def _is_run(folder: Path) -> bool:
    try:
        return bool(load_run(folder))
    except CannotJudge:
        return False


def latest_run() -> Path:
    runs = sorted(RUNS.glob(f"*/{RUN_FILE}"), key=lambda path: path.stat().st_mtime_ns)
    if not runs:
        raise CannotJudge(f"no run in {RUNS}/: start one with `cuconform run`, or name its folder")
    return runs[-1].parent


def remember_as_latest(folder: Path) -> None:
    """Link a run that was written elsewhere, so that `report` with no folder finds it."""
    if RUNS.resolve() in folder.resolve().parents:
        return
    try:
        RUNS.mkdir(exist_ok=True)
        (RUNS / ".gitignore").write_text("*\n")
        (RUNS / "elsewhere").unlink(missing_ok=True)
        (RUNS / "elsewhere").symlink_to(folder.resolve())
    except OSError:
        return  # the current folder need not be writable


def save_run(folder: Path, run: Run) -> None:
    write_atomically(folder / RUN_FILE, json.dumps({"format": FORMAT, **asdict(run)}, indent=1))


def load_run(folder: Path) -> Run:
    with _reading(folder / RUN_FILE) as data:
        raw = _versioned(folder / RUN_FILE, data)
        del raw["format"]
        return Run(**raw)


def append_cell(folder: Path, line: str) -> None:
    try:
        with (folder / CELLS_FILE).open("a") as file:
            file.write(f"\n{line}")  # so that a line cut short by a kill does not spoil the next
    except OSError as error:
        raise CannotJudge(f"{folder / CELLS_FILE}: cannot write: {error.strerror}") from error


def load_cells(folder: Path) -> list[CellResult]:
    """The cells that have been written whole so far, in a fixed order."""
    cells = {}
    if (folder / CELLS_FILE).exists():
        with _reading(folder / CELLS_FILE) as data:
            for line in filter(None, data.splitlines()):
                try:
                    cell = parse_cell(json.loads(line))
                except json.JSONDecodeError:
                    continue  # cut short, so it counts as not yet run
                cells[cell.key] = cell
    return [cells[key] for key in sorted(cells)]


def save_results(folder: Path, results: Results) -> None:
    counts = results.verdicts
    summary = {
        "checks": counts.total(),
        "verdicts": {v.value: counts[v] for v in Verdict if counts[v] or v == Verdict.PASS},
        "cells": len(results.cells),
        "status": results.status,
    }
    head = {"format": FORMAT, "summary": summary, "findings": [vars(f) for f in results.findings]}
    cells = ",\n".join(map(dump_cell, results.cells))
    rest = f',\n"run": {_json(vars(results.run))},\n"bench": {_json(results.bench)},\n"cells": [\n{cells}\n]}}\n'
    write_atomically(folder / RESULTS_FILE, json.dumps(head, indent=1)[:-2] + rest)
    (folder / CELLS_FILE).unlink(missing_ok=True)


def load_results(folder: Path) -> Results:
    """A finished run, from its folder or from its `results.json`."""
    path = folder if folder.is_file() else folder / RESULTS_FILE
    with _reading(path) as data:
        raw = _versioned(path, data)
        cells, findings = map(parse_cell, raw["cells"]), map(_finding, raw["findings"])
        return Results(Run(**raw["run"]), list(cells), list(findings), [Measure(*m) for m in raw["bench"]])
