"""Putting programs to a driver or to the stand-in, with no hook."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from cuconform.behaviours.answers import Answer, Reader
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.execute.node import Node
from cuconform.execute.process import Job, witnessed
from cuconform.layouts.trace import MarkKind, Option
from cuconform.program.lower import Lowered, Played, Target
from cuconform.program.model import Program
from cuconform.scratch import scratch_folder
from cuconform.scripts.encode import encode
from cuconform.trace.file import read_records
from cuconform.trace.format import Mark
from cuconform.trace.steps import Ending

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


def _marks_by_program(job: Job) -> tuple[list[list[Mark]], Ending]:
    """One list for each program that began, and an empty one more if the last of them finished."""
    marks: list[list[Mark]] = [[]]
    with witnessed(job) as finished:
        for record in read_records(finished.trace, job.driver.names, called_only=True):
            if isinstance(record, Mark) and record.kind == MarkKind.VALUE:
                marks[-1].append(record)
            elif isinstance(record, Mark) and record.kind in (MarkKind.STEP, MarkKind.END):
                marks.append([])
        return marks[1:] or [[]], finished.ending


def _play(programs: Sequence[Program], driver: Driver, node: Node | None) -> list[Answers]:
    """After a program that does not finish, the rest go on in a new process."""
    lowered, found = Lowered(programs, Target(driver)), list[Answers]()
    with scratch_folder() as folder:
        (folder / "script").write_bytes(encode(lowered.script, driver.names))
        while left := lowered.calls[len(found) :]:
            blocks = (str(block) for block in range(len(found) + 1, len(programs) + 1))
            command = [str(shim().folder / "player"), str(folder / "script"), "--afresh", "0", *blocks]
            begun, ending = _marks_by_program(
                Job(command, driver, options=Option.SHALLOW, stall=_STALL, node=node)
            )
            found += map(_answers, left, begun)
            if len(begun) <= len(left):
                found[-1][UNFINISHED] = Answer(ending.code, {"ending": ending.kind})
    return found


def ask(
    programs: Sequence[Program],
    driver: Driver,
    node: Node | None = None,
    advance: Callable[[], object] = lambda: None,
) -> list[Answers]:
    """On a GPU one process runs at a time, since free memory is the whole card's. Each has a node of its own here."""
    found: dict[int, Answers] = {}
    batches = list(_batches(programs))
    with ThreadPoolExecutor(1 if driver.is_live else 2) as pool:
        played = pool.map(lambda batch: _play([programs[number] for number in batch], driver, node), batches)
        for number, answers in zip(chain(*batches), chain.from_iterable(played), strict=True):
            found[number] = answers
            advance()
    return [found[number] for number in range(len(programs))]
