# What each family of the runtime API means. README.md describes the keys.
#
# A kernel's or a symbol's address has no value here, and so is a guess: only nvcc's generated code registers one.
# So is a node of an instantiated graph, since a kind cannot say that the node has to be added first.

# Only anchors for what follows.
shared:
  # Source and destination are far enough apart for the wide call's lengths.
  - &to ["@device-memory+1024", "@large-memory+1024"]
  - &from ["@device-memory+524288", "@large-memory+8589934592"]
  - &managed ["@managed-memory", "@large-managed-memory"]
  - &direction [cudaMemcpyDeviceToDevice, cudaMemcpyDefault]
  - &copy {dst: *to, src: *from, kind: *direction}
  - &from-symbol {dst: *to, kind: *direction}
  - &to-symbol {src: *from, kind: *direction}
  - &by-bytes {count: {dst: 1, src: 1}}
  # A pitch and an array's sides have limits, so in the wide call only their product is past 4 GiB.
  - &pitch [1024, 1049088]
  - &rows {width: [256, 1048576], height: [3, 4100]}
  - &volume {extent.width: [64, 2048], extent.height: [32, 1024], extent.depth: [4, 600], flags: [0, 2]}
  - &texels {texels: [extent.width, extent.height, extent.depth]}
  # These stay inside the array that `cudaArray_t` makes.
  - &in-array {wOffset: [16, 32], hOffset: [2, 3], kind: *direction}
  - &between-arrays {wOffsetDst: [16, 32], hOffsetDst: [2, 3], wOffsetSrc: [48, 64], hOffsetSrc: [5, 6], kind: *direction}
  - &array-rows {width: [256, 2048], height: [4, 512]}
  - &shared [~, 4096]
  - &options {jitOptions: "in[numJitOptions]", jitOptionsValues: "opaque[numJitOptions]", libraryOptions: "in[numLibraryOptions]", libraryOptionValues: "opaque[numLibraryOptions]"}
  - &some-options {jitOptions: cudaJitGenerateLineInfo, numJitOptions: [0, 1], libraryOptions: cudaLibraryBinaryIsPreserved, numLibraryOptions: [0, 1]}
  - &node {pGraphNode: out, pDependencies: "in[numDependencies]"}
  - &new-node {effect: create, creates: {pGraphNode: cudaGraphNode_t}}
  - &copy-readers [cudaGraphMemcpyNodeGetParams, cudaGraphNodeGetParams]
  # The value of these attributes is a union, and zeroes are valid in it.
  - &node-attribute {hNode: "@kernel-node", attr: [cudaLaunchAttributeCooperative, cudaLaunchAttributePriority]}
  - &stream-attribute [cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeMemSyncDomain]
  - &pool-attribute [cudaMemPoolReuseAllowOpportunistic, cudaMemPoolAttrReleaseThreshold]
  - &resource-type [cudaDevResourceTypeSm, cudaDevResourceTypeWorkqueueConfig]
  - &prefetches {dptrs: *managed, prefetchLocIdxs: zero, numPrefetchLocs: 1, flags: 0}
  - &limit
    {effect: set, values: {limit: [cudaLimitStackSize, cudaLimitMallocHeapSize], value: [2048, ~]}, size: {bytes: [value]}, size_if: {limit: 2}, read_by: [cudaDeviceGetLimit, cudaThreadGetLimit]}

