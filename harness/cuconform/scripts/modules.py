"""What a recording shows of each module's contents, so that an empty module can stand in for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cuconform.api.layout import layout_of
from cuconform.api.meaning import Role
from cuconform.api.names import family_of
from cuconform.scripts.ptx import Layout, empty_ptx
from cuconform.trace.format import kernel_parameters
from cuconform.trace.recording import Called, Event

_REFERENCES = {"cuModuleGetTexRef": "texref", "cuModuleGetSurfRef": "surfref"}


@dataclass
class _Module:
    kernels: dict[str, Layout] = field(default_factory=dict)
    variables: dict[str, int] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)


def output_of(call: Called, word: int) -> int:
    return next((int.from_bytes(blob.data[:8], "little") for blob in call.outputs if blob.word == word), 0)


def _name(call: Called) -> str:
    return call.inputs[-1].data.partition(b"\0")[0].decode("ascii", "replace") if call.inputs else ""


def empty_images(events: Iterable[Event]) -> dict[int, bytes]:
    """PTX for each event that loads an image, by the event's number."""
    loaded: dict[int, _Module] = {}
    modules: dict[int, _Module] = {}  # by the handle of a module or a library
    kernels: dict[int, tuple[_Module, str]] = {}
    for number, call in enumerate(events):
        if not isinstance(call, Called):
            continue
        family, arguments = family_of(call.entry), layout_of(call.entry).arguments
        if family == "cuModuleLoad" or any(argument.role == Role.IMAGE for argument in arguments):
            loaded[number] = modules[output_of(call, 0)] = _Module()
        elif call.result or len(call.words) < 2:
            continue
        elif family == "cuLibraryGetModule" and call.words[1] in modules:
            modules[output_of(call, 0)] = modules[call.words[1]]
        elif family == "cuKernelGetFunction" and call.words[1] in kernels:
            kernels[output_of(call, 0)] = kernels[call.words[1]]
        elif family in ("cuModuleGetFunction", "cuLibraryGetKernel") and (
            module := modules.get(call.words[1])
        ):
            module.kernels.setdefault(_name(call), ())
            kernels[output_of(call, 0)] = (module, _name(call))
        elif family in ("cuModuleGetGlobal", "cuLibraryGetGlobal") and (module := modules.get(call.words[2])):
            module.variables[_name(call)] = output_of(call, 1) or module.variables.get(_name(call), 1 << 16)
        elif family in _REFERENCES and (module := modules.get(call.words[1])):
            module.references[_name(call)] = _REFERENCES[family]
        elif launch := next((a for a in arguments if a.role == Role.ARGUMENTS), None):
            blob = next((blob for blob in call.inputs if blob.word == launch.word and not blob.state), None)
            if blob and (kernel := kernels.get(call.words[layout_of(call.entry).named("f").word])):
                kernel[0].kernels[kernel[1]] = kernel_parameters(blob)[0]
    return {number: empty_ptx(m.kernels, m.variables, m.references) for number, m in loaded.items()}
