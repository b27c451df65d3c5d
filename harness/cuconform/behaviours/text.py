"""Reading `.calls` files, whose language `suites/behaviours/README.md` describes."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cuconform.errors import CannotJudge
from cuconform.files import SUITES
from cuconform.layouts.script import Actor

FOLDER = SUITES / "behaviours"
MOST_BYTES = 4 << 20
_TITLE = re.compile(r"^== *(?:\[(alone|bare)\] *)?(.*?) *$", re.MULTILINE)


class Unplayable(Exception):
    """What is wrong with one line. Whoever catches it knows the place."""


class Line(NamedTuple):
    """`actor` is None for the program's own thread."""

    number: int
    call: ast.Call
    actor: Actor | None

    @property
    def function(self) -> str:
        return ast.unparse(self.call.func)


@dataclass(frozen=True)
class Program:
    """`source` is its area or file, and `start` the line of its title there."""

    source: str
    title: str
    tag: str
    text: str
    start: int = 0

    @property
    def name(self) -> str:
        return f"{Path(self.source).stem}: {self.title}"

    @property
    def is_alone(self) -> bool:
        return bool(self.tag) or "with process" in self.text

    def error(self, line: int, cause: object) -> CannotJudge:
        return CannotJudge(f"{self.source}:{self.start + line}: {cause}")

    def lines(self) -> list[Line]:
        try:
            return list(self._lines(ast.parse(self.text).body, None))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise self.error(getattr(error, "lineno", 0) or 0, getattr(error, "msg", error)) from error

    def _lines(self, statements: list[ast.stmt], actor: Actor | None) -> Iterator[Line]:
        for statement in statements:
            match statement:
                case ast.Expr(ast.Call(ast.Name(), keywords=[]) as call):
                    yield Line(statement.lineno, call, actor)
                case ast.With([ast.withitem(ast.Name("thread" | "process" as who))], body) if actor is None:
                    yield from self._lines(body, Actor[who.upper()])
                case _:
                    raise self.error(statement.lineno, "expected a call, `with thread:` or `with process:`")


def read_programs(path: Path) -> list[Program]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotJudge(f"{path}: it is larger than {MOST_BYTES >> 20} MiB")
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise CannotJudge(f"{path}: cannot read: {getattr(error, 'strerror', error)}") from error
    titles = list(_TITLE.finditer(text))
    if not titles or Program(str(path), "", "", text[: titles[0].start()]).lines():
        raise CannotJudge(f"{path}:1: expected a title, which starts with ==, before any call")
    programs: dict[str, Program] = {}
    for title, end in zip(titles, [*(t.start() for t in titles[1:]), len(text)], strict=True):
        start = text.count("\n", 0, title.start()) + 1
        program = Program(str(path), title[2], title[1] or "", text[title.end() + 1 : end].rstrip(), start)
        if programs.setdefault(program.title, program) is not program:
            raise program.error(0, "an earlier program has this title")
    return list(programs.values())


def stated_programs() -> list[Program]:
    return [program for path in sorted(FOLDER.glob("*.calls")) for program in read_programs(path)]
