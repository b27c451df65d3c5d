format: 1
library: libhook.so
