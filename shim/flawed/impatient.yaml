format: 1
library: libhook.so
timeout: 1
