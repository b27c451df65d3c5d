"""What a recording shows of each module's contents, so that an empty module can stand in for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.meaning import Role
from cuconform.api.names import library_of
from cuconform.api.structs import followed_fields, leaves_of
from cuconform.program.ptx import Layout, empty_ptx
from cuconform.trace.events import Began, Called, Event, Start
from cuconform.trace.format import kernel_parameters

_KERNELS = ("CUfunction", "CUkernel")
_MODULES = ("CUmodule", "CUlibrary")
_REFERENCES = {"CUtexref": "texref", "CUsurfref": "surfref"}


@dataclass
class _Module:
    kernels: dict[str, Layout] = field(default_factory=dict)
    variables: dict[str, int] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)


def _launches(call: Called) -> Iterator[tuple[int, bytes]]:
    """The kernel and the parameters of a launch, or of a graph's node."""
    for argument in layout_of(call.entry).arguments:
        held = call.inputs.get(argument.name)
        if held and not held.state and argument.pointer and argument.role == Role.ARGUMENTS:
            yield call.arguments[argument.pointer.count_from], held.data
        for leaf in followed_fields(argument.type.to) if held and argument.element else ():
            behind = call.inputs.get(argument.name + leaf.path)
            if held and behind and not behind.state and leaf.pointer and leaf.pointer.role == Role.ARGUMENTS:
                named = (other for other in leaves_of(argument.type.to) if other.type_name in _KERNELS)
                yield from (
                    (other.number(held.data), behind.data) for other in named if other.tags == leaf.tags
                )


def _given_type(call: Called) -> str:
    """Of its first argument, if that is an output."""
    return next((a.type.to for a in layout_of(call.entry).arguments[:1] if a.role == Role.OUT), "")


def empty_images(events: Iterable[tuple[int, Event]]) -> dict[int, bytes]:
    """PTX for each event that loads an image, by the event's line."""
    loaded: dict[int, _Module] = {}
    processes = [_Known()]  # of each thread
    for line, event in events:
        if isinstance(event, Began):
            processes.append(processes[event.by] if event.start == Start.THREAD else _Known())
        elif isinstance(event, Called) and library_of(event.entry) == "driver":
            known = processes[event.thread if 0 <= event.thread < len(processes) else 0]
            roles = {argument.role for argument in layout_of(event.entry).arguments}
            if Role.IMAGE in roles or (Role.TEXT in roles and _given_type(event) in _MODULES):
                loaded[line] = known.modules[event.output(0)] = _Module()
            elif not event.result and len(event.arguments) > 1:
                known.learn(event)
    return {line: empty_ptx(m.kernels, m.variables, m.references) for line, m in loaded.items()}


class _Known:
    """One process's modules, libraries and kernels, by handle."""

    def __init__(self) -> None:
        self.modules: dict[int, _Module] = {}
        self.kernels: dict[int, tuple[_Module, str]] = {}

    def learn(self, call: Called) -> None:
        made, name = _given_type(call), call.text.decode("ascii", "replace")
        given = {
            argument.param.type: call.arguments[argument.name] for argument in layout_of(call.entry).arguments
        }
        module = next((self.modules.get(given[kind]) for kind in _MODULES if kind in given), None)
        if made in _MODULES and module:
            self.modules[call.output(0)] = module
        elif made in _KERNELS and given.get("CUkernel", 0) in self.kernels:
            self.kernels[call.output(0)] = self.kernels[given["CUkernel"]]
        elif module and name and made in _KERNELS:
            module.kernels.setdefault(name, ())
            self.kernels[call.output(0)] = (module, name)
        elif module and name and catalogue().type(made).kind == "devptr":
            module.variables[name] = call.output(1) or module.variables.get(name, 1 << 16)
        elif module and made in _REFERENCES:
            module.references[name] = _REFERENCES[made]
        for handle, parameters in _launches(call):
            if kernel := self.kernels.get(handle):
                kernel[0].kernels[kernel[1]] = kernel_parameters(parameters)[0]
