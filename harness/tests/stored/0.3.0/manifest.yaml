# Written by `cuconform init`. `cuconform schema manifest` describes every key.
format: 1
library: "libhook.so"

# preload: by LD_PRELOAD. replace: installed as libcuda.so.1.
load: preload

# What it intercepts. A bypass of these is an error, so take out what it only forwards.
# A capability, such as allocate, holds it to every family with that effect.
claims: [resolve, allocate, free, launch, copy, memory-info]

# The memory that it grants on each device, as configured here. This turns on the quota suite.
# memory_limit: 2GiB

# With group, processes share that limit. This turns on the sharing suite.
# memory_scope: group

# The share of a device's time that it grants. This turns on the compute suite.
# compute_limit: 30%

# Changes that it makes on purpose. A finding shows the line to add.
# allow:
#   - {family: cuMemGetInfo, output: total}

# false keeps it off a real GPU.
# gpu: false

# false runs one hooked process at a time.
# overlap: false
