format: 1
cases:
  - id: symbols.copies
    finding: symbol-copy-wrong
    title: Copies to or from device symbols are wrong
    requirement: Copies to and from __device__ and __constant__ arrays find the symbol and arrive.
    kind: runtime
    program: runtime/symbols.cu
    steps:
      copy:
        - cuLibraryLoadData
        - {entry: cuModuleGetGlobal_v2, before: 13.0}
        - {entry: cuLibraryGetGlobal, from: 13.0}
        - {entry: cuMemcpyHtoD_v2, per_thread: cuMemcpyHtoD_v2_ptds}
        - {entry: cuMemcpyDtoH_v2, per_thread: cuMemcpyDtoH_v2_ptds}
      copy-async:
        - {entry: cuMemcpyHtoDAsync_v2, per_thread: cuMemcpyHtoDAsync_v2_ptsz}
        - {entry: cuMemcpyDtoHAsync_v2, per_thread: cuMemcpyDtoHAsync_v2_ptsz}
      address-and-size:
        - {entry: cuMemcpyHtoD_v2, per_thread: cuMemcpyHtoD_v2_ptds}
