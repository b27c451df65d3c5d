format: 1
cases:
  - id: calls.basics
    finding: basic-calls-fail
    title: A program cannot start the driver, copy and launch
    requirement: A program can start the driver, copy and launch.
    kind: driver
    program: driver/basics.c
    steps:
      begin: [cuCtxGetCurrent]
      copy: [cuMemAlloc_v2, cuMemcpyHtoD_v2, cuMemcpyDtoH_v2, cuMemFree_v2]
      launch: [cuLaunchKernel]

  - id: calls.odd
    finding: odd-calls-differ
    title: Calls before cuInit, with no context, or with nulls get other answers
    harm: code
    requirement: Calls before cuInit, with no context, or with nulls and zeroes get the driver's own answers.
    fix: Leave cuInit to the program, check the result of your own driver calls, and test each pointer for null before you use it.
    kind: calls
    gpu: true
    program: calls/odd_calls.calls.j2
    routes: [linked, resolver]
    steps:
      before-init: [cuMemAlloc_v2]
      no-context: [cuMemAlloc_v2]
      null-outputs: [cuMemGetInfo_v2]
      zero-sizes: [cuMemAlloc_v2]
      zero-pointers: [cuMemFree_v2]

  - id: calls.errors
    finding: error-lost
    title: A driver error is lost, or breaks the next call
    harm: code
    requirement: An error from the driver reaches the program, and the next call still works.
    fix: On an error, release your locks and undo your bookkeeping before you return it.
    kind: calls
    gpu: true
    program: calls/errors.calls.j2
    routes: [linked, resolver]
    steps:
      init: [cuInit]
      allocate: [cuMemAlloc_v2, cuMemAllocPitch_v2, cuMemAllocAsync]
      free: [cuMemFree_v2]
      copy: [cuMemcpyHtoD_v2]
      launch: [cuLaunchKernel]

  - id: calls.context
    finding: current-context-changed
    title: The hook changes the program's current context
    requirement: A context that the program made stays current through its calls.
    fix: Push a context that you need for calls of your own, and pop it again.
    kind: calls
    gpu: true
    program: calls/other_context.calls.j2
    routes: [resolver]
    blames: [cuCtxGetCurrent]
    steps:
      own-context: [cuCtxCreate_v2, cuMemAlloc_v2, cuLaunchKernel]

  - id: calls.order
    finding: work-out-of-order
    title: Work runs out of order, or its data is incomplete
    requirement: Work reaches the driver whole, and before anything that waits for it or reads its results.
    fix: >-
      Use a buffer or a block again only when the work that uses it is done. If you queue calls, copy their arguments, and
      send the queue on before any call that depends on it.
    kind: calls
    gpu: true
    program: calls/order.calls.j2
    routes: [linked, resolver]
    steps:
      blocking-copy: [cuLaunchKernel, cuMemcpyDtoH_v2]
      fill-then-copy: [cuMemsetD8Async, cuMemcpyDtoH_v2]
      waits: [cuStreamSynchronize, cuEventSynchronize, cuCtxSynchronize]
      one-stream: [cuLaunchKernel, cuMemcpyHtoDAsync_v2]
      stream-ordered: [cuMemAllocAsync, cuMemFreeAsync]
      pinned-copies: [cuMemcpyHtoD_v2, cuMemcpyDtoH_v2]
      reuse: [cuMemFree_v2]
      large-copies: [cuMemcpyHtoD_v2, cuMemcpyDtoD_v2, cuMemcpyDtoH_v2]
      staged-copies: [cuMemcpyHtoDAsync_v2]

  - id: calls.remembered
    finding: stale-answer
    title: A query returns the old value after a call has changed it
    requirement: A query gives the new value after a call that changes it.
    fix: Drop what you remember in every call that changes it, and keep it for each object.
    <<: &remembered
      kind: calls
      gpu: true
      program: calls/remembered.calls.j2
      routes: [linked, resolver]
      one_profile: true
    steps:
      kernel-attribute: [cuFuncSetAttribute, cuFuncGetAttribute]
      cache-setting: [cuCtxSetCacheConfig, cuCtxGetCacheConfig]
      pool-attribute: [cuMemPoolSetAttribute, cuMemPoolGetAttribute]
      used-memory: [cuMemGetInfo_v2]
      current-context: [cuCtxPopCurrent_v2, cuCtxPushCurrent_v2, cuCtxGetCurrent]

  - id: calls.lists
    finding: wrong-process-list
    title: NVML's list of processes is wrong
    requirement: NVML lists two processes, and first says how much room that takes.
    fix: Give the count back with NVML_ERROR_INSUFFICIENT_SIZE too, and step through the list by that version's own struct.
    <<: &branching
      kind: driver
      program: driver/branching.c
      one_profile: true
    routes: [resolver]
    steps:
      process-lists: [cuMemAlloc_v2]

  - id: calls.oversubscribed
    finding: impossible-free-memory
    title: Free memory is reported as more than the total
    requirement: A hook that grants more than the card has still shows figures that are possible.
    fix: Stop at zero when you subtract what is used from the total.
    <<: *branching
    steps:
      whole-card: [cuMemGetInfo_v2]

  - id: calls.polled
    finding: repeated-call-skipped
    title: A call is skipped because it repeats an earlier one
    requirement: An event that is recorded again is not complete until its new work is.
    fix: Forget that an event is complete in every function that records it.
    <<: *branching
    steps:
      query-again: [cuEventQuery]

  - id: calls.recycled
    finding: recycled-object-differs
    title: A new object has the settings of one that was destroyed
    requirement: An object that is made after another has ended is as it was asked for.
    fix: Give an object out again only for the arguments that made it, and forget it when it ends.
    <<: *remembered
    steps:
      events: [cuEventCreate]
      streams: [cuStreamCreateWithPriority]
      pinned: [cuMemHostAlloc]
      modules: [cuModuleLoadData, cuModuleGetFunction]

  - id: calls.shared
    finding: shared-memory-wrong
    title: An IPC handle opens the wrong memory
    requirement: Another process reads memory that is shared with it, each time that it opens it.
    fix: Forget an opened handle when it is closed, and a handle that you gave when its memory is freed.
    <<: *remembered
    steps:
      shared-memory: [cuIpcGetMemHandle, cuIpcOpenMemHandle_v2, cuIpcCloseMemHandle]

  - id: calls.shared-pair
    finding: shared-memory-wrong
    title: An IPC handle opens the wrong memory
    requirement: Two handles that are open at once each lead to their own memory.
    fix: Compare all of a handle's bytes. It is not text.
    <<: *remembered
    steps:
      two-at-once: [cuIpcOpenMemHandle_v2]

  - id: calls.shareable
    finding: memory-not-shareable
    title: Memory from cuMemAlloc cannot be shared with another process
    requirement: Memory from cuMemAlloc can be shared with another process.
    fix: Managed and virtual memory have no IPC handle. If you give those in its place, tell your users, or share them yourself.
    <<: *remembered
    severity: warning
    steps:
      shareable: [cuIpcGetMemHandle]

  - id: calls.repeated
    finding: repeated-call-skipped
    title: A call is skipped because it repeats an earlier one
    requirement: A call with the same arguments as the one before still does its work.
    fix: Equal arguments are not equal work. An event may have been recorded again, and what a pointer leads to may have changed.
    <<: &sequences
      <<: *remembered
      program: calls/sequences.calls.j2
    steps:
      record-again: [cuEventRecord]
      wait-again: [cuStreamWaitEvent]
      copy-again: [cuMemcpyHtoD_v2]
      update-again: [cuGraphExecKernelNodeSetParams_v2]

  - id: calls.idioms
    requirement: What frameworks and monitors do gets the answers that it gets with no hook.
    fix: Look at what the hook answers by itself, leaves out or keeps for one thread. The step's name says what the program does.
    kind: calls
    program: calls/idioms.calls
    one_profile: true

  - id: calls.own-stream
    finding: work-out-of-order
    title: Work runs out of order, or its data is incomplete
    requirement: Work on a thread's own stream keeps its order.
    fix: That stream belongs to the thread that makes the call, so send all of one thread's per-thread calls on from one thread.
    <<: *sequences
    steps:
      per-thread-order: [cuMemsetD8_v2_ptds, cuMemsetD8Async_ptsz, cuMemcpyHtoD_v2_ptds]

  - id: calls.callbacks
    finding: callback-wrong
    title: A callback gets the wrong data, or runs too often or not at all
    requirement: Each callback runs with its own data, as often as the program asks.
    fix: Keep a record for each callback that you wrap. One that is captured lives as long as its graph.
    <<: *sequences
    steps:
      queued-callbacks: [cuLaunchHostFunc, cuStreamAddCallback]
      captured-callback: [cuLaunchHostFunc]

  - id: calls.overlap
    finding: threads-share-a-buffer
    title: Two threads in a call at once get each other's data
    requirement: Two threads that are in a call at once each keep their own data.
    fix: Give each call its own copy of a buffer or a struct, or hold a lock until the driver has returned.
    kind: calls
    gpu: true
    program: calls/overlap.calls.j2
    routes: [resolver]
    one_profile: true
    steps:
      upload: [cuMemcpyHtoD_v2]
      async-upload: [cuMemcpyHtoDAsync_v2]
      rows: [cuMemcpy2D_v2]
      download: [cuMemcpyDtoH_v2]
      launch: [cuLaunchKernel]
      launch-ex: [cuLaunchKernelEx]

  - id: calls.descriptors
    finding: descriptor-closed
    title: The hook closes a file descriptor of the program's
    requirement: A descriptor that the program gives to a call stays open.
    fix: Close only your own duplicates.
    <<: &lent
      kind: driver
      program: driver/lent.c
      routes: [resolver]
      one_profile: true
    steps:
      memory-descriptor: [cuMemImportFromShareableHandle]

  - id: calls.preserved
    finding: image-freed-early
    title: A module image is freed while the driver still needs it
    harm: crash
    requirement: An image that is loaded as preserved lasts until its library is unloaded.
    fix: Keep your copy of the image until cuLibraryUnload. The runtime loads every image so, and the driver reads it later.
    <<: *lent
    steps:
      preserved-images: [cuLibraryLoadData]
