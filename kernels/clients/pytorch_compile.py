"""A function that torch.compile turns into one kernel."""
# requires: torch==2.11.0 triton==3.6.0

import os
import tempfile

import torch
from client_steps import run_steps

# Tuning goes by the clock, and a warm cache skips calls. With either, no two runs would make the same calls.
OPTIONS = {"triton.autotune_pointwise": False, "compile_threads": 1}


def work(values):
    return torch.sin(values) * 2 + values


def compiled():
    values = torch.arange(256.0) / 256
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.environ["TRITON_CACHE_DIR"] = cache
        return torch.allclose(
            torch.compile(work, options=OPTIONS)(values.cuda()).cpu(), work(values), atol=1e-4
        )


run_steps({"compiled": compiled})
