"""A library's machine code, stripped or not: its basic blocks, its stores, and the numbers that it compares with."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cuconform.build.elf import frame_index
from cuconform.cache.entries import kept_value
from cuconform.files import cached_while_unchanged
from cuconform.layouts import processor as processors
from cuconform.layouts.processor import processor

MOST_CODE = 8 << 20  # bytes; more would take longer to decode than a run does
_LAST_NUMBER = re.compile(r"(?:^|[ #])(0x[0-9a-f]+|\d+)$")
_CALL_DEPTH = 2
Instruction = tuple[int, int, str, str]  # its address, size, mnemonic and operands


class Block(NamedTuple):
    """`code` is its first four bytes, and `sizes` has those of its instructions."""

    start: int
    code: int
    sizes: bytes

    @property
    def instructions(self) -> Iterator[int]:
        return (self.start + sum(self.sizes[:count]) for count in range(len(self.sizes)))


class Function(NamedTuple):
    """A function that cuts a number to 16 bits has 65,536 among its `constants`."""

    constants: tuple[int, ...]
    callees: tuple[int, ...]


class Code(NamedTuple):
    blocks: list[Block]
    functions: dict[int, Function]  # by their starts
    stores: dict[int, int]  # the instructions that other threads may see, with their first four bytes

    def constants_from(self, start: int) -> list[int]:
        """Those of this function first, and then those of what it calls."""
        reached = [start]
        for _ in range(_CALL_DEPTH):
            reached += [c for each in reached if each in self.functions for c in self.functions[each].callees]
        functions = filter(None, map(self.functions.get, dict.fromkeys(reached)))
        return list(dict.fromkeys(number for function in functions for number in function.constants))


@cached_while_unchanged
def code_of(path: Path) -> Code:
    """Empty for a file that is too large, or that has no table of its functions."""
    return kept_value("code", (Path(__file__), Path(processors.__file__), path), lambda: _read(path))


def decoder() -> Any:
    import capstone  # slow to import

    return capstone.Cs(*(getattr(capstone, name) for name in processor().capstone))


def _bodies(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each function's start and code. The unwinding tables say where it ends, so no data is taken for code."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with suppress(ELFError, struct.error), path.open("rb") as file:
        elf = ELFFile(file)
        text, frames = elf.get_section_by_name(".text"), elf.get_section_by_name(".eh_frame")
        if text and frames and text["sh_size"] <= MOST_CODE:
            code, entries = text.data(), frames.data()
            for start, entry in frame_index(elf):
                (size,), offset = (
                    struct.unpack_from("<I", entries, entry - frames["sh_addr"] + 12),
                    start - text["sh_addr"],
                )
                yield from [(start, code[offset : offset + size])] * (0 <= offset <= len(code) - size)


def _read(path: Path) -> Code:
    code, disassembler = Code([], {}, {}), decoder()
    for start, body in _bodies(path):
        instructions = list(disassembler.disasm_lite(body, start))
        code.blocks.extend(_blocks(instructions, start, body))
        code.functions[start] = _function(instructions, range(start, start + len(body)))
        code.stores.update(
            (address, int.from_bytes(body[address - start : address - start + 4], "little"))
            for address, _, name, operands in instructions
            if "[" in operands and processor().flow.stores.match(f"{name} {operands}")
        )
    return code


def _number_in(operands: str) -> int | None:
    return int(found[1], 0) if (found := _LAST_NUMBER.search(operands)) else None


def _blocks(instructions: list[Instruction], start: int, body: bytes) -> Iterator[Block]:
    """What follows a jump or a return is code only if something leads there, as a table of jumps may."""
    flow = processor().flow
    targets = {_number_in(text) for _, _, name, text in instructions if flow.jumps.fullmatch(name)}
    first, sizes, goes_on = start, bytearray(), True
    for address, size, name, _ in instructions:
        if sizes and address in targets:
            yield Block(first, int.from_bytes(body[first - start :][:4], "little"), bytes(sizes))
            sizes.clear()
        if not sizes:
            first = address
            if not (goes_on or address in targets or (None in targets and not flow.pads.fullmatch(name))):
                continue
        sizes.append(size)
        goes_on = not flow.ends.fullmatch(name)
        if not goes_on or flow.jumps.fullmatch(name) or address + size == start + len(body):
            yield Block(first, int.from_bytes(body[first - start :][:4], "little"), bytes(sizes))
            sizes.clear()


def _function(instructions: list[Instruction], own: range) -> Function:
    flow, constants, callees = processor().flow, dict[int, None](), dict[int, None]()
    for _, _, name, operands in instructions:
        if flow.narrows.match(f"{name} {operands}"):
            constants[1 << 16] = None
        elif flow.compares.fullmatch(name) and (number := _number_in(operands)):
            constants[number] = None
        elif (flow.calls.fullmatch(name) or flow.jumps.fullmatch(name)) and (number := _number_in(operands)):
            callees |= {} if number in own else {number: None}
    return Function(tuple(constants), tuple(callees))
