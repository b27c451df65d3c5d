"""cuda-python for CUDA 13."""
# requires: cuda-bindings==13.3.1

from bindings_steps import STEPS
from client_steps import run_steps

run_steps(STEPS)
