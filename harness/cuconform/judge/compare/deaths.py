"""Crashes and hangs: whose thread it was, where in the hook, and in which of the program's calls."""

import re
from collections.abc import Iterator

from cuconform.api.catalogue import catalogue
from cuconform.api.names import family_of
from cuconform.build.sanitizers import gist_of_report
from cuconform.judge import causes, describe
from cuconform.judge.compare import advice
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation
from cuconform.judge.exchange import Exchange
from cuconform.layouts.trace import Owner
from cuconform.results.model import Addresses
from cuconform.trace.format import Call, Frame, Lookup
from cuconform.trace.steps import Manner, Site, Step

_MOST_THREADS = 64
_WAITS = (Manner.LOCK, Manner.WAIT, Manner.SPIN)
_SANITIZERS = (Manner.ASAN, Manner.TSAN, Manner.UBSAN)
_OF_THE_LOADER = re.compile(r"(?:error while loading shared libraries|symbol lookup error): (.{1,300})")


def _first_death(process: Process, pid: int) -> Site | None:
    """In this process, or in the daemon that served it. One that died as it started has left no pid."""
    sites = process.outcome.sites
    return next((s for s in sites if s.manner not in _WAITS and (pid in (0, s.pid) or s.in_daemon)), None)


def _site_of(process: Process, pid: int, tid: int | None) -> Site | None:
    """What ended this thread: a death, or else where it was stuck. With no `tid`, any of the program's."""
    sites = process.outcome.sites
    stuck = (s for s in sites if s.tid == tid or (tid is None and s.function and _is_programs(s, process)))
    return _first_death(process, pid) or next(stuck, None)


def _is_programs(site: Site, process: Process) -> bool:
    return not site.in_daemon and site.tid in (site.pid, *process.threads)


def _site_name(site: Site | None, entry: str) -> str:
    """Such as `divide-in-cuMemAllocPitch`. The members of a family are mended together."""
    if site and site.manner == Manner.NULL_CALL and site.function in ("", entry):
        return site.manner  # a wrapper that jumps there leaves no frame
    place = (site and site.function) or entry
    place = family_of(place) if place in catalogue().entries else place
    return "-in-".join(filter(None, (site and site.manner, place)))


def _ending(process: Process, site: Site | None, call: Call | None, is_hang: bool) -> str:
    ending = f"the process {process.outcome.ending}"
    if site and site.in_daemon and not is_hang:
        ending = "the hook's daemon died"
    elif call and call.pid != process.pid and not is_hang:
        ending = "a child process ended in it"
    report = gist_of_report(process.outcome.output) if site and site.manner in _SANITIZERS else ""
    if process.outcome.ending == ("exit", 127) and (
        of_loader := _OF_THE_LOADER.search(process.outcome.output)
    ):
        report = of_loader[1]
    return ": ".join(filter(None, (ending, site and _what_it_does(site, process), report)))


def _whose(site: Site, process: Process) -> str:
    return (
        "the daemon's" if site.in_daemon else "the program's" if _is_programs(site, process) else "the hook's"
    )


def _what_it_does(site: Site, process: Process) -> str:
    """For a thread that waits for a mutex: who holds that, and who that one waits for in turn."""
    threads, seen = {each.tid: each for each in process.outcome.sites}, [site]
    text = advice.manner_of(site)
    while holder := threads.get(seen[-1].holder):
        if holder in seen:
            return f"{text}, held by {'that same thread' if holder is seen[-1] else 'the first thread'}"
        text += f", held by {_whose(holder, process)} thread, in which {advice.manner_of(holder)}"
        seen.append(holder)
    return text


def _death(process: Process, site: Site | None, expected: str, exchange: Exchange | None) -> Deviation:
    call, place = (exchange.call, process.places[exchange]) if exchange else (None, 0)
    is_hang = site.manner in _WAITS if site else process.outcome.ending.hung
    after_error = bool(place and process.exchanges[place - 1].call.result)
    return Deviation(
        causes.HANG if is_hang else causes.CRASH,
        expected,
        _ending(process, site, call, is_hang),
        (call.entry,) if call else (),
        site=_site_name(site, call.entry if call else ""),
        advice=advice.for_death(site, exchange, process, after_error),
        addresses=Addresses(site.frames if site else (), tuple(_threads(process, site, is_hang))),
    )


def _threads(process: Process, site: Site | None, is_hang: bool) -> Iterator[tuple[str, tuple[Frame, ...]]]:
    """The one at fault first."""
    others = [other for other in process.outcome.sites if is_hang and other is not site and other.function][
        :_MOST_THREADS
    ]
    for each in filter(None, (site, *others)):
        yield f"{_whose(each, process)} thread: {_what_it_does(each, process)}", each.frames


def _is_another_threads(site: Site | None, call: Call) -> bool:
    return site is not None and not site.in_daemon and site.tid != call.tid


def _daemons_last(site: Site, process: Process) -> Exchange | None:
    """The call that the daemon was serving: by the trace if it was witnessed, and else the first to go wrong."""

    def is_it(exchange: Exchange) -> bool:
        call, control = exchange.call, exchange.control
        went_wrong = site.at < call.end if site.at else control is not None and call.result != control.result
        return call.hooked and (went_wrong or not call.returned)

    return next(filter(is_it, process.exchanges), None)


def in_call(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    call = exchange.call
    if call.returned and not process.outcome.sites:
        return
    site = _site_of(process, call.pid, call.tid)
    if site and site.in_daemon and site.manner not in _WAITS:
        is_its = exchange is _daemons_last(site, process)
    else:
        is_its = not call.returned and not _is_another_threads(site, call)
    if is_its:
        yield _death(process, site, f"{call.entry} returns", exchange)


def of_child(process: Process, step: Step) -> Deviation | None:
    """The death of another of the program's processes, in this step."""
    pids = {event.pid for event in step.events} - {process.pid}
    sites = (s for s in process.outcome.sites if s.pid in pids and s.manner not in _WAITS and not s.in_daemon)
    site = next(sites, None)
    return site and in_child(process, site, f"each process gets through the step {step.name}")


def in_child(process: Process, site: Site, expected: str) -> Deviation:
    death = _death(process, site, expected, None)
    return death._replace(actual=f"a child process died: {death.actual.partition(': ')[2]}")


def outside_calls(process: Process, expected: str) -> Deviation:
    """The process ended in a lookup, between calls, or on a thread of the hook's own or the driver's."""
    site = _site_of(process, process.pid, None)
    death = _death(process, site, expected, None)
    if site is None or not is_on_own_thread(process):
        return death
    last = [below for below in process.outcome.trace.loose if below.tid == site.tid][-1:]
    seen = [
        f"That thread had just got {describe.code(c.result, c.entry)} from {c.entry}."
        for c in last
        if c.result
    ]
    return death._replace(
        actual=f"{death.actual}, on a thread that the program did not start",
        advice=" ".join((death.advice, *seen)),
    )


def by_stack_alone(process: Process) -> Iterator[Deviation]:
    """With no control run, a death is known to be the hook's only if it came in the hook's own code."""
    for site in process.outcome.sites:
        if site.is_innermost and site.manner not in _WAITS:
            death = _death(process, site, "the program goes on", None)
            yield death._replace(entries=(site.function,) * (site.function in catalogue().entries))


def stuck_lookup(step: Step) -> Lookup | None:
    return next((e for e in step.events if isinstance(e, Lookup) and e.owner == Owner.PENDING), None)


def is_on_own_thread(process: Process) -> bool:
    site = _first_death(process, process.pid)
    return site is not None and not site.in_daemon and not _is_programs(site, process)
