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
