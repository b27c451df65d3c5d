"""Counts and lists in a sentence."""

from collections.abc import Iterable

from cuconform.results.model import Finding


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 4) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= most + 1:
        return ", ".join(distinct)
    return f"{', '.join(distinct[:most])} and {len(distinct) - most:,} more"


def title_of(finding: Finding) -> str:
    """The summary less its scope, which changes from run to run."""
    return finding.summary.rpartition(": ")[0] or finding.summary
