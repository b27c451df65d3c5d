format: 1
cases:
  - id: lifecycle.threads
    requirement: Threads that race to their first call all get through.
    fix: Start the hook under pthread_once, and make the others wait until it is ready.
    kind: driver
    program: driver/lifecycle.c
    routes: [resolver]
    steps:
      threads: [cuInit, cuMemAlloc_v2]

  - id: lifecycle.processes
    requirement: A child can end, start the driver or run another program without harm to itself or its parent.
    fix: Reset the hook's state in a pthread_atfork handler, and clean up only in the process that set it up.
    kind: driver
    program: driver/lifecycle.c
    routes: [resolver]
    fresh: true
    steps:
      child-exits: [cuLaunchKernel]
      child-starts: [cuInit, cuMemAlloc_v2]
      exec: [cuInit, cuMemAlloc_v2]
      at-exit: [cuMemAlloc_v2]
