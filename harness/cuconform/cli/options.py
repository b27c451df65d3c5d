"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Hook = Annotated[
    Path | None,
    typer.Option(
        help="The hook's library, or its manifest.",
        show_default="the reference hook",
        metavar="LIB.so|MANIFEST.yaml",
    ),
]
Claims = Annotated[
    str, typer.Option(help="Capabilities or families that the hook means to intercept.", metavar="LIST")
]
Toolkits = Annotated[
    list[str] | None,
    typer.Option("--toolkit", help="A toolkit, such as 12.9, or 12 for all of those.", metavar="V"),
]
Suites = Annotated[
    list[str] | None,
    typer.Option("--suite", help="A shipped suite's name, or a suite file of yours.", metavar="NAME"),
]
Keyword = Annotated[str, typer.Option("-k", help="Only cells whose ids match, as in pytest.", metavar="EXPR")]
Out = Annotated[
    Path | None,
    typer.Option(
        help="The folder for the results.", show_default="a new one in cuconform-runs/", metavar="DIR"
    ),
]
BundleFile = Annotated[
    Path | None, typer.Option("--bundle", help="Take runtime programs from this bundle.", metavar="FILE")
]


OneDriver = Annotated[
    str,
    typer.Option(
        "--driver", help="gpu or a profile.", show_default="the GPU, else the stand-in", metavar="DRIVER"
    ),
]


def absolute(path: Path | None) -> str:
    return str(path.absolute()) if path else ""
