format: 1
cases:
  - id: sweep.lookups
    requirement: Every name, by every route, gets the driver's answer, and a claimed one gets the hook's address.
    kind: sweep
    program: lookups

  - id: sweep.calls
    requirement: A call to any address of the hook's reaches the right entry point once, whole, and comes back whole.
    kind: sweep
    program: calls

  - id: sweep.runtime
    requirement: A hook at runtime level sees every form of the functions that it wraps, and passes them on whole.
    kind: sweep
    program: runtime
    setting: runtime-hook

  - id: sweep.nvml
    requirement: Every name of NVML's gets its answer, and a call to one of the hook's reaches NVML and comes back whole.
    kind: sweep
    program: nvml

  - id: sweep.unusual
    requirement: A wrapper copes with a null output, with being called first, and with the sizes and counts that it compares with.
    kind: sweep
    program: unusual
    one_profile: true
