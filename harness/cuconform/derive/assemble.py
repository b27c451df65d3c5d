"""Joining what the headers describe with what real drivers export and resolve."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cuconform.api.catalogue import FORMAT, Catalogue, Entry, Type
from cuconform.api.profile import Profile
from cuconform.derive.headers import Headers


def derive_catalogue(includes: Sequence[Path], profiles: Sequence[Profile]) -> Catalogue:
    """Give the newest toolkit first: older ones only add what it has dropped."""
    headers = Headers()
    for include in includes:
        headers.read(include)
    described = Catalogue(headers.entries, headers.types)
    entries = dict(headers.entries)
    for profile in profiles:
        for name in profile.entry_points:
            entry = entries.get(name) or described.entry(name)
            since = profile.queries[name][1] if name in profile.queries else entry.since
            entries[name] = replace(entry, since=since)
    return Catalogue(dict(sorted(entries.items())), headers.types)


def dump_catalogue(catalogue: Catalogue) -> str:
    """JSON with one line for each entry and type, so that a new toolkit makes a readable diff."""

    def section(items: dict[str, dict[str, object]]) -> str:
        lines = (f"{json.dumps(k)}:{json.dumps(v, separators=(',', ':'))}" for k, v in items.items())
        return "{\n" + ",\n".join(lines) + "\n}"

    entries = section({name: _entry(entry) for name, entry in catalogue.entries.items()})
    types = section({name: _type(item) for name, item in catalogue.types.items()})
    return f'{{"format":{FORMAT},\n"entries":{entries},\n"types":{types}}}\n'


def _entry(entry: Entry) -> dict[str, object]:
    raw: dict[str, object] = {"family": entry.family, "since": entry.since}
    if entry.params is not None:
        raw |= {"returns": entry.returns, "params": entry.params}
    return raw | ({"symbol": entry.symbol} if entry.symbol else {})


def _type(item: Type) -> dict[str, object]:
    raw = {**item._asdict(), "values": dict(item.values)}
    return {key: value for key, value in raw.items() if value or key == "size"}
