"""Putting programs to a driver or to the stand-in, with no hook."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from cuconform.behaviours.answers import Answer, Reader
from cuconform.behaviours.lower import Lowered, Played
from cuconform.behaviours.text import Program
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.execute.process import Job, witnessed
from cuconform.layouts.trace import MarkKind, Option
from cuconform.scripts.encode import encode
from cuconform.trace.file import read_records
from cuconform.trace.format import Mark

Answers = dict[int, Answer]  # by line; a call that was skipped has none
UNFINISHED = 0  # the line at which a program that crashed or hung has a further answer
_TOGETHER = 100  # programs in one process
_STALL = 6


def _batches(programs: Sequence[Program]) -> Iterator[list[int]]:
    shared = [number for number, program in enumerate(programs) if not program.is_alone]
    yield from (shared[start : start + _TOGETHER] for start in range(0, len(shared), _TOGETHER))
    yield from ([number] for number, program in enumerate(programs) if program.is_alone)


def _answers(calls: dict[int, Played], marks: list[Mark]) -> Answers:
    reader, answers = Reader(), Answers()
    for mark in marks:
        call, shown = calls[mark.value >> 32], [bytes.fromhex(part) for part in mark.text.split(" ")]
        answers[call.line] = reader.read(call, mark.value & 0xFFFFFFFF, shown)
    answers.pop(UNFINISHED, None)
    return answers


def _play(script: Path, lowered: Lowered, batch: list[int]) -> Iterator[tuple[int, Answers]]:
    """After a program that does not finish, the rest go on in a new process."""
    while batch:
        command = [str(shim().folder / "player"), str(script), "0", *(str(number + 1) for number in batch)]
        marks: list[list[Mark]] = [[]]
        with witnessed(Job(command, lowered.driver, options=Option.SHALLOW, stall=_STALL)) as finished:
            for record in read_records(finished.trace, lowered.driver.names, called_only=True):
                if isinstance(record, Mark) and record.kind == MarkKind.VALUE:
                    marks[-1].append(record)
                elif isinstance(record, Mark) and record.kind in (MarkKind.STEP, MarkKind.END):
                    marks.append([])
        begun = marks[1:] or [[]]
        for number, own in zip(batch, begun, strict=False):
            answers = _answers(lowered.calls[number], own)
            if own is begun[-1]:
                answers[UNFINISHED] = Answer(finished.ending.code, {"ending": finished.ending.kind})
            yield number, answers
        batch = batch[len(begun) :]


def ask(
    programs: Sequence[Program], driver: Driver, advance: Callable[[], object] = lambda: None
) -> list[Answers]:
    """On a GPU one process runs at a time, since free memory is the whole card's. Each has a node of its own here."""
    found: dict[int, Answers] = {}
    lowered = Lowered(programs, driver)
    with (
        tempfile.TemporaryDirectory(prefix="cuconform-") as folder,
        ThreadPoolExecutor(1 if driver.is_live else 3) as pool,
    ):
        script = Path(folder) / "script"
        script.write_bytes(encode(lowered.script, driver.names))
        played = pool.map(lambda batch: list(_play(script, lowered, batch)), _batches(programs))
        for number, answers in chain.from_iterable(played):
            found[number] = answers
            advance()
    return [found[number] for number in range(len(programs))]
