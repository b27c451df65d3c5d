"""Finding the values that look secret, and masking them in text that is shown or stored."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

MASK = "***"
_SHORTEST = 6  # a shorter value is too likely to be ordinary text too
_TELLING = 12  # so many characters of a secret are masked wherever they stand, with or without the rest
_AT_A_CUT = 4  # and so many where output was cut
_CUT = re.compile(
    r"\n\[\d+ bytes left out\]\n|\Z"
)  # the first is the launcher's; a program may die in a line

_SECRET_NAME = re.compile(
    r"(token|secret|passw(or)?d|passphrase|credential|(api|access|private|secret)key|authorization|cookie)s?(_|$)"
    r"|(^|_)(key|pass|pwd|pat|auth|sig|signature|webhook)(_|$)|^requirepass$"
)
_DESCRIBING_NAME = re.compile(
    r"_(file|path|dir|sock|socket|type|name|user|mode|method|host|size|count|rate|limit|timeout)$"
)
_NAME_OF_DIGITS = re.compile(
    r"(token|secret|pass(w(or)?d)?|api_?key)$"
)  # TOKENS and SHM_KEY are plain numbers
_ORDINARY = re.compile(
    r"(?i:(en|dis)abled?|default|required|optional|always|unlimited|bearer)|(~|\.{0,2})/[a-z0-9_.-]{3,}(/[^+=]*)?"
)
_NUMBER = re.compile(r"[\d.]+|0x[\da-fA-F]{1,8}")
_VALUE = r"""(?=("[^"\n]*"|'[^'\n]*'|\S{1,4096}))"""
_SETTING = re.compile(
    rf"""(?<![\w.-])([\w.-]+)["']?[ \t]*(?:=|:(?=[\s"']))[ \t]*{_VALUE}"""  # name=value, "name": "value"
    rf"|(?:^[ \t]*|(?<!\S)(?=-))([\w.-]+)[ \t]+(?![=:-]){_VALUE}",  # name value, --name value
    re.MULTILINE,
)
_IN_URL = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_BY_SHAPE = re.compile(
    r"://([^\s/:@]{20,})@|\b(?i:bearer|basic) +([\w.~+/=-]{16,})|PRIVATE KEY-----([^-]+)"
    r"|\b((?:gh[opsur]_|github_pat_|glpat-|hf_|nvapi-|sk-|xox[abpr]-|AKIA|eyJ)(?=[\w.-]*[A-Z0-9])[\w.-]{16,})"
)


def secrets_in(settings: Mapping[str, str], texts: Iterable[str] = ()) -> frozenset[str]:
    """From values that have a name, and from texts such as a command line or a file of settings."""
    named = list(settings.items())
    found: set[str] = set()
    for text in (*settings.values(), *texts):
        named += _settings_in(text)
        found.update(part for match in _BY_SHAPE.findall(text) for part in match)
        found.update(form for password in _IN_URL.findall(text) for form in (password, unquote(password)))
    found.update(value for name, value in named if _looks_secret(name, value))
    lines = {line.strip() for value in found for line in value.splitlines()}
    return frozenset(line for line in lines if len(line) >= _SHORTEST and not line.startswith("-----"))


def _settings_in(text: str) -> Iterator[tuple[str, str]]:
    for match in _SETTING.finditer(text):
        name, value = filter(None, match.groups())
        yield name, value.strip("\"'")
        if value[0] not in "\"'":  # other settings may follow in the same word, as in a URL
            yield name, re.split(r"[&;,]", value)[0].rstrip("\"'")


def _looks_secret(name: str, value: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()
    if not _SECRET_NAME.search(words) or _DESCRIBING_NAME.search(words):
        return False
    if _NUMBER.fullmatch(value):
        return bool(_NAME_OF_DIGITS.search(words))
    return not (_ORDINARY.fullmatch(value) or value.startswith("${"))


@lru_cache(maxsize=4)
def _forms(environment: tuple[tuple[str, str], ...], others: frozenset[str]) -> frozenset[str]:
    """Each secret as it is, and as a log in JSON or a URL would have it."""
    return frozenset(
        form
        for secret in secrets_in(dict(environment)) | others
        for form in (secret, json.dumps(secret)[1:-1], quote(secret, safe="", errors="replace"))
    )


def _beginnings(text: str, secret: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(re.escape(secret[:_TELLING]), text):
        at, size = match.start(), _TELLING
        while size < len(secret) and text.startswith(secret[size], at + size):
            size += 1
        yield at, at + size


def _places(text: str, secret: str, cuts: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    if len(secret) < _TELLING:
        yield from (match.span() for match in re.finditer(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", text))
    else:
        yield from _beginnings(text, secret)
        yield from ((len(text) - end, len(text) - at) for at, end in _beginnings(text[::-1], secret[::-1]))
    for before, after in cuts:
        for size in range(_AT_A_CUT, min(len(secret), _TELLING) + 1):
            if text.endswith(secret[:size], 0, before):
                yield before - size, before
            if text.startswith(secret[-size:], after):
                yield after, after + size


def masked(text: str, secrets: frozenset[str] = frozenset()) -> str:
    """Without these secrets, those of our own environment, and the password of any URL."""
    if not text:
        return text
    cuts = [match.span() for match in _CUT.finditer(text)]
    places = [match.span(1) for match in _IN_URL.finditer(text)]
    for secret in _forms(tuple(os.environ.items()), secrets):
        places += _places(text, secret, cuts)
    parts, shown = [], 0
    for start, end in sorted(places):
        if start >= shown:
            parts += [text[shown:start], MASK]
        shown = max(shown, end)
    return "".join([*parts, text[shown:]])
