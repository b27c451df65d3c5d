format: 1
cases:
  - id: trouble.own-calls
    requirement: When one of the hook's own calls fails, it does not crash, hang or drop its limit in silence.
    <<: &trouble
      kind: driver
      program: driver/troubled.c
      routes: [resolver]
      one_profile: true
      steps: {everyday: []}
    setting: own-calls

  - id: trouble.surroundings
    requirement: Without one of its variables, files or daemons, the hook does not crash, hang or pretend to work.
    <<: *trouble
    setting: surroundings
