"""Read kernels from a cubin, where the assembler has written down each parameter's place."""

import struct
from collections.abc import Iterator

from cuconform.params.elf import EM_CUDA, Elf
from cuconform.params.kernel import Kernel, Param
from cuconform.params.layout import without_room
from cuconform.params.span import Span

_SHT_SYMTAB = 2
_SHT_INFO = 0x70000000  # .nv.info.KERNEL
_SHT_COMPAT = 0x70000086  # .nv.compat

_SYMBOL = struct.Struct("<IBBH16x")
_STT_FUNC = 2
_STO_ENTRY = 0x10  # set for a kernel, and not for a device function

# Both kinds of section are lists of attributes. The value of one in the sized format is a byte count,
# and that many bytes follow it.
_ATTRIBUTE = struct.Struct("<BBH")
_FORMAT_SIZED = 4
_PARAM = 0x17  # its size is in the top 14 bits of the last word
_LARGE_PARAM = 0x45  # replaces it in a kernel with over 4 KiB; its size is in the low 16 bits
_PARAM_FIELDS = struct.Struct("<4xHHI")
_REFERENCE = Param(0xFFFF, 0)  # to a texture, a surface or a sampler
_TOTAL_SIZE = 0x19
_COMPAT_ARCH_SPECIFIC = 9


def read_cubin(image: Span, suffix: str = "") -> Iterator[Kernel]:
    """The kernels that a cubin defines, in the order of its symbols.

    `suffix` is the architecture's, from the fatbin: a cubin never keeps "f", and nvlink 12.4 drops "a".
    """
    elf = Elf(image)
    if elf.machine != EM_CUDA:
        raise image.error(18, f"expected a cubin, and found an ELF file for machine {elf.machine}")
    arch = _arch(elf, suffix)
    infos = dict(elf.sections(_SHT_INFO))
    for name in _kernel_names(elf):
        text = name.decode("utf-8", "backslashreplace")
        info = infos.pop(b".nv.info." + name, None)
        if info is None:
            raise image.error(0, f"kernel {text[:80]!a} has no .nv.info section of its own")
        yield Kernel(text, arch, _params(elf.content(info)))


def _arch(elf: Elf, suffix: str) -> str:
    """The mark of the "a" suffix has had three places: two bits of the flags, and .nv.compat."""
    if elf.abi_version < 8:
        number, specific = elf.flags & 0xFF, bool(elf.flags & 0x800)
    else:
        number, specific = elf.flags >> 8 & 0xFF, bool(elf.flags & 0x8)
    for _, section in elf.sections(_SHT_COMPAT):
        for _, tag, value, _ in _attributes(elf.content(section)):
            specific |= tag == _COMPAT_ARCH_SPECIFIC and value == 1
    return f"sm_{number}{'a' if specific else suffix}"


def _kernel_names(elf: Elf) -> Iterator[bytes]:
    _, section = next(elf.sections(_SHT_SYMTAB), (None, None))
    if section is None:
        raise elf.span.error(0, "the cubin has no symbol table")
    table = elf.content(section)
    if table.size % _SYMBOL.size:
        raise table.error(0, "the symbol table ends inside a symbol")
    table.count_items(table.size // _SYMBOL.size)
    names = elf.strings(section.link)
    for name_at, info, other, defined_in in _SYMBOL.iter_unpack(table.read("the symbol table")):
        if other & _STO_ENTRY and info & 0xF == _STT_FUNC and defined_in:
            yield names.at(name_at)


def _attributes(section: Span) -> Iterator[tuple[int, int, int, bytes]]:
    """Each attribute's offset, tag, value and following bytes."""
    data = section.read("an attribute section")
    at = 0
    while at < len(data):
        section.count_items()
        body = at + _ATTRIBUTE.size
        if body > len(data):
            raise section.error(at, "an attribute runs past its section")
        form, tag, value = _ATTRIBUTE.unpack_from(data, at)
        if not 1 <= form <= _FORMAT_SIZED:
            raise section.error(at, f"unknown attribute format {form}")
        end = body + value if form == _FORMAT_SIZED else body
        if end > len(data):
            raise section.error(at, "an attribute runs past its section")
        yield at, tag, value, data[body:end]
        at = end


def _params(info: Span) -> tuple[Param, ...]:
    found: dict[int, Param] = {}
    total = None
    for at, tag, value, body in _attributes(info):
        if tag == _TOTAL_SIZE:
            total = value
        elif tag in (_PARAM, _LARGE_PARAM):
            if len(body) != _PARAM_FIELDS.size:
                raise info.error(at, f"a parameter record has {_PARAM_FIELDS.size} bytes, not {len(body)}")
            ordinal, offset, word = _PARAM_FIELDS.unpack(body)
            if ordinal in found:
                raise info.error(at, f"parameter {ordinal} is described twice")
            found[ordinal] = Param(offset, word >> 18 if tag == _PARAM else word & 0xFFFF)
    params: list[Param] = []
    end = 0
    for ordinal in range(len(found)):
        if ordinal not in found:
            raise info.error(0, f"parameter {ordinal} is missing")
        param = without_room(params) if found[ordinal] == _REFERENCE else found[ordinal]
        if param.offset < end:
            raise info.error(0, f"parameter {ordinal} overlaps the one before it")
        params.append(param)
        end = param.offset + param.size
    if total is not None and total != end:
        raise info.error(0, f"the parameters end at {end} bytes, but their total is given as {total}")
    return tuple(params)
