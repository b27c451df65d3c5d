"""A Triton kernel, which Triton loads and launches through the driver's API."""
# requires: torch==2.11.0 triton==3.6.0

import torch
import triton
import triton.language as tl
from client_steps import run_steps


@triton.jit
def scale(values, factor, BLOCK: tl.constexpr):
    places = values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(places, tl.load(places) * factor)


def kernel():
    values = torch.arange(256.0)
    scaled = values.cuda()
    scale[(2,)](scaled, 3.0, BLOCK=128)
    return torch.equal(scaled.cpu(), 3 * values)


run_steps({"kernel": kernel})
