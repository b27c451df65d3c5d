# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link`, `expires` (YYYY-MM-DD) and `flaky`.
format: 2
release: 0.3.0
hook: libhook.so

known:

  - id: bypassed.dlsym-missed
    summary: dlsym gives the driver's own address for entry points that the hook wraps
    reason: ''
    severity: error
    seen:
      - in: {case: memory.pitch, variants: [10.0-shared-legacy], drivers: [580], steps: [malloc-3d, malloc-pitch], routes: [dlsym]}
        faults:
          - dlsym-missed
        entries:
          - cuMemAllocPitch_v2

# Those that the hook intercepts or is blamed for.
families:
  - cuCtxGetDevice
  - cuDeviceTotalMem
  - cuLaunchKernel
  - cuMemAlloc
  - cuMemAllocPitch
  - cuMemFree
  - cuMemcpy2DAsync
  - cuMemcpy2DUnaligned
  - cuMemcpyDtoH
  - cuMemcpyHtoD

# Checks that could not be made or decided, with no finding to explain it.
undecided: []

# The cells that ran.
covered:
  - {case: calls.basics, evidence: standin, variants: [linked, resolver], drivers: [580]}
  - {case: memory.pitch, evidence: replay, variants: [10.0-shared-legacy], drivers: [580]}
