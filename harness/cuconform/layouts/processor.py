"""The processors that cuconform runs on. Each has its code in a folder of its name under `shim/processor/`."""

import os
import platform
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from cuconform.errors import CannotJudge


class Flow(NamedTuple):
    """Capstone's mnemonics. After one that `ends`, the next instruction does not run. `narrows` matches the operands too,
    and so does `stores`: a write that is not to the stack or to thread-local storage."""

    jumps: re.Pattern[str]
    ends: re.Pattern[str]
    calls: re.Pattern[str]
    pads: re.Pattern[str]
    compares: re.Pattern[str]
    narrows: re.Pattern[str]
    stores: re.Pattern[str]


def _flow(*patterns: str) -> Flow:
    return Flow(*map(re.compile, patterns))


class Processor(NamedTuple):
    """`name` is uname's. With `refers_to_structs`, one of over 16 bytes is passed by reference.
    `direct_call` reads the `call_size` bytes of one, and gives the distance from their end to its callee.
    `counter_code` matches the instructions that read the time counter, and `capstone` names its architecture and mode."""

    name: str
    title: str
    elf_machine: str
    oldest_glibc: tuple[int, int]
    integer_registers: int
    refers_to_structs: bool
    call_size: int
    direct_call: Callable[[bytes], int | None]
    counter_code: bytes
    capstone: tuple[str, str]
    flow: Flow


def _call_rel32(code: bytes) -> int | None:
    return int.from_bytes(code[1:], "little", signed=True) if code[:1] == b"\xe8" else None


def _branch_with_link(code: bytes) -> int | None:
    opcode, words = divmod(int.from_bytes(code, "little"), 1 << 26)
    return 4 * (words - (words >> 25 << 26) - 1) if opcode == 0b100101 else None


PROCESSORS = {
    "x86_64": Processor(
        "x86_64",
        "x86-64",
        "EM_X86_64",
        (2, 28),
        6,
        False,
        5,
        _call_rel32,
        rb"\x0f(\x31|\x01\xf9)",
        ("CS_ARCH_X86", "CS_MODE_64"),
        _flow(
            r"(\w+ )?j\w+", r"(\w+ )?(jmp|ret)|ud2|hlt", r"(\w+ )?call", "nop|int3", "cmp|test|and",
            r"movzx \w+, (word ptr|[a-d]x$|[sd]i$|bp$|r\d+w$)|(inc|add|xadd) word ptr|lock \w+ word ptr",
            r"(lock )?(v?mov\w*|add|sub|inc|dec|and|or|xor|xchg|xadd|cmpxchg\w*|bt[rs]|set\w+) \w+ ptr \[(?!rsp|rbp - )",
        ),
    ),
    # Under an audit module, an older loader loses x8, which says where a function is to return a struct.
    "aarch64": Processor(
        "aarch64",
        "aarch64",
        "EM_AARCH64",
        (2, 35),
        8,
        True,
        4,
        _branch_with_link,
        rb"[\x40-\x5f]\xe0\x3b\xd5",
        ("CS_ARCH_ARM64", "CS_MODE_ARM"),
        # A large number is moved into a register before it is compared.
        _flow(
            r"br?|b\.\w+|[ct]bn?z", r"br?|ret\w*|brk|udf", "bl", "nop|udf", "cmp|tst|ands?|mov",
            r"uxth|ldrh|and .*#0xffff$", r"(st|cas|swp|ld(add|set|clr))\w* .*\[(?!sp|x29)",
        ),
    ),
}  # fmt: skip


@cache
def processor() -> Processor:
    """This machine's, if the system is one that cuconform can work on."""
    system, machine = platform.system(), platform.machine()
    if system != "Linux" or machine not in PROCESSORS:
        titles = " or ".join(each.title for each in PROCESSORS.values())
        raise CannotJudge(f"cuconform needs Linux on {titles}, not {system} on {machine}")
    found, (library, version) = PROCESSORS[machine], platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < found.oldest_glibc:
        oldest = ".".join(map(str, found.oldest_glibc))
        has = f"glibc {version}" if library == "glibc" else "another C library, such as musl"
        raise CannotJudge(
            f"cuconform needs glibc {oldest} or later on {found.title}, and this system has {has}"
        )
    if not os.path.exists("/proc/self/exe"):
        raise CannotJudge("cuconform needs /proc, and it is not mounted")
    return found
