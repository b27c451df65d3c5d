# A cuconform baseline. `cuconform gate DIR --baseline FILE --update` rewrites it, and drops comments.
# Yours to edit, and kept: `budgets`, and each known finding's `reason`, `link` and `expires` (YYYY-MM-DD).
format: 1
release: 0.2.0
hook: libhook.so

known:

  - id: bypassed.dlsym-missed
    summary: dlsym gives the driver's own address for entry points that the hook wraps
    reason: ''
    checks: 2
    cases: [memory.pitch]
    drivers: [580]
    toolkits: [10.0]
    routes: [dlsym]
    entries: [cuMemAllocPitch_v2, dlsym]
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
    passed: 17
    which: eNqLjo5WMjTQM9AtzkgsSk3RzUlNT0yuVIrViVYytTAA07mJOTn5yWBmcqlzSYV7aolLallmcqqSDlAAwgzJL0nM8U3NjS8zAosCmY4gXUj85IJKj5J8F5AIyKiUnOLKXKVYIJNYB+hAGbrGKQh2QWZJcgZYFZSgnoFgV7sVpaaiesKlJN+DbE/gswpotpGLY3FlHlqoGbmE5iXmZKbnpaag2xsLABLdj/w=
