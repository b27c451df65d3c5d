"""What a shared library says about itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuconform.errors import CannotJudge
from cuconform.layouts.processor import processor

if TYPE_CHECKING:
    from elftools.elf.elffile import ELFFile

_LINKER_NAMES = ("_init", "_fini", "_end", "_edata", "__bss_start")


@dataclass(frozen=True)
class Library:
    functions: tuple[str, ...]
    data: dict[str, int]
    needed: tuple[str, ...]
    private_imports: tuple[str, ...]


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


def _symbols(elf: "ELFFile") -> Library:
    dynamic: Any = next(elf.iter_segments("PT_DYNAMIC"), None)
    if dynamic is None:
        raise ValueError("it has no dynamic section")
    table: Any = next(elf.iter_sections("SHT_DYNSYM"), dynamic)
    private = _private_versions(elf)
    versions: Any = next(elf.iter_sections("SHT_GNU_versym"), None) if private else None
    functions, data, imports = [], {}, []
    for index, symbol in enumerate(table.iter_symbols()):
        kind = symbol["st_info"]["type"]
        if symbol["st_shndx"] == "SHN_UNDEF":
            versioned = versions is not None and versions.get_symbol(index)["ndx"] in private
            if versioned or symbol.name.startswith(("__libc_dl", "_dl_sym", "_dl_vsym")):
                imports.append(symbol.name)
        elif kind == "STT_OBJECT" and symbol["st_shndx"] != "SHN_ABS":
            data[symbol.name] = symbol["st_size"]
        elif kind in ("STT_FUNC", "STT_LOOS", "STT_NOTYPE") and not symbol.name.startswith(_LINKER_NAMES):
            functions.append(symbol.name)
    needed = tuple(tag.needed for tag in dynamic.iter_tags("DT_NEEDED"))
    return Library(tuple(sorted(set(functions))), dict(sorted(data.items())), needed, tuple(sorted(imports)))


def _private_versions(elf: "ELFFile") -> set[int]:
    section: Any = next(elf.iter_sections("SHT_GNU_verneed"), None)
    wanted = [item for _, items in section.iter_versions() for item in items] if section else []
    return {item["vna_other"] for item in wanted if item.name == "GLIBC_PRIVATE"}
