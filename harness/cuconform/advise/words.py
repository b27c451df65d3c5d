"""`cuconform explain` for the other words that findings use, and for what a run saw of a function or of the hook's code."""

from pathlib import Path

from cuconform.advise.sections import joined, section
from cuconform.api.catalogue import catalogue
from cuconform.api.claims import expand_claims
from cuconform.api.meaning import CAPABILITIES
from cuconform.api.names import family_of, library_of
from cuconform.gate.wording import listed
from cuconform.inputs.cases import load_suites
from cuconform.judge.causes import CAUSES
from cuconform.judge.titles import title_for
from cuconform.render.coverage import explain_coverage
from cuconform.render.functions import Answer, answers_for, functions_of
from cuconform.render.text import one_line
from cuconform.results import store
from cuconform.results.model import Verdict


def _seen(answer: Answer) -> str:
    return f"Seen: {answer.seen.replace(': ', ', ')}{f' ({answer.finding})' * bool(answer.finding)}"


def seen_in_run(function: str, folder: Path | None) -> str:
    """Whether the hook saw this function's calls, in that run or else in the latest. Empty if there is no run."""
    place, family = folder or next((found for found, _ in store.earlier_runs()), None), family_of(function)
    if not (family in catalogue().families and place and (folder or (place / store.RESULTS_FILE).exists())):
        return ""
    results = store.load_results(place)
    if library_of(function) == "runtime":
        rows = (row for topic in functions_of(results).values() for own in topic for row in own)
        lines = [
            f"CUDA {', '.join(row.toolkits)}{f' ({row.modes[0]} stream)' * (len(row.modes) == 1)} "
            f"call {row.answer.expected}. {_seen(row.answer)}"
            for row in sorted(rows, key=lambda row: list(row.toolkits))
            if row.function == family
        ]
    else:
        lines = [
            answer.expected
            + f" (by {listed(routes, 3)})" * answer.finding.startswith(Verdict.BYPASSED)
            + f". {_seen(answer)}"
            for answer, routes in answers_for(family, results).items()
        ]
    lines = lines or ["The run does not show that. A whole run, with no -k or --suite, may."]
    return section(one_line(f"Did {results.run.hook} see it?"), map(one_line, dict.fromkeys(lines)))


def explain_run_coverage(folder: Path | None) -> str:
    return explain_coverage(store.load_results(folder or store.latest_run()))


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
            f"{word}: {title_for(known)}", section("Why it matters", [known.why]), section("Fix", [known.fix])
        )
    for case in load_suites():
        if cause in (case.finding, case.id):
            fix_of_case = section("Fix", [case.fix] if case.fix else [])
            return joined(
                f"{word}: {case.title or 'a requirement is not met'}",
                section("Requirement", [case.requirement]),
                fix_of_case,
            )
    return ""
