"""What a shared library says about itself."""

import os
import re
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cuconform.errors import CannotJudge
from cuconform.files import cached_while_unchanged
from cuconform.layouts.processor import processor

if TYPE_CHECKING:
    from elftools.elf.elffile import ELFFile

_LINKER_NAMES = ("_init", "_fini", "_end", "_edata", "__bss_start")
_USUAL_INDEX = b"\x01\x1b\x03\x3b"  # the form of .eh_frame_hdr that every linker writes
_OF_COVERAGE = (
    b"GCOV_PREFIX",
    b"LLVM_PROFILE_FILE",
)  # each compiler links code in that reads one of these variables
_OF_RUNTIME = (b"cudaErrorInsufficientDriver", b"cuGetExportTable")
_DRIVER_NAME = re.compile(rb"(?:cu|nvml)[A-Z]\w+(?=\0)")
_RUNTIME_NAME = re.compile(rb"\bcuda(?:[A-Z]\w+)?\0")


@dataclass(frozen=True)
class Library:
    functions: tuple[str, ...]
    data: dict[str, int]
    needed: tuple[str, ...]
    private_imports: tuple[str, ...]
    sanitizers: frozenset[str] = frozenset()  # whose runtimes it calls
    counts_coverage: bool = False
    names_runtime: bool = False  # a string in it is like the name of a runtime function
    has_runtime: bool = False  # the CUDA runtime is linked into it
    mentions: frozenset[str] = (
        frozenset()
    )  # its strings and imports that are like a driver or NVML function's name


class Segments(NamedTuple):
    interpreter: str = ""
    thread_local: int = 0  # bytes, with room to align them


@cached_while_unchanged
def read_segments(path: Path) -> Segments:
    """Of any file: a script has none."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with suppress(OSError, ELFError), path.open("rb") as stream:
        elf = ELFFile(stream)
        headers = [elf._get_segment_header(number) for number in range(elf.num_segments())]
        names = (
            os.pread(stream.fileno(), h.p_filesz - 1, h.p_offset) for h in headers if h.p_type == "PT_INTERP"
        )
        room = sum(h.p_memsz + h.p_align for h in headers if h.p_type == "PT_TLS")
        return Segments(os.fsdecode(next(names, b"")), room)
    return Segments()


def read_library(path: Path) -> Library:
    """The dynamic symbols of a shared object for this processor; anything else is refused with the reason."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    if path.exists() and not path.is_file():
        raise CannotJudge(f"{path}: not a shared object: it is not a regular file")
    try:
        with path.open("rb") as stream:
            if stream.read(4) != b"\x7fELF":
                raise CannotJudge(f"{path}: not a shared object: invalid ELF header")
            elf = ELFFile(stream)
            if elf["e_machine"] != processor().elf_machine or elf.elfclass != 64:
                built_for = f"{elf.get_machine_arch()}, ELFCLASS{elf.elfclass}"
                raise CannotJudge(
                    f"{path}: built for another architecture ({built_for}), not {processor().title}"
                )
            if elf["e_type"] != "ET_DYN":
                raise CannotJudge(f"{path}: not a shared object: its ELF type is {elf['e_type']}")
            return _symbols(elf)
    except OSError as error:
        raise CannotJudge(f"{path}: cannot open shared object file: {error.strerror}") from error
    except (ELFError, ValueError, IndexError, OverflowError) as error:
        raise CannotJudge(f"{path}: truncated or corrupt shared object: {error}") from error


known_library = cached_while_unchanged(read_library)


def _symbols(elf: "ELFFile") -> Library:
    dynamic: Any = next(elf.iter_segments("PT_DYNAMIC"), None)
    if dynamic is None:
        raise ValueError("it has no dynamic section")
    table: Any = next(elf.iter_sections("SHT_DYNSYM"), dynamic)
    private = _private_versions(elf)
    versions: Any = next(elf.iter_sections("SHT_GNU_versym"), None) if private else None
    functions, data, imports, sanitizers = [], {}, [], set[str]()
    undefined = list[str]()
    for index, symbol in enumerate(table.iter_symbols()):
        kind = symbol["st_info"]["type"]
        if symbol["st_shndx"] == "SHN_UNDEF":
            undefined.append(symbol.name)
            sanitizers |= {kind for kind in ("asan", "tsan", "ubsan") if symbol.name.startswith(f"__{kind}_")}
            versioned = versions is not None and versions.get_symbol(index)["ndx"] in private
            if versioned or symbol.name.startswith(("__libc_dl", "_dl_sym", "_dl_vsym")):
                imports.append(symbol.name)
        elif kind == "STT_OBJECT" and symbol["st_shndx"] != "SHN_ABS":
            data[symbol.name] = symbol["st_size"]
        elif kind in ("STT_FUNC", "STT_LOOS", "STT_NOTYPE") and not symbol.name.startswith(_LINKER_NAMES):
            functions.append(symbol.name)
    needed = tuple(tag.needed for tag in dynamic.iter_tags("DT_NEEDED"))
    section = elf.get_section_by_name(".rodata")
    texts = section.data() if section else b""
    mentions = _DRIVER_NAME.findall(b"\0".join((b"", texts, *(name.encode() for name in undefined), b"")))
    return Library(
        tuple(sorted(set(functions))), dict(sorted(data.items())), needed, tuple(sorted(imports)), frozenset(sanitizers),
        counts_coverage=any(name in texts for name in _OF_COVERAGE), names_runtime=bool(_RUNTIME_NAME.search(texts)),
        has_runtime=all(text in texts for text in _OF_RUNTIME), mentions=frozenset(name.decode() for name in mentions),
    )  # fmt: skip


def _private_versions(elf: "ELFFile") -> set[int]:
    section: Any = next(elf.iter_sections("SHT_GNU_verneed"), None)
    wanted = [item for _, items in section.iter_versions() for item in items] if section else []
    return {item["vna_other"] for item in wanted if item.name == "GLIBC_PRIVATE"}


def frame_index(elf: "ELFFile") -> list[tuple[int, int]]:
    """In their order: where each function starts, and where its entry in .eh_frame is. A stripped file has this too."""
    index = elf.get_section_by_name(".eh_frame_hdr")
    if not (index and (table := index.data()).startswith(_USUAL_INDEX)):
        return []
    (count,), base = struct.unpack_from("<I", table, 8), index["sh_addr"]
    return [
        (base + start, base + entry) for start, entry in struct.iter_unpack("<ii", table[12 : 12 + 8 * count])
    ]
