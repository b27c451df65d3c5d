"""The programs that have shown something new of a hook, kept as `.calls` files from one `fuzz` to the next."""

from collections.abc import Hashable, Iterable
from pathlib import Path

from cuconform.cache.entries import digest
from cuconform.files import write_atomically
from cuconform.program.generate.mutate import Candidate
from cuconform.program.lower import NO_LIMIT
from cuconform.program.text import read_programs

SORTS = ("limits", "sequences", "operations")
MOST_KEPT = 2000


def stored_in(folder: Path) -> list[Candidate]:
    """A program with a title of somebody's own is taken for a sequence, to which nothing is added."""
    programs = (
        program for path in sorted(folder.glob("*.calls")) for program in read_programs(path, NO_LIMIT)
    )
    return [
        Candidate(
            program.title if program.title in SORTS else "sequences",
            program.text.replace(program.situation.text, "").strip("\n"),
            program.situation,
        )
        for program in programs
    ]


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.folder, self.programs, self.seen = folder, list[Candidate](), set[Hashable]()

    def offer(self, candidate: Candidate, signals: Iterable[Hashable]) -> None:
        known = len(self.seen)
        self.seen.update(signals)
        if len(self.seen) > known and len(self.programs) < MOST_KEPT:
            self.programs.append(candidate)
            text = (
                "\n".join(filter(None, (f"== {candidate.sort}", candidate.situation.text, candidate.text)))
                + "\n"
            )
            if not (path := self.folder / f"{digest(text)}.calls").exists():
                write_atomically(path, text)
