format: 1
library: libhook.so
gpu: false
allow:
  - {family: cuMemAlloc, becomes: cuMemAllocManaged}
accept:
  - {family: cuMemFreeAsync, reason: only a GPU can say whether it takes managed memory}
