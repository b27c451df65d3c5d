"""Building the programs that cases name."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from cuconform.build.compiler import compile_c, run_tool
from cuconform.build.shim import shim
from cuconform.build.toolkits import Toolkit
from cuconform.cache.entries import cached, digest
from cuconform.files import SHIM


@dataclass(frozen=True)
class Variant:
    """How a runtime program is built."""

    toolkit: str
    static: bool
    per_thread: bool

    @property
    def label(self) -> str:
        return f"{'static' if self.static else 'shared'}-{'per-thread' if self.per_thread else 'legacy'}"


def source_hash(program: Path) -> str:
    """Changes with the program and with the files beside it that it includes or imports. Line ends do not count."""
    text = program.read_bytes()
    names = re.findall(rb'#include "([^"]+)"', text)
    names += [name + b".py" for name in re.findall(rb"^(?:from|import) (\w+)", text, re.MULTILINE)]
    others = (program.parent / name.decode() for name in names)
    return digest(text.replace(b"\r\n", b"\n"), *(source_hash(other) for other in others if other.is_file()))


def build_probe(program: Path, libraries: tuple[Path, ...], driver_folder: Path) -> Path:
    """A driver-API probe. Its libraries lie in `lib/` beside it, where it finds them by `$ORIGIN`."""

    def build(folder: Path) -> None:
        (folder / "lib").mkdir()
        for source in libraries:
            # A line "/* needs: libother.so */" links a library to one that is listed before it.
            needs = [f"-l:{name}" for name in re.findall(r"/\* needs: (\S+) \*/", source.read_text())]
            options = (
                f"-L{folder / 'lib'}",
                f"-L{driver_folder}",
                "-Wl,--no-as-needed,-rpath,$ORIGIN",
                *needs,
            )
            compile_c(
                folder / f"lib/lib{source.stem}.so", "-shared", *shim().includes, source, *options, "-ldl"
            )
        nvml: list[str | Path] = (
            ["-Wl,--as-needed", driver_folder / "libnvidia-ml.so.1"]
            if b"nvml" in program.read_bytes()
            else []
        )
        run_path = "-Wl,--allow-shlib-undefined,--enable-new-dtags,-rpath,$ORIGIN/lib"
        compile_c(
            folder / program.stem,
            "-O1",
            *shim().includes,
            program,
            *shim().probe_library,
            *nvml,
            run_path,
            "-ldl",
        )

    key = digest(shim().folder.name, *map(source_hash, (program, *libraries)))
    return cached(f"probe-{program.stem}", key, build) / program.stem


def build_runtime_program(program: Path, variant: Variant, toolkit: Toolkit) -> Path:
    """A `.cu` file needs the toolkit's nvcc. A `.c` file needs only its runtime library."""
    key = digest(source_hash(program), SHIM / "include/probe.h", str(toolkit), str(variant.per_thread))

    def compile_object(folder: Path) -> None:
        output = folder / "program.o"
        if program.suffix == ".c":
            stream = ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"] if variant.per_thread else []
            compile_c(output, "-c", *shim().includes, *stream, program)
            return
        assert toolkit.nvcc
        stream = ["--default-stream", "per-thread" if variant.per_thread else "legacy"]
        options = [*toolkit.nvcc_flags, "-arch=all-major", "-Wno-deprecated-gpu-targets", *stream]
        run_tool([toolkit.nvcc, *options, f"-I{SHIM / 'include'}", "-c", "-o", output, program], output)

    def link(folder: Path) -> None:
        compiled = cached(f"object-{program.stem}", key, compile_object) / "program.o"
        runtime = toolkit.static_runtime if variant.static else toolkit.shared_runtime
        assert runtime
        needs = ["-lstdc++"] if program.suffix == ".cu" or variant.static else []
        compile_c(
            folder / program.stem, "-s", compiled, runtime, *shim().probe_library, *needs, "-ldl", "-lrt"
        )
        if not variant.static:
            shutil.copyfile(runtime, folder / runtime.name)

    return cached(f"program-{program.stem}-{variant.toolkit}-{variant.label}", key, link) / program.stem
