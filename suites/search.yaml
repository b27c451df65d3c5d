# What these play depends on the hook. docs/search.md says how.
format: 1
cases:
  - id: search.schedules
    harm: crash
    requirement: Wherever a thread or a process stops or dies inside the hook, the others go on, and the count stays right.
    fix: Take locks in one order, publish a table only when it is filled, and leave shared state usable at every step.
    <<: &steered
      kind: calls
      routes: [resolver]
      one_profile: true
    generator: schedules

  - id: search.situations
    requirement: In every pair of situations, and after a context has ended, the hook's wrappers work and its count is right.
    <<: *steered
    generator: situations
    fills: true

  - id: search.system
    harm: crash
    requirement: When the system refuses it something, the hook does not crash, hang, drop its limit in silence or lose count.
    <<: *steered
    generator: tour
    setting: system

  - id: search.own-calls
    harm: crash
    requirement: When a call of its own fails in any wrapper, the hook does not crash, hang, drop its limit in silence or lose count.
    <<: *steered
    generator: tour
    setting: own-calls

  - id: search.actions
    requirement: Between any calls, each of the manifest's actions works, keeps the program's data, and has its stated effect.
    <<: *steered
    generator: actions
    fills: true

  - id: search.tenants
    requirement: Processes with different limits each get their own, side by side.
    <<: *steered
    generator: tenants
    fills: true
