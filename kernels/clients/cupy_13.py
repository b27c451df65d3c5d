"""The CuPy that has the runtime linked in, and finds the driver's functions with dlsym."""
# requires: cupy-cuda13x==14.2.0

from client_steps import run_steps
from cupy_steps import STEPS

run_steps(STEPS)
