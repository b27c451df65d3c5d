"""The report as one page that needs no other file and no network."""

import base64
import hashlib
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from cuconform.gate.wording import counted, listed, place_in_words, title_of
from cuconform.judge.harm import HARMS
from cuconform.judge.invariants.share import bounds_of
from cuconform.render import functions, glossary, tables
from cuconform.render.chart import chart_of, duration
from cuconform.render.command import finding_command, shell_line
from cuconform.render.coverage import unrun_if_known
from cuconform.render.extent import share_in_words, untested_of
from cuconform.render.finding import by_place, whom
from cuconform.render.pagedata import packed
from cuconform.render.promises import promises_of
from cuconform.render.quota import quota_of
from cuconform.render.shares import lines_of
from cuconform.render.subject import (
    EVIDENCE_NAMES,
    State,
    Subject,
    cells_that_ran,
    conclusion_of,
    grounds_of,
    natural,
    state_of,
)
from cuconform.render.text import printable
from cuconform.results.model import Check, Results

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("dom.js", "panel.js", "map.js", "filter.js", "address.js", "main.js")


def _text(value: object) -> object:
    return value if isinstance(value, Markup) else printable(str(value))


def _code(text: str) -> Markup:
    """What stands between backticks is shown as code."""
    parts = re.split("`([^`]+)`", printable(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts)
    )


def _link(**parts: str) -> str:
    return "#" + urlencode({key: printable(value) for key, value in parts.items()})


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _first_checks(results: Results) -> dict[str, Check]:
    """By finding id, the check of its first example."""
    cells = {cell.key: cell for cell in results.cells}
    firsts = ((finding.id, finding.examples[0]) for finding in results.findings if finding.examples)
    return {
        name: check
        for name, example in firsts
        for check in cells[example.cell, example.driver].checks
        if check.id == example.check and check.finding == name
    }


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        finalize=_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "code": _code,
        "differs": tables.differs,
        "counted": counted,
        "listed": listed,
        "duration": duration,
        "commas": "{:,}".format,
    }
    environment.filters |= {"title_of": title_of, "command": finding_command, "shell_line": shell_line}
    environment.filters |= {"in_order": partial(sorted, key=natural), "place": place_in_words, "whom": whom}
    environment.globals |= {"HARMS": HARMS, "TOPICS": functions.TOPICS, "glossary": glossary}
    environment.globals |= {
        "link": _link,
        "bounds_of": bounds_of,
        "State": State,
        "EVIDENCE_NAMES": EVIDENCE_NAMES,
    }
    return environment


def render_html(subject: Subject) -> str:
    with ThreadPoolExecutor(1) as pool:  # it mostly waits for addr2line
        unrun = pool.submit(unrun_if_known, subject.results)
        data = packed(subject.results)
    results, quota = subject.results, quota_of(subject.results)
    style = (_PAGE / "report.css").read_text("utf-8")
    script = "\n".join((_PAGE / name).read_text("utf-8") for name in _SCRIPTS)
    columns = tables.columns_of(results.cells)
    template = _environment().get_template("report.html.j2")
    return template.render(
        subject=subject,
        results=results,
        conclusion=conclusion_of(results),
        grounds=grounds_of(results),
        judged=cells_that_ran(results),
        states=Counter(state_of(check) for cell in results.cells for check in cell.checks),
        untested=untested_of(results),
        functions=functions.functions_of(results),
        programs=functions.programs_of(results),
        search_words=functions.search_words(results),
        first_checks=_first_checks(results),
        comparison=tables.compare(subject.runs) if len(subject.runs) > 1 else None,
        columns=columns,
        matrix=tables.matrix_of(results),
        quota=quota,
        promises=list(promises_of(results)),
        groups=by_place(subject.findings),
        shares=lines_of(results),
        unrun=unrun.result(),
        share_run=share_in_words(results),
        state_of=state_of,
        blind_spots=tables.blind_spots_of(results),
        chart=chart_of(results.bench),
        data=Markup(data),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
    )
