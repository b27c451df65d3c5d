"""JAX's allocator with the driver's stream-ordered pool."""
# requires: jax==0.11.2 jax-cuda13-plugin==0.11.2

import os

import numpy as np
from client_steps import run_steps

os.environ |= {
    "JAX_PLATFORMS": "cuda", "XLA_PYTHON_CLIENT_ALLOCATOR": "cuda_async", "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "XLA_FLAGS": "--xla_gpu_autotune_level=0",
}  # fmt: skip


def growth() -> bool:
    import jax.numpy as jnp

    arrays = [jnp.full(size << 20, size, np.int8) for size in (1, 8, 64)]
    return [int(array[-1]) for array in arrays] == [1, 8, 64]


run_steps({"growth": growth})
