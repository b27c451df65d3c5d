"""PyTorch's allocator with the driver's stream-ordered pool."""
# requires: torch==2.11.0

import os

os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "backend:cudaMallocAsync"  # PyTorch reads it as it loads

from client_steps import run_steps
from torch_steps import growth, training

run_steps({"training": training, "growth": growth})
