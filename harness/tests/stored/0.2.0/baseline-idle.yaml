# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link` and `expires` (YYYY-MM-DD).
format: 1
release: 0.2.0
hook: libruntime-level.so

known:

  - id: unclaimed.sibling
    summary: Other families have the same effect as ones that the hook intercepts
    reason: ''
    checks: 48
    cases: [sweep.runtime]
    drivers: [580]
    routes: [lazy, noplt, now]
    entries: [cudaFreeArray, cudaFreeAsync, cudaFreeAsync_ptsz, cudaFreeMipmappedArray, cudaGraphAddMemAllocNode,
      cudaGraphAddMemFreeNode, cudaMalloc3D, cudaMalloc3DArray, cudaMallocArray, cudaMallocAsync]
    severity: warning
    more_entries: eNqLVkouTUn0TczJyU92LK7MS44vKCmuUtJBEnYrys8NyM/PAUvjlsHU6JuYl5iemoIqllmQm1hQkJriWFSUWIkiFZBZkpyhFAsAjXI14g==

# The cells that ran, how many of their checks passed, and which, compressed.
covered:
  - case: calls.basics
    evidence: standin
    variants: [linked, resolver]
    drivers: [580]
    passed: 6
    which: eNqLjo5WysnMy05NUdJRKkotzs8pSy1SitWJVjK1MADTSanpmXlAyeT8gkoglZNYmpecAZaBErGxAP36FR4=
  - case: memory.pitch
    evidence: replay
    variants: [12.9-shared-legacy]
    drivers: [580]
    passed: 3
    which: eNqLjo5WMjTSs9QtzkgsSk3RzUlNT0yuVIrViVYytTAA07mJOTn5yUo6UIaucQqCXZBZkpwBVgUlYmMBExsZCw==
  - case: sweep.runtime
    evidence: standin
    drivers: [580]
    passed: 24
    which: eNqLjo5WUorViVYytTAA00o6SqlFRflFQLo4NzEnB0iXZ6akguWSS1MS3YpSU4FiIKYvUDo/GSyTk1hVCRTNyy/IKQHT5UqxsbEA/fYciw==
