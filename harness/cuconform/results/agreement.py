"""How far the stand-in can be trusted: its verdicts against a GPU's, check by check."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cuconform.results.model import FAILURES, UNDECIDED, CellResult, Results, Verdict

ALL, FAILING = "all suites", "failing checks"


@dataclass
class Tally:
    """Of the checks that the GPU decided: those that the stand-in decided too, and those that it could not."""

    decided: int = 0
    same: int = 0
    inconclusive: int = 0

    @property
    def is_enough(self) -> bool:
        return self.same >= 0.99 * self.decided and self.inconclusive <= 0.02 * (
            self.decided + self.inconclusive
        )


@dataclass
class Agreement:
    """`unmatched` counts the checks that only one side has, such as those after a call that failed on one."""

    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    disagreements: list[str] = field(default_factory=list)
    unmatched: int = 0
    hooks: int = 0


def _pairs(results: Results) -> Iterator[tuple[CellResult, CellResult]]:
    """Each live cell with the same cell on the profile of the same driver."""
    played = {(c.case, c.toolkit, c.variant, c.driver): c for c in results.cells if c.evidence != "gpu"}
    for live in results.cells:
        profile = live.driver.removeprefix("gpu-").partition(".")[0]
        if live.evidence == "gpu" and (
            standin := played.get((live.case, live.toolkit, live.variant, profile))
        ):
            yield live, standin


def measure_agreement(runs: Iterable[Results]) -> Agreement:
    agreement = Agreement()
    for results in runs:
        pairs = list(_pairs(results))
        agreement.hooks += bool(pairs)
        for live, played in pairs:
            real, modelled = ({check.id: check.verdict for check in cell.checks} for cell in (live, played))
            if Verdict.UNSUPPORTED not in (real.get(""), modelled.get("")):
                agreement.unmatched += len(real.keys() ^ modelled.keys())
            for name in real.keys() & modelled.keys():
                _count(
                    agreement,
                    live.suite,
                    real[name],
                    modelled[name],
                    f"{results.run.hook}: {live.id}: {name}",
                )
    agreement.disagreements.sort()
    return agreement


def _count(agreement: Agreement, suite: str, real: Verdict, modelled: Verdict, where: str) -> None:
    if real in UNDECIDED or modelled == Verdict.UNSUPPORTED:
        return
    for group in (suite, ALL, *([FAILING] if {real, modelled} & FAILURES else [])):
        tally = agreement.tallies[group]
        tally.inconclusive += modelled in UNDECIDED
        tally.decided += modelled not in UNDECIDED
        tally.same += real == modelled
    if real != modelled:
        agreement.disagreements.append(f"{where}: {real} on the GPU, {modelled} on the stand-in")
