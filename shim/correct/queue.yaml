format: 1
library: libhook.so
allow:
  - {family: fill, defers: true}
  - {family: cuMemAllocAsync, defers: true}
