"""Commands to copy: one line that a shell reads back as the same arguments, whatever bytes they hold."""

import shlex
from collections.abc import Iterable

from cuconform.results.model import CellResult, Finding, Run


def _escaped(character: str) -> str:
    if character.isprintable():
        return f"\\{character}" if character in "\\'" else character
    is_raw_byte = "\udc80" <= character <= "\udcff"
    data = character.encode("utf-8", "surrogateescape" if is_raw_byte else "surrogatepass")
    return "".join(f"\\{byte:03o}" for byte in data)


def shell_line(arguments: Iterable[str]) -> str:
    return " ".join(
        shlex.quote(word) if word.isprintable() else f"$'{''.join(map(_escaped, word))}'"
        for word in arguments
    )


def finding_command(finding: Finding) -> str:
    return shell_line(shlex.split(finding.reproduce))


def cell_command(run: Run, cell: CellResult) -> str:
    return shell_line(["cuconform", "run", *run.hook_arguments, *cell.selection])
