"""The lines of a manifest that decide how strictly a hook is tested. A baseline keeps them."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace

from cuconform.inputs.manifest import Allowance, Manifest


def _allow_line(allowance: Allowance) -> str:
    given = (
        (f.name, value) for f in fields(allowance) if (value := getattr(allowance, f.name)) is not f.default
    )
    items = (f"{name}: {'true' if value is True else value}" for name, value in given if value != "")
    return f"allow {{{', '.join(items)}}}"


def _of_variants(hook: Manifest, lines_of: Callable[[Manifest], list[str]]) -> Iterator[str]:
    for name, variant in hook.variants.items():
        main = lines_of(replace(hook, variants={}))
        yield from (f"variant {name}: {line}" for line in lines_of(variant) if line not in main)


def promises_of(hook: Manifest) -> list[str]:
    limits = ", ".join(f"{limit >> 20} MiB" for limit in hook.memory_limits)
    return [
        *[f"memory_limit {limits}"] * bool(hook.memory_limit),
        *["memory_scope group"] * (hook.memory_scope == "group"),
        *[f"compute_limit {hook.compute_limit:g}%"] * bool(hook.compute_limit),
        *(f"claims {claim}" for claim in sorted(set(hook.claims))),
        *(f"action {action.name}" for action in hook.actions),
        *(f"variant {name}" for name in hook.variants),
        *_of_variants(hook, promises_of),
    ]


def excuses_of(hook: Manifest) -> list[str]:
    return [
        *sorted(set(map(_allow_line, hook.allow))),
        *sorted({f"accept {gap.family}" for gap in hook.accept}),
        *(f"signals {name}" for name in sorted(set(hook.signals))),
        *["prints"] * hook.prints,
        *["clock real"] * hook.real_clock,
        *[f"timeout {hook.timeout:g}"] * bool(hook.timeout),
        *_of_variants(hook, excuses_of),
    ]
