"""Packing the catalogue, a profile and the device into the table that the shim reads."""

import struct
from collections.abc import Iterator, Sequence
from functools import cache

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.device import NVML_DEVICE, NvmlAnswer, recorded_device
from cuconform.api.layout import Argument, gives_only_pointers, gives_struct, layout_of, places_of
from cuconform.api.meaning import CAPABILITIES, TYPED, Role, meaning
from cuconform.api.names import plain_form
from cuconform.api.profile import UNEXPORTED, UNTOUCHED, Profile, shipped_names, shipped_profile
from cuconform.api.structs import followed_fields, leaves_of, value_size
from cuconform.layouts.processor import processor
from cuconform.layouts.table import (
    ANSWER,
    ENTRY,
    FIRST_STACK_WORD,
    FIRST_VECTOR_WORD,
    FLAG_CLASSES,
    NO_WORD,
    NVML_ANSWER,
    NVML_PART,
    PLACE,
    POINTEE,
    RESOLVER_NAME,
    TABLE,
    Capture,
    Library,
    Pointer,
    Special,
)
from cuconform.layouts.trace import Part

_POINTERS = {"": Pointer.NULL, UNTOUCHED: Pointer.UNTOUCHED, UNEXPORTED: Pointer.UNEXPORTED}
_CAPTURES = {role: Capture.__members__.get(role.name, Capture.OUT) for role in Role}

# The entry points that the witness has code for, less their stream suffix.
_SPECIAL = {
    "cuGetProcAddress": Special.RESOLVER,
    "cuGetProcAddress_v2": Special.RESOLVER_V2,
    "cuModuleGetFunction": Special.GIVES_FUNCTION,
    "cuKernelGetFunction": Special.GIVES_FUNCTION,
    "cuLibraryGetKernel": Special.GIVES_KERNEL,
    "cuGetExportTable": Special.GIVES_TABLE,
    "cuMemcpy2D_v2": Special.COPY_2D,
    "cuMemcpy2DUnaligned_v2": Special.COPY_2D,
    "cuMemcpy2DAsync_v2": Special.COPY_2D,
    "cuMemcpy3D_v2": Special.COPY_3D,
    "cuMemcpy3DAsync_v2": Special.COPY_3D,
    "cuMemcpy": Special.COPY_ANY,
    "cuMemcpyAsync": Special.COPY_ANY,
    "cuGraphLaunch": Special.GRAPH_LAUNCH,
}


def entry_names(profile: Profile, nvml: Sequence[str]) -> list[str]:
    """Every name that the table knows. An entry's number is its place in this list.

    It is the same for all shipped drivers, so that they share the scripts of replays."""
    return sorted({*catalogue().entries, *_shipped_symbols(), *profile.functions, *nvml, *profile.queries})


@cache
def _shipped_symbols() -> set[str]:
    profiles = map(shipped_profile, shipped_names())
    return {name for each in profiles for name in (*each.functions, *each.nvml, *each.queries)}


class _File:
    def __init__(self) -> None:
        self.data = bytearray(TABLE.size)

    def add(self, content: bytes) -> int:
        self.data += bytes(-len(self.data) % 8)
        self.data += content
        return len(self.data) - len(content)

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")


def _pointee(entry: Entry, argument: Argument, file: _File) -> bytes:
    assert argument.pointer
    role, count, count_from, sized_by = argument.pointer
    length = {"count": count}
    if count_from or sized_by:
        counter = layout_of(entry.name).named(count_from or sized_by)
        size = counter.element or counter.type.size
        length |= {"count_word": counter.word, "count_size": size, "count_is_pointer": bool(counter.element)}
    if sized_by:
        enum = counter.param.type
        pairs = [(number, value_size(enum, number)) for _, number in catalogue().type(enum).values]
        packed = b"".join(struct.pack("<2I", number & 0xFFFFFFFF, size) for number, size in pairs if size)
        default = meaning().value_sizes[catalogue().canonical(enum)]["default"]
        length |= {"sizes": file.add(packed + bytes(8)), "count": default}
    return POINTEE.pack(word=argument.word, role=_CAPTURES[role], element=argument.element, **length)


def _field_pointees(argument: Argument) -> Iterator[bytes]:
    """Of an array of structs, only the first is looked into."""
    for part, leaf in enumerate(followed_fields(argument.type.to), Part.FIELD):
        assert leaf.pointer
        element = (catalogue().type(leaf.type.to).size or 1) if leaf.pointer.role in TYPED else 0
        counter = (
            {"count_offset": leaf.counter.offset, "count_size": leaf.counter.type.size}
            if leaf.counter
            else {}
        )
        tag = {"has_tag": 1, "tag_offset": leaf.tags[0][0], "tag": leaf.tags[0][1]} if leaf.tags else {}
        alike = (other for other in leaves_of(argument.type.to) if other.tags == leaf.tags)
        kernel = next((other.offset for other in alike if other.type_name == "CUkernel"), 0)
        yield POINTEE.pack(
            word=argument.word, part=part, role=_CAPTURES[leaf.pointer.role], element=element,
            count=leaf.pointer.count, offset=leaf.offset, kernel_offset=kernel, **counter, **tag,
        )  # fmt: skip


def _pointees(entry: Entry, file: _File) -> Iterator[bytes]:
    for argument in layout_of(entry.name).arguments if entry.capability != "resolve" else ():
        if argument.role:
            yield _pointee(entry, argument, file)
        if argument.role in (Role.IN, Role.INOUT):
            yield from _field_pointees(argument)


