"""The user's limits on address space and file size. What fails under one is never the hook's fault."""

import resource

from cuconform.errors import CannotJudge

TRACE_BYTES = 1 << 30  # a trace is a sparse file, which every witnessed process maps whole
_BESIDE_THE_TRACE = 10 << 30  # most of it is the zeroes behind made-up pointers
_LIMITS = {
    resource.RLIMIT_FSIZE: ("file size", "ulimit -f"),
    resource.RLIMIT_AS: ("address space", "ulimit -v"),
}


def _limit(kind: int) -> int | None:
    soft = resource.getrlimit(kind)[0]
    return None if soft == resource.RLIM_INFINITY else soft


def _too_low(kind: int, limit: int, cause: str) -> CannotJudge:
    what, command = _LIMITS[kind]
    return CannotJudge(
        f"the limit on {what} is {limit >> 10:,} KiB, and {cause}. Little of that is ever used: "
        f"lift it with `{command} unlimited`"
    )


def require_room(trace_bytes: int = TRACE_BYTES) -> None:
    needs = {resource.RLIMIT_FSIZE: trace_bytes, resource.RLIMIT_AS: trace_bytes + _BESIDE_THE_TRACE}
    for kind, needed in needs.items():
        if (limit := _limit(kind)) is not None and limit < needed:
            raise _too_low(kind, limit, f"a program under the witness needs at least {needed >> 30} GiB")


def blame_limits(output: str) -> None:
    """What runs into a limit names its command: `shim/include/room.h` does, and so do the sanitizers."""
    for kind, (_, command) in _LIMITS.items():
        if command in output and (limit := _limit(kind)) is not None:
            raise _too_low(kind, limit, "a program needed more, for a device's memory or a sanitizer's")
