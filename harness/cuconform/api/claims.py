"""Turning stated claims, by capability or by family, into families."""

from collections.abc import Iterable
from difflib import get_close_matches

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import CAPABILITIES
from cuconform.api.names import family_of
from cuconform.errors import CannotJudge

ALL = "all"


def claim_problem(claim: str) -> str:
    """Why this is not something that a hook can claim; empty if it is."""
    families = catalogue().families
    if claim == ALL or claim in CAPABILITIES or family_of(claim) in families:
        return ""
    near = get_close_matches(claim, [ALL, *CAPABILITIES, *families], n=1)
    advice = f"did you mean {near[0]!r}?" if near else f"the capabilities are {', '.join(CAPABILITIES)}"
    return f"{claim!r} is neither a capability nor a family; {advice}"


def expand_claims(claims: Iterable[str], library: str = "driver") -> frozenset[str]:
    """A capability stands for its families in one library; an entry point stands for its family."""
    found: set[str] = set()
    for claim in claims:
        if problem := claim_problem(claim):
            raise CannotJudge(f"claims: {problem}")
        if claim == ALL or claim in CAPABILITIES:
            entries = catalogue().entries.values()
            found.update(e.family for e in entries if e.library == library and claim in (ALL, e.capability))
        else:
            found.add(family_of(claim))
    return frozenset(found)
