format: 1
cases:
  - id: memory.pitch
    finding: pitched-memory-wrong
    title: Pitched allocations or copies are wrong
    requirement: cudaMalloc, cudaMallocPitch and cudaMalloc3D reach the _v2 entry points, and copies follow the pitch.
    kind: runtime
    program: runtime/pitch.c
    steps:
      malloc:
        - cuMemAlloc_v2
        - {entry: cuMemcpyHtoD_v2, per_thread: cuMemcpyHtoD_v2_ptds}
        - cuMemFree_v2
      malloc-pitch: &pitched
        - cuMemAllocPitch_v2
        - {entry: cuMemcpy2DUnaligned_v2, per_thread: cuMemcpy2DUnaligned_v2_ptds}
        - {entry: cuMemcpy2DAsync_v2, per_thread: cuMemcpy2DAsync_v2_ptsz}
      malloc-3d: *pitched

  - id: memory.pitch-abi
    finding: pitched-memory-wrong
    title: Pitched allocations or copies are wrong
    requirement: Each form of cuMemAllocPitch keeps its own signature, and writes its outputs and nothing else.
    fix: Give the legacy form a wrapper of its own, with 32-bit outputs.
    kind: driver
    program: driver/pitch_abi.c
    steps:
      legacy: [cuMemAllocPitch]
      v2: [cuMemAllocPitch_v2]

  - id: memory.allocators
    finding: allocation-unusable
    title: Allocated memory cannot be used or freed
    requirement: The runtime's host, stream-ordered and mipmapped allocators, and the functions that it hands out, work.
    kind: runtime
    program: runtime/allocators.c
    from: 11.8
    steps:
      host: [cuMemHostAlloc, cuMemFreeHost]
      async:
        - {entry: cuMemAllocAsync, per_thread: cuMemAllocAsync_ptsz}
        - {entry: cuMemFreeAsync, per_thread: cuMemFreeAsync_ptsz}
      pool:
        - {entry: cuMemAllocFromPoolAsync, per_thread: cuMemAllocFromPoolAsync_ptsz}
      mipmapped: [cuMipmappedArrayCreate, cuMipmappedArrayDestroy]
      driver-entry-point:
        - {entry: cuMemAlloc_v2, before: 13.2}

  - id: memory.pairs
    finding: allocation-unusable
    title: Allocated memory cannot be used or freed
    requirement: Memory from every allocator can be used, and freed in every way that the driver accepts.
    fix: Pass on a free whose pointer you did not track, and handle every location type.
    kind: calls
    gpu: true
    program: calls/pairs.calls.j2
    routes: [linked, resolver]
    steps:
      plain: [cuMemAlloc_v2, cuMemFree_v2]
      plain-free-async: [cuMemAlloc_v2, cuMemFreeAsync]
      pitched: [cuMemAllocPitch_v2, cuMemFree_v2]
      pitched-free-async: [cuMemAllocPitch_v2, cuMemFreeAsync]
      async: [cuMemAllocAsync, cuMemFreeAsync]
      async-free: [cuMemAllocAsync, cuMemFree_v2]
      pool: [cuMemAllocFromPoolAsync, cuMemFreeAsync]
      pool-free: [cuMemAllocFromPoolAsync, cuMemFree_v2]
      graph-node: [cuGraphAddMemAllocNode, cuMemFreeAsync]
      graph-node-free: [cuGraphAddMemAllocNode, cuMemFree_v2]
      host: [cuMemAllocHost_v2, cuMemHostAlloc, cuMemHostRegister_v2, cuMemFreeHost]
      virtual: [cuMemCreate, cuMemMap, cuMemRelease]
      virtual-host: [cuMemCreate]
      arrays: [cuArrayCreate_v2, cuArray3DCreate_v2, cuMipmappedArrayCreate]

  - id: memory.managed
    finding: allocation-unusable
    title: Allocated memory cannot be used or freed
    requirement: Managed memory can be allocated, used and freed.
    kind: calls
    gpu: true
    program: calls/pairs.calls.j2
    routes: [linked, resolver]
    managed: true
    steps:
      managed: [cuMemAllocManaged, cuMemFree_v2]

  - id: memory.device-heap
    finding: device-heap-fails
    title: The device heap does not work
    requirement: The device heap can be set aside, although no allocation call does it.
    kind: driver
    program: driver/device_heap.c
    routes: [resolver]
    exclusive: true
    steps:
      device-heap: [cuCtxSetLimit, cuLaunchKernel]

  - id: memory.device-new
    finding: device-heap-fails
    title: The device heap does not work
    requirement: Objects made by device-side new outlive their kernel, within the heap's limit and out of the host's reach.
    kind: runtime
    program: runtime/heap.cu
    steps:
      limit:
        - cuCtxSetLimit
        - &launch {entry: cuLaunchKernel, per_thread: cuLaunchKernel_ptsz}
        - {entry: cuCtxSynchronize, before: 13.0}
        - {entry: cuCtxSynchronize_v2, from: 13.0}
      virtual-methods: [*launch]
      host-copy:
        - {entry: cuMemcpyDtoH_v2, per_thread: cuMemcpyDtoH_v2_ptds}
