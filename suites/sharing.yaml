format: 1
cases:
  - id: sharing.sum
    requirement: The processes of a group together get the memory limit, and no more.
    <<: &sharing
      kind: calls
      gpu: true
      program: calls/sharing.calls.j2
      routes: [resolver]
      setting: group
      one_profile: true
      fills: true
      exclusive: true
    steps:
      forked: &allocates [cuMemAlloc_v2]
      afresh: *allocates
      newcomer: *allocates
      kept-by-pool: [cuMemAllocFromPoolAsync]

  - id: sharing.leaving
    requirement: The memory of a process that has exited or was killed is free for the others.
    <<: *sharing
    steps: {exits: *allocates, killed: *allocates, child-outlives: *allocates}

  - id: sharing.staying
    requirement: A process's memory counts for as long as it lives, busy or idle, whoever else comes and goes.
    <<: *sharing
    steps: {others-stay-exit: *allocates, others-stay-kill: *allocates, child-of-holder: *allocates, idle-neighbour: *allocates}

  - id: sharing.shown
    requirement: CUDA and NVML show each process what the whole group holds.
    <<: *sharing
    steps: {cuda: [cuMemGetInfo_v2], nvml: []}

  - id: sharing.race
    requirement: Two processes that ask at once do not both get the last of the limit.
    <<: *sharing
    steps:
      processes-plain: *allocates
      processes-async: [cuMemAllocAsync]
      processes-virtual: [cuMemCreate]

  - id: sharing.death
    requirement: A process that is killed inside a call costs the others nothing.
    <<: *sharing
    steps: {allocating: *allocates, starting: [], idle: *allocates}
