"""CuPy's own kernels, on each thread's default stream."""
# requires: cupy-cuda13x==14.2.0

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from client_steps import run_steps

os.environ |= {"CUPY_CUDA_PER_THREAD_DEFAULT_STREAM": "1", "CUPY_CACHE_IN_MEMORY": "1"}
NUMBERS = np.arange(256, dtype=np.float32)


def work():
    import cupy

    return np.array_equal((cupy.asarray(NUMBERS) * 2).cumsum().get(), (NUMBERS * 2).cumsum())


def two_threads():
    with ThreadPoolExecutor(1) as other:
        return work() and other.submit(work).result()


run_steps({"two-threads": two_threads})
