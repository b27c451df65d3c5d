"""Under which id a baseline knows a finding."""

from collections.abc import Container

from cuconform.gate.renamed import former_ids
from cuconform.judge.causes import CAUSES

_OFFSET = "-in-at-"  # in the site of a hook that has no symbols


def _less_site(finding: str) -> str:
    kind, _, rest = finding.partition(".")
    cause = rest.partition(".")[0]
    return f"{kind}.{cause}" if cause in CAUSES else finding


def known_as(finding: str, known: Container[str], is_older: bool) -> str:
    """Its own; or else the id with no site, which stands for every site; or what an older release called it."""
    general = _less_site(finding)
    former = former_ids(finding) if is_older else ()
    return next((name for name in (finding, general, *former) if name in known), finding)


def lasting_id(finding: str) -> str:
    """An offset changes with every build, so a baseline does not keep one."""
    return _less_site(finding) if _OFFSET in finding else finding


def in_wrappers(finding: str) -> str:
    """The id that a death gets once those in many wrappers have been made one finding."""
    return f"{finding.partition('-in-')[0]}-in-wrappers"


def is_known(finding: str, known: Container[str]) -> bool:
    """For a check by itself, before deaths in many wrappers have been made one finding."""
    return known_as(finding, known, is_older=True) in known or in_wrappers(finding) in known
