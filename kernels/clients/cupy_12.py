"""The CuPy that reaches the driver through cuda-python."""
# requires: cupy-cuda12x==14.3.0 cuda-bindings==12.9.11

from client_steps import run_steps
from cupy_steps import STEPS

run_steps(STEPS)
