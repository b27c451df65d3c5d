"""The lines of a manifest that decide how strictly a hook is tested. A baseline keeps them."""

from dataclasses import fields

from cuconform.inputs.manifest import Allowance, Manifest


def _allow_line(allowance: Allowance) -> str:
    given = (
        (f.name, value) for f in fields(allowance) if (value := getattr(allowance, f.name)) is not f.default
    )
    items = (f"{name}: {'true' if value is True else value}" for name, value in given if value != "")
    return f"allow {{{', '.join(items)}}}"


def promises_of(hook: Manifest) -> list[str]:
    limits = ", ".join(f"{limit >> 20} MiB" for limit in hook.memory_limits)
    return [
        *[f"memory_limit {limits}"] * bool(hook.memory_limit),
        *["memory_scope group"] * (hook.memory_scope == "group"),
        *[f"compute_limit {hook.compute_limit:g}%"] * bool(hook.compute_limit),
        *(f"claims {claim}" for claim in sorted(set(hook.claims))),
    ]


def excuses_of(hook: Manifest) -> list[str]:
    return [
        *sorted(set(map(_allow_line, hook.allow))),
        *sorted({f"accept {gap.family}" for gap in hook.accept}),
        *(f"signals {name}" for name in sorted(set(hook.signals))),
        *["prints"] * hook.prints,
        *["clock real"] * hook.real_clock,
        *[f"timeout {hook.timeout:g}"] * bool(hook.timeout),
    ]
