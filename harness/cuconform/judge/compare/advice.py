"""Advice that comes from what was seen in one call, in place of a cause's general fix."""

from cuconform.api.catalogue import catalogue
from cuconform.judge import describe
from cuconform.judge.compare.process import Process
from cuconform.judge.differences import Difference
from cuconform.judge.exchange import Exchange
from cuconform.trace.format import Call
from cuconform.trace.steps import EXIT, Manner, Site
from cuconform.trace.values import Sort, inputs_of

_NOT_INITIALIZED, _INVALID_CONTEXT = 3, 201
_AMONG_OTHERS = (
    "This example has several processes. If the fault needs them, check the state that they share, and whether a "
    "forked child needs a pthread_atfork handler."
)
_AFTER_KILL = (
    "Another process was killed inside the hook, and may have held this lock. Use one that the system releases, "
    "such as a robust mutex or a file lock."
)
_AFTER_END = (
    "Another process had ended before this. Check what the clean-up after it does to the shared state of those that "
    "still run."
)
_AFTER_CHILD = "It happens once a forked child has ended: clean up only in the process that set things up."
REMEMBERED = "The hook did not ask the driver. Clear the cached value in each call that changes or destroys the object."
_AT_EXIT = "It happens while the process exits, when the driver and the hook's own state may be gone."

_BEFORE_SANITIZER = (
    "The sanitizer calls dlsym before it has started. Mark your dlsym, and all that it calls for names that are not "
    "yours, with __attribute__((no_sanitize_address, no_sanitize_thread)), and call no string function there."
)
_MANNERS = {
    Manner.NULL: ("used a null pointer", "Test the pointer before you use it."),
    Manner.NULL_CALL: ("called a null function", "Find the real function before its first use, and check that it exists."),
    Manner.ADDRESS: ("used a bad address", "Check the wrapper's signature, and the sizes and lifetimes of its buffers."),
    Manner.OVERFLOW: ("ran out of stack", "See that the pointer to the real function is not the wrapper's own."),
    Manner.DIVIDE: ("divided by zero", "Test the divisor first. If it is the program's, let the driver refuse it."),
    Manner.TRAP: ("reached a trap", "Compilers put one where behaviour is undefined, such as after a missing return."),
    Manner.ABORT: ("called abort", "Return an error instead. If libc aborted, look for an overrun or a use after free."),
    Manner.ASAN: ("was stopped by AddressSanitizer", "`cuconform explain` on its id has the report."),
    Manner.TSAN: ("was stopped by ThreadSanitizer", "`cuconform explain` on its id has the report."),
    Manner.UBSAN: ("was stopped by UndefinedBehaviorSanitizer", "`cuconform explain` on its id has the report."),
    Manner.EXIT: ("called exit", "Return an error, and leave the decision to the program."),
    Manner.SIGNAL: ("got a signal", "The report has the hook's output."),
    Manner.LOCK: ("waits for a lock or for another thread", "Look for a lock that is taken twice or never released."),
    Manner.WAIT: ("sleeps or waits for input", "Find what it waits for. If it is only slow, raise `timeout`."),
    Manner.SPIN: ("loops forever", "Bound the loop. If it is only slow, raise `timeout` in a manifest."),
}  # fmt: skip


def manner_of(site: Site) -> str:
    return f"{site.function or 'it'} {_MANNERS[site.manner][0]}"


def _failed_own_call(own: Call) -> str:
    seen = f"The hook's own call of {own.entry} gave {describe.code(own.result, own.entry)}"
    if own.result == _INVALID_CONTEXT:
        return f"{seen}: this thread has no current context, so do not assume one."
    if own.result == _NOT_INITIALIZED:
        return f"{seen}: the driver has not been started, so do not assume that it has."
    return f"{seen}: go on without its answer where you can."


def _elsewhere(process: Process, exchange: Exchange | None) -> str:
    if process.has_kill_in_call:
        return _AFTER_KILL
    return _AFTER_END if exchange and process.follows_an_end(exchange) else _AMONG_OTHERS


def _circumstance(exchange: Exchange, process: Process) -> str:
    return (
        _AT_EXIT
        if exchange.step == EXIT
        else _elsewhere(process, exchange) * (exchange.call.pid != process.pid)
    )


def _zeroes(exchange: Exchange, sort: Sort) -> str:
    given = inputs_of(exchange.call).items()
    names = [
        path.removeprefix("&") for path, v in given if v.sort == sort and not v.number and "." not in path
    ]
    return " and ".join(names)


def _before_death(exchange: Exchange, manner: Manner | None) -> str:
    below, failed = exchange.below, [own for own in exchange.own if own.result]
    if manner == Manner.DIVIDE:
        names = _zeroes(exchange, Sort.NUMBER)
        return f"In this call {names} was 0." if names else ""
    if manner == Manner.NULL and (names := _zeroes(exchange, Sort.POINTER)):
        return f"In this call {names} was null, which the driver accepts or rejects safely."
    if below and below.result:
        return f"The driver had just given {describe.code(below.result, below.entry)}: return that to the program."
    failed = [own for own in failed if "result" not in catalogue().entry(own.entry).meaning.varies]
    return _failed_own_call(failed[-1]) if failed and manner not in (Manner.WAIT, Manner.SPIN) else ""


def for_death(site: Site | None, exchange: Exchange | None, process: Process, after_error: bool) -> str:
    """`after_error` says that the call before this one had failed."""
    manner = site.manner if site else None
    parts = [
        "It is in the hook's daemon." if site and site.in_daemon else "",
        _MANNERS[manner][1] if manner else "",
    ]
    if exchange:
        parts += [_before_death(exchange, manner), _circumstance(exchange, process)]
        if manner == Manner.LOCK and process.has_kill_in_call:
            return _AFTER_KILL
    elif site and process.pid and site.pid != process.pid and not site.in_daemon:
        parts.append(_elsewhere(process, None))
    if site and process.hook.has_sanitizer and not process.hook.starts:
        parts.append(_BEFORE_SANITIZER)
    if after_error and manner == Manner.LOCK:
        parts.append("The call before it had failed, so check that its error path releases the lock.")
    return " ".join(filter(None, parts))


def for_difference(difference: Difference) -> str:
    if not difference.cut:
        return ""
    return f"{difference.path} is truncated to {difference.cut}. Pass it on in the type that CUDA declares for it."


def for_refusal(exchange: Exchange, process: Process) -> str:
    passed_on = [own for own in exchange.own if own.result and own.result == exchange.call.result]
    if passed_on:
        return f"{_failed_own_call(passed_on[-1])} Do not return its code for the program's call."
    return _circumstance(exchange, process) or _AFTER_CHILD * (exchange.step in process.steps_with_children)
