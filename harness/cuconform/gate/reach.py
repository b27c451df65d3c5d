"""Which part of a baseline a run can speak for."""

from cuconform.api.names import family_of
from cuconform.gate.coverage import Place, Spot, place_of, spot_of
from cuconform.results.model import UNDECIDED, Results, Scope


def _suite(case: str) -> str:
    return case.partition(".")[0]


class Reach:
    """`families` are those that --entry narrowed the sweeps to, if it did."""

    def __init__(self, results: Results) -> None:
        self.run, self.cells = results.run, {place_of(cell): cell for cell in results.cells}
        self.families = {family_of(name) for scope in self.run.scopes for name in scope.entries}
        sweeps = (cell for cell in results.cells if self.families and cell.suite == "sweep")
        self._swept = {spot_of(cell, check) for cell in sweeps for check in cell.checks}
        self._drivers = {place.driver for place in self.cells}
        self._suites = {_suite(place.case) for place in self.cells}

    def is_unswept(self, spot: Spot) -> bool:
        """Whether --entry left this check out of its cell."""
        if not self.families or _suite(spot.case) != "sweep" or spot in self._swept:
            return False
        return family_of(spot.entry.partition(":")[0]) not in self.families

    def is_unjudged(self, place: Place) -> bool:
        """Whether the run has this cell, but decided nothing in it."""
        cell = self.cells.get(place)
        return bool(cell and all(check.verdict in UNDECIDED and not check.finding for check in cell.checks))

    def _has_all_of(self, scope: Scope, place: Place) -> bool:
        if scope.toolkits or scope.keyword or scope.entries:
            return False
        suites = {*scope.suites, *self._suites} if scope.suites else set(map(_suite, self.run.cases))
        return place.driver in self._drivers and _suite(place.case) in suites

    def would_have(self, place: Place) -> bool:
        """Whether the run had all of this cell's suite on its driver. If so, a cell that it lacks no longer exists."""
        # A GPU's cells also depend on the toolkits of its machine.
        is_partial = self.run.shard or (place.driver.startswith("gpu-") and place.variant[:1].isdigit())
        scopes = [] if is_partial else self.run.scopes
        return bool(scopes) and all(self._has_all_of(scope, place) for scope in scopes)
