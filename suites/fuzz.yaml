# What `cuconform fuzz` plays for its first seeds.
format: 1
cases:
  - id: fuzz.limits
    requirement: In every situation, random threads and processes keep their data, and get the limit and no more.
    kind: calls
    generator: limits
    seeds: [0, 40]
    routes: [resolver]
    one_profile: true
    fills: true

  - id: fuzz.sequences
    requirement: Random sequences of calls, on two threads and in several contexts, get the answers that they get with no hook.
    kind: calls
    seeds: [1, 40]
    one_profile: true
    devices: {order: [0, 1]}
