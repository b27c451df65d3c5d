# What each family of the driver API means. README.md describes the keys.
families:
  resolve:
    cuGetProcAddress: {effect: query, pointers: {symbol: text, pfn: out, symbolStatus: out}, values: {flags: [0, 1]}}
  host-memory:
    cuMemAllocHost: {effect: create, pointers: {pp: out}, values: {bytesize: [1048576, ~]}}
    cuMemFreeHost: {effect: destroy, pointers: {p: address}, values: {p: "@host-memory"}}
    cuMemHostAlloc: {effect: create, pointers: {pp: out}, values: {Flags: [0, 1]}}
    cuMemHostGetDevicePointer: {effect: query, pointers: {pdptr: out, p: address}, values: {p: "@host-memory", Flags: 0}}
    cuMemHostGetFlags: {effect: query, pointers: {pFlags: out, p: address}, values: {p: "@host-memory"}}
    cuMemHostRegister: {effect: act, pointers: {p: address}, values: {Flags: [0, 1]}, pretend: true}
    cuMemHostUnregister: {effect: act, pointers: {p: address}, pretend: true}
  allocate:
    cuArray3DCreate: {effect: create, pointers: {pHandle: out, pAllocateArray: in}}
    cuArrayCreate: {effect: create, pointers: {pHandle: out, pAllocateArray: in}}
    cuGraphAddMemAllocNode: {effect: create, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: inout}}
    cuMemAlloc: {effect: create, pointers: {dptr: out}, values: {bytesize: [1048576, ~]}}
    cuMemAllocAsync: {effect: create, pointers: {dptr: out}, values: {bytesize: [1048576, ~]}}
    cuMemAllocFromPoolAsync: {effect: create, pointers: {dptr: out}, values: {bytesize: [1048576, ~]}}
    cuMemAllocManaged: {effect: create, pointers: {dptr: out}, values: {flags: 1}}
    cuMemAllocPitch: {effect: create, pointers: {dptr: out, pPitch: out}, values: {Height: 3, ElementSizeBytes: [4, 8]}}
    cuMemCreate: {effect: create, pointers: {handle: out, prop: in}, values: {size: [2097152, ~], flags: 0}}
    cuMipmappedArrayCreate: {effect: create, pointers: {pHandle: out, pMipmappedArrayDesc: in}}
  free:
    cuArrayDestroy: {effect: destroy}
    cuGraphAddMemFreeNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]"}}
    cuMemFree: {effect: destroy, values: {dptr: "@device-memory"}}
    cuMemFreeAsync: {effect: destroy, values: {dptr: "@pool-memory"}}
    cuMemRelease: {effect: destroy}
    cuMipmappedArrayDestroy: {effect: destroy}
  launch:
    cuGraphLaunch: {effect: work}
    cuLaunch: {effect: work}
    cuLaunchCooperativeKernel: {effect: work, pointers: {kernelParams: arguments}, values: {sharedMemBytes: [0, ~]}}
    cuLaunchCooperativeKernelMultiDevice: {effect: work, pointers: {launchParamsList: "in[numDevices]"}, values: {numDevices: 1, flags: [0, 1]}}
    cuLaunchGrid: {effect: work}
    cuLaunchGridAsync: {effect: work}
    cuLaunchKernel: {effect: work, pointers: {kernelParams: arguments, extra: extra}, values: {sharedMemBytes: [0, ~]}}
    cuLaunchKernelEx: {effect: work, pointers: {config: in, kernelParams: arguments, extra: extra}}
  copy:
    cuMemcpy: {effect: work}
    cuMemcpy2D: {effect: work, pointers: {pCopy: in}}
    cuMemcpy2DAsync: {effect: work, pointers: {pCopy: in}}
    cuMemcpy2DUnaligned: {effect: work, pointers: {pCopy: in}}
    cuMemcpy3D: {effect: work, pointers: {pCopy: in}}
    cuMemcpy3DAsync: {effect: work, pointers: {pCopy: in}}
    cuMemcpy3DBatchAsync: {effect: work, pointers: {opList: "in[numOps]", failIdx: out}, values: {flags: [0, 1]}}
    cuMemcpy3DPeer: {effect: work, pointers: {pCopy: in}}
    cuMemcpy3DPeerAsync: {effect: work, pointers: {pCopy: in}}
    cuMemcpy3DWithAttributesAsync: {effect: work, pointers: {op: in}, values: {flags: [0, 1]}}
    cuMemcpyAsync: {effect: work}
    cuMemcpyAtoA: {effect: work, values: {dstArray: 0, srcArray: 0}}
    cuMemcpyAtoD: {effect: work, values: {srcArray: 0}}
    cuMemcpyAtoH: {effect: work, pointers: {dstHost: "out[ByteCount]"}, values: {srcArray: 0}}
    cuMemcpyAtoHAsync: {effect: work, pointers: {dstHost: "later[ByteCount]"}, values: {srcArray: 0}}
    cuMemcpyBatchAsync: {effect: work, pointers: {dsts: "in[count]", srcs: "in[count]", sizes: "in[count]", attrs: "in[numAttrs]", attrsIdxs: "in[numAttrs]", failIdx: out}, values: {numAttrs: 0}}
    cuMemcpyDtoA: {effect: work, values: {dstArray: 0}}
    cuMemcpyDtoD: {effect: work}
    cuMemcpyDtoDAsync: {effect: work}
    cuMemcpyDtoH: {effect: work, pointers: {dstHost: "out[ByteCount]"}}
    cuMemcpyDtoHAsync: {effect: work, pointers: {dstHost: "later[ByteCount]"}}
    cuMemcpyHtoA: {effect: work, pointers: {srcHost: "in[ByteCount]"}, values: {dstArray: 0}}
    cuMemcpyHtoAAsync: {effect: work, pointers: {srcHost: "in[ByteCount]"}, values: {dstArray: 0}}
    cuMemcpyHtoD: {effect: work, pointers: {srcHost: "in[ByteCount]"}}
    cuMemcpyHtoDAsync: {effect: work, pointers: {srcHost: "in[ByteCount]"}}
    cuMemcpyPeer: {effect: work, values: {srcContext: [~, "@another-context"]}}
    cuMemcpyPeerAsync: {effect: work, values: {srcContext: [~, "@another-context"]}}
    cuMemcpyWithAttributesAsync: {effect: work, pointers: {attr: in}}
  fill:
    cuMemsetD16: {effect: work}
    cuMemsetD16Async: {effect: work}
    cuMemsetD2D16: {effect: work, values: {dstPitch: [1024, ~]}}
    cuMemsetD2D16Async: {effect: work, values: {dstPitch: [1024, ~]}}
    cuMemsetD2D32: {effect: work, values: {dstPitch: [1024, ~]}}
    cuMemsetD2D32Async: {effect: work, values: {dstPitch: [1024, ~]}}
    cuMemsetD2D8: {effect: work, values: {dstPitch: [1024, ~]}}
    cuMemsetD2D8Async: {effect: work, values: {dstPitch: [1024, ~]}}
    cuMemsetD32: {effect: work}
    cuMemsetD32Async: {effect: work}
    cuMemsetD8: {effect: work}
    cuMemsetD8Async: {effect: work}
  load:
    cuLibraryLoadData: {effect: create, pointers: {library: out, code: image, jitOptions: "in[numJitOptions]", jitOptionsValues: opaque, libraryOptions: "in[numLibraryOptions]", libraryOptionValues: opaque}, values: {numJitOptions: 0, numLibraryOptions: 0}}
    cuLibraryLoadFromFile: {effect: create, pointers: {library: out, fileName: text, jitOptions: "in[numJitOptions]", jitOptionsValues: opaque, libraryOptions: "in[numLibraryOptions]", libraryOptionValues: opaque}, values: {numJitOptions: 0, numLibraryOptions: 0}}
    cuLibraryUnload: {effect: destroy}
    cuModuleLoad: {effect: create, pointers: {module: out, fname: text}}
    cuModuleLoadData: {effect: create, pointers: {module: out, image: image}}
    cuModuleLoadDataEx: {effect: create, pointers: {module: out, image: image, options: "in[numOptions]", optionValues: opaque}, values: {numOptions: 0}}
    cuModuleLoadFatBinary: {effect: create, pointers: {module: out, fatCubin: image}}
    cuModuleUnload: {effect: destroy}
  module:
    cuFuncGetAttribute: {effect: query, pointers: {pi: out}}
    cuFuncGetModule: {effect: query, pointers: {hmod: out}}
    cuFuncGetName: {effect: query, pointers: {name: string}}
    cuFuncGetParamCount: {effect: query, pointers: {paramCount: out}}
    cuFuncGetParamInfo: {effect: query, pointers: {paramOffset: out, paramSize: out}, values: {paramIndex: [0, 1]}}
    cuFuncIsLoaded: {effect: query, pointers: {state: out}}
    cuFuncLoad: {effect: set}
    cuFuncSetAttribute: {effect: set}
    cuFuncSetBlockShape: {effect: set}
    cuFuncSetCacheConfig: {effect: set}
    cuFuncSetSharedMemConfig: {effect: set}
    cuFuncSetSharedSize: {effect: set}
    cuKernelGetAttribute: {effect: query, pointers: {pi: out}, values: {dev: [0, 1]}}
    cuKernelGetFunction: {effect: query, pointers: {pFunc: out}}
    cuKernelGetLibrary: {effect: query, pointers: {pLib: out}}
    cuKernelGetName: {effect: query, pointers: {name: string}}
    cuKernelGetParamCount: {effect: query, pointers: {paramCount: out}}
    cuKernelGetParamInfo: {effect: query, pointers: {paramOffset: out, paramSize: out}, values: {paramIndex: [0, 1]}}
    cuKernelSetAttribute: {effect: set, values: {dev: [0, 1]}}
    cuKernelSetCacheConfig: {effect: set, values: {dev: [0, 1]}}
    cuLibraryEnumerateKernels: {effect: query, pointers: {kernels: "out[numKernels]"}}
    cuLibraryGetGlobal: {effect: query, pointers: {dptr: out, bytes: out, name: text}, values: {name: "variable"}}
    cuLibraryGetKernel: {effect: query, pointers: {pKernel: out, name: text}, values: {name: "kernel"}}
    cuLibraryGetKernelCount: {effect: query, pointers: {count: out}}
    cuLibraryGetManaged: {effect: query, pointers: {dptr: out, bytes: out, name: text}, values: {name: "variable"}}
    cuLibraryGetModule: {effect: query, pointers: {pMod: out}}
    cuLibraryGetUnifiedFunction: {effect: query, pointers: {fptr: out, symbol: text}}
    cuLinkAddData: {effect: act, pointers: {data: "in[size]", name: text, options: "in[numOptions]", optionValues: opaque}, values: {numOptions: 0}}
    cuLinkAddFile: {effect: act, pointers: {path: text, options: "in[numOptions]", optionValues: opaque}, values: {numOptions: 0}}
    cuLinkComplete: {effect: query, pointers: {cubinOut: out, sizeOut: out}}
    cuLinkCreate: {effect: create, pointers: {options: "in[numOptions]", optionValues: opaque, stateOut: out}, values: {numOptions: 0}}
    cuLinkDestroy: {effect: destroy}
    cuModuleEnumerateFunctions: {effect: query, pointers: {functions: "out[numFunctions]"}}
    cuModuleGetFunction: {effect: query, pointers: {hfunc: out, name: text}, values: {name: "kernel"}}
    cuModuleGetFunctionCount: {effect: query, pointers: {count: out}}
    cuModuleGetGlobal: {effect: query, pointers: {dptr: out, bytes: out, name: text}, values: {name: "variable"}}
    cuModuleGetLoadingMode: {effect: query, pointers: {mode: out}}
    cuModuleGetSurfRef: {effect: query, pointers: {pSurfRef: out, name: text}, values: {name: "surface"}}
    cuModuleGetTexRef: {effect: query, pointers: {pTexRef: out, name: text}, values: {name: "texture"}}
    cuOccupancyAvailableDynamicSMemPerBlock: {effect: query, pointers: {dynamicSmemSize: out}}
    cuOccupancyMaxActiveBlocksPerMultiprocessor: {effect: query, pointers: {numBlocks: out}}
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: {effect: query, pointers: {numBlocks: out}, values: {flags: [0, 1]}}
    cuOccupancyMaxActiveClusters: {effect: query, pointers: {numClusters: out, config: in}}
    cuOccupancyMaxPotentialBlockSize: {effect: query, pointers: {minGridSize: out, blockSize: out}}
    cuOccupancyMaxPotentialBlockSizeWithFlags: {effect: query, pointers: {minGridSize: out, blockSize: out}, values: {flags: [0, 1]}}
    cuOccupancyMaxPotentialClusterSize: {effect: query, pointers: {clusterSize: out, config: in}}
    cuParamSetSize: {effect: set}
    cuParamSetTexRef: {effect: set}
    cuParamSetf: {effect: set}
    cuParamSeti: {effect: set}
    cuParamSetv: {effect: set, pointers: {ptr: "in[numbytes]"}}
  synchronize:
    cuCtxSynchronize: {effect: wait}
    cuEventSynchronize: {effect: wait}
    cuStreamSynchronize: {effect: wait}
  memory-info:
    cuDeviceTotalMem: {effect: query, pointers: {bytes: out}, values: {dev: [0, 1]}}
    cuMemGetInfo: {effect: query, pointers: {free: out, total: out}}
  graphics:
    cuDestroyExternalMemory: {effect: destroy}
    cuDestroyExternalSemaphore: {effect: destroy}
    cuEGLApiInit: {effect: query}
    cuEGLStreamConsumerAcquireFrame: {effect: query, pointers: {conn: in, pCudaResource: out, pStream: in}}
    cuEGLStreamConsumerConnect: {effect: query, pointers: {conn: out}}
    cuEGLStreamConsumerConnectWithFlags: {effect: query, pointers: {conn: out}, values: {flags: [0, 1]}}
    cuEGLStreamConsumerDisconnect: {effect: set, pointers: {conn: in}}
    cuEGLStreamConsumerReleaseFrame: {effect: act, pointers: {conn: in, pStream: in}}
    cuEGLStreamProducerConnect: {effect: query, pointers: {conn: out}}
    cuEGLStreamProducerDisconnect: {effect: set, pointers: {conn: in}}
    cuEGLStreamProducerPresentFrame: {effect: set, pointers: {conn: in, pStream: in}}
    cuEGLStreamProducerReturnFrame: {effect: query, pointers: {conn: in, eglframe: inout, pStream: in}}
    cuExternalMemoryGetMappedBuffer: {effect: query, pointers: {devPtr: out, bufferDesc: in}}
    cuExternalMemoryGetMappedMipmappedArray: {effect: query, pointers: {mipmap: out, mipmapDesc: in}}
    cuGLCtxCreate: {effect: create, pointers: {pCtx: out}, values: {Flags: [0, 1], device: [0, 1]}}
    cuGLGetDevices: {effect: query, pointers: {pCudaDeviceCount: out, pCudaDevices: "out[cudaDeviceCount]"}}
    cuGLInit: {effect: set}
    cuGLMapBufferObject: {effect: act, pointers: {dptr: out, size: out}}
    cuGLMapBufferObjectAsync: {effect: act, pointers: {dptr: out, size: out}}
    cuGLRegisterBufferObject: {effect: act}
    cuGLSetBufferObjectMapFlags: {effect: set, values: {Flags: [0, 1]}}
    cuGLUnmapBufferObject: {effect: act}
    cuGLUnmapBufferObjectAsync: {effect: act}
    cuGLUnregisterBufferObject: {effect: act}
    cuGraphAddExternalSemaphoresSignalNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: in}}
    cuGraphAddExternalSemaphoresWaitNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: in}}
    cuGraphExecExternalSemaphoresSignalNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExecExternalSemaphoresWaitNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExternalSemaphoresSignalNodeGetParams: {effect: query, pointers: {params_out: out}}
    cuGraphExternalSemaphoresSignalNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExternalSemaphoresWaitNodeGetParams: {effect: query, pointers: {params_out: out}}
    cuGraphExternalSemaphoresWaitNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphicsEGLRegisterImage: {effect: act, pointers: {pCudaResource: out}, values: {flags: [0, 1]}}
    cuGraphicsGLRegisterBuffer: {effect: act, pointers: {pCudaResource: out}, values: {Flags: [0, 1]}}
    cuGraphicsGLRegisterImage: {effect: act, pointers: {pCudaResource: out}, values: {Flags: [0, 1]}}
    cuGraphicsMapResources: {effect: act, pointers: {resources: "in[count]"}}
    cuGraphicsResourceGetMappedEglFrame: {effect: query, pointers: {eglFrame: out}}
    cuGraphicsResourceGetMappedMipmappedArray: {effect: query, pointers: {pMipmappedArray: out}}
    cuGraphicsResourceGetMappedPointer: {effect: query, pointers: {pDevPtr: out, pSize: out}}
    cuGraphicsResourceSetMapFlags: {effect: set, values: {flags: [0, 1]}}
    cuGraphicsSubResourceGetMappedArray: {effect: query, pointers: {pArray: out}}
    cuGraphicsUnmapResources: {effect: act, pointers: {resources: "in[count]"}}
    cuGraphicsUnregisterResource: {effect: act}
    cuGraphicsVDPAURegisterOutputSurface: {effect: act, pointers: {pCudaResource: out}, values: {flags: [0, 1]}}
    cuGraphicsVDPAURegisterVideoSurface: {effect: act, pointers: {pCudaResource: out}, values: {flags: [0, 1]}}
    cuImportExternalMemory: {effect: act, pointers: {extMem_out: out, memHandleDesc: in}}
    cuImportExternalSemaphore: {effect: act, pointers: {extSem_out: out, semHandleDesc: in}}
    cuSignalExternalSemaphoresAsync: {effect: set, pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
    cuVDPAUCtxCreate: {effect: create, pointers: {pCtx: out}, values: {flags: [0, 1], device: [0, 1], vdpDevice: 0}}
    cuVDPAUGetDevice: {effect: query, pointers: {pDevice: out}, values: {vdpDevice: 0}}
    cuWaitExternalSemaphoresAsync: {effect: set, pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
  graph:
    cuGraphAddBatchMemOpNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: in}}
    cuGraphAddChildGraphNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]"}}
    cuGraphAddDependencies: {effect: act, pointers: {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}}
    cuGraphAddEmptyNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]"}, values: {numDependencies: 0}}
    cuGraphAddEventRecordNode: {effect: work, pointers: {phGraphNode: out, dependencies: "in[numDependencies]"}}
    cuGraphAddEventWaitNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]"}}
    cuGraphAddHostNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: in}}
    cuGraphAddKernelNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: in}}
    cuGraphAddMemcpyNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", copyParams: in}}
    cuGraphAddMemsetNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", memsetParams: in}}
    cuGraphAddNode: {effect: act, pointers: {phGraphNode: out, dependencies: "in[numDependencies]", nodeParams: inout, dependencyData: "in[numDependencies]"}}
    cuGraphBatchMemOpNodeGetParams: {effect: query, pointers: {nodeParams_out: out}}
    cuGraphBatchMemOpNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphChildGraphNodeGetGraph: {effect: query, pointers: {phGraph: out}}
    cuGraphClone: {effect: query, pointers: {phGraphClone: out}}
    cuGraphConditionalHandleCreate: {effect: create, pointers: {pHandle_out: out}, values: {flags: [0, 1]}}
    cuGraphCreate: {effect: create, pointers: {phGraph: out}, values: {flags: 0}}
    cuGraphDebugDotPrint: {effect: set, pointers: {path: text}, values: {flags: [0, 1]}}
    cuGraphDestroy: {effect: destroy}
    cuGraphDestroyNode: {effect: destroy}
    cuGraphEventRecordNodeGetEvent: {effect: work, pointers: {event_out: out}}
    cuGraphEventRecordNodeSetEvent: {effect: work}
    cuGraphEventWaitNodeGetEvent: {effect: query, pointers: {event_out: out}}
    cuGraphEventWaitNodeSetEvent: {effect: set}
    cuGraphExecBatchMemOpNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExecChildGraphNodeSetParams: {effect: set}
    cuGraphExecDestroy: {effect: destroy}
    cuGraphExecEventRecordNodeSetEvent: {effect: work}
    cuGraphExecEventWaitNodeSetEvent: {effect: set}
    cuGraphExecGetFlags: {effect: query, pointers: {flags: out}}
    cuGraphExecGetId: {effect: query, pointers: {graphId: out}}
    cuGraphExecHostNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExecKernelNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExecMemcpyNodeSetParams: {effect: set, pointers: {copyParams: in}}
    cuGraphExecMemsetNodeSetParams: {effect: set, pointers: {memsetParams: in}}
    cuGraphExecNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphExecUpdate: {effect: query, pointers: {hErrorNode_out: out, updateResult_out: out, resultInfo: out}}
    cuGraphGetEdges: {effect: query, pointers: {from: "out[numEdges]", to: "out[numEdges]", numEdges: inout, edgeData: "out[numEdges]"}}
    cuGraphGetId: {effect: query, pointers: {graphId: out}}
    cuGraphGetNodes: {effect: query, pointers: {nodes: "out[numNodes]", numNodes: inout}}
    cuGraphGetRootNodes: {effect: query, pointers: {rootNodes: "out[numRootNodes]", numRootNodes: inout}}
    cuGraphHostNodeGetParams: {effect: query, pointers: {nodeParams: out}}
    cuGraphHostNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphInstantiate: {effect: act, pointers: {phGraphExec: out, phErrorNode: out, logBuffer: "out[bufferSize]"}, values: {bufferSize: 128}}
    cuGraphInstantiateWithFlags: {effect: act, pointers: {phGraphExec: out}, values: {flags: [0, 1]}}
    cuGraphInstantiateWithParams: {effect: act, pointers: {phGraphExec: out, instantiateParams: inout}}
    cuGraphKernelNodeCopyAttributes: {effect: set}
    cuGraphKernelNodeGetAttribute: {effect: query, pointers: {value_out: out}}
    cuGraphKernelNodeGetParams: {effect: query, pointers: {nodeParams: out}}
    cuGraphKernelNodeSetAttribute: {effect: set, pointers: {value: in}}
    cuGraphKernelNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphMemAllocNodeGetParams: {effect: query, pointers: {params_out: out}}
    cuGraphMemFreeNodeGetParams: {effect: query, pointers: {dptr_out: out}}
    cuGraphMemcpyNodeGetParams: {effect: query, pointers: {nodeParams: out}}
    cuGraphMemcpyNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphMemsetNodeGetParams: {effect: query, pointers: {nodeParams: out}}
    cuGraphMemsetNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphNodeFindInClone: {effect: query, pointers: {phNode: out}}
    cuGraphNodeGetContainingGraph: {effect: query, pointers: {phGraph: out}}
    cuGraphNodeGetDependencies: {effect: query, pointers: {dependencies: "out[numDependencies]", numDependencies: inout, edgeData: "out[numDependencies]"}}
    cuGraphNodeGetDependentNodes: {effect: query, pointers: {dependentNodes: "out[numDependentNodes]", numDependentNodes: inout, edgeData: "out[numDependentNodes]"}}
    cuGraphNodeGetEnabled: {effect: query, pointers: {isEnabled: out}}
    cuGraphNodeGetLocalId: {effect: query, pointers: {nodeId: out}}
    cuGraphNodeGetParams: {effect: query, pointers: {nodeParams: out}}
    cuGraphNodeGetToolsId: {effect: query, pointers: {toolsNodeId: out}}
    cuGraphNodeGetType: {effect: query, pointers: {type: out}}
    cuGraphNodeSetEnabled: {effect: set}
    cuGraphNodeSetParams: {effect: set, pointers: {nodeParams: in}}
    cuGraphReleaseUserObject: {effect: act}
    cuGraphRemoveDependencies: {effect: act, pointers: {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}}
    cuGraphRetainUserObject: {effect: act, values: {flags: [0, 1]}}
    cuGraphUpload: {effect: set}
    cuStreamBeginCapture: {effect: act, pretend: true}
    cuStreamBeginCaptureToCig: {effect: act, pointers: {streamCigCaptureParams: in}, pretend: true}
    cuStreamBeginCaptureToGraph: {effect: act, pointers: {dependencies: "in[numDependencies]", dependencyData: "in[numDependencies]"}, pretend: true}
    cuStreamEndCapture: {effect: act, pointers: {phGraph: out}, pretend: true}
    cuStreamEndCaptureToCig: {effect: act, pretend: true}
    cuStreamGetCaptureInfo: {effect: query, pointers: {captureStatus_out: out, id_out: out, graph_out: out, dependencies_out: out, numDependencies_out: out, edgeData_out: out}}
    cuStreamIsCapturing: {effect: query, pointers: {captureStatus: out}}
    cuStreamUpdateCaptureDependencies: {effect: set, pointers: {dependencies: "in[numDependencies]", dependencyData: "in[numDependencies]"}, values: {flags: [0, 1]}}
    cuThreadExchangeStreamCaptureMode: {effect: query, pointers: {mode: inout}}
    cuUserObjectCreate: {effect: create, pointers: {object_out: out, ptr: address}, values: {flags: [0, 1]}}
    cuUserObjectRelease: {effect: act}
    cuUserObjectRetain: {effect: act}
  memory:
    cuArray3DGetDescriptor: {effect: query, pointers: {pArrayDescriptor: out}}
    cuArrayGetDescriptor: {effect: query, pointers: {pArrayDescriptor: out}}
    cuArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {device: [0, 1]}}
    cuArrayGetPlane: {effect: query, pointers: {pPlaneArray: out}}
    cuArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}}
    cuIpcCloseMemHandle: {effect: act}
    cuIpcGetEventHandle: {effect: query, pointers: {pHandle: out}}
    cuIpcGetMemHandle: {effect: query, pointers: {pHandle: out}}
    cuIpcOpenEventHandle: {effect: act, pointers: {phEvent: out}}
    cuIpcOpenMemHandle: {effect: act, pointers: {pdptr: out}, values: {Flags: [0, 1]}}
    cuMemAddressFree: {effect: destroy, values: {ptr: "@reservation", size: [2097152, ~]}}
    cuMemAddressReserve: {effect: act, pointers: {ptr: out}, values: {size: [2097152, ~], alignment: 0, addr: 0, flags: 0}}
    cuMemAdvise: {effect: set, values: {device: [0, 1]}}
    cuMemBatchDecompressAsync: {effect: query, pointers: {paramsArray: "in[count]", errorIndex: out}, values: {flags: [0, 1]}}
    cuMemDiscardAndPrefetchBatchAsync: {effect: set, pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}, values: {flags: [0, 1]}}
    cuMemDiscardBatchAsync: {effect: set, pointers: {dptrs: "in[count]", sizes: "in[count]"}, values: {flags: [0, 1]}}
    cuMemExportToShareableHandle: {effect: query, pointers: {shareableHandle: out}, values: {flags: [0, 1]}}
    cuMemGetAccess: {effect: query, pointers: {flags: out, location: in}}
    cuMemGetAddressRange: {effect: query, pointers: {pbase: out, psize: out}}
    cuMemGetAllocationGranularity: {effect: query, pointers: {granularity: out, prop: in}}
    cuMemGetAllocationPropertiesFromHandle: {effect: query, pointers: {prop: out}}
    cuMemGetAttribute: {effect: query}
    cuMemGetDefaultMemPool: {effect: query, pointers: {pool_out: out, location: in}}
    cuMemGetHandleForAddressRange: {effect: query, pointers: {handle: opaque}, values: {flags: [0, 1]}}
    cuMemGetMemPool: {effect: query, pointers: {pool: out, location: in}}
    cuMemImportFromShareableHandle: {effect: act, pointers: {handle: out, osHandle: opaque}}
    cuMemMap: {effect: act, values: {ptr: "@reservation", size: [2097152, ~], offset: [0, 2097152], flags: 0}}
    cuMemMapArrayAsync: {effect: act, pointers: {mapInfoList: "in[count]"}}
    cuMemPoolCreate: {effect: create, pointers: {pool: out, poolProps: in}}
    cuMemPoolDestroy: {effect: destroy}
    cuMemPoolExportPointer: {effect: query, pointers: {shareData_out: out}}
    cuMemPoolExportToShareableHandle: {effect: query, pointers: {handle_out: out}, values: {flags: [0, 1]}}
    cuMemPoolGetAccess: {effect: query, pointers: {flags: out, location: in}}
    cuMemPoolGetAttribute: {effect: query, pointers: {value: out}}
    cuMemPoolImportFromShareableHandle: {effect: act, pointers: {pool_out: out, handle: opaque}, values: {flags: [0, 1]}}
    cuMemPoolImportPointer: {effect: act, pointers: {ptr_out: out, shareData: in}}
    cuMemPoolSetAccess: {effect: set, pointers: {map: "in[count]"}}
    cuMemPoolSetAttribute: {effect: set, pointers: {value: in}}
    cuMemPoolTrimTo: {effect: set}
    cuMemPrefetchAsync: {effect: set, values: {dstDevice: [0, 1], flags: [0, 1]}}
    cuMemPrefetchBatchAsync: {effect: set, pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}, values: {flags: [0, 1]}}
    cuMemRangeGetAttribute: {effect: query, pointers: {data: "out[dataSize]"}}
    cuMemRangeGetAttributes: {effect: query, pointers: {data: opaque, dataSizes: "in[numAttributes]", attributes: "in[numAttributes]"}}
    cuMemRetainAllocationHandle: {effect: act, pointers: {handle: out, addr: address}}
    cuMemSetAccess: {effect: set, pointers: {desc: "in[count]"}, values: {ptr: "@reservation", size: [2097152, ~]}}
    cuMemSetMemPool: {effect: set, pointers: {location: in}}
    cuMemUnmap: {effect: act, values: {ptr: "@reservation", size: [2097152, ~]}}
    cuMipmappedArrayGetLevel: {effect: query, pointers: {pLevelArray: out}, values: {level: [0, 1]}}
    cuMipmappedArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {device: [0, 1]}}
    cuMipmappedArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}}
    cuMulticastAddDevice: {effect: act, values: {dev: [0, 1]}}
    cuMulticastBindAddr: {effect: act, values: {flags: [0, 1], dev: [0, 1]}}
    cuMulticastBindMem: {effect: set, values: {flags: [0, 1], dev: [0, 1]}}
    cuMulticastCreate: {effect: create, pointers: {mcHandle: out, prop: in}}
    cuMulticastGetGranularity: {effect: query, pointers: {granularity: out, prop: in}}
    cuMulticastUnbind: {effect: set, values: {dev: [0, 1]}}
    cuPointerGetAttribute: {effect: query, pointers: {data: out}, values: {attribute: 2}}
    cuPointerGetAttributes: {effect: query, pointers: {attributes: "in[numAttributes]", data: opaque}}
    cuPointerSetAttribute: {effect: set, pointers: {value: in}}
  texture:
    cuSurfObjectCreate: {effect: create, pointers: {pSurfObject: out, pResDesc: in}}
    cuSurfObjectDestroy: {effect: destroy}
    cuSurfObjectGetResourceDesc: {effect: query, pointers: {pResDesc: out}}
    cuSurfRefGetArray: {effect: query, pointers: {phArray: out}}
    cuSurfRefSetArray: {effect: set, values: {Flags: [0, 1]}}
    cuTensorMapEncodeIm2col: {effect: query, pointers: {tensorMap: out, globalAddress: address, globalDim: "in[tensorRank]", globalStrides: in, pixelBoxLowerCorner: in, pixelBoxUpperCorner: in, elementStrides: "in[tensorRank]"}}
    cuTensorMapEncodeIm2colWide: {effect: query, pointers: {tensorMap: out, globalAddress: address, globalDim: "in[tensorRank]", globalStrides: in, elementStrides: "in[tensorRank]"}}
    cuTensorMapEncodeTiled: {effect: query, pointers: {tensorMap: out, globalAddress: address, globalDim: "in[tensorRank]", globalStrides: in, boxDim: "in[tensorRank]", elementStrides: "in[tensorRank]"}}
    cuTensorMapReplaceAddress: {effect: query, pointers: {tensorMap: inout, globalAddress: address}}
    cuTexObjectCreate: {effect: create, pointers: {pTexObject: out, pResDesc: in, pTexDesc: in, pResViewDesc: in}}
    cuTexObjectDestroy: {effect: destroy}
    cuTexObjectGetResourceDesc: {effect: query, pointers: {pResDesc: out}}
    cuTexObjectGetResourceViewDesc: {effect: query, pointers: {pResViewDesc: out}}
    cuTexObjectGetTextureDesc: {effect: query, pointers: {pTexDesc: out}}
    cuTexRefCreate: {effect: create, pointers: {pTexRef: out}}
    cuTexRefDestroy: {effect: destroy}
    cuTexRefGetAddress: {effect: query, pointers: {pdptr: out}}
    cuTexRefGetAddressMode: {effect: query, pointers: {pam: out}}
    cuTexRefGetArray: {effect: query, pointers: {phArray: out}}
    cuTexRefGetBorderColor: {effect: query, pointers: {pBorderColor: out}}
    cuTexRefGetFilterMode: {effect: query, pointers: {pfm: out}}
    cuTexRefGetFlags: {effect: query, pointers: {pFlags: out}}
    cuTexRefGetFormat: {effect: query, pointers: {pFormat: out, pNumChannels: out}}
    cuTexRefGetMaxAnisotropy: {effect: query, pointers: {pmaxAniso: out}}
    cuTexRefGetMipmapFilterMode: {effect: query, pointers: {pfm: out}}
    cuTexRefGetMipmapLevelBias: {effect: query, pointers: {pbias: out}}
    cuTexRefGetMipmapLevelClamp: {effect: query, pointers: {pminMipmapLevelClamp: out, pmaxMipmapLevelClamp: out}}
    cuTexRefGetMipmappedArray: {effect: query, pointers: {phMipmappedArray: out}}
    cuTexRefSetAddress: {effect: query, pointers: {ByteOffset: out}}
    cuTexRefSetAddress2D: {effect: set, pointers: {desc: in}, values: {Pitch: [1024, ~]}}
    cuTexRefSetAddressMode: {effect: set}
    cuTexRefSetArray: {effect: set, values: {Flags: [0, 1]}}
    cuTexRefSetBorderColor: {effect: query, pointers: {pBorderColor: out}}
    cuTexRefSetFilterMode: {effect: set}
    cuTexRefSetFlags: {effect: set, values: {Flags: [0, 1]}}
    cuTexRefSetFormat: {effect: set}
    cuTexRefSetMaxAnisotropy: {effect: set}
    cuTexRefSetMipmapFilterMode: {effect: set}
    cuTexRefSetMipmapLevelBias: {effect: set}
    cuTexRefSetMipmapLevelClamp: {effect: set}
    cuTexRefSetMipmappedArray: {effect: set, values: {Flags: [0, 1]}}
  stream:
    cuLaunchHostFunc: {effect: work, pointers: {userData: opaque}}
    cuStreamAddCallback: {effect: work, pointers: {userData: opaque}, values: {flags: 0}}
    cuStreamAttachMemAsync: {effect: set, values: {flags: [0, 1]}}
    cuStreamBatchMemOp: {effect: set, pointers: {paramArray: "in[count]"}, values: {flags: [0, 1]}}
    cuStreamCopyAttributes: {effect: set}
    cuStreamCreate: {effect: create, pointers: {phStream: out}, values: {Flags: [0, 1]}}
    cuStreamCreateWithPriority: {effect: create, pointers: {phStream: out}, values: {flags: [0, 1]}}
    cuStreamDestroy: {effect: destroy}
    cuStreamGetAttribute: {effect: query, pointers: {value: out, value_out: out}}
    cuStreamGetCtx: {effect: query, pointers: {pctx: out, pCtx: out, pGreenCtx: out}}
    cuStreamGetDevResource: {effect: query, pointers: {resource: out}}
    cuStreamGetDevice: {effect: query, pointers: {device: out}}
    cuStreamGetFlags: {effect: query, pointers: {flags: out}}
    cuStreamGetGreenCtx: {effect: query, pointers: {phCtx: out}}
    cuStreamGetId: {effect: query, pointers: {streamId: out}}
    cuStreamGetPriority: {effect: query, pointers: {priority: out}}
    cuStreamQuery: {effect: poll}
    cuStreamSetAttribute: {effect: set, pointers: {param: in, value: in}}
    cuStreamWaitEvent: {effect: work, values: {Flags: [0, 1]}}
    cuStreamWaitValue32: {effect: set, values: {flags: [0, 1]}}
    cuStreamWaitValue64: {effect: set, values: {flags: [0, 1]}}
    cuStreamWriteValue32: {effect: set, values: {flags: [0, 1]}}
    cuStreamWriteValue64: {effect: set, values: {flags: [0, 1]}}
  event:
    cuEventCreate: {effect: create, pointers: {phEvent: out}, values: {Flags: [0, 1]}}
    cuEventCreateFromEGLSync: {effect: create, pointers: {phEvent: out}, values: {flags: [0, 1]}}
    cuEventDestroy: {effect: destroy}
    cuEventElapsedTime: {effect: query, pointers: {pMilliseconds: out}}
    cuEventQuery: {effect: poll}
    cuEventRecord: {effect: work}
    cuEventRecordWithFlags: {effect: work, values: {flags: [0, 1]}}
  context:
    cuCtxAttach: {effect: query, pointers: {pctx: out}, values: {flags: [0, 1]}}
    cuCtxCreate: {effect: create, pointers: {pctx: out, paramsArray: "in[numParams]", ctxCreateParams: in}, values: {flags: [0, 1], dev: [0, 1], numParams: 0}}
    cuCtxDestroy: {effect: destroy}
    cuCtxDetach: {effect: set, pretend: true}
    cuCtxDisablePeerAccess: {effect: set}
    cuCtxEnablePeerAccess: {effect: set, values: {Flags: [0, 1]}}
    cuCtxFromGreenCtx: {effect: query, pointers: {pContext: out}}
    cuCtxGetApiVersion: {effect: query, pointers: {version: out}}
    cuCtxGetCacheConfig: {effect: query, pointers: {pconfig: out}}
    cuCtxGetCurrent: {effect: query, pointers: {pctx: out}}
    cuCtxGetDevResource: {effect: query, pointers: {resource: out}}
    cuCtxGetDevice: {effect: query, pointers: {device: out}}
    cuCtxGetExecAffinity: {effect: query, pointers: {pExecAffinity: out}}
    cuCtxGetFlags: {effect: query, pointers: {flags: out}}
    cuCtxGetId: {effect: query, pointers: {ctxId: out}}
    cuCtxGetLimit: {effect: query, pointers: {pvalue: out}, values: {limit: 2}}
    cuCtxGetSharedMemConfig: {effect: query, pointers: {pConfig: out}}
    cuCtxGetStreamPriorityRange: {effect: query, pointers: {leastPriority: out, greatestPriority: out}}
    cuCtxPopCurrent: {effect: act, pointers: {pctx: out}}
    cuCtxPushCurrent: {effect: act}
    cuCtxRecordEvent: {effect: act}
    cuCtxResetPersistingL2Cache: {effect: set}
    cuCtxSetCacheConfig: {effect: set}
    cuCtxSetCurrent: {effect: set}
    cuCtxSetFlags: {effect: set, values: {flags: [0, 1]}}
    cuCtxSetLimit: {effect: set, values: {limit: 2}}
    cuCtxSetSharedMemConfig: {effect: set}
    cuCtxWaitEvent: {effect: work}
    cuDevicePrimaryCtxGetState: {effect: query, pointers: {flags: out, active: out}, values: {dev: [0, 1]}}
    cuDevicePrimaryCtxRelease: {effect: act, values: {dev: [0, 1]}, pretend: true}
    cuDevicePrimaryCtxReset: {effect: set, values: {dev: [0, 1]}, pretend: true}
    cuDevicePrimaryCtxRetain: {effect: act, pointers: {pctx: out}, values: {dev: [0, 1]}}
    cuDevicePrimaryCtxSetFlags: {effect: set, values: {dev: [0, 1], flags: [0, 1]}}
    cuGreenCtxCreate: {effect: create, pointers: {phCtx: out}, values: {dev: [0, 1], flags: [0, 1]}}
    cuGreenCtxDestroy: {effect: destroy}
    cuGreenCtxGetDevResource: {effect: query, pointers: {resource: out}}
    cuGreenCtxGetId: {effect: query, pointers: {greenCtxId: out}}
    cuGreenCtxRecordEvent: {effect: act}
    cuGreenCtxStreamCreate: {effect: create, pointers: {phStream: out}, values: {flags: [0, 1]}}
    cuGreenCtxWaitEvent: {effect: work}
  device:
    cuDevResourceGenerateDesc: {effect: query, pointers: {phDesc: out, resources: "in[nbResources]"}}
    cuDevSmResourceSplit: {effect: query, pointers: {result: "out[nbGroups]", input: in, remainder: out, groupParams: "inout[nbGroups]"}, values: {flags: [0, 1]}}
    cuDevSmResourceSplitByCount: {effect: query, pointers: {result: "out[nbGroups]", nbGroups: inout, input: in, remainder: out}, values: {flags: [0, 1]}}
    cuDeviceCanAccessPeer: {effect: query, pointers: {canAccessPeer: out}, values: {dev: [0, 1], peerDev: [0, 1]}}
    cuDeviceComputeCapability: {effect: query, pointers: {major: out, minor: out}, values: {dev: [0, 1]}}
    cuDeviceGet: {effect: query, pointers: {device: out}, values: {ordinal: [0, 1]}}
    cuDeviceGetAttribute: {effect: query, pointers: {pi: out}, values: {attrib: 16, dev: [0, 1]}}
    cuDeviceGetByPCIBusId: {effect: query, pointers: {dev: out, pciBusId: text}, values: {pciBusId: "0000:01:00.0"}}
    cuDeviceGetCount: {effect: query, pointers: {count: out}}
    cuDeviceGetDefaultMemPool: {effect: query, pointers: {pool_out: out}, values: {dev: [0, 1]}}
    cuDeviceGetDevResource: {effect: query, pointers: {resource: out}, values: {device: [0, 1]}}
    cuDeviceGetExecAffinitySupport: {effect: query, pointers: {pi: out}, values: {dev: [0, 1]}}
    cuDeviceGetGraphMemAttribute: {effect: query, pointers: {value: out}, values: {device: [0, 1]}}
    cuDeviceGetHostAtomicCapabilities: {effect: query, pointers: {capabilities: "out[count]", operations: "in[count]"}, values: {dev: [0, 1]}}
    cuDeviceGetLuid: {effect: query, pointers: {luid: out, deviceNodeMask: out}, values: {dev: [0, 1]}}
    cuDeviceGetMemPool: {effect: query, pointers: {pool: out}, values: {dev: [0, 1]}}
    cuDeviceGetName: {effect: query, pointers: {name: "out[len]"}, values: {len: 128, dev: [0, 1]}}
    cuDeviceGetNvSciSyncAttributes: {effect: query, pointers: {nvSciSyncAttrList: opaque}, values: {dev: [0, 1], flags: [0, 1]}}
    cuDeviceGetP2PAtomicCapabilities: {effect: query, pointers: {capabilities: "out[count]", operations: "in[count]"}, values: {srcDevice: 0, dstDevice: [0, 1]}}
    cuDeviceGetP2PAttribute: {effect: query, pointers: {value: out}, values: {srcDevice: 0, dstDevice: [0, 1]}}
    cuDeviceGetPCIBusId: {effect: query, pointers: {pciBusId: "out[len]"}, values: {len: 128, dev: [0, 1]}}
    cuDeviceGetProperties: {effect: query, pointers: {prop: out}, values: {dev: [0, 1]}}
    cuDeviceGetTexture1DLinearMaxWidth: {effect: query, pointers: {maxWidthInElements: out}, values: {dev: [0, 1]}}
    cuDeviceGetUuid: {effect: query, pointers: {uuid: out}, values: {dev: [0, 1]}}
    cuDeviceGraphMemTrim: {effect: set, values: {device: [0, 1]}}
    cuDeviceRegisterAsyncNotification: {effect: act, pointers: {userData: opaque, callback: out}, values: {device: [0, 1]}}
    cuDeviceSetGraphMemAttribute: {effect: set, pointers: {value: in}, values: {device: [0, 1]}}
    cuDeviceSetMemPool: {effect: set, values: {dev: [0, 1]}}
    cuDeviceUnregisterAsyncNotification: {effect: act, values: {device: [0, 1]}}
    cuDriverGetVersion: {effect: query, pointers: {driverVersion: out}}
    cuInit: {effect: set, values: {Flags: 0}}
  other:
    cuCheckpointProcessCheckpoint: {effect: set, pointers: {args: in}}
    cuCheckpointProcessGetRestoreThreadId: {effect: query, pointers: {tid: out}}
    cuCheckpointProcessGetState: {effect: query, pointers: {state: out}}
    cuCheckpointProcessLock: {effect: set, pointers: {args: in}}
    cuCheckpointProcessRestore: {effect: set, pointers: {args: in}}
    cuCheckpointProcessUnlock: {effect: set, pointers: {args: in}}
    cuCoredumpDeregisterCompleteCallback: {effect: set}
    cuCoredumpDeregisterStartCallback: {effect: set}
    cuCoredumpGetAttribute: {effect: query, pointers: {value: out, size: inout}}
    cuCoredumpGetAttributeGlobal: {effect: query, pointers: {value: out, size: inout}}
    cuCoredumpRegisterCompleteCallback: {effect: act, pointers: {userData: opaque, callbackOut: out}}
    cuCoredumpRegisterStartCallback: {effect: act, pointers: {userData: opaque, callbackOut: out}}
    cuCoredumpSetAttribute: {effect: query, pointers: {value: in, size: inout}}
    cuCoredumpSetAttributeGlobal: {effect: query, pointers: {value: in, size: inout}}
    cuDriverGetGpuCodeIsaVersion: {effect: query}
    cuFlushGPUDirectRDMAWrites: {effect: set}
    cuGetErrorName: {effect: query, pointers: {pStr: string}}
    cuGetErrorString: {effect: query, pointers: {pStr: string}}
    cuGetExportTable: {effect: query, pointers: {ppExportTable: out, pExportTableId: in}}
    cuLogsCurrent: {effect: query, pointers: {iterator_out: out}, values: {flags: [0, 1]}}
    cuLogsDumpToFile: {effect: query, pointers: {iterator: inout, pathToFile: text}, values: {flags: [0, 1]}}
    cuLogsDumpToMemory: {effect: query, pointers: {iterator: inout, buffer: "out[size]", size: inout}, values: {flags: [0, 1]}}
    cuLogsRegisterCallback: {effect: act, pointers: {userData: opaque, callback_out: out}}
    cuLogsUnregisterCallback: {effect: act}
    cuProfilerInitialize: {effect: set, pointers: {configFile: text, outputFile: text}}
    cuProfilerStart: {effect: set}
    cuProfilerStop: {effect: set}

