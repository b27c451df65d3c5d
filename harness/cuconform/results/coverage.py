"""Which of the hook's code ran, from the facts of a run's cells."""

import re
from pathlib import Path
from typing import NamedTuple

from cuconform.build.code import code_of
from cuconform.errors import CannotJudge
from cuconform.results.model import Results
from cuconform.results.stamps import content_id


class Covered(NamedTuple):
    """Of one library."""

    blocks: int
    run: set[int]


class SourceLine(NamedTuple):
    """With no debug information there is only the function."""

    file: str
    line: int
    function: str


def covered_in(results: Results) -> dict[str, Covered]:
    """By the content of each library."""
    found: dict[str, Covered] = {}
    for fact in (fact for cell in results.cells for fact in cell.facts if fact.kind == "blocks"):
        numbers = map(int, re.findall(r"\d{1,9}", fact.text))
        found.setdefault(fact.subject, Covered(fact.value, set())).run.update(numbers)
    return found


def totals_of(results: Results) -> dict[str, int]:
    libraries = covered_in(results).values()
    return {"blocks": sum(each.blocks for each in libraries), "run": sum(len(each.run) for each in libraries)}


def lines_of(results: Results) -> dict[SourceLine, bool]:
    """Whether any of each line's code ran. The libraries must still be as they were."""
    from cuconform.trace.lines import sources_at  # slow to import

    paths, lines = {stamp.content: Path(stamp.path) for stamp in results.run.stamps}, dict[SourceLine, bool]()
    covered = covered_in(results)
    if not any(each.blocks for each in covered.values()):
        raise CannotJudge(
            f"this run has no count of the code of {results.run.hook}; a run on the stand-in makes one"
        )
    for content, (_, run) in covered.items():
        if content not in paths or content_id(paths[content]) != content:
            raise CannotJudge(f"{paths.get(content, results.run.hook)}: it is not here as it was in the run")
        blocks = code_of(paths[content]).blocks
        has_run = {at: number in run for number, block in enumerate(blocks) for at in block.instructions}
        for address, (function, file, line) in sources_at(paths[content], list(has_run)).items():
            place = SourceLine(file, line, function)
            lines[place] = lines.get(place, False) or has_run[address]
    return lines
