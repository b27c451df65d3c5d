"""A reproducer for a failure that no one call explains: the case's own step, with what it needs to stand alone."""

import re
import shutil
from pathlib import Path

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.api.names import RESOLVERS
from cuconform.build.compiler import render
from cuconform.build.header import write_header
from cuconform.build.hooks import write_hook
from cuconform.execute.process import Failing, execute
from cuconform.files import SHIM
from cuconform.judge.invariants.share import bounds_of
from cuconform.layouts.trace import Arm, MarkKind, TrapMode
from cuconform.reproduce.emit import literal
from cuconform.reproduce.failure import Failure

_COPIED = (
    "include/probe.h",
    "probe/inside.h",
    "probe/probe.c",
    "probe/actors.c",
    "reproduce/alone.c",
    "reproduce/support.h",
)
_ENUMS = (("mark", "MARK_", MarkKind), ("arm_mode", "ARM_", Arm), ("trap_mode", "TRAP_", TrapMode))
_STACKED = {"stacked-last": -1, "stacked-first": 1}
_DRIVER, _NVML = "stubs/libcuda.so.1", "stubs/libnvidia-ml.so.1"


def _included(source: Path, found: dict[str, Path]) -> dict[str, Path]:
    """The files beside it that it includes, by the names that it gives them."""
    for name in re.findall(r'#include "([\w.-]+)"', source.read_text()):
        if name not in found and (source.parent / name).is_file():
            found[name] = source.parent / name
            _included(found[name], found)
    return found


def _libraries(failure: Failure, folder: Path) -> dict[str, tuple[str, list[str]]]:
    """Each with its sources, and the libraries that it is linked to."""
    libraries = {}
    for source in failure.cell.case.libraries:
        shutil.copyfile(source, folder / f"lib-{source.name}")
        needs = re.findall(r"/\* needs: (\S+) \*/", source.read_text())
        linked = [_DRIVER if name == "libcuda.so.1" else f"lib/{name}" for name in needs]
        libraries[f"lib/lib{source.stem}.so"] = (f"lib-{source.name}", linked)
    if failure.cell.case.setting in _STACKED:
        (folder / "second").mkdir()
        write_hook(folder / "second", ["allocate", "free", "copy", "launch"])
        for name in ("Makefile", "hook.yaml"):
            (folder / "second" / name).unlink()
        libraries["lib/libsecond-hook.so"] = ("second/hook.c second/wrappers.c", [])
    return libraries


def _environment(failure: Failure) -> list[str]:
    """How the failing job's differs from the manifest's."""
    job, usual = failure.jobs[1], failure.session.hook.environment
    own = job.hook.environment if job.hook else usual
    changed = [
        name + (f"={own[name]}" if name in own else "") for name in usual if own.get(name) != usual[name]
    ]
    visible = ",".join(map(str, failure.cell.case.visible))
    return changed + [f"CUDA_VISIBLE_DEVICES={visible}"] * bool(visible)


def write_probe(failure: Failure, folder: Path, head: str) -> None:
    case, profile, (control, job) = failure.cell.case, failure.cell.driver.profile, failure.jobs
    sources = _included(case.program, {})
    for name, source in (*sources.items(), *((Path(name).name, SHIM / name) for name in _COPIED)):
        shutil.copyfile(source, folder / name)
    (folder / "reproducer.c").write_text(head + case.program.read_text())
    text = "\n".join(source.read_text() for source in (case.program, *sources.values(), *case.libraries))
    named = set(re.findall(r"\b(?:cu|nvml)[A-Z]\w+", text)) & catalogue().entries.keys()
    has_spies = bool(job.failing or re.search(r"probe_(hold|inject|delay)", text))
    steps = execute(job).trace.steps.values() if has_spies else ()
    spied = {below.entry for step in steps for below in step.below} - set(RESOLVERS)
    entries = [catalogue().entry(name) for name in sorted({"cuInit", *named, *spied})]
    words = set(re.findall(r"\w+", text))
    types = (
        n for n, each in catalogue().types.items() if n in words or not words.isdisjoint(dict(each.values))
    )
    write_header(folder / "cuda_api.h", entries, types)
    render(
        "probe/entries.h.j2",
        folder / "probe_driver.h",
        names=[e.name for e in entries if e.library == "driver"],
    )
    render("reproduce/witness_link.h.j2", folder / "witness_link.h", enums=_ENUMS)
    plain = execute(control).trace.steps.values() if "OBSERVE" in text or "probe_observe" in text else ()
    hook = failure.session.hook
    render(
        "reproduce/settings.h.j2", folder / "settings.h", literal=literal,
        arguments=[str(word) for word in job.command[1:] if word != "--hooked=1" and _is_asked(str(word), text)],
        environment=_environment(failure), second_hook=_STACKED.get(case.setting, 0), replaces=hook.replaces,
        devices=len(case.card_order), context_memory=recorded_device().context_memory,
        observed=[mark.value for step in plain for mark in step.marks(MarkKind.VALUE)],
        shares=bounds_of(hook.compute_limit, 2) if case.setting == "compute" else (0, 0),
        failing=job.failing or Failing(""),
        entries=[(e, *profile.queries.get(e.name, ("", 0, 0)), e.name in spied) for e in entries],
    )  # fmt: skip
    libraries = _libraries(failure, folder)
    linked = [
        name
        for name in sorted(named)
        if name.startswith("nvml") and re.search(rf"(?<!NVML)[( &]{name}\(", text)
    ]
    stubs = {_NVML: linked} if linked else {}
    stubs |= {_DRIVER: []} if any(_DRIVER in needs for _, needs in libraries.values()) else {}
    for stub, names in stubs.items():
        (folder / stub).parent.mkdir(exist_ok=True)
        (folder / f"{stub}.c").write_text(
            "".join(f"void {name}(void) {{}}\n" for name in names or ["cuInit"])
        )
    others = ["probe.c", "actors.c", "alone.c"]
    render(
        "reproduce/Makefile.j2",
        folder / "Makefile",
        others=others,
        libraries=libraries,
        stubs=list(stubs),
        linked=[_NVML],
    )


def _is_asked(argument: str, text: str) -> bool:
    name = argument.removeprefix("--").partition("=")[0]
    return not argument.startswith("--") or name == "route" or f'"{name}"' in text
