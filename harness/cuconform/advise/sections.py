"""The layout of an explanation: headings, each with indented and wrapped lines."""

import textwrap
from collections.abc import Iterable

WIDTH = 110


def section(heading: str, lines: Iterable[str], wraps: bool = True) -> str:
    """Empty if there are no lines. A line keeps its own indentation."""
    wrapped = [
        textwrap.fill(
            line,
            WIDTH,
            initial_indent="  ",
            subsequent_indent=" " * 8,
            break_on_hyphens=False,
            break_long_words=False,
        )
        if wraps
        else f"  {line}"
        for line in lines
    ]
    return "\n".join([heading, *wrapped]) if wrapped else ""


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
