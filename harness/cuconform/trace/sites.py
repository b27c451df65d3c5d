"""From the stack of a thread that died or hung to its site: the manner, and the hook's function."""

import re
import signal
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cuconform.build.sanitizers import RUNTIME
from cuconform.layouts.trace import FaultKind, Side
from cuconform.trace.format import Fault, Frame
from cuconform.trace.steps import Manner, Site

if TYPE_CHECKING:
    from cuconform.trace.functions import Function

_LONGEST_NAME = 60
_NEAR_NULL = 64 << 10  # Linux maps nothing below this
_SI_KERNEL = 0x80  # the processor gave no address, as for one that is not canonical
_BY_KIND: dict[int, Manner] = {
    FaultKind.OVERFLOW: Manner.OVERFLOW,
    FaultKind.EXIT: Manner.EXIT,
    FaultKind.LOCK: Manner.LOCK,
    FaultKind.WAIT: Manner.WAIT,
    FaultKind.SPIN: Manner.SPIN,
}
_BY_SIGNAL: dict[int, Manner] = {
    signal.SIGABRT: Manner.ABORT,
    signal.SIGFPE: Manner.DIVIDE,
    signal.SIGILL: Manner.TRAP,
    signal.SIGTRAP: Manner.TRAP,
}
_BEGIN_NOWHERE = (Manner.EXIT, Manner.NULL_CALL)  # their stacks start in the witness, or at address 0
# The system's folders, and the languages' runtimes wherever they are.
_SYSTEM_LIBRARY = re.compile(
    r"^(/usr)?/lib(64)?/([^/]+-linux-gnu/)?[^/]+$"
    r"|/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|(a|t|l|ub)san|clang_rt\.[^/]+|cuconform_clock))\.so[^/]*$"
)
# In a mangled name, what may stand between identifiers: scopes, qualifiers, linkage and abbreviations of `std`.
_BETWEEN_NAMES = re.compile(r"[NZLKVRO]+|S[tabsiod]|S[0-9A-Z]*_")
_STANDARD_LIBRARY = re.compile(r"_ZZ?N?K?(S[tabsiod]|9__gnu_cxx|10__cxxabiv1)")


def find_sites(
    faults: Sequence[Fault], libraries: Sequence[Path], others: Sequence[Path]
) -> tuple[Site, ...]:
    """`libraries` are the hook's, and `others` the hooks stacked with it. The files must still be there."""
    deaths = [fault for fault in faults if fault.kind < FaultKind.LOCK]
    stopped = [fault for fault in faults if fault.kind >= FaultKind.LOCK]
    stopped.sort(key=lambda fault: (fault.in_daemon, fault.pid, fault.tid != fault.pid, fault.tid))
    return tuple(_site(fault, libraries, others) for fault in (*deaths, *stopped))


def _site(fault: Fault, libraries: Sequence[Path], others: Sequence[Path]) -> Site:
    manner, own = _manner(fault), hook_files(fault.frames, [*libraries, Path(fault.program)], others)
    functions = _hook_functions(fault, own)
    # The standard library's templates are compiled into the hook, and every part of it shares them.
    functions = [each for each in functions if not _STANDARD_LIBRARY.match(each.symbol)] or functions
    if manner in (Manner.ABORT, Manner.EXIT):
        while len(functions) > 1 and _is_fatal_helper(*functions[:2]):
            del functions[0]
    names = [plain_name(function.symbol) or f"at-{function.start:x}" for function in functions]
    if manner == Manner.OVERFLOW:
        # Where in a recursion the stack ends is chance. Which functions recur is not.
        names = sorted(name for name, count in Counter(names).items() if count > 1) or names
    frames = (frame for frame in fault.frames if frame.path or manner not in _BEGIN_NOWHERE)
    innermost = next((frame.path for frame in frames if frame.path in own or not _is_systems(frame)), "")
    name = names[0] if names else ""
    holder = fault.address if manner == Manner.LOCK else 0
    return Site(
        manner, name, fault.pid, fault.tid, fault.in_daemon, fault.at, innermost in own, fault.frames, holder
    )


