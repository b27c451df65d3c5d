format: 1
cases:
  - id: sharing.sum
    harm: escape
    requirement: The processes of a group together get the memory limit, and no more.
    fix: Keep each process's count where all can read it, and add them up under a lock at every allocation.
    <<: &sharing
      kind: driver
      program: driver/sharing.c
      routes: [resolver]
      setting: group
      one_profile: true
      fills: true
      fresh: true
      exclusive: true
    steps:
      forked: &allocates [cuMemAlloc_v2]
      afresh: *allocates
      newcomer: *allocates
      kept-by-pool: [cuMemAllocFromPoolAsync]

  - id: sharing.leaving
    harm: code
    requirement: The memory of a process that has exited or was killed is free for the others.
    fix: Before you refuse, leave out the counts of processes that are gone. A lock on a file ends with its process.
    <<: *sharing
    steps: {exits: *allocates, killed: *allocates, child-outlives: *allocates}

  - id: sharing.staying
    harm: escape
    requirement: A process's memory counts for as long as it lives, busy or idle, whoever else comes and goes.
    fix: When a process leaves, clear its row and no other. Never move the row of one that lives.
    <<: *sharing
    steps: {others-stay-exit: *allocates, others-stay-kill: *allocates, child-of-holder: *allocates, idle-neighbour: *allocates}

  - id: sharing.shown
    requirement: CUDA and NVML show each process what the whole group holds.
    fix: Give the sum over the group as the memory in use.
    <<: *sharing
    steps: {cuda: [cuMemGetInfo_v2], nvml: []}

  - id: sharing.race
    harm: escape
    requirement: Two processes that ask at once do not both get the last of the limit.
    fix: Check and add under one lock that all processes share, before the driver is called.
    <<: *sharing
    steps:
      processes-plain: *allocates
      processes-async: [cuMemAllocAsync]
      processes-virtual: [cuMemCreate]

  - id: sharing.death
    harm: crash
    requirement: A process that is killed inside a call costs the others nothing.
    fix: Use a lock that ends with its holder, and keep what a call has set aside in its own process's row.
    <<: *sharing
    steps: {allocating: *allocates, starting: *allocates, idle: *allocates}
