"""Random programs that take and give back parts of the memory limit, with threads and processes, in every situation."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from cuconform.api.meaning import meaning
from cuconform.errors import CannotJudge
from cuconform.program.generate.allocators import give_back, part, take
from cuconform.situation import QUICK_VALUES, VALUES, Situation, situation_of

_ACTORS = {"main": "", "thread": "thread(1)", "child": "process(1)", "other": "process(2)"}
_PROCESSES = ("child", "other")
_MOVES, _SLOTS = 12, 5


class Move(NamedTuple):
    """`verb` is take, fail, free, launch, read, exit, kill or reset. A size is in sixteenths of the limit."""

    actor: str
    device: int
    verb: str
    slot: int
    path: str = "plain"
    size: int = 1


def read_moves(text: str, case: str) -> list[Move]:
    """As `fuzz` once saved them, with semicolons between."""
    pattern = rf"({'|'.join(_ACTORS)}) (\d) (\w+) (\d+)(?: ({'|'.join(meaning().allocators)}) (\d+))?"
    moves = []
    for move in filter(None, map(str.strip, text.split(";"))):
        if not (found := re.fullmatch(pattern, move)):
            raise CannotJudge(f"{case}: options.moves: {move!r} is not a move")
        actor, device, verb, slot, path, size = found.groups()
        moves.append(Move(actor, int(device), verb, int(slot), path or "plain", int(size or 1)))
    return moves


def situation_for(seed: int) -> Situation:
    """Seeds take the values in turn. Each has two more beside it, of other dimensions."""
    return situation_of(dict([*random.Random(seed).sample(QUICK_VALUES, 2), VALUES[seed % len(VALUES)]]))


def random_moves(seed: int, has_processes: bool, other_paths: int = 2) -> list[Move]:
    """Each program has few paths and a usual device, so that their counts meet."""
    chance, moves, taken = random.Random(seed), list[Move](), set[int]()
    others = [name for name, each in meaning().allocators.items() if not each.in_graph]
    paths = ["plain", *chance.sample(others, other_paths)]
    actors = ["main", "main", "thread", *_PROCESSES[: has_processes * chance.randrange(3)]]
    while len(moves) < _MOVES:
        move, luck = (
            Move(chance.choice(actors), chance.choice((0, 0, 1)), "", chance.randrange(_SLOTS)),
            chance.random(),
        )
        if luck < 0.2 and move.actor in _PROCESSES:
            moves.append(move._replace(verb=chance.choice(("exit", "kill", "reset"))))
        elif move.slot in taken:
            moves.append(move._replace(verb=chance.choice(("free", "free", "free", "launch", "read"))))
            taken -= {move.slot} if moves[-1].verb == "free" else set()
        else:
            verb = "fail" if luck > 0.9 else "take"
            moves.append(move._replace(verb=verb, path=chance.choice(paths), size=chance.randint(2, 6)))
            taken |= {move.slot} if verb == "take" else set()
    return moves


class _Writer:
    """A move that the earlier ones have left nothing for is passed over."""

    def __init__(self, limit: int, cards: int) -> None:
        self.limit, self.cards = limit, cards
        self.lines: list[str] = []
        self.slots: dict[int, Move] = {}
        self.contexts = {("main", 0): "primary"}  # by process and device
        self.current = {"main": 0}  # each actor's device

    def _say(self, actor: str, text: str) -> None:
        self.lines.append(f"with {_ACTORS[actor]}: {text}" if _ACTORS[actor] else text)

    def _enter(self, actor: str, device: int) -> None:
        key = (_process_of(actor), device)
        is_new = key not in self.contexts
        if is_new:
            self.contexts[key] = f"context{len(self.lines)}"
            self._say(actor, f"cuInit(0); cuDevicePrimaryCtxRetain({self.contexts[key]}, {device})")
        if is_new or self.current.get(actor) != device:
            self._say(actor, f"cuCtxSetCurrent({self.contexts[key]})" + "; room()" * is_new)
        self.current[actor] = device

    def _measure(self, first: str) -> None:
        for actor in sorted(
            self.current.keys() - {"thread"} | {first} & self.current.keys(), key=lambda a: (a != first, a)
        ):
            self._say(actor, "room()")

    def _end(self, move: Move) -> None:
        if move.actor not in self.current or move.actor not in _PROCESSES:
            return
        current = self.current.pop(move.actor)
        devices = [current] if move.verb == "reset" else [0, 1]
        if move.verb == "reset":
            self._say(move.actor, f"cuDevicePrimaryCtxReset_v2({devices[0]})")
        else:
            self._say(
                "main", f"{'kill' if move.verb == 'kill' else 'quit'}({_PROCESSES.index(move.actor) + 1})"
            )
        self.contexts = {
            key: name for key, name in self.contexts.items() if key[0] != move.actor or key[1] not in devices
        }
        self.slots = {n: m for n, m in self.slots.items() if m.actor != move.actor or m.device not in devices}
        self._measure("main")

    def play(self, move: Move) -> None:
        move, name, held = (
            move._replace(device=move.device % self.cards),
            f"m{move.slot}",
            self.slots.get(move.slot),
        )
        if move.verb in ("exit", "kill", "reset"):
            self._end(move)
        elif move.verb in ("take", "fail") and not held:
            self._enter(move.actor, move.device)
            path = move.path if move.verb == "take" else "plain"
            taking = take(path, name, part(self.limit, move.size), device=move.device)
            if move.verb == "fail":
                taking = f"{taking.removesuffix(')')}, fail=999)"
            else:
                self.slots[move.slot] = move
                written = f"; cuMemcpyHtoD_v2({name}, u64({1000 * move.slot + move.size}), 8)"
                taking += f"; cuCtxSynchronize(){written * meaning().allocators[path].has_address}"
            self._say(move.actor, taking)
            self._measure(move.actor)
        elif held and move.verb not in ("take", "fail"):
            self._use(move, held, name)

    def _use(self, move: Move, held: Move, name: str) -> None:
        """Plain memory is freed with the move's device current, which need not be its own."""
        actor = move.actor if _process_of(move.actor) == _process_of(held.actor) else held.actor
        self._enter(actor, held.device)
        if meaning().allocators[held.path].has_address:
            launch = (
                'cuModuleLoadData(code, MODULE); cuModuleGetFunction(add, code, "cuconform_add"); '
                f"cuLaunchKernel(add, 2, 1, 1, 1, 1, 1, 0, 0, [u64({name}), u8(1), u64(2)], None); "
            )
            self._say(actor, f"{launch * (move.verb == 'launch')}cuMemcpyDtoH_v2(out(8), {name}, 8)")
        if move.verb == "free":
            self._enter(actor, move.device if held.path == "plain" else held.device)
            self._say(actor, give_back(held.path, name, held.device))
            self._measure(actor)
            del self.slots[move.slot]


def _process_of(actor: str) -> str:
    return actor if actor in _PROCESSES else "main"


def text_of(moves: Sequence[Move], limit: int, cards: int) -> str:
    writer = _Writer(limit, min(cards, 2))
    for move in moves:
        writer.play(move)
    for (process, device), _ in sorted(writer.contexts.items()):
        writer._enter(process, device)
        writer._say(process, "shown()")
    return "\n".join(writer.lines)
