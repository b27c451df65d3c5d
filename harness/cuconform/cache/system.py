"""What a built file depends on beside its sources: the processor, the C library and the compiler."""

import os
import platform
import shlex
import shutil
import subprocess
from functools import cache

from cuconform.errors import CannotJudge
from cuconform.layouts.processor import processor


def compiler() -> list[str]:
    """The command in `$CC`, else the first usual name on the path."""
    processor()
    return list(_found(os.environ.get("CC", ""), os.environ.get("PATH")))


@cache
def _found(chosen: str, search: str | None) -> tuple[str, ...]:
    if words := shlex.split(chosen):
        if not shutil.which(words[0], path=search):
            raise CannotJudge(f"no C compiler: CC is {words[0]!r}, which cannot be run")
        return tuple(words)
    for name in ("cc", "gcc", "clang"):
        if shutil.which(name, path=search):
            return (name,)
    raise CannotJudge("no C compiler: install gcc or clang, or set CC")


def extra_flags() -> list[str]:
    """`$CUCONFORM_CFLAGS`, such as -Werror."""
    return shlex.split(os.environ.get("CUCONFORM_CFLAGS", ""))


@cache
def machine_facts() -> tuple[str, ...]:
    return (platform.machine(), *platform.libc_ver())


def compiler_facts() -> tuple[str, ...]:
    return (*_described(tuple(compiler())), *extra_flags())


@cache
def _described(command: tuple[str, ...]) -> tuple[str, ...]:
    """The name alone may be a wrapper's, or a link that an upgrade moves."""
    try:
        done = subprocess.run([*command, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise CannotJudge(f"cannot run {command[0]}: {error.strerror}") from error
    return (*command, os.fsdecode(done.stdout.partition(b"\n")[0]))
