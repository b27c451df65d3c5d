"""A gradient that JAX compiles and runs."""
# requires: jax==0.11.2 jax-cuda13-plugin==0.11.2

import os

import numpy as np
from client_steps import run_steps

# It would take three quarters of the card at once, and tune by the clock.
os.environ |= {
    "JAX_PLATFORMS": "cuda", "XLA_PYTHON_CLIENT_PREALLOCATE": "false", "XLA_FLAGS": "--xla_gpu_autotune_level=0",
}  # fmt: skip


def gradient():
    import jax

    inputs, weights = np.linspace(0, 1, 256, dtype=np.float32).reshape(2, 8, 16)
    found = jax.jit(jax.grad(lambda w, x: ((x @ w.T) ** 2).sum()))(weights, inputs)
    return np.allclose(np.asarray(found), 2 * (inputs @ weights.T).T @ inputs, rtol=1e-2)


run_steps({"gradient": gradient})
