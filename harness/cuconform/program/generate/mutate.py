"""Random programs of the hook's own calls, and new programs from those that have shown something new."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from cuconform.program.generate.operations import Operation
from cuconform.program.generate.schedules import beside
from cuconform.program.generate.situations import ENDS
from cuconform.situation import ORDINARY, QUICK_VALUES, Situation, situation_of

_MOST_LINES = 300
_LATEST_POINTS = (2, 4, 8, 24, 64)  # most wrappers have few
_HOME = "cuCtxSetCurrent(primary)"


class Candidate(NamedTuple):
    """A program's text. Its `sort` is limits, sequences or operations. Each is valid after another of its sort."""

    sort: str
    text: str
    situation: Situation = ORDINARY


def _situation(chance: random.Random, old: Situation = ORDINARY) -> Situation:
    kept = [item for item in old.values if chance.random() < 0.7]
    return situation_of(dict([*kept, *chance.sample(QUICK_VALUES, chance.randint(1, 2))]))


def _calls(chance: random.Random, operations: Sequence[Operation], count: int) -> str:
    """A few wrappers meet often. Their objects live side by side, and one call may be paused while another is made."""
    few, lines, endings = chance.choices(operations, k=4), [_HOME], list[str]()
    for number in range(count):
        one, two, luck = (
            chance.choice(few).of(f"a{number}"),
            chance.choice(few).of(f"b{number}"),
            chance.random(),
        )
        if luck < 0.3:
            lines += (f"with thread({n}): {_HOME}" for n in (1, 2))
            lines += beside(one, two, "thread", chance.randint(1, chance.choice(_LATEST_POINTS)))
            endings += (one.after, two.after)
        elif luck < 0.4:
            lines += (f"for _ in range({chance.choice((3, 70, 300))}): {one.text}",)
        elif luck < 0.45:
            lines += (*filter(None, endings), chance.choice(ENDS[:2]))
            endings.clear()
        else:
            lines += filter(None, (one.before, one.call))
            endings.append(one.after)
        while endings and chance.random() < 0.4:
            lines += filter(None, [endings.pop(chance.randrange(len(endings)))])
    return "\n".join((*lines, *filter(None, endings)))


def of_operations(seed: int, operations: Sequence[Operation]) -> Candidate:
    chance = random.Random(seed)
    return Candidate(
        "operations", _calls(chance, operations, 8), _situation(chance) if seed % 2 else ORDINARY
    )


def mutated(seed: int, corpus: Sequence[Candidate], operations: Sequence[Operation]) -> Candidate:
    """The later a program was kept, the likelier it is chosen. A sequence has its own contexts and streams, and so
    stays in the ordinary situation."""
    chance = random.Random(seed)
    old = corpus[int(len(corpus) * chance.random() ** 0.5)]
    other = chance.choice([each for each in corpus if each.sort == old.sort])
    longer = [f"{old.text}\n{_HOME}\n{other.text}"] * (old.sort != "limits")
    longer += (
        [f"{old.text}\n{_calls(chance, operations, 3)}"] if operations and old.sort != "sequences" else []
    )
    choices = [old._replace(text=text) for text in longer if text.count("\n") < _MOST_LINES]
    choices += [old._replace(situation=_situation(chance, old.situation))] * 2 * (old.sort != "sequences")
    return chance.choice(choices or [old])
