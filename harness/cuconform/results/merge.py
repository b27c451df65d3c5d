"""Joining shards, or the runs of different machines, into one matrix."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cuconform.errors import CannotJudge
from cuconform.results.model import CellResult, Check, Measure, Results, Run

Part = tuple[Path, Results]


class Joined(NamedTuple):
    """All of a run but its findings, which are to be concluded afresh."""

    run: Run
    cells: list[CellResult]
    bench: list[Measure]


def join(parts: Sequence[Part]) -> Joined:
    _check_alike(parts)
    _check_shards([part for part in parts if part[1].run.shard])
    runs = [results.run for _, results in parts]
    scopes = [scope for run in runs for scope in run.scopes]
    run = replace(
        runs[0],
        started=min(run.started for run in runs),
        planned=list(dict.fromkeys(cell for run in runs for cell in run.planned)),
        shard=[],
        scopes=[scope for number, scope in enumerate(scopes) if scope not in scopes[:number]],
        plan_id="",
        stamps=list(dict.fromkeys(stamp for run in runs for stamp in run.stamps)),
    )
    bench = {measure[:2]: measure for _, results in parts for measure in results.bench}
    return Joined(run, _cells(parts), list(bench.values()))


def _check_alike(parts: Sequence[Part]) -> None:
    first, model = parts[0][0], parts[0][1].run
    for folder, results in parts:
        run = results.run
        if results.interrupted or results.missing:
            raise CannotJudge(f"{folder}: the run is unfinished; `cuconform run --resume` finishes it")
        if run.hook_id != model.hook_id:
            raise CannotJudge(
                f"{folder} ({run.hook}) and {first} ({model.hook}) tested different hooks: "
                "the libraries, manifests or claims differ. `cuconform report` compares such runs"
            )
        if run.version != model.version:
            raise CannotJudge(f"{folder} is from release {run.version}, and {first} from {model.version}")
        if run.finding != model.finding:
            narrowed, finding = (folder, run.finding) if run.finding else (first, model.finding)
            raise CannotJudge(f"{narrowed}: it has only the checks of {finding}, so it cannot be joined")


def _check_shards(shards: Sequence[Part]) -> None:
    if not shards:
        return
    first, count = shards[0][0], shards[0][1].run.shard[1]
    given: dict[int, Path] = {}
    planned: dict[str, Path] = {}
    for folder, results in shards:
        index, of = results.run.shard
        if of != count:
            raise CannotJudge(f"{folder} is one of {of} shards, and {first} one of {count}")
        if index in given:
            raise CannotJudge(f"shard {index}/{count} is given twice: {given[index]} and {folder}")
        if results.run.plan_id != shards[0][1].run.plan_id:
            raise CannotJudge(
                f"{folder} and {first} are shards of different selections: "
                "give each shard the same options, and a GPU to all or to none"
            )
        given[index] = folder
        for cell in results.run.planned:
            if planned.setdefault(cell, folder) != folder:
                raise CannotJudge(
                    f"{planned[cell]} and {folder} both have {cell}: they are shards of different selections"
                )
    if len(given) < count:
        absent = next(index for index in range(1, count + 1) if index not in given)
        raise CannotJudge(f"shard {absent}/{count} is missing: {len(given)} of {count} are given")
    sizes = [len(results.run.planned) for _, results in shards]
    if max(sizes) - min(sizes) > 1:  # cells are dealt out in turn
        raise CannotJudge(
            f"the shards have {min(sizes)} to {max(sizes)} cells: they are of different selections"
        )


def _cells(parts: Sequence[Part]) -> list[CellResult]:
    """Two machines may both have run a cell. If they disagree, neither result can stand for it."""
    cells: dict[tuple[str, str], tuple[Path, CellResult]] = {}
    for folder, results in parts:
        for cell in results.cells:
            other, kept = cells.setdefault(cell.key, (folder, cell))
            if kept is not cell and (
                differing := {c[:4] for c in kept.checks} ^ {c[:4] for c in cell.checks}
            ):
                check = Check(*min(differing)).id or "the whole cell"
                raise CannotJudge(
                    f"{other} and {folder} disagree on {cell.id} (driver {cell.driver}): {check}"
                )
    return [cells[key][1] for key in sorted(cells)]
