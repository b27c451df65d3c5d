"""Counts and lists in a sentence."""

import os
from collections.abc import Iterable

from cuconform.results.model import Finding, Where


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


def place_in_words(where: Where, short: bool = False) -> str:
    file = os.path.basename(where.file) if short else where.file
    source = f"{file}:{where.line}" if where.line else file
    return f"{where.function} ({source})" if source else where.function