structs:
  CUDA_ARRAY3D_DESCRIPTOR_v1:
    values: {Depth: [0, ~], Format: 32, NumChannels: 1, Flags: [2, ~]}
  CUDA_ARRAY3D_DESCRIPTOR_v2:
    values: {Depth: [0, ~], Format: 32, NumChannels: 1, Flags: [2, ~]}
  CUDA_ARRAY_DESCRIPTOR_v1:
    values: {Format: 32, NumChannels: 1}
  CUDA_ARRAY_DESCRIPTOR_v2:
    values: {Format: 32, NumChannels: 1}
  CUDA_BATCH_MEM_OP_NODE_PARAMS_v1:
    values: {flags: [0, 1]}
  CUDA_EXTERNAL_MEMORY_BUFFER_DESC_v1:
    values: {flags: [0, 1]}
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC_v1:
    values: {flags: [0, 1]}
  CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_v1:
    values: {arrayDesc.Format: 32, arrayDesc.NumChannels: 1, arrayDesc.Flags: [0, 1]}
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_v1:
    values: {flags: [0, 1]}
  CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_v1:
    values: {flags: [0, 1]}
  CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_v1:
    values: {flags: [0, 1]}
  CUDA_GRAPH_INSTANTIATE_PARAMS:
    values: {flags: [0, 1]}
  CUDA_KERNEL_NODE_PARAMS_v1:
    values: {sharedMemBytes: [0, ~]}
  CUDA_KERNEL_NODE_PARAMS_v2:
    values: {sharedMemBytes: [0, ~], kern: 0}
  CUDA_LAUNCH_PARAMS_v1:
    values: {sharedMemBytes: [0, ~]}
  CUDA_MEMCPY2D_v1:
    values: {srcY: [2, ~], srcMemoryType: 2, srcHost: 0, srcArray: 0, srcPitch: [1024, ~], dstY: [2, ~], dstMemoryType: 2, dstHost: 0, dstArray: 0, dstPitch: [1024, ~], Height: [2, ~]}
  CUDA_MEMCPY2D_v2:
    values: {srcY: [2, ~], srcMemoryType: 2, srcHost: 0, srcArray: 0, srcPitch: [1024, ~], dstY: [2, ~], dstMemoryType: 2, dstHost: 0, dstArray: 0, dstPitch: [1024, ~], Height: [2, ~]}
  CUDA_MEMCPY3D_BATCH_OP_v1:
    values: {flags: [0, 1]}
  CUDA_MEMCPY3D_PEER_v1:
    values: {srcY: [2, ~], srcZ: [2, ~], srcLOD: 0, srcMemoryType: 2, srcHost: 0, srcArray: 0, srcPitch: [1024, ~], srcHeight: [16, ~], dstY: [2, ~], dstZ: [2, ~], dstLOD: 0, dstMemoryType: 2, dstHost: 0, dstArray: 0, dstPitch: [1024, ~], dstHeight: [16, ~], Height: [2, ~], Depth: [2, ~]}
  CUDA_MEMCPY3D_v1:
    values: {srcY: [2, ~], srcZ: [2, ~], srcLOD: 0, srcMemoryType: 2, srcHost: 0, srcArray: 0, srcPitch: [1024, ~], srcHeight: [16, ~], dstY: [2, ~], dstZ: [2, ~], dstLOD: 0, dstMemoryType: 2, dstHost: 0, dstArray: 0, dstPitch: [1024, ~], dstHeight: [16, ~], Height: [2, ~], Depth: [2, ~]}
  CUDA_MEMCPY3D_v2:
    values: {srcY: [2, ~], srcZ: [2, ~], srcLOD: 0, srcMemoryType: 2, srcHost: 0, srcArray: 0, srcPitch: [1024, ~], srcHeight: [16, ~], dstY: [2, ~], dstZ: [2, ~], dstLOD: 0, dstMemoryType: 2, dstHost: 0, dstArray: 0, dstPitch: [1024, ~], dstHeight: [16, ~], Height: [2, ~], Depth: [2, ~]}
  CUDA_MEMSET_NODE_PARAMS_v1:
    values: {pitch: [1024, ~], elementSize: 4}
  CUDA_MEM_ALLOC_NODE_PARAMS_v1:
    values: {poolProps.allocType: 1, poolProps.handleTypes: 0, poolProps.location.type: 1, poolProps.win32SecurityAttributes: 0, poolProps.maxSize: 0, poolProps.usage: 0, accessDescs: 0, accessDescCount: 0}
  CUDA_RESOURCE_DESC_v1:
    values: {resType: 0, flags: [0, 1]}
  CUDA_TEXTURE_DESC_v1:
    values: {flags: [0, 1]}
  CU_DEV_SM_RESOURCE_GROUP_PARAMS:
    values: {flags: [0, 1]}
  CUarrayMapInfo_v1:
    values: {flags: [0, 1]}
  CUctxCreateParams:
    values: {numExecAffinityParams: 0}
  CUeglFrame_v1:
    values: {pitch: [1024, ~]}
  CUlaunchConfig:
    values: {sharedMemBytes: [0, ~], numAttrs: 0}
  CUmemAccessDesc_v1:
    values: {location.type: 1}
  CUmemAllocationProp_v1:
    values: {type: 1, requestedHandleTypes: 0, location.type: 1, win32HandleMetaData: 0, allocFlags.compressionType: 0, allocFlags.gpuDirectRDMACapable: 0, allocFlags.usage: 0}
  CUmemLocation_v1:
    values: {type: 1}
  CUmemPoolProps_v1:
    values: {allocType: 1, handleTypes: 0, location.type: 1, win32SecurityAttributes: 0, maxSize: 0, usage: 0}
  CUmemcpyAttributes_v1:
    values: {flags: [0, 1]}
  CUmulticastObjectProp_v1:
    values: {numDevices: 1, handleTypes: 0, flags: [0, 1]}

