"""What a run was asked for, in a form that can be handed to each worker."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from cuconform.api.claims import expand_claims
from cuconform.api.device import recorded_device
from cuconform.api.profile import load_profile, shipped_names, shipped_profile
from cuconform.build.capture import profile_file
from cuconform.build.driver import Driver
from cuconform.build.gpu import live_driver, why_no_gpu
from cuconform.build.hooks import reference_hook
from cuconform.errors import CannotJudge
from cuconform.inputs.cases import is_users_suite
from cuconform.inputs.manifest import VARIANT, Manifest, load_manifest, split_claims
from cuconform.inputs.yamlfile import suggest
from cuconform.results.model import REFERENCE, Scope

GPU = "gpu"


@dataclass(frozen=True)
class Selection:
    """The options of `cuconform run`. `skip` holds the cells that an interrupted run has already done.
    `cells` and their `checks` are those that the `finding` had in an earlier run. `known` has the families of that
    run's other errors, by id, and `beside` each cell's other checks that had died or were left undecided."""

    hook: str = ""
    claims: str = ""
    drivers: list[str] = field(default_factory=list)
    toolkits: list[str] = field(default_factory=list)
    suites: list[str] = field(default_factory=list)
    keyword: str = ""
    entries: list[str] = field(default_factory=list)
    shard: list[int] = field(default_factory=list)
    bundle: str = ""
    managed: bool = False
    exhaustive: bool = False
    skip: list[str] = field(default_factory=list)
    finding: str = ""
    cells: list[str] = field(default_factory=list)
    checks: dict[str, list[str]] = field(default_factory=dict)
    known: dict[str, list[str]] = field(default_factory=dict)
    beside: dict[str, list[str]] = field(default_factory=dict)

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @property
    def scope(self) -> Scope:
        """A finding's suites, toolkits and entry points are all that it has, so they narrow nothing further."""
        if self.cells:
            return Scope(self.drivers)
        return Scope(self.drivers, self.toolkits, self.suites, self.keyword, self.entries)

    @property
    def hook_arguments(self) -> list[str]:
        return [
            *(["--hook", self.hook] if self.hook else []),
            *(["--claims", self.claims] if self.claims else []),
        ]


def suite_arguments(suites: list[str] | None) -> list[str]:
    """A worker may have another working folder."""
    return [str(Path(name).absolute()) if is_users_suite(name) else name for name in suites or []]


def parse_shard(text: str) -> list[int]:
    index, _, count = text.partition("/")
    if text and not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise CannotJudge(f"--shard: {text!r} is not I/N with I from 1 to N")
    return [int(index), int(count)] if text else []


def chosen_hook(path: str, claims: str) -> Manifest:
    """With no path, the reference hook, which claims everything."""
    hook = load_manifest(Path(path) if path else reference_hook())
    hook = hook if path else replace(hook, name=REFERENCE, claims=("all",))
    expand_claims(split_claims(claims))
    if claims:
        variants = {name: replace(each, claims=split_claims(claims)) for name, each in hook.variants.items()}
        return replace(hook, claims=split_claims(claims), variants=variants)
    return hook


def _kept_off_gpu(hook: Manifest, managed: bool) -> str:
    if not hook.gpu:
        return "says `gpu: false`"
    if any("Managed" in allowance.becomes for allowance in hook.allow) and not managed:
        return "lets the hook use managed memory, which needs --managed on a GPU"
    return ""


def chosen_drivers(selection: Selection, hook: Manifest) -> list[tuple[str, Driver]]:
    """The columns, each with the argument of --driver that gives it."""
    kept_off = _kept_off_gpu(hook, selection.managed)
    may_go_live = not kept_off and (
        not selection.drivers
        or any(n.partition(VARIANT)[0] not in shipped_names() for n in selection.drivers)
    )
    has_gpu = may_go_live and not why_no_gpu()
    columns: dict[str, tuple[str, Driver]] = {}
    for name in selection.drivers or [*shipped_names(), *([GPU] if has_gpu else [])]:
        if name == GPU and kept_off:
            raise CannotJudge(f"--driver gpu: {hook.path} {kept_off}")
        for driver in _drivers_named(name, has_gpu):
            columns.setdefault(driver.name, (name, driver))
            hook_on(hook, driver)
    main = main_profile([name for name, (given, _) in columns.items() if given in shipped_names()])
    for name in (f"{main}{VARIANT}{variant}" for variant in hook.variants if main):
        columns.setdefault(name, (name, Driver(name, shipped_profile(main))))
    return list(columns.values())


def main_profile(names: Sequence[str]) -> str:
    """Of these, the one that runs every case: the stand-in's own driver, or else the last. Empty if there is none."""
    own = recorded_device().driver.partition(".")[0]
    return own if own in names else "".join(names[-1:])


def hook_on(hook: Manifest, driver: Driver) -> Manifest:
    """With the settings of this column."""
    if not (name := driver.name.partition(VARIANT)[2]):
        return hook
    if name not in hook.variants:
        known = suggest(name, list(hook.variants)) if hook.variants else "it has none"
        raise CannotJudge(f"--driver {driver.name}: {hook.path} has no variant {name!r}; {known}")
    return hook.variants[name]


def one_driver(name: str, hook: Manifest | None) -> Driver:
    """For commands that run one program: by default the GPU, or else the stand-in's own driver."""
    kept_off = _kept_off_gpu(hook, managed=False) if hook else ""
    if hook and kept_off and name == GPU:
        raise CannotJudge(f"--driver gpu: {hook.path} {kept_off}")
    if not name and (kept_off or why_no_gpu()):
        return standin_for(recorded_device().driver)
    return _drivers_named(name or GPU, has_gpu=False)[0]


def standin_for(version: str) -> Driver:
    """The stand-in, with the lookups of this driver's branch if that is shipped, and else of its own driver."""
    branches = (text.partition(".")[0] for text in (version, recorded_device().driver))
    name = next(branch for branch in branches if branch in shipped_names())
    return Driver(name, shipped_profile(name))


def _drivers_named(name: str, has_gpu: bool) -> list[Driver]:
    if name == GPU:
        return [live_driver(GPU)]
    if (profile_name := name.partition(VARIANT)[0]) in shipped_names():
        return [Driver(name, shipped_profile(profile_name))]
    path = Path(name)
    if not path.exists():
        raise CannotJudge(
            f"--driver: {name!r} is not gpu, a file, or one of the profiles {', '.join(shipped_names())}"
        )
    is_profile = path.suffix == ".json"
    profile = load_profile(path if is_profile else profile_file(path))
    live = [live_driver(f"gpu-{profile.version}", path)] if has_gpu and not is_profile else []
    return [Driver(profile.version, profile), *live]
