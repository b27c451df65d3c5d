library: libhook.so
prints: true
