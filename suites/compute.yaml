format: 1
cases:
  - id: compute.share
    finding: launches-fail
    title: Launches fail under the compute limit
    requirement: Work gets about the compute limit's share of the device's time, however and whenever it is launched.
    <<: &compute
      kind: driver
      program: driver/compute.c
      routes: [resolver]
      setting: compute
      one_profile: true
      exclusive: true
    steps:
      plain: &plain [cuLaunchKernel]
      small-grids: *plain
      own-stream: *plain
      per-thread: [cuLaunchKernel_ptsz]
      extended: [cuLaunchKernelEx]
      extended-per-thread: [cuLaunchKernelEx_ptsz]
      cooperative: [cuLaunchCooperativeKernel]
      cooperative-per-thread: [cuLaunchCooperativeKernel_ptsz]
      graph: [cuGraphLaunch]
      graph-per-thread: [cuGraphLaunch_ptsz]
      threads: *plain
      threads-apart: *plain
      processes: *plain
      forked: *plain
      crowd: *plain
      minutes: *plain
      after-rest: *plain
      calendar-back: *plain
      calendar-on: *plain
      microseconds-wrap: *plain
      milliseconds-wrap: *plain
      seconds-wrap: *plain
    starts: {microseconds-wrap: microseconds-wrap, milliseconds-wrap: milliseconds-wrap, seconds-wrap: seconds-wrap}

  - id: compute.inherited
    finding: forked-child-stuck
    title: A child forked after cuInit hangs instead of getting an error
    harm: crash
    requirement: A child that was forked after cuInit gets the driver's refusal, and does not wait for ever.
    <<: *compute
    steps:
      inherited: *plain

  - id: compute.latecomer
    finding: second-process-starved
    title: A second process gets no GPU time while the first is busy
    harm: crash
    requirement: A process that starts while another keeps the device busy gets work done.
    fix: >-
      The first process already uses the whole limit. If each process has its own budget, a newcomer's must still be
      refilled while the group is at or above the limit. If they share one, serve waiting processes in turn.
    <<: *compute
    steps:
      latecomer: *plain

  - id: compute.devices
    finding: launches-fail
    title: Launches fail under the compute limit
    requirement: The compute limit holds on a card that CUDA and NVML number differently.
    <<: *compute
    devices: {order: [0, 1], visible: [1]}
    steps:
      renumbered: *plain
