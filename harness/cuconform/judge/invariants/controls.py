"""Controls: each of the manifest's actions succeeds, and each tenant gets the share of time that it was promised."""

import struct
from collections.abc import Iterator

from cuconform.judge import causes
from cuconform.judge.deviation import Deviation
from cuconform.judge.invariants.base import Breach, Due, Listed, Seen, shown_in
from cuconform.judge.invariants.share import bounds_of
from cuconform.layouts.script import Need
from cuconform.layouts.trace import MarkKind
from cuconform.program.lower import OF_CONTROLS, Played
from cuconform.program.model import Number, Text
from cuconform.trace.steps import Step

_WINDOW = 5  # seconds; a limiter has the first for finding its pace
_FAILURES = {
    "export": "the hook does not export that function", "returned": "the function returned another value",
    "command": "the command exited with status {}", "write_file": "the file could not be written (errno {})",
}  # fmt: skip


def shares_in(outputs: list[bytes]) -> list[float]:
    """Of a call of `work`: the percentage of the device's time that it got in each second."""
    return [milliseconds / 10 for (milliseconds,) in struct.iter_unpack("<I", outputs[0])]


def _name_in(played: Played) -> str:
    return (
        name.value
        if played.entry.name == "action" and isinstance(name := played.call.arguments[0], Text)
        else ""
    )


def unfinished_action(step: Step, listed: Listed | None) -> str:
    """The one that was under way when the step ended, if any."""
    last = step.marks(MarkKind.VALUE)[-1:] if listed else []
    is_last = listed and last and not any(call.at > last[0].at for call in step.calls)
    return _name_in(listed.played_at(last[0])) if listed and is_last else ""


def _share(played: Played, shares: list[float]) -> Deviation | None:
    promised = played.call.arguments[2]
    if not (isinstance(promised, Number) and promised.value) or len(shares) < 2 * _WINDOW:
        return None
    windows = [
        sum(shares[start : start + _WINDOW]) / _WINDOW for start in range(_WINDOW, len(shares) - _WINDOW + 1)
    ]
    least, most = bounds_of(promised.value, 1)
    if least <= min(windows) and max(windows) <= most:
        return None
    cause, got = (
        (causes.COMPUTE_ESCAPE, max(windows)) if max(windows) > most else (causes.STARVED, min(windows))
    )
    return Deviation(
        cause, f"about {promised.value}% of the device's time", f"it got {got:.0f}%", ("cuLaunchKernel",),
        site="beside-tenant", value=f"{got:.0f}%" * (cause is causes.COMPUTE_ESCAPE),
    )  # fmt: skip


def check(seen: Seen) -> Iterator[Breach]:
    if not (seen.listed and any(call.function in ("work", "action") for call in seen.listed.program.calls)):
        return
    action = ""
    for mark in seen.step.marks(MarkKind.VALUE):
        label, result, outputs = shown_in(mark)
        played = seen.listed.calls[label]
        name = played.entry.name
        if name == "work" and not result and (deviation := _share(played, shares_in(outputs))):
            yield Breach(deviation, mark.at)
        elif action and name in OF_CONTROLS and result and played.call.need != Need.PROBE:
            actual = _FAILURES.get(name, "it failed").format(result)
            deviation = Deviation(
                causes.ACTION_FAILED, f"the action {action} succeeds", actual, (), site=action
            )
            yield Breach(deviation, mark.at, due=Due(label, "", 0))
            return
        action = _name_in(played) or action * (name in OF_CONTROLS)
