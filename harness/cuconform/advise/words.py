"""`cuconform explain` for the other words that findings use: capabilities, and findings' ids."""

from cuconform.advise.sections import joined, section
from cuconform.api.claims import expand_claims
from cuconform.api.meaning import CAPABILITIES
from cuconform.inputs.cases import load_suites
from cuconform.judge.causes import CAUSES
from cuconform.results.model import Verdict


def explain_word(word: str) -> str:
    """Empty if it is neither."""
    if word in CAPABILITIES:
        families = (
            (library, sorted(expand_claims([word], library))) for library in ("driver", "runtime", "nvml")
        )
        lists = (
            section(f"Families of the {name} API", [", ".join(found)]) for name, found in families if found
        )
        return joined(f"{word}: a capability, which a hook can claim", *lists)
    kind, _, cause = word.partition(".")
    if kind not in list(Verdict):
        return ""
    if known := CAUSES.get(cause.partition(".")[0]):  # a site may follow
        return joined(
            f"{word}: {known.title}", section("Why it matters", [known.why]), section("Fix", [known.fix])
        )
    for case in load_suites():
        if case.id == cause:
            fix_of_case = section("Fix", [case.fix] if case.fix else [])
            return joined(
                f"{word}: a requirement is not met", section("Requirement", [case.requirement]), fix_of_case
            )
    return ""
