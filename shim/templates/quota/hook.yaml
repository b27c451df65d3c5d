format: 1
library: libhook.so

# How the hook is set up for the tests.
environment:
  HOOK_MEMORY_LIMIT: 2147483648
  HOOK_LEDGER: ${scratch}/ledger
  HOOK_COMPUTE_LIMIT: 30

# What it promises with those settings.
memory_limit: 2GiB
memory_scope: group
compute_limit: 30%