kinds:
  device-memory: {make: [cuMemAlloc_v2], unmake: cuMemFree_v2}
  host-memory: {make: [cuMemAllocHost_v2], unmake: cuMemFreeHost}
  reservation: {make: [cuMemAddressReserve]}
  pool-memory: {make: [cuMemAllocAsync], unmake: cuMemFreeAsync}
  CUcontext: {make: [cuCtxCreate_v2], unmake: cuCtxDestroy_v2}
  CUstream: {make: [cuStreamCreate], unmake: cuStreamDestroy_v2}
  CUevent: {make: [cuEventCreate], unmake: cuEventDestroy_v2}
  CUmodule: {make: [cuModuleLoadData], unmake: cuModuleUnload}
  CUlibrary: {make: [cuLibraryLoadData], unmake: cuLibraryUnload}
  CUfunction: {make: [cuModuleGetFunction]}
  CUkernel: {make: [cuLibraryGetKernel]}
  CUtexref: {make: [cuModuleGetTexRef]}
  CUsurfref: {make: [cuModuleGetSurfRef]}
  CUarray: {make: [cuArray3DCreate_v2], unmake: cuArrayDestroy}
  CUmipmappedArray: {make: [cuMipmappedArrayCreate], unmake: cuMipmappedArrayDestroy}
  CUtexObject_v1: {make: [cuTexObjectCreate], unmake: cuTexObjectDestroy}
  CUsurfObject_v1: {make: [cuSurfObjectCreate], unmake: cuSurfObjectDestroy}
  CUmemoryPool: {make: [cuMemPoolCreate], unmake: cuMemPoolDestroy}
  CUmemGenericAllocationHandle_v1: {make: [cuMemCreate], unmake: cuMemRelease}
  CUgraph: {make: [cuGraphCreate], unmake: cuGraphDestroy}
  CUgraphNode: {make: [cuGraphAddEmptyNode]}
  CUgraphExec: {make: [cuGraphInstantiateWithFlags], unmake: cuGraphExecDestroy}
