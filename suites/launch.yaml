format: 1
cases:
  - id: launch.runtime
    finding: launch-wrong
    title: A kernel gets the wrong parameters or stream, or does not run once
    requirement: Each of the runtime's ways to launch runs the kernel once, with its parameters, on the stream meant.
    kind: runtime
    program: runtime/launches.cu
    steps:
      chevrons:
        - {entry: cuLaunchKernel, per_thread: cuLaunchKernel_ptsz}
      extended:
        - {entry: cuLaunchKernelEx, per_thread: cuLaunchKernelEx_ptsz}
      cooperative:
        - {entry: cuLaunchCooperativeKernel, per_thread: cuLaunchCooperativeKernel_ptsz}
      captured:
        - {entry: cuLaunchKernel, per_thread: cuLaunchKernel_ptsz}
        - cuGraphLaunch  # in a per-thread build too: the toolkit's header passes cudaStreamPerThread to it

  - id: launch.paths
    finding: launch-wrong
    title: A kernel gets the wrong parameters or stream, or does not run once
    requirement: Each of the driver's ways to launch runs the kernel once, with its parameters.
    kind: calls
    gpu: true
    program: calls/launch_paths.calls.j2
    routes: [linked, resolver]
    steps:
      extra: [cuLaunchKernel]
      per-thread: [cuLaunchKernel_ptsz]
      extended: [cuLaunchKernelEx]
      cooperative: [cuLaunchCooperativeKernel]
      attribute: [cuLaunchKernelEx]
      large-grid: [cuLaunchKernel]
      many-parameters: [cuLaunchKernel]
      library: [cuLibraryLoadData, cuLaunchKernel]
      graph: [cuGraphAddKernelNode, cuGraphLaunch]

  - id: launch.capture
    finding: capture-fails
    title: Stream capture fails
    requirement: A stream capture of many launches survives, in each mode and on the per-thread stream.
    fix: Ask cuStreamIsCapturing before any work of your own, and keep each launch on its stream.
    kind: calls
    gpu: true
    program: calls/launch_paths.calls.j2
    routes: [linked, resolver]
    steps:
      global: &captured [cuLaunchKernel, cuStreamEndCapture]
      thread-local: *captured
      relaxed: *captured
      per-thread-stream: [cuLaunchKernel_ptsz, cuStreamEndCapture]

  - id: launch.details
    finding: launch-wrong
    title: A kernel gets the wrong parameters or stream, or does not run once
    requirement: A launch keeps its largest attribute, and a capture its memory and its second stream.
    fix: Copy attributes whole, and ask cuStreamIsCapturing before any work of your own.
    kind: calls
    gpu: true
    program: calls/launch_paths.calls.j2
    routes: [linked, resolver]
    one_profile: true
    steps:
      window: [cuLaunchKernelEx]
      memory: [cuMemAllocAsync, cuMemFreeAsync, cuStreamEndCapture]

  - id: launch.huge
    finding: large-launch-fails
    title: A launch of millions of blocks fails
    harm: crash
    requirement: A launch of millions of blocks goes through.
    fix: Let a launch that costs more than your whole budget go into debt, since it can never be saved up for.
    kind: calls
    gpu: true
    program: calls/launch_paths.calls.j2
    routes: [resolver]
    one_profile: true
    steps:
      huge-grid: [cuLaunchKernel]
