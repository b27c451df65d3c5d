"""The node: one file that every process on the stand-in maps, with its cards and the ledger of who holds what.

A process keeps a lock on byte 1 + its slot's number for as long as it lives, so the ledger survives a kill.
Byte 0 is locked for each change that others must see whole."""

from enum import IntEnum

from cuconform.layouts.fields import CHAR, U8, U32, U64, Constants, Layout

MAGIC = b"cuconod2"
MAX_CARDS, MAX_PROCESSES, MAX_SHARED, MAX_SHARED_EVENTS = 8, 256, 4096, 4096
SAMPLES, SAMPLE_NANOSECONDS = 72, 200_000_000  # NVML's ring of utilisation samples

STRANGER_PID, STRANGER_MEMORY = 4000000, 300 << 20


class Stranger(IntEnum):
    """A process that is not under the hook, and holds memory on each card."""

    NONE = 0
    COMPUTE = 1
    GRAPHICS = 2


# Kernels have been given the card's time up to `busy_until`, on the monotonic clock.
CARD = Layout("card", total_memory=U64, busy_until=U64.atomic, uuid=U8.times(16), bus=U32, unused=U32)
# What one process has of one card. `busy` has, for each of the last samples, its number in the upper 32 bits and the
# process's nanoseconds in the lower. `first_sample` is the one in which it made a context.
SHARE = Layout("share", held=U64, contexts=U32, first_sample=U32, busy=U64.atomic.times(SAMPLES))
PROCESS = Layout("process", pid=U32, unused=U32, name=CHAR.times(256), shares=SHARE.times(MAX_CARDS))
# Memory that was exported. Its bytes are in a file beside the node, on which each holder has a lock. It counts on its
# exporter's slot, which is `exporter` - 1, and after that on the card alone, for as long as anyone holds it.
# Inodes are used again, and a `serial` never is.
SHARED = Layout(
    "shared", inode=U64, serial=U64, size=U64, charged=U64, card=U32, exporter=U32, properties=U8.times(96)
)
# How often an event that was exported has been recorded, the latest of those that its stream has reached, and which
# process recorded it last.
SHARED_EVENT = Layout("shared_event", recorded=U64.atomic, reached=U64.atomic, recorder=U64.atomic)
# Cards are in NVML's order, and `cuda_order` has their numbers in CUDA's. NVML adds `pid_offset` to each process id.
# Slots and shared memory are in use up to their counts.
HEAD = Layout(
    "node_head", magic=CHAR.times(8), card_count=U32, pid_offset=U32, unified_memory=U32, stranger=U32,
    cuda_order=U8.times(MAX_CARDS),
    process_count=U32, shared_count=U32, events_made=U64.atomic, shared_made=U64, cards=CARD.times(MAX_CARDS),
)  # fmt: skip
NODE = Layout(
    "node", head=HEAD, processes=PROCESS.times(MAX_PROCESSES), shared=SHARED.times(MAX_SHARED),
    events=SHARED_EVENT.times(MAX_SHARED_EVENTS),
)  # fmt: skip

NUMBERS = {
    "MAX_CARDS": MAX_CARDS, "MAX_PROCESSES": MAX_PROCESSES, "MAX_SHARED": MAX_SHARED,
    "MAX_SHARED_EVENTS": MAX_SHARED_EVENTS, "SAMPLES": SAMPLES, "SAMPLE_NANOSECONDS": SAMPLE_NANOSECONDS,
    "STRANGER_PID": STRANGER_PID, "STRANGER_MEMORY": STRANGER_MEMORY,
}  # fmt: skip
CONSTANTS = [Constants("stranger", "STRANGER_", Stranger)]
LAYOUTS = [CARD, SHARE, PROCESS, SHARED, SHARED_EVENT, HEAD, NODE]
