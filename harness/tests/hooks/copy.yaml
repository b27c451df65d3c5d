format: 1
cases:
  - id: small.copy
    requirement: A program can start the driver and copy.
    kind: driver
    program: driver/basics.c
    routes: [linked]
    steps:
      begin: [cuCtxGetCurrent]
      copy: [cuMemAlloc_v2, cuMemcpyHtoD_v2, cuMemcpyDtoH_v2, cuMemFree_v2]
