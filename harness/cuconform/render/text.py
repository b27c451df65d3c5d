"""Making a hook's or a user's text safe to print."""

import re

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters and bytes that are not UTF-8 become escapes. Newlines and tabs stay."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """For a name, which must not be able to start a line of its own."""
    return printable(text).replace("\n", "\\n")
