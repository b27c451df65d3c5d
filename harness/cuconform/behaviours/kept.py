"""The file in which a GPU's answers are kept with their programs, and holding the stand-in to it."""

import json
import lzma
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.behaviours.answers import Answer
from cuconform.behaviours.ask import UNFINISHED, Answers
from cuconform.errors import CannotJudge
from cuconform.files import write_atomically
from cuconform.program.model import Program
from cuconform.program.text import parse

FORMAT = 1
MOST_BYTES = 256 << 20


@dataclass(frozen=True)
class Kept:
    device: str
    driver: str
    programs: list[Program]
    answers: list[Answers]

    def save(self, path: Path) -> None:
        head = {"format": FORMAT, "device": self.device, "driver": self.driver}
        rows = (
            [Path(program.source).stem, program.title, program.tag, program.text, answers]
            for program, answers in zip(self.programs, self.answers, strict=True)
        )
        write_atomically(
            path, lzma.compress("".join(f"{json.dumps(row)}\n" for row in (head, *rows)).encode())
        )


def load_answers(path: Path) -> Kept:
    number, programs, answers = 1, [], []
    try:
        with lzma.open(path) as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise CannotJudge(f"{path}: it unpacks to more than {MOST_BYTES >> 20} MiB")
        first, *rows = data.splitlines()
        if (head := json.loads(first))["format"] != FORMAT:
            raise CannotJudge(
                f"{path}: answers in format {head['format']!r}; this release reads format {FORMAT}"
            )
        for row in rows:
            number += 1
            source, title, tag, text, given = json.loads(row)
            programs.append(parse(str(text), str(title), str(tag), str(source)))
            answers.append(
                {int(line): Answer(int(code), dict(outputs)) for line, (code, outputs) in given.items()}
            )
        return Kept(head["device"], head["driver"], programs, answers)
    except OSError as error:
        raise CannotJudge(f"{path}: cannot read: {error.strerror}") from error
    except (lzma.LZMAError, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CannotJudge(
            f"{path}: line {number}: not a file of answers, or a damaged one: {error}"
        ) from error


class Compared(NamedTuple):
    """One call. An answer is None where the call was skipped."""

    program: Program
    line: int
    gpu: Answer | None
    standin: Answer | None

    @property
    def agrees(self) -> bool:
        return self.gpu is not None and self.standin is not None and self.gpu.agrees(self.standin)

    @property
    def call(self) -> str:
        return "its end" if self.line == UNFINISHED else self.program.text.splitlines()[self.line - 1].strip()

    def __str__(self) -> str:
        """Outputs that agree are left out."""
        both = (self.gpu, self.standin)
        same = self.gpu.outputs.items() & self.standin.outputs.items() if self.gpu and self.standin else set()
        gpu, standin = (
            a and a._replace(outputs=dict(i for i in a.outputs.items() if i not in same)) for a in both
        )
        return f"{self.line}: {self.call}\n      GPU {gpu or 'skipped'}; stand-in {standin or 'skipped'}"


def _without_sizes(compared: Compared) -> Compared:
    """The outputs that a memory limit changes are also those that another card's size does."""
    entry = catalogue().entries.get(compared.call.partition("(")[0])
    sizes = entry.meaning.limited if entry else ()
    gpu, standin = (
        answer
        and answer._replace(outputs={path: v for path, v in answer.outputs.items() if path not in sizes})
        for answer in (compared.gpu, compared.standin)
    )
    return compared._replace(gpu=gpu, standin=standin)


def compare(kept: Kept, standin: Sequence[Answers]) -> Iterator[Compared]:
    """Every call of the driver or NVML that either side made, and each read of host memory."""
    is_same_card = kept.device == recorded_device().name
    for program, theirs, ours in zip(kept.programs, kept.answers, standin, strict=True):
        for line in sorted(theirs.keys() | ours.keys()):
            compared = Compared(program, line, theirs.get(line), ours.get(line))
            if not compared.call.startswith(
                ("host(", "poke(", "sleep(", "close(", "kill(", "quit(", "join(")
            ):
                yield compared if is_same_card else _without_sizes(compared)
