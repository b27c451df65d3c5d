"""The table: one driver as the shim knows it. Every offset counts from the file's start."""

from enum import IntEnum

from cuconform.layouts.fields import I32, U8, U16, U32, U64, Constants, Layout

# On every processor, a call's frame is a list of words as x86-64 has them: six integer registers, four vector
# registers, then the stack.
FIRST_VECTOR_WORD, FIRST_STACK_WORD = 6, 10
UNKNOWN_WORDS = 26  # what is passed on for a function that no header describes
MAX_WORDS = 64
NO_WORD, NO_ENTRY = 0xFF, 0xFFFF
FLAG_CLASSES = 5  # a resolver's flags 0 to 3, then one class for any value with another bit set
STATUS_UNTOUCHED = -1
# A buffer past KEPT_BYTES is kept as a digest: the sum of each byte times DIGEST_BASE to the power of its place, so
# that the digests of its pieces add up to its own. Past HASHED_BYTES, only the length is kept.
KEPT_BYTES, HASHED_BYTES, DIGEST_BASE = 4096, 64 << 20, 0x9E3779B97F4A7C15


class Library(IntEnum):
    DRIVER = 0
    NVML = 1
    RUNTIME = 2


class Capture(IntEnum):
    """How the witness copies what a pointer points to."""

    IN = 1
    OUT = 2
    INOUT = 3
    TEXT = 4
    IMAGE = 5
    ARGUMENTS = 6
    EXTRA = 7
    STRING = 8


class Special(IntEnum):
    PLAIN = 0
    RESOLVER = 1
    RESOLVER_V2 = 2
    GIVES_FUNCTION = 3
    GIVES_KERNEL = 4
    GIVES_TABLE = 5
    COPY_2D = 6
    COPY_3D = 7
    COPY_ANY = 8
    GRAPH_LAUNCH = 9


class Pointer(IntEnum):
    """A resolver's answer that is no entry point."""

    NULL = -1
    UNTOUCHED = -2
    UNEXPORTED = -3


# The query is one that makes the resolver give this entry. `plain` is the same function on the legacy stream.
# `is_simple`: all its arguments are in registers, and point to small outputs if to anything. `older` is the entry with
# the signature that this name had in the runtime of CUDA 12; for most it is the same one.
ENTRY = Layout(
    "entry", name=U32, query_name=U32, query_version=U32, family=U16, plain=U16, first_pointee=U16, pointees=U8,
    words=U8, library=U8, special=U8, stream_word=U8, exported=U8, is_simple=U8, capability=U8,
    gives_only_pointers=U8, is_copy=U8, gives_struct=U8, function_word=U8, older=U16, places=U32, no_context=U32,
)  # fmt: skip
# Where the processor passes a frame's words in another order, `places` has one for each that it passes, ended by
# NO_WORD. With `referred`, it passes the address of so many bytes of the frame.
PLACE = Layout("place", word=U8, referred=U8)
# The memory behind one argument: `count` elements, plus the number in `count_word` if there is a `count_size`.
# With `sizes` that number is a constant, and `sizes` the offset of pairs of constant and count, ended by a count of 0.
# A pointer in the argument's struct has a `part`; it is at `offset`, and its count or kernel at `count_offset`.
# It is in use only if the number at `tag_offset` is `tag`, where `has_tag` says so. Where a struct
# names no function, its kernel is at `kernel_offset`.
POINTEE = Layout(
    "pointee", word=U8, part=U8, role=U8, count_word=U8, count_size=U8, count_is_pointer=U8, has_tag=U8, unused=U8,
    element=U32, count=I32, sizes=U32, offset=U16, count_offset=U16, tag_offset=U32, tag=U32, kernel_offset=U32,
)  # fmt: skip
ANSWER = Layout("answer", from_version=U32, code=I32, pointer=I32, status=I32)
RESOLVER_NAME = Layout("resolver_name", name=U32, first_answer=U32.times(2 * FLAG_CLASSES + 1))
# One argument of a captured NVML answer. An input is a `value`, which lies behind the argument if it is a struct's
# version. An output has `size` bytes, of which `kept` are at `value` and the rest are zero; text has no size of its own,
# and its room is in `room_word`.
NVML_PART = Layout(
    "nvml_part", word=U8, is_output=U8, is_version=U8, room_word=U8, size=U32, kept=U32, value=U32
)
NVML_ANSWER = Layout("nvml_answer", entry=U16, is_of_card=U8, part_count=U8, result=I32, parts=U32)
# `attributes` are pairs of result code and value, and `limits` 64-bit pairs likewise. See api/device.py.
DEVICE = Layout(
    "device", context_memory=U64, process_memory=U64, further_context=U64, name=U32, attribute_count=U32,
    attributes=U32, limit_count=U32, limits=U32, nvml_answer_count=U32, nvml_answers=U32, unused=U32,
)  # fmt: skip
# Entries and names are sorted by name.
TABLE = Layout(
    "table", api_version=U32, version=U32, entry_count=U32, entries=U32, pointees=U32, name_count=U32, names=U32,
    answers=U32, device=DEVICE,
)  # fmt: skip

NUMBERS = {
    "FIRST_VECTOR_WORD": FIRST_VECTOR_WORD, "FIRST_STACK_WORD": FIRST_STACK_WORD, "UNKNOWN_WORDS": UNKNOWN_WORDS,
    "MAX_WORDS": MAX_WORDS,
    "NO_WORD": NO_WORD, "NO_ENTRY": NO_ENTRY, "FLAG_CLASSES": FLAG_CLASSES, "STATUS_UNTOUCHED": STATUS_UNTOUCHED,
    "KEPT_BYTES": KEPT_BYTES, "HASHED_BYTES": HASHED_BYTES, "DIGEST_BASE": DIGEST_BASE,
}  # fmt: skip
CONSTANTS = [
    Constants("library", "", Library), Constants("role", "ROLE_", Capture), Constants("special", "", Special),
    Constants("pointer", "POINTER_", Pointer),
]  # fmt: skip
LAYOUTS = [ENTRY, PLACE, POINTEE, ANSWER, RESOLVER_NAME, NVML_PART, NVML_ANSWER, DEVICE, TABLE]
