format: 1
cases:
  - id: devices.work
    requirement: A program can allocate, load and launch on each of two devices, and copy between them.
    <<: &devices
      kind: calls
      gpu: true
      program: calls/devices.calls.j2
      routes: [resolver]
      one_profile: true
      exclusive: true
      devices: {order: [0, 1]}
    steps: &work
      each: [cuMemAlloc_v2, cuModuleLoadData, cuLaunchKernel]
      peers: [cuMemcpyPeer, cuMemcpyPeerAsync]
      identity: [cuDeviceGetUuid]
      answers: [cuDeviceGetAttribute, cuMemGetInfo_v2]
      access: [cuMemSetAccess]
      reset-one: [cuDevicePrimaryCtxReset_v2]

  - id: devices.limits
    requirement: Each device has a memory limit and a count of its own.
    <<: &limited
      <<: *devices
      setting: limit
      fills: true
    steps:
      own-limits: &allocates [cuMemAlloc_v2]
      first-full: *allocates
      second-full: *allocates
      virtual-elsewhere: [cuMemCreate]
      stream-of-second: [cuMemAllocAsync]
      pool-of-second: [cuMemAllocFromPoolAsync]
      other-reset: [cuDevicePrimaryCtxReset_v2]
      cuda: [cuMemGetInfo_v2]
      nvml: []

  - id: devices.remapped
    requirement: Two devices work when CUDA_VISIBLE_DEVICES gives them other numbers than NVML's.
    <<: *devices
    devices: &remapped {order: [0, 1, 2], visible: [2, 0]}
    steps: *work

  - id: devices.remapped-limits
    requirement: Memory counts and is shown on the right card when CUDA and NVML number them differently.
    <<: *limited
    devices: *remapped
    steps: {first-full: *allocates, second-full: *allocates, cuda: [cuMemGetInfo_v2], nvml: []}

  - id: devices.one-visible
    requirement: The limit holds and is shown when the only visible device is not NVML's first.
    <<: *limited
    program: calls/shown.calls.j2
    devices: {order: [0, 1], visible: [1]}
    steps: {cuda: [cuMemGetInfo_v2], nvml: []}
