# What each family of the runtime API means. README.md describes the keys.
families:
  resolve:
    cudaGetDriverEntryPoint: {effect: query, pointers: {symbol: text, funcPtr: out, driverStatus: out}, values: {flags: [0, 1]}}
    cudaGetDriverEntryPointByVersion: {effect: query, pointers: {symbol: text, funcPtr: out, driverStatus: out}, values: {flags: [0, 1]}}
  host-memory:
    cudaFreeHost: {effect: destroy, pointers: {ptr: address}}
    cudaHostAlloc: {effect: create, pointers: {pHost: out}, values: {flags: [0, 1]}}
    cudaHostRegister: {effect: act, pointers: {ptr: address}, values: {flags: [0, 1]}}
    cudaHostUnregister: {effect: act, pointers: {ptr: address}}
    cudaMallocHost: {effect: query, pointers: {ptr: out}}
  allocate:
    cudaGraphAddMemAllocNode: {effect: create, pointers: {pGraphNode: out, pDependencies: in, nodeParams: out}}
    cudaMalloc: {effect: create, pointers: {devPtr: out}}
    cudaMalloc3D: {effect: create, pointers: {pitchedDevPtr: out}}
    cudaMalloc3DArray: {effect: create, pointers: {array: out, desc: in}, values: {flags: [0, 1]}}
    cudaMallocArray: {effect: create, pointers: {array: out, desc: in}, values: {flags: [0, 1]}}
    cudaMallocAsync: {effect: create, pointers: {devPtr: out}}
    cudaMallocFromPoolAsync: {effect: create, pointers: {ptr: out}}
    cudaMallocManaged: {effect: create, pointers: {devPtr: out}, values: {flags: [0, 1]}}
    cudaMallocMipmappedArray: {effect: create, pointers: {mipmappedArray: out, desc: in}, values: {flags: [0, 1]}}
    cudaMallocPitch: {effect: create, pointers: {devPtr: out, pitch: out}}
  free:
    cudaFree: {effect: destroy, pointers: {devPtr: address}}
    cudaFreeArray: {effect: destroy}
    cudaFreeAsync: {effect: destroy, pointers: {devPtr: address}}
    cudaFreeMipmappedArray: {effect: destroy}
    cudaGraphAddMemFreeNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, dptr: address}}
  launch:
    cudaGraphLaunch: {effect: work}
    cudaLaunchCooperativeKernel: {effect: work, pointers: {func: address, args: opaque}}
    cudaLaunchCooperativeKernelMultiDevice: {effect: work, pointers: {launchParamsList: "in[numDevices]"}, values: {numDevices: 1, flags: [0, 1]}}
    cudaLaunchKernel: {effect: work, pointers: {func: address, args: opaque}}
    cudaLaunchKernelExC: {effect: work, pointers: {config: in, func: address, args: opaque}}
  copy:
    cudaMemcpy: {effect: work, pointers: {dst: address, src: address}}
    cudaMemcpy2D: {effect: work, pointers: {dst: address, src: address}}
    cudaMemcpy2DArrayToArray: {effect: work}
    cudaMemcpy2DAsync: {effect: work, pointers: {dst: address, src: address}}
    cudaMemcpy2DFromArray: {effect: work, pointers: {dst: address}}
    cudaMemcpy2DFromArrayAsync: {effect: work, pointers: {dst: address}}
    cudaMemcpy2DToArray: {effect: work, pointers: {src: address}}
    cudaMemcpy2DToArrayAsync: {effect: work, pointers: {src: address}}
    cudaMemcpy3D: {effect: work, pointers: {p: in}}
    cudaMemcpy3DAsync: {effect: work, pointers: {p: in}}
    cudaMemcpy3DBatchAsync: {effect: work, pointers: {opList: "in[numOps]"}, values: {flags: [0, 1]}}
    cudaMemcpy3DPeer: {effect: work, pointers: {p: in}}
    cudaMemcpy3DPeerAsync: {effect: work, pointers: {p: in}}
    cudaMemcpy3DWithAttributesAsync: {effect: work, pointers: {op: in}, values: {flags: [0, 1]}}
    cudaMemcpyArrayToArray: {effect: work}
    cudaMemcpyAsync: {effect: work, pointers: {dst: address, src: address}}
    cudaMemcpyBatchAsync: {effect: work, pointers: {dsts: "in[count]", srcs: "in[count]", sizes: "in[count]", attrs: "in[numAttrs]", attrsIdxs: "in[numAttrs]"}, values: {numAttrs: 0}}
    cudaMemcpyFromArray: {effect: work, pointers: {dst: address}}
    cudaMemcpyFromArrayAsync: {effect: work, pointers: {dst: address}}
    cudaMemcpyFromSymbol: {effect: work, pointers: {dst: address, symbol: address}}
    cudaMemcpyFromSymbolAsync: {effect: work, pointers: {dst: address, symbol: address}}
    cudaMemcpyPeer: {effect: work, pointers: {dst: address, src: address}, values: {dstDevice: [0, 1], srcDevice: 0}}
    cudaMemcpyPeerAsync: {effect: work, pointers: {dst: address, src: address}, values: {dstDevice: [0, 1], srcDevice: 0}}
    cudaMemcpyToArray: {effect: work, pointers: {src: address}}
    cudaMemcpyToArrayAsync: {effect: work, pointers: {src: address}}
    cudaMemcpyToSymbol: {effect: work, pointers: {symbol: address, src: address}}
    cudaMemcpyToSymbolAsync: {effect: work, pointers: {symbol: address, src: address}}
    cudaMemcpyWithAttributesAsync: {effect: work, pointers: {dst: address, src: address, attr: in}}
  fill:
    cudaMemset: {effect: work, pointers: {devPtr: address}}
    cudaMemset2D: {effect: work, pointers: {devPtr: address}, values: {pitch: [1024, ~]}}
    cudaMemset2DAsync: {effect: work, pointers: {devPtr: address}, values: {pitch: [1024, ~]}}
    cudaMemset3D: {effect: work}
    cudaMemset3DAsync: {effect: work}
    cudaMemsetAsync: {effect: work, pointers: {devPtr: address}}
  load:
    __cudaRegisterFatBinary: {effect: create, pointers: {fatCubin: opaque}}
    __cudaRegisterFatBinaryEnd: {effect: create, pointers: {handle: opaque}}
    __cudaRegisterFunction: {effect: create, pointers: {handle: opaque, hostFunction: opaque, deviceFunction: opaque, deviceName: text, tid: opaque, bid: opaque, blockDim: opaque, gridDim: opaque, warp: address}}
    __cudaRegisterVar: {effect: create, pointers: {handle: opaque, hostVariable: opaque, deviceAddress: address, deviceName: text}}
    __cudaUnregisterFatBinary: {effect: create, pointers: {handle: opaque}}
    cudaLibraryLoadData: {effect: create, pointers: {library: out, code: opaque, jitOptions: "in[numJitOptions]", jitOptionsValues: opaque, libraryOptions: "in[numLibraryOptions]", libraryOptionValues: opaque}, values: {numJitOptions: 0, numLibraryOptions: 0}}
    cudaLibraryLoadFromFile: {effect: create, pointers: {library: out, fileName: text, jitOptions: "in[numJitOptions]", jitOptionsValues: opaque, libraryOptions: "in[numLibraryOptions]", libraryOptionValues: opaque}, values: {numJitOptions: 0, numLibraryOptions: 0}}
    cudaLibraryUnload: {effect: destroy}
  module:
    cudaFuncGetAttributes: {effect: query, pointers: {attr: in, func: address}}
    cudaFuncGetName: {effect: query, pointers: {name: string, func: address}}
    cudaFuncGetParamCount: {effect: query, pointers: {func: address, paramCount: out}}
    cudaFuncGetParamInfo: {effect: query, pointers: {func: address, paramOffset: out, paramSize: out}, values: {paramIndex: [0, 1]}}
    cudaFuncSetAttribute: {effect: set, pointers: {func: address}}
    cudaFuncSetCacheConfig: {effect: set, pointers: {func: address}}
    cudaFuncSetSharedMemConfig: {effect: set, pointers: {func: address}}
    cudaKernelSetAttributeForDevice: {effect: set, values: {device: [0, 1]}}
    cudaLibraryEnumerateKernels: {effect: query, pointers: {kernels: "out[numKernels]"}}
    cudaLibraryGetGlobal: {effect: query, pointers: {dptr: out, bytes: out, name: text}}
    cudaLibraryGetKernel: {effect: query, pointers: {pKernel: out, name: text}}
    cudaLibraryGetKernelCount: {effect: query, pointers: {count: out}}
    cudaLibraryGetManaged: {effect: query, pointers: {dptr: out, bytes: out, name: text}}
    cudaLibraryGetUnifiedFunction: {effect: query, pointers: {fptr: out, symbol: text}}
    cudaOccupancyAvailableDynamicSMemPerBlock: {effect: query, pointers: {dynamicSmemSize: out, func: address}}
    cudaOccupancyMaxActiveBlocksPerMultiprocessor: {effect: query, pointers: {numBlocks: out, func: address}}
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: {effect: query, pointers: {numBlocks: out, func: address}, values: {flags: [0, 1]}}
    cudaOccupancyMaxActiveClusters: {effect: query, pointers: {numClusters: out, func: address, launchConfig: in}}
    cudaOccupancyMaxPotentialClusterSize: {effect: query, pointers: {clusterSize: out, func: address, launchConfig: in}}
  synchronize:
    cudaDeviceSynchronize: {effect: wait}
    cudaEventSynchronize: {effect: wait}
    cudaStreamSynchronize: {effect: wait}
  memory-info:
    cudaMemGetInfo: {effect: query, pointers: {free: out, total: out}}
  graphics:
    cudaDestroyExternalMemory: {effect: destroy}
    cudaDestroyExternalSemaphore: {effect: destroy}
    cudaExternalMemoryGetMappedBuffer: {effect: query, pointers: {devPtr: out, bufferDesc: in}}
    cudaExternalMemoryGetMappedMipmappedArray: {effect: query, pointers: {mipmap: out, mipmapDesc: in}}
    cudaGraphAddExternalSemaphoresSignalNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, nodeParams: in}}
    cudaGraphAddExternalSemaphoresWaitNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, nodeParams: in}}
    cudaGraphExecExternalSemaphoresSignalNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cudaGraphExecExternalSemaphoresWaitNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cudaGraphExternalSemaphoresSignalNodeGetParams: {effect: query, pointers: {params_out: out}}
    cudaGraphExternalSemaphoresSignalNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cudaGraphExternalSemaphoresWaitNodeGetParams: {effect: query, pointers: {params_out: out}}
    cudaGraphExternalSemaphoresWaitNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cudaGraphicsMapResources: {effect: act, pointers: {resources: "in[count]"}}
    cudaGraphicsResourceGetMappedMipmappedArray: {effect: query, pointers: {mipmappedArray: out}}
    cudaGraphicsResourceGetMappedPointer: {effect: query, pointers: {devPtr: out, size: out}}
    cudaGraphicsResourceSetMapFlags: {effect: set, values: {flags: [0, 1]}}
    cudaGraphicsSubResourceGetMappedArray: {effect: query, pointers: {array: out}}
    cudaGraphicsUnmapResources: {effect: act, pointers: {resources: "in[count]"}}
    cudaGraphicsUnregisterResource: {effect: act}
    cudaImportExternalMemory: {effect: act, pointers: {extMem_out: out, memHandleDesc: in}}
    cudaImportExternalSemaphore: {effect: act, pointers: {extSem_out: out, semHandleDesc: in}}
    cudaSignalExternalSemaphoresAsync: {effect: set, pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
    cudaWaitExternalSemaphoresAsync: {effect: set, pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
  graph:
    cudaGraphAddChildGraphNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in}}
    cudaGraphAddDependencies: {effect: act, pointers: {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}}
    cudaGraphAddEmptyNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in}}
    cudaGraphAddEventRecordNode: {effect: work, pointers: {pGraphNode: out, pDependencies: in}}
    cudaGraphAddEventWaitNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in}}
    cudaGraphAddHostNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, pNodeParams: in}}
    cudaGraphAddKernelNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, pNodeParams: in}}
    cudaGraphAddMemcpyNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, pCopyParams: in}}
    cudaGraphAddMemcpyNode1D: {effect: act, pointers: {pGraphNode: out, pDependencies: in, dst: address, src: address}}
    cudaGraphAddMemcpyNodeFromSymbol: {effect: act, pointers: {pGraphNode: out, pDependencies: in, dst: address, symbol: address}}
    cudaGraphAddMemcpyNodeToSymbol: {effect: act, pointers: {pGraphNode: out, pDependencies: in, symbol: address, src: address}}
    cudaGraphAddMemsetNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, pMemsetParams: in}}
    cudaGraphAddNode: {effect: act, pointers: {pGraphNode: out, pDependencies: in, dependencyData: "in[numDependencies]", nodeParams: out}}
    cudaGraphChildGraphNodeGetGraph: {effect: query, pointers: {pGraph: out}}
    cudaGraphClone: {effect: query, pointers: {pGraphClone: out}}
    cudaGraphConditionalHandleCreate: {effect: create, pointers: {pHandle_out: out}, values: {flags: [0, 1]}}
    cudaGraphCreate: {effect: create, pointers: {pGraph: out}, values: {flags: [0, 1]}}
    cudaGraphDebugDotPrint: {effect: set, pointers: {path: text}, values: {flags: [0, 1]}}
    cudaGraphDestroy: {effect: destroy}
    cudaGraphDestroyNode: {effect: destroy}
    cudaGraphEventRecordNodeGetEvent: {effect: work, pointers: {event_out: out}}
    cudaGraphEventRecordNodeSetEvent: {effect: work}
    cudaGraphEventWaitNodeGetEvent: {effect: query, pointers: {event_out: out}}
    cudaGraphEventWaitNodeSetEvent: {effect: set}
    cudaGraphExecChildGraphNodeSetParams: {effect: set}
    cudaGraphExecDestroy: {effect: destroy}
    cudaGraphExecEventRecordNodeSetEvent: {effect: work}
    cudaGraphExecEventWaitNodeSetEvent: {effect: set}
    cudaGraphExecGetFlags: {effect: query, pointers: {flags: out}}
    cudaGraphExecGetId: {effect: query, pointers: {graphID: out}}
    cudaGraphExecHostNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphExecKernelNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphExecMemcpyNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphExecMemcpyNodeSetParams1D: {effect: set, pointers: {dst: address, src: address}}
    cudaGraphExecMemcpyNodeSetParamsFromSymbol: {effect: set, pointers: {dst: address, symbol: address}}
    cudaGraphExecMemcpyNodeSetParamsToSymbol: {effect: set, pointers: {symbol: address, src: address}}
    cudaGraphExecMemsetNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphExecNodeSetParams: {effect: query, pointers: {nodeParams: out}}
    cudaGraphExecUpdate: {effect: query, pointers: {resultInfo: out}}
    cudaGraphGetEdges: {effect: query, pointers: {from: "out[numEdges]", to: "out[numEdges]", edgeData: "out[numEdges]", numEdges: inout}}
    cudaGraphGetId: {effect: query, pointers: {graphID: out}}
    cudaGraphGetNodes: {effect: query, pointers: {nodes: "out[numNodes]", numNodes: inout}}
    cudaGraphGetRootNodes: {effect: query, pointers: {pRootNodes: out, pNumRootNodes: out}}
    cudaGraphHostNodeGetParams: {effect: query, pointers: {pNodeParams: out}}
    cudaGraphHostNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphInstantiate: {effect: act, pointers: {pGraphExec: out}, values: {flags: [0, 1]}}
    cudaGraphInstantiateWithFlags: {effect: act, pointers: {pGraphExec: out}, values: {flags: [0, 1]}}
    cudaGraphInstantiateWithParams: {effect: act, pointers: {pGraphExec: out, instantiateParams: inout}}
    cudaGraphKernelNodeCopyAttributes: {effect: set}
    cudaGraphKernelNodeGetAttribute: {effect: query, pointers: {value_out: out}}
    cudaGraphKernelNodeGetParams: {effect: query, pointers: {pNodeParams: out}}
    cudaGraphKernelNodeSetAttribute: {effect: set, pointers: {value: in}}
    cudaGraphKernelNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphMemAllocNodeGetParams: {effect: query, pointers: {params_out: out}}
    cudaGraphMemFreeNodeGetParams: {effect: query, pointers: {dptr_out: opaque}}
    cudaGraphMemcpyNodeGetParams: {effect: query, pointers: {pNodeParams: out}}
    cudaGraphMemcpyNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphMemcpyNodeSetParams1D: {effect: set, pointers: {dst: address, src: address}}
    cudaGraphMemcpyNodeSetParamsFromSymbol: {effect: set, pointers: {dst: address, symbol: address}}
    cudaGraphMemcpyNodeSetParamsToSymbol: {effect: set, pointers: {symbol: address, src: address}}
    cudaGraphMemsetNodeGetParams: {effect: query, pointers: {pNodeParams: out}}
    cudaGraphMemsetNodeSetParams: {effect: set, pointers: {pNodeParams: in}}
    cudaGraphNodeFindInClone: {effect: query, pointers: {pNode: out}}
    cudaGraphNodeGetContainingGraph: {effect: query, pointers: {phGraph: out}}
    cudaGraphNodeGetDependencies: {effect: query, pointers: {pDependencies: out, edgeData: out, pNumDependencies: out}}
    cudaGraphNodeGetDependentNodes: {effect: query, pointers: {pDependentNodes: out, edgeData: out, pNumDependentNodes: out}}
    cudaGraphNodeGetEnabled: {effect: query, pointers: {isEnabled: out}}
    cudaGraphNodeGetLocalId: {effect: query, pointers: {nodeId: out}}
    cudaGraphNodeGetParams: {effect: query, pointers: {nodeParams: out}}
    cudaGraphNodeGetToolsId: {effect: query, pointers: {toolsNodeId: out}}
    cudaGraphNodeGetType: {effect: query, pointers: {pType: out}}
    cudaGraphNodeSetEnabled: {effect: set}
    cudaGraphNodeSetParams: {effect: query, pointers: {nodeParams: out}}
    cudaGraphReleaseUserObject: {effect: act}
    cudaGraphRemoveDependencies: {effect: act, pointers: {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}}
    cudaGraphRetainUserObject: {effect: act, values: {flags: [0, 1]}}
    cudaGraphUpload: {effect: set}
    cudaStreamBeginCapture: {effect: act}
    cudaStreamBeginCaptureToGraph: {effect: act, pointers: {dependencies: "in[numDependencies]", dependencyData: "in[numDependencies]"}}
    cudaStreamEndCapture: {effect: act, pointers: {pGraph: out}}
    cudaStreamGetCaptureInfo: {effect: query, pointers: {captureStatus_out: out, id_out: out, graph_out: out, dependencies_out: out, edgeData_out: out, numDependencies_out: out}}
    cudaStreamIsCapturing: {effect: query, pointers: {pCaptureStatus: out}}
    cudaStreamUpdateCaptureDependencies: {effect: query, pointers: {dependencies: "out[numDependencies]", dependencyData: "in[numDependencies]"}, values: {flags: [0, 1]}}
    cudaThreadExchangeStreamCaptureMode: {effect: query, pointers: {mode: out}}
    cudaUserObjectCreate: {effect: create, pointers: {object_out: out, ptr: address}, values: {flags: [0, 1]}}
    cudaUserObjectRelease: {effect: act}
    cudaUserObjectRetain: {effect: act}
  memory:
    cudaArrayGetInfo: {effect: query, pointers: {desc: out, extent: out, flags: out}}
    cudaArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {device: [0, 1]}}
    cudaArrayGetPlane: {effect: query, pointers: {pPlaneArray: out}}
    cudaArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}}
    cudaIpcCloseMemHandle: {effect: act, pointers: {devPtr: address}}
    cudaIpcGetEventHandle: {effect: query, pointers: {handle: out}}
    cudaIpcGetMemHandle: {effect: query, pointers: {handle: out, devPtr: address}}
    cudaIpcOpenEventHandle: {effect: act, pointers: {event: out}}
    cudaIpcOpenMemHandle: {effect: act, pointers: {devPtr: out}, values: {flags: [0, 1]}}
    cudaMemAdvise: {effect: set, pointers: {devPtr: address}}
    cudaMemDiscardAndPrefetchBatchAsync: {effect: set, pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}, values: {flags: [0, 1]}}
    cudaMemDiscardBatchAsync: {effect: set, pointers: {dptrs: "in[count]", sizes: "in[count]"}, values: {flags: [0, 1]}}
    cudaMemGetDefaultMemPool: {effect: query, pointers: {memPool: out, location: in}}
    cudaMemGetMemPool: {effect: query, pointers: {memPool: out, location: in}}
    cudaMemPoolCreate: {effect: create, pointers: {memPool: out, poolProps: in}}
    cudaMemPoolDestroy: {effect: destroy}
    cudaMemPoolExportPointer: {effect: query, pointers: {exportData: out, ptr: address}}
    cudaMemPoolExportToShareableHandle: {effect: set, pointers: {shareableHandle: opaque}, values: {flags: [0, 1]}}
    cudaMemPoolGetAccess: {effect: query, pointers: {flags: out, location: in}}
    cudaMemPoolGetAttribute: {effect: query, pointers: {value: opaque}}
    cudaMemPoolImportFromShareableHandle: {effect: act, pointers: {memPool: out, shareableHandle: opaque}, values: {flags: [0, 1]}}
    cudaMemPoolImportPointer: {effect: act, pointers: {ptr: out, exportData: out}}
    cudaMemPoolSetAccess: {effect: set, pointers: {descList: in}}
    cudaMemPoolSetAttribute: {effect: set, pointers: {value: opaque}}
    cudaMemPoolTrimTo: {effect: set}
    cudaMemPrefetchAsync: {effect: set, pointers: {devPtr: address}, values: {flags: [0, 1]}}
    cudaMemPrefetchBatchAsync: {effect: set, pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}, values: {flags: [0, 1]}}
    cudaMemRangeGetAttribute: {effect: query, pointers: {data: opaque, devPtr: address}}
    cudaMemRangeGetAttributes: {effect: query, pointers: {data: out, dataSizes: "in[numAttributes]", attributes: "in[numAttributes]", devPtr: address}}
    cudaMemSetMemPool: {effect: set, pointers: {location: in}}
    cudaMipmappedArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {device: [0, 1]}}
    cudaMipmappedArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}}
    cudaPointerGetAttributes: {effect: query, pointers: {attributes: in, ptr: address}}
  stream:
    cudaLaunchHostFunc: {effect: work, pointers: {userData: opaque}}
    cudaStreamAddCallback: {effect: work, pointers: {userData: opaque}, values: {flags: [0, 1]}}
    cudaStreamAttachMemAsync: {effect: set, pointers: {devPtr: address}, values: {flags: [0, 1]}}
    cudaStreamCopyAttributes: {effect: set}
    cudaStreamCreate: {effect: create, pointers: {pStream: in}}
    cudaStreamCreateWithFlags: {effect: create, pointers: {pStream: in}, values: {flags: [0, 1]}}
    cudaStreamCreateWithPriority: {effect: create, pointers: {pStream: in}, values: {flags: [0, 1]}}
    cudaStreamDestroy: {effect: destroy}
    cudaStreamGetAttribute: {effect: query, pointers: {value: out, value_out: out}}
    cudaStreamGetDevResource: {effect: query, pointers: {resource: out}}
    cudaStreamGetDevice: {effect: query, pointers: {device: out}}
    cudaStreamGetFlags: {effect: query, pointers: {flags: out}}
    cudaStreamGetId: {effect: query, pointers: {streamId: out}}
    cudaStreamGetPriority: {effect: query, pointers: {priority: out}}
    cudaStreamQuery: {effect: poll}
    cudaStreamSetAttribute: {effect: set, pointers: {param: in, value: in}}
    cudaStreamWaitEvent: {effect: work, values: {flags: [0, 1]}}
  event:
    cudaEventCreate: {effect: create, pointers: {event: out}}
    cudaEventCreateWithFlags: {effect: create, pointers: {event: out}, values: {flags: [0, 1]}}
    cudaEventDestroy: {effect: destroy}
    cudaEventElapsedTime: {effect: query, pointers: {ms: out}}
    cudaEventQuery: {effect: poll}
    cudaEventRecord: {effect: work}
    cudaEventRecordWithFlags: {effect: work, values: {flags: [0, 1]}}
  context:
    cudaCtxResetPersistingL2Cache: {effect: set}
    cudaGreenCtxCreate: {effect: create, pointers: {phCtx: out}, values: {device: [0, 1], flags: [0, 1]}}
  device:
    cudaDevResourceGenerateDesc: {effect: query, pointers: {phDesc: out, resources: "in[nbResources]"}}
    cudaDevSmResourceSplit: {effect: query, pointers: {result: "out[nbGroups]", input: in, remainder: out, groupParams: "inout[nbGroups]"}, values: {flags: [0, 1]}}
    cudaDevSmResourceSplitByCount: {effect: query, pointers: {result: "out[nbGroups]", nbGroups: out, input: in, remaining: out}, values: {flags: [0, 1]}}
    cudaDeviceCanAccessPeer: {effect: query, pointers: {canAccessPeer: out}, values: {device: [0, 1], peerDevice: 0}}
    cudaDeviceDisablePeerAccess: {effect: set, values: {peerDevice: 0}}
    cudaDeviceEnablePeerAccess: {effect: set, values: {peerDevice: 0, flags: [0, 1]}}
    cudaDeviceFlushGPUDirectRDMAWrites: {effect: set}
    cudaDeviceGetAttribute: {effect: query, pointers: {value: out}, values: {device: [0, 1]}}
    cudaDeviceGetByPCIBusId: {effect: query, pointers: {device: out, pciBusId: text}, values: {pciBusId: "0000:01:00.0"}}
    cudaDeviceGetCacheConfig: {effect: query, pointers: {pCacheConfig: out}}
    cudaDeviceGetDefaultMemPool: {effect: query, pointers: {memPool: out}, values: {device: [0, 1]}}
    cudaDeviceGetDevResource: {effect: query, pointers: {resource: out}, values: {device: [0, 1]}}
    cudaDeviceGetExecutionCtx: {effect: query, pointers: {ctx: out}, values: {device: [0, 1]}}
    cudaDeviceGetGraphMemAttribute: {effect: query, pointers: {value: opaque}, values: {device: [0, 1]}}
    cudaDeviceGetHostAtomicCapabilities: {effect: query, pointers: {capabilities: "out[count]", operations: "in[count]"}, values: {device: [0, 1]}}
    cudaDeviceGetLimit: {effect: query, pointers: {pValue: out}}
    cudaDeviceGetMemPool: {effect: query, pointers: {memPool: out}, values: {device: [0, 1]}}
    cudaDeviceGetNvSciSyncAttributes: {effect: query, pointers: {nvSciSyncAttrList: opaque}, values: {device: [0, 1], flags: [0, 1]}}
    cudaDeviceGetP2PAtomicCapabilities: {effect: query, pointers: {capabilities: "out[count]", operations: "in[count]"}, values: {srcDevice: 0, dstDevice: [0, 1]}}
    cudaDeviceGetP2PAttribute: {effect: query, pointers: {value: out}, values: {srcDevice: 0, dstDevice: [0, 1]}}
    cudaDeviceGetPCIBusId: {effect: query, pointers: {pciBusId: "out[len]"}, values: {len: 128, device: [0, 1]}}
    cudaDeviceGetSharedMemConfig: {effect: query, pointers: {pConfig: out}}
    cudaDeviceGetStreamPriorityRange: {effect: query, pointers: {leastPriority: out, greatestPriority: out}}
    cudaDeviceGetTexture1DLinearMaxWidth: {effect: query, pointers: {maxWidthInElements: out, fmtDesc: in}, values: {device: [0, 1]}}
    cudaDeviceGraphMemTrim: {effect: set, values: {device: [0, 1]}}
    cudaDeviceRegisterAsyncNotification: {effect: act, pointers: {userData: opaque, callback: out}, values: {device: [0, 1]}}
    cudaDeviceReset: {effect: set}
    cudaDeviceSetCacheConfig: {effect: set}
    cudaDeviceSetGraphMemAttribute: {effect: set, pointers: {value: opaque}, values: {device: [0, 1]}}
    cudaDeviceSetLimit: {effect: set}
    cudaDeviceSetMemPool: {effect: set, values: {device: [0, 1]}}
    cudaDeviceSetSharedMemConfig: {effect: set}
    cudaDeviceUnregisterAsyncNotification: {effect: act, values: {device: [0, 1]}}
    cudaDriverGetVersion: {effect: query, pointers: {driverVersion: out}}
  other:
    cudaChooseDevice: {effect: query, pointers: {device: out, prop: in}}
    cudaCreateChannelDesc: {effect: create}
    cudaCreateSurfaceObject: {effect: create, pointers: {pSurfObject: out, pResDesc: in}}
    cudaCreateTextureObject: {effect: create, pointers: {pTexObject: out, pResDesc: in, pTexDesc: in, pResViewDesc: in}}
    cudaDestroySurfaceObject: {effect: destroy}
    cudaDestroyTextureObject: {effect: destroy}
    cudaExecutionCtxDestroy: {effect: destroy}
    cudaExecutionCtxGetDevResource: {effect: query, pointers: {resource: out}}
    cudaExecutionCtxGetDevice: {effect: query, pointers: {device: out}}
    cudaExecutionCtxGetId: {effect: query, pointers: {ctxId: out}}
    cudaExecutionCtxRecordEvent: {effect: act}
    cudaExecutionCtxStreamCreate: {effect: create, pointers: {phStream: out}, values: {flags: [0, 1]}}
    cudaExecutionCtxSynchronize: {effect: set}
    cudaExecutionCtxWaitEvent: {effect: work}
    cudaGetChannelDesc: {effect: query, pointers: {desc: out}}
    cudaGetDevice: {effect: query, pointers: {device: out}}
    cudaGetDeviceCount: {effect: query, pointers: {count: out}}
    cudaGetDeviceFlags: {effect: query, pointers: {flags: out}}
    cudaGetDeviceProperties: {effect: query, pointers: {prop: out}, values: {device: [0, 1]}}
    cudaGetErrorName: {effect: query}
    cudaGetErrorString: {effect: query}
    cudaGetExportTable: {effect: query, pointers: {ppExportTable: out, pExportTableId: in}}
    cudaGetFuncBySymbol: {effect: query, pointers: {functionPtr: out, symbolPtr: address}}
    cudaGetKernel: {effect: query, pointers: {kernelPtr: out, entryFuncAddr: opaque}}
    cudaGetLastError: {effect: query}
    cudaGetMipmappedArrayLevel: {effect: query, pointers: {levelArray: out}, values: {level: [0, 1]}}
    cudaGetSurfaceObjectResourceDesc: {effect: query, pointers: {pResDesc: out}}
    cudaGetSymbolAddress: {effect: query, pointers: {devPtr: out, symbol: address}}
    cudaGetSymbolSize: {effect: query, pointers: {size: out, symbol: address}}
    cudaGetTextureObjectResourceDesc: {effect: query, pointers: {pResDesc: out}}
    cudaGetTextureObjectResourceViewDesc: {effect: query, pointers: {pResViewDesc: out}}
    cudaGetTextureObjectTextureDesc: {effect: query, pointers: {pTexDesc: out}}
    cudaHostGetDevicePointer: {effect: query, pointers: {pDevice: out, pHost: opaque}, values: {flags: [0, 1]}}
    cudaHostGetFlags: {effect: query, pointers: {pFlags: out, pHost: opaque}}
    cudaInitDevice: {effect: set, values: {device: [0, 1], deviceFlags: [0, 1], flags: [0, 1]}}
    cudaLogsCurrent: {effect: query, pointers: {iterator_out: out}, values: {flags: [0, 1]}}
    cudaLogsDumpToFile: {effect: query, pointers: {iterator: inout, pathToFile: text}, values: {flags: [0, 1]}}
    cudaLogsDumpToMemory: {effect: query, pointers: {iterator: inout, buffer: "out[size]", size: out}, values: {flags: [0, 1]}}
    cudaLogsRegisterCallback: {effect: act, pointers: {userData: opaque, callback_out: out}}
    cudaLogsUnregisterCallback: {effect: act}
    cudaPeekAtLastError: {effect: query}
    cudaRuntimeGetVersion: {effect: query, pointers: {runtimeVersion: out}}
    cudaSetDevice: {effect: set, values: {device: [0, 1]}}
    cudaSetDeviceFlags: {effect: set, values: {flags: [0, 1]}}
    cudaSetDoubleForDevice: {effect: query, pointers: {d: out}}
    cudaSetDoubleForHost: {effect: query, pointers: {d: out}}
    cudaSetValidDevices: {effect: query, pointers: {device_arr: out}, values: {len: 128}}
    cudaThreadExit: {effect: set}
    cudaThreadGetCacheConfig: {effect: query, pointers: {pCacheConfig: out}}
    cudaThreadGetLimit: {effect: query, pointers: {pValue: out}}
    cudaThreadSetCacheConfig: {effect: set}
    cudaThreadSetLimit: {effect: set}
    cudaThreadSynchronize: {effect: set}

