format: 1
library: libhook.so
allow:
  - {family: copy, becomes: copy}
