format: 1
library: libhook.so
claims: [allocate, free, launch, copy]
