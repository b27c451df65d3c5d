"""The hook's code that did not run: in words, and as an LCOV file."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cuconform.errors import CannotJudge
from cuconform.render.extent import share_in_words
from cuconform.render.subject import Subject
from cuconform.render.text import one_line
from cuconform.results.coverage import SourceLine, lines_of, totals_of
from cuconform.results.model import Results


class Unrun(NamedTuple):
    """`lines` are ranges, such as 12-15. `is_entered` says that some of the function ran."""

    function: str
    file: str
    lines: str
    is_entered: bool


def _by_function(lines: dict[SourceLine, bool]) -> dict[tuple[str, str], dict[int, bool]]:
    functions: dict[tuple[str, str], dict[int, bool]] = defaultdict(dict)
    for place, has_run in sorted(lines.items()):
        functions[place.file, place.function][place.line] = has_run
    return functions


def _ranges(lines: dict[int, bool]) -> Iterator[str]:
    for has_run, group in groupby(filter(None, lines), lines.__getitem__):
        first, *rest = group
        yield from [f"{first}-{rest[-1]}" if rest else str(first)] * (not has_run)


def unrun_in(results: Results) -> list[Unrun]:
    """Without what the system's headers have put into the hook."""
    return [
        Unrun(function, Path(file).name, ", ".join(_ranges(lines)), any(lines.values()))
        for (file, function), lines in _by_function(lines_of(results)).items()
        if not all(lines.values()) and not file.startswith(("/usr/include/", "/usr/lib/gcc/"))
    ]


def unrun_if_known(results: Results) -> list[Unrun]:
    """A report may be made where the hook is not."""
    try:
        return unrun_in(results)
    except CannotJudge:
        return []


def explain_coverage(results: Results) -> str:
    unrun, totals = unrun_in(results), totals_of(results)
    lines = [f"{share_in_words(results)}: {totals['run']:,} of {totals['blocks']:,} basic blocks"]
    for is_entered, title in (
        (False, "Functions that never ran"),
        (True, "Lines that never ran in other functions"),
    ):
        rows = [
            one_line(f"  {each.function}" + f"  {each.file}:{each.lines}" * bool(each.lines))
            for each in unrun
            if each.is_entered == is_entered
        ]
        lines += ["", f"{title}:", *rows] * bool(rows)
    return "\n".join(lines)


def render_lcov(subject: Subject) -> str:
    """A count is 1 or 0, since only a block's first run is seen."""
    files: dict[str, list[str]] = defaultdict(list)
    lines = {place: has_run for place, has_run in lines_of(subject.results).items() if place.line}
    for (file, function), own in _by_function(lines).items():
        name = one_line(function).replace(",", ";")
        files[file] += [f"FN:{min(own)},{name}", f"FNDA:{any(own.values()):d},{name}"]
    for (file, line), places in groupby(sorted(lines), lambda place: place[:2]):
        files[file].append(f"DA:{line},{any(map(lines.__getitem__, places)):d}")
    return "".join(
        "\n".join((f"SF:{one_line(file)}", *rows, "end_of_record\n")) for file, rows in files.items()
    )
