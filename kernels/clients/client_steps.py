"""Steps for Python clients, as `probe.h` has them for C. With no witness, the steps just run."""

import ctypes
import os
import sys
from collections.abc import Callable

# Multiplies each of the floats by the factor in a variable. PTX, so that no client needs a compiler.
PTX = """.version 7.0
.target sm_52
.address_size 64
.visible .global .align 4 .f32 factor;
.visible .entry scale(.param .u64 values) {
  .reg .u64 %a<3>; .reg .u32 %t; .reg .f32 %f<2>;
  ld.param.u64 %a0, [values];
  mov.u32 %t, %tid.x;
  mul.wide.u32 %a1, %t, 4;
  add.u64 %a2, %a0, %a1;
  ld.f32 %f0, [%a2];
  ld.global.f32 %f1, [factor];
  mul.f32 %f0, %f0, %f1;
  st.f32 [%a2], %f0;
  ret;
}
"""


def run_steps(steps: dict[str, Callable[[], bool]]) -> None:
    """Each step returns whether its results are right. The arguments choose among them."""
    probe = ctypes.CDLL(path) if (path := os.environ.get("CUCONFORM_PROBE")) else None
    for name in sys.argv[1:] or steps:
        if probe is None:
            print(name, "holds" if steps[name]() else sys.exit(f"{name} does not hold"))
            continue
        probe.probe_begin(name.encode())
        try:
            probe.probe_note(bool(steps[name]()), b"the results are right")
        except Exception as error:
            probe.probe_note(0, f"no exception is raised ({error!r:.200})".encode())
    if probe:
        probe.probe_end()
