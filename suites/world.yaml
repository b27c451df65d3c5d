format: 1
cases:
  - id: world.thread
    finding: thread-state-changed
    title: A call changes the thread's context, capture mode or signal mask
    requirement: Each call leaves the thread's contexts, capture mode and signal mask as they were.
    fix: Put back what you change for calls of your own, on every way out.
    <<: &world
      kind: driver
      program: driver/world.c
      routes: [resolver]
      one_profile: true
    fresh: true
    steps:
      first-call: [cuInit]
      own-context: [cuCtxGetCurrent]
      capture-mode: [cuThreadExchangeStreamCaptureMode]
      no-context: [cuCtxGetCurrent]

  - id: world.locks
    harm: crash
    requirement: A mutex is unlocked only after it has been locked.
    <<: &listed
      <<: *world
      kind: calls
      gpu: true
    program: calls/locks.calls.j2
    steps: {paired: [cuMemAlloc_v2]}

  - id: world.queries
    finding: pointer-attributes-disagree
    title: cuPointerGetAttribute and cuPointerGetAttributes disagree
    requirement: A pointer's attributes are the same one by one and together.
    fix: &both Change an answer in cuPointerGetAttribute and cuPointerGetAttributes alike.
    <<: *world
    steps:
      pointers: &queries [cuPointerGetAttributes, cuPointerGetAttribute]

  - id: world.managed-queries
    finding: pointer-attributes-disagree
    title: cuPointerGetAttribute and cuPointerGetAttributes disagree
    requirement: Managed memory's attributes are the same one by one and together.
    fix: *both
    <<: *world
    managed: true
    steps:
      managed-pointers: *queries

  - id: world.names
    finding: long-kernel-name-fails
    title: A kernel with a very long name fails
    requirement: A kernel with a name of thousands of characters can be found and launched.
    fix: Do not copy a kernel's name into a buffer of fixed size.
    <<: *world
    steps:
      long-name: [cuModuleGetFunction, cuLaunchKernel]

  - id: world.leaks
    finding: resource-leak
    title: Descriptors, threads, objects or memory leak over many calls
    harm: crash
    requirement: Descriptors, threads, objects and memory do not pile up over many calls.
    fix: Close, join or free in each call what it opened, started or allocated for itself.
    <<: *world
    steps: {descriptors: &any [cuMemAlloc_v2], threads: *any, device-memory: *any, objects: *any, host-memory: *any}

  - id: world.crowds
    harm: crash
    requirement: A program can hold thousands of objects at once, and allocate more than 4 GiB over time.
    <<: *listed
    program: calls/crowds.calls.j2
    fills: true
    steps:
      allocations: *any
      pinned: [cuMemHostAlloc]
      events: [cuEventCreate]
      streams: [cuStreamCreate]
      modules: [cuModuleLoadData]
      turnover: *any

  - id: world.heirs
    requirement: Memory, streams and events outlast the thread that made them.
    <<: *listed
    program: calls/crowds.calls.j2
    steps: {outlive: *any}

  - id: world.records
    finding: small-memory-leak
    title: Host memory leaks a little with each call
    harm: formality
    requirement: Small records do not pile up over many calls.
    fix: Free an object's record when the object ends.
    <<: *world
    severity: warning
    steps: {small-records: *any}

  - id: world.files
    finding: file-left-open
    title: The hook leaves a file open
    harm: formality
    requirement: A file that the hook has read is closed again.
    fix: Close a file of settings once you have read it.
    <<: *world
    severity: warning
    steps: {spent-files: *any}

  - id: world.progress
    finding: second-process-starved
    title: A second process gets no GPU time while the first is busy
    harm: crash
    requirement: A process gets work done while another keeps the device busy.
    fix: Take the device away from a process whose turn is over, and serve those that wait in their order.
    <<: *world
    program: driver/compute.c
    steps:
      both-progress: [cuLaunchKernel]

  - id: world.signals
    finding: signal-breaks-call
    title: A call fails when its thread receives a signal
    harm: code
    requirement: Calls get through while the thread receives signals.
    fix: Try again when a wait, a read or a write ends with EINTR. Python's handlers do not restart them.
    <<: *world
    program: driver/bystanders.c
    clock: real  # a signal is to come at any instruction
    steps: {signals: [cuLaunchKernel]}

  - id: world.time
    harm: crash
    requirement: Calls work as before after hours of rest, when the calendar is set, and when a count of time wraps.
    <<: *listed
    program: calls/time.calls.j2
    steps:
      after-rest: &round [cuMemAlloc_v2, cuLaunchKernel]
      calendar-back: *round
      calendar-on: *round
      microseconds-wrap: *round
      milliseconds-wrap: *round
      seconds-wrap: *round
