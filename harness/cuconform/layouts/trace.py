"""The trace: one file that every witnessed process maps and appends to, so that it survives a crash.

A reference to a record is its offset in words."""

import signal
from enum import IntEnum, IntFlag

from cuconform.layouts.fields import CHAR, I32, I64, U8, U16, U32, U64, Constants, Layout

MAGIC = b"cucotr02"
ARM_ROOM, BECOMES_ROOM, VERSIONS_ROOM, MOST_BLOCK_FILES = 4096, 4096, 256, 4
# On the stand-in, every process has zeroes here for made-up pointers to point to. ASan and TSan both leave it free.
ZEROES = 0x550100000000
ZEROES_SIZE = 8 << 30
MADE_UP_TEXT = ZEROES - (64 << 10)  # and a string here, a page before on any system
NOWHERE = ZEROES - (1 << 30)  # and nothing here
MAX_FRAMES = 48  # enough to go twice round a recursion that passes through the loader or the witness
# The launcher asks a thread for its stack with this signal and value. A process with no witness ignores it.
STOP_SIGNAL, STOP_VALUE = int(signal.SIGURG), 0x6375636F


INJECTED_ERROR = (
    999  # "unknown" to each library: nothing that a hook could take for a reason to wait and retry
)


class Option(IntFlag):
    STANDIN = 1  # the stand-in, not a real driver, is behind the witness
    COUNT = 2  # count calls for each binding instead of writing a record of each
    TIME = 4  # a call's record has its start and end, in nanoseconds
    PAYLOAD = 8  # keep code images and copied data whole
    TABLES = 16  # observe the slots of export tables
    SHALLOW = 32  # keep no memory behind arguments
    OFF = 64  # for timing: wrap nothing, and put nothing in front of a real driver
    OTHER_ANSWERS = 128  # a call with no model succeeds, if it gives only pointers; those cannot be followed
    SETTLE = 256  # the hook sends calls later, so wait for them before going on
    UNWATCHED = (
        512  # with COUNT on the stand-in: wrap nothing, and mark the first call of each that has no model
    )
    RECORDING = 1024  # no hook is there: ask the driver about the program's kernels, and mark forks
    STACKS = 2048  # keep the stack of each call below
    OLDER_RUNTIME = 4096  # the runtime's functions have the signatures of CUDA 12
    NO_FOLDERS = 8192  # the hook finds no driver in a folder of its own choice
    MARKS_ONLY = 16384  # with COUNT on the stand-in: keep no record of a call below either
    POINTS = 32768  # the hook's locks, heap and system calls pass through the witness
    NOTE_POINTS = 65536  # and each gets a mark
    LAYERED = 131072  # the stand-in's runtime calls the driver through the hook, as a real one does


class Becomes(IntFlag):
    """An error that is injected into a SOURCE is injected into every TARGET too."""

    SOURCE = 1
    TARGET = 2


class Problem(IntFlag):
    FULL = 1
    DISK = 2
    BINDINGS = 4


class Arm(IntEnum):
    """When the lower witness answers for a family in the driver's place."""

    OFF = 0
    IF_UNMODELLED = 1
    ALWAYS = 2
    AS_IF_UNMODELLED = 3
    WITH_ITS_LIKE = 4  # always, and for every family that could do its work instead
    IF_REFUSED = 5
    WHEN_READY = 6  # it does not: the driver is asked until the work is finished


class TrapMode(IntEnum):
    OFF = 0
    HOLD_BEFORE = 1  # a call with the entry point's capability, or with none named, any call of one process
    HOLD_AFTER = 2  # the same, once the driver has done it
    FAIL_OWN = 3  # calls of the entry point's family that the hook makes for itself
    FAIL_SYSTEM = 4  # the hook's system calls that the Condition in `entry` can make fail
    PAUSE = 5  # at a point of the thread in `pid`


class PointSort(IntEnum):
    DRIVER = 0  # before and after each call
    LOCK = 1
    HEAP = 2
    SYSTEM = 3
    STORE = 4  # just before an instruction that writes outside the stack


class Condition(IntFlag):
    """What goes wrong on real nodes."""

    NO_DESCRIPTOR = 1
    NO_PERMISSION = 2
    FULL_DISK = 4
    NO_THREAD = 8
    INTERRUPTED = 16
    SHORT_TRANSFER = 32
    REWRITTEN = 64


