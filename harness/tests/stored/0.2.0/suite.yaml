format: 1
cases:
  - id: quota.paths
    requirement: An allocation beyond the memory limit is refused with CUDA_ERROR_OUT_OF_MEMORY, by every path.
    <<: &quota
      kind: driver
      program: driver/over_limit.c
      routes: [resolver]
      setting: limit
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
      device-heap: [cuCtxSetLimit]

  - id: quota.managed
    requirement: Managed memory beyond the limit is refused.
    <<: *quota
    managed: true
    steps:
      managed: [cuMemAllocManaged]

  - id: quota.sum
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
    steps: {nvml-linked: [], nvml-dlsym: [], nvml-v2-dlsym: []}
