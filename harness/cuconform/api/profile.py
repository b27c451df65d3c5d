"""One real driver's exports and resolver answers, and the file that holds them."""

import json
import platform
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from cuconform.api.names import RESOLVERS, is_entry_point
from cuconform.errors import CannotJudge
from cuconform.files import SHIM
from cuconform.layouts.table import FLAG_CLASSES, STATUS_UNTOUCHED

PROFILES = SHIM / "profiles"
FORMAT = 1

UNTOUCHED = "-"  # as a pointer: the resolver left the caller's variable as it was
UNEXPORTED = "?"  # as a pointer: an address that no export has
NO_STATUS = STATUS_UNTOUCHED  # as a status: likewise left as it was


class Answer(NamedTuple):
    """`pointer` is an entry point's name, "" for null, UNTOUCHED or UNEXPORTED."""

    code: int
    pointer: str
    status: int

    @property
    def entry(self) -> str:
        return "" if self.pointer in (UNTOUCHED, UNEXPORTED) else self.pointer


class Step(NamedTuple):
    """The answer from this version, read as unsigned, up to the next step."""

    version: int
    answer: Answer


_VERSION = itemgetter(0)
# For one name: the steps of each flag class of the first resolver, then of the second.
Rows = tuple[tuple[Step, ...], ...]


@dataclass(frozen=True)
class Profile:
    version: str
    api_version: int
    sha256: str
    functions: tuple[str, ...]
    data: dict[str, int]
    nvml: tuple[str, ...]
    shapes: list[Any]
    names: dict[str, int]

    @property
    def name(self) -> str:
        return self.version.partition(".")[0]

    @cached_property
    def entry_points(self) -> frozenset[str]:
        return frozenset(filter(is_entry_point, self.functions))

    @cached_property
    def resolvers(self) -> tuple[str, ...]:
        return tuple(name for name in RESOLVERS if name in self.entry_points)

    @cached_property
    def _rows(self) -> dict[str, Rows]:
        return {}

    def rows(self, name: str) -> Rows:
        """How the resolvers answer for a name. The empty name stands for every unknown one."""
        name = name if name in self.names else ""
        if name not in self._rows:
            self._rows[name] = tuple(
                tuple(Step(v, Answer(code, p.replace("*", name), status)) for v, code, p, status in row)
                for row in self.shapes[self.names[name]]
            )
        return self._rows[name]

    def resolve(self, resolver: str, name: str, version: int, flags: int) -> Answer:
        answer = self._answers.get(query := (resolver, name, version, flags))
        if answer is None:
            row = self.rows(name)[RESOLVERS.index(resolver) * FLAG_CLASSES + min(flags, FLAG_CLASSES - 1)]
            found = bisect_right(row, version & 0xFFFFFFFF, key=_VERSION)
            answer = self._answers[query] = row[found - 1].answer
        return answer

    @cached_property
    def _answers(self) -> dict[tuple[str, str, int, int], Answer]:
        """Every run of a program asks the same few hundred questions."""
        return {}

    @cached_property
    def queries(self) -> dict[str, tuple[str, int, int]]:
        """For each entry point that the resolver gives: the name, lowest version and flags that give it."""
        found: dict[str, tuple[str, int, int]] = {}
        for name in self.names:
            for flags in (0, 2) if self.resolvers else ():
                for step in self.rows(name)[flags]:
                    if step.answer.entry:
                        found.setdefault(step.answer.entry, (name, step.version, flags))
        return found

    def dump(self) -> str:
        """The file's text, with one line for each item so that two captures can be compared."""

        def lines(items: Any) -> str:
            return "[\n" + ",\n".join(json.dumps(item, separators=(",", ":")) for item in items) + "\n]"

        head = {"format": FORMAT, "version": self.version, "api_version": self.api_version}
        parts = [f'"{key}": {json.dumps(value)}' for key, value in {**head, "sha256": self.sha256}.items()]
        parts += [f'"{key}": {lines(getattr(self, key))}' for key in ("functions", "nvml", "shapes")]
        parts += [f'"{key}": {json.dumps(getattr(self, key), indent=0)}' for key in ("data", "names")]
        return "{\n" + ",\n".join(parts) + "\n}\n"


def load_profile(path: Path) -> Profile:
    try:
        raw = json.loads(path.read_bytes())
        if raw["format"] != FORMAT:
            raise CannotJudge(f"{path}: profile format {raw['format']}; this release reads format {FORMAT}")
        profile = Profile(
            str(raw["version"]), int(raw["api_version"]), raw["sha256"], tuple(raw["functions"]),
            dict(raw["data"]), tuple(raw["nvml"]), raw["shapes"], dict(raw["names"]),
        )  # fmt: skip
        for symbol in (*profile.functions, *profile.data, *profile.nvml, *filter(None, profile.names)):
            if not (symbol.isascii() and symbol.isidentifier()):
                raise ValueError(f"{symbol!r} is not a symbol's name")
        if not profile.version.replace(".", "").isalnum():
            raise ValueError(f"{profile.version!r} is not a version")
        if max(profile.names.values()) >= len(profile.shapes) or "" not in profile.names:
            raise ValueError("its names and shapes do not match")
    except OSError as error:
        raise CannotJudge(f"{path}: {error.strerror}") from error
    except KeyError as error:
        raise CannotJudge(f"{path}: not a driver profile: it has no {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise CannotJudge(f"{path}: not a driver profile: {error}") from error
    return profile


def shipped_names() -> list[str]:
    return sorted((path.stem for path in PROFILES.glob("*.json")), key=int)


@cache
def shipped_profile(name: str) -> Profile:
    """One that was captured on this machine's processor, if there is one, and else x86-64's."""
    own = PROFILES / platform.machine() / f"{name}.json"
    return load_profile(own if own.exists() else PROFILES / own.name)
