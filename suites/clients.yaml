format: 1
cases:
  - id: clients.cuda-python-12
    <<: &bindings
      requirement: The hook sees cuda-python's pitched memory, symbols, kernels, textures, pools and per-thread stream.
      kind: client
      steps:
        pitched: [cuMemAllocPitch_v2]
        symbol-and-kernel: [cuModuleGetGlobal_v2, cuLaunchKernel]
        texture: [cuTexObjectCreate]
        pool: [cuMemAllocFromPoolAsync, cuMemFreeAsync]
        per-thread: [cuLaunchKernel]
    program: clients/cuda_python_12.py
    from: 12.9

  - id: clients.cuda-python-13
    <<: *bindings
    program: clients/cuda_python_13.py
    from: 13.0

  - id: clients.cupy-12
    <<: &cupy
      requirement: The hook sees CuPy's pitched copies, symbols, raw kernels, textures, pools and per-thread stream.
      kind: client
      steps:
        pitched: [cuMemAlloc_v2, cuMemcpy2DUnaligned_v2]
        symbol-and-kernel: [cuModuleGetGlobal_v2, cuLaunchKernel]
        texture: [cuTexObjectCreate]
        pool: [cuMemAllocAsync]
        per-thread: [cuLaunchKernel]
    program: clients/cupy_12.py
    from: 12.9

  - id: clients.cupy-13
    <<: *cupy
    program: clients/cupy_13.py
    from: 13.0

  - id: clients.pytorch
    requirement: The hook sees a PyTorch training step, and its calls through cuBLAS and cuFFT.
    kind: client
    program: clients/pytorch.py
    from: 13.0
    steps:
      training: [cuMemAlloc_v2, cuLaunchKernel]
      launch-gemm: []
      launch-fft: []
