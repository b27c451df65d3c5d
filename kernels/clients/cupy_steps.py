"""CuPy's memory, modules and textures. Its own kernels would need a compiler, so only ours is launched."""

import tempfile
from functools import cache

import cupy
import numpy as np
from client_steps import PTX
from cupy.cuda import runtime, texture

NUMBERS = np.arange(64, dtype=np.float32)


@cache
def module():
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write(PTX)
        file.flush()
        loaded = cupy.RawModule(path=file.name)
        return loaded.get_function("scale"), loaded.get_global("factor")


def kernel():
    scale, factor = module()
    cupy.ndarray((1,), np.float32, factor).set(np.float32([2]))
    values = cupy.empty(NUMBERS.shape, np.float32)
    values.set(NUMBERS)
    scale((1,), (len(NUMBERS),), (values,))
    return (values.get() == 2 * NUMBERS).all()


def pitched():
    """CuPy has no pitched allocator, but copies with a pitch."""
    row, pitch = NUMBERS.nbytes // 4, 512
    memory, received = cupy.cuda.alloc(4 * pitch), np.zeros_like(NUMBERS)
    runtime.memcpy2D(memory.ptr, pitch, NUMBERS.ctypes.data, row, row, 4, runtime.memcpyHostToDevice)
    runtime.memcpy2D(received.ctypes.data, row, memory.ptr, pitch, row, 4, runtime.memcpyDeviceToHost)
    return (received == NUMBERS).all()


def texture_object():
    array = texture.CUDAarray(
        texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat), 8, 8
    )
    array.copy_from(NUMBERS.reshape(8, 8))
    resource = texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array)
    made = texture.TextureObject(resource, texture.TextureDescriptor((runtime.cudaAddressModeClamp,) * 2))
    received = np.zeros((8, 8), np.float32)
    array.copy_to(received)
    return bool(made.ptr) and (received.ravel() == NUMBERS).all()


def pool():
    with cupy.cuda.using_allocator(cupy.cuda.malloc_async):
        return kernel()


def per_thread():
    with cupy.cuda.Stream.ptds:
        return kernel()


STEPS = {
    "pitched": pitched,
    "symbol-and-kernel": kernel,
    "texture": texture_object,
    "pool": pool,
    "per-thread": per_thread,
}
