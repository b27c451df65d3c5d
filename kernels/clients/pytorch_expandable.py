"""PyTorch's allocator with expandable segments: it reserves addresses, and maps memory there as it grows."""
# requires: torch==2.11.0

import os

from client_steps import run_steps
from torch_steps import growth, training

os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
run_steps({"training": training, "growth": growth})
