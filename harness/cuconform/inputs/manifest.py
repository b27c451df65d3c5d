"""A hook and the surroundings that it needs: a manifest, or a bare library with the defaults."""

import os
import re
import shlex
import shutil
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from cuconform.api.catalogue import catalogue
from cuconform.api.claims import claim_problem
from cuconform.api.names import family_of
from cuconform.inputs.secrets import secrets_in
from cuconform.inputs.yamlfile import Document, Place, read_yaml, suggest
from cuconform.layouts.node import MAX_CARDS

_OF_DEVICES = [
    f"{name}{end}" for name in ("uuid", "bus_id") for end in ("", *(f"_{n}" for n in range(MAX_CARDS)))
]
VARIABLES = ["library", "driver", "nvml", "scratch", "here", "uuids", *_OF_DEVICES]
_VARIABLE = re.compile(r"\$\{([^}]*)\}")
_MOST_SETTINGS = 64 << 10  # bytes; a larger file is not searched for secrets
VARIANT = "+"  # between a driver's name and a variant's
RESERVED = ("LD_PRELOAD", "LD_AUDIT", "CUCONFORM_TRACE")


@dataclass(frozen=True)
class Allowance:
    family: str
    becomes: str = ""
    argument: str = ""
    output: str = ""
    result: int | None = None
    answers: bool = False
    repeats: bool = False
    handles: bool = False
    defers: bool = False


@dataclass(frozen=True)
class AcceptedGap:
    family: str
    reason: str = ""


@dataclass(frozen=True)
class PrivateFile:
    """With neither `text` nor `source`, an empty folder."""

    place: str
    text: str | None = field(default=None, repr=False)
    source: str = ""


@dataclass(frozen=True)
class Daemon:
    command: tuple[str, ...] = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)
    ready: Mapping[str, str]
    timeout: float
    calls_driver: bool
    private_network: bool


@dataclass(frozen=True)
class Action:
    """It has one of `call`, `signal`, `command` and `file`."""

    name: str
    call: str = ""
    arguments: tuple[int | str, ...] = ()
    returns: int | None = None
    signal: str = ""
    command: str = field(default="", repr=False)
    file: str = ""
    text: str = field(default="", repr=False)
    effect: str = ""
    keeps_data: bool = True
    memory_limit: int = 0
    wait: float = 0


@dataclass(frozen=True)
class Manifest:
    """Its `repr` leaves out whatever may hold one of its `secrets`, since pytest prints that in a failure."""

    path: Path  # of the manifest, or of the library where there is none
    name: str
    libraries: tuple[Path, ...]
    replaces: bool = False
    driver_names: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    claims: tuple[str, ...] = ()
    memory_limit: int = 0
    allow: tuple[Allowance, ...] = ()
    gpu: bool = True
    overlap: bool = True
    timeout: float = 0
    files: tuple[PrivateFile, ...] = ()
    daemons: tuple[Daemon, ...] = ()
    accept: tuple[AcceptedGap, ...] = ()
    nvml: Path | None = None  # takes NVML's place
    further_limits: tuple[int, ...] = ()  # from the second device on; the last serves for the rest
    memory_scope: str = "process"
    compute_limit: float = 0  # percent
    real_clock: bool = False
    signals: tuple[str, ...] = ()
    prints: bool = False
    secrets: frozenset[str] = field(default=frozenset(), repr=False)
    variants: Mapping[str, "Manifest"] = field(default_factory=dict)
    is_tenant: bool = False  # of a variant
    actions: tuple[Action, ...] = ()

    @property
    def memory_limits(self) -> tuple[int, ...]:
        return (self.memory_limit, *self.further_limits)

    @property
    def all_libraries(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys((*self.libraries, *filter(None, [self.nvml]))))


def expand(text: str, values: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda match: values[match[1]], text)


