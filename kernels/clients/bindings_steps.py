"""cuda-python's driver bindings, which fill their whole table through the resolver at once."""

import ctypes
from functools import cache

import numpy as np
from client_steps import PTX
from cuda.bindings import driver as cu

NUMBERS = np.arange(64, dtype=np.float32)


def call(function, *arguments):
    result, *outputs = function(*arguments)
    if result != cu.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"{function.__name__} gave {result}")
    return outputs[0] if len(outputs) == 1 else outputs


@cache
def module():
    call(cu.cuInit, 0)
    call(cu.cuCtxSetCurrent, call(cu.cuDevicePrimaryCtxRetain, call(cu.cuDeviceGet, 0)))
    return call(cu.cuModuleLoadData, PTX.encode() + b"\0")


def read(address):
    received = np.zeros_like(NUMBERS)
    call(cu.cuMemcpyDtoH, received, address, received.nbytes)
    return received


def pitched():
    module()
    address, pitch = call(cu.cuMemAllocPitch, NUMBERS.nbytes, 4, 4)
    last_row = int(address) + 3 * pitch
    call(cu.cuMemcpyHtoD, last_row, NUMBERS, NUMBERS.nbytes)
    right = (read(last_row) == NUMBERS).all()
    call(cu.cuMemFree, address)
    return right


def scale_on(stream, address):
    factor, _ = call(cu.cuModuleGetGlobal, module(), b"factor")
    call(cu.cuMemcpyHtoD, factor, np.float32([2]), 4)
    call(cu.cuMemcpyHtoDAsync, address, NUMBERS, NUMBERS.nbytes, stream)
    kernel = call(cu.cuModuleGetFunction, module(), b"scale")
    arguments = ((int(address),), (ctypes.c_void_p,))
    call(cu.cuLaunchKernel, kernel, 1, 1, 1, len(NUMBERS), 1, 1, 0, stream, arguments, 0)
    call(cu.cuStreamSynchronize, stream)
    return (read(address) == 2 * NUMBERS).all()


def kernel(stream=0):
    module()
    address = call(cu.cuMemAlloc, NUMBERS.nbytes)
    right = scale_on(stream, address)
    call(cu.cuMemFree, address)
    return right


def pool():
    module()
    address = call(cu.cuMemAllocFromPoolAsync, NUMBERS.nbytes, call(cu.cuDeviceGetDefaultMemPool, 0), 0)
    right = scale_on(0, address)
    call(cu.cuMemFreeAsync, address, 0)
    return right


def texture():
    module()
    address, resource = call(cu.cuMemAlloc, NUMBERS.nbytes), cu.CUDA_RESOURCE_DESC()
    resource.resType = cu.CUresourcetype.CU_RESOURCE_TYPE_LINEAR
    linear = resource.res.linear
    linear.devPtr, linear.numChannels, linear.sizeInBytes = address, 1, NUMBERS.nbytes
    linear.format = cu.CUarray_format.CU_AD_FORMAT_FLOAT
    made = call(cu.cuTexObjectCreate, resource, cu.CUDA_TEXTURE_DESC(), None)
    described = call(cu.cuTexObjectGetResourceDesc, made)  # its fields are views, which do not keep it alive
    right = int(described.res.linear.devPtr) == int(address)
    call(cu.cuTexObjectDestroy, made)
    call(cu.cuMemFree, address)
    return right


STEPS = {
    "pitched": pitched,
    "symbol-and-kernel": kernel,
    "texture": texture,
    "pool": pool,
    "per-thread": lambda: kernel(cu.CUstream(2)),
}