class PathIndex(IntEnum):
    TABLE = 0
    DRIVER = 1
    DRIVER_BEHIND = 2
    NVML = 3
    NVML_BEHIND = 4
    RUNTIME = 5
    REPLACEMENT = 6
    NVML_REPLACEMENT = 7
    NODE = 8
    HOOKS = 9


class RecordType(IntEnum):
    OBJECT = 1
    LOOKUP = 2
    CALL = 3
    MARK = 4
    FAULT = 5
    HOST = 6


class Side(IntEnum):
    PROGRAM = 0
    HOOK = 1
    WITNESS = 2
    BEHIND = 3
    OTHER_DRIVER = 4


class Route(IntEnum):
    LAZY = 0
    NOW = 1
    NOPLT = 2
    DLSYM = 3
    DEFAULT = 4
    NEXT = 5
    RESOLVER = 6
    SLOT = 7
    BELOW = 8


class Owner(IntEnum):
    PENDING = 0  # the lookup never returned
    NOBODY = 1
    UNTOUCHED = 2
    HOOK = 3
    DRIVER = 4
    UNSEEN = 5  # a real driver's address, past the witness
    STILL_NULL = 6  # null before and after, so it may or may not have been written


class CallFlag(IntFlag):
    BELOW = 1
    RETURNED = 2
    SCRIPTED = 4
    UNMODELLED = 8
    ECHO_ROOM = 16
    ECHOED = 32
    HOOKED = 64  # control went into the hook


class MarkKind(IntEnum):
    STEP = 0
    END = 1
    VALUE = 2
    EXPECT = 3
    SKIP = 4
    FACT = 5
    GUARD = 6
    NEED = 7  # what the player's next call is for
    KILLED = 8  # the program has killed or ended this process of its own
    CAUSE = 9  # of the failure that follows
    BLAME = 10  # a function that it is to name
    FORKED = 11  # from the process in the text, after the record in the value
    FOUND = 12  # the function in the value came from no witnessed call; the text has its module or library, and its name
    DRIVER_PATH = 13  # the hook asked for the driver or NVML by this path, or by this name of another version
    CHANGED = 14  # the Aspect in the value, for the signal in the text
    POINT = 15  # at this offset in the hook: its function, PointSort, Conditions, lock, and whether it is in a call


class Aspect(IntEnum):
    """What belongs to the program, and a hook may have changed."""

    HANDLER = 0
    MASK = 1
    FOLDER = 2
    MUTEX = 3  # one was unlocked that nobody held
    SEMAPHORE = 4  # one that serves as a lock was posted once too often


class FaultKind(IntEnum):
    UNFINISHED = 0  # the process ended while the record was being written
    SIGNAL = 1
    OVERFLOW = 2
    EXIT = 3
    LOCK = 4  # from here on: what a thread was doing when the launcher stopped it
    WAIT = 5
    SPIN = 6
    CALLING = 7  # no fault: it made the call below whose reference is the address


class BlobState(IntEnum):
    BYTES = 0
    DIGEST = 1
    UNREADABLE = 2


class Part(IntEnum):
    POINTEE = 0
    HOST_DATA = 1
    FIELD = 2  # and up: what the struct's first, second, ... followed pointer points to


