format: 1
library: libhook.so
load: replace
environment:
  HOOK_REAL_DRIVER: ${driver}
