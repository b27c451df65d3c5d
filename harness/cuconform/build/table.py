"""Packing the catalogue, a profile and the device into the file that `shim/include/table.h` describes."""

import struct
from collections.abc import Iterator, Sequence

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.device import recorded_device
from cuconform.api.layout import FIRST_VECTOR, layout_of
from cuconform.api.names import CAPABILITIES
from cuconform.api.profile import FLAG_CLASSES, UNEXPORTED, UNTOUCHED, Profile
from cuconform.layouts.table import POINTEE

_HEAD = struct.Struct("<8I2Q6I")
_ENTRY = struct.Struct("<3I3H8B6x")
_ANSWER = struct.Struct("<I3i")
_NO_WORD = 0xFF
_LIBRARIES = ("driver", "nvml", "runtime")
_ROLES = ("", "in", "out", "inout", "text", "image", "arguments", "extra")
_POINTERS = {"": -1, UNTOUCHED: -2, UNEXPORTED: -3}

# enum special, by an entry point's name less its stream suffix.
_SPECIAL = {
    "cuGetProcAddress": 1,
    "cuGetProcAddress_v2": 2,
    "cuModuleGetFunction": 3,
    "cuKernelGetFunction": 3,
    "cuLibraryGetKernel": 4,
    "cuGetExportTable": 5,
    "cuMemcpy2D_v2": 6,
    "cuMemcpy2DUnaligned_v2": 6,
    "cuMemcpy2DAsync_v2": 6,
    "cuMemcpy3D_v2": 7,
    "cuMemcpy3DAsync_v2": 7,
    "cuMemcpy": 8,
    "cuMemcpyAsync": 8,
}


def entry_names(profile: Profile, nvml: Sequence[str]) -> list[str]:
    """Every name that the table knows. An entry's number is its place in this list."""
    return sorted({*catalogue().entries, *profile.functions, *nvml, *profile.queries})


def _pointees(entry: Entry) -> Iterator[bytes]:
    layout = layout_of(entry.name)
    for argument in layout.arguments:
        param, word, size, indirect = argument.param, _NO_WORD, 0, False
        if not param.role or entry.capability == "resolve":
            continue
        if param.role == "arguments":
            word = layout.named("f").word
        elif param.count_from:
            count = layout.named(param.count_from)
            indirect = count.type.kind == "pointer"
            word, size = count.word, (catalogue().type(count.type.to) if indirect else count.type).size
        yield POINTEE.pack(
            word=argument.word,
            role=_ROLES.index(param.role),
            count_word=word,
            count_size=size,
            count_is_pointer=indirect,
            element=argument.element,
        )


def _is_simple(entry: Entry) -> bool:
    layout = layout_of(entry.name)
    return layout.words <= FIRST_VECTOR and all(
        argument.param.role == "out" and not argument.param.count_from and argument.element in (4, 8)
        for argument in layout.arguments
        if argument.param.role
    )


class _File:
    def __init__(self) -> None:
        self.data = bytearray(_HEAD.size)

    def add(self, content: bytes) -> int:
        self.data += bytes(-len(self.data) % 8)
        self.data += content
        return len(self.data) - len(content)

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")


def pack_table(profile: Profile, nvml: Sequence[str]) -> bytes:
    file, names = _File(), entry_names(profile, nvml)
    numbers = {name: number for number, name in enumerate(names)}
    exported = {*profile.functions, *nvml}
    families: dict[str, int] = {}
    entries: list[bytes] = []
    pointees: list[bytes] = []
    for name in names:
        entry, layout = catalogue().entry(name), layout_of(name)
        plain = name[:-5] if entry.per_thread and name[:-5] in numbers else name
        query, version, _ = profile.queries.get(name, ("", 0, 0))
        own = list(_pointees(entry))
        entries.append(
            _ENTRY.pack(
                file.text(name), file.text(query), version, families.setdefault(entry.family, len(families)),
                numbers[plain], len(pointees), len(own), layout.words, _LIBRARIES.index(entry.library),
                _SPECIAL.get(plain, 0), layout.stream.word if layout.stream else _NO_WORD, name in exported,
                plain not in _SPECIAL and _is_simple(entry), CAPABILITIES.index(entry.capability),
            )
        )  # fmt: skip
        pointees += own

    resolver_names: list[bytes] = []
    answers: list[bytes] = []
    for name in sorted(profile.names):
        starts = []
        for row in (*profile.rows(name), *[()] * 2 * FLAG_CLASSES)[: 2 * FLAG_CLASSES]:
            starts.append(len(answers))
            for version, (code, pointer, status) in row:
                answers.append(
                    _ANSWER.pack(version, code, _POINTERS.get(pointer) or numbers[pointer], status)
                )
        resolver_names.append(struct.pack("<12I", file.text(name), *starts, len(answers)))

    device = recorded_device()
    file.data[: _HEAD.size] = _HEAD.pack(
        profile.api_version, file.text(profile.version), len(names), file.add(b"".join(entries)),
        file.add(b"".join(pointees)), len(resolver_names), file.add(b"".join(resolver_names)),
        file.add(b"".join(answers)), device.total_memory, device.context_memory, file.text(device.name),
        len(device.attributes), file.add(b"".join(struct.pack("<2i", *pair) for pair in device.attributes)),
        len(device.limits), file.add(b"".join(struct.pack("<2Q", *pair) for pair in device.limits)), 0,
    )  # fmt: skip
    return bytes(file.data)
