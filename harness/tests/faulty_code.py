"""Whether a finding's `where` holds the function that a flawed hook has wrong."""

import re
from pathlib import Path

from elftools.elf.elffile import ELFFile

from cuconform.build import samples
from cuconform.files import SHIM

# These have their fault in a helper that makes no call of the driver's, or in no function at all.
UNLOCATED = {
    "child-unpaced", "counts-alone", "dead-still-count", "exit-clears-all", "export-missing", "never-paces", "nothing",
    "one-count", "pool-keeps", "starves",
}  # fmt: skip
_DEATH = re.compile(r"abort\(|\bexit\(|[*/] ?\w|->|\w\[")


def own_functions(name):
    source = SHIM / "flawed" / f"{name}.c"
    if not source.is_file():
        return set()
    with samples._object(source).open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        return {symbol.name for symbol in symbols if symbol["st_info"]["type"] == "STT_FUNC"}


def is_located(name, finding):
    """A function of the hook's own file counts. Where the fault is that a wrapper is passed by, so does that wrapper."""
    is_passed_by = finding.kind == "bypassed" and finding.harm != "escape"
    faulty = own_functions(name) | set(finding.entries if is_passed_by else ())
    return any(where.function in faulty or Path(where.file).stem == name for where in finding.where)


def has_its_line(finding):
    """The line of a crash reads through a pointer, divides, or ends the process."""
    first = finding.where[0]
    return bool(_DEATH.search(Path(first.file).read_text().splitlines()[first.line - 1]))
