/* A replacement libcuda.so.1 that lacks one of the driver's exports. */
__asm__(".hidden cuCtxSynchronize");
