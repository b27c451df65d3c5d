"""Reading and writing `.calls` text, whose language `suites/behaviours/README.md` describes."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.errors import CannotJudge
from cuconform.files import SUITES
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Arm, Route
from cuconform.program.model import (
    Actor,
    Block,
    Call,
    Data,
    Fields,
    Find,
    Items,
    Name,
    Number,
    Program,
    Raw,
    Repeat,
    Statement,
    Text,
    Value,
)
from cuconform.scripts.script import Answer
from cuconform.situation import DIMENSIONS, ORDINARY, Situation, situation_of

FOLDER = SUITES / "behaviours"
MOST_BYTES, MOST_REPEATS, MOST_ACTORS = 4 << 20, 100_000, 128
_IMAGES = {"MODULE": "module.ptx", "HEAP_MODULE": "heap.ptx"}
_TITLE = re.compile(r"^== *(?:\[(alone|bare)\] *)?(.*?) *$", re.MULTILINE)
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv,
    ast.BitOr: operator.or_, ast.LShift: lambda value, bits: value << min(bits, 64),
}  # fmt: skip


class Unplayable(Exception):
    """What is wrong with one line. Whoever catches it knows the place."""


@cache
def image(name: str) -> bytes:
    """Empty if no image has this name."""
    return (FOLDER / _IMAGES[name]).read_bytes() + b"\0" if name in _IMAGES else b""


@cache
def _constants() -> dict[str, int]:
    enums = {name: value for ctype in catalogue().types.values() for name, value in ctype.values}
    return {**enums, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


class _Parser:
    def __init__(self, text: str, limit: int) -> None:
        self.lines, self.limit = text.encode().splitlines(), limit
        self.line, self.situation = 0, ORDINARY

    def _written(self, node: ast.expr) -> str:
        if node.lineno != node.end_lineno:
            return ast.unparse(node)
        return self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()

    def body(self, nodes: list[ast.stmt], in_block: bool = False) -> Iterator[Statement]:
        for node in nodes:
            self.line = node.lineno
            match node:
                case ast.Expr(ast.Call(ast.Name("situation"), [], keywords)):
                    chosen = {str(key.arg): str(ast.literal_eval(key.value)) for key in keywords}
                    self.situation = situation_of(chosen)
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("find"), arguments, [])):
                    yield self._find(name, arguments)
                case ast.Expr(ast.Call(ast.Name(function), arguments, keywords)):
                    yield self._call(function, arguments, keywords)
                case ast.With([ast.withitem(who, None)], body) if not in_block:
                    actor, waits = self._actor(who)
                    yield Block(actor, tuple(self.body(body, True)), waits)
                case ast.For(ast.Name("_"), ast.Call(ast.Name("range"), [times]), body, []):
                    yield Repeat(self._whole(times, MOST_REPEATS), tuple(self.body(body, in_block)))
                case _:
                    raise Unplayable(
                        "expected a call, `with thread:`, `with process:` or `for _ in range(N):`"
                    )

    def _find(self, name: str, arguments: list[ast.expr]) -> Find:
        match list(map(self._value, arguments)):
            case [Text(library)]:
                return Find(name, None, library)
            case [Text(symbol), Text(route), *more] if route.upper() in Route.__members__ and len(more) < 5:
                source = more.pop(0) if more and isinstance(more[0], Name) else Name("")
                given = [self._whole(node, 1 << 63) for node in arguments[len(arguments) - len(more) :]]
                version, flags, status, *_ = *given, *(0, 0, 1)[len(given) :]
                return Find(
                    name, Route[route.upper()], symbol, value_text(source), version, flags, bool(status)
                )
        raise Unplayable('expected find("library") or find("function", "route", source, version, flags)')

    def _actor(self, node: ast.expr) -> tuple[Actor, bool]:
        match node:
            case ast.Name("thread" | "process" as kind):
                return Actor("thread" if kind == "thread" else "forked"), True
            case ast.Call(ast.Name("thread" | "process" | "forked" as kind), [number], keywords):
                options = [ast.unparse(key) for key in keywords]
                if options in ([], ["wait=False"]) and (chosen := self._whole(number, MOST_ACTORS)):
                    return Actor(kind, chosen), not options
        raise Unplayable("expected thread(N), process(N) or forked(N), from 1 on and perhaps with wait=False")

    def _call(self, function: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Call:
        try:
            call = Call(function, tuple(map(self._value, arguments)), self.line)
            for key in keywords:
                match key.arg, key.value:
                    case "fail", code:
                        call = replace(call, fail=self._whole(code, 1 << 30))
                    case "hold" | "pause" as stop, turn:
                        number = self._whole(turn, MOST_REPEATS)
                        call = replace(call, hold=number) if stop == "hold" else replace(call, pause=number)
                    case "route", ast.Constant(str(route)) if route in DIMENSIONS["route"]:
                        call = replace(call, route=route)
                    case "via", ast.Name(via):
                        call = replace(call, via=via)
                    case "need", ast.Name(need) if need in Need.__members__:
                        call = replace(call, need=Need[need])
                    case "slow", ast.Constant(True):
                        call = replace(call, is_slow=True)
                    case "told", ast.Tuple([ast.Name(mode), code, ast.Dict() as outputs]) if (
                        mode in Arm.__members__
                    ):
                        told = Answer(Arm[mode], self._whole(code, 1 << 32), ast.literal_eval(outputs))
                        call = replace(call, told=told)
                    case _:
                        raise Unplayable(
                            f'{ast.unparse(key)} is none of fail=CODE, hold=N, pause=N and route="dlsym"'
                        )
        except Unplayable as error:
            raise Unplayable(f"{function}: {error}") from error
        return call

    def _whole(self, node: ast.expr, most: int) -> int:
        match self._value(node):
            case Number(int(value)) if 0 <= value <= most:
                return value
        raise Unplayable(f"{self._written(node)} is not a number from 0 to {most}")

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(int() | float() | None as number):
                return Number(number or 0, str(number))
            case ast.Name(name):
                known = self.limit if name == "LIMIT" and self.limit else _constants().get(name)
                return Name(name) if known is None else Number(known, name)
            case ast.Constant(str(text)):
                return Text(text)
            case ast.Call(ast.Name("raw"), [ast.Constant(bytes(data)), ast.Dict(keys, values), spare], []):
                places = (self._whole(key, len(data) - 1) for key in keys if key)
                words = tuple(zip(places, map(self._value, values), strict=True))
                return Raw(data, words, self._whole(spare, MOST_BYTES))
            case ast.Constant(bytes(data)):
                return Raw(data)
            case ast.List(items):
                return Items(tuple(map(self._value, items)))
            case ast.Dict(keys, values):
                paths = (self._written(key) if key else "**" for key in keys)
                return Fields(tuple(zip(paths, map(self._value, values), strict=True)))
            case ast.Call(ast.Name("length"), [ast.Name(name)]) if image(name):
                return Number(len(image(name)), self._written(node))
            case ast.Call(ast.Name(form), items, []):
                return Data(form, tuple(map(self._value, items)))
        return self._arithmetic(node)

    def _arithmetic(self, node: ast.expr) -> Number | Name:
        match node:
            case ast.UnaryOp(ast.USub(), operand) if isinstance(inner := self._value(operand), Number):
                return Number(-inner.value, self._written(node))
            case ast.BinOp(left, sign, right) if apply := _OPERATORS.get(type(sign)):
                match self._value(left), self._value(right):
                    case Number(int(first)), Number(int(second)):
                        if second > 0 or not isinstance(sign, ast.FloorDiv | ast.LShift):
                            return Number(apply(first, second), self._written(node))
                    case Name(name, offset), Number(int(second)) if isinstance(sign, ast.Add | ast.Sub):
                        return Name(name, apply(offset, second))
        raise Unplayable(f"{self._written(node)} is not a number, a name, or a name with an offset")


def parse(
    text: str, title: str = "", tag: str = "", source: str = "", start: int = 0, limit: int = 0
) -> Program:
    """`limit` is what LIMIT stands for."""
    parser, unread = _Parser(text, limit), Program(title, (), text, tag, ORDINARY, source, start)
    try:
        body = tuple(parser.body(ast.parse(text).body))
    except (SyntaxError, ValueError, RecursionError, MemoryError, Unplayable) as error:
        raise unread.error(
            getattr(error, "lineno", parser.line) or 0, getattr(error, "msg", error)
        ) from error
    return replace(unread, body=body, situation=parser.situation)


def programs_in(text: str, source: str, limit: int = 0) -> list[Program]:
    titles = list(_TITLE.finditer(text))
    if not titles or parse(text[: titles[0].start()], source=source).body:
        raise CannotJudge(f"{source}:1: expected a title, which starts with ==, before any call")
    programs: dict[str, Program] = {}
    for title, end in zip(titles, [*(t.start() for t in titles[1:]), len(text)], strict=True):
        start = text.count("\n", 0, title.start()) + 1
        program = parse(text[title.end() + 1 : end].rstrip(), title[2], title[1] or "", source, start, limit)
        if programs.setdefault(program.title, program) is not program:
            raise program.error(0, "an earlier program has this title")
    return list(programs.values())


def read_programs(path: Path, limit: int = 0) -> list[Program]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise CannotJudge(f"{path}: it is larger than {MOST_BYTES >> 20} MiB")
        return programs_in(path.read_text("utf-8-sig"), str(path), limit)
    except (OSError, UnicodeError) as error:
        raise CannotJudge(f"{path}: cannot read: {getattr(error, 'strerror', error)}") from error


def stated_programs() -> list[Program]:
    return [program for path in sorted(FOLDER.glob("*.calls")) for program in read_programs(path)]


def value_text(value: Value) -> str:
    match value:
        case Number(number, text):
            return text or repr(number)
        case Raw(data, words, spare):
            inside = ", ".join(f"{offset}: {value_text(inner)}" for offset, inner in words)
            return f"raw({data!r}, {{{inside}}}, {spare})" if words or spare else repr(data)
        case Text(text):
            return repr(text)
        case Name(name, offset):
            return f"{name} {'+-'[offset < 0]} {abs(offset)}" if offset else name
        case Items(items):
            return f"[{', '.join(map(value_text, items))}]"
        case Fields(fields):
            return (
                "{"
                + ", ".join(f"{path}{': ' * (path != '**')}{value_text(inner)}" for path, inner in fields)
                + "}"
            )
        case Data(form, items):
            return f"{form}({', '.join(map(value_text, items))})"


def call_text(call: Call) -> str:
    mode, result, outputs = call.told
    options = {
        "fail": call.fail or None, "hold": call.hold, "pause": call.pause or None,
        "route": repr(call.route) if call.route else None,
        "via": call.via or None, "need": call.need.name if call.need else None, "slow": call.is_slow or None,
        "told": f"({mode.name}, {result}, {dict(outputs)})" if mode else None,
    }  # fmt: skip
    given = (f"{key}={value}" for key, value in options.items() if value is not None)
    return f"{call.function}({', '.join((*map(value_text, call.arguments), *given))})"


def _find_text(find: Find) -> str:
    query = (find.version, find.flags, int(find.with_status)) * (find[4:] != (0, 0, True))
    how = (
        ()
        if find.route is None
        else (repr(find.route.name.lower()), *[find.source] * bool(find.source), *query)
    )
    return f"{find.name} = find({', '.join(map(str, (repr(find.symbol), *how)))})"


def _lines(body: Sequence[Statement]) -> Iterator[str]:
    for statement in body:
        match statement:
            case Call() | Find():
                yield call_text(statement) if isinstance(statement, Call) else _find_text(statement)
                continue
            case Repeat(times):
                yield f"for _ in range({times}):"
            case Block(Actor(kind, 0)):
                yield f"with {'thread' if kind == 'thread' else 'process'}:"
            case Block(Actor(kind, number), _, waits):
                yield f"with {kind}({number}{'' if waits else ', wait=False'}):"
        yield from (f"    {line}" for line in _lines(statement.body))


def changed(program: Program, body: Sequence[Statement], situation: Situation, limit: int = 0) -> Program:
    """With a text of its own, which its calls' lines refer to."""
    text = "\n".join(filter(None, (situation.text, *_lines(body))))
    return parse(text, program.title, program.tag, program.source, limit=limit)
