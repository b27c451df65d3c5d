"""Which of a program's names have ended with a call, so that no stale handle reaches a driver; and how to end the rest."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cuconform.api.catalogue import Entry
from cuconform.api.meaning import Effect, meaning
from cuconform.program.arguments import Arguments, Bound
from cuconform.program.model import Actor, Call, Number
from cuconform.program.sweep.made_up import DEVICE_MEMORY
from cuconform.program.text import value_text
from cuconform.scripts.script import Forget, Memory, Ref


class _Made(NamedTuple):
    """`device` is None where it is not known."""

    name: Bound
    effect: Effect
    owners: list[Bound]
    device: int | None


class Undo(NamedTuple):
    """`names` are as they stood, since a later line may give one of them to something else."""

    text: str
    actor: Actor | None
    names: dict[str, Bound]


class Lifetimes:
    def __init__(self) -> None:
        self.made: list[_Made] = []
        self.captures: list[Undo] = []
        self.undos: list[Undo] = []
        self._devices: dict[Bound, int | None] = {}  # of primary contexts
        self._current: dict[Actor | None, int | None] = {}  # each actor's device

    def begin(self) -> None:
        """What was made so far stays."""
        self.made.clear()
        self.undos.clear()

    def remember(
        self, call: Call, entry: Entry, actor: Actor | None, values: Arguments, names: Mapping[str, Bound]
    ) -> None:
        known, kinds = entry.meaning, meaning().kinds[entry.library]
        owners = [name for name in values.used if name.type_name in meaning().owners]
        if known.context in ("set", "push", "pop", "create"):
            self._current[actor] = next((self._devices.get(name) for name in values.used), None)
        for output in values.outputs:
            kind = next(
                (kind for path, kind in known.creates.items() if path.split(".")[0] == output.path), ""
            )
            if (
                not kind
                and known.size
                and any(n.type_name.startswith("CUdeviceptr") for n in output.names.values())
            ):
                kind = DEVICE_MEMORY  # which the call makes only with some arguments
            unmake = kinds[kind].unmake if kind in kinds and not known.undo else ""
            for name in output.names.values():
                self._devices[name] = _device_in(call) if known.context == "retain" else None
                self.made.append(
                    _Made(name, entry.effect, [] if unmake else owners, self._current.get(actor))
                )
                self.undos += [Undo(f"{unmake}(it)", None, {"it": name})] * bool(unmake)
        if known.undo:
            given = list(map(value_text, call.arguments))
            if known.captures and entry.per_thread and given[0] in ("0", "None"):
                given[0] = "2"  # the same stream, by its handle
            (self.captures if known.captures else self.undos).append(
                Undo(known.undo.format(*given), actor, dict(names))
            )

    def ended_by(
        self, call: Call, entry: Entry, arguments: Mapping[str, Memory], used: Sequence[Bound]
    ) -> list[Forget]:
        """What was destroyed, its other names, and all that it held."""
        of_contexts = (made for made in self.made if made.name.type_name in meaning().of_a_context)
        if entry.meaning.context == "reset":
            reset = _device_in(call)
            gone = (made for made in of_contexts if None in (reset, made.device) or made.device == reset)
            return [Forget(0, [], [made.name.variables[0] for made in gone])]
        paths = ["word0"] if entry.name == "close" else entry.meaning.destroys
        links = [arguments[path].links.get(0) for path in paths if path in arguments]
        ended = next((name for name in used if Ref(name.variables[0]) in links), None)
        if ended is None:
            return []
        alike = [
            m for m in self.made if (m.name.type_name, m.name.process) == (ended.type_name, ended.process)
        ]
        # A handle that was retained is the same number, and has a life of its own.
        shared = [made.name for made in alike if made.effect != Effect.ACT]
        # Which handle a query gave is not known here, so what any of them holds may have ended.
        queried = {made.name for made in alike if made.effect.only_reads}
        owners = set(shared) if ended in queried else {ended} | queried
        held = {ended}
        for made in self.made:
            if (held | owners) & set(made.owners):
                held.add(made.name)
        names = [made.name for made in self.made]
        if entry.meaning.context == "destroy" and ended in names:
            held |= set(names[names.index(ended) :]) & {made.name for made in of_contexts}
        same = [name.variables[0] for name in shared] if ended in shared else []
        return [Forget(ended.variables[0], same, sorted(name.variables[0] for name in held))]


def _device_in(call: Call) -> int | None:
    last = call.arguments[-1]
    return int(last.value) if isinstance(last, Number) else None
