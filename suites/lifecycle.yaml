format: 1
cases:
  - id: lifecycle.threads
    finding: first-call-race
    title: Threads that make their first call at the same time fail
    requirement: Threads that race to their first call all get through.
    fix: Start the hook under pthread_once, and make the others wait until it is ready.
    kind: driver
    program: driver/lifecycle.c
    routes: [resolver]
    steps:
      threads: [cuInit, cuMemAlloc_v2]

  - id: lifecycle.processes
    finding: child-process-fails
    title: A forked child fails, or breaks its parent
    requirement: A child can end, start the driver or run another program without harm to itself or its parent.
    fix: >-
      Reset the hook's state in a pthread_atfork handler, and clean up only in the process that set it up. Leave cuInit
      to the program, since no child of a process that has called it can use the driver.
    kind: driver
    program: driver/lifecycle.c
    routes: [resolver]
    fresh: true
    steps:
      child-exits: [cuLaunchKernel]
      child-starts: [cuInit, cuMemAlloc_v2]
      exec: [cuInit, cuMemAlloc_v2]
      at-exit: [cuMemAlloc_v2]

  - id: lifecycle.worker
    finding: child-process-fails
    title: A forked child fails, or breaks its parent
    harm: crash
    requirement: A forked child can make thousands of calls.
    fix: Let a table or a ring buffer that is full grow, or drop records. If a thread of yours empties it, a forked child does not have that thread.
    kind: driver
    program: driver/lifecycle.c
    routes: [resolver]
    one_profile: true
    steps:
      child-goes-on: [cuLaunchKernel]
