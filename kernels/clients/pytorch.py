"""One small training step with the default allocator, and one call each into cuBLAS and cuFFT."""
# requires: torch==2.11.0

import torch
from client_steps import run_steps
from torch_steps import same_on_both, training

run_steps(
    {
        "training": training,
        "launch-gemm": lambda: same_on_both(lambda matrix: matrix @ matrix),
        "launch-fft": lambda: same_on_both(lambda matrix: torch.fft.rfft(matrix)),
    }
)
