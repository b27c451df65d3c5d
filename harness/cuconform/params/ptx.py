"""Read kernels from PTX: the `.entry` declarations are parsed, and all else is stepped over."""

import codecs
import re
from collections.abc import Iterator

from cuconform.errors import CannotJudge
from cuconform.params import limits
from cuconform.params.kernel import Kernel
from cuconform.params.layout import Declared, lay_out
from cuconform.params.span import Span

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMMENT = rb"//[^\r\n]*|/\*.*?\*/"
_STRING = rb'"[^"\\\n]{0,65536}(?:\\.[^"\\\n]{0,65536}){0,1000}"'
# Repeats are bounded, here and above, since the matcher takes memory for each round.
_BLANK = re.compile(rb"(?:\s+|%s|#[^\r\n]*){1,1000}" % _COMMENT, re.S)
_FLAT = re.compile(rb'(?:[^{}"/\0]+|\{[^{}"/\0]*\}|%s|%s|/(?!\*)){1,1000}' % (_COMMENT, _STRING), re.S)
_TOKEN = re.compile(rb"[0-9][\w.]*|[.%%]?[\w$]+|%s|." % _STRING, re.S)
_NAME = re.compile(r"[A-Za-z][\w$]*|[_$%][\w$]+", re.A)
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|[1-9][0-9]{0,19})U?|(0[0-7]{0,22})U?")
_ARCH = re.compile(r"(?:sm|compute)_([0-9]{2,3})([a-z]?)")
_TYPE_SIZES = {f".{kind}{bits}": bits // 8 for kind in "bsu" for bits in (8, 16, 32, 64)}
_TYPE_SIZES |= {".f16": 2, ".f32": 4, ".f64": 8, ".b128": 16}
_REFERENCES = (".texref", ".surfref", ".samplerref")
_POINTER_WORDS = (".ptr", ".const", ".global", ".local", ".shared")


def looks_like_ptx(head: bytes) -> bool:
    """Whether a file that starts with these bytes could be PTX."""
    if head.startswith(_UTF16_MARKS):
        head = head.decode("utf-16", "replace").encode()
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    return not text or text.startswith((b".version", b"//", b"/*", b"#"))


def read_ptx(image: Span) -> Iterator[Kernel]:
    """The kernels that PTX defines, laid out for its own `.target`."""
    text = _Text(image)
    if text.token != ".version":
        raise text.expected("the .version that PTX starts with")
    target = None
    while text.token:
        if text.accept(".target"):
            target = _target(text) or target
        elif text.accept(".version") or text.accept(".address_size"):
            text.take("a number")
        elif text.accept(".file"):
            text.number()
            text.take("a file name")
            while text.accept(","):
                text.number()
        elif not text.accept(";") and (entry := _statement(text)):
            if target is None:
                raise text.error("no .target names an architecture before this kernel")
            name, declared = entry
            number, suffix = target
            yield Kernel(name, f"sm_{number}{suffix}", lay_out(declared, number))
    if target is None:
        raise text.expected("a .target that names an architecture")


class _Text:
    """A cursor over PTX. `token` is the next one, and is empty at the end."""

    def __init__(self, image: Span) -> None:
        data = image.read("the PTX")
        if data.startswith(_UTF16_MARKS):
            data = data.decode("utf-16", "replace").encode()
        self._image = image
        self._origin = image.origin if image.start == 0 else image.place()
        self._data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\0")
        self._start = self._end = 0
        self.token = ""
        self._advance()

    def _advance(self) -> None:
        self._image.count_items()
        while blank := _BLANK.match(self._data, self._end):
            self._end = blank.end()
        self._start = self._end
        if self._data.startswith(b"/*", self._start):
            raise self.error("truncated or corrupt: this comment is never closed")
        token = _TOKEN.match(self._data, self._start)
        if token and token.end() - self._start > limits.TOKEN_BYTES:
            raise self.error(f"a word is over the limit of {limits.TOKEN_BYTES} bytes")
        self.token = token[0].decode("latin-1") if token else ""
        self._end += len(self.token)

    def error(self, cause: str) -> CannotJudge:
        line = 1 + max(self._data.count(end, 0, self._start) for end in (b"\n", b"\r"))
        return CannotJudge(f"{self._origin}: line {line}: {cause}")

    def expected(self, what: str) -> CannotJudge:
        found = ascii(self.token[:40]) if self.token else "the end of the text"
        return self.error(f"expected {what}, and found {found}")

    def take(self, what: str) -> str:
        token = self.token
        if not token:
            raise self.expected(what)
        self._advance()
        return token

    def accept(self, token: str) -> bool:
        found = self.token == token
        if found:
            self._advance()
        return found

    def require(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(repr(token))

    def number(self) -> int:
        match = _NUMBER.fullmatch(self.token)
        if not match:
            raise self.expected("a number")
        self._advance()
        return int(match[1], 0) if match[1] else int(match[2], 8)

    def skip_block(self) -> None:
        """Step from the `{` under the cursor to just past its `}`."""
        depth, at = 1, self._end
        while depth:
            self._image.count_items()
            while flat := _FLAT.match(self._data, at):
                at = flat.end()
            mark = self._data[at : at + 1]
            if not mark:
                raise self.error("truncated or corrupt: this '{' is never closed")
            if mark not in b"{}":
                self._start = at
                raise self.error("a NUL byte in the text" if mark == b"\0" else "an open comment or string")
            depth += 1 if mark == b"{" else -1
            at += 1
        self._end = at
        self._advance()


def _target(text: _Text) -> tuple[int, str] | None:
    """The architecture's number and suffix, from a list that may hold options too."""
    target = None
    while True:
        if match := _ARCH.fullmatch(text.take("a target")):
            target = int(match[1]), match[2]
        if not text.accept(","):
            return target


def _statement(text: _Text) -> tuple[str, list[Declared]] | None:
    """Step over one statement. If it defines a kernel, give the name and the parameters."""
    if not text.token.startswith("."):
        raise text.expected("a directive")
    entry = None
    while text.token != "{":
        token = text.take("';' or '{'")
        if token == ";":
            return None  # with no body, an entry is a kernel of another module
        if token == ".entry":
            entry = _entry(text)
        elif token == ".pragma" and entry:  # its ';' comes before the body, and does not end the entry
            while text.take("';'") != ";":
                pass
    text.skip_block()
    return entry


def _entry(text: _Text) -> tuple[str, list[Declared]]:
    name = _name(text)
    declared = []
    if text.accept("(") and not text.accept(")"):
        declared.append(_param(text))
        while text.accept(","):
            if len(declared) == limits.PARAMS:
                raise text.error(f"the kernel is over the limit of {limits.PARAMS} parameters")
            declared.append(_param(text))
        text.require(")")
    return name, declared


def _param(text: _Text) -> Declared:
    text.require(".param")
    alignment = _alignment(text) if text.accept(".align") else 1
    if any(map(text.accept, _REFERENCES)):
        _name(text)
        return Declared(0, 4)
    size = _TYPE_SIZES.get(text.token)
    if size is None:
        raise text.expected("a parameter type with a size")
    text.take("a type")
    # An alignment after the type is that of the memory pointed to.
    while text.token in (*_POINTER_WORDS, ".align"):
        if text.take("an attribute") == ".align":
            _alignment(text)
    _name(text)
    count = 1
    if text.accept("["):
        count = text.number()
        text.require("]")
    return Declared(size * count, max(alignment, size))


def _alignment(text: _Text) -> int:
    alignment = text.number()
    if alignment.bit_count() != 1:
        raise text.error(f"alignment {alignment} is not a power of two")
    return alignment


def _name(text: _Text) -> str:
    if not _NAME.fullmatch(text.token):
        raise text.expected("a name")
    return text.take("a name")
