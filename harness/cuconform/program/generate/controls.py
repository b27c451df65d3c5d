"""Programs that work the hook's own controls between calls, and that put tenants with different limits side by side."""

import random
import signal
from collections.abc import Iterator, Mapping

from cuconform.inputs.manifest import Action, Manifest, expand
from cuconform.program.lower import NO_LIMIT

JOIN = "cuInit(0); cuDevicePrimaryCtxRetain({0}, 0); cuCtxSetCurrent({0})"
_PROGRAMS, _MOVES, _SECONDS = 24, 10, 30
# How to allocate, write, read and free, through the driver and through the runtime.
_OF_DRIVER = (
    "cuMemAlloc_v2({0}, {1})",
    "cuMemsetD8_v2({0}, {1}, 64)",
    "cuMemcpyDtoH_v2(out(64), {0}, 64)",
    "cuMemFree_v2({0})",
)
_OF_RUNTIME = ("cudaMalloc({0}, {1})", *_OF_DRIVER[1:3], "cudaFree({0})")


def in_place(text: str, hook: Manifest) -> str:
    """A program's working folder is its scratch folder."""
    return expand(text, {"scratch": ".", "here": str(hook.path.parent), "library": str(hook.libraries[0])})


def export_line(name: str, arguments: tuple[int | str | None, ...], keyword: str = "") -> str:
    return f"export({', '.join(map(repr, (name, *arguments)))}{keyword})"


def _attempt(action: Action, hook: Manifest, need: str = "") -> Iterator[str]:
    """One that is a PROBE may fail."""
    keyword = f", need={need}" * bool(need)
    yield f"action({action.name!r}{keyword * (need != 'PROBE')})"
    if action.call:
        yield export_line(action.call, action.arguments, keyword * (need != "PROBE"))
        yield from [f"returned({action.returns}{keyword})"] * (action.returns is not None)
    elif action.signal:
        yield f"signal({signal.Signals[action.signal].value}{keyword})"
    elif action.command:
        yield f"command({in_place(action.command, hook)!r}{keyword})"
    else:
        yield f"write_file({in_place(action.file, hook)!r}, {in_place(action.text, hook)!r}{keyword})"
    yield from [f"sleep({round(1000 * action.wait)})"] * bool(action.wait)


def action_lines(action: Action, hook: Manifest, limit: int, on_full_card: bool = False) -> Iterator[str]:
    """`limit` is the one before it. On a full card it may fail, and is then tried again with room."""
    yield from ["limit_is(0)"] * (action.effect == "pause")
    if on_full_card:
        yield from ("fill_card(1)", *_attempt(action, hook, "PROBE"), "fill_card(0)")
    yield from _attempt(action, hook, "IF_FAILED" * on_full_card)
    if action.effect == "resume" or action.memory_limit:
        yield f"limit_is({action.memory_limit or limit})"


def with_actions(seed: int, hook: Manifest, at_runtime_level: bool) -> Iterator[str]:
    """Memory is allocated, read and freed at random, with actions between. What is paused is only ever freed."""
    chance, limit = random.Random(seed), hook.memory_limit
    allocate, write, read, free = _OF_RUNTIME if at_runtime_level else _OF_DRIVER
    live, intact, pausing = list[str](), set[str](), None
    for number in range(_MOVES):
        luck = chance.random() if number else 0
        if luck < 0.3 and not pausing:
            live.append(name := f"m{number}")
            intact.add(name)
            size = (hook.memory_limit or NO_LIMIT) // 16 * chance.randint(1, 4)
            yield f"{allocate.format(name, size)}; {write.format(name, number + 1)}; room()"
        elif 0.3 <= luck < 0.5 and live:
            yield free.format(live.pop(chance.randrange(len(live)))) + "; room()" * (not pausing)
        else:
            action = chance.choice(
                [a for a in hook.actions if a.effect != ("pause" if pausing else "resume")]
            )
            is_tight = action.effect == "resume" and not action.signal and chance.random() < 0.4
            yield "; ".join(("cuCtxSynchronize()", *action_lines(action, hook, limit, is_tight)))
            limit = action.memory_limit or limit
            pausing = action if action.effect == "pause" else None if action.effect else pausing
            intact -= set() if action.keeps_data else intact
            yield from (
                ["limit_is(0)"]
                if pausing
                else [*(read.format(name) for name in live if name in intact), "room()"]
            )


def process_lines(
    number: int, main: Mapping[str, str], own: Mapping[str, str], hook: Manifest
) -> Iterator[str]:
    """Starts a process with these variables in place of the main ones."""
    differing = [name for name in own if own[name] != main.get(name)]
    yield from (f"variable({name!r}, {in_place(own[name], hook)!r})" for name in differing)
    yield f"with process({number}): sleep(0)"
    yield from (
        f"variable({name!r}, {in_place(main[name], hook) if name in main else None!r})" for name in differing
    )


def work_lines(number: int, seconds: int, percent: float) -> tuple[str, str]:
    """What readies a process for work, and the work."""
    kernel = f'cuModuleLoadData(code{number}, MODULE); cuModuleGetFunction(spin{number}, code{number}, "cuconform_spin")'
    return kernel, f"work(spin{number}, {seconds}, {round(percent)})"


def _beside(hook: Manifest, tenant: Manifest) -> Iterator[str]:
    pair, works = (hook, tenant), []
    fits = all(each.compute_limit for each in pair) and sum(each.compute_limit for each in pair) <= 90
    for number, each in enumerate(pair, 1):
        yield from process_lines(number, hook.environment, each.environment, hook)
        ready, work = work_lines(number, _SECONDS, each.compute_limit)
        yield f"with process({number}): {JOIN.format(f'own{number}')}; limit_is({each.memory_limit}); room(); {ready}"
        works.append(f"with process({number}, wait=False): {work}")
    yield from (*works, "join()") if fits else ()


def of_settings(generator: str, hook: Manifest, at_runtime_level: bool) -> str:
    if generator == "actions":
        programs = {
            f"[alone] actions {n + 1}": with_actions(n, hook, at_runtime_level) for n in range(_PROGRAMS)
        }
    else:
        programs = {
            f"[bare] beside {name}": _beside(hook, each)
            for name, each in hook.variants.items()
            if each.is_tenant
        }
    return "\n".join(line for title, lines in programs.items() for line in (f"== {title}", *lines))
