"""`cuconform merge`: join shards, or the runs of different machines."""

from pathlib import Path
from typing import Annotated

import typer

from cuconform.errors import CannotJudge


def merge(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Finished runs of one hook.")],
    out: Annotated[Path, typer.Option(help="The folder for the joined run.", metavar="DIR")],
) -> None:
    """Join shards, or the runs of different machines, into one matrix. The exit status is that of `run`."""
    from cuconform.public import concluded, load_results
    from cuconform.render.terminal import print_summary
    from cuconform.results import store
    from cuconform.results.folder import clear, reserved
    from cuconform.results.merge import join

    places = [(path.parent if path.is_file() else path).resolve() for path in folders]
    if out.resolve() in places:
        raise CannotJudge(f"--out: {out} is one of the runs to join; name another folder")
    run, cells, bench = join([(folder, load_results(folder)) for folder in folders])
    results = concluded(run, cells, folders[0])
    results.bench = bench
    with reserved(out):
        store.save_run(clear(out), run)
        store.save_results(out, results)
    store.remember_as_latest(out)
    print_summary(results, out)
    raise typer.Exit(results.status)
