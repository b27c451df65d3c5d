"""The script that the player plays: 64-bit words, in blocks that it is told to play.

It starts with the number of variables, the number of blocks, and where each block starts. An operation is one word,
followed by its struct and then its text or lists."""

from enum import IntEnum

from cuconform.layouts.fields import I64, U64, Constants, Layout

GUARD = 0xA5A5A5A5A5A5A5A5  # lies on each side of an output
MOST_PLAYED_ACTORS = 4096


class Operation(IntEnum):
    END = 0
    STEP = 1  # a name
    OPEN = 2  # a library's name
    LOOKUP = 3  # a function's name
    PREFER = (
        4  # a variable, then a count of candidates: takes the first that leads to the hook, or else the first
    )
    CALL = 5  # patches, results, guards, shown places, the armed outputs, the arena
    EACH = 6  # a count of candidates: plays the rest of the block with each distinct function in CHOSEN
    EITHER = 7  # a variable, then a count of candidates: takes the first that is set
    SPAWN = 8  # an actor's number and its kind: starts it, in place of any earlier one with that number
    ELSEWHERE = 9  # an actor, whether to wait for it, and a count of words: it plays those, up to their END
    FORGET = 10  # a variable, then two counted lists. See scripts/script.py
    QUIT = 11  # an actor: a process exits, and a thread ends
    HOST = 12  # a variable and a size: gives it that much memory
    POKE = 13  # a place, with a size as its amount; a count of patches, those, and the bytes to put there
    REPEAT = 14  # how often, and a count of words: plays those, up to their END


class Actor(IntEnum):
    THREAD = 0
    PROCESS = 1  # forked
    AFRESH = 2


class Variable(IntEnum):
    """The variables that every script has."""

    ARENA = 0  # the call's own memory: its frame's words, then what lies behind its arguments
    CHOSEN = 1
    CALLBACK = 2  # a function that does nothing


class Need(IntEnum):
    OPTIONAL = 0
    REQUIRED = 1  # if it fails, the rest of the block is skipped
    ONCE = 2  # likewise, and it is not made again while its first result is set
    TRY_ONCE = 3  # as ONCE, but the block goes on if it fails
    PROBE = 4  # the call that the block is for
    IF_FAILED = 5  # it is made only if that call failed
    MEASURE = 6  # it is made to learn what the hook would grant, or what it shows


OPEN = Layout("script_open", variable=U64, flags=U64)
LOOKUP = Layout("script_lookup", variable=U64, route=U64, source=U64, version=I64, flags=U64, with_status=U64)
# `awaited` says that the call must reach the driver, sooner or later. A call with a `label` is marked
# with that, its result, and what its shown places then hold.
CALL = Layout(
    "script_call", function=U64, entry=U64, need=U64, arena_size=U64, patches=U64, results=U64, guards=U64,
    shown=U64, label=U64, patience=U64, awaited=U64, arm_mode=U64, arm_result=I64, arm_size=U64,
)  # fmt: skip
# `amount` is added to a patch, is the size of a result or of what is shown, and is the word that a guard is about.
# A shown place of no size holds a pointer to text.
PLACE = Layout("script_place", offset=U64, variable=U64, amount=I64)

# The largest allocation that the hook grants on the thread's device; what that device holds with it; and its bytes without.
MEASURE = Layout("measure", device=U64, granted=U64, peak=U64, used=U64, available=U64)

NUMBERS = {"GUARD": GUARD, "MOST_PLAYED_ACTORS": MOST_PLAYED_ACTORS}
CONSTANTS = [
    Constants("operation", "PLAY_", Operation), Constants("variable", "VARIABLE_", Variable),
    Constants("need", "NEED_", Need), Constants("actor", "ACTOR_", Actor),
]  # fmt: skip
LAYOUTS = [OPEN, LOOKUP, CALL, PLACE, MEASURE]
