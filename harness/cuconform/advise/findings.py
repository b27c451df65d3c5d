"""`cuconform explain` for a run's findings."""

import re
from itertools import islice
from pathlib import Path

from cuconform.advise.sections import joined, section
from cuconform.api.meaning import CAPABILITIES
from cuconform.gate.naming import finding_in, matching_ids
from cuconform.gate.wording import title_of
from cuconform.render.finding import AGAIN, TIMELINE, brief, everything
from cuconform.render.text import one_line
from cuconform.results import store
from cuconform.results.model import Verdict


def is_of_the_api(name: str) -> bool:
    """Such a name may also be part of a finding's id, and is not meant so."""
    return name in CAPABILITIES or bool(re.fullmatch(r"(cu|cuda|nvml)[A-Z]\w*", name))


def explain_finding(name: str, folder: Path | None) -> str:
    """From that run, or else from the latest if it has this finding. Empty if it has not."""
    is_an_id = name.partition(".")[0] in list(Verdict)
    for place in [folder] if folder else [found for found, _ in islice(store.earlier_runs(), 1)]:
        if folder or (place / store.RESULTS_FILE).exists():
            results = store.load_results(place)
            if (folder and is_an_id) or matching_ids(name, (finding.id for finding in results.findings)):
                finding = finding_in(results, name, place)
                parts = everything(finding, results, str(place))
                sections = (
                    section(one_line(head), map(one_line, lines), head not in (TIMELINE, AGAIN))
                    for head, lines in parts
                )
                return joined(
                    one_line(f"{finding.id}, in {results.run.hook}: {title_of(finding)}"), *sections
                )
    return ""


def list_findings(folder: Path | None) -> str:
    results = store.load_results(folder or store.latest_run())
    lines = (f"{f.severity}: {f.id}: {title_of(f)}; {brief(f)}" for f in results.findings)
    return "\n".join(map(one_line, lines)) or one_line(f"{results.run.hook}: no findings")
