"""Building the C programs in programs/ for a test."""

from pathlib import Path

from cuconform.build.compiler import compile_c
from cuconform.build.shim import shim
from cuconform.runner.selection import one_driver

PROGRAMS = Path(__file__).parent / "programs"


def standin():
    return one_driver("580", None)


def build(folder, name, *options):
    compile_c(folder / name, *shim().includes, PROGRAMS / f"{name}.c", *options, "-ldl", "-lrt")
    return folder / name


def linked_program(folder, *options, name="linked"):
    driver = standin().folder
    return build(folder, name, "-Wl,--allow-shlib-undefined", f"-L{driver}", "-l:libcuda.so.1", *options)