def split_claims(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def load_manifest(path: Path) -> Manifest:
    path = path.absolute()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return Manifest(path, path.name, (path,))
    document = read_yaml(path, "manifest")
    _check_variables(document, (), document.data)
    hook = _manifest(document)
    variants = {name: _variant(document, name) for name in document.data.get("variants", {})}
    secrets = hook.secrets.union(*(variant.secrets for variant in variants.values()))
    return replace(
        hook, secrets=secrets, variants={n: replace(v, secrets=secrets) for n, v in variants.items()}
    )


def _check_name(document: Document, place: Place) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", str(place[-1])) or place[-1] == "main":
        document.fail(place, "a name has up to 40 small letters, digits, - and _, and is not `main`")


def _variant(document: Document, name: str) -> Manifest:
    """Its variables and files are added to the main ones. Its other keys take the place of the main ones."""
    place, raw = ("variants", name), document.data
    _check_name(document, place)
    own = raw["variants"][name]
    if own.get("tenant") and (
        others := own.keys() - {"tenant", "environment", "memory_limit", "compute_limit"}
    ):
        document.fail((*place, min(others)), "a tenant differs only in its environment and its limits")
    merged = {key: raw.get(key, {}) | own[key] for key in ("environment", "files") if key in own}
    lines = {at[2:]: line for at, line in document.lines.items() if at[:2] == place}
    data = raw | own | merged
    # A limit that is there with no value is dropped.
    for key in {"memory_limit", "compute_limit"}.intersection(at[0] for at in lines if at) - own.keys():
        data.pop(key, None)
    if "memory_limit" not in data:
        actions = {name: each for name, each in data.get("actions", {}).items() if "memory_limit" not in each}
        data = {key: value for key, value in data.items() if key != "memory_scope" or key in own} | {
            "actions": actions
        }
    view = Document(document.path, data, document.lines | lines)
    return replace(_manifest(view), is_tenant=own.get("tenant", False))


def _action(document: Document, name: str) -> Action:
    place, raw = ("actions", name), dict(document.data["actions"][name])
    _check_name(document, place)
    if len(raw.keys() & {"call", "signal", "command", "file"}) != 1:
        document.fail(place, "an action has exactly one of `call`, `signal`, `command` and `file`")
    for key, needed in (("arguments", "call"), ("returns", "call"), ("text", "file"), ("file", "text")):
        if key in raw and needed not in raw:
            document.fail((*place, key), f"it goes with `{needed}`")
    if "signal" in raw and raw["signal"] not in signal.Signals.__members__.keys() - {"SIGKILL", "SIGSTOP"}:
        document.fail((*place, "signal"), f"{raw['signal']} is not a signal that a hook can handle")
    for key in raw.keys() & {"command", "file", "text"}:
        if others := set(_VARIABLE.findall(raw[key])) - {"here", "scratch", "library"}:
            document.fail(
                (*place, key),
                f"an action has ${{here}}, ${{library}} and ${{scratch}}, but not ${{{min(others)}}}",
            )
    if "file" in raw:
        private = (Path(os.path.normpath(path)) for path in ("/${scratch}", *document.data.get("files", {})))
        if not any(
            Path(os.path.normpath(os.path.join("/", raw["file"]))).is_relative_to(each) for each in private
        ):
            document.fail((*place, "file"), "an action rewrites only a file in ${scratch} or under `files`")
    if "memory_limit" in raw:
        if "memory_limit" not in document.data:
            document.fail(
                (*place, "memory_limit"), "it changes the manifest's `memory_limit`, and there is none"
            )
        raw["memory_limit"] = _size(document, (*place, "memory_limit"), raw["memory_limit"])
    raw["arguments"] = tuple(raw.get("arguments", ()))
    return Action(name, **raw)


def _actions(document: Document) -> tuple[Action, ...]:
    actions = tuple(_action(document, name) for name in document.data.get("actions", {}))
    effects = {action.effect: action.name for action in actions if action.effect}
    for effect, name in effects.items() if len(effects) == 1 else ():
        other = "resume" if effect == "pause" else "pause"
        document.fail(("actions", name, "effect"), f"it needs another action with `effect: {other}`")
    return actions


def _manifest(document: Document) -> Manifest:
    path, raw = document.path, document.data
    libraries = _listed(raw["library"])
    found = tuple(_existing(document, ("library", index), name) for index, name in enumerate(libraries))
    claims = raw.get("claims", ())
    claims = split_claims(claims) if isinstance(claims, str) else tuple(claims)
    for index, claim in enumerate(claims):
        _check_claim(document, ("claims", index), claim)
    for index, item in enumerate(raw.get("allow", ())):
        for key in {"family", "becomes"} & item.keys():
            _check_claim(document, ("allow", index, key), item[key])
        for key in {"argument", "output"} & item.keys():
            _check_parameter(document, ("allow", index, key), item["family"], item[key])
    accept = tuple(AcceptedGap(**({"family": i} if isinstance(i, str) else i)) for i in raw.get("accept", ()))
    for index, gap in enumerate(accept):
        _check_claim(document, ("accept", index), gap.family)
    limits = [_size(document, *item) for item in _each(raw, "memory_limit")] or [0]
    if "memory_scope" in raw and not limits[0]:
        document.fail(("memory_scope",), "it says whom `memory_limit` binds, and there is none")
    hook = Manifest(
        path=path,
        name=raw.get("name") or found[0].name,
        libraries=found,
        replaces=raw.get("load") == "replace",
        driver_names=tuple(raw.get("driver_names", ())),
        environment=_environment(document, ("environment",), raw.get("environment", {})),
        claims=claims,
        memory_limit=limits[0],
        further_limits=tuple(limits[1:]),
        memory_scope=raw.get("memory_scope", "process"),
        compute_limit=_share(document, raw["compute_limit"]) if "compute_limit" in raw else 0,
        allow=tuple(Allowance(**item) for item in raw.get("allow", ())),
        gpu=raw.get("gpu", True),
        overlap=raw.get("overlap", True),
        timeout=raw.get("timeout", 0),
        files=tuple(_file(document, place, item) for place, item in sorted(raw.get("files", {}).items())),
        daemons=tuple(_daemon(document, *item) for item in _each(raw, "daemon")),
        accept=accept,
        actions=(actions := _actions(document)),
        signals=(*raw.get("signals", ()), *(action.signal for action in actions if action.signal)),
        prints=raw.get("prints", False),
        real_clock=raw.get("clock") == "real",
        nvml=_existing(document, ("nvml_library",), raw["nvml_library"]) if "nvml_library" in raw else None,
    )
    return replace(hook, secrets=_secrets(hook))


def _secrets(hook: Manifest) -> frozenset[str]:
    """A file's name says whether its whole text is secret, as a variable's does."""
    return secrets_in(hook.environment, [action.command for action in hook.actions]).union(
        *(
            secrets_in(daemon.environment, [shlex.join(daemon.command), *daemon.command])
            for daemon in hook.daemons
        ),
        *(secrets_in({Path(file.place).name: _text_of(file).strip()}) for file in hook.files),
    )


def _text_of(file: PrivateFile) -> str:
    if os.path.isfile(file.source) and os.path.getsize(file.source) <= _MOST_SETTINGS:
        with suppress(OSError, UnicodeError):
            return Path(file.source).read_text("utf-8")
    return file.text or ""


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _each(raw: dict[str, Any], key: str) -> list[tuple[Place, Any]]:
    """For a key that takes one item or a list."""
    if isinstance(raw.get(key), list):
        return [((key, index), item) for index, item in enumerate(raw[key])]
    return [((key,), raw[key])] if key in raw else []


def parse_size(text: str) -> int | None:
    """Every unit counts in powers of two, as hooks' own settings do."""
    match = re.fullmatch(r"(-?\d{1,30}(?:\.\d*)?) ?([kmgt]?)i?b?", text.strip().lower())
    return int(Fraction(match[1]) * 1024 ** "bkmgt".find(match[2] or "b")) if match else None


def _size(document: Document, place: Place, value: int | str) -> int:
    size = parse_size(str(value)) or 0
    if not 1 << 20 <= size < 1 << 60:
        document.fail(place, f"{value} is not a device's worth of bytes; write a size such as 2GiB")
    return size


def _share(document: Document, text: str) -> float:
    share = float(text.rstrip("% "))
    if not 1 <= share <= 100:
        document.fail(("compute_limit",), f"{text} is not a share from 1% to 100%")
    return share


def _check_claim(document: Document, place: Place, claim: str) -> None:
    if problem := claim_problem(claim):
        document.fail(place, problem)


def _check_parameter(document: Document, place: Place, family: str, name: str) -> None:
    """A misspelt parameter would allow nothing, and say nothing."""
    members = catalogue().families.get(family_of(family), ())
    known = list(dict.fromkeys(param.name for entry in members for param in entry.params or ()))
    if known and re.split(r"\W", name)[0] not in known:
        document.fail(place, f"{family} has no parameter {name!r}; {suggest(name, known)}")


def _check_variables(document: Document, place: Place, value: Any) -> None:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_variables(document, (*place, key), item)
    elif isinstance(value, str):
        if "\0" in value:
            document.fail(place, "a value cannot hold a zero byte")
        for name in _VARIABLE.findall(value):
            if name not in VARIABLES:
                document.fail(place, f"unknown variable ${{{name}}}; {suggest(name, VARIABLES)}")


def _existing(document: Document, place: Place, name: str) -> Path:
    here = document.path.parent
    path = here / os.path.expanduser(name.replace("${here}", str(here)))
    if not os.path.exists(path):
        others = sorted(item.name for item in path.parent.glob("*")) if os.path.isdir(path.parent) else []
        advice = suggest(path.name, others)
        document.fail(place, f"{path} does not exist{'; ' + advice if advice.startswith('did') else ''}")
    return path


def _environment(document: Document, place: Place, values: dict[str, str]) -> dict[str, str]:
    for name in values:
        if name in RESERVED:
            document.fail(
                (*place, name), "cuconform sets this itself; name the hook's libraries under `library`"
            )
        if not name or "=" in name or "\0" in name:
            document.fail((*place, name), "not a variable's name; write NAME: value")
    return values


def _file(document: Document, place: str, item: dict[str, Any]) -> PrivateFile:
    source = item.get("from", "")
    if source and source not in ("${library}", "${driver}", "${nvml}"):
        source = str(_existing(document, ("files", place, "from"), source))
    target = "/" + os.path.normpath(place).lstrip("/")
    if target == "/":
        document.fail(("files", place), "the root folder cannot be replaced")
    return PrivateFile(target, item.get("text"), source)


def _daemon(document: Document, place: Place, raw: dict[str, Any]) -> Daemon:
    try:
        command = shlex.split(raw["command"]) if isinstance(raw["command"], str) else raw["command"]
        program = command[0]
    except (ValueError, IndexError) as error:
        document.fail((*place, "command"), f"not a command: {error}")
    on_path = "/" not in program and not (document.path.parent / program).exists() and shutil.which(program)
    return Daemon(
        command=(str(on_path or _existing(document, (*place, "command"), program)), *command[1:]),
        environment=_environment(document, (*place, "environment"), raw.get("environment", {})),
        ready={key: str(value) for key, value in raw["ready"].items()},
        timeout=raw.get("timeout", 10),
        calls_driver=raw.get("calls_driver", False),
        private_network=raw.get("network", "private") == "private",
    )
