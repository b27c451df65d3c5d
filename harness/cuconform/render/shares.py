"""Each step's share of the device's time, as a line to draw."""

from typing import NamedTuple

from cuconform.results.model import CellResult, Check, Results


class Line(NamedTuple):
    """`points` are in a box of 100 by 100, with time across and the share upwards. `share` is over the second half."""

    cell: CellResult
    check: Check
    limit: float
    share: float
    seconds: str
    points: str


def lines_of(results: Results) -> list[Line]:
    lines = []
    for cell in results.cells:
        facts = [fact for fact in cell.facts if fact.kind == "share"]
        limit = next((fact.value / 10 for fact in facts if not fact.subject), 0)
        for check in cell.checks if facts else ():
            if samples := [fact for fact in facts if fact.subject and fact.subject == check.step]:
                shares = [min(max(fact.value, 0), 1000) / 10 for fact in samples]
                steps = (
                    ((n + end) * 100 / len(shares), 100 - share)
                    for n, share in enumerate(shares)
                    for end in (0, 1)
                )
                later = shares[len(shares) // 2 :]
                points = " ".join(f"{x:.1f},{y:.1f}" for x, y in steps)
                lines.append(Line(cell, check, limit, sum(later) / len(later), samples[-1].text, points))
    return lines
