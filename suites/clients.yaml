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

  - id: clients.pytorch-cudnn
    requirement: The hook sees a convolution and a batch norm through cuDNN.
    kind: client
    program: clients/pytorch_cudnn.py
    from: 13.0
    steps:
      convolution: [cuMemAlloc_v2, cuMemHostAlloc, cuLaunchKernelEx, cuLaunchKernel]

  - id: clients.pytorch-expandable
    requirement: The hook sees PyTorch's allocator grow and shrink its expandable segments.
    kind: client
    program: clients/pytorch_expandable.py
    from: 13.0
    steps:
      training: [cuMemCreate, cuMemMap, cuMemAlloc_v2, cuLaunchKernel, cuLaunchKernelEx, cuMemHostAlloc]
      growth: [cuMemCreate, cuMemMap, cuLaunchKernel]

  - id: clients.pytorch-async
    requirement: The hook sees PyTorch's allocator use the driver's stream-ordered pool.
    kind: client
    program: clients/pytorch_async.py
    from: 13.0
    steps:
      training: [cuMemAllocAsync, cuMemAlloc_v2, cuLaunchKernel, cuLaunchKernelEx, cuMemHostAlloc]
      growth: [cuMemAllocAsync, cuLaunchKernel]

  - id: clients.pytorch-graphs
    requirement: The hook sees PyTorch capture a CUDA graph and replay it.
    kind: client
    program: clients/pytorch_graphs.py
    from: 13.0
    steps:
      graph: [cuMemAlloc_v2, cuLaunchKernel, cuStreamEndCapture, cuGraphLaunch]

  - id: clients.torch-compile
    requirement: The hook sees the kernel that torch.compile makes.
    kind: client
    program: clients/pytorch_compile.py
    from: 13.0
    steps:
      compiled: [cuMemAlloc_v2, cuLaunchKernel]

  - id: clients.dataloader
    requirement: The hook sees a data loader's pinned batches, and lets its forked workers be.
    kind: client
    program: clients/pytorch_loader.py
    from: 13.0
    steps:
      batches: [cuMemAlloc_v2, cuLaunchKernel, cuMemHostAlloc]

  - id: clients.pytorch-ipc
    requirement: The hook sees both processes that share a PyTorch tensor.
    kind: client
    program: clients/pytorch_ipc.py
    from: 13.0
    steps:
      shared:
        [cuMemAlloc_v2, cuIpcGetMemHandle, cuIpcGetEventHandle, cuIpcOpenEventHandle, cuIpcOpenMemHandle_v2,
         cuLaunchKernel]

  - id: clients.transformers
    requirement: The hook sees a language model generate.
    kind: client
    program: clients/generation.py
    from: 13.0
    steps:
      generate: [cuMemAlloc_v2, cuLaunchKernel, cuMemHostAlloc]

  - id: clients.nccl
    requirement: The hook sees NCCL start and run its collectives.
    kind: client
    program: clients/collectives.py
    from: 13.0
    steps:
      collectives: [cuMemAlloc_v2, cuMemCreate, cuMemHostAlloc, cuMemMap]

  - id: clients.triton
    requirement: The hook sees Triton load and launch a kernel.
    kind: client
    program: clients/triton_kernel.py
    from: 13.0
    steps:
      kernel: [cuMemAlloc_v2, cuLaunchKernelEx]

  - id: clients.jax
    requirement: The hook sees JAX start and compute a gradient.
    kind: client
    program: clients/jax_gradient.py
    from: 13.0
    steps:
      gradient: [cuMemAlloc_v2, cuMemHostAlloc, cuMemCreate, cuMemMap, cuLaunchKernelEx]

  - id: clients.jax-async
    requirement: The hook sees JAX's allocator use the driver's stream-ordered pool.
    kind: client
    program: clients/jax_async.py
    from: 13.0
    steps:
      growth: [cuMemAllocFromPoolAsync, cuMemFreeAsync, cuLaunchKernelEx]

  - id: clients.cupy-per-thread
    requirement: The hook sees CuPy's kernels on each thread's default stream.
    kind: client
    program: clients/cupy_per_thread.py
    from: 13.0
    steps:
      two-threads: [cuMemAlloc_v2, cuMemHostAlloc, cuLaunchKernel]

  - id: clients.nvidia-smi
    requirement: The hook sees what nvidia-smi asks of NVML.
    kind: client
    program: clients/nvidia_smi.py
    steps:
      table: [nvmlDeviceGetMemoryInfo_v2, nvmlDeviceGetUtilizationRates]
      query: [nvmlDeviceGetMemoryInfo_v2, nvmlDeviceGetUtilizationRates]

  - id: clients.pynvml
    requirement: The hook sees what a monitor asks of NVML through pynvml.
    kind: client
    program: clients/nvml_monitor.py
    steps:
      monitor: [nvmlDeviceGetMemoryInfo, nvmlDeviceGetMemoryInfo_v2, nvmlDeviceGetUtilizationRates]
