"""Write small cubins, fatbins and host ELF files, byte by byte, for the tests of `params`."""

import struct

import lz4.block
import zstandard

PTX_HEAD = ".version 8.4\n.target sm_90\n.address_size 64\n"
INFO = 0x70000000
COMPAT = 0x70000086


def elf(sections, machine=62, abi=0, flags=0, extended=False):
    """Each section is (name, type, data, link). They are numbered from 1."""
    names = b"\0" + b"".join(name + b"\0" for name, *_ in sections) + b".shstrtab\0"
    sections = [*sections, (b".shstrtab", 3, names, 0)]
    count, names_index = len(sections) + 1, len(sections)
    table = struct.pack("<32xQI20x", count, names_index) if extended else bytes(64)
    body, name_at = b"", 1
    for name, type_, data, link in sections:
        table += struct.pack("<II16xQQI20x", name_at, type_, 64 + len(body), len(data), link)
        body += data
        name_at += len(name) + 1
    counts = (0, 0xFFFF) if extended else (count, names_index)
    identity = b"\x7fELF" + bytes([2, 1, 1, 0, abi]) + bytes(7)
    header = struct.pack("<HHIQQQIHHHHHH", 2, machine, 1, 0, 0, 64 + len(body), flags, 64, 0, 0, 64, *counts)
    return identity + header + body + table


def param_record(ordinal, offset, size, large=False):
    word = size | 0x5000000 if large else size << 18 | 0x1F000
    return struct.pack("<BBHIHHI", 4, 0x45 if large else 0x17, 12, 0, ordinal, offset, word)


def total_record(size):
    return struct.pack("<BBH", 3, 0x19, size)


def info(params):
    total = sum(params[-1]) if params else 0
    records = [param_record(ordinal, *param, large=total > 4352) for ordinal, param in enumerate(params)]
    return b"".join(reversed(records)) + (total_record(total) if params else b"")


def cubin(kernels, abi=8, flags=90 << 8, compat=None):
    """`kernels` maps a name to (offset, size) pairs, or to the bytes of its .nv.info section.

    There is also a device function, and a kernel that another module defines.
    """
    symbols = [(b"device_function", 0, 1), (b"external", 0x10, 0)]
    symbols += [(name.encode(), 0x10, 1) for name in kernels]
    names, table = b"\0", bytes(24)
    for name, other, section in symbols:
        table += struct.pack("<IBBH16x", len(names), 0x12, other, section)
        names += name + b"\0"
    sections = [(b".strtab", 3, names, 0), (b".symtab", 2, table, 1)]
    for name, params in {"device_function": [], **kernels}.items():
        data = params if isinstance(params, bytes) else info(params)
        sections.append((b".nv.info." + name.encode(), INFO, data, 2))
    if compat:
        sections.append((b".nv.compat", COMPAT, compat, 0))
    return elf(sections, 190, abi, flags)


def entry(code, method=None, kind=None, flags=0, claimed=None):
    """One fatbin entry. `claimed` overrides the decompressed size that its header states."""
    kind = kind or (2 if code.startswith(b"\x7fELF") else 1)
    payload, sizes = code, (0, 0)
    if method:
        is_lz4 = method == "lz4"
        payload = lz4.block.compress(code, store_size=False) if is_lz4 else zstandard.compress(code)
        flags |= 0x2000 if is_lz4 else 0x8000
        sizes = (len(payload), len(code) if claimed is None else claimed)
    payload += bytes(-len(payload) % 8)
    header = struct.pack("<HHIQI20xQ8xQ", kind, 0x101, 72, len(payload), sizes[0], flags | 0x11, sizes[1])
    return header + bytes(8) + payload


def fatbin(*entries):
    body = b"".join(entries)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def host(data, section=b".nv_fatbin", **options):
    return elf([(b".text", 1, b"\xc3" * 16, 0), (section, 1, data, 0)], **options)


WITH_REFERENCES = """.version 7.0
.target sm_52, texmode_independent
.address_size 64
.visible .entry k(.param .u8 a, .param .texref t, .param .u8 b, .param .surfref s, .param .u64 c, .param .samplerref p)
{ ret; }
"""
