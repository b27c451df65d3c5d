"""The package's layers depend on each other in one direction."""

import ast
from pathlib import Path

import cuconform

LAYERS = [
    "errors", "files", "progress", "room", "scratch", "situation", "layouts", "cache", "api", "params", "build",
    "derive", "inputs", "trace", "scripts", "execute", "program", "behaviours", "results", "judge", "gate", "render",
    "runner", "workloads", "reproduce", "advise", "public", "testing", "plugin", "cli", "__main__",
]  # fmt: skip
PACKAGE = Path(cuconform.__file__).parent


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("cuconform."):
            yield node.module.split(".")[1]


def test_no_layer_imports_a_later_one():
    files = {
        path.relative_to(PACKAGE).as_posix(): path
        for path in PACKAGE.rglob("*.py")
        if path.parent != PACKAGE or path.stem != "__init__"
    }
    upward = {
        (name, layer)
        for name, path in files.items()
        for layer in imported_layers(path)
        if LAYERS.index(layer) > LAYERS.index(name.split("/")[0].removesuffix(".py"))
    }
    assert len(files) > 50
    assert upward == set()
