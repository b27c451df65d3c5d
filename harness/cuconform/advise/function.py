"""`cuconform explain NAME`: all that the catalogue, the profiles and the recordings say of one function."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from cuconform.advise.sections import joined, section
from cuconform.api.catalogue import Entry, catalogue, declare
from cuconform.api.names import family_of
from cuconform.api.profile import Profile, shipped_names, shipped_profile
from cuconform.errors import CannotJudge
from cuconform.trace.reach import Reach, recorded_reaches

STREAM_FLAGS = {0: "legacy stream", 2: "per-thread stream"}


def explain_function(name: str) -> str:
    family, families = family_of(name), catalogue().families
    if family not in families:
        known = {other.lower(): other for other in families}
        near = ", ".join(known[match] for match in get_close_matches(family.lower(), known, n=5))
        raise CannotJudge(f"no runtime or driver function {name!r}{near and '; the nearest are '}{near}")
    members = families[family]
    library, capability = members[0].library, members[0].capability
    profiles = [shipped_profile(profile) for profile in shipped_names()]
    others = sorted(
        other
        for other, (entry, *_) in families.items()
        if other != family and (entry.library, entry.capability) == (library, capability)
    )
    return joined(
        f"{family}: {library} API, capability {capability}",
        _recorded(family, library) if library != "nvml" else "",
        section("Signatures", (line for entry in members for line in _signature(entry, profiles))),
        section("Structures", _structures(members)),
        section(
            f"Version steps, by the resolver of driver {profiles[-1].name}", _steps(family, profiles[-1])
        ),
        section(
            f"Other members of {capability}", [", ".join(others)] if others and library != "nvml" else []
        ),
    )


def _recorded(family: str, library: str) -> str:
    at_runtime = library == "runtime"
    cells: dict[tuple[str, str], list[Reach]] = defaultdict(list)
    for reach in recorded_reaches():
        if family_of(reach.function if at_runtime else reach.entry) == family:
            cells[reach.mode, reach.toolkit].append(reach)
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (mode, toolkit), reaches in cells.items():
        routes = " or ".join(dict.fromkeys(reach.route for reach in reaches))
        alike[(mode, routes, *(_reached(reaches) if at_runtime else _callers(reaches)))].append(toolkit)
    modes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (mode, *rest), toolkits in alike.items():
        modes[(", ".join(toolkits), *rest)].append(mode)
    lines = []
    for (versions, routes, *details), names in modes.items():
        lines.append(f"CUDA {versions}; {' or '.join(names)} stream; by {routes}")
        lines += [f"  {detail}" for detail in details]
    nothing = (
        "No recorded program reaches the driver through it."
        if at_runtime
        else "No recorded program calls it."
    )
    heading = "What it reaches" if at_runtime else "What reaches it"
    return section(f"{heading}, as recorded on a GPU", lines or [nothing])


def _reached(reaches: list[Reach]) -> list[str]:
    return [", ".join(dict.fromkeys(reach.entry for reach in reaches))]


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
