"""`cuconform report`: saved results as a page, JUnit XML, Markdown, SARIF or LCOV."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from cuconform.errors import CannotJudge

_DEFAULT_FILES = {
    "--html": "report.html",
    "--junit": "junit.xml",
    "--markdown": "report.md",
    "--sarif": "report.sarif",
    "--lcov": "coverage.info",
}
_STDOUT = "-"


def normalise(args: list[str]) -> list[str]:
    """Typer has no option whose value may be left out, so such a one is given an empty value here.

    A folder or a `.json` file after the option is a run, not the file to write.
    """
    end = args.index("--") if "--" in args else len(args)
    normal = []
    for argument, following in zip(args[:end], [*args[1:end], ""], strict=False):
        is_option = following.startswith("-") and following != _STDOUT
        is_file = (
            following and not is_option and not following.endswith(".json") and not _is_folder(following)
        )
        normal.append(f"{argument}=" if argument in _DEFAULT_FILES and not is_file else argument)
    return normal + args[end:]


def _is_folder(name: str) -> bool:
    return name.endswith("/") or os.path.isdir(name)


def report(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="DIR",
            help="A run's folder. Several are compared, and the last is shown in full.",
            show_default="the latest run",
        ),
    ] = None,
    html: Annotated[
        str | None,
        typer.Option(help="Write one page that works offline (DIR/report.html).", metavar="[FILE]"),
    ] = None,
    junit: Annotated[
        str | None, typer.Option(help="Write JUnit XML (DIR/junit.xml).", metavar="[FILE]")
    ] = None,
    markdown: Annotated[
        str | None, typer.Option(help="Write a summary for a CI job (DIR/report.md).", metavar="[FILE]")
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(help="Put regressions and fixes against this baseline first.", metavar="FILE"),
    ] = None,
    sarif: Annotated[
        str | None,
        typer.Option(help="Write findings on the hook's lines (DIR/report.sarif).", metavar="[FILE]"),
    ] = None,
    lcov: Annotated[
        str | None,
        typer.Option(help="Write the hook's lines that ran (DIR/coverage.info).", metavar="[FILE]"),
    ] = None,
) -> None:
    """Write a run as HTML, JUnit, Markdown, SARIF or LCOV. By default it is printed. FILE - is standard output."""
    from cuconform.gate.failures import why_unfinished
    from cuconform.public import gate_results, load_results
    from cuconform.render.changes import print_gate
    from cuconform.render.coverage import render_lcov
    from cuconform.render.html import render_html
    from cuconform.render.junit import render_junit
    from cuconform.render.markdown import render_markdown
    from cuconform.render.sarif import render_sarif
    from cuconform.render.subject import Subject
    from cuconform.render.terminal import print_summary
    from cuconform.results import store
    from cuconform.results.folder import note_report

    runs = [(folder, load_results(folder)) for folder in folders or [store.latest_run()]]
    folder, results = runs[-1]
    subject = Subject(runs, gate_results(results, baseline) if baseline else None)
    formats = {
        "--html": (html, render_html),
        "--junit": (junit, render_junit),
        "--markdown": (markdown, render_markdown),
        "--sarif": (sarif, render_sarif),
        "--lcov": (lcov, render_lcov),
    }
    home = folder.parent if folder.is_file() else folder
    wanted = [
        (Path(name) if name else home / _DEFAULT_FILES[option], home / _DEFAULT_FILES[option], render)
        for option, (name, render) in formats.items()
        if name is not None
    ]
    _check_targets([path for path, *_ in wanted], [path for path, _ in runs], baseline)
    for path, usual, render in wanted:
        content = render(subject).encode("utf-8", "backslashreplace")
        _write(path, content)
        note_report(home, usual if str(path) == _STDOUT else path, content)  # the shell may put it there
    if not wanted:
        for path, shown in runs:
            print_summary(shown, path)
            if reason := why_unfinished(shown):
                typer.echo(f"{reason}; `cuconform run --resume` finishes it")
        if subject.gate:
            print_gate(subject.gate, results)


def _check_targets(targets: list[Path], runs: list[Path], baseline: Path | None) -> None:
    from cuconform.results.store import CELLS_FILE, RESULTS_FILE, RUN_FILE

    inputs = [*runs, *(run / name for run in runs for name in (RUN_FILE, CELLS_FILE, RESULTS_FILE))]
    taken = dict.fromkeys(
        (path.resolve() for path in (*inputs, baseline) if path), "one of the report's inputs"
    )
    for path in targets:
        if path.resolve() in taken:
            raise CannotJudge(f"{path}: is {taken[path.resolve()]}, so it is not written")
        taken[path.resolve()] = "named for two formats"


def _write(path: Path, content: bytes) -> None:
    from cuconform.files import write_atomically
    from cuconform.render.text import printable

    if str(path) == _STDOUT:
        sys.stdout.buffer.write(content)
    else:
        write_atomically(path, content)
        typer.echo(printable(f"wrote {path}"), err=True)
