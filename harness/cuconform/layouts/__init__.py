"""The layouts that the C and the Python share. The shim's `layouts.h` is generated from these."""
