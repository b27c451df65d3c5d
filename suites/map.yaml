format: 1
cases:
  - id: map.device
    finding: runtime-call-fails
    title: A runtime function fails under the hook
    requirement: The runtime's functions for the device, streams, events, kernels and libraries reach their entry points, and work.
    kind: runtime
    program: runtime/map_device.cu
    one_profile: true
    steps:
      versions: []
      errors: []
      properties:
        [cuDeviceGetAttribute, cuDeviceGetTexture1DLinearMaxWidth, cuDeviceCanAccessPeer, cuMemGetInfo_v2,
         {entry: cuDeviceGetHostAtomicCapabilities, from: 13.0}]
      bus-id: [cuDeviceGetPCIBusId, cuDeviceGetByPCIBusId]
      choice: [cuDevicePrimaryCtxSetFlags_v2, cuCtxGetFlags]
      settings:
        [cuCtxSetCacheConfig, cuCtxGetCacheConfig, cuCtxSetSharedMemConfig, cuCtxGetSharedMemConfig, cuCtxGetLimit,
         cuCtxSetLimit, cuCtxResetPersistingL2Cache, cuFlushGPUDirectRDMAWrites]
      observers:
        [cuProfilerStart, cuProfilerStop, cuDeviceRegisterAsyncNotification, cuDeviceUnregisterAsyncNotification,
         {entry: cuLogsRegisterCallback, from: 13.0}, {entry: cuLogsCurrent, from: 13.0},
         {entry: cuLogsDumpToMemory, from: 13.0}, {entry: cuLogsDumpToFile, from: 13.0},
         {entry: cuLogsUnregisterCallback, from: 13.0}]
      entry-points: []
      streams:
        [cuCtxGetStreamPriorityRange, cuStreamCreate, cuStreamCreateWithPriority, cuStreamGetFlags(_ptsz),
         cuStreamGetPriority(_ptsz), cuStreamGetId(_ptsz), cuStreamQuery(_ptsz), cuStreamDestroy_v2,
         {entry: cuStreamGetDevice(_ptsz), from: 12.9}]
      stream-attributes:
        [cuStreamCreate, cuStreamSetAttribute(_ptsz), cuStreamCopyAttributes(_ptsz), cuStreamGetAttribute(_ptsz),
         cuStreamDestroy_v2]
      callbacks: [cuLaunchHostFunc(_ptsz), cuStreamAddCallback(_ptsz)]
      events:
        [cuEventCreate, cuStreamCreate, cuEventRecord(_ptsz), cuStreamWaitEvent(_ptsz),
         {entry: cuModuleGetFunction, before: 13.0}, {entry: cuLaunchKernel(_ptsz), before: 13.0},
         cuEventRecordWithFlags(_ptsz), cuEventSynchronize, cuEventQuery, {entry: cuEventElapsedTime, before: 13.0},
         cuEventDestroy_v2, cuStreamDestroy_v2, {entry: cuEventElapsedTime_v2, from: 13.0}]
      functions:
        [{entry: cuFuncSetAttribute, before: 13.0}, {entry: cuFuncSetCacheConfig, before: 13.0},
         cuFuncSetSharedMemConfig, {entry: cuFuncGetAttribute, before: 13.0}, {entry: cuFuncGetParamInfo, before: 13.0},
         {entry: cuKernelSetAttribute, from: 13.0}, {entry: cuKernelSetCacheConfig, from: 13.0},
         {entry: cuKernelGetAttribute, from: 13.0}, {entry: cuKernelGetParamInfo, from: 13.0}]
      occupancy:
        [cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cuOccupancyAvailableDynamicSMemPerBlock,
         cuDeviceGetAttribute, cuOccupancyMaxPotentialClusterSize, cuOccupancyMaxActiveClusters]
      launches: [cuLaunchKernel(_ptsz)]
      libraries:
        [{entry: cuLibraryLoadData, from: 12.9}, {entry: cuLibraryGetKernelCount, from: 12.9},
         {entry: cuLibraryEnumerateKernels, from: 12.9}, {entry: cuLibraryGetKernel, from: 12.9},
         {entry: cuLibraryGetGlobal, from: 12.9}, {entry: cuKernelSetAttribute, from: 12.9},
         {entry: cuLaunchKernel(_ptsz), from: 12.9}, {entry: cuLibraryGetUnifiedFunction, from: 12.9},
         {entry: cuLibraryUnload, from: 12.9}, {entry: cuLibraryLoadFromFile, from: 12.9}]
      execution-contexts:
        [{entry: cuEventCreate, from: 13.2}, {entry: cuCtxGetId, from: 13.2}, {entry: cuCtxGetDevResource, from: 13.2},
         {entry: cuCtxRecordEvent, from: 13.2}, {entry: cuCtxWaitEvent, from: 13.2},
         {entry: cuStreamCreateWithPriority, from: 13.2}, {entry: cuStreamGetCtx_v2(_ptsz), from: 13.2},
         {entry: cuStreamDestroy_v2, from: 13.2}, {entry: cuCtxSynchronize_v2, from: 13.2},
         {entry: cuEventDestroy_v2, from: 13.2}, {entry: cuDeviceGetDevResource, from: 13.2},
         {entry: cuDevSmResourceSplitByCount, from: 13.2}, {entry: cuDevResourceGenerateDesc, from: 13.2},
         {entry: cuGreenCtxCreate, from: 13.2}, {entry: cuCtxFromGreenCtx, from: 13.2},
         {entry: cuGreenCtxGetId, from: 13.2}, {entry: cuGreenCtxGetDevResource, from: 13.2},
         {entry: cuGreenCtxRecordEvent, from: 13.2}, {entry: cuGreenCtxWaitEvent, from: 13.2},
         {entry: cuGreenCtxStreamCreate, from: 13.2}, {entry: cuGreenCtxDestroy, from: 13.2}]
      retired:
        [{entry: cuCtxGetLimit, before: 13.0}, {entry: cuCtxSetLimit, before: 13.0},
         {entry: cuCtxGetCacheConfig, before: 13.0}, {entry: cuCtxSetCacheConfig, before: 13.0},
         {entry: cuStreamCreate, before: 13.0}, {entry: cuStreamGetCtx, before: 13.0},
         {entry: cuLaunchCooperativeKernelMultiDevice, before: 13.0}, {entry: cuCtxSynchronize, before: 13.0},
         {entry: cuStreamDestroy_v2, before: 13.0}, {entry: cuDevicePrimaryCtxReset, before: 13.0}]
      reset: [cuDevicePrimaryCtxReset, cuPointerGetAttributes, {entry: cuPointerGetAttribute, from: 13.5}]

  - id: map.memory
    finding: runtime-call-fails
    title: A runtime function fails under the hook
    requirement: The runtime's fills, copies, arrays, textures, pools and shared memory reach their entry points, and work.
    kind: runtime
    program: runtime/map_memory.cu
    one_profile: true
    steps:
      fills: [cuMemsetD8Async(_ptsz), cuMemsetD2D8_v2(_ptds), cuMemsetD2D8Async(_ptsz)]
      directions:
        [cuMemAlloc_v2, cuMemsetD8_v2(_ptds), cuStreamSynchronize(_ptsz), cuMemcpyDtoD_v2(_ptds), cuMemcpy(_ptds),
         cuMemcpyHtoDAsync_v2(_ptsz), cuMemcpyDtoDAsync_v2(_ptsz), cuMemcpyAsync(_ptsz), cuMemcpyDtoHAsync_v2(_ptsz),
         cuMemcpyDtoH_v2(_ptds), cuMemFree_v2]
      peer-copies: [cuMemcpyPeer, cuMemcpyPeerAsync, cuMemcpy3DPeer(_ptds), cuMemcpy3DPeerAsync(_ptsz)]
      volumes:
        [cuArray3DCreate_v2, cuArray3DGetDescriptor_v2, cuMemcpy3D_v2(_ptds), cuMemcpy3DAsync_v2(_ptsz), cuArrayDestroy]
      batches:
        [{entry: cuMemcpyBatchAsync(_ptsz), from: 12.9, before: 13.0}, {entry: cuMemcpyBatchAsync_v2(_ptsz), from: 13.0},
         {entry: cuMemcpy3DBatchAsync(_ptsz), from: 12.9, before: 13.0}, {entry: cuMemcpy3DBatchAsync_v2(_ptsz), from: 13.0}]
      array-copies:
        [cuArray3DCreate_v2, cuArray3DGetDescriptor_v2, cuMemcpy3DAsync_v2(_ptsz), cuMemcpy3D_v2(_ptds), cuMemAlloc_v2,
         cuMemFree_v2, cuArrayDestroy]
      array-queries:
        [cuMipmappedArrayCreate, cuMipmappedArrayGetLevel, cuArray3DGetDescriptor_v2, cuMipmappedArrayDestroy]
      unbacked-arrays:
        [cuArray3DCreate_v2, cuMipmappedArrayCreate, cuArrayGetSparseProperties, cuMipmappedArrayGetSparseProperties,
         cuArrayGetMemoryRequirements, cuMipmappedArrayGetMemoryRequirements, cuArrayDestroy, cuMipmappedArrayDestroy]
      texture-queries:
        [cuArray3DCreate_v2, cuArray3DGetDescriptor_v2, cuTexObjectCreate, cuSurfObjectCreate,
         cuTexObjectGetResourceDesc, cuTexObjectGetTextureDesc, cuTexObjectGetResourceViewDesc,
         cuSurfObjectGetResourceDesc, cuTexObjectDestroy, cuSurfObjectDestroy, cuArrayDestroy]
      host-memory:
        [cuMemHostAlloc, cuMemHostGetFlags, cuMemHostRegister_v2, cuMemHostGetDevicePointer_v2, cuPointerGetAttributes,
         {entry: cuCtxSynchronize, before: 13.0}, cuMemHostUnregister, cuMemFreeHost,
         {entry: cuCtxSynchronize_v2, from: 13.0}, {entry: cuPointerGetAttribute, from: 13.5}]
      pool-settings:
        [cuMemPoolCreate, cuMemPoolSetAttribute, cuMemPoolGetAttribute, cuMemPoolSetAccess, cuMemPoolGetAccess,
         cuMemPoolTrimTo, cuMemPoolDestroy]
      current-pool:
        [cuMemPoolCreate, cuDeviceGetDefaultMemPool, cuDeviceSetMemPool, cuDeviceGetMemPool, cuMemPoolDestroy,
         {entry: cuMemGetDefaultMemPool, from: 13.0}, {entry: cuMemSetMemPool, from: 13.0},
         {entry: cuMemGetMemPool, from: 13.0}]
      two-processes:
        [cuMemPoolCreate, cuMemAllocFromPoolAsync(_ptsz), cuMemPoolExportToShareableHandle, cuMemPoolExportPointer,
         cuIpcGetMemHandle, cuEventCreate, cuIpcGetEventHandle, cuEventRecord(_ptsz), cuIpcOpenMemHandle_v2,
         cuIpcOpenEventHandle, cuMemPoolImportFromShareableHandle, cuMemPoolImportPointer, cuStreamWaitEvent(_ptsz),
         cuMemPoolDestroy, cuEventDestroy_v2, cuIpcCloseMemHandle]

  - id: map.graphs
    finding: runtime-call-fails
    title: A runtime function fails under the hook
    requirement: The runtime's functions for each kind of graph node, and for captures, reach their entry points, and work.
    kind: runtime
    program: runtime/map_graphs.cu
    one_profile: true
    steps:
      kernel-node:
        [cuGraphCreate, {entry: cuModuleGetFunction, before: 13.0}, cuGraphAddKernelNode_v2,
         cuGraphKernelNodeSetParams_v2, cuGraphKernelNodeGetParams_v2, cuGraphInstantiateWithFlags, cuGraphLaunch,
         cuGraphExecKernelNodeSetParams_v2, cuGraphExecDestroy, cuGraphDestroy]
      node-attributes:
        [cuGraphAddKernelNode_v2, cuGraphKernelNodeSetAttribute, cuGraphKernelNodeGetAttribute,
         cuGraphKernelNodeCopyAttributes]
      fill-node:
        [cuGraphAddMemsetNode, cuGraphMemsetNodeSetParams, cuGraphMemsetNodeGetParams, cuGraphExecMemsetNodeSetParams,
         cuGraphNodeSetEnabled, cuGraphNodeGetEnabled]
      copy-node:
        [cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphMemcpyNodeGetParams, cuGraphExecMemcpyNodeSetParams]
      line-node: [cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams]
      symbol-nodes:
        [{entry: cuModuleGetGlobal_v2, before: 13.0}, cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams,
         cuGraphExecMemcpyNodeSetParams]
      host-node:
        [cuGraphAddHostNode, cuGraphHostNodeSetParams, cuGraphHostNodeGetParams, cuGraphExecHostNodeSetParams]
      event-nodes:
        [cuEventCreate, cuGraphAddEventRecordNode, cuGraphAddEventWaitNode, cuGraphEventRecordNodeSetEvent,
         cuGraphEventWaitNodeSetEvent, cuGraphEventRecordNodeGetEvent, cuGraphEventWaitNodeGetEvent,
         cuGraphExecEventRecordNodeSetEvent, cuGraphExecEventWaitNodeSetEvent, cuEventDestroy_v2]
      child-graphs:
        [cuGraphAddMemsetNode, cuGraphAddChildGraphNode, cuGraphChildGraphNodeGetGraph, cuGraphGetNodes,
         cuGraphExecChildGraphNodeSetParams]
      memory-nodes:
        [cuGraphAddMemAllocNode, cuGraphAddMemsetNode, cuGraphAddMemcpyNode, cuGraphAddMemFreeNode,
         cuGraphMemAllocNodeGetParams, cuGraphMemFreeNodeGetParams, cuDeviceSetGraphMemAttribute,
         cuDeviceGetGraphMemAttribute, cuDeviceGraphMemTrim]
      any-node:
        [{entry: cuGraphAddNode, before: 13.0}, cuGraphNodeSetParams, cuGraphNodeGetType, cuGraphExecNodeSetParams,
         {entry: cuGraphAddNode_v2, from: 13.0}]
      conditional:
        [cuGraphConditionalHandleCreate, {entry: cuGraphAddNode, before: 13.0}, cuGraphAddMemsetNode,
         {entry: cuGraphAddNode_v2, from: 13.0}]
      edges:
        [cuGraphAddEmptyNode, {entry: cuGraphAddDependencies, before: 13.0}, {entry: cuGraphGetEdges, before: 13.0},
         cuGraphGetRootNodes, {entry: cuGraphNodeGetDependencies, before: 13.0},
         {entry: cuGraphNodeGetDependentNodes, before: 13.0}, {entry: cuGraphRemoveDependencies, before: 13.0},
         cuGraphDestroyNode, cuGraphGetNodes, cuGraphDebugDotPrint, {entry: cuGraphAddDependencies_v2, from: 13.0},
         {entry: cuGraphGetEdges_v2, from: 13.0}, {entry: cuGraphNodeGetDependencies_v2, from: 13.0},
         {entry: cuGraphNodeGetDependentNodes_v2, from: 13.0}, {entry: cuGraphRemoveDependencies_v2, from: 13.0}]
      clone-and-update:
        [cuGraphAddMemsetNode, cuGraphClone, cuGraphNodeFindInClone, cuGraphMemsetNodeSetParams,
         cuGraphInstantiateWithParams(_ptsz), cuGraphExecGetFlags, cuGraphExecUpdate_v2, cuGraphUpload(_ptsz)]
      user-objects:
        [cuUserObjectCreate, cuUserObjectRetain, cuGraphRetainUserObject, cuUserObjectRelease, cuGraphReleaseUserObject]
      captures:
        [cuGraphAddMemsetNode, cuStreamCreate, cuThreadExchangeStreamCaptureMode, cuStreamBeginCaptureToGraph(_ptsz),
         {entry: cuStreamUpdateCaptureDependencies(_ptsz), before: 13.0}, {entry: cuLaunchKernel(_ptsz), before: 13.0},
         cuStreamIsCapturing(_ptsz), {entry: cuStreamGetCaptureInfo_v2(_ptsz), before: 13.0}, cuStreamEndCapture(_ptsz),
         cuStreamDestroy_v2, {entry: cuStreamUpdateCaptureDependencies_v2(_ptsz), from: 13.0},
         {entry: cuStreamGetCaptureInfo_v3(_ptsz), from: 13.0}]
