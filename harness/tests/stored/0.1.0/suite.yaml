format: 1
cases:
  - id: quota.paths
    requirement: An allocation beyond the memory limit is refused with CUDA_ERROR_OUT_OF_MEMORY, by every path.
    <<: &quota
      kind: driver
      program: driver/quota.c
      routes: [resolver]
      setting: limit
    steps:
      plain: [cuMemAlloc_v2]
      pitched: [cuMemAllocPitch_v2]
      async: [cuMemAllocAsync]
      pool: [cuMemAllocFromPoolAsync]
      virtual: [cuMemCreate]
      array: [cuArray3DCreate_v2]
      mipmapped-array: [cuMipmappedArrayCreate]
      graph-node: [cuGraphAddMemAllocNode]
      device-heap: [cuCtxSetLimit]

  - id: quota.managed
    requirement: Managed memory beyond the limit is refused.
    <<: *quota
    managed: true
    steps:
      managed: [cuMemAllocManaged]

  - id: quota.churn
    requirement: After many allocations and frees, free memory is what it was, and never more than the total.
    fix: Take off at each free exactly what you added at its allocation, on every path.
    <<: *quota
    exclusive: true
    steps:
      churn: [cuMemGetInfo_v2, cuMemAllocAsync, cuMemFreeAsync]

  - id: quota.nvml
    requirement: CUDA and NVML both show the limit as the total memory, linked and by dlsym.
    fix: Wrap nvmlDeviceGetMemoryInfo and its _v2, by export and in dlsym, and report what cuMemGetInfo does.
    <<: *quota
    blames: [nvmlDeviceGetMemoryInfo, cuMemGetInfo_v2]
    steps: {nvml-linked: [], nvml-dlsym: []}
