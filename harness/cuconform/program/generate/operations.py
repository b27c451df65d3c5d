"""One valid call of an entry point, with the objects that it needs made first and ended afterwards, from its meaning."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.names import library_of
from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.cache.entries import kept_value
from cuconform.errors import CannotJudge
from cuconform.execute.process import Job, execute
from cuconform.layouts.script import Need
from cuconform.program.lower import NO_LIMIT, Lowered, Target
from cuconform.program.model import Call, Number, calls_in
from cuconform.program.sweep import Variant, generator_key
from cuconform.program.sweep.made_up import DEVICE_MEMORY
from cuconform.program.sweep.objects import Objects
from cuconform.program.text import call_text, parse
from cuconform.scratch import scratch_folder
from cuconform.scripts.encode import encode
from cuconform.scripts.script import Answer

SIZE = "LIMIT // 8"  # of each allocation, so that a count that has lost one is seen to be wrong
RouteOf = Callable[[str], str]  # the route by which most calls in this text reach the hook
_OWNER = "_OWNER_"  # in each name


class Operation(NamedTuple):
    """Lines of `.calls` text, with semicolons between."""

    entry: str
    before: str
    call: str
    after: str

    def of(self, owner: str) -> "Operation":
        """With objects of its own."""
        return Operation(self.entry, *(text.replace(_OWNER, f"_{owner}") for text in self[1:]))

    def with_keyword(self, keyword: str) -> "Operation":
        return self._replace(call=f"{self.call[:-1]}{', ' * (self.call[-2] != '(')}{keyword})")

    @property
    def text(self) -> str:
        return "; ".join(filter(None, self[1:]))


def _text(call: Call) -> str:
    entry, given = catalogue().entry(call.function), list(call.arguments)
    for place, param in enumerate(entry.params or ()):
        if (
            entry.meaning.size.get("bytes") == [param.name]
            and DEVICE_MEMORY in entry.meaning.creates.values()
        ):
            given[place] = Number(0, SIZE)
    return call_text(replace(call, arguments=tuple(given), need=None, told=Answer()))


def _is_plain(entry: Entry) -> bool:
    """What changes the thread's context or starts a capture would change the calls around it too.
    Of a function that has had two signatures, only the sweep learns which the hook has."""
    if entry.name in catalogue().older:
        return False
    known = entry.meaning
    is_real = not (known.unswept or known.pretend or known.scripted or catalogue().is_narrow(entry))
    return is_real and not (known.context or known.captures or known.managed or entry.per_thread)


def _operation(entry: Entry, driver: Driver) -> Operation | None:
    objects = Objects(entry.library, dict.fromkeys(driver.exports(entry.library), ""), _OWNER)
    made_up = objects.made_up(entry, Variant.SMALL)
    made, first = objects.keep_outputs(made_up), len(objects.body)
    objects.body.append(made_up.as_call("", Need.PROBE, Answer()))
    objects.undo(made_up)
    objects.unmake_all(made)
    lines = list(map(_text, calls_in(objects.body)))
    operation = Operation(entry.name, "; ".join(lines[:first]), lines[first], "; ".join(lines[first + 1 :]))
    try:
        Lowered([parse(operation.text, tag="bare", limit=NO_LIMIT)], Target(driver))
    except CannotJudge:  # it takes something that only the sweep can make up
        return None
    return None if made_up.guessed or objects.guessed else operation


def _succeeding(operations: list[Operation], driver: Driver) -> list[Operation]:
    """Those in which the stand-in does every call."""
    texts = [
        "cuInit(0); cuDevicePrimaryCtxRetain(own, 0); cuCtxSetCurrent(own); nvmlInit_v2()",
        *(o.text for o in operations),
    ]
    names = ["opening", *(each.entry for each in operations)]
    lowered = Lowered([parse(text, tag="bare", limit=NO_LIMIT) for text in texts], Target(driver), names)
    with scratch_folder() as folder:
        (folder / "script").write_bytes(encode(lowered.script, driver.names))
        command = [str(shim().folder / "player"), str(folder / "script"), f"0:{len(names) + 1}"]
        uses_runtime = any(library_of(each.entry) == "runtime" for each in operations)
        links = driver.link_libraries("driver", "runtime") if uses_runtime else []
        steps = execute(Job(command, driver, linked=links)).trace.steps
    failed = {name for name, step in steps.items() if any(call.result for call in step.calls)}
    return [each for each in operations if each.entry in steps.keys() - failed]


def operations_of(driver: Driver, names: Sequence[str]) -> list[Operation]:
    """For those of these entry points that can have one."""

    def make() -> list[Operation]:
        entries = (e for e in map(catalogue().entry, names) if e.name in driver.exports(e.library))
        made = (_operation(e, driver) for e in entries if e.params is not None and _is_plain(e))
        return _succeeding(list(filter(None, made)), driver)

    return kept_value("operations", (driver.folder.name, shim().folder.name, generator_key(), *names), make)