# `outputs` are blobs. `hits` counts the family's calls below. `delay` holds every call below that a hook makes
# off the program's thread for so many milliseconds. `patience` multiplies the time limit.
ARM = Layout(
    "arm", mode=U32, entry=U32, result=I32, size=U32, hits=U32.atomic, delay=U32, patience=U32, unused=U32,
    outputs=U8.times(ARM_ROOM),
)  # fmt: skip
# Of the calls below that a trap is meant for, it lets `skipped` pass and takes the next `times`. `at_barrier` counts
# every arrival at the probes' barrier.
TRAP = Layout(
    "trap", mode=U32.atomic, entry=U32, pid=U32, skipped=I32, times=I32, seen=U32.atomic, sprung=U32.atomic,
    at_barrier=U32.atomic,
)  # fmt: skip
# `progress` changes whenever the program, not the hook, gets something done, and `starts` counts the processes that
# have reached `main`. `becomes` has a Becomes for each entry point. `versions` are further ones that the driver's file
# goes by, each between spaces. `paths` are in the order of PathIndex, each ended by a zero; an empty one ends the hooks.
# The blocks lie just before `start`, and `block_files` are the inodes of their libraries.
HEADER = Layout(
    "trace_header", magic=CHAR.times(8), options=U32, problems=U32.atomic, limit=U64, start=U64, next=U64.atomic,
    progress=U64.atomic, starts=U64.atomic, block_count=U64, block_files=U64.times(MOST_BLOCK_FILES), arm=ARM,
    trap=TRAP, becomes=U8.times(BECOMES_ROOM),
    versions=CHAR.times(VERSIONS_ROOM), paths=CHAR.times(0),
)  # fmt: skip
# In the order of their files and offsets. `code` is what a breakpoint there takes the place of.
BLOCK = Layout("code_block", offset=U32, code=U32, file=U32, has_run=U16, is_store=U16)
# An object's record has its side in `flags`, and its path after this.
RECORD = Layout("record", size=U32, type=U8, flags=U8, entry=U16, pid=U32, tid=U32)
# The route is in the head's `flags`, and what a true driver would have given in its `entry`. `caller` is the asking
# object's record, `via` the lookup that gave the resolver, and `given` the entry point if the driver owns the target.
# If the hook does, it is at `offset` in the `object` with that record. From `flags` on, no field differs between processes.
LOOKUP = Layout(
    "lookup_record", head=RECORD, target=U64, calls=U64.atomic, caller=U32, via=U32, object=U32, offset=U32,
    flags=U64, version=I32, code=I32, status_before=I32, status_after=I32, given=U16, owner=U8,
    has_status=U8, name=CHAR.times(0),
)  # fmt: skip
# `end` is where the trace stood on return. Then come two times if asked for, the frame's words, the input blobs
# and the output blobs.
CALL = Layout(
    "call_record", head=RECORD, lookup=U32, parent=U32, end=U32, result=I32, input_size=U32, words=U32
)
# A simple call above ends with room for its echo: the call below, if that comes next and has the same entry and
# words. The echo's output blobs follow it. It is scripted or unmodelled if the call above says so.
ECHO = Layout("echo", end=U32, result=I32)
# `size` bytes follow, padded to a word. A digest is the true length and a hash.
BLOB = Layout("blob", word=U8, part=U8, state=U8, unused=U8, size=U32)
# The kind is in the head's `flags`.
MARK = Layout("mark_record", head=RECORD, value=I64, text=CHAR.times(0))
# The kind is in the head's `flags`. `code` is the signal's, or the exit status. For a LOCK, `address` is the thread that
# holds it, if that is known. Then come the frames, innermost
# first, and the path of a daemon's program.
FAULT = Layout("fault_record", head=RECORD, address=U64, signal=I32, code=I32, in_daemon=U32, frames=U32)
# Host memory that a graph is about to read. `length` bytes follow.
HOST = Layout("host_record", head=RECORD, address=U64, length=U64)
# `object` is its record, or 0. `offset` is an address as the file has it, inside the instruction that was running.
FRAME = Layout("stack_frame", object=U32, offset=U32)

NUMBERS = {
    "ZEROES": ZEROES, "ZEROES_SIZE": ZEROES_SIZE, "MADE_UP_TEXT": MADE_UP_TEXT, "MAX_FRAMES": MAX_FRAMES,
    "STOP_SIGNAL": STOP_SIGNAL, "STOP_VALUE": STOP_VALUE, "NOWHERE": NOWHERE, "UNKNOWN_ERROR": INJECTED_ERROR,
    "MOST_BLOCK_FILES": MOST_BLOCK_FILES,
}  # fmt: skip
CONSTANTS = [
    Constants("option", "OPTION_", Option), Constants("problem", "PROBLEM_", Problem),
    Constants("arm_mode", "ARM_", Arm), Constants("path", "PATH_", PathIndex),
    Constants("record_type", "RECORD_", RecordType), Constants("side", "SIDE_", Side),
    Constants("route", "ROUTE_", Route), Constants("owner", "OWNER_", Owner),
    Constants("call_flag", "CALL_", CallFlag), Constants("mark", "MARK_", MarkKind),
    Constants("blob_state", "BLOB_", BlobState), Constants("blob_part", "PART_", Part),
    Constants("fault_kind", "FAULT_", FaultKind), Constants("trap_mode", "TRAP_", TrapMode),
    Constants("becomes", "BECOMES_", Becomes), Constants("aspect", "ASPECT_", Aspect),
    Constants("point_sort", "POINT_", PointSort), Constants("system_condition", "CONDITION_", Condition),
]  # fmt: skip
LAYOUTS = [ARM, TRAP, HEADER, RECORD, LOOKUP, CALL, ECHO, BLOB, MARK, FAULT, HOST, FRAME, BLOCK]
