"""On a GPU: whether the quota template holds PyTorch and JAX to its limits, and leaves their results alone.

python scripts/template_on_gpu.py
"""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

MIB = 1 << 20
LIMIT, SHARE, PIECE = 2048 * MIB, 30, 64 * MIB
PROGRAMS = {
    "pytorch": {},
    "pytorch-async": {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"},
    "pytorch-expandable": {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"},
    "pytorch-uncached": {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"},
    "pytorch-graphs": {},
    "jax": {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "XLA_FLAGS": "--xla_gpu_autotune_level=0"},
}
# One product of two matrices, a wait that returns the last product's bytes, and one allocation.
Work = tuple[Callable[[], object], Callable[[], bytes], Callable[[], object]]


def with_pytorch(torch: Any, as_graph: bool) -> Work:
    torch.manual_seed(0)
    matrix = torch.randn(4096, 4096).cuda()
    product = matrix @ matrix

    def multiply() -> None:
        torch.matmul(matrix, matrix, out=product)

    def allocate() -> object:
        return torch.ones(PIECE, dtype=torch.uint8, device="cuda")

    def captured(work: Callable[[], object]) -> Any:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            made = work()
        graph.replay()
        return graph, made

    return (
        captured(multiply)[0].replay if as_graph else multiply,
        lambda: product[:64].cpu().numpy().tobytes(),
        (lambda: captured(allocate)) if as_graph else allocate,
    )


def with_jax(jax: Any) -> Work:
    matrix = jax.random.normal(jax.random.key(0), (4096, 4096))
    square, last = jax.jit(lambda m: jax.numpy.matmul(m, m, precision="highest")), [matrix]

    def multiply() -> None:
        last[0] = square(matrix).block_until_ready()

    return (
        multiply,
        lambda: jax.device_get(last[0][:64]).tobytes(),
        lambda: jax.numpy.ones(PIECE, "uint8").block_until_ready(),
    )


def measure(name: str) -> None:
    library = __import__("jax" if name == "jax" else "torch")
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)  # one program at a time has the card
        multiply, result, allocate = (
            with_jax(library) if name == "jax" else with_pytorch(library, name.endswith("graphs"))
        )
        multiply(), result()
        start = time.perf_counter()
        for _ in range(150):
            multiply()
        digest, seconds, held = (
            hashlib.sha256(result()).hexdigest(),
            time.perf_counter() - start,
            list[object](),
        )
        try:
            while len(held) * PIECE < 2 * LIMIT:
                held.append(allocate())
        except (RuntimeError, ValueError) as refusal:
            print(f"{name}: {str(refusal)[:80]}", file=sys.stderr)
        print(json.dumps([digest, seconds, len(held) * PIECE // MIB]), flush=True)


def main(folder: Path) -> bool:
    subprocess.run([sys.executable, "-m", "cuconform", "scaffold", "--template=quota", folder], check=True)
    subprocess.run(["make", "-sj", "-C", folder], check=True)
    limits = {"HOOK_MEMORY_LIMIT": str(LIMIT), "HOOK_COMPUTE_LIMIT": str(SHARE)}
    started = {
        name: [
            subprocess.Popen(
                [sys.executable, __file__, name], env=os.environ | own | hook, stdout=subprocess.PIPE
            )
            for hook in (
                {},
                limits | {"LD_PRELOAD": f"{folder}/libhook.so", "HOOK_LEDGER": f"{folder}/{name}"},
            )
        ]
        for name, own in PROGRAMS.items()
    }
    all_held = True
    for name, pair in started.items():
        plain, hooked = (json.loads(each.communicate()[0] or '["failed", 1, 0]') for each in pair)
        share, is_same = 100 * plain[1] / hooked[1], plain[0] == hooked[0] != "failed"
        all_held &= is_same and 0 < hooked[2] * MIB <= LIMIT and share <= SHARE + 10
        print(f"{name}: same result {is_same}; {hooked[2]} MiB against {plain[2]}; {share:.0f}% of its speed")
    return all_held


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(not main(Path(scratch)))
