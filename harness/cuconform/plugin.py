"""The pytest plugin: `pytest --cuconform` adds the matrix's cells to a session, and any test can use `cuconform_node`.

It is loaded by every pytest in the environment, so it imports nothing of the product until it is asked to run.
"""

import gc
import json
import os
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from cuconform.runner.session import Session
    from cuconform.testing import NodeFactory

_NODES = pytest.StashKey["NodeFactory"]()
_SESSION = pytest.StashKey["Session"]()
_FOLDER = pytest.StashKey[Path]()
_SUMMARY = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("cuconform", "conformance of a CUDA hook")
    group.addoption(
        "--cuconform", action="store_true", help="add the matrix; any --cuconform-* option does too"
    )
    group.addoption("--cuconform-hook", default="", metavar="PATH", help="the hook's library or manifest")
    group.addoption("--cuconform-claims", default="", metavar="LIST", help="capabilities or families")
    for name in ("driver", "toolkit", "suite"):
        group.addoption(
            f"--cuconform-{name}", action="append", default=[], help=f"as `cuconform run --{name}`"
        )
    group.addoption(
        "--cuconform-baseline",
        default="",
        metavar="FILE",
        help="expect its known errors, and fail as the gate does",
    )
    group.addoption("--cuconform-out", default="", metavar="DIR", help="the folder for the results")
    group.addoption(
        "--cuconform-selection", default="", help="used by `cuconform run`, which keeps the results itself"
    )


def _is_wanted(config: pytest.Config) -> bool:
    return any(value for name, value in vars(config.option).items() if name.startswith("cuconform"))


def _session(config: pytest.Config) -> "Session":
    from cuconform.errors import CannotJudge
    from cuconform.runner.selection import Selection
    from cuconform.runner.session import Session

    if _SESSION not in config.stash:
        option = config.option
        hook = option.cuconform_hook and os.path.abspath(option.cuconform_hook)
        chosen = (option.cuconform_driver, option.cuconform_toolkit, option.cuconform_suite, option.keyword)
        given = option.cuconform_selection
        try:
            selection = (
                Selection(**json.loads(given))
                if given
                else Selection(hook, option.cuconform_claims, *chosen, exhaustive=True)
            )
            config.stash[_SESSION] = Session(selection)
            # A worker of `cuconform run` is ours alone, and what it holds so far lasts.
            if given and hasattr(config, "workerinput"):
                gc.freeze()
                gc.set_threshold(100_000)
        except CannotJudge as error:
            raise pytest.UsageError(str(error)) from error
    return config.stash[_SESSION]


def _known(config: pytest.Config) -> frozenset[str]:
    from cuconform.errors import CannotJudge
    from cuconform.gate.file import load_baseline

    path = config.option.cuconform_baseline
    try:
        return frozenset(known.id for known in load_baseline(Path(path)).known) if path else frozenset()
    except CannotJudge as error:
        raise pytest.UsageError(str(error)) from error


def pytest_configure(config: pytest.Config) -> None:
    if not _is_wanted(config) or config.option.cuconform_selection or hasattr(config, "workerinput"):
        return
    from cuconform.errors import CannotJudge
    from cuconform.results.folder import reserved, retire
    from cuconform.runner import recorder
    from cuconform.runner.items import Collector
    from cuconform.runner.survey import require_loading

    out = Path(config.option.cuconform_out) if config.option.cuconform_out else None
    held = ExitStack()
    config.add_cleanup(held.close)
    try:
        retire(None if config.option.collectonly else out)
        session = _session(config)
        _known(config)
        if config.option.collectonly:
            return
        hook, driver = session.hook, session.cells[0].driver
        require_loading(hook, driver)
        folder = held.enter_context(reserved(out))
        recorder.begin(folder, recorder.describe_session(session, session.cells), hook, driver)
        config.stash[_FOLDER] = folder
    except CannotJudge as error:
        raise pytest.UsageError(str(error)) from error
    config.pluginmanager.register(Collector(config.stash[_FOLDER]))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    if _is_wanted(config):
        from cuconform.runner.items import Matrix

        items += session.genitems(
            Matrix.from_parent(
                session, name="cuconform", nodeid="cuconform", cells=_session(config), known=_known(config)
            )
        )


@pytest.fixture
def cuconform_node(request: pytest.FixtureRequest) -> "NodeFactory":
    """Call it with a hook's library or manifest to get a simulated machine. See docs/fixture.md."""
    from cuconform.testing import NodeFactory

    return request.node.stash.setdefault(_NODES, NodeFactory(request.path.parent))  # type: ignore[no-any-return]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    try:
        yield
    except AssertionError:
        for node in item.stash[_NODES].nodes if _NODES in item.stash else ():
            item.add_report_section("call", "timeline", f"{node.timeline}\n{node.output}")
        raise
    for node in item.stash[_NODES].nodes if _NODES in item.stash else ():
        node.check()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    if report.when == "call" and hasattr(item, "carried"):
        report.cuconform, item.carried = item.carried, {}
    return report


def pytest_sessionfinish(session: pytest.Session) -> None:
    """A cell expects a known finding by its id. Whether that is still the same fault, only the whole run can say."""
    config = session.config
    if _FOLDER not in config.stash:
        return
    from cuconform.errors import CannotJudge
    from cuconform.public import gate_results
    from cuconform.render.changes import change_in_words, gate_in_words
    from cuconform.render.terminal import verdict_in_words
    from cuconform.runner.recorder import finish

    try:
        results, baseline = finish(config.stash[_FOLDER]), config.option.cuconform_baseline
    except CannotJudge as error:
        config.stash[_SUMMARY], session.exitstatus = [str(error)], pytest.ExitCode.INTERRUPTED
        return
    lines = [f"{finding.severity}: {finding.id}: {finding.summary}" for finding in results.findings]
    lines.append(verdict_in_words(results))
    if baseline:
        gate = gate_results(results, baseline)
        lines += [
            *map(change_in_words, gate.changes),
            "".join(gate_in_words(gate, results)),
        ]
        if gate.failures and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
    config.stash[_SUMMARY] = [*lines, f"results: {config.stash[_FOLDER]}"]


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if _SUMMARY in config.stash:
        from cuconform.render.text import one_line

        terminalreporter.section("cuconform")
        for line in config.stash[_SUMMARY]:
            terminalreporter.line(one_line(line))