families:
  resolve:
    cudaGetDriverEntryPoint: {effect: query, pointers: {symbol: text, funcPtr: out, driverStatus: out}, unswept: resolves names}
    cudaGetDriverEntryPointByVersion: {effect: query, pointers: {symbol: text, funcPtr: out, driverStatus: out}, unswept: resolves names}
  host-memory:
    cudaFreeHost: {effect: destroy, pointers: {ptr: address}, values: {ptr: "@host-memory"}, destroys: {ptr: host-memory}}
    cudaHostAlloc: {effect: create, pointers: {pHost: out}, values: {flags: [1, 2]}, creates: {pHost: host-memory}, external: true}
    cudaHostRegister: {effect: act, pointers: {ptr: address}, values: {ptr: zero, flags: [1, 2]}, undone_by: [cudaHostUnregister], undo_with: cudaHostUnregister, external: true, pretend: true}
    cudaHostUnregister: {effect: act, pointers: {ptr: address}, values: {ptr: "@registered-memory"}, pretend: true}
    cudaMallocHost: {effect: create, pointers: {ptr: out}, creates: {ptr: host-memory}, external: true}
  allocate:
    cudaGraphAddMemAllocNode:
      {effect: create, pointers: {<<: *node, nodeParams: inout},
       creates: {pGraphNode: cudaGraphNode_t, nodeParams.dptr: graph-memory}, size: {bytes: [nodeParams.bytesize]}, undone_by: [cudaFree, cudaFreeAsync]}
    cudaMalloc: {effect: create, pointers: {devPtr: out}, values: {size: [1048576, ~]}, creates: {devPtr: device-memory}, size: {bytes: [size]}, undone_by: [cudaFreeAsync]}
    cudaMalloc3D:
      {effect: create, pointers: {pitchedDevPtr: out}, values: {extent.width: [256, 4297064448], extent.height: [3, 2], extent.depth: [2, 1]},
       creates: {pitchedDevPtr.ptr: device-memory}, size: {rows: [extent.width, extent.height, extent.depth]}, undone_by: [cudaFreeAsync]}
    cudaMalloc3DArray: {effect: create, pointers: {array: out, desc: in}, values: *volume, creates: {array: cudaArray_t}, size: *texels}
    cudaMallocArray: {effect: create, pointers: {array: out, desc: in}, values: {width: [64, 65536], height: [32, 20000], flags: [0, 2]}, creates: {array: cudaArray_t}, size: {texels: [width, height]}}
    cudaMallocAsync: {effect: create, pointers: {devPtr: out}, values: {size: [1048576, ~]}, creates: {devPtr: pool-memory}, size: {bytes: [size]}, undone_by: [cudaFree]}
    cudaMallocFromPoolAsync: {effect: create, pointers: {ptr: out}, values: {size: [1048576, ~]}, creates: {ptr: pool-memory}, size: {bytes: [size]}, undone_by: [cudaFree]}
    cudaMallocManaged: {effect: create, pointers: {devPtr: out}, values: {flags: [1, 2]}, creates: {devPtr: device-memory}, size: {bytes: [size]}, managed: true, external: true}
    cudaMallocMipmappedArray: {effect: create, pointers: {mipmappedArray: out, desc: in}, values: {<<: *volume, numLevels: [3, 2]}, creates: {mipmappedArray: cudaMipmappedArray_t}, size: *texels}
    cudaMallocPitch: {effect: create, pointers: {devPtr: out, pitch: out}, values: {height: [3, 2]}, creates: {devPtr: device-memory}, size: {rows: [width, height]}, undone_by: [cudaFreeAsync]}
  free:
    cudaFree: {effect: destroy, pointers: {devPtr: address}, values: {devPtr: "@device-memory"}, destroys: {devPtr: device-memory}}
    cudaFreeArray: {effect: destroy, destroys: {array: cudaArray_t}}
    cudaFreeAsync: {effect: destroy, pointers: {devPtr: address}, values: {devPtr: "@pool-memory"}, destroys: {devPtr: pool-memory}}
    cudaFreeMipmappedArray: {effect: destroy, destroys: {mipmappedArray: cudaMipmappedArray_t}}
    cudaGraphAddMemFreeNode: {<<: *new-node, pointers: {<<: *node, dptr: address}, values: {dptr: "@graph-memory"}, destroys: {dptr: graph-memory}, scripted: true}
  launch:
    __cudaLaunchKernel: {effect: work, commits: true, pointers: {args: opaque}, values: {kernel: guess, sharedMem: *shared}}
    cudaGraphLaunch: {effect: work, commits: true}
    cudaLaunchCooperativeKernel: {effect: work, commits: true, pointers: {func: address, args: opaque}, values: {sharedMem: *shared}}
    cudaLaunchCooperativeKernelMultiDevice: {effect: work, commits: true, pointers: {launchParamsList: "in[numDevices]"}, values: {numDevices: 1, flags: [0, 1]}}
    cudaLaunchKernel: {effect: work, commits: true, pointers: {func: address, args: opaque}, values: {sharedMem: *shared}}
    cudaLaunchKernelExC: {effect: work, commits: true, needed: [config.numAttrs], pointers: {config: in, func: address, args: opaque}}
  copy:
    cudaMemcpy: {effect: work, pointers: {dst: address, src: address}, values: *copy, splits: *by-bytes}
    cudaMemcpy2D: {effect: work, pointers: {dst: address, src: address}, values: {<<: [*copy, *rows], dpitch: *pitch, spitch: [2048, 1049600]}, splits: {height: {dst: dpitch, src: spitch}}}
    cudaMemcpy2DArrayToArray: {effect: work, values: {<<: [*between-arrays, *array-rows]}, splits: {height: {hOffsetDst: 1, hOffsetSrc: 1}}}
    cudaMemcpy2DAsync: {effect: work, pointers: {dst: address, src: address}, values: {<<: [*copy, *rows], dpitch: *pitch, spitch: [2048, 1049600]}, splits: {height: {dst: dpitch, src: spitch}}}
    cudaMemcpy2DFromArray: {effect: work, pointers: {dst: address}, values: {<<: [*in-array, *array-rows], dst: *to, dpitch: [1024, 4096]}, splits: {height: {dst: dpitch, hOffset: 1}}}
    cudaMemcpy2DFromArrayAsync: {effect: work, pointers: {dst: address}, values: {<<: [*in-array, *array-rows], dst: *to, dpitch: [1024, 4096]}, splits: {height: {dst: dpitch, hOffset: 1}}}
    cudaMemcpy2DToArray: {effect: work, pointers: {src: address}, values: {<<: [*in-array, *array-rows], src: *from, spitch: [1024, 4096]}, splits: {height: {hOffset: 1, src: spitch}}}
    cudaMemcpy2DToArrayAsync: {effect: work, pointers: {src: address}, values: {<<: [*in-array, *array-rows], src: *from, spitch: [1024, 4096]}, splits: {height: {hOffset: 1, src: spitch}}}
    cudaMemcpy3D: {effect: work, pointers: {p: in}}
    cudaMemcpy3DAsync: {effect: work, pointers: {p: in}}
    cudaMemcpy3DBatchAsync: {effect: work, pointers: {opList: "in[numOps]", failIdx: out}, values: {flags: 0, stream: "@cudaStream_t"}}
    cudaMemcpy3DPeer: {effect: work, pointers: {p: in}}
    cudaMemcpy3DPeerAsync: {effect: work, pointers: {p: in}}
    cudaMemcpy3DWithAttributesAsync: {effect: work, pointers: {op: in}, values: {flags: 0}}
    cudaMemcpyArrayToArray: {effect: work, values: {<<: *between-arrays, count: [256, 2048]}, splits: {count: {wOffsetDst: 1, wOffsetSrc: 1}}}
    cudaMemcpyAsync: {effect: work, pointers: {dst: address, src: address}, values: *copy, splits: *by-bytes}
    cudaMemcpyBatchAsync:
      {effect: work, pointers: {dsts: "in[count]", srcs: "in[count]", sizes: "in[count]", attrs: "in[numAttrs]", attrsIdxs: "in[numAttrs]", failIdx: out},
       values: {dsts: *to, srcs: *from, numAttrs: 1, attrsIdxs: zero, stream: "@cudaStream_t"}}
    cudaMemcpyFromArray: {effect: work, pointers: {dst: address}, values: {<<: *in-array, dst: *to, count: [256, 2048]}, splits: {count: {dst: 1, wOffset: 1}}}
    cudaMemcpyFromArrayAsync: {effect: work, pointers: {dst: address}, values: {<<: *in-array, dst: *to, count: [256, 2048]}, splits: {count: {dst: 1, wOffset: 1}}}
    cudaMemcpyFromSymbol: {effect: work, pointers: {dst: address, symbol: address}, values: *from-symbol, splits: {count: {dst: 1, offset: 1}}}
    cudaMemcpyFromSymbolAsync: {effect: work, pointers: {dst: address, symbol: address}, values: *from-symbol, splits: {count: {dst: 1, offset: 1}}}
    cudaMemcpyPeer: {effect: work, pointers: {dst: address, src: address}, values: {dst: *to, dstDevice: [0, absent], src: *from, srcDevice: 0}, splits: *by-bytes}
    cudaMemcpyPeerAsync: {effect: work, pointers: {dst: address, src: address}, values: {dst: *to, dstDevice: [0, absent], src: *from, srcDevice: 0}, splits: *by-bytes}
    cudaMemcpyToArray: {effect: work, pointers: {src: address}, values: {<<: *in-array, src: *from, count: [256, 2048]}, splits: {count: {wOffset: 1, src: 1}}}
    cudaMemcpyToArrayAsync: {effect: work, pointers: {src: address}, values: {<<: *in-array, src: *from, count: [256, 2048]}, splits: {count: {wOffset: 1, src: 1}}}
    cudaMemcpyToSymbol: {effect: work, pointers: {symbol: address, src: address}, values: *to-symbol, splits: {count: {offset: 1, src: 1}}}
    cudaMemcpyToSymbolAsync: {effect: work, pointers: {symbol: address, src: address}, values: *to-symbol, splits: {count: {offset: 1, src: 1}}}
    cudaMemcpyWithAttributesAsync: {effect: work, pointers: {dst: address, src: address, attr: in}, values: {dst: *to, src: *from}, splits: {size: {dst: 1, src: 1}}}
  fill:
    cudaMemset: {effect: work, pointers: {devPtr: address}, values: {devPtr: *to}, splits: {count: {devPtr: 1}}}
    cudaMemset2D: {effect: work, pointers: {devPtr: address}, values: {<<: *rows, devPtr: *to, pitch: *pitch}, splits: {height: {devPtr: pitch}}}
    cudaMemset2DAsync: {effect: work, pointers: {devPtr: address}, values: {<<: *rows, devPtr: *to, pitch: *pitch}, splits: {height: {devPtr: pitch}}}
    cudaMemset3D: {effect: work, values: {pitchedDevPtr.ptr: *to}}
    cudaMemset3DAsync: {effect: work, values: {pitchedDevPtr.ptr: *to}}
    cudaMemsetAsync: {effect: work, pointers: {devPtr: address}, values: {devPtr: *to}, splits: {count: {devPtr: 1}}}
  load:
    __cudaInitModule: {effect: set, pointers: {handle: opaque}, unswept: returns no status code}
    __cudaRegisterFatBinary: {effect: act, pointers: {fatCubin: opaque}, undone_by: [__cudaUnregisterFatBinary], unswept: returns no status code}
    __cudaRegisterFatBinaryEnd: {effect: act, pointers: {handle: opaque}, unswept: returns no status code}
    __cudaRegisterFunction:
      {effect: act, pointers: {handle: opaque, hostFunction: address, deviceFunction: opaque, deviceName: text, tid: opaque, bid: opaque, blockDim: opaque, gridDim: opaque, warp: opaque},
       undone_by: [__cudaUnregisterFatBinary], unswept: returns no status code}
    __cudaRegisterManagedVar:
      {effect: act, pointers: {handle: opaque, hostPointer: address, deviceAddress: opaque, deviceName: text},
       undone_by: [__cudaUnregisterFatBinary], managed: true, external: true, unswept: returns no status code}
    __cudaRegisterVar: {effect: act, pointers: {handle: opaque, hostVariable: address, deviceAddress: opaque, deviceName: text}, undone_by: [__cudaUnregisterFatBinary], unswept: returns no status code}
    __cudaUnregisterFatBinary: {effect: act, pointers: {handle: opaque}, unswept: returns no status code}
    cudaLibraryLoadData: {effect: create, pointers: {<<: *options, library: out, code: image}, values: *some-options, creates: {library: cudaLibrary_t}}
    cudaLibraryLoadFromFile: {effect: create, pointers: {<<: *options, library: out, fileName: text}, values: *some-options, creates: {library: cudaLibrary_t}}
    cudaLibraryUnload: {effect: destroy, destroys: {library: cudaLibrary_t}}
  module:
    cudaFuncGetAttributes: {effect: query, pointers: {attr: out, func: address}}
    cudaFuncGetName: {effect: query, pointers: {name: string, func: address}}
    cudaFuncGetParamCount: {effect: query, pointers: {func: address, paramCount: out}}
    cudaFuncGetParamInfo: {effect: query, pointers: {func: address, paramOffset: out, paramSize: out}, values: {paramIndex: [0, 1]}}
    cudaFuncSetAttribute: {effect: set, pointers: {func: address}, read_by: [cudaFuncGetAttributes]}
    cudaFuncSetCacheConfig: {effect: set, pointers: {func: address}}
    cudaFuncSetSharedMemConfig: {effect: set, pointers: {func: address}}
    cudaKernelSetAttributeForDevice: {effect: set, values: {device: [0, absent]}, read_by: [cudaFuncGetAttributes]}
    cudaLibraryEnumerateKernels: {effect: query, pointers: {kernels: "out[numKernels]"}}
    cudaLibraryGetGlobal: {effect: query, pointers: {dptr: out, bytes: out, name: text}, values: {name: variable}}
    cudaLibraryGetKernel: {effect: query, pointers: {pKernel: out, name: text}, values: {name: kernel}}
    cudaLibraryGetKernelCount: {effect: query, pointers: {count: out}}
    cudaLibraryGetManaged: {effect: query, pointers: {dptr: out, bytes: out, name: text}, managed: true, external: true}
    cudaLibraryGetUnifiedFunction: {effect: query, pointers: {fptr: out, symbol: text}}
    cudaOccupancyAvailableDynamicSMemPerBlock: {effect: query, pointers: {dynamicSmemSize: out, func: address}, values: {blockSize: [64, 128]}}
    cudaOccupancyMaxActiveBlocksPerMultiprocessor: {effect: query, pointers: {numBlocks: out, func: address}, values: {blockSize: [64, 128], dynamicSMemSize: *shared}}
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: {effect: query, pointers: {numBlocks: out, func: address}, values: {blockSize: [64, 128], dynamicSMemSize: *shared, flags: [0, 1]}}
    cudaOccupancyMaxActiveClusters: {effect: query, pointers: {numClusters: out, func: address, launchConfig: in}}
    cudaOccupancyMaxPotentialClusterSize: {effect: query, pointers: {clusterSize: out, func: address, launchConfig: in}}
  synchronize:
    cudaDeviceSynchronize: {effect: wait}
    cudaEventSynchronize: {effect: wait}
    cudaStreamSynchronize: {effect: wait}
  memory-info:
    cudaMemGetInfo: {shows: {free: free, total: total}, effect: query, pointers: {free: out, total: out}, limited: [free, total], part_of: {free: total}, varies: [free]}
  graphics:
    cudaDestroyExternalMemory: {effect: destroy, destroys: {extMem: cudaExternalMemory_t}}
    cudaDestroyExternalSemaphore: {effect: destroy, destroys: {extSem: cudaExternalSemaphore_t}}
    cudaExternalMemoryGetMappedBuffer: {effect: create, pointers: {devPtr: out, bufferDesc: in}, creates: {devPtr: device-memory}, external: true}
    cudaExternalMemoryGetMappedMipmappedArray: {effect: create, pointers: {mipmap: out, mipmapDesc: in}, creates: {mipmap: cudaMipmappedArray_t}, external: true}
    cudaGraphAddExternalSemaphoresSignalNode: {<<: *new-node, pointers: {<<: *node, nodeParams: in}}
    cudaGraphAddExternalSemaphoresWaitNode: {<<: *new-node, pointers: {<<: *node, nodeParams: in}}
    cudaGraphExecExternalSemaphoresSignalNodeSetParams: {effect: set, pointers: {nodeParams: in}, values: {hNode: guess}}
    cudaGraphExecExternalSemaphoresWaitNodeSetParams: {effect: set, pointers: {nodeParams: in}, values: {hNode: guess}}
    cudaGraphExternalSemaphoresSignalNodeGetParams: {effect: query, pointers: {params_out: out}, values: {hNode: "@signal-node"}}
    cudaGraphExternalSemaphoresSignalNodeSetParams:
      {effect: set, pointers: {nodeParams: in}, values: {hNode: "@signal-node"}, read_by: [cudaGraphExternalSemaphoresSignalNodeGetParams, cudaGraphNodeGetParams]}
    cudaGraphExternalSemaphoresWaitNodeGetParams: {effect: query, pointers: {params_out: out}, values: {hNode: "@semaphore-wait-node"}}
    cudaGraphExternalSemaphoresWaitNodeSetParams:
      {effect: set, pointers: {nodeParams: in}, values: {hNode: "@semaphore-wait-node"}, read_by: [cudaGraphExternalSemaphoresWaitNodeGetParams, cudaGraphNodeGetParams]}
    cudaGraphicsMapResources: {effect: act, pointers: {resources: "in[count]"}, values: {resources: guess}, undone_by: [cudaGraphicsUnmapResources]}
    cudaGraphicsResourceGetMappedMipmappedArray: {effect: query, pointers: {mipmappedArray: out}, values: {resource: guess}, external: true}
    cudaGraphicsResourceGetMappedPointer: {effect: query, pointers: {devPtr: out, size: out}, values: {resource: guess}, external: true}
    cudaGraphicsResourceSetMapFlags: {effect: set, values: {resource: guess, flags: [1, 2]}}
    cudaGraphicsSubResourceGetMappedArray: {effect: query, pointers: {array: out}, values: {resource: guess, arrayIndex: [0, 1], mipLevel: [1, 0]}, external: true}
    cudaGraphicsUnmapResources: {effect: act, pointers: {resources: "in[count]"}, values: {resources: guess}}
    cudaGraphicsUnregisterResource: {effect: destroy, values: {resource: guess}, destroys: {resource: cudaGraphicsResource_t}}
    cudaImportExternalMemory: {effect: create, pointers: {extMem_out: out, memHandleDesc: in}, creates: {extMem_out: cudaExternalMemory_t}, external: true}
    cudaImportExternalSemaphore: {effect: create, pointers: {extSem_out: out, semHandleDesc: in}, creates: {extSem_out: cudaExternalSemaphore_t}}
    cudaSignalExternalSemaphoresAsync: {effect: work, pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
    cudaWaitExternalSemaphoresAsync: {effect: work, pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
  graph:
    cudaGraphAddChildGraphNode: {<<: *new-node, pointers: *node, values: {childGraph: "@child-graph"}}
    cudaGraphAddDependencies:
      {effect: act, pointers: {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}, values: {to: "@lone-node"}, undone_by: [cudaGraphRemoveDependencies]}
    cudaGraphAddEmptyNode: {<<: *new-node, pointers: *node}
    cudaGraphAddEventRecordNode: {<<: *new-node, pointers: *node}
    cudaGraphAddEventWaitNode: {<<: *new-node, pointers: *node}
    cudaGraphAddHostNode: {<<: *new-node, pointers: {<<: *node, pNodeParams: in}}
    cudaGraphAddKernelNode: {<<: *new-node, pointers: {<<: *node, pNodeParams: in}}
    cudaGraphAddMemcpyNode: {<<: *new-node, pointers: {<<: *node, pCopyParams: in}}
    cudaGraphAddMemcpyNode1D: {<<: *new-node, pointers: {<<: *node, dst: address, src: address}, values: *copy}
    cudaGraphAddMemcpyNodeFromSymbol: {<<: *new-node, pointers: {<<: *node, dst: address, symbol: address}, values: *from-symbol}
    cudaGraphAddMemcpyNodeToSymbol: {<<: *new-node, pointers: {<<: *node, symbol: address, src: address}, values: *to-symbol}
    cudaGraphAddMemsetNode: {<<: *new-node, pointers: {<<: *node, pMemsetParams: in}}
    cudaGraphAddNode:
      {<<: *new-node, pointers: {<<: *node, dependencyData: "in[numDependencies]", nodeParams: inout}, values: {nodeParams.type: [cudaGraphNodeTypeMemset, cudaGraphNodeTypeMemAlloc]},
       also: [allocate, free, launch], size: {bytes: [nodeParams.unnamed2.alloc.bytesize]}, size_if: {nodeParams.type: 10}}
    cudaGraphChildGraphNodeGetGraph: {effect: query, pointers: {pGraph: out}, values: {node: "@child-node"}}
    cudaGraphClone: {effect: create, pointers: {pGraphClone: out}, creates: {pGraphClone: cudaGraph_t}}
    cudaGraphConditionalHandleCreate: {effect: create, pointers: {pHandle_out: out}, values: {defaultLaunchValue: [0, 1], flags: [0, 1]}, creates: {pHandle_out: condition}, varies: [pHandle_out]}
    cudaGraphCreate: {effect: create, pointers: {pGraph: out}, values: {flags: 0}, creates: {pGraph: cudaGraph_t}}
    cudaGraphDebugDotPrint: {effect: act, pointers: {path: text}, values: {path: /dev/null, flags: [1, 4]}}
    cudaGraphDestroy: {effect: destroy, destroys: {graph: cudaGraph_t}}
    cudaGraphDestroyNode: {effect: destroy, destroys: {node: cudaGraphNode_t}}
    cudaGraphEventRecordNodeGetEvent: {effect: query, pointers: {event_out: out}, values: {node: "@record-node"}}
    cudaGraphEventRecordNodeSetEvent: {effect: set, values: {node: "@record-node"}, read_by: [cudaGraphEventRecordNodeGetEvent, cudaGraphNodeGetParams]}
    cudaGraphEventWaitNodeGetEvent: {effect: query, pointers: {event_out: out}, values: {node: "@wait-node"}}
    cudaGraphEventWaitNodeSetEvent: {effect: set, values: {node: "@wait-node"}, read_by: [cudaGraphEventWaitNodeGetEvent, cudaGraphNodeGetParams]}
    cudaGraphExecChildGraphNodeSetParams: {effect: set, values: {node: "@child-node", hGraphExec: "@full-executable", childGraph: "@child-graph"}}
    cudaGraphExecDestroy: {effect: destroy, destroys: {graphExec: cudaGraphExec_t}}
    cudaGraphExecEventRecordNodeSetEvent: {effect: set, values: {hNode: "@record-node", hGraphExec: "@full-executable"}}
    cudaGraphExecEventWaitNodeSetEvent: {effect: set, values: {hNode: "@wait-node", hGraphExec: "@full-executable"}}
    cudaGraphExecGetFlags: {effect: query, pointers: {flags: out}}
    cudaGraphExecGetId: {effect: query, pointers: {graphID: out}, varies: [graphID]}
    cudaGraphExecHostNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@host-node", hGraphExec: "@full-executable"}}
    cudaGraphExecKernelNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: guess}}
    cudaGraphExecMemcpyNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@copy-node", hGraphExec: "@full-executable"}}
    cudaGraphExecMemcpyNodeSetParams1D: {effect: set, pointers: {dst: address, src: address}, values: {<<: *copy, node: "@copy-node", hGraphExec: "@full-executable"}}
    cudaGraphExecMemcpyNodeSetParamsFromSymbol: {effect: set, pointers: {dst: address, symbol: address}, values: {<<: *from-symbol, node: guess}}
    cudaGraphExecMemcpyNodeSetParamsToSymbol: {effect: set, pointers: {symbol: address, src: address}, values: {<<: *to-symbol, node: guess}}
    cudaGraphExecMemsetNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@fill-node", hGraphExec: "@full-executable"}}
    cudaGraphExecNodeSetParams: {effect: set, pointers: {nodeParams: in}, values: {node: guess, nodeParams.type: [cudaGraphNodeTypeMemset, cudaGraphNodeTypeMemcpy]}}
    cudaGraphExecUpdate: {effect: set, pointers: {resultInfo: out}, scripted: true}
    cudaGraphGetEdges: {effect: query, pointers: {from: "out[numEdges]", to: "out[numEdges]", edgeData: "out[numEdges]", numEdges: inout}}
    cudaGraphGetId: {effect: query, pointers: {graphID: out}, varies: [graphID]}
    cudaGraphGetNodes: {effect: query, pointers: {nodes: "out[numNodes]", numNodes: inout}}
    cudaGraphGetRootNodes: {effect: query, pointers: {pRootNodes: "out[pNumRootNodes]", pNumRootNodes: inout}}
    cudaGraphHostNodeGetParams: {effect: query, pointers: {pNodeParams: out}, values: {node: "@host-node"}}
    cudaGraphHostNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@host-node"}, read_by: [cudaGraphHostNodeGetParams, cudaGraphNodeGetParams]}
    cudaGraphInstantiate: {effect: create, pointers: {pGraphExec: out}, values: {flags: [0, 1]}, creates: {pGraphExec: cudaGraphExec_t}, commits: true}
    cudaGraphInstantiateWithFlags: {effect: create, pointers: {pGraphExec: out}, values: {flags: [0, 1]}, creates: {pGraphExec: cudaGraphExec_t}, commits: true}
    cudaGraphInstantiateWithParams: {effect: create, pointers: {pGraphExec: out, instantiateParams: inout}, creates: {pGraphExec: cudaGraphExec_t}, commits: true}
    cudaGraphKernelNodeCopyAttributes: {effect: set, values: {hDst: "@kernel-node", hSrc: "@kernel-node"}, read_by: [cudaGraphKernelNodeGetAttribute]}
    cudaGraphKernelNodeGetAttribute: {effect: query, pointers: {value_out: out}, values: *node-attribute}
    cudaGraphKernelNodeGetParams: {effect: query, pointers: {pNodeParams: out}, values: {node: "@kernel-node"}}
    cudaGraphKernelNodeSetAttribute: {effect: set, pointers: {value: in}, values: *node-attribute, read_by: [cudaGraphKernelNodeGetAttribute]}
    cudaGraphKernelNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@kernel-node"}, read_by: [cudaGraphKernelNodeGetParams, cudaGraphNodeGetParams]}
    cudaGraphMemAllocNodeGetParams: {effect: query, pointers: {params_out: out}, values: {node: "@allocation-node"}}
    cudaGraphMemFreeNodeGetParams: {effect: query, pointers: {dptr_out: "out[8]"}, values: {node: "@free-node"}, varies: [dptr_out]}
    cudaGraphMemcpyNodeGetParams: {effect: query, pointers: {pNodeParams: out}, values: {node: "@copy-node"}}
    cudaGraphMemcpyNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@copy-node"}, read_by: *copy-readers}
    cudaGraphMemcpyNodeSetParams1D: {effect: set, pointers: {dst: address, src: address}, values: {<<: *copy, node: "@copy-node"}, read_by: *copy-readers}
    cudaGraphMemcpyNodeSetParamsFromSymbol: {effect: set, pointers: {dst: address, symbol: address}, values: {<<: *from-symbol, node: "@copy-node"}, read_by: *copy-readers}
    cudaGraphMemcpyNodeSetParamsToSymbol: {effect: set, pointers: {symbol: address, src: address}, values: {<<: *to-symbol, node: "@copy-node"}, read_by: *copy-readers}
    cudaGraphMemsetNodeGetParams: {effect: query, pointers: {pNodeParams: out}, values: {node: "@fill-node"}}
    cudaGraphMemsetNodeSetParams: {effect: set, pointers: {pNodeParams: in}, values: {node: "@fill-node"}, read_by: [cudaGraphMemsetNodeGetParams, cudaGraphNodeGetParams]}
    cudaGraphNodeFindInClone: {effect: query, pointers: {pNode: out}, values: {clonedGraph: "@cloned-graph"}}
    cudaGraphNodeGetContainingGraph: {effect: query, pointers: {phGraph: out}}
    cudaGraphNodeGetDependencies: {effect: query, pointers: {pDependencies: "out[pNumDependencies]", edgeData: "out[pNumDependencies]", pNumDependencies: inout}}
    cudaGraphNodeGetDependentNodes: {effect: query, pointers: {pDependentNodes: "out[pNumDependentNodes]", edgeData: "out[pNumDependentNodes]", pNumDependentNodes: inout}}
    cudaGraphNodeGetEnabled: {effect: query, pointers: {isEnabled: out}, values: {hNode: "@fill-node", hGraphExec: "@full-executable"}}
    cudaGraphNodeGetLocalId: {effect: query, pointers: {nodeId: out}, varies: [nodeId]}
    cudaGraphNodeGetParams: {effect: query, pointers: {nodeParams: out}, values: {node: "@fill-node"}}
    cudaGraphNodeGetToolsId: {effect: query, pointers: {toolsNodeId: out}, varies: [toolsNodeId]}
    cudaGraphNodeGetType: {effect: query, pointers: {pType: out}}
    cudaGraphNodeSetEnabled: {effect: set, values: {hNode: "@fill-node", hGraphExec: "@full-executable", isEnabled: [0, 1]}, read_by: [cudaGraphNodeGetEnabled]}
    cudaGraphNodeSetParams:
      {effect: set, pointers: {nodeParams: in}, values: {node: ["@fill-node", "@copy-node"], nodeParams.type: [cudaGraphNodeTypeMemset, cudaGraphNodeTypeMemcpy]}, read_by: [cudaGraphNodeGetParams]}
    cudaGraphReleaseUserObject: {effect: act, values: {count: [1, 2]}, pretend: true}
    cudaGraphRemoveDependencies:
      {effect: act, pointers: {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}, values: {to: "@lone-node"}, undone_by: [cudaGraphAddDependencies]}
    cudaGraphRetainUserObject: {effect: act, values: {flags: [0, 1]}, undone_by: [cudaGraphReleaseUserObject]}
    cudaGraphUpload: {effect: work, commits: true}
    cudaStreamBeginCapture: {effect: act, values: {stream: "@cudaStream_t"}, undone_by: [cudaStreamEndCapture], pretend: true}
    cudaStreamBeginCaptureToGraph:
      {effect: act, pointers: {dependencies: "in[numDependencies]", dependencyData: "in[numDependencies]"}, values: {stream: "@cudaStream_t"}, undone_by: [cudaStreamEndCapture], pretend: true}
    cudaStreamEndCapture: {effect: act, pointers: {pGraph: out}, values: {stream: "@cudaStream_t"}, creates: {pGraph: cudaGraph_t}, pretend: true}
    cudaStreamGetCaptureInfo: {effect: query, pointers: {captureStatus_out: out, id_out: out, graph_out: out, dependencies_out: lent, edgeData_out: lent, numDependencies_out: out}, varies: [id_out]}
    cudaStreamIsCapturing: {effect: query, pointers: {pCaptureStatus: out}}
    cudaStreamUpdateCaptureDependencies:
      {effect: act, pointers: {dependencies: "in[numDependencies]", dependencyData: "in[numDependencies]"}, values: {stream: "@cudaStream_t", flags: [0, 1]}, pretend: true}
    cudaThreadExchangeStreamCaptureMode: {effect: act, pointers: {mode: inout}, undone_by: [cudaThreadExchangeStreamCaptureMode], pretend: true}
    cudaUserObjectCreate: {effect: create, pointers: {object_out: out, ptr: opaque}, values: {flags: 1}, creates: {object_out: cudaUserObject_t}, undone_by: [cudaUserObjectRelease]}
    cudaUserObjectRelease: {effect: act, values: {count: [1, 2]}, pretend: true}
    cudaUserObjectRetain: {effect: act, undone_by: [cudaUserObjectRelease]}
  memory:
    cudaArrayGetInfo: {effect: query, pointers: {desc: out, extent: out, flags: out}}
    cudaArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {array: "@deferred-array", device: [0, absent]}}
    cudaArrayGetPlane: {effect: query, pointers: {pPlaneArray: out}, values: {hArray: "@planar-array", planeIdx: [0, 1]}}
    cudaArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}, values: {array: "@sparse-array"}}
    cudaIpcCloseMemHandle: {effect: destroy, pointers: {devPtr: address}, values: {devPtr: "@ipc-memory"}, destroys: {devPtr: ipc-memory}}
    cudaIpcGetEventHandle: {effect: query, pointers: {handle: out}, values: {event: "@ipc-event"}, varies: [handle]}
    cudaIpcGetMemHandle: {effect: query, pointers: {handle: out, devPtr: address}, values: {devPtr: ["@device-memory", "@large-memory"]}, varies: [handle], external: true}
    cudaIpcOpenEventHandle: {effect: create, pointers: {event: out}, values: {handle: guess}, creates: {event: cudaEvent_t}}
    cudaIpcOpenMemHandle: {effect: create, pointers: {devPtr: out}, values: {handle: guess, flags: 1}, creates: {devPtr: ipc-memory}, external: true}
    cudaMemAdvise:
      {effect: set, pointers: {devPtr: address}, values: {devPtr: *managed, advice: [cudaMemAdviseSetReadMostly, cudaMemAdviseSetPreferredLocation]},
       read_by: [cudaMemRangeGetAttribute, cudaMemRangeGetAttributes]}
    cudaMemDiscardAndPrefetchBatchAsync: {effect: work, pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}, values: *prefetches}
    cudaMemDiscardBatchAsync: {effect: work, pointers: {dptrs: "in[count]", sizes: "in[count]"}, values: {dptrs: *managed, flags: 0}}
    cudaMemGetDefaultMemPool: {effect: query, pointers: {memPool: out, location: in}, values: {type: [cudaMemAllocationTypePinned, cudaMemAllocationTypeManaged]}}
    cudaMemGetMemPool: {effect: query, pointers: {memPool: out, location: in}, values: {type: [cudaMemAllocationTypePinned, cudaMemAllocationTypeManaged]}}
    cudaMemPoolCreate:
      {effect: create, pointers: {memPool: out, poolProps: in}, values: {poolProps.handleTypes: [cudaMemHandleTypeNone, cudaMemHandleTypePosixFileDescriptor], poolProps.maxSize: [0, 8589934592]},
       creates: {memPool: cudaMemPool_t}}
    cudaMemPoolDestroy: {effect: destroy, destroys: {memPool: cudaMemPool_t}}
    cudaMemPoolExportPointer: {effect: query, pointers: {exportData: out, ptr: address}, values: {ptr: "@shared-pool-memory"}, varies: [exportData], external: true}
    cudaMemPoolExportToShareableHandle:
      {effect: act, pointers: {shareableHandle: "out[by handleType]"}, values: {memPool: "@shared-pool", handleType: cudaMemHandleTypePosixFileDescriptor, flags: 0},
       varies: [shareableHandle], external: true}
    cudaMemPoolGetAccess: {effect: query, pointers: {flags: out, location: in}}
    cudaMemPoolGetAttribute: {effect: query, pointers: {value: "out[by attr]"}, values: {attr: *pool-attribute}, varies: [value]}
    cudaMemPoolImportFromShareableHandle:
      {effect: create, pointers: {memPool: out, shareableHandle: opaque}, values: {shareableHandle: guess, handleType: [cudaMemHandleTypePosixFileDescriptor, cudaMemHandleTypeFabric], flags: 0},
       creates: {memPool: cudaMemPool_t}, external: true}
    cudaMemPoolImportPointer: {effect: create, pointers: {ptr: out, exportData: in}, values: {exportData.reserved: guess}, creates: {ptr: pool-memory}, undone_by: [cudaFree], external: true}
    cudaMemPoolSetAccess: {effect: set, pointers: {descList: "in[count]"}, values: {count: 1}, read_by: [cudaMemPoolGetAccess]}
    cudaMemPoolSetAttribute: {effect: set, lapses: {attr: [6, 8]}, pointers: {value: "in[by attr]"}, values: {attr: *pool-attribute}, read_by: [cudaMemPoolGetAttribute]}
    cudaMemPoolTrimTo: {effect: set, lapses: true}
    cudaMemPrefetchAsync:
      {effect: work, pointers: {devPtr: address}, values: {devPtr: *managed, location.type: [cudaMemLocationTypeDevice, cudaMemLocationTypeHost], flags: 0}, splits: {count: {devPtr: 1}}}
    cudaMemPrefetchBatchAsync: {effect: work, pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}, values: *prefetches}
    cudaMemRangeGetAttribute: {effect: query, pointers: {data: "out[dataSize]", devPtr: address}, values: {dataSize: 4, devPtr: *managed}}
    cudaMemRangeGetAttributes:
      {effect: query, pointers: {data: opaque, dataSizes: "in[numAttributes]", attributes: "in[numAttributes]", devPtr: address}, values: {data: guess, dataSizes: 4, devPtr: *managed, attributes: cudaMemRangeAttributeReadMostly cudaMemRangeAttributePreferredLocation}}
    cudaMemSetMemPool: {effect: set, pointers: {location: in}, values: {type: cudaMemAllocationTypePinned}, read_by: [cudaMemGetMemPool, cudaDeviceGetMemPool], pretend: true}
    cudaMipmappedArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {mipmap: "@deferred-mipmap", device: [0, absent]}}
    cudaMipmappedArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}, values: {mipmap: "@sparse-mipmap"}}
    cudaPointerGetAttributes: {effect: query, no_context: true, pointers: {attributes: out, ptr: address}, values: {ptr: *to}}
  stream:
    cudaLaunchHostFunc: {effect: work, pointers: {userData: opaque}, values: {syncMode: [0, 1]}}
    cudaStreamAddCallback: {effect: work, pointers: {userData: opaque}, values: {flags: 0}}
    cudaStreamAttachMemAsync: {effect: work, pointers: {devPtr: address}, values: {devPtr: "@managed-memory", length: [0, 1048576], flags: [1, 2]}}
    cudaStreamCopyAttributes: {effect: set, read_by: [cudaStreamGetAttribute]}
    cudaStreamCreate: {effect: create, pointers: {pStream: out}, creates: {pStream: cudaStream_t}}
    cudaStreamCreateWithFlags: {effect: create, pointers: {pStream: out}, values: {flags: [0, 1]}, creates: {pStream: cudaStream_t}}
    cudaStreamCreateWithPriority: {effect: create, pointers: {pStream: out}, values: {flags: [0, 1], priority: [0, -1]}, creates: {pStream: cudaStream_t}}
    cudaStreamDestroy: {effect: destroy, destroys: {stream: cudaStream_t}}
    cudaStreamGetAttribute: {effect: query, pointers: {value: out, value_out: out}, values: {attr: *stream-attribute}}
    cudaStreamGetDevResource: {effect: query, pointers: {resource: out}, values: {type: *resource-type}}
    cudaStreamGetDevice: {effect: query, pointers: {device: out}}
    cudaStreamGetFlags: {effect: query, pointers: {flags: out}}
    cudaStreamGetId: {effect: query, pointers: {streamId: out}, varies: [streamId]}
    cudaStreamGetPriority: {effect: query, pointers: {priority: out}}
    cudaStreamQuery: {effect: poll, varies: [result]}
    cudaStreamSetAttribute: {effect: set, pointers: {param: in, value: in}, values: {attr: *stream-attribute}, read_by: [cudaStreamGetAttribute]}
    cudaStreamWaitEvent: {effect: work, values: {flags: [0, 1]}, scripted: true}
  event:
    cudaEventCreate: {effect: create, pointers: {event: out}, creates: {event: cudaEvent_t}}
    cudaEventCreateWithFlags: {effect: create, pointers: {event: out}, values: {flags: [1, 2]}, creates: {event: cudaEvent_t}}
    cudaEventDestroy: {effect: destroy, destroys: {event: cudaEvent_t}}
    cudaEventElapsedTime: {effect: query, pointers: {ms: out}, varies: [ms, result], scripted: true}
    cudaEventQuery: {effect: poll, varies: [result]}
    cudaEventRecord: {effect: work}
    cudaEventRecordWithFlags: {effect: work, values: {flags: [0, 1]}, scripted: true}
  context:
    cudaCtxResetPersistingL2Cache: {effect: set, lapses: true}
    cudaGreenCtxCreate: {effect: create, pointers: {phCtx: out}, values: {device: [0, absent], flags: 0}, creates: {phCtx: green-context}}
  device:
    cudaDevResourceGenerateDesc: {effect: create, pointers: {phDesc: out, resources: "in[nbResources]"}, creates: {phDesc: cudaDevResourceDesc_t}}
    cudaDevSmResourceSplit: {effect: query, pointers: {result: "out[nbGroups]", input: in, remainder: out, groupParams: "inout[nbGroups]"}, values: {flags: 0}}
    cudaDevSmResourceSplitByCount: {effect: query, pointers: {result: "out[nbGroups]", nbGroups: inout, input: in, remaining: out}, values: {flags: [0, 1], minCount: [8, 16]}}
    cudaDeviceCanAccessPeer: {effect: query, no_context: true, pointers: {canAccessPeer: out}, values: {device: [0, absent], peerDevice: [1, 0]}}
    cudaDeviceDisablePeerAccess: {effect: act, values: {peerDevice: absent}}
    cudaDeviceEnablePeerAccess: {effect: act, values: {peerDevice: absent, flags: 0}, undone_by: [cudaDeviceDisablePeerAccess]}
    cudaDeviceFlushGPUDirectRDMAWrites: {effect: act, values: {target: cudaFlushGPUDirectRDMAWritesTargetCurrentDevice}}
    cudaDeviceGetAttribute: {effect: query, no_context: true, pointers: {value: out}, values: {device: [0, absent]}}
    cudaDeviceGetByPCIBusId: {effect: query, no_context: true, pointers: {device: out, pciBusId: text}, values: {pciBusId: ["0000:01:00.0", "01:00.0"]}}
    cudaDeviceGetCacheConfig: {effect: query, pointers: {pCacheConfig: out}}
    cudaDeviceGetDefaultMemPool: {effect: query, no_context: true, pointers: {memPool: out}, values: {device: [0, absent]}}
    cudaDeviceGetDevResource: {effect: query, pointers: {resource: out}, values: {device: [0, absent], type: *resource-type}}
    cudaDeviceGetExecutionCtx: {effect: query, pointers: {ctx: out}, values: {device: [0, absent]}}
    cudaDeviceGetGraphMemAttribute: {effect: query, pointers: {value: "out[by attr]"}, values: {device: [0, absent]}, varies: [value]}
    cudaDeviceGetHostAtomicCapabilities: {effect: query, pointers: {capabilities: "out[count]", operations: "in[count]"}, values: {device: [0, absent]}}
    cudaDeviceGetLimit: {effect: query, pointers: {pValue: out}}
    cudaDeviceGetMemPool: {effect: query, no_context: true, pointers: {memPool: out}, values: {device: [0, absent]}}
    cudaDeviceGetNvSciSyncAttributes: {effect: act, pointers: {nvSciSyncAttrList: address}, values: {device: [0, absent], flags: [1, 2]}}
    cudaDeviceGetP2PAtomicCapabilities: {effect: query, pointers: {capabilities: "out[count]", operations: "in[count]"}, values: {srcDevice: [0, absent], dstDevice: [absent, 0]}}
    cudaDeviceGetP2PAttribute: {effect: query, pointers: {value: out}, values: {srcDevice: [0, absent], dstDevice: [absent, 0]}}
    cudaDeviceGetPCIBusId: {effect: query, no_context: true, pointers: {pciBusId: "out[len]"}, values: {len: [64, 128], device: [0, absent]}, private: true}
    cudaDeviceGetSharedMemConfig: {effect: query, pointers: {pConfig: out}}
    cudaDeviceGetStreamPriorityRange: {effect: query, pointers: {leastPriority: out, greatestPriority: out}}
    cudaDeviceGetTexture1DLinearMaxWidth: {effect: query, pointers: {maxWidthInElements: out, fmtDesc: in}, values: {device: [0, absent]}}
    cudaDeviceGraphMemTrim: {effect: set, lapses: true, values: {device: [0, absent]}}
    cudaDeviceRegisterAsyncNotification: {effect: create, pointers: {userData: opaque, callback: out}, values: {device: [0, absent]}, creates: {callback: cudaAsyncCallbackHandle_t}}
    cudaDeviceReset: {effect: act, no_context: true, pretend: true}
    cudaDeviceSetCacheConfig: {effect: set, read_by: [cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig]}
    cudaDeviceSetGraphMemAttribute:
      {effect: set, lapses: true, pointers: {value: "in[by attr]"}, values: {device: [0, absent], attr: [cudaGraphMemAttrUsedMemHigh, cudaGraphMemAttrReservedMemHigh], value: guess},
       read_by: [cudaDeviceGetGraphMemAttribute]}
    cudaDeviceSetLimit: {<<: *limit}
    cudaDeviceSetMemPool: {effect: set, values: {device: [0, absent]}, read_by: [cudaDeviceGetMemPool, cudaMemGetMemPool], pretend: true}
    cudaDeviceSetSharedMemConfig: {effect: set, read_by: [cudaDeviceGetSharedMemConfig]}
    cudaDeviceUnregisterAsyncNotification: {effect: destroy, values: {device: [0, absent]}, destroys: {callback: cudaAsyncCallbackHandle_t}}
    cudaDriverGetVersion: {effect: query, gives_version: true, no_context: true, pointers: {driverVersion: out}}
  other:
    __cudaGetKernel: {effect: query, pointers: {kernel: out, hostFunction: address}}
    __cudaPopCallConfiguration: {effect: act, pointers: {gridDim: out, blockDim: out, sharedMem: out, stream: out}, unswept: needs a push just before it}
    __cudaPushCallConfiguration: {effect: act, undone_by: [__cudaPopCallConfiguration], unswept: returns no status code}
    cudaChooseDevice: {effect: query, no_context: true, pointers: {device: out, prop: in}}
    cudaCreateChannelDesc: {effect: query, unswept: returns no status code}
    cudaCreateSurfaceObject: {effect: create, pointers: {pSurfObject: out, pResDesc: in}, values: {pResDesc.resType: cudaResourceTypeArray}, creates: {pSurfObject: surface}, varies: [pSurfObject]}
    cudaCreateTextureObject:
      {effect: create, pointers: {pTexObject: out, pResDesc: in, pTexDesc: in, pResViewDesc: in}, values: {pResViewDesc: [~, 0]}, creates: {pTexObject: texture}, varies: [pTexObject]}
    cudaDestroySurfaceObject: {effect: destroy, values: {surfObject: "@surface"}, destroys: {surfObject: surface}}
    cudaDestroyTextureObject: {effect: destroy, values: {texObject: "@texture"}, destroys: {texObject: texture}}
    cudaExecutionCtxDestroy: {effect: destroy, values: {ctx: "@green-context"}, destroys: {ctx: green-context}}
    cudaExecutionCtxGetDevResource: {effect: query, pointers: {resource: out}, values: {type: *resource-type}}
    cudaExecutionCtxGetDevice: {effect: query, pointers: {device: out}}
    cudaExecutionCtxGetId: {effect: query, pointers: {ctxId: out}, varies: [ctxId]}
    cudaExecutionCtxRecordEvent: {effect: act}
    cudaExecutionCtxStreamCreate: {effect: create, pointers: {phStream: out}, values: {flags: [0, 1], priority: [0, -1]}, creates: {phStream: cudaStream_t}}
    cudaExecutionCtxSynchronize: {effect: wait}
    cudaExecutionCtxWaitEvent: {effect: act}
    cudaGetChannelDesc: {effect: query, pointers: {desc: out}}
    cudaGetDevice: {effect: query, no_context: true, pointers: {device: out}}
    cudaGetDeviceCount: {effect: query, no_context: true, pointers: {count: out}}
    cudaGetDeviceFlags: {effect: query, no_context: true, pointers: {flags: out}}
    cudaGetDeviceProperties: {shows: {total: prop.totalGlobalMem}, effect: query, no_context: true, pointers: {prop: out}, values: {device: [0, absent]}, limited: [prop.totalGlobalMem], private: true}
    cudaGetErrorName: {effect: query, no_context: true, unswept: returns no status code}
    cudaGetErrorString: {effect: query, no_context: true, unswept: returns no status code}
    cudaGetExportTable: {effect: query, pointers: {ppExportTable: lent, pExportTableId: in}, values: {pExportTableId: guess}}
    cudaGetFuncBySymbol: {effect: query, pointers: {functionPtr: out, symbolPtr: address}}
    cudaGetKernel: {effect: query, pointers: {kernelPtr: out, entryFuncAddr: address}}
    cudaGetLastError: {effect: act, no_context: true, scripted: true}
    cudaGetMipmappedArrayLevel: {effect: query, pointers: {levelArray: out}, values: {level: [0, 1]}}
    cudaGetSurfaceObjectResourceDesc: {effect: query, pointers: {pResDesc: out}, values: {surfObject: "@surface"}}
    cudaGetSymbolAddress: {effect: query, pointers: {devPtr: out, symbol: address}}
    cudaGetSymbolSize: {effect: query, pointers: {size: out, symbol: address}}
    cudaGetTextureObjectResourceDesc: {effect: query, pointers: {pResDesc: out}, values: {texObject: "@texture"}}
    cudaGetTextureObjectResourceViewDesc: {effect: query, pointers: {pResViewDesc: out}, values: {texObject: "@texture"}}
    cudaGetTextureObjectTextureDesc: {effect: query, pointers: {pTexDesc: out}, values: {texObject: "@texture"}}
    cudaHostGetDevicePointer: {effect: query, pointers: {pDevice: out, pHost: address}, values: {pHost: ["@host-memory", "@host-memory+1024"], flags: 0}}
    cudaHostGetFlags: {effect: query, pointers: {pFlags: out, pHost: address}, values: {pHost: "@host-memory"}}
    cudaInitDevice: {effect: set, no_context: true, values: {device: [0, absent], deviceFlags: [0, 4], flags: [0, 1]}, read_by: [cudaGetDeviceFlags]}
    cudaLogsCurrent: {effect: query, pointers: {iterator_out: out}, values: {flags: 0}, varies: [iterator_out]}
    cudaLogsDumpToFile: {effect: act, pointers: {iterator: inout, pathToFile: text}, values: {iterator: [0, guess], pathToFile: /dev/null, flags: 0}, varies: [iterator]}
    cudaLogsDumpToMemory: {effect: query, pointers: {iterator: inout, buffer: "out[size]", size: inout}, values: {iterator: [0, guess], flags: 0}, varies: [iterator, buffer, size]}
    cudaLogsRegisterCallback: {effect: create, pointers: {userData: opaque, callback_out: out}, creates: {callback_out: cudaLogsCallbackHandle}}
    cudaLogsUnregisterCallback: {effect: destroy, destroys: {callback: cudaLogsCallbackHandle}}
    cudaPeekAtLastError: {effect: query, no_context: true, scripted: true}
    cudaProfilerStart: {effect: set, undone_by: [cudaProfilerStop]}
    cudaProfilerStop: {effect: set, undone_by: [cudaProfilerStart]}
    cudaRuntimeGetVersion: {effect: query, no_context: true, pointers: {runtimeVersion: out}}
    cudaSetDevice: {effect: set, no_context: true, values: {device: [0, absent]}, read_by: [cudaGetDevice]}
    cudaSetDeviceFlags: {effect: set, values: {flags: [1, 4]}, read_by: [cudaGetDeviceFlags]}
    cudaSetDoubleForDevice: {effect: query, pointers: {d: inout}}
    cudaSetDoubleForHost: {effect: query, pointers: {d: inout}}
    cudaSetValidDevices: {effect: set, pointers: {device_arr: "in[len]"}, values: {device_arr: [0, guess], len: [0, 1]}}
    cudaThreadExit: {effect: act, pretend: true}
    cudaThreadGetCacheConfig: {effect: query, pointers: {pCacheConfig: out}}
    cudaThreadGetLimit: {effect: query, pointers: {pValue: out}}
    cudaThreadSetCacheConfig: {effect: set, read_by: [cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig]}
    cudaThreadSetLimit: {<<: *limit}
    cudaThreadSynchronize: {effect: wait}

