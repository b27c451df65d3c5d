# Hooks with one fault each. The keys are those of ../correct/index.yaml. With no `sources`, NAME.c is linked
# with the generated hook, and what it defines takes the place of that hook's own.

# Calls pass the hook by.
resolver-v2-unhooked: {suites: [calls]}
resolver-self: {suites: [calls]}
resolver-missed: {suites: [calls]}
dlsym-missed: {suites: [memory]}
not-exported: {suites: [calls]}
per-thread-missed: {suites: [launch]}
launch-paths-missed: {suites: [launch]}
nothing: {sources: [], suites: [calls]}

# Lookups get the wrong answer.
legacy-form: {suites: [memory]}
highest-suffix: {suites: [sweep]}
version-ignored: {suites: [launch]}
resolvers-mixed-up: {suites: [launch]}
flag-ignored: {suites: [launch]}
stream-lost: {suites: [launch]}
failure-status: {suites: [calls]}
offers-absent: {suites: [sweep]}

# Calls do not arrive, or come back, whole.
size-truncated: {suites: [sweep]}
argument-dropped: {suites: [sweep]}
registers-swapped: {suites: [launch]}
stack-swapped: {suites: [launch]}
by-value-cut: {suites: [sweep]}
field-swapped: {suites: [launch]}
parameter-bytes: {suites: [launch]}
output-changed: {suites: [memory]}
overrun: {suites: [memory]}
error-hidden: {suites: [calls]}
extra-dropped: {suites: [launch]}
node-parameters: {suites: [launch]}
attributes-dropped: {suites: [launch]}
few-parameters: {suites: [launch]}
managed-truncated: {suites: [sweep], gpu: false}
repeated: {suites: [launch]}
swallowed: {suites: [launch]}
setting-swallowed: {suites: [memory]}
runtime-truncated: {sources: [correct/runtime-level.c], suites: [sweep]}

# Calls that are done by other means, split, or sent later.
copy-returns-early: {manifest: flawed/other-copies.yaml, suites: [calls]}
substitute-fails: {manifest: flawed/other-copies.yaml, suites: [sweep]}
tail-lost: {sources: [correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c], suites: [calls]}
queue-overtaken: &queue
  sources: [correct/tail-calls.c, correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  manifest: correct/queue.yaml
  suites: [calls]
  gpu: false
queue-loses-calls: *queue
queue-writes-late: *queue

# Wrappers that take too much for granted.
no-context-crash: {suites: [calls]}
host-location-crash: {suites: [memory]}
null-output: {suites: [calls]}
untracked-free: {suites: [memory]}
synchronises: {suites: [launch]}
crash: {suites: [memory]}
context-switched: {suites: [calls]}
small-bucket: {manifest: flawed/impatient.yaml, suites: [launch], gpu: false}
hang: {manifest: flawed/impatient.yaml, suites: [calls], gpu: false}
flaky: {suites: [memory], gpu: false}

# The loader, and the life of a process.
next-only-once: {suites: [loader]}
hook-is-caller: {suites: [loader]}
cu-names-global: {suites: [loader]}
hangs-when-stacked: {manifest: flawed/impatient.yaml, suites: [loader], gpu: false}
private-import: {suites: [loader]}
dies-at-start: {suites: [loader]}
needs-driver: {suites: [loader]}
child-closes-session: {suites: [lifecycle]}
already-started: {suites: [lifecycle]}
aborts-at-exit: {suites: [lifecycle]}
export-missing:
  sources: [correct/tail-calls.c, correct/parts/pointers.c, correct/parts/real.c]
  manifest: correct/replacement.yaml
  suites: [calls]

# Quotas.
virtual-uncounted: &quota
  sources: [correct/quota.c, correct/parts/ledger.c, correct/parts/group.c, correct/parts/pools.c, correct/parts/mappings.c,
            correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  manifest: correct/quota.yaml
  suites: [quota]
  gpu: quota.paths
nvml-whole-card: {<<: *quota, gpu: quota.nvml}
refusal-code: {<<: *quota, gpu: quota.paths}
async-leak: {<<: *quota, gpu: quota.churn}
usage-wraps: {<<: *quota, gpu: quota.churn}
never-adds-up: {<<: *quota, gpu: quota.sum}
free-clears-count: {<<: *quota, gpu: quota.sum}
failure-charged: {<<: *quota, gpu: quota.failures}
limit-32-bits: {<<: *quota, gpu: quota.paths}
free-never-falls: {<<: *quota, gpu: quota.free}
nvml-v2-missed: {<<: *quota, gpu: quota.nvml}
lost-update: {<<: *quota, gpu: quota.threads}
refusal-leaks: {<<: *quota, gpu: quota.paths}
pitch-uncounted: {<<: *quota, gpu: quota.sum}
per-thread-uncounted: {<<: *quota, gpu: quota.paths}
array-leak: {<<: *quota, gpu: quota.sum}
context-leak: {<<: *quota, gpu: quota.context}
total-whole-card: {<<: *quota, gpu: quota.total}
grants-little: {<<: *quota, gpu: false}
mapped-uncounted: {<<: *quota, gpu: quota.lasting}
pool-keeps: {<<: *quota, gpu: false}
one-count: {<<: *quota, suites: [devices], gpu: false}
same-numbers: {<<: *quota, suites: [devices], gpu: false}
drops-limit: {<<: *quota, suites: [trouble], gpu: false}

# Limits that processes share, and limits on time.
checks-then-adds: &sharer
  sources: [correct/quota.c, correct/parts/ledger.c, correct/parts/group.c, correct/parts/pools.c, correct/parts/mappings.c,
            correct/parts/pace.c, correct/parts/pointers.c, correct/parts/dlsym.c, correct/parts/real.c]
  manifest: correct/sharer.yaml
  suites: [sharing]
  gpu: sharing.race
counts-alone: {<<: *sharer, gpu: sharing.sum}
dead-still-count: {<<: *sharer, gpu: sharing.leaving}
exit-clears-all: {<<: *sharer, gpu: sharing.staying}
dead-keeps-lock: {<<: *sharer, gpu: false}
watcher-keeps-lock: {<<: *sharer, gpu: false}
never-paces: &pacer {<<: *sharer, suites: [compute], gpu: false}
child-unpaced: *pacer
graphs-unpaced: *pacer
starves: *pacer

# Trouble, and what a hook leaves behind.
state-file-unchecked: &troubled {manifest: flawed/state.yaml, suites: [trouble], gpu: false}
asks-for-ever: *troubled
pretends: *troubled
descriptor-leak: {suites: [world], gpu: false}
heap-leak: {suites: [world], gpu: false}
stray-unlock: {suites: [world], gpu: world.locks}
mode-left-relaxed: {suites: [world], gpu: world.thread}
