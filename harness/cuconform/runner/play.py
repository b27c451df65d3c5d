"""Playing slices of a sweep, in a program that is linked to its library in every way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cuconform.build.driver import Driver
from cuconform.build.shim import shim
from cuconform.execute.node import Node
from cuconform.execute.process import Job, execute
from cuconform.inputs.manifest import Manifest
from cuconform.layouts.trace import Option
from cuconform.program.sweep import Plan, calls_of, sweep_for
from cuconform.runner.confirm import Try
from cuconform.trace.file import Skim
from cuconform.trace.steps import Outcome


def as_tried(job: Job, tried: Try) -> Job:
    options = Option.OTHER_ANSWERS * tried.other_answers | Option.STACKS * tried.stacks
    return replace(job, hurried=tried.hurried, options=job.options | options)


class Player:
    def __init__(
        self,
        driver: Driver,
        library: str = "driver",
        node: Node | None = None,
        options: int = 0,
        plan: Plan = (),
    ) -> None:
        self.driver, self.sweep, self.plan = driver, sweep_for(driver, library, plan), plan
        self.node, self.options = node, Option(options)

    def calling(self, names: Iterable[str]) -> "Player":
        """One with made-up calls to the families of these names."""
        library = self.sweep.library
        return Player(self.driver, library, self.node, self.options, calls_of(names, library))

    def job(self, slices: Iterable[Sequence[int]], hook: Manifest | None, options: Sequence[str] = ()) -> Job:
        """What the slices need is played once, and first."""
        slices = list(slices)
        needed = {block for blocks in slices for block in blocks[:-1]}
        blocks = [*sorted(needed), *(blocks[-1] for blocks in slices if blocks[-1] not in needed)]
        command = [str(shim().folder / "player"), str(self.sweep.script), *options, *map(str, blocks)]
        links = self.driver.link_libraries(self.sweep.library)
        return Job(command, self.driver, hook, links, options=self.options, node=self.node)

    def play(
        self,
        slices: Iterable[Sequence[int]],
        hook: Manifest | None,
        tried: Try | None = None,
        options: Sequence[str] = (),
        called_only: bool = False,
        skim: Skim | None = None,
    ) -> Outcome:
        job = self.job(slices, hook, options)
        return execute(as_tried(job, tried) if tried else job, called_only, skim)
