"""Whether a finding's `where` starts with the function that a flawed hook has wrong."""

from pathlib import Path

from elftools.elf.elffile import ELFFile

from cuconform.build import samples
from cuconform.files import SHIM

# What these lack is their fault, so they have no faulty function.
WITHOUT_FUNCTION = {"export-missing", "nothing"}
# Most of these have it in a helper that makes no call of the driver's. One never loads.
UNLOCATED = {
    "child-unpaced", "counts-alone", "dead-still-count", "heap-leak", "mapped-uncounted", "never-paces",
    "offers-absent", "one-count", "pool-keeps", "private-import", "same-numbers", "starves",
}  # fmt: skip
_DYING_LINES = {
    **dict.fromkeys(("aborts-at-exit", "crash", "dies-at-start"), "abort();"),
    **dict.fromkeys(("host-location-crash", "no-context-crash"), "*accounts["),
    "needs-driver": "exit(1);",
    "null-output": "*available =",
    "state-file-unchecked": "fprintf(state",
}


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
    return any(where.function in faulty or Path(where.file).stem == name for where in finding.where[:1])


def assert_where(name, findings):
    assert any(is_located(name, each) for each in findings) == (name not in UNLOCATED | WITHOUT_FUNCTION)
    if findings[0].kind == "crashed" and name != "private-import":
        _, file, line = findings[0].where[0]
        assert _DYING_LINES[name] in Path(file).read_text().splitlines()[line - 1]