def _is_systems(frame: Frame) -> bool:
    return frame.side != Side.BEHIND and bool(_SYSTEM_LIBRARY.search(frame.path))


def _is_fatal_helper(function: "Function", caller: "Function") -> bool:
    """With no name, a cold part cannot be told from a whole function. The caller shows which function it is."""
    return not (function.returns if function.symbol else caller.callee_returns)


def _manner(fault: Fault) -> Manner:
    if fault.kind != FaultKind.SIGNAL:
        return _BY_KIND.get(fault.kind, Manner.SIGNAL)
    if fault.signal == signal.SIGABRT and (runtime := _reporter(fault)):
        return Manner(runtime)
    if fault.signal not in (signal.SIGSEGV, signal.SIGBUS) or fault.code <= 0:  # the second was sent
        return _BY_SIGNAL.get(fault.signal, Manner.SIGNAL)
    if fault.code == _SI_KERNEL or fault.address >= _NEAR_NULL:
        return Manner.ADDRESS
    is_call = any(not frame.path and frame.offset == fault.address for frame in fault.frames)
    return Manner.NULL_CALL if is_call else Manner.NULL


def _reporter(fault: Fault) -> str:
    """The sanitizer that called abort, if one did. Clang's runtime for addresses has the other in it."""
    for frame in fault.frames:
        if runtime := RUNTIME.search(frame.path):
            return f"{runtime['kind']}san"
        if frame.path and not _is_systems(frame):
            break
    return ""


def hook_files(frames: Iterable[Frame], libraries: Sequence[Path], others: Sequence[Path]) -> dict[str, Path]:
    """Those that are the hook's own code, by the path that its frames have."""
    named = {path.resolve() for path in libraries}
    foreign = {path.resolve() for path in others}
    files = {
        path: Path(path).resolve() for path in {frame.path for frame in frames if frame.side == Side.HOOK}
    }
    return {
        path: file
        for path, file in files.items()
        if "/" in path and (file in named or not (file in foreign or _SYSTEM_LIBRARY.search(str(file))))
    }


def _hook_functions(fault: Fault, own: dict[str, Path]) -> list["Function"]:
    """Innermost first."""
    from cuconform.trace.functions import function_at  # most runs have no fault, and need not load pyelftools

    functions = (function_at(own[frame.path], frame.offset) for frame in fault.frames if frame.path in own)
    return [function for function in functions if not function.is_entry_point]


def plain_name(symbol: str) -> str:
    """A name that is the same at every level of optimisation, and can stand in a finding's id."""
    name = re.sub(r"(\.(cold|part|isra|constprop|lto_priv|localalias|llvm|__uniq|\d+))+$|@.*", "", symbol)
    if name.startswith("_Z"):
        name = "-".join(_identifiers(name)[-2:]) or name
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name)[-_LONGEST_NAME:]


def _identifiers(mangled: str) -> list[str]:
    """Those of a C++ or Rust name, up to its parameters. Template arguments are passed over."""
    found: list[str] = []
    at, depth = 2, 0
    is_nested = mangled.lstrip("_Z").startswith("N")
    while at < len(mangled):
        if length := re.match(r"(B?)(\d+)", mangled[at:]):  # B marks an ABI tag
            start = at + length.end()
            at = start + int(length[2])
            if not depth and not length[1]:
                found.append(mangled[start:at])
                if not is_nested:
                    break
        elif depth:
            # A literal, a reference to an earlier part, or one letter, which may open or close a group.
            part = re.match(r"L[a-z]n?\d+E|[ST][0-9A-Z]*_|A\d+_|.", mangled[at:])
            text = part[0] if part else "E"
            at, depth = at + len(text), depth + (text in ("I", "N", "J", "F", "X", "L")) - (text == "E")
        elif mangled[at] == "I":
            at, depth = at + 1, 1
        elif between := _BETWEEN_NAMES.match(mangled, at):
            at = between.end()
        else:
            break
    return [name for name in found if not re.fullmatch(r"h[0-9a-f]{16}|_GLOBAL__N_1", name)]
