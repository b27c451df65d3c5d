"""The simulated clock: one file that the launcher and every process of a node map. Times are nanoseconds."""

from enum import IntEnum

from cuconform.layouts.fields import CHAR, I64, U32, U64, Constants, Layout

MAX_WAITERS = 4096
# The launcher ends a wait with the signal that glibc keeps for setuid. No program can block or handle that one.
WAKE_SIGNAL = 33


class Wait(IntEnum):
    FREE = 0
    CLAIMED = 1  # the slot is being filled in
    UPTIME = 2  # the deadline is on the monotonic clock
    CALENDAR = 3
    REST = 4  # as UPTIME, but the program is idle on purpose
    TURN = 5  # the thread lets those that are due go first
    OVER = 6


# The thread waits in the real system call, with `seconds` and `nanoseconds` as an absolute timeout that is far away.
# The launcher makes that 0 and interrupts the call.
WAITER = Layout(
    "waiter", kind=U32.atomic, pid=U32, tid=U32, unused=U32, deadline=I64, seconds=I64, nanoseconds=I64
)
# `calendar` is what the calendar is ahead of `now`. No deadline is before `next`. `calls` counts calls of the driver and
# of the hook. A process that finds that it needs the real clock says why in `trouble`.
HEAD = Layout(
    "clock_head", now=I64.atomic, calendar=I64.atomic, next=I64.atomic, calls=U64.atomic, launcher=U32,
    has_daemon=U32, waiter_count=U32.atomic, unused=U32, trouble=CHAR.times(128),
)  # fmt: skip
CLOCK = Layout("clock", head=HEAD, waiters=WAITER.times(MAX_WAITERS))

NUMBERS = {"MAX_WAITERS": MAX_WAITERS, "WAKE_SIGNAL": WAKE_SIGNAL}
CONSTANTS = [Constants("wait", "WAIT_", Wait)]
LAYOUTS = [WAITER, HEAD, CLOCK]
