format: 1
library: libhook.so
environment: {HOOK_STATE: "${scratch}/state"}
timeout: 1
