"""The handles that the hook passes in calls of its own."""

from collections.abc import Iterator

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import meaning
from cuconform.api.names import library_of
from cuconform.judge import causes, describe
from cuconform.judge.compare.process import Process
from cuconform.judge.deviation import Deviation
from cuconform.judge.differences import PER_THREAD_STREAM
from cuconform.judge.exchange import Exchange
from cuconform.trace.values import Sort, Value, inputs_of


def _is_invalid(value: Value, process: Process) -> bool:
    """A hook may have to try a kernel as each of its types, and may keep a handle after its object has ended.
    A handle that came from the runtime, or inside a list of bytes, has no type that could be wrong."""
    is_default_stream = value.sort == Sort.STREAM and value.number <= PER_THREAD_STREAM
    if value.sort not in (Sort.HANDLE, Sort.STREAM) or not value.number or is_default_stream:
        return False
    if value.type_name in meaning().changes.kernels:
        return False
    types = process.handle_types.get(value.number, ())
    return value.type_name not in types and all(map(_has_one_meaning, types))


def _has_one_meaning(type_name: str) -> bool:
    is_number = bool(type_name) and catalogue().type(type_name).kind in ("int", "size", "enum")
    return is_number or type_name in meaning().kinds["driver"]


def of_own_calls(exchange: Exchange, process: Process) -> Iterator[Deviation]:
    for own in exchange.own:
        is_refused = own.result and not own.scripted and library_of(own.entry) == "driver"
        for path, value in inputs_of(own).items() if is_refused else ():
            if _is_invalid(value, process):
                yield Deviation(
                    causes.INVALID_HANDLE,
                    f"{path} of {own.entry} is a {value.type_name} that the driver has given out",
                    f"the hook passed something else, and got {describe.code(own.result)}",
                    (exchange.entry.name,),
                )
                return
