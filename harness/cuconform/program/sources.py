"""The programs of a case of the kind `calls`: from a file, a template or seeds."""

from dataclasses import replace
from pathlib import Path

from cuconform.api.meaning import meaning
from cuconform.files import KERNELS
from cuconform.inputs.cases import Case
from cuconform.inputs.manifest import Manifest
from cuconform.program.generate import allocators, limits, move_seeds, random_sequence
from cuconform.program.lower import NO_LIMIT
from cuconform.program.model import RANDOM, Program
from cuconform.program.text import parse, programs_in, read_programs

TEMPLATE = ".j2"


def limit_of(hook: Manifest) -> int:
    return hook.memory_limit or NO_LIMIT


def sequence_program(seed: int) -> Program:
    return parse(random_sequence(move_seeds(seed)), f"seed {seed}", source=RANDOM)


def limit_program(seed: int, hook: Manifest) -> Program:
    situation, limit = limits.situation_for(seed), limit_of(hook)
    moves = limits.random_moves(seed, hook.memory_scope == "group" or not hook.memory_limit)
    text = limits.text_of(moves, limit, situation.setting.cards)
    return replace(parse(text, f"seed {seed}", source=RANDOM, limit=limit), situation=situation)


def _rendered(path: Path, limit: int) -> str:
    """A shipped template writes one program for each path, size or turn."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # slow to import

    templates = Environment(
        loader=FileSystemLoader(path.parent), undefined=StrictUndefined, line_statement_prefix="%"
    )
    templates.globals.update(
        take=allocators.take, give_back=allocators.give_back, paths=meaning().allocators, limit=limit,
        part=lambda sixteenths: allocators.part(limit, sixteenths),
    )  # fmt: skip
    return templates.get_template(path.name).render()


def programs_of(case: Case, hook: Manifest) -> list[Program]:
    limit = limit_of(hook)
    if case.seeds:
        is_of_limits = case.generator == "limits"
        return [limit_program(seed, hook) if is_of_limits else sequence_program(seed) for seed in case.seeds]
    if moves := case.options.get("moves"):
        return [
            parse(
                limits.text_of(limits.read_moves(moves, case.id), limit, len(case.card_order)),
                "play",
                limit=limit,
            )
        ]
    if case.program.suffix == TEMPLATE and case.program.is_relative_to(KERNELS):
        return programs_in(_rendered(case.program, limit), str(case.program), limit)
    return read_programs(case.program, limit)
