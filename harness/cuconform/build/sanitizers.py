"""Hooks that are built with a sanitizer: the runtime that must be preloaded for them, and its reports."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cuconform.build.elf import Library
from cuconform.cache.system import compiler
from cuconform.errors import CannotJudge
from cuconform.layouts.processor import processor

RUNTIME = re.compile(r"/lib(clang_rt\.)?(?P<kind>a|t|ub)san[^/]*\.so[^/]*$")
_OF_CLANG = {"asan": "asan", "tsan": "tsan", "ubsan": "ubsan_standalone"}
_REPORT = re.compile(
    r"^.*(?:ERROR: AddressSanitizer|WARNING: ThreadSanitizer|runtime error): (?P<fault>.{1,200}?)"
    r"(?: on address| at pc|: memory| \(pid=|:? [(\[]?0x|$)(?s:.*?)(?=^Shadow bytes|\Z)",
    re.MULTILINE,
)
# One side of a race, with its innermost frame that is not the sanitizer's own.
_ACCESS = re.compile(
    r"^  (\w[\w ]*) of size \d+ at .*\n(?: +#\d+ .*\(lib\S*tsan.*\n)* +#\d+ .*?([^/ ]+:\d+)", re.MULTILINE
)


def report_in(output: str) -> str:
    return found[0] if (found := _REPORT.search(output)) else ""


def gist_of_report(output: str) -> str:
    """What is wrong, and for a race the lines of both sides."""
    if not (found := _REPORT.search(output)):
        return ""
    sides = " and ".join(f"a {access.lower()} at {line}" for access, line in _ACCESS.findall(found[0])[:2])
    return found["fault"] + f" between {sides}" * bool(sides)


def sanitizer_settings() -> dict[str, str]:
    """A report ends the process, so that the witness keeps its stack, and signals are left to the witness.

    The suite `world` finds leaks. The sanitizer would report the program's too, and its quarantine looks like one.
    Deadlocks and misuse of a mutex are left to the search, since the player and the stand-in hold locks too."""
    common = (
        "halt_on_error=1:abort_on_error=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0"
    )
    own = "verify_asan_link_order=0:detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=1:print_legend=0"
    of_threads = (
        "report_thread_leaks=0:report_mutex_bugs=0:detect_deadlocks=0:die_after_fork=0:atexit_sleep_ms=0"
    )
    return {
        "ASAN_OPTIONS": f"{common}:{own}",
        "TSAN_OPTIONS": f"{common}:{of_threads}:allocator_may_return_null=1",
        "UBSAN_OPTIONS": common,
    }


def runtimes_for(libraries: Sequence[Library], loaded: Sequence[Path]) -> list[str]:
    """They are preloaded first, as a user must preload them. gcc links a library to them, and clang does not."""
    kinds = {kind for library in libraries for kind in library.sanitizers}
    if linked := [str(path) for path in loaded if RUNTIME.search(str(path))]:
        return linked
    return [_of_clang(min(kinds))] if kinds else []  # the one for addresses has the other in it


@cache
def _of_clang(kind: str) -> str:
    stem = f"libclang_rt.{_OF_CLANG[kind]}"
    for command in filter(lambda words: shutil.which(words[0]), (compiler(), ["clang"])):
        for name in (f"{stem}.so", f"{stem}-{processor().name}.so"):
            printed = subprocess.run([*command, f"-print-file-name={name}"], capture_output=True).stdout
            if os.path.isfile(path := os.fsdecode(printed.strip())):
                return path
    raise CannotJudge(
        f"the hook was built with a sanitizer whose runtime, {stem}, was not found: set CC to the clang that built it"
    )