def _places(name: str, file: _File) -> int:
    if (places := places_of(name, processor())) is None:
        return 0
    return file.add(b"".join(PLACE.pack(word=word, referred=size) for word, size in [*places, (NO_WORD, 0)]))


def _is_simple(entry: Entry) -> bool:
    layout = layout_of(entry.name)
    return _passed_words(entry) <= FIRST_VECTOR_WORD and all(
        argument.pointer == (Role.OUT, 1, "", "") and argument.element in (4, 8)
        for argument in layout.arguments
        if argument.role
    )


def _passed_words(entry: Entry) -> int:
    """The runtime's functions keep their names when their signatures change, and an older one may take an argument more."""
    words = layout_of(entry.name).words
    is_long = entry.library == "runtime" and len(entry.params or ()) >= 6
    return max(words, FIRST_STACK_WORD) + 1 if is_long else words


def _entries(file: _File, profile: Profile, nvml: Sequence[str], numbers: dict[str, int]) -> dict[str, int]:
    exported = {*profile.functions, *nvml}
    families: dict[str, int] = {}
    entries: list[bytes] = []
    pointees: list[bytes] = []
    for name in numbers:
        entry, layout = catalogue().entry(name), layout_of(name)
        plain = plain_form(name) if plain_form(name) in numbers else name
        query, version, _ = profile.queries.get(name, ("", 0, 0))
        own, places = list(_pointees(entry, file)), _places(name, file)
        entries.append(
            ENTRY.pack(
                name=file.text(name), query_name=file.text(query), query_version=version,
                family=families.setdefault(entry.family, len(families)), plain=numbers[plain],
                older=numbers[catalogue().older.get(name, name)],
                first_pointee=len(pointees), pointees=len(own), words=_passed_words(entry),
                library=Library[entry.library.upper()], special=_SPECIAL.get(plain, Special.PLAIN),
                stream_word=layout.stream.word if layout.stream else NO_WORD, exported=name in exported,
                function_word=next((a.word for a in layout.arguments if a.param.type == "CUfunction"), NO_WORD),
                is_simple=plain not in _SPECIAL and not places and _is_simple(entry), places=places,
                gives_struct=entry.params is not None and gives_struct(name),
                capability=CAPABILITIES.index(entry.capability), gives_only_pointers=gives_only_pointers(name),
                is_copy=entry.capability == "copy" and entry.library == "driver", no_context=entry.meaning.no_context,
            )
        )  # fmt: skip
        pointees += own
    return {
        "entry_count": len(entries),
        "entries": file.add(b"".join(entries)),
        "pointees": file.add(b"".join(pointees)),
    }


def _resolver(file: _File, profile: Profile, numbers: dict[str, int]) -> dict[str, int]:
    names: list[bytes] = []
    answers: list[bytes] = []
    for name in sorted(profile.names):
        starts = []
        for row in (*profile.rows(name), *[()] * 2 * FLAG_CLASSES)[: 2 * FLAG_CLASSES]:
            starts.append(len(answers))
            answers += (
                ANSWER.pack(
                    from_version=version, code=code, pointer=_POINTERS.get(to) or numbers[to], status=status
                )
                for version, (code, to, status) in row
            )
        first_answer = struct.pack(f"<{len(starts) + 1}I", *starts, len(answers))
        names.append(RESOLVER_NAME.pack(name=file.text(name), first_answer=first_answer))
    return {
        "name_count": len(names),
        "names": file.add(b"".join(names)),
        "answers": file.add(b"".join(answers)),
    }


def _nvml_parts(file: _File, name: str, answer: NvmlAnswer) -> Iterator[bytes]:
    layout = layout_of(name)
    for argument in layout.arguments:
        if argument.name in answer.inputs:
            yield NVML_PART.pack(
                word=argument.word, is_version=bool(argument.pointer), value=answer.inputs[argument.name]
            )
        if pointer := argument.pointer:
            data = bytes.fromhex(answer.outputs.get(argument.name, ""))
            yield NVML_PART.pack(
                word=argument.word, is_output=1, size=argument.element * pointer.count, kept=len(data), value=file.add(data),
                room_word=layout.named(pointer.count_from).word if pointer.count_from else NO_WORD,
            )  # fmt: skip


def _nvml_answers(file: _File, numbers: dict[str, int]) -> Iterator[bytes]:
    for name, answers in recorded_device().nvml.items():
        for answer in answers:
            parts = list(_nvml_parts(file, name, answer))
            yield NVML_ANSWER.pack(
                entry=numbers[name], is_of_card=layout_of(name).arguments[0].param.type == NVML_DEVICE,
                part_count=len(parts), result=answer.result, parts=file.add(b"".join(parts)),
            )  # fmt: skip


def pack_table(profile: Profile, nvml: Sequence[str]) -> bytes:
    file, device = _File(), recorded_device()
    numbers = {name: number for number, name in enumerate(entry_names(profile, nvml))}
    answers = list(_nvml_answers(file, numbers))
    head = TABLE.pack(
        api_version=profile.api_version,
        version=file.text(profile.version),
        **_entries(file, profile, nvml, numbers),
        **_resolver(file, profile, numbers),
        device_nvml_answer_count=len(answers),
        device_nvml_answers=file.add(b"".join(answers)),
        device_process_memory=device.process_memory,
        device_further_context=device.further_context,
        device_context_memory=device.context_memory,
        device_name=file.text(device.name),
        device_attribute_count=len(device.attributes),
        device_attributes=file.add(b"".join(struct.pack("<2i", *pair) for pair in device.attributes)),
        device_limit_count=len(device.limits),
        device_limits=file.add(b"".join(struct.pack("<2Q", *pair) for pair in device.limits)),
    )
    return head + file.data[TABLE.size :]