changes:
  may_grow: [sharedMem, dynamicSmemBytes]
  kernels: [cudaKernel_t, cudaFunction_t]

value_sizes:
  cudaGraphMemAttributeType: {default: 8}
  cudaMemAllocationHandleType: {default: 8, cudaMemHandleTypePosixFileDescriptor: 4, cudaMemHandleTypeFabric: 64}
  cudaMemPoolAttr:
    default: 4
    cudaMemPoolAttrReleaseThreshold: 8
    cudaMemPoolAttrReservedMemCurrent: 8
    cudaMemPoolAttrReservedMemHigh: 8
    cudaMemPoolAttrUsedMemCurrent: 8
    cudaMemPoolAttrUsedMemHigh: 8
    cudaMemPoolAttrMaxPoolSize: 8

structs:
  cudaAccessPolicyWindow: {pointers: {base_ptr: address}, values: {base_ptr: *to, num_bytes: [~, 65536], hitRatio: [0.5, 1.0]}}
  cudaChannelFormatDesc: {values: {x: [32, 16], y: [0, 16], z: 0, w: 0, f: [cudaChannelFormatKindFloat, cudaChannelFormatKindUnsigned]}}
  cudaChildGraphNodeParams: {values: {graph: "@child-graph", ownership: cudaGraphChildGraphOwnershipClone}}
  cudaConditionalNodeParams: {pointers: {phGraph_out: opaque}, values: {handle: "@condition", size: 1, phGraph_out: 0, ctx: 0}}
  cudaDevResource: {pointers: {nextResource: opaque}, values: {type: cudaDevResourceTypeSm, _internal_padding: guess, nextResource: 0}}
  cudaDevSmResourceGroupParams: {values: {smCount: [8, 16], coscheduledSmCount: [0, 8], preferredCoscheduledSmCount: 0, flags: 0}}
  cudaExtent: {values: {width: [256, 1048576], height: [4, 2050], depth: [3, 2]}}
  cudaExternalMemoryBufferDesc: {values: {offset: [0, 4096], size: [65536, ~], flags: 0}}
  cudaExternalMemoryHandleDesc:
    values: {type: cudaExternalMemoryHandleTypeOpaqueFd, handle.fd: guess, size: [1048576, 8589934592], flags: [0, 1]}
    unions: {handle: {tag: type, members: {cudaExternalMemoryHandleTypeOpaqueFd: fd, cudaExternalMemoryHandleTypeNvSciBuf: nvSciBufObject}}}
    pointers: {handle.nvSciBufObject: address}
  cudaExternalMemoryMipmappedArrayDesc: {values: {offset: [0, 65536], extent.width: [64, 128], extent.height: [32, 16], extent.depth: [0, 4], flags: [0, 2], numLevels: [1, 2]}}
  cudaExternalSemaphoreHandleDesc:
    values: {type: [cudaExternalSemaphoreHandleTypeOpaqueFd, cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd], handle.fd: guess, flags: 0}
    unions:
      handle:
        tag: type
        members: {cudaExternalSemaphoreHandleTypeOpaqueFd: fd, cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd: fd, cudaExternalSemaphoreHandleTypeNvSciSync: nvSciSyncObj}
    pointers: {handle.nvSciSyncObj: address}
  cudaExternalSemaphoreSignalNodeParams: &semaphores {pointers: {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}}
  cudaExternalSemaphoreSignalNodeParamsV2: *semaphores
  cudaExternalSemaphoreSignalParams: {values: {flags: 0}}
  cudaExternalSemaphoreWaitNodeParams: *semaphores
  cudaExternalSemaphoreWaitNodeParamsV2: *semaphores
  cudaExternalSemaphoreWaitParams: {values: {flags: 0}}
  cudaGraphEdgeData: {values: {from_port: 0, to_port: 0, type: 0}}
  cudaGraphInstantiateParams: {values: {flags: [0, 2], errNode_out: 0, result_out: 0}}
  cudaGraphNodeParams:
    unions:
      unnamed2:
        tag: type
        members:
          cudaGraphNodeTypeKernel: kernel
          cudaGraphNodeTypeMemcpy: memcpy
          cudaGraphNodeTypeMemset: memset
          cudaGraphNodeTypeHost: host
          cudaGraphNodeTypeGraph: graph
          cudaGraphNodeTypeWaitEvent: eventWait
          cudaGraphNodeTypeEventRecord: eventRecord
          cudaGraphNodeTypeExtSemaphoreSignal: extSemSignal
          cudaGraphNodeTypeExtSemaphoreWait: extSemWait
          cudaGraphNodeTypeMemAlloc: alloc
          cudaGraphNodeTypeMemFree: free
          cudaGraphNodeTypeConditional: conditional
  cudaHostNodeParams: {pointers: {userData: opaque}}
  cudaHostNodeParamsV2: {pointers: {userData: opaque}, values: {syncMode: [0, 1]}}
  cudaKernelNodeParams: {pointers: {func: address, kernelParams: opaque, extra: opaque}, values: {sharedMemBytes: *shared, extra: 0}}
  cudaKernelNodeParamsV2:
    values: {sharedMemBytes: *shared, extra: 0, ctx: 0}
    unions:
      unnamed0:
        tag: functionType
        members: {cudaKernelFunctionTypeUnspecified: func, cudaKernelFunctionTypeDeviceEntry: func, cudaKernelFunctionTypeKernel: kern, cudaKernelFunctionTypeFunction: cuFunc}
    pointers: {unnamed0.func: address, kernelParams: opaque, extra: opaque}
  cudaLaunchAttribute:
    values: {id: [cudaLaunchAttributePriority, cudaLaunchAttributeMemSyncDomain], pad: 0, val.priority: -1}
    unions:
      val:
        tag: id
        members:
          cudaLaunchAttributeAccessPolicyWindow: accessPolicyWindow
          cudaLaunchAttributeCooperative: cooperative
          cudaLaunchAttributeSynchronizationPolicy: syncPolicy
          cudaLaunchAttributeClusterDimension: clusterDim
          cudaLaunchAttributeClusterSchedulingPolicyPreference: clusterSchedulingPolicyPreference
          cudaLaunchAttributeProgrammaticStreamSerialization: programmaticStreamSerializationAllowed
          cudaLaunchAttributeProgrammaticEvent: programmaticEvent
          cudaLaunchAttributePriority: priority
          cudaLaunchAttributeMemSyncDomainMap: memSyncDomainMap
          cudaLaunchAttributeMemSyncDomain: memSyncDomain
          cudaLaunchAttributePreferredClusterDimension: preferredClusterDim
          cudaLaunchAttributeLaunchCompletionEvent: launchCompletionEvent
          cudaLaunchAttributeDeviceUpdatableKernelNode: deviceUpdatableKernelNode
          cudaLaunchAttributePreferredSharedMemoryCarveout: sharedMemCarveout
          cudaLaunchAttributeNvlinkUtilCentricScheduling: nvlinkUtilCentricScheduling
          cudaLaunchAttributePortableClusterSizeMode: portableClusterSizeMode
          cudaLaunchAttributeSharedMemoryMode: sharedMemoryMode
  cudaLaunchConfig_t: {pointers: {attrs: "in[numAttrs]"}, values: {dynamicSmemBytes: *shared, numAttrs: 1}}
  cudaLaunchParams: {pointers: {func: address, args: opaque}, values: {sharedMem: *shared, stream: "@cudaStream_t"}}
  cudaMemAccessDesc: {values: {flags: cudaMemAccessFlagsProtReadWrite}}
  cudaMemAllocNodeParams: &allocation {pointers: {accessDescs: "in[accessDescCount]", dptr: address}, values: {accessDescCount: [0, 1], bytesize: [1048576, ~], dptr: 0}}
  cudaMemAllocNodeParamsV2: *allocation
  cudaMemFreeNodeParams: {pointers: {dptr: address}, values: {dptr: "@graph-memory"}}
  cudaMemLocation: {values: {type: cudaMemLocationTypeDevice, id: 0}}
  cudaMemPoolProps:
    values: {allocType: cudaMemAllocationTypePinned, handleTypes: cudaMemHandleTypeNone, win32SecurityAttributes: 0, maxSize: 0, usage: 0}
    pointers: {win32SecurityAttributes: opaque}
  cudaMemcpy3DBatchOp: {values: {src.op.ptr.ptr: *from, dst.op.ptr.ptr: *to, srcAccessOrder: &order [cudaMemcpySrcAccessOrderStream, cudaMemcpySrcAccessOrderAny], flags: [0, 1]}}
  cudaMemcpy3DOperand:
    values: {type: cudaMemcpyOperandTypePointer, op.ptr.rowLength: *pitch, op.ptr.layerHeight: [16, 2056]}
    unions: {op: {tag: type, members: {cudaMemcpyOperandTypePointer: ptr, cudaMemcpyOperandTypeArray: array}}}
    pointers: {op.ptr.ptr: address}
  cudaMemcpy3DParms:
    values:
      <<: &boxes {srcArray: 0, srcPos.x: [16, 32], srcPos.y: [2, 3], srcPos.z: [2, 1], srcPtr.ptr: *from, dstArray: 0, dstPos.x: [48, 64], dstPos.y: [5, 4], dstPos.z: [1, 0], dstPtr.ptr: *to}
      kind: *direction
  cudaMemcpy3DPeerParms: {values: {<<: *boxes, srcDevice: 0, dstDevice: 0}}
  cudaMemcpyAttributes: {values: {srcAccessOrder: *order, flags: [0, 1]}}
  cudaMemcpyNodeParams: {values: {flags: 0, ctx: 0}}
  cudaMemsetParams: {pointers: {dst: address}, values: &fill {dst: *to, pitch: [1024, 8589934592], elementSize: [4, 1], width: [64, ~], height: [3, 1]}}
  cudaMemsetParamsV2: {pointers: {dst: address}, values: {<<: *fill, ctx: 0}}
  cudaPitchedPtr: {pointers: {ptr: address}, values: {pitch: *pitch, xsize: [512, 1048832], ysize: [16, 2056]}}
  cudaPointerAttributes: {pointers: {devicePointer: address, hostPointer: address}}
  cudaResourceDesc:
    values: {resType: [cudaResourceTypeArray, cudaResourceTypeLinear], res.linear.devPtr: *to, res.linear.sizeInBytes: 65536, flags: 0}
    unions: {res: {tag: resType, members: {cudaResourceTypeArray: array, cudaResourceTypeMipmappedArray: mipmap, cudaResourceTypeLinear: linear, cudaResourceTypePitch2D: pitch2D}}}
    pointers: {res.linear.devPtr: address, res.pitch2D.devPtr: address}
  cudaResourceViewDesc: {values: {format: cudaResViewFormatFloat1, width: 1024, height: 1024, depth: 0, firstMipmapLevel: 0, lastMipmapLevel: 0, firstLayer: 0, lastLayer: 0}}
  cudaTextureDesc:
    values:
      {addressMode: 0, filterMode: cudaFilterModePoint, readMode: cudaReadModeElementType, sRGB: 0, normalizedCoords: [1, 0], mipmapFilterMode: cudaFilterModePoint,
       minMipmapLevelClamp: 0, disableTrilinearOptimization: [0, 1], seamlessCubemap: 0}

