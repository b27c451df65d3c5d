"""Whether a program or library reads the processor's time counter, which no simulated clock can reach."""

import re
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path

from cuconform.build.code import decoder
from cuconform.build.elf import frame_index
from cuconform.cache.entries import cached
from cuconform.files import cached_while_unchanged
from cuconform.layouts.processor import processor


@cached_while_unchanged
def reads_counter(path: Path) -> bool:
    def save(folder: Path) -> None:
        (folder / "answer").write_text("yes" * _has_instruction(path))

    with suppress(OSError):  # a daemon's command may be found only once it has its variables
        status = path.stat()
        key = f"{path.resolve()} {status.st_size} {status.st_ctime_ns}"
        return bool((cached("counter", key, save, compiled=False) / "answer").read_text())
    return False


def _has_instruction(path: Path) -> bool:
    """Its bytes may be part of another instruction, so each function that has them is decoded up to there."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with suppress(ELFError), path.open("rb") as file:
        elf = ELFFile(file)
        text = elf.get_section_by_name(".text")
        code, base = (text.data(), text["sh_addr"]) if text else (b"", 0)
        starts = [0, *(start - base for start, _ in frame_index(elf) if start > base)]
        for found in re.finditer(processor().counter_code, code):
            start = starts[bisect_right(starts, found.start()) - 1]
            if any(at == found.start() for at, *_ in decoder().disasm_lite(code[start : found.end()], start)):
                return True
    return False
