"""`cuconform explain NAME`: all that the catalogue, the profiles and the recordings say of one function."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from cuconform.advise.program import real_programs
from cuconform.advise.sections import joined, section
from cuconform.api.catalogue import Entry, catalogue, declare
from cuconform.api.device import recorded_device
from cuconform.api.meaning import meaning
from cuconform.api.names import family_of
from cuconform.api.profile import Profile, shipped_names, shipped_profile
from cuconform.errors import CannotJudge
from cuconform.trace.reach import Reach, recorded_reaches, recorded_uses

STREAM_FLAGS = {0: "legacy stream", 2: "per-thread stream"}
_NEEDS_NEWER_DRIVER = 36
_GIVE_ERRORS = ("cudaGetLastError", "cudaPeekAtLastError")


def explain_function(name: str) -> str:
    family, families = family_of(name), catalogue().families
    if family not in families:
        known = {other.lower(): other for other in (*families, *real_programs())}
        near = ", ".join(known[match] for match in get_close_matches(family.lower(), known, n=5))
        hint = f"the nearest are {near}" if near else f"the real programs are {', '.join(real_programs())}"
        raise CannotJudge(f"no function or real program {name!r}; {hint}")
    members = families[family]
    library, capability = members[0].library, members[0].capability
    profiles = [shipped_profile(profile) for profile in shipped_names()]
    others = sorted(
        other
        for other, (entry, *_) in families.items()
        if other != family and (entry.library, entry.capability) == (library, capability)
    )
    return joined(
        f"{family}: {library} API, in the group of functions `{capability}`",
        _recorded(family, library) if library != "nvml" else "",
        section("Real programs that call it", _programs(family)),
        section("Signatures", (line for entry in members for line in _signature(entry, profiles))),
        section("Structures", _structures(members)),
        section(
            f"Version steps, by the resolver of driver {profiles[-1].name}", _steps(family, profiles[-1])
        ),
        section(
            f"Other functions in the group `{capability}`",
            [", ".join(others)] if others and library != "nvml" else [],
        ),
    )


def reaches_of(family: str) -> list[Reach]:
    """Of a runtime function. A call that was refused before it reached the driver says nothing, unless it only
    gives an earlier call's error."""
    called = (reach for reach in recorded_reaches() if family_of(reach.function) == family)
    return [reach for reach in called if reach.entry or not reach.result or family in _GIVE_ERRORS]


def why_unrecorded(family: str) -> str:
    """For a runtime function with no reaches."""
    codes = {reach.result for reach in recorded_reaches() if family_of(reach.function) == family}
    if codes == {_NEEDS_NEWER_DRIVER}:
        return (
            f"It needs a newer driver than {recorded_device().driver}, on which the programs were recorded."
        )
    reasons = meaning().unrecorded
    return reasons.get(family) or reasons.get(catalogue().families[family][0].capability, "")


def _programs(family: str) -> Iterator[str]:
    uses = [use for use in recorded_uses() if family_of(use.entry) == family]
    for entry in sorted({use.entry for use in uses}):
        yield f"{entry}: {', '.join(dict.fromkeys(use.program for use in uses if use.entry == entry))}"


def _recorded(family: str, library: str) -> str:
    at_runtime = library == "runtime"
    found = (
        reaches_of(family) if at_runtime else [r for r in recorded_reaches() if family_of(r.entry) == family]
    )
    if at_runtime and not found:
        return section(
            "Why no recording shows what it reaches",
            [why_unrecorded(family)],
        )
    cells: dict[tuple[str, str], list[Reach]] = defaultdict(list)
    for reach in found:
        cells[reach.mode, reach.toolkit].append(reach)
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (mode, toolkit), reaches in cells.items():
        routes = " or ".join(dict.fromkeys(reach.route for reach in reaches if reach.route))
        alike[(mode, routes, *(_reached(reaches) if at_runtime else _callers(reaches)))].append(toolkit)
    modes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (mode, *rest), toolkits in alike.items():
        modes[(", ".join(toolkits), *rest)].append(mode)
    lines, known = [], {reach.toolkit for reach in found}
    for (versions, routes, *details), names in modes.items():
        lines.append(f"CUDA {versions}; {' or '.join(names)} default stream")
        lines += [f"  {detail}" for detail in details]
        lines += [f"  found by {routes}"] * bool(routes)
    silent = dict.fromkeys(r.toolkit for r in recorded_reaches() if at_runtime and r.toolkit not in known)
    lines += [f"CUDA {', '.join(silent)}: not known, since no recorded program calls it there"] * bool(silent)
    heading = "Driver functions that it calls" if at_runtime else "Runtime functions that call it"
    return section(f"{heading}, as recorded on a GPU", lines or ["No recorded runtime program calls it."])


def _reached(reaches: list[Reach]) -> list[str]:
    return [", ".join(dict.fromkeys(reach.entry for reach in reaches if reach.entry)) or "no entry point"]


def _callers(reaches: list[Reach]) -> Iterator[str]:
    for entry in dict.fromkeys(reach.entry for reach in reaches):
        functions = sorted({family_of(r.function) for r in reaches if r.entry == entry and r.function})
        yield f"{entry}, from {', '.join(functions) or 'start-up or generated code'}"


def _signature(entry: Entry, profiles: list[Profile]) -> Iterator[str]:
    yield entry.prototype()
    facts = [f"since CUDA {entry.since // 1000}.{entry.since % 1000 // 10}"] if entry.since else []
    if entry.library == "driver":
        having = [profile.name for profile in profiles if entry.name in profile.entry_points]
        drivers = "every shipped driver" if len(having) == len(profiles) else ", ".join(having)
        facts.append(f"exported by {drivers or 'no shipped driver'}")
    if facts:
        yield f"  {'; '.join(facts)}"


def _structures(members: list[Entry]) -> Iterator[str]:
    """Those that the parameters are, or point to."""
    known = catalogue()
    given = (param.type for entry in members for param in entry.params or ())
    names = (known.type(name).to if known.type(name).kind == "pointer" else name for name in given)
    for name in dict.fromkeys(name.removeprefix("const ") for name in names):
        if (described := known.type(name)).fields:
            fields = " ".join(f"{declare(field.type, field.name)};" for field in described.fields)
            yield f"{name}, {described.size} bytes: {fields}"


def _steps(family: str, profile: Profile) -> Iterator[str]:
    for flags, mode in STREAM_FLAGS.items():
        steps = [step for step in profile.rows(family)[flags] if step.version <= profile.api_version]
        if answers := [f"{step.answer.entry} from {step.version}" for step in steps if step.answer.entry]:
            yield f"{mode}: {', '.join(answers)}"
