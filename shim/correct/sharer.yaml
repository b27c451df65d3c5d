format: 1
library: libhook.so
environment:
  HOOK_MEMORY_LIMIT: 2147483648,1610612736
  HOOK_LEDGER: ${scratch}/ledger
  HOOK_COMPUTE_LIMIT: 30
memory_limit: [2GiB, 1536MiB]
memory_scope: group
compute_limit: 30%