kinds:
  device-memory: {make: [cudaMalloc], values: {size: 1048576}, unmake: cudaFree, bytes: 1048576}
  large-memory: {smaller: device-memory, make: [cudaMalloc], values: {size: 18253611008}, unmake: cudaFree, bytes: 18253611008}
  managed-memory: {make: [cudaMallocManaged], values: {size: 1048576, flags: 1}, unmake: cudaFree, bytes: 1048576}
  large-managed-memory: {smaller: managed-memory, make: [cudaMallocManaged], values: {size: 5368709120, flags: 1}, unmake: cudaFree, bytes: 5368709120}
  host-memory: {make: [cudaHostAlloc], values: {size: 1048576, flags: 2}, unmake: cudaFreeHost, bytes: 1048576}
  pool-memory: {make: [cudaMallocAsync], values: {size: 1048576}, unmake: cudaFreeAsync, bytes: 1048576}
  shared-pool-memory: {make: [cudaMallocFromPoolAsync], values: {size: 1048576, memPool: "@shared-pool"}, unmake: cudaFreeAsync, bytes: 1048576}
  graph-memory: {make: [cudaGraphAddMemAllocNode], gives: nodeParams.dptr, values: {nodeParams.bytesize: 1048576}, bytes: 1048576}
  ipc-memory: {make: [cudaIpcOpenMemHandle], unmake: cudaIpcCloseMemHandle}
  cudaMemPool_t: {make: [cudaMemPoolCreate], unmake: cudaMemPoolDestroy}
  shared-pool: {make: [cudaMemPoolCreate], values: {poolProps.handleTypes: cudaMemHandleTypePosixFileDescriptor}, unmake: cudaMemPoolDestroy}

  cudaArray_t: &array {make: [cudaMallocArray], values: {width: 1024, height: 1024, flags: 2}, unmake: cudaFreeArray}
  cudaArray_const_t: *array
  sparse-array: {<<: *array, values: {width: 1024, height: 1024, flags: 64}}
  deferred-array: {<<: *array, values: {width: 1024, height: 1024, flags: 128}}
  planar-array: {<<: *array, values: {desc.x: 8, desc.y: 8, desc.z: 8, desc.f: cudaChannelFormatKindNV12}}
  cudaMipmappedArray_t: &mipmap {make: [cudaMallocMipmappedArray], unmake: cudaFreeMipmappedArray}
  cudaMipmappedArray_const_t: *mipmap
  sparse-mipmap: {<<: *mipmap, values: {flags: 64}}
  deferred-mipmap: {<<: *mipmap, values: {flags: 128}}
  texture: {make: [cudaCreateTextureObject], unmake: cudaDestroyTextureObject}
  surface: {make: [cudaCreateSurfaceObject], unmake: cudaDestroySurfaceObject}

  cudaStream_t: {make: [cudaStreamCreate], unmake: cudaStreamDestroy, copies: 2}
  cudaEvent_t: {make: [cudaEventCreate], unmake: cudaEventDestroy, copies: 2}
  ipc-event: {make: [cudaEventCreateWithFlags], values: {flags: 6}, unmake: cudaEventDestroy}
  cudaExecutionContext_t: {make: [cudaDeviceGetExecutionCtx], values: {device: 0}}
  green-context: {make: [cudaGreenCtxCreate], values: {device: 0}, unmake: cudaExecutionCtxDestroy}
  cudaDevResourceDesc_t: {make: [cudaDevResourceGenerateDesc]}
  cudaLibrary_t: {make: [cudaLibraryLoadData], unmake: cudaLibraryUnload}
  cudaKernel_t: {make: [cudaLibraryGetKernel]}
  cudaFunction_t: {make: [cudaGetFuncBySymbol]}
  cudaAsyncCallbackHandle_t: {make: [cudaDeviceRegisterAsyncNotification], values: {device: 0}, unmake: cudaDeviceUnregisterAsyncNotification}
  cudaLogsCallbackHandle: {make: [cudaLogsRegisterCallback], unmake: cudaLogsUnregisterCallback}
  cudaExternalMemory_t: {make: [cudaImportExternalMemory], unmake: cudaDestroyExternalMemory}
  cudaExternalSemaphore_t: {make: [cudaImportExternalSemaphore], unmake: cudaDestroyExternalSemaphore, copies: 2}
  cudaGraphicsResource_t: {}

  cudaGraph_t: &graph {make: [cudaGraphCreate], unmake: cudaGraphDestroy}
  child-graph: *graph
  cloned-graph: {make: [cudaGraphClone], unmake: cudaGraphDestroy}
  cudaGraphExec_t: {make: [cudaGraphInstantiateWithFlags], unmake: cudaGraphExecDestroy}
  registered-memory: {make: [cudaHostRegister], gives: ptr, values: {ptr: zero+65536}}
  full-executable: {make: [cudaGraphInstantiateWithFlags], after: [child-node, copy-node, fill-node, host-node, record-node, wait-node]}
  # Enough references to outlast every release of the sweep.
  cudaUserObject_t: {make: [cudaUserObjectCreate], values: {initialRefcount: 64}}
  condition: {make: [cudaGraphConditionalHandleCreate]}
  cudaGraphDeviceNode_t: {}
  cudaGraphNode_t: {make: [cudaGraphAddEmptyNode], values: &no-dependencies {pDependencies: 0, numDependencies: 0}, copies: 2}
  lone-node: {make: [cudaGraphAddEmptyNode], values: *no-dependencies}
  allocation-node: {make: [cudaGraphAddMemAllocNode], gives: pGraphNode}
  child-node: {make: [cudaGraphAddChildGraphNode]}
  copy-node: {make: [cudaGraphAddMemcpyNode]}
  fill-node: {make: [cudaGraphAddMemsetNode]}
  free-node: {make: [cudaGraphAddMemFreeNode]}
  host-node: {make: [cudaGraphAddHostNode]}
  kernel-node: {make: [cudaGraphAddKernelNode], copies: 2}
  record-node: {make: [cudaGraphAddEventRecordNode]}
  semaphore-wait-node: {make: [cudaGraphAddExternalSemaphoresWaitNode]}
  signal-node: {make: [cudaGraphAddExternalSemaphoresSignalNode]}
  wait-node: {make: [cudaGraphAddEventWaitNode]}

unrecorded:
  It works on an object of a graphics API, or of NvSci.: [graphics, cudaDeviceGetNvSciSyncAttributes]
  It is for managed memory.:
    [__cudaInitModule, __cudaRegisterManagedVar, cudaLibraryGetManaged, cudaMallocManaged, cudaMemAdvise, cudaMemDiscardAndPrefetchBatchAsync,
     cudaMemDiscardBatchAsync, cudaMemPrefetchAsync, cudaMemPrefetchBatchAsync, cudaMemRangeGetAttribute, cudaMemRangeGetAttributes,
     cudaStreamAttachMemAsync]
  It needs an array in a video format, which the recorded card would not make.: [cudaArrayGetPlane]
  It needs a second card.:
    [cudaDeviceDisablePeerAccess, cudaDeviceEnablePeerAccess, cudaDeviceGetP2PAtomicCapabilities, cudaDeviceGetP2PAttribute]
  It takes an id that no header gives. `cuconform tables` shows the tables that a program uses.: [cudaGetExportTable]
