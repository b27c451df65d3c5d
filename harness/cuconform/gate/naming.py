"""Under which id a baseline knows a finding."""

from collections.abc import Container, Iterable

from cuconform.errors import CannotJudge
from cuconform.gate.renamed import former_ids
from cuconform.gate.wording import listed
from cuconform.inputs.yamlfile import suggest
from cuconform.judge.causes import CAUSES
from cuconform.judge.titles import INTENDED
from cuconform.results.model import Finding, Results

_OFFSET = "-in-at-"  # in the site of a hook that has no symbols


def _less_site(finding: str) -> str:
    kind, _, rest = finding.partition(".")
    cause = rest.partition(".")[0]
    return f"{kind}.{cause}" if cause in CAUSES else finding


def known_as(finding: str, known: Container[str], is_older: bool) -> str:
    """Its own; or else the id with no site, which stands for every site; or the id that it had beside a fault that
    is now fixed; or what an older release called it. An older id for this very site comes before the id with none."""
    closest, former = (former_ids(finding, of_site=True), former_ids(finding)) if is_older else ((), ())
    names = (finding, *closest, _less_site(finding), f"{finding}.{INTENDED}", *former)
    return next((name for name in names if name in known), finding)


def matching_ids(part: str, ids: Iterable[str]) -> list[str]:
    """The id itself, or else those that end with these words, or else those that have this text."""
    names = list(dict.fromkeys(ids))
    ways = (
        [n for n in names if n == part],
        [n for n in names if n.endswith(f".{part}")],
        [n for n in names if part in n],
    )
    return next(filter(None, ways), [])


def whole_id(part: str, ids: Iterable[str], source: object) -> str:
    names = list(ids)
    match matching_ids(part, names):
        case [name]:
            return name
        case []:
            raise CannotJudge(
                f"{source}: it has no finding {part!r}; {suggest(part, names) if names else 'it has none'}"
            )
        case several:
            raise CannotJudge(f"{source}: {part!r} is part of several findings' ids: {listed(several, 8)}")


def lasting_id(finding: str) -> str:
    """An offset changes with every build, so a baseline does not keep one."""
    return _less_site(finding) if _OFFSET in finding else finding


def in_wrappers(finding: str) -> str:
    """The id that a death gets once those in many wrappers have been made one finding."""
    return f"{finding.partition('-in-')[0]}-in-wrappers"


def is_known(finding: str, known: Container[str]) -> bool:
    """For a check by itself, before deaths in many wrappers have been made one finding."""
    return known_as(finding, known, is_older=True) in known or in_wrappers(finding) in known


def finding_in(results: Results, name: str, folder: object) -> Finding:
    findings = {finding.id: finding for finding in results.findings}
    return findings[whole_id(name, findings, folder)]
