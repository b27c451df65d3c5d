format: 1
cases:
  - id: world.thread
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
    fix: Take the lock on every path that gives it back. A stray unlock lets a second thread in while the first is still there.
    <<: *world
    program: driver/locks.c
    steps: {paired: [cuMemAlloc_v2]}

  - id: world.queries
    requirement: A pointer's attributes are the same one by one and together.
    fix: &both Change an answer in cuPointerGetAttribute and cuPointerGetAttributes alike.
    <<: *world
    steps:
      pointers: &queries [cuPointerGetAttributes, cuPointerGetAttribute]

  - id: world.managed-queries
    requirement: Managed memory's attributes are the same one by one and together.
    fix: *both
    <<: *world
    managed: true
    steps:
      managed-pointers: *queries

  - id: world.names
    requirement: A kernel with a name of thousands of characters can be found and launched.
    fix: Do not copy a kernel's name into a buffer of fixed size.
    <<: *world
    steps:
      long-name: [cuModuleGetFunction, cuLaunchKernel]

  - id: world.leaks
    harm: crash
    requirement: Descriptors, threads, objects and memory do not pile up over many calls.
    fix: Close, join or free in each call what it opened, started or allocated for itself.
    <<: *world
    steps: {descriptors: &any [cuMemAlloc_v2], threads: *any, device-memory: *any, objects: *any, host-memory: *any}

  - id: world.crowds
    harm: crash
    requirement: A program can hold thousands of objects at once, and allocate more than 4 GiB over time.
    fix: Let your tables grow, and keep totals in 64 bits.
    <<: *world
    program: driver/crowds.c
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
    fix: They belong to the context. End none of them in a thread's destructor.
    <<: *world
    program: driver/crowds.c
    steps: {outlive: *any}

  - id: world.records
    harm: formality
    requirement: Small records do not pile up over many calls.
    fix: Free an object's record when the object ends.
    <<: *world
    severity: warning
    steps: {small-records: *any}

  - id: world.files
    harm: formality
    requirement: A file that the hook has read is closed again.
    fix: Close a file of settings once you have read it.
    <<: *world
    severity: warning
    steps: {spent-files: *any}

  - id: world.progress
    harm: crash
    requirement: A process gets work done while another keeps the device busy.
    fix: Take the device away from a process whose turn is over, and serve those that wait in their order.
    <<: *world
    program: driver/compute.c
    steps:
      both-progress: [cuLaunchKernel]

  - id: world.signals
    harm: code
    requirement: Calls get through while the thread receives signals.
    fix: Try again when a wait, a read or a write ends with EINTR. Python's handlers do not restart them.
    <<: *world
    program: driver/bystanders.c
    clock: real  # a signal is to come at any instruction
    steps: {signals: [cuLaunchKernel]}

  - id: world.time
    harm: crash
    requirement: Calls work as before after hours of rest, when the calendar is set, and when a count of time passes 32 bits.
    fix: Keep times in 64 bits, and measure and wait by CLOCK_MONOTONIC.
    <<: *world
    program: driver/time.c
    fresh: true
    steps:
      after-rest: &round [cuMemAlloc_v2, cuLaunchKernel]
      calendar-back: *round
      calendar-on: *round
      microseconds-wrap: *round
      milliseconds-wrap: *round
      seconds-wrap: *round
    # Each is 6.5 s before a count of 31 bits wraps. The counts of 32 bits in the next smaller unit wrap with it.
    starts:
      microseconds-wrap: {uptime: 2140.983648, calendar: 1801440273.944928}
      milliseconds-wrap: {uptime: 2147477.148, calendar: 1801738774.172}
      seconds-wrap: {uptime: 4294960.796, calendar: 2147483641.5}

  - id: world.output
    harm: formality
    requirement: A command that does not use CUDA prints what it prints with no hook.
    fix: Write messages to standard error. Programs read the standard output of the commands that they start.
    <<: *world
    program: driver/bystanders.c
    severity: warning
    steps: {command: []}
