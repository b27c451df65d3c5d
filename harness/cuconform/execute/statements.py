"""What the witness is told of a manifest, as fields of the trace's header."""

import re
from functools import cache
from pathlib import Path

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.claims import expand_claims
from cuconform.api.names import family_of
from cuconform.inputs.manifest import Allowance, Manifest
from cuconform.layouts.trace import VERSIONS_ROOM, Becomes

_VERSION = re.compile(rb"\b\d{3}\.\d+(?:\.\d+)?\b")
_MOST_SEARCHED = 64 << 10  # bytes of a file


def stated_versions(hook: Manifest) -> bytes:
    """The driver versions that the manifest tells the hook of, each between spaces."""
    texts = [*hook.driver_names, *hook.environment.values(), *(f"{f.place} {f.text}" for f in hook.files)]
    found = _VERSION.findall(" ".join(texts).encode(errors="replace"))
    for source in filter(Path.is_file, (Path(file.source) for file in hook.files)):
        with source.open("rb") as file:
            found += _VERSION.findall(file.read(_MOST_SEARCHED))
    return b" %s " % b" ".join(dict.fromkeys(found))[: VERSIONS_ROOM - 3]


def _can_fail_instead(source: Entry, target: Entry) -> bool:
    """A free that is done in several calls cannot be taken back half way, so those calls are left to succeed."""
    kinds = set(source.meaning.destroys.values())
    is_alike = target.effect.counts or target.effect == source.effect
    return is_alike and (not kinds or not kinds.isdisjoint(target.meaning.destroys.values()))


@cache
def _parts(allow: tuple[Allowance, ...]) -> dict[str, Becomes]:
    parts: dict[str, Becomes] = {}
    for item in (item for item in allow if item.becomes):
        sources, targets = (
            [
                catalogue().families[f][0]
                for level in ("driver", "runtime", "nvml")
                for f in expand_claims([name], level)
            ]
            for name in (item.family, item.becomes)
        )
        for target in targets:
            for source in (source for source in sources if _can_fail_instead(source, target)):
                parts[source.family] = parts.get(source.family, Becomes(0)) | Becomes.SOURCE
                parts[target.family] = parts.get(target.family, Becomes(0)) | Becomes.TARGET
    return parts


def substitutes(hook: Manifest, names: list[str]) -> bytes:
    """For each entry point, its part in the manifest's `becomes` lines."""
    parts = _parts(hook.allow)
    return bytes(parts.get(family_of(name), 0) for name in names) if parts else b""
