format: 1
library: libhook.so
gpu: false
allow:
  - {family: cuMemAlloc, becomes: cuMemAllocManaged}
