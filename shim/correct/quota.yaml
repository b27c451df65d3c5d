format: 1
library: libhook.so
environment:
  HOOK_MEMORY_LIMIT: 2147483648
memory_limit: 2GiB
