# Written by `cuconform init`. `cuconform schema manifest` describes every key.
format: 1
library: "libhook.so"

# preload: by LD_PRELOAD. replace: installed as libcuda.so.1.
load: preload

# What it intercepts. A bypass of these is an error, so take out what it only forwards.
# A capability, such as allocate, holds it to every family with that effect.
claims: [resolve, allocate, free, launch, copy, memory-info, cuCtxGetDevice, cuCtxSetLimit,
  cuGraphAddKernelNode, cuIpcOpenMemHandle]

# The device memory that it grants, as configured here. This turns on the quota suite.
# memory_limit: 2GiB

# Changes that it makes on purpose. A finding shows the line to add.
# allow:
#   - {family: cuMemGetInfo, output: total}

# false keeps it off a real GPU.
# gpu: false

# false runs one hooked process at a time.
# overlap: false