structs:
  cudaDevSmResourceGroupParams:
    values: {flags: [0, 1]}
  cudaDeviceProp:
    values: {memoryPoolSupportedHandleTypes: 0}
  cudaExternalMemoryBufferDesc:
    values: {flags: [0, 1]}
  cudaExternalMemoryHandleDesc:
    values: {flags: [0, 1]}
  cudaExternalMemoryMipmappedArrayDesc:
    values: {flags: [0, 1]}
  cudaExternalSemaphoreHandleDesc:
    values: {flags: [0, 1]}
  cudaExternalSemaphoreSignalParams:
    values: {flags: [0, 1]}
  cudaExternalSemaphoreWaitParams:
    values: {flags: [0, 1]}
  cudaGraphInstantiateParams:
    values: {flags: [0, 1]}
  cudaKernelNodeParams:
    values: {sharedMemBytes: [0, ~]}
  cudaLaunchConfig_t:
    values: {numAttrs: 0}
  cudaMemAccessDesc:
    values: {location.type: 1, location.id: 0}
  cudaMemLocation:
    values: {id: 0, type: 1}
  cudaMemPoolProps:
    values: {allocType: 1, handleTypes: 0, location.type: 1, location.id: 0, win32SecurityAttributes: 0, maxSize: 0, usage: 0}
  cudaMemcpy3DBatchOp:
    values: {flags: [0, 1]}
  cudaMemcpy3DParms:
    values: {srcArray: 0, srcPtr.pitch: [1024, ~], dstArray: 0, dstPtr.pitch: [1024, ~]}
  cudaMemcpy3DPeerParms:
    values: {srcArray: 0, srcPtr.pitch: [1024, ~], srcDevice: 0, dstArray: 0, dstPtr.pitch: [1024, ~], dstDevice: 0}
  cudaMemcpyAttributes:
    values: {srcLocHint.id: 0, dstLocHint.id: 0, flags: [0, 1]}
  cudaMemsetParams:
    values: {pitch: [1024, ~], elementSize: 4}
  cudaPointerAttributes:
    values: {device: 0}
  cudaResourceDesc:
    values: {resType: 0, flags: [0, 1]}
