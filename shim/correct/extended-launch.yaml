format: 1
library: libhook.so
allow:
  - {family: cuLaunchKernel, becomes: cuLaunchKernelEx}
