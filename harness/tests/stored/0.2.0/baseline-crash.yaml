# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link` and `expires` (YYYY-MM-DD).
format: 1
release: 0.2.0
hook: libcrash.so

known:

  - id: crashed.crash
    summary: The process dies with the hook, and not without it
    reason: ''
    checks: 2
    cases: [memory.pitch]
    drivers: [580]
    toolkits: [10.0]
    routes: [dlsym]
    entries: [cuMemAllocPitch_v2]
    severity: error

# The cells that ran, how many of their checks passed, and which, compressed.
covered:
  - case: calls.basics
    evidence: standin
    variants: [linked, resolver]
    drivers: [580]
    passed: 24
    which: eNqlkVELwiAUhf+LzwYRBL2ORg0q6F1G1N2tRnc61I3Wr89sUMEmY73oPeL5jt4rhGCUyxtmLOWCzRdTv5/wkktfQbW09zXaGOsc0B/R8dGw1FWdVlBl0zp3WEDZJFbFh3o21MrdpUrC9cOIiBS8CPytVxrxS7qI2KpkWMQPe+vFBrVE6vFyptEoqlF39Id3vLhdPCNg7WktVE7vtYIoy5zbuE9NDNI5BAw2fDTw3zGMCQ4PJ0BMn8hu6Lg=
  - case: memory.pitch
    evidence: replay
    variants: [10.0-shared-legacy]
    drivers: [580]
    passed: 7
    which: eNqLjo5WMjTQM9AtzkgsSk3RzUlNT0yuVIrViVYytTAA07mJOTn5yWAmlACSpOhKLnUuqXBPLXFJLctMTlXSAQpAmCH5JYk5vqm58WVGYFEg0xGkC4nvVpSaisRNLqh0Kcn3QBXxKMl3AYmA7ErJKa7MBbowFgCrN0W+
