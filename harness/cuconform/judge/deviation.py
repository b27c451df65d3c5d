"""What the rules in `compare/` yield."""

from typing import Literal, NamedTuple

from cuconform.judge.causes import Cause
from cuconform.results.model import Addresses, Severity

# The keys of `allow`, the manifest's own `signals` and `prints`, and `limit`: the memory limit.
Key = Literal[
    "becomes",
    "argument",
    "output",
    "result",
    "answers",
    "repeats",
    "handles",
    "defers",
    "signals",
    "prints",
    "limit",
]


class Excuse(NamedTuple):
    """What a manifest could say of `entry` to make a deviation an intended change.

    Only one that `is_offered` is shown to the hook's author. One that `changes_result` may stop the program's step."""

    entry: str
    key: Key
    value: str | int | bool = True
    is_offered: bool = False
    changes_result: bool = False


class Deviation(NamedTuple):
    """`site` tells apart faults of one cause that are separate findings. `advice` takes the place of the cause's fix."""

    cause: Cause
    expected: str
    actual: str
    entries: tuple[str, ...]
    excuses: tuple[Excuse, ...] = ()
    severity: Severity = "error"
    site: str = ""
    advice: str = ""
    reached: str = ""
    part: str = ""  # the argument, output or requirement that is wrong
    received: int | None = None  # the value of an argument that the driver got
    value: str = ""  # as in a detail
    addresses: Addresses | None = None
