"""cuda-python for CUDA 12."""
# requires: cuda-bindings==12.9.11

from bindings_steps import STEPS
from client_steps import run_steps

run_steps(STEPS)
