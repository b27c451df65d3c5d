format: 1
cases:
  - id: devices.work
    requirement: A program can allocate, load and launch on each of two devices, and copy between them.
    fix: Keep your own contexts, streams and tables for each device, and leave the program's current one alone.
    <<: &devices
      kind: driver
      program: driver/devices.c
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
    harm: escape
    requirement: Each device has a memory limit and a count of its own.
    fix: Note each allocation's device, by its location or else its context, and credit that one at the free.
    <<: &limited
      <<: *devices
      setting: limit
      fills: true
      fresh: true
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
    fix: &by-identity >-
      Mend any failure with plain numbers first. Then find NVML's card for a CUDA device by its UUID or bus id, and never
      by its number.
    <<: *devices
    devices: &remapped {order: [0, 1, 2], visible: [2, 0]}
    steps: *work

  - id: devices.remapped-limits
    harm: escape
    requirement: Memory counts and is shown on the right card when CUDA and NVML number them differently.
    fix: *by-identity
    <<: *limited
    devices: *remapped
    steps: {first-full: *allocates, second-full: *allocates, cuda: [cuMemGetInfo_v2], nvml: []}

  - id: devices.one-visible
    harm: escape
    requirement: The limit holds and is shown when the only visible device is not NVML's first.
    fix: *by-identity
    <<: *limited
    program: driver/shown.c
    devices: {order: [0, 1], visible: [1]}
    steps: {cuda: [cuMemGetInfo_v2], nvml: []}
