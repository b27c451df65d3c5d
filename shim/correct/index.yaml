# Hooks that conform, each written in another manner. None may get an error.
#
#   sources   what is linked, by paths from shim/; NAME.c of this folder comes first, if there is one
#   flags     further options for the compiler
#   manifest  by its path from shim/; by default NAME.yaml, if there is one
#   suites    those that exercise the hook
#   gpu       false if it is not to run on a real device, or a -k expression for the cases that are

by-pointer: &preloaded
  sources: [correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  suites: [calls, launch, loader, memory]
by-dladdr: &own-routing
  <<: *preloaded
  sources: [correct/parts/dlsym.c, correct/parts/real.c]
by-version-table: *own-routing
tail-calls: {<<: *preloaded, flags: [-s]}
worker-thread: {<<: *preloaded, suites: [calls, lifecycle, memory]}
tracer: *preloaded
context-keeper: {<<: *preloaded, suites: [calls, lifecycle]}
explicit-stream: {<<: *preloaded, suites: [launch]}
extended-launch: {<<: *preloaded, suites: [launch]}
quota:
  sources: [correct/parts/ledger.c, correct/parts/group.c, correct/parts/pools.c, correct/parts/mappings.c,
            correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  suites: [calls, memory, quota]
  gpu: not (room or lasting or race)
sharer:
  sources: [correct/quota.c, correct/parts/ledger.c, correct/parts/group.c, correct/parts/pools.c, correct/parts/mappings.c,
            correct/parts/pace.c, correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  suites: [compute, fuzz, quota, sharing, world]
  gpu: quota.room or quota.race or sharing.shown or world
replacement:
  sources: [correct/tail-calls.c, correct/parts/pointers.c, correct/parts/real.c]
  flags: ["-Wl,-soname,libcuda.so.1"]
  suites: [calls, launch, lifecycle]
runtime-level: {sources: [], suites: [memory]}
splitter: {<<: *preloaded, suites: [calls]}
queue:
  sources: [correct/tail-calls.c, correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  suites: [calls]
