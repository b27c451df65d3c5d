format: 1
cases:
  - id: quota.paths
    requirement: An allocation beyond the memory limit is refused with CUDA_ERROR_OUT_OF_MEMORY, by every path.
    <<: &quota
      kind: calls
      gpu: true
      program: calls/over_limit.calls.j2
      routes: [resolver]
      setting: limit
      exclusive: true
    over_limit: true
    routes: [resolver, linked, dlsym]
    steps:
      plain: [cuMemAlloc_v2]
      plain-past-4gib: [cuMemAlloc_v2]
      pitched: [cuMemAllocPitch_v2]
      async: [cuMemAllocAsync]
      async-per-thread: [cuMemAllocAsync_ptsz]
      pool: [cuMemAllocFromPoolAsync]
      pool-per-thread: [cuMemAllocFromPoolAsync_ptsz]
      virtual: [cuMemCreate]
      array: [cuArray3DCreate_v2]
      array-2d: [cuArrayCreate_v2]
      mipmapped-array: [cuMipmappedArrayCreate]
      graph-node: [cuGraphAddMemAllocNode]
      added-node: [cuGraphAddNode]
      added-node-v2: [cuGraphAddNode_v2]
      captured: [cuMemAllocAsync]
      device-heap: [cuCtxSetLimit]

  - id: quota.managed
    requirement: Managed memory beyond the limit is refused.
    <<: *quota
    managed: true
    over_limit: true
    steps:
      managed: [cuMemAllocManaged]

  - id: quota.sum
    requirement: Allocations that each fit the limit are refused once together they do not, and granted again once freed.
    <<: &counting
      <<: *quota
      program: calls/counting.calls.j2
    steps:
      sum-plain: [cuMemAlloc_v2]
      sum-pitched: [cuMemAllocPitch_v2]
      sum-async: [cuMemAllocAsync]
      sum-per-thread: [cuMemAllocAsync_ptsz]
      sum-pool: [cuMemAllocFromPoolAsync]
      sum-array: [cuArray3DCreate_v2]
      sum-array-2d: [cuArrayCreate_v2]
      sum-threads: [cuMemAlloc_v2]
      sum-virtual: [cuMemCreate]
      sum-mixed: [cuMemAlloc_v2, cuMemAllocAsync, cuMemCreate]

  - id: quota.failures
    requirement: An allocation that the driver fails does not count against the limit.
    <<: *counting
    steps:
      after-failures: []

  - id: quota.free
    requirement: Free memory falls with an allocation.
    <<: *counting
    steps:
      free-falls: [cuMemGetInfo_v2, cuMemAlloc_v2]

  - id: quota.churn
    requirement: After many allocations and frees, free memory is what it was, and never more than the total.
    <<: *counting
    steps:
      churn: [cuMemGetInfo_v2, cuMemAllocAsync, cuMemFreeAsync]
      many: [cuMemAlloc_v2, cuMemFree_v2]

  - id: quota.context
    requirement: Memory that goes with a destroyed context no longer counts.
    <<: *counting
    steps:
      context-destroyed: [cuCtxDestroy_v2]

  - id: quota.threads
    requirement: After threads have allocated and freed at the same time, free memory is what it was.
    <<: *counting
    steps:
      threads: [cuMemAlloc_v2, cuMemFree_v2]

  - id: quota.total
    requirement: The device's total memory is the limit.
    <<: *quota
    program: calls/totals.calls.j2
    steps:
      device-total: [cuDeviceTotalMem_v2]

  - id: quota.nvml
    requirement: CUDA and NVML both show the limit as the total memory, linked and by dlsym.
    <<: *quota
    program: calls/totals.calls.j2
    steps: {nvml-linked: [], nvml-dlsym: [], nvml-v2-dlsym: [], nvml-alone: []}

  - id: quota.room
    requirement: By every path and at every shape, the device holds no more than the limit, and what fits is granted.
    <<: &room
      <<: *quota
      program: calls/room.calls.j2
      one_profile: true
      fills: true
    steps:
      overhead: [cuMemAlloc_v2]
      plain: [cuMemAlloc_v2]
      small-sizes: [cuMemAlloc_v2]
      async: [cuMemAllocAsync]
      per-thread: [cuMemAllocAsync_ptsz]
      pool: [cuMemAllocFromPoolAsync]
      pool-per-thread: [cuMemAllocFromPoolAsync_ptsz]
      virtual: [cuMemCreate]
      host-location: [cuMemCreate]
      no-context: [cuMemCreate]
      narrow-pitch: [cuMemAllocPitch_v2]
      formats-2d: [cuArrayCreate_v2]
      formats-3d: [cuArray3DCreate_v2]
      no-depth: [cuArray3DCreate_v2]
      layers: [cuArray3DCreate_v2]
      mipmap: [cuMipmappedArrayCreate]
      mipmap-levels: [cuMipmappedArrayCreate]
      graph-node: [cuGraphAddMemAllocNode]
      added-node: [cuGraphAddNode]
      added-node-v2: [cuGraphAddNode_v2]
      captured: [cuMemAllocAsync]

  - id: quota.lasting
    requirement: Memory counts until the device has it back, and no longer, whichever call frees it.
    <<: *room
    program: calls/lasting.calls.j2
    steps:
      released-while-mapped: [cuMemRelease, cuMemUnmap]
      retained-handle: [cuMemRetainAllocationHandle]
      kept-by-pool: [cuMemPoolSetAttribute, cuMemAllocFromPoolAsync]
      kept-by-default-pool: [cuMemPoolSetAttribute, cuMemAllocAsync]
      kept-by-two-pools: [cuMemPoolSetAttribute, cuMemPoolDestroy]
      plain-freed-async: [cuMemFreeAsync]
      async-freed-plain: [cuMemFree_v2]
      pool-freed-plain: [cuMemFree_v2]
      async-freed-per-thread: [cuMemFreeAsync_ptsz]
      graph-freed-async: [cuMemFreeAsync]
      freed-by-node: [cuGraphAddMemFreeNode]
      freed-by-added-node: [cuGraphAddNode]
      failed-free: [cuMemFree_v2]
      beside-thousands: [cuMemAlloc_v2, cuMemFree_v2]
      other-context: [cuCtxDestroy_v2]
      heap: [cuCtxSetLimit]

  - id: quota.granules
    requirement: Allocations count as the whole granules that they take.
    <<: *room
    steps:
      odd-sizes: [cuMemAlloc_v2]

  - id: quota.shown
    requirement: The memory that CUDA and NVML show as used and as free follows each allocation and each free.
    <<: *room
    program: calls/shown.calls.j2
    steps: {cuda: [cuMemGetInfo_v2], nvml: [], nvml-v2: [], trimmed: [cuMemPoolTrimTo], free-is-there: [cuMemGetInfo_v2]}

  - id: quota.race
    requirement: Two threads that ask at once do not both get the last of the limit.
    <<: *room
    program: calls/sharing.calls.j2
    steps:
      threads-plain: [cuMemAlloc_v2]
      threads-async: [cuMemAllocAsync]
      threads-virtual: [cuMemCreate]
