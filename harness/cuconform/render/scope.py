"""What a run was narrowed to, in words that follow its verdict."""

import os

from cuconform.render.command import shell_line
from cuconform.results.model import Results, Scope


def _options(scope: Scope) -> list[str]:
    given = {
        "--driver": [os.path.basename(name) for name in scope.drivers],
        "--toolkit": scope.toolkits,
        "--suite": [os.path.basename(name) for name in scope.suites],
        "-k": [shell_line([scope.keyword])] * bool(scope.keyword),
        "--entry": scope.entries,
    }
    return [f"{option} {','.join(dict.fromkeys(names))}" for option, names in given.items() if names]


def _narrowing(results: Results) -> str:
    """Empty for a run of the whole matrix, and for a merged one that has such a part."""
    run = results.run
    if any(cell.case == "audit" for cell in results.cells):
        return "in an audit of one program"
    shard = [f"--shard {run.shard[0]}/{run.shard[1]}"] if run.shard else []
    finding = [f"--finding {run.finding}"] if run.finding else []
    parts = [" ".join((*finding, *_options(scope), *shard)) for scope in run.scopes or [Scope()]]
    if not all(parts):
        return ""
    return f"in {'a run' if len(parts) == 1 else 'runs'} narrowed to {', and to '.join(parts)}"


def scope_of(results: Results) -> str:
    """The options that narrowed it, and the toolkits that could not be had."""
    narrowing = _narrowing(results)
    if missing := sorted({cell.toolkit for cell in results.cells if cell.lacks_toolkit}):
        return f"{f'{narrowing},' if narrowing else 'in a run'} without CUDA {', '.join(missing)} on the GPU"
    return narrowing


def with_scope(verdict: str, results: Results) -> str:
    return f"{verdict} {scope_of(results)}".rstrip()
