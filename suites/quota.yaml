format: 1
cases:
  - id: quota.paths
    requirement: An allocation beyond the memory limit is refused with CUDA_ERROR_OUT_OF_MEMORY, by every path.
    <<: &quota
      kind: driver
      program: driver/over_limit.c
      routes: [resolver]
      setting: limit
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
    steps:
      managed: [cuMemAllocManaged]

  - id: quota.sum
    harm: escape
    requirement: Allocations that each fit the limit are refused once together they do not, and granted again once freed.
    fix: >-
      Keep one count for all paths and threads. Add to it what each allocation takes, a pitch's padding too, and take
      off at a free just what that one added.
    <<: &counting
      <<: *quota
      program: driver/counting.c
      exclusive: true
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
    harm: code
    requirement: An allocation that the driver fails does not count against the limit.
    fix: Give the room back when the driver's call fails.
    <<: *counting
    steps:
      after-failures: [cuMemAlloc_v2]

  - id: quota.free
    requirement: Free memory falls with an allocation.
    fix: In cuMemGetInfo_v2, give the limit less what the program holds as the free memory.
    <<: *counting
    blames: [cuMemGetInfo_v2]
    steps:
      free-falls: [cuMemGetInfo_v2, cuMemAlloc_v2]

  - id: quota.churn
    requirement: After many allocations and frees, free memory is what it was, and never more than the total.
    fix: Take off at each free exactly what you added at its allocation, on every path.
    <<: *counting
    steps:
      churn: [cuMemGetInfo_v2, cuMemAllocAsync, cuMemFreeAsync]
      many: [cuMemAlloc_v2, cuMemFree_v2]

  - id: quota.context
    harm: code
    requirement: Memory that goes with a destroyed context no longer counts.
    fix: Note each allocation's context, and take them all off the count when it is destroyed or reset.
    <<: *counting
    severity: warning
    steps:
      context-destroyed: [cuCtxDestroy_v2]

  - id: quota.threads
    requirement: After threads have allocated and freed at the same time, free memory is what it was.
    fix: >-
      Hold a lock while you change the count and the table of allocations. Take a pointer out of the table before
      the driver frees it, since another thread may be given that address at once.
    <<: *counting
    steps:
      threads: [cuMemAlloc_v2, cuMemFree_v2]

  - id: quota.total
    requirement: The device's total memory is the limit.
    fix: Wrap cuDeviceTotalMem_v2, which frameworks size their pools by, and give the limit.
    <<: *quota
    program: driver/totals.c
    steps:
      device-total: [cuDeviceTotalMem_v2]

  - id: quota.nvml
    requirement: CUDA and NVML both show the limit as the total memory, linked and by dlsym.
    fix: >-
      Wrap cuMemGetInfo_v2, nvmlDeviceGetMemoryInfo and nvmlDeviceGetMemoryInfo_v2, by export and in dlsym, and give
      the limit as the total in all three.
    <<: *quota
    program: driver/totals.c
    blames: [nvmlDeviceGetMemoryInfo, cuMemGetInfo_v2]
    steps: {nvml-linked: [], nvml-dlsym: [], nvml-v2-dlsym: [], nvml-alone: []}

  - id: quota.room
    harm: escape
    requirement: By every path and at every shape, the device holds no more than the limit, and what fits is granted.
    <<: &room
      <<: *quota
      program: driver/room.c
      one_profile: true
      fills: true
      exclusive: true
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
    harm: escape
    requirement: Memory counts until the device has it back, and no longer, whichever call frees it.
    <<: *room
    program: driver/lasting.c
    fresh: true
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
    harm: escape
    requirement: Allocations count as the whole granules that they take.
    fix: Round an allocation of over 1 MiB up to a multiple of 2 MiB.
    <<: *room
    severity: warning
    steps:
      odd-sizes: [cuMemAlloc_v2]

  - id: quota.shown
    requirement: The memory that CUDA and NVML show as used and as free follows each allocation and each free.
    fix: Give your own count as the memory in use, and the rest of the limit as free, in all three queries.
    <<: *room
    program: driver/shown.c
    steps: {cuda: [cuMemGetInfo_v2], nvml: [], nvml-v2: [], trimmed: [cuMemPoolTrimTo], free-is-there: [cuMemGetInfo_v2]}

  - id: quota.race
    harm: escape
    requirement: Two threads that ask at once do not both get the last of the limit.
    fix: Check and add under one lock, before the driver is called.
    <<: *room
    program: driver/sharing.c
    fresh: true
    steps:
      threads-plain: [cuMemAlloc_v2]
      threads-async: [cuMemAllocAsync]
      threads-virtual: [cuMemCreate]
