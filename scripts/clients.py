"""Install one of cuconform's extras, but only where there is a GPU to run its clients on. tox calls this.

python scripts/clients.py cuda12
"""

import subprocess
import sys
from importlib.metadata import requires

from packaging.requirements import Requirement

from cuconform.build.gpu import why_no_gpu


def requirements(extra: str) -> list[str]:
    every = map(Requirement, requires("cuconform") or ())
    return [f"{r.name}{r.specifier}" for r in every if r.marker and r.marker.evaluate({"extra": extra})]


if __name__ == "__main__":
    if reason := why_no_gpu():
        print(f"Programs and clients are replayed: {reason}")
    elif subprocess.call([sys.executable, "-m", "pip", "install", *requirements(sys.argv[1])]):
        print(
            "The clients could not be installed, so they are only replayed. The verdict counts their cells."
        )
