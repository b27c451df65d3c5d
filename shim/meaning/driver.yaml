# What each family of the driver API means. README.md describes the keys.
# A value for an array, or for a pointer that is followed, is that of each element; only 0 is the pointer's own.
families:
  resolve:
    cuGetProcAddress: {effect: query, pointers: {symbol: text, pfn: out, symbolStatus: out}, unswept: "A hook answers it with its own functions, and the routes are checked instead."}
  host-memory:
    cuMemAllocHost: &alloc-host {effect: create, pointers: {pp: out}, creates: {pp: host-memory}, size: &bytesize {bytes: [bytesize]}, values: &mebibyte {bytesize: [1048576, ~]}}
    cuMemFreeHost: {effect: destroy, pointers: {p: address}, destroys: {p: host-memory}, values: {p: "@host-memory"}}
    cuMemHostAlloc: {<<: *alloc-host, values: {<<: *mebibyte, Flags: [1, 2]}}
    cuMemHostGetDevicePointer: {effect: query, pointers: {pdptr: out, p: address}, values: {p: &in-host ["@host-memory", "@host-memory+512"], Flags: 0}}
    cuMemHostGetFlags: {effect: query, pointers: {pFlags: out, p: address}, values: {p: *in-host}}
    # No call gives pageable memory.
    cuMemHostRegister: {pins: [p, bytesize], undo: "cuMemHostUnregister({0})", effect: act, pointers: {p: address}, undone_by: [cuMemHostUnregister], values: {p: zero, bytesize: [4096, ~], Flags: [1, 2]}, pretend: true, undo_with: cuMemHostUnregister}
    cuMemHostUnregister: {effect: act, pointers: {p: address}, values: {p: "@registered-memory"}, pretend: true}
  allocate:
    cuArray3DCreate: {effect: create, pointers: {pHandle: out, pAllocateArray: in}, creates: {pHandle: CUarray}, size: {texels: [pAllocateArray.Width, pAllocateArray.Height, pAllocateArray.Depth]}}
    cuArrayCreate: {effect: create, pointers: {pHandle: out, pAllocateArray: in}, creates: {pHandle: CUarray}, size: {texels: [pAllocateArray.Width, pAllocateArray.Height]}}
    cuGraphAddMemAllocNode:
      effect: create
      pointers: {<<: &node-pointers {phGraphNode: out, dependencies: "in[numDependencies]"}, nodeParams: inout}
      creates: {phGraphNode: CUgraphNode, nodeParams.dptr: device-memory}
      size: {bytes: [nodeParams.bytesize]}
      values: &aside {hGraph: "@side-graph", dependencies: "@side-node", numDependencies: [1, 2]}
    # Either call that frees device memory takes what any of these gives, so they all create one kind.
    cuMemAlloc: &alloc {effect: create, pointers: {dptr: out}, creates: {dptr: device-memory}, size: *bytesize, values: *mebibyte}
    cuMemAllocAsync: {<<: *alloc}
    cuMemAllocFromPoolAsync: {<<: *alloc}
    cuMemAllocManaged: {<<: *alloc, managed: true, external: true, values: {<<: *mebibyte, flags: [1, 2]}}
    cuMemAllocPitch: {<<: *alloc, pointers: {dptr: out, pPitch: out}, size: {rows: [WidthInBytes, Height]}, values: {WidthInBytes: [1000, ~], Height: [3, 2], ElementSizeBytes: [4, 8]}}
    cuMemCreate:
      effect: create
      pointers: {handle: out, prop: in}
      creates: {handle: CUmemGenericAllocationHandle_v1}
      size: {bytes: [size]}
      size_if: {prop.location.type: 1}  # on a device
      values: {size: &granules [2097152, &wide-granules 4297064448], flags: 0}
    cuMipmappedArrayCreate:
      estimated: true
      effect: create
      pointers: {pHandle: out, pMipmappedArrayDesc: in}
      creates: {pHandle: CUmipmappedArray}
      size: {texels: [pMipmappedArrayDesc.Width, pMipmappedArrayDesc.Height, pMipmappedArrayDesc.Depth]}
      values: {numMipmapLevels: [3, 2]}
  free:
    cuArrayDestroy: {effect: destroy, destroys: {hArray: CUarray}}
    cuGraphAddMemFreeNode: {effect: create, pointers: *node-pointers, creates: {phGraphNode: CUgraphNode}, destroys: {dptr: device-memory}, values: {<<: *aside, dptr: "@graph-memory"}}
    cuMemFree: {effect: destroy, destroys: {dptr: device-memory}, values: {dptr: "@device-memory"}}
    cuMemFreeAsync: {effect: destroy, destroys: {dptr: device-memory}, values: {dptr: "@pool-memory"}}
    cuMemRelease: {effect: destroy, destroys: {handle: CUmemGenericAllocationHandle_v1}}
    cuMipmappedArrayDestroy: {effect: destroy, destroys: {hMipmappedArray: CUmipmappedArray}}
  launch:
    cuGraphLaunch: &launch {effect: work, commits: true}
    cuLaunch: &old-launch {<<: *launch, values: {f: "@shaped-function"}}
    cuLaunchCooperativeKernel: {<<: *launch, pointers: {kernelParams: "arguments[f]"}, values: &shared {sharedMemBytes: [64, 512]}}
    cuLaunchCooperativeKernelMultiDevice: {<<: *launch, pointers: {launchParamsList: "in[numDevices]"}, values: {numDevices: 1, flags: [1, 2]}}
    cuLaunchGrid: {<<: *old-launch}
    cuLaunchGridAsync: {<<: *old-launch}
    # The parameters go one way or the other, never both.
    cuLaunchKernel: {<<: *launch, pointers: {kernelParams: "arguments[f]", extra: extra}, values: {<<: [*shared, &either-way {kernelParams: [~, 0], extra: [0, ~]}]}}
    cuLaunchKernelEx: {<<: *launch, needed: [config.numAttrs], pointers: {config: in, kernelParams: "arguments[f]", extra: extra}, values: *either-way}
  copy:
    # A wide copy goes to the far half of the memory, so that its two ranges do not overlap.
    cuMemcpy: &copy {effect: work, splits: {ByteCount: {dst: 1, src: 1}}, values: {dst: &far ["@device-memory+524288", "@large-memory+8589934592"]}}
    cuMemcpy2D: &rectangle {effect: work, pointers: {pCopy: in}, splits: {pCopy: rectangle}}
    cuMemcpy2DAsync: {<<: *rectangle}
    cuMemcpy2DUnaligned: {<<: *rectangle}
    cuMemcpy3D: {<<: *rectangle}
    cuMemcpy3DAsync: {<<: *rectangle}
    cuMemcpy3DBatchAsync: {effect: work, pointers: {opList: "in[numOps]", failIdx: out}, values: {numOps: [2, 1], flags: 0, hStream: "@CUstream"}}
    cuMemcpy3DPeer: &between-cards {<<: *rectangle, null_crashes: true}
    cuMemcpy3DPeerAsync: {<<: *between-cards}
    cuMemcpy3DWithAttributesAsync: {effect: work, pointers: {op: in}, values: {flags: 0, hStream: "@CUstream"}}
    cuMemcpyAsync: {<<: *copy}
    cuMemcpyAtoA:
      effect: work
      splits: {ByteCount: {dstOffset: 1, srcOffset: 1}}
      values: {<<: [&to-row {dstArray: "@row-array", dstOffset: [16, 512], ByteCount: [64, 256]}, &from-row {srcArray: "@row-array", srcOffset: [32, 1024], ByteCount: [64, 256]}]}
    cuMemcpyAtoD: {effect: work, splits: {ByteCount: {dstDevice: 1, srcOffset: 1}}, values: *from-row}
    cuMemcpyAtoH: &a-to-h {effect: work, pointers: {dstHost: "out[ByteCount]"}, splits: {ByteCount: {dstHost: 1, srcOffset: 1}}, values: *from-row}
    cuMemcpyAtoHAsync: {<<: *a-to-h, pointers: {dstHost: "later[ByteCount]"}}
    cuMemcpyBatchAsync:
      effect: work
      pointers: {dsts: "in[count]", srcs: "in[count]", sizes: "in[count]", attrs: "in[numAttrs]", attrsIdxs: "in[numAttrs]", failIdx: out}
      values: {dsts: *far, count: [2, 1], attrsIdxs: zero, numAttrs: 1, hStream: "@CUstream"}  # the first index must be 0, which here means null
    cuMemcpyDtoA: {effect: work, splits: {ByteCount: {dstOffset: 1, srcDevice: 1}}, values: *to-row}
    cuMemcpyDtoD: &d-to-d {effect: work, splits: {ByteCount: {dstDevice: 1, srcDevice: 1}}, values: {dstDevice: *far}}
    cuMemcpyDtoDAsync: {<<: *d-to-d}
    cuMemcpyDtoH: &d-to-h {effect: work, pointers: {dstHost: "out[ByteCount]"}, splits: {ByteCount: {dstHost: 1, srcDevice: 1}}}
    cuMemcpyDtoHAsync: {<<: *d-to-h, pointers: {dstHost: "later[ByteCount]"}}
    cuMemcpyHtoA: &h-to-a {effect: work, pointers: {srcHost: "in[ByteCount]"}, splits: {ByteCount: {dstOffset: 1, srcHost: 1}}, values: *to-row}
    cuMemcpyHtoAAsync: {<<: *h-to-a}
    cuMemcpyHtoD: &h-to-d {effect: work, pointers: {srcHost: "in[ByteCount]"}, splits: {ByteCount: {dstDevice: 1, srcHost: 1}}}
    cuMemcpyHtoDAsync: {<<: *h-to-d}
    cuMemcpyPeer: &peer {<<: *d-to-d, values: {dstDevice: *far, dstContext: "@CUcontext", srcContext: &either-context ["@CUcontext", "@another-context"]}}
    cuMemcpyPeerAsync: {<<: *peer}
    cuMemcpyWithAttributesAsync: {effect: work, pointers: {attr: in}, splits: {size: {dst: 1, src: 1}}, values: {dst: *far, hStream: "@CUstream"}}
  fill:
    cuMemsetD16: &fill16 {effect: work, splits: {N: {dstDevice: 2}}}
    cuMemsetD16Async: {<<: *fill16}
    # A wide row has over 2^32 elements, and there are as many rows as fit.
    cuMemsetD2D16: &rows16 {effect: work, splits: &by-rows {Height: {dstDevice: dstPitch}}, values: {dstPitch: [1024, 8594128896], Width: &row [48, 4296015872], Height: [3, 2]}}
    cuMemsetD2D16Async: {<<: *rows16}
    cuMemsetD2D32: &rows32 {effect: work, splits: *by-rows, values: {dstPitch: [1024, 17188257792], Width: *row, Height: [3, 1]}}
    cuMemsetD2D32Async: {<<: *rows32}
    cuMemsetD2D8: &rows8 {effect: work, splits: *by-rows, values: {dstPitch: [1024, 4297064448], Width: *row, Height: [3, 2]}}
    cuMemsetD2D8Async: {<<: *rows8}
    cuMemsetD32: &fill32 {effect: work, splits: {N: {dstDevice: 4}}}
    cuMemsetD32Async: {<<: *fill32}
    cuMemsetD8: &fill8 {effect: work, splits: {N: {dstDevice: 1}}}
    cuMemsetD8Async: {<<: *fill8}
  load:
    # The options' values are zeroes, so the options are switches.
    cuLibraryLoadData:
      effect: create
      pointers: {<<: &library-pointers {library: out, jitOptions: "in[numJitOptions]", jitOptionsValues: "opaque[numJitOptions]", libraryOptions: "in[numLibraryOptions]", libraryOptionValues: "opaque[numLibraryOptions]"}, code: image}
      creates: {library: CUlibrary}
      values: &library-options {jitOptions: CU_JIT_GENERATE_LINE_INFO, numJitOptions: [0, 1], libraryOptions: CU_LIBRARY_BINARY_IS_PRESERVED, numLibraryOptions: [1, 0]}
    cuLibraryLoadFromFile: {effect: create, pointers: {<<: *library-pointers, fileName: text}, creates: {library: CUlibrary}, values: {<<: *library-options, fileName: guess}}
    cuLibraryUnload: {effect: destroy, destroys: {library: CUlibrary}}
    cuModuleLoad: &load {effect: create, pointers: {module: out, fname: text}, creates: {module: CUmodule}}
    cuModuleLoadData: {<<: *load, pointers: {module: out, image: image}}
    cuModuleLoadDataEx:
      <<: *load
      pointers: {<<: &option-pointers {options: "in[numOptions]", optionValues: "opaque[numOptions]"}, module: out, image: image}
      values: &options {options: CU_JIT_GENERATE_LINE_INFO, numOptions: [0, 1]}
    cuModuleLoadFatBinary: {<<: *load, pointers: {module: out, fatCubin: image}}
    cuModuleUnload: {effect: destroy, destroys: {hmod: CUmodule}}
  module:
    cuFuncGetAttribute: {effect: query, pointers: {pi: out}}
    cuFuncGetModule: {effect: query, pointers: {hmod: out}}
    cuFuncGetName: {effect: query, pointers: {name: string}}
    cuFuncGetParamCount: {effect: query, pointers: {paramCount: out}}
    cuFuncGetParamInfo: &param-info {effect: query, pointers: {paramOffset: out, paramSize: out}, values: {paramIndex: [1, 2]}}
    cuFuncIsLoaded: {effect: query, pointers: {state: out}}
    cuFuncLoad: {effect: set, read_by: [cuFuncIsLoaded]}
    cuFuncSetAttribute:
      effect: set
      read_by: [cuFuncGetAttribute]
      values: {attrib: &settable [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT], value: [2048, 50]}
    cuFuncSetBlockShape: {effect: set}
    cuFuncSetCacheConfig: {effect: set}
    cuFuncSetSharedMemConfig: {effect: set}
    cuFuncSetSharedSize: {effect: set, values: {bytes: [64, 512]}}
    cuKernelGetAttribute: {effect: query, pointers: {pi: out}, values: &dev {dev: [0, absent]}}
    cuKernelGetFunction: {effect: query, pointers: {pFunc: out}}
    cuKernelGetLibrary: {effect: query, pointers: {pLib: out}}
    cuKernelGetName: {effect: query, pointers: {name: string}}
    cuKernelGetParamCount: {effect: query, pointers: {paramCount: out}}
    cuKernelGetParamInfo: {<<: *param-info}
    cuKernelSetAttribute: {effect: set, read_by: [cuKernelGetAttribute], values: {<<: *dev, attrib: *settable, val: [2048, 50]}}
    cuKernelSetCacheConfig: {effect: set, values: *dev}
    cuLibraryEnumerateKernels: {effect: query, pointers: {kernels: "out[numKernels]"}, values: {numKernels: 1}}
    cuLibraryGetGlobal: &variable {effect: query, pointers: {dptr: out, bytes: out, name: text}, values: {name: variable}}
    cuLibraryGetKernel: {effect: query, pointers: {pKernel: out, name: text}, values: {name: kernel}}
    cuLibraryGetKernelCount: {effect: query, pointers: {count: out}}
    cuLibraryGetManaged: {<<: *variable, managed: true, external: true, values: {name: guess}, scripted: true}  # the image has no managed variable
    cuLibraryGetModule: {effect: query, pointers: {pMod: out}}
    cuLibraryGetUnifiedFunction: {effect: query, pointers: {fptr: out, symbol: text}, values: {symbol: guess}}
    cuLinkAddData: {effect: act, pointers: {<<: *option-pointers, data: "in[size]", name: text}, values: {<<: *options, data: guess, name: input}}
    cuLinkAddFile: {effect: act, pointers: {<<: *option-pointers, path: text}, values: {<<: *options, path: guess}}
    cuLinkComplete: {effect: act, pointers: {cubinOut: lent, sizeOut: out}}
    cuLinkCreate: {effect: create, pointers: {<<: *option-pointers, stateOut: out}, creates: {stateOut: CUlinkState}, values: *options}
    cuLinkDestroy: {effect: destroy, destroys: {state: CUlinkState}}
    cuModuleEnumerateFunctions: {effect: query, pointers: {functions: "out[numFunctions]"}, values: {numFunctions: 1}}
    cuModuleGetFunction: {effect: query, pointers: {hfunc: out, name: text}, values: {name: kernel}}
    cuModuleGetFunctionCount: {effect: query, pointers: {count: out}}
    cuModuleGetGlobal: {<<: *variable}
    cuModuleGetLoadingMode: {effect: query, pointers: {mode: out}}
    cuModuleGetSurfRef: {effect: query, pointers: {pSurfRef: out, name: text}, values: {name: surface}}
    cuModuleGetTexRef: {effect: query, pointers: {pTexRef: out, name: text}, values: {name: texture}}
    cuOccupancyAvailableDynamicSMemPerBlock: {effect: query, pointers: {dynamicSmemSize: out}, values: {numBlocks: [2, 3], blockSize: [64, 128]}}
    cuOccupancyMaxActiveBlocksPerMultiprocessor: {effect: query, pointers: {numBlocks: out}, values: &blocks {blockSize: [64, 128], dynamicSMemSize: [256, 1024]}}
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: {effect: query, pointers: {numBlocks: out}, values: {<<: *blocks, flags: [0, 1]}}
    cuOccupancyMaxActiveClusters: {effect: query, pointers: {numClusters: out, config: in}, values: {config.gridDimX: [4, 8], config.attrs.id: CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}}
    cuOccupancyMaxPotentialBlockSize:
      effect: query
      pointers: {minGridSize: out, blockSize: out}
      values: &potential {blockSizeToDynamicSMemSize: [0, ~], dynamicSMemSize: [256, 1024], blockSizeLimit: [128, 512]}
    cuOccupancyMaxPotentialBlockSizeWithFlags: {effect: query, pointers: {minGridSize: out, blockSize: out}, values: {<<: *potential, flags: [0, 1]}}
    cuOccupancyMaxPotentialClusterSize: {effect: query, pointers: {clusterSize: out, config: in}}
    cuParamSetSize: {effect: set, values: {numbytes: [12, 40]}}
    cuParamSetTexRef: {effect: set, values: {texunit: -1}}
    cuParamSetf: {effect: set, values: {offset: [8, 16]}}
    cuParamSeti: {effect: set, values: {offset: [8, 16]}}
    cuParamSetv: {effect: set, pointers: {ptr: "in[numbytes]"}, values: {offset: [8, 16], numbytes: [4, 24]}}
  synchronize:
    cuCtxSynchronize: {effect: wait}
    cuEventSynchronize: {effect: wait}
    cuStreamSynchronize: {effect: wait}
  memory-info:
    cuDeviceTotalMem: {shows: {total: bytes}, effect: query, pointers: {bytes: out}, limited: [bytes], values: *dev}
    cuMemGetInfo: {shows: {free: free, total: total}, effect: query, pointers: {free: out, total: out}, limited: [free, total], part_of: {free: total}, varies: [free]}
  graphics:
    cuDestroyExternalMemory: {effect: destroy, destroys: {extMem: CUexternalMemory}}
    cuDestroyExternalSemaphore: {effect: destroy, destroys: {extSem: CUexternalSemaphore}}
    cuEGLApiInit: {effect: act}  # no header describes it
    cuEGLStreamConsumerAcquireFrame: {effect: act, pointers: {conn: in, pCudaResource: out, pStream: in}, undone_by: [cuEGLStreamConsumerReleaseFrame], varies: [result]}
    cuEGLStreamConsumerConnect: &connect {effect: create, pointers: {conn: out}, creates: {conn: CUeglStreamConnection}, values: {stream: guess}}
    cuEGLStreamConsumerConnectWithFlags: {<<: *connect, values: {stream: guess, flags: [0, 1]}}
    cuEGLStreamConsumerDisconnect: {effect: destroy, pointers: {conn: in}, destroys: {conn: CUeglStreamConnection}}
    cuEGLStreamConsumerReleaseFrame: {effect: act, pointers: {conn: in, pStream: in}, values: {pCudaResource: "@egl-frame"}}
    cuEGLStreamProducerConnect: {<<: *connect, creates: {conn: egl-producer}}
    cuEGLStreamProducerDisconnect: {effect: destroy, pointers: {conn: in}, destroys: {conn: egl-producer}}
    cuEGLStreamProducerPresentFrame: {effect: act, pointers: {conn: in, pStream: in}, values: {conn: "@egl-producer"}}
    cuEGLStreamProducerReturnFrame: {effect: act, pointers: {conn: in, eglframe: inout, pStream: in}, varies: [result], values: {conn: "@egl-producer"}}
    cuExternalMemoryGetMappedBuffer: {effect: create, pointers: {devPtr: out, bufferDesc: in}, creates: {devPtr: device-memory}, external: true}
    cuExternalMemoryGetMappedMipmappedArray: {effect: create, pointers: {mipmap: out, mipmapDesc: in}, creates: {mipmap: CUmipmappedArray}, external: true}
    cuGLCtxCreate: {effect: create, pointers: {pCtx: out}, creates: {pCtx: another-context}, values: {Flags: &scheduling [1, 4], device: [0, absent]}}
    cuGLGetDevices: {effect: query, pointers: {pCudaDeviceCount: out, pCudaDevices: "out[cudaDeviceCount]"}}
    cuGLInit: {effect: set}
    cuGLMapBufferObject: &gl-map {effect: act, pointers: {dptr: out, size: out}, undone_by: [cuGLUnmapBufferObject, cuGLUnmapBufferObjectAsync], external: true, values: &gl-buffer {buffer: guess}}
    cuGLMapBufferObjectAsync: {<<: *gl-map}
    cuGLRegisterBufferObject: {effect: act, undone_by: [cuGLUnregisterBufferObject], values: *gl-buffer}
    cuGLSetBufferObjectMapFlags: {effect: set, values: {buffer: guess, Flags: [1, 2]}}
    cuGLUnmapBufferObject: {effect: act, values: *gl-buffer}
    cuGLUnmapBufferObjectAsync: {effect: act, values: *gl-buffer}
    cuGLUnregisterBufferObject: {effect: act, values: *gl-buffer}
    cuGraphAddExternalSemaphoresSignalNode: &add-node {effect: create, pointers: {<<: *node-pointers, nodeParams: in}, creates: {phGraphNode: CUgraphNode}, values: {numDependencies: [1, 2]}}
    cuGraphAddExternalSemaphoresWaitNode: {<<: *add-node}
    cuGraphExecExternalSemaphoresSignalNodeSetParams: &set-node {effect: set, pointers: {nodeParams: in}, values: &signal-node {hNode: "@signal-node"}}
    cuGraphExecExternalSemaphoresWaitNodeSetParams: {<<: *set-node, values: &wait-node {hNode: "@wait-node"}}
    cuGraphExternalSemaphoresSignalNodeGetParams: {effect: query, pointers: {params_out: out}, values: *signal-node}
    cuGraphExternalSemaphoresSignalNodeSetParams: {<<: *set-node, read_by: [cuGraphExternalSemaphoresSignalNodeGetParams], values: *signal-node}
    cuGraphExternalSemaphoresWaitNodeGetParams: {effect: query, pointers: {params_out: out}, values: *wait-node}
    cuGraphExternalSemaphoresWaitNodeSetParams: {<<: *set-node, read_by: [cuGraphExternalSemaphoresWaitNodeGetParams], values: *wait-node}
    cuGraphicsEGLRegisterImage: &register {effect: create, pointers: {pCudaResource: out}, creates: {pCudaResource: CUgraphicsResource}, values: {image: guess, flags: [1, 2]}}
    cuGraphicsGLRegisterBuffer: {<<: *register, values: {buffer: guess, Flags: [1, 2]}}
    cuGraphicsGLRegisterImage: {<<: *register, values: {image: guess, target: [0x0DE1, 0x806F], Flags: [1, 2]}}  # 2D and 3D textures
    cuGraphicsMapResources: {effect: act, pointers: {resources: "in[count]"}, undone_by: [cuGraphicsUnmapResources], values: {count: [1, 2]}}
    cuGraphicsResourceGetMappedEglFrame: {effect: query, pointers: {eglFrame: out}, external: true, values: {resource: "@egl-frame", index: 0, mipLevel: 0}}
    cuGraphicsResourceGetMappedMipmappedArray: {effect: query, pointers: {pMipmappedArray: out}, external: true, values: {resource: "@graphics-image"}}
    cuGraphicsResourceGetMappedPointer: {effect: query, pointers: {pDevPtr: out, pSize: out}, external: true}
    cuGraphicsResourceSetMapFlags: {effect: set, values: {flags: [1, 2]}}
    cuGraphicsSubResourceGetMappedArray: {effect: query, pointers: {pArray: out}, external: true, values: {resource: "@graphics-image", arrayIndex: 0, mipLevel: [0, 1]}}
    cuGraphicsUnmapResources: {effect: act, pointers: {resources: "in[count]"}, values: {count: [1, 2]}}
    cuGraphicsUnregisterResource: {effect: destroy, destroys: {resource: CUgraphicsResource}}
    cuGraphicsVDPAURegisterOutputSurface: &vdpau-register {<<: *register, values: {vdpSurface: guess, flags: [1, 2]}}
    cuGraphicsVDPAURegisterVideoSurface: {<<: *vdpau-register}
    cuImportExternalMemory: {effect: create, pointers: {extMem_out: out, memHandleDesc: in}, creates: {extMem_out: CUexternalMemory}, external: true}
    cuImportExternalSemaphore: {effect: create, pointers: {extSem_out: out, semHandleDesc: in}, creates: {extSem_out: CUexternalSemaphore}}
    cuSignalExternalSemaphoresAsync: &semaphores {effect: work, pointers: &semaphore-pointers {extSemArray: "in[numExtSems]", paramsArray: "in[numExtSems]"}, values: {numExtSems: [1, 2]}}
    cuVDPAUCtxCreate: {effect: create, pointers: {pCtx: out}, creates: {pCtx: another-context}, values: {flags: *scheduling, device: [0, absent], vdpDevice: guess}}
    cuVDPAUGetDevice: {effect: query, pointers: {pDevice: out}, values: {vdpDevice: guess}}
    cuWaitExternalSemaphoresAsync: {<<: *semaphores}
  graph:
    cuGraphAddBatchMemOpNode: {<<: *add-node}
    cuGraphAddChildGraphNode: {<<: *add-node, pointers: *node-pointers, values: {numDependencies: [1, 2], childGraph: "@empty-graph"}}
    cuGraphAddDependencies:
      effect: act
      pointers: &edges {from: "in[numDependencies]", to: "in[numDependencies]", edgeData: "in[numDependencies]"}
      undone_by: [cuGraphRemoveDependencies]
      values: {from: "@kernel-node", to: ["@memcpy-node", "@memset-node"], numDependencies: 1}
      pretend: true
    cuGraphAddEmptyNode: {<<: *add-node, pointers: *node-pointers}
    cuGraphAddEventRecordNode: {<<: *add-node, pointers: *node-pointers}
    cuGraphAddEventWaitNode: {<<: *add-node, pointers: *node-pointers}
    cuGraphAddHostNode: {<<: *add-node}
    cuGraphAddKernelNode: {<<: *add-node}
    cuGraphAddMemcpyNode: {<<: *add-node, pointers: {<<: *node-pointers, copyParams: in}}
    cuGraphAddMemsetNode: {<<: *add-node, pointers: {<<: *node-pointers, memsetParams: in}, values: {numDependencies: [1, 2], memsetParams.height: [3, 1]}}
    cuGraphAddNode:
      <<: *add-node
      also: [allocate, free, launch]
      pointers: {<<: *node-pointers, dependencyData: "in[numDependencies]", nodeParams: inout}
      size: {bytes: [nodeParams.unnamed2.alloc.bytesize]}
      size_if: {nodeParams.type: 10}  # an allocation node
      values: *aside
    cuGraphBatchMemOpNodeGetParams: {effect: query, pointers: {nodeParams_out: out}, values: &batch-node {hNode: "@batch-node"}}
    cuGraphBatchMemOpNodeSetParams: {<<: *set-node, read_by: [cuGraphBatchMemOpNodeGetParams], values: {<<: *batch-node, nodeParams.count: 1}}
    cuGraphChildGraphNodeGetGraph: {effect: query, pointers: {phGraph: out}, values: {hNode: "@child-node"}}
    cuGraphClone: {effect: create, pointers: {phGraphClone: out}, creates: {phGraphClone: CUgraph}}
    cuGraphConditionalHandleCreate: {effect: create, pointers: {pHandle_out: out}, creates: {pHandle_out: condition}, varies: [pHandle_out], values: {hGraph: "@side-graph", flags: [0, 1]}}
    cuGraphCreate: {effect: create, pointers: {phGraph: out}, creates: {phGraph: CUgraph}, values: {flags: 0}}
    cuGraphDebugDotPrint: {effect: act, pointers: {path: text}, values: {path: /dev/null, flags: [1, 4]}}
    cuGraphDestroy: {effect: destroy, destroys: {hGraph: CUgraph}}
    cuGraphDestroyNode: {effect: destroy, destroys: {hNode: CUgraphNode}}
    cuGraphEventRecordNodeGetEvent: {effect: query, pointers: {event_out: out}, values: &record-node {hNode: "@event-record-node"}}
    cuGraphEventRecordNodeSetEvent: {effect: set, read_by: [cuGraphEventRecordNodeGetEvent], values: *record-node}
    cuGraphEventWaitNodeGetEvent: {effect: query, pointers: {event_out: out}, values: &event-wait-node {hNode: "@event-wait-node"}}
    cuGraphEventWaitNodeSetEvent: {effect: set, read_by: [cuGraphEventWaitNodeGetEvent], values: *event-wait-node}
    cuGraphExecBatchMemOpNodeSetParams: {<<: *set-node, values: {hGraphExec: "@full-executable", <<: *batch-node, nodeParams.count: 1}}
    cuGraphExecChildGraphNodeSetParams: {effect: set, values: {hGraphExec: "@full-executable", hNode: "@child-node", childGraph: "@empty-graph"}}
    cuGraphExecDestroy: {effect: destroy, destroys: {hGraphExec: CUgraphExec}}
    cuGraphExecEventRecordNodeSetEvent: {effect: set, values: {<<: *record-node, hGraphExec: "@full-executable"}}
    cuGraphExecEventWaitNodeSetEvent: {effect: set, values: {<<: *event-wait-node, hGraphExec: "@full-executable"}}
    cuGraphExecGetFlags: {effect: query, pointers: {flags: out}}
    cuGraphExecGetId: {effect: query, pointers: {graphId: out}, varies: [graphId]}
    cuGraphExecHostNodeSetParams: {<<: *set-node, values: {<<: &host-node {hNode: "@host-node"}, hGraphExec: "@full-executable"}}
    cuGraphExecKernelNodeSetParams: {<<: *set-node, values: {<<: &kernel-node {hNode: "@kernel-node"}, hGraphExec: "@full-executable"}}
    cuGraphExecMemcpyNodeSetParams:  # only a copy of one row can be changed in an executable graph
      effect: set
      pointers: {copyParams: in}
      values: {hGraphExec: "@full-executable", <<: &one-row {copyParams.Height: 1, copyParams.Depth: 1, copyParams.srcMemoryType: CU_MEMORYTYPE_DEVICE}, hNode: "@memcpy-node"}
    cuGraphExecMemsetNodeSetParams: {effect: set, pointers: {memsetParams: in}, values: {<<: &memset-node {hNode: "@memset-node"}, hGraphExec: "@full-executable"}}
    cuGraphExecNodeSetParams: {<<: *set-node, values: {<<: &any-node {hNode: ["@kernel-node", "@memset-node"], nodeParams.type: [CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMSET]}, hGraphExec: "@full-executable"}}
    cuGraphExecUpdate: {effect: set, pointers: {hErrorNode_out: out, updateResult_out: out, resultInfo: out}, values: {hGraphExec: "@empty-executable", hGraph: "@empty-graph"}}
    cuGraphGetEdges: {effect: query, pointers: {from: "out[numEdges]", to: "out[numEdges]", edgeData: "out[numEdges]", numEdges: inout}}
    cuGraphGetId: {effect: query, pointers: {graphId: out}, varies: [graphId]}
    cuGraphGetNodes: {effect: query, pointers: {nodes: "out[numNodes]", numNodes: inout}}
    cuGraphGetRootNodes: {effect: query, pointers: {rootNodes: "out[numRootNodes]", numRootNodes: inout}}
    cuGraphHostNodeGetParams: &get-node {effect: query, pointers: {nodeParams: out}, values: *host-node}
    cuGraphHostNodeSetParams: {<<: *set-node, read_by: [cuGraphHostNodeGetParams], values: *host-node}
    cuGraphInstantiate:
      <<: &instantiate {effect: create, creates: {phGraphExec: CUgraphExec}, commits: true}
      pointers: {phGraphExec: out, phErrorNode: out, logBuffer: "out[bufferSize]"}
      values: {bufferSize: [128, 64]}
    cuGraphInstantiateWithFlags: {<<: *instantiate, pointers: {phGraphExec: out}, values: {flags: [0, 1]}}
    cuGraphInstantiateWithParams: {<<: *instantiate, pointers: {phGraphExec: out, instantiateParams: inout}}
    cuGraphKernelNodeCopyAttributes: {effect: set, read_by: [cuGraphKernelNodeGetAttribute], values: {dst: "@kernel-node", src: "@kernel-node"}}
    cuGraphKernelNodeGetAttribute: {effect: query, pointers: {value_out: out}, values: {<<: *kernel-node, attr: [CU_LAUNCH_ATTRIBUTE_PRIORITY, CU_LAUNCH_ATTRIBUTE_COOPERATIVE]}}
    cuGraphKernelNodeGetParams: {<<: *get-node, values: *kernel-node}
    cuGraphKernelNodeSetAttribute: {effect: set, pointers: {value: in}, read_by: [cuGraphKernelNodeGetAttribute], values: {<<: *kernel-node, attr: CU_LAUNCH_ATTRIBUTE_PRIORITY, value.priority: [-1, -2]}}
    cuGraphKernelNodeSetParams: {<<: *set-node, read_by: [cuGraphKernelNodeGetParams], values: *kernel-node}
    cuGraphMemAllocNodeGetParams: {effect: query, pointers: {params_out: out}, values: {hNode: "@alloc-node"}}
    cuGraphMemFreeNodeGetParams: {effect: query, pointers: {dptr_out: out}, values: {hNode: "@free-node"}}
    cuGraphMemcpyNodeGetParams: {<<: *get-node, values: {hNode: "@memcpy-node"}}
    cuGraphMemcpyNodeSetParams: {<<: *set-node, read_by: [cuGraphMemcpyNodeGetParams], values: {hNode: "@memcpy-node"}}
    cuGraphMemsetNodeGetParams: {<<: *get-node, values: *memset-node}
    cuGraphMemsetNodeSetParams: {<<: *set-node, read_by: [cuGraphMemsetNodeGetParams], values: *memset-node}
    cuGraphNodeFindInClone: {effect: query, pointers: {phNode: out}, values: {hClonedGraph: "@cloned-graph"}}
    cuGraphNodeGetContainingGraph: {effect: query, pointers: {phGraph: out}}
    cuGraphNodeGetDependencies: {effect: query, pointers: {dependencies: "out[numDependencies]", edgeData: "out[numDependencies]", numDependencies: inout}}
    cuGraphNodeGetDependentNodes: {effect: query, pointers: {dependentNodes: "out[numDependentNodes]", edgeData: "out[numDependentNodes]", numDependentNodes: inout}}
    cuGraphNodeGetEnabled: {effect: query, pointers: {isEnabled: out}, values: {<<: *kernel-node, hGraphExec: "@full-executable"}}
    cuGraphNodeGetLocalId: {effect: query, pointers: {nodeId: out}, varies: [nodeId]}
    cuGraphNodeGetParams: {<<: *get-node, values: {hNode: ["@kernel-node", "@memset-node"]}}
    cuGraphNodeGetToolsId: {effect: query, pointers: {toolsNodeId: out}, varies: [toolsNodeId]}
    cuGraphNodeGetType: {effect: query, pointers: {type: out}, values: {hNode: ["@CUgraphNode", "@kernel-node"]}}
    cuGraphNodeSetEnabled: {effect: set, read_by: [cuGraphNodeGetEnabled], values: {hGraphExec: "@full-executable", <<: *kernel-node, isEnabled: [0, 1]}}
    cuGraphNodeSetParams: {<<: *set-node, read_by: [cuGraphNodeGetParams], values: *any-node}
    cuGraphReleaseUserObject: {effect: act, values: {object: "@graph-user-object", count: [1, 2]}}
    cuGraphRemoveDependencies: {effect: act, pointers: *edges, undone_by: [cuGraphAddDependencies], values: {to: ["@kernel-node", "@host-node"], numDependencies: 1}, pretend: true}
    cuGraphRetainUserObject: {effect: act, undone_by: [cuGraphReleaseUserObject], values: {count: [2, 3], flags: [0, 1]}}
    cuGraphUpload: {effect: work, commits: true}
    # The legacy stream cannot be captured.
    cuStreamBeginCapture: &begin {captures: true, undo: "cuStreamEndCapture({0}, _)", effect: act, undone_by: [cuStreamEndCapture], values: {hStream: "@spare-stream"}, pretend: true}
    cuStreamBeginCaptureToCig: {<<: *begin, pointers: {streamCigCaptureParams: in}, undone_by: [cuStreamEndCaptureToCig], undo: ""}
    cuStreamBeginCaptureToGraph: {<<: *begin, pointers: &after {dependencies: "in[numDependencies]", dependencyData: "in[numDependencies]"}, values: {<<: *aside, hStream: "@spare-stream"}}
    cuStreamEndCapture: {effect: act, pointers: {phGraph: out}, creates: {phGraph: CUgraph}, values: {hStream: "@capturing-stream"}, pretend: true}
    cuStreamEndCaptureToCig: {effect: act, values: {hStream: guess}, pretend: true}
    cuStreamGetCaptureInfo: {effect: query, pointers: {captureStatus_out: out, id_out: out, graph_out: out, dependencies_out: lent, edgeData_out: lent, numDependencies_out: out}, varies: [id_out]}
    cuStreamIsCapturing: {effect: query, pointers: {captureStatus: out}}
    cuStreamUpdateCaptureDependencies: {effect: act, pointers: *after, values: {hStream: "@capturing-stream", dependencies: [0, guess], numDependencies: [0, 1], flags: [0, 1]}, scripted: true}
    cuThreadExchangeStreamCaptureMode: {effect: act, pointers: {mode: inout}, undone_by: [cuThreadExchangeStreamCaptureMode]}
    cuUserObjectCreate: {effect: create, pointers: {object_out: out, ptr: opaque}, creates: {object_out: CUuserObject}, undone_by: [cuUserObjectRelease], values: {initialRefcount: [1, 2], flags: 1}}
    cuUserObjectRelease: {effect: act, values: {count: [1, 2]}}
    cuUserObjectRetain: {effect: act, undone_by: [cuUserObjectRelease], values: {count: [1, 2]}}
  memory:
    cuArray3DGetDescriptor: {effect: query, pointers: {pArrayDescriptor: out}}
    cuArrayGetDescriptor: {effect: query, pointers: {pArrayDescriptor: out}}
    cuArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {array: "@deferred-array", device: [0, absent]}}
    cuArrayGetPlane: {effect: query, pointers: {pPlaneArray: out}, values: {hArray: "@planar-array", planeIdx: [0, 1]}}
    cuArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}, values: {array: "@sparse-array"}}
    cuIpcCloseMemHandle: {effect: destroy, destroys: {dptr: ipc-memory}, scripted: true}
    cuIpcGetEventHandle: {effect: query, pointers: {pHandle: out}, varies: [pHandle], values: {event: "@ipc-event"}}
    cuIpcGetMemHandle: {effect: query, pointers: {pHandle: out}, varies: [pHandle], external: true, values: {dptr: &bases ["@device-memory", "@large-memory"]}}
    cuIpcOpenEventHandle: {effect: create, pointers: {phEvent: out}, creates: {phEvent: CUevent}, values: {handle: guess}, scripted: true}
    cuIpcOpenMemHandle: {effect: create, pointers: {pdptr: out}, creates: {pdptr: ipc-memory}, external: true, values: {handle: guess, Flags: 1}, scripted: true}
    cuMemAddressFree: {effect: destroy, destroys: {ptr: reservation}, values: {ptr: ["@reservation", "@large-reservation"], size: *granules}}
    cuMemAddressReserve: {undo: "cuMemAddressFree({0}, {1})", effect: create, pointers: {ptr: out}, creates: {ptr: reservation}, values: {size: *granules, alignment: [0, 4194304], addr: 0, flags: 0}}
    cuMemAdvise:
      effect: set
      read_by: [cuMemRangeGetAttribute, cuMemRangeGetAttributes]
      values: {devPtr: &managed ["@managed-memory", "@large-managed-memory"], advice: [CU_MEM_ADVISE_SET_READ_MOSTLY, CU_MEM_ADVISE_SET_PREFERRED_LOCATION], device: [0, absent]}
    cuMemBatchDecompressAsync: {effect: work, pointers: {paramsArray: "in[count]", errorIndex: out}, values: {count: [2, 1], flags: 0}}
    cuMemDiscardAndPrefetchBatchAsync: &prefetch-batch
      effect: work
      pointers: {dptrs: "in[count]", sizes: "in[count]", prefetchLocs: "in[numPrefetchLocs]", prefetchLocIdxs: "in[numPrefetchLocs]"}
      values: {<<: &ranges {dptrs: *managed, count: [2, 1], flags: 0, hStream: "@CUstream"}, prefetchLocIdxs: zero, numPrefetchLocs: 1}  # as for cuMemcpyBatchAsync
    cuMemDiscardBatchAsync: {effect: work, pointers: {dptrs: "in[count]", sizes: "in[count]"}, values: *ranges}
    # Each export opens another file descriptor.
    cuMemExportToShareableHandle:
      effect: act
      pointers: {shareableHandle: "out[by handleType]"}
      varies: [shareableHandle]
      external: true
      values: {handle: "@shareable-memory", handleType: &descriptor CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, flags: 0}
    cuMemGetAccess: {effect: query, pointers: {flags: out, location: in}, values: {ptr: &mapped ["@mapped-range", "@large-mapped-range"]}}
    cuMemGetAddressRange: {effect: query, pointers: {pbase: out, psize: out}}
    cuMemGetAllocationGranularity: {effect: query, pointers: {granularity: out, prop: in}}
    cuMemGetAllocationPropertiesFromHandle: {effect: query, pointers: {prop: out}}
    cuMemGetAttribute: {effect: query}  # no header describes it
    cuMemGetDefaultMemPool: {effect: query, pointers: {pool_out: out, location: in}, values: &pool-types {type: [CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_ALLOCATION_TYPE_MANAGED]}}
    cuMemGetHandleForAddressRange:
      effect: act
      pointers: {handle: "out[by handleType]"}
      varies: [handle]
      external: true
      values: {dptr: *bases, size: [65536, *wide-granules], handleType: CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, flags: [0, 1]}
    cuMemGetMemPool: {effect: query, pointers: {pool: out, location: in}, values: *pool-types}
    cuMemImportFromShareableHandle:
      scripted: true
      effect: create
      pointers: {handle: out, osHandle: address}
      creates: {handle: CUmemGenericAllocationHandle_v1}
      external: true
      values: {osHandle: guess, shHandleType: *descriptor}
    cuMemMap:
      undo: "cuMemUnmap({0}, {1})"
      undo_with: cuMemUnmap
      effect: act
      undone_by: [cuMemUnmap]
      commits: true
      values: {ptr: ["@address-space", "@address-space+8589934592"], size: *granules, offset: 0, handle: &physical [~, "@large-physical-memory"], flags: 0}
    cuMemMapArrayAsync: {effect: work, pointers: {mapInfoList: "in[count]"}, commits: true, values: {count: 1}}
    cuMemPoolCreate: {effect: create, pointers: {pool: out, poolProps: in}, creates: {pool: CUmemoryPool}, values: {poolProps.handleTypes: [0, *descriptor], poolProps.maxSize: [0, 8589934592]}}
    cuMemPoolDestroy: {releases: true, effect: destroy, destroys: {pool: CUmemoryPool}}
    cuMemPoolExportPointer: {effect: query, pointers: {shareData_out: out}, varies: [shareData_out], external: true, values: {ptr: "@shareable-pool-memory"}}
    cuMemPoolExportToShareableHandle: {effect: act, pointers: {handle_out: "out[by handleType]"}, varies: [handle_out], values: {pool: "@shareable-pool", handleType: *descriptor, flags: 0}}
    cuMemPoolGetAccess: {effect: query, pointers: {flags: out, location: in}}
    cuMemPoolGetAttribute: {counters: {attr: [5, 6, 7, 8]}, effect: query, pointers: {value: "out[by attr]"}, varies: [value], values: {attr: &pool-settings [CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD]}}
    cuMemPoolImportFromShareableHandle: {effect: create, pointers: {pool_out: out, handle: address}, creates: {pool_out: CUmemoryPool}, values: {handle: guess, handleType: *descriptor, flags: 0}, scripted: true}
    cuMemPoolImportPointer: {effect: create, pointers: {ptr_out: out, shareData: in}, creates: {ptr_out: device-memory}, external: true, values: {pool: "@imported-pool", shareData: guess}, scripted: true}
    cuMemPoolSetAccess: {effect: set, pointers: {map: "in[count]"}, read_by: [cuMemPoolGetAccess], values: {count: 1}}
    cuMemPoolSetAttribute: {effect: set, keeps: true, lapses: {attr: [6, 8]}, pointers: {value: "in[by attr]"}, read_by: [cuMemPoolGetAttribute], values: {attr: *pool-settings}}
    cuMemPoolTrimTo: {releases: true, effect: set, lapses: true}
    cuMemPrefetchAsync: {effect: work, splits: {count: {devPtr: 1}}, values: {devPtr: *managed, dstDevice: [0, absent], flags: 0}}
    cuMemPrefetchBatchAsync: {<<: *prefetch-batch}
    cuMemRangeGetAttribute: {effect: query, pointers: {data: "out[dataSize]"}, values: {dataSize: [4, 8], attribute: [CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY], devPtr: *managed}}
    # Here and in cuPointerGetAttributes, `data` is an array of pointers to outputs, for which there is no role.
    cuMemRangeGetAttributes:
      effect: query
      pointers: {data: opaque, dataSizes: "in[numAttributes]", attributes: "in[numAttributes]"}
      values: {data: guess, dataSizes: 4, numAttributes: [1, 2], devPtr: *managed, attributes: CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION}
    cuMemRetainAllocationHandle: {undo: "cuMemRelease({0})", effect: act, pointers: {handle: out, addr: address}, undone_by: [cuMemRelease], values: {addr: *mapped}}
    cuMemSetAccess:
      effect: set
      pointers: {desc: "in[count]"}
      read_by: [cuMemGetAccess]
      values: {ptr: *mapped, size: *granules, desc.flags: [CU_MEM_ACCESS_FLAGS_PROT_READWRITE, CU_MEM_ACCESS_FLAGS_PROT_READ], count: 1}
    cuMemSetMemPool: {effect: set, pointers: {location: in}, read_by: &current-pool [cuDeviceGetMemPool, cuMemGetMemPool], values: {type: CU_MEM_ALLOCATION_TYPE_PINNED}, pretend: true}
    cuMemUnmap: {releases: true, effect: act, values: {ptr: ["@spare-mapped-range", "@large-spare-mapped-range"], size: *granules}}
    cuMipmappedArrayGetLevel: {effect: query, pointers: {pLevelArray: out}, values: {level: [1, 2]}}
    cuMipmappedArrayGetMemoryRequirements: {effect: query, pointers: {memoryRequirements: out}, values: {mipmap: "@deferred-mipmap", device: [0, absent]}}
    cuMipmappedArrayGetSparseProperties: {effect: query, pointers: {sparseProperties: out}, values: {mipmap: "@sparse-mipmap"}}
    cuMulticastAddDevice: {effect: act, values: {mcHandle: "@multicast", dev: [0, absent]}}
    cuMulticastBindAddr:
      effect: act
      undone_by: [cuMulticastUnbind]
      values: {<<: &binding {mcHandle: "@multicast", dev: [0, absent], mcOffset: [4194304, 4299161600], size: *granules}, memptr: *mapped, flags: 0}
    cuMulticastBindMem: {effect: act, undone_by: [cuMulticastUnbind], values: {<<: *binding, memHandle: *physical, memOffset: 0, flags: 0}}
    cuMulticastCreate: {effect: create, pointers: {mcHandle: out, prop: in}, creates: {mcHandle: CUmemGenericAllocationHandle_v1}}
    cuMulticastGetGranularity: {effect: query, pointers: {granularity: out, prop: in}}
    cuMulticastUnbind: {effect: act, values: *binding}
    cuPointerGetAttribute: {any_pointer: true, effect: query, pointers: {data: "out[by attribute]"}, varies: [data], values: {attribute: &of-pointer [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_SIZE]}}
    cuPointerGetAttributes: {any_pointer: true, effect: query, pointers: {attributes: "in[numAttributes]", data: opaque}, values: {numAttributes: [1, 2], attributes: CU_POINTER_ATTRIBUTE_MEMORY_TYPE CU_POINTER_ATTRIBUTE_DEVICE_POINTER, data: guess}, pretend: true}
    cuPointerSetAttribute: {effect: set, pointers: {value: "in[by attribute]"}, read_by: [cuPointerGetAttribute, cuPointerGetAttributes], values: {value: 1, attribute: CU_POINTER_ATTRIBUTE_SYNC_MEMOPS}}
  texture:
    cuSurfObjectCreate: {effect: create, pointers: {pSurfObject: out, pResDesc: in}, creates: {pSurfObject: CUsurfObject_v1}, values: {pResDesc.resType: CU_RESOURCE_TYPE_ARRAY}}
    cuSurfObjectDestroy: {effect: destroy, destroys: {surfObject: CUsurfObject_v1}}
    cuSurfObjectGetResourceDesc: {effect: query, pointers: {pResDesc: out}}
    cuSurfRefGetArray: {effect: query, pointers: {phArray: out}, scripted: true}
    cuSurfRefSetArray: {effect: set, read_by: [cuSurfRefGetArray], values: {Flags: 0}}
    # A corner has two elements fewer than the rank. Only the first, which every rank has, is followed.
    cuTensorMapEncodeIm2col:
      <<: &encode {effect: query, varies: [tensorMap]}
      pointers:
        <<: &tensor-pointers {tensorMap: out, globalAddress: address, globalDim: "in[tensorRank]", globalStrides: "in[tensorRank-1]", elementStrides: "in[tensorRank]"}
        pixelBoxLowerCorner: "in[1]"
        pixelBoxUpperCorner: "in[1]"
      values:
        <<:
          - &pixels {tensorRank: 3, channelsPerPixel: [16, 4], pixelsPerColumn: [32, 8], globalStrides: [1024, 4096]}
          - &tensor
            tensorDataType: [CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_FLOAT32]
            globalAddress: *bases
            globalDim: [16, 4]
            elementStrides: [1, 2]
            interleave: CU_TENSOR_MAP_INTERLEAVE_NONE
        pixelBoxLowerCorner: [-1, -2]
        pixelBoxUpperCorner: [-2, -1]
    cuTensorMapEncodeIm2colWide:
      <<: *encode
      pointers: *tensor-pointers
      values: {<<: [*pixels, *tensor], pixelBoxLowerCornerWidth: [-1, -2], pixelBoxUpperCornerWidth: [-2, -1], swizzle: [CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_128B]}
    cuTensorMapEncodeTiled: {<<: *encode, pointers: {<<: *tensor-pointers, boxDim: "in[tensorRank]"}, values: {<<: *tensor, tensorRank: 2, globalStrides: [1024, *wide-granules], boxDim: [16, 4]}}
    cuTensorMapReplaceAddress: {<<: *encode, pointers: {tensorMap: inout, globalAddress: address}, values: {tensorMap: guess, globalAddress: *bases}}
    # Only an array can have a view.
    cuTexObjectCreate: {effect: create, pointers: {pTexObject: out, pResDesc: in, pTexDesc: in, pResViewDesc: in}, creates: {pTexObject: CUtexObject_v1}, values: {pResViewDesc: [~, 0]}}
    cuTexObjectDestroy: {effect: destroy, destroys: {texObject: CUtexObject_v1}}
    cuTexObjectGetResourceDesc: {effect: query, pointers: {pResDesc: out}}
    cuTexObjectGetResourceViewDesc: {effect: query, pointers: {pResViewDesc: out}}
    cuTexObjectGetTextureDesc: {effect: query, pointers: {pTexDesc: out}}
    cuTexRefCreate: {effect: create, pointers: {pTexRef: out}, creates: {pTexRef: own-texref}}
    cuTexRefDestroy: {effect: destroy, destroys: {hTexRef: own-texref}}
    cuTexRefGetAddress: {effect: query, pointers: {pdptr: out}, scripted: true}
    cuTexRefGetAddressMode: {effect: query, pointers: {pam: out}, values: {dim: [1, 2]}}
    cuTexRefGetArray: {effect: query, pointers: {phArray: out}, scripted: true}
    cuTexRefGetBorderColor: {effect: query, pointers: {pBorderColor: "out[4]"}}
    cuTexRefGetFilterMode: {effect: query, pointers: {pfm: out}}
    cuTexRefGetFlags: {effect: query, pointers: {pFlags: out}}
    cuTexRefGetFormat: {effect: query, pointers: {pFormat: out, pNumChannels: out}}
    cuTexRefGetMaxAnisotropy: {effect: query, pointers: {pmaxAniso: out}}
    cuTexRefGetMipmapFilterMode: {effect: query, pointers: {pfm: out}}
    cuTexRefGetMipmapLevelBias: {effect: query, pointers: {pbias: out}}
    cuTexRefGetMipmapLevelClamp: {effect: query, pointers: {pminMipmapLevelClamp: out, pmaxMipmapLevelClamp: out}}
    cuTexRefGetMipmappedArray: {effect: query, pointers: {phMipmappedArray: out}, scripted: true}
    cuTexRefSetAddress: {effect: set, pointers: {ByteOffset: out}, read_by: [cuTexRefGetAddress], values: {dptr: *bases, bytes: [4096, 65536]}}
    cuTexRefSetAddress2D: {effect: set, pointers: {desc: in}, read_by: [cuTexRefGetAddress], values: {desc.Width: [64, 128], desc.Height: [16, 32], dptr: *bases, Pitch: [1024, 4096]}}
    cuTexRefSetAddressMode: {effect: set, read_by: [cuTexRefGetAddressMode], values: {dim: [1, 2]}}
    cuTexRefSetArray: {effect: set, read_by: [cuTexRefGetArray], values: {Flags: 1}}
    cuTexRefSetBorderColor: {effect: set, pointers: {pBorderColor: "in[4]"}, read_by: [cuTexRefGetBorderColor]}
    cuTexRefSetFilterMode: {effect: set, read_by: [cuTexRefGetFilterMode]}
    cuTexRefSetFlags: {effect: set, read_by: [cuTexRefGetFlags], values: {Flags: [1, 2]}}
    cuTexRefSetFormat: {effect: set, read_by: [cuTexRefGetFormat], values: {NumPackedComponents: [2, 4]}}
    cuTexRefSetMaxAnisotropy: {effect: set, read_by: [cuTexRefGetMaxAnisotropy], values: {maxAniso: [2, 4]}}
    cuTexRefSetMipmapFilterMode: {effect: set, read_by: [cuTexRefGetMipmapFilterMode]}
    cuTexRefSetMipmapLevelBias: {effect: set, read_by: [cuTexRefGetMipmapLevelBias]}
    cuTexRefSetMipmapLevelClamp: {effect: set, read_by: [cuTexRefGetMipmapLevelClamp], values: &clamps {minMipmapLevelClamp: [0.5, 1.0], maxMipmapLevelClamp: [1.5, 2.0]}}
    cuTexRefSetMipmappedArray: {effect: set, read_by: [cuTexRefGetMipmappedArray], values: {Flags: 1}}
  stream:
    cuLaunchHostFunc: {effect: work, pointers: {userData: opaque}, values: {syncMode: [0, 1]}}
    cuStreamAddCallback: {effect: work, pointers: {userData: opaque}, values: {flags: 0}}
    cuStreamAttachMemAsync: {effect: work, values: {dptr: *managed, length: [1048576, &managed-bytes 5368709120], flags: [1, 4]}}  # it takes only a whole allocation
    cuStreamBatchMemOp: {effect: work, pointers: {paramArray: "in[count]"}, values: {count: [1, 2], flags: 0}}
    cuStreamCopyAttributes: {effect: set, read_by: [cuStreamGetAttribute]}
    cuStreamCreate: &new-stream {effect: create, pointers: {phStream: out}, creates: {phStream: CUstream}, values: {Flags: [0, 1]}}
    cuStreamCreateWithPriority: {<<: *new-stream, values: {flags: [0, 1], priority: [-1, -2]}}
    cuStreamDestroy: {effect: destroy, destroys: {hStream: CUstream}}
    cuStreamGetAttribute: {effect: query, pointers: {value: out, value_out: out}, values: {attr: [CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW]}}
    cuStreamGetCtx: {effect: query, pointers: {pctx: out, pCtx: out, pGreenCtx: out}}
    cuStreamGetDevResource: &get-resource {effect: query, pointers: {resource: out}, values: &processors {type: CU_DEV_RESOURCE_TYPE_SM}}
    cuStreamGetDevice: {effect: query, pointers: {device: out}}
    cuStreamGetFlags: {effect: query, pointers: {flags: out}}
    cuStreamGetGreenCtx: {effect: query, pointers: {phCtx: out}}
    cuStreamGetId: {effect: query, pointers: {streamId: out}, varies: [streamId]}
    cuStreamGetPriority: {effect: query, pointers: {priority: out}}
    cuStreamQuery: {effect: poll, varies: [result]}
    cuStreamSetAttribute:
      effect: set
      pointers: {param: in, value: in}
      read_by: [cuStreamGetAttribute]
      values: {attr: CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, param.syncPolicy: &policies [CU_SYNC_POLICY_SPIN, CU_SYNC_POLICY_YIELD], value.syncPolicy: *policies}
    cuStreamWaitEvent: {effect: work, values: {Flags: 0}}  # the one flag is for captures
    # These waits are over at once: zero is past -16, and has a clear bit that the value has too.
    cuStreamWaitValue32: {effect: work, values: {addr: &zeroes ["@unwritten-memory+64", "@unwritten-memory+128"], value: [-16, 9], flags: [0, 3]}}
    cuStreamWaitValue64: {effect: work, values: {addr: *zeroes, value: [-16, 4294967305], flags: [0, 3]}}
    cuStreamWriteValue32: &write-value {effect: work, values: {flags: 0}}
    cuStreamWriteValue64: {<<: *write-value}
  event:
    cuEventCreate: &new-event {effect: create, pointers: {phEvent: out}, creates: {phEvent: CUevent}, values: {Flags: [1, 2]}}
    cuEventCreateFromEGLSync: {<<: *new-event, values: {eglSync: guess, flags: [0, 1]}}
    cuEventDestroy: {effect: destroy, destroys: {hEvent: CUevent}}
    cuEventElapsedTime: {effect: query, pointers: {pMilliseconds: out}, varies: [pMilliseconds], values: {hStart: "@start-event", hEnd: "@end-event"}}
    cuEventQuery: {effect: poll, varies: [result]}
    cuEventRecord: {effect: work}
    cuEventRecordWithFlags: {effect: work, values: {flags: 0}}  # the one flag is for captures
  context:
    cuCtxAttach: {effect: act, pointers: {pctx: out}, undone_by: [cuCtxDetach], values: {flags: 0}}
    cuCtxCreate:
      context: create
      effect: create
      pointers: {pctx: out, paramsArray: "in[numParams]", ctxCreateParams: in}
      creates: {pctx: another-context}
      undone_by: [cuCtxDetach]
      values: {<<: *dev, flags: *scheduling, numParams: [0, 1]}
    cuCtxDestroy: {context: destroy, effect: destroy, destroys: {ctx: another-context}, values: {ctx: "@another-context"}}
    cuCtxDetach: {context: destroy, effect: act, values: {ctx: "@spare-context"}, pretend: true}
    cuCtxDisablePeerAccess: {effect: act, undone_by: [cuCtxEnablePeerAccess], values: {peerContext: "@another-context"}, scripted: true}
    cuCtxEnablePeerAccess: {effect: act, undone_by: [cuCtxDisablePeerAccess], values: {peerContext: "@another-context", Flags: 0}, scripted: true}  # a second call is an error
    cuCtxFromGreenCtx: {effect: query, pointers: {pContext: out}}
    cuCtxGetApiVersion: {effect: query, pointers: {version: out}}
    cuCtxGetCacheConfig: {effect: query, pointers: {pconfig: out}}
    cuCtxGetCurrent: {effect: query, pointers: {pctx: out}}
    cuCtxGetDevResource: {<<: *get-resource}
    cuCtxGetDevice: {effect: query, pointers: {device: out}}
    cuCtxGetExecAffinity: {effect: query, pointers: {pExecAffinity: out}, values: &affinity {type: CU_EXEC_AFFINITY_TYPE_SM_COUNT}}
    cuCtxGetFlags: {effect: query, pointers: {flags: out}}
    cuCtxGetId: {effect: query, pointers: {ctxId: out}, varies: [ctxId]}
    cuCtxGetLimit: {effect: query, pointers: {pvalue: out}, values: {limit: &limits [CU_LIMIT_PRINTF_FIFO_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE]}}
    cuCtxGetSharedMemConfig: {effect: query, pointers: {pConfig: out}}
    cuCtxGetStreamPriorityRange: {effect: query, pointers: {leastPriority: out, greatestPriority: out}}
    cuCtxPopCurrent: {context: pop, effect: act, pointers: {pctx: out}, undone_by: [cuCtxPushCurrent], pretend: true}
    cuCtxPushCurrent: {context: push, undo: "cuCtxPopCurrent_v2(None)", effect: act, undone_by: [cuCtxPopCurrent]}
    cuCtxRecordEvent: {effect: act}  # this and the waits for an event concern a whole context, not one stream
    cuCtxResetPersistingL2Cache: {effect: set, lapses: true}
    cuCtxSetCacheConfig: {effect: set, read_by: [cuCtxGetCacheConfig]}
    cuCtxSetCurrent: {context: set, effect: set, read_by: [cuCtxGetCurrent]}
    cuCtxSetFlags: {effect: set, read_by: [cuCtxGetFlags], values: {flags: *scheduling}}
    cuCtxSetLimit: {effect: set, read_by: [cuCtxGetLimit], size: {bytes: [value]}, size_if: {limit: 2}, values: {limit: *limits, value: [2097152, ~]}}  # 2 is the heap
    cuCtxSetSharedMemConfig: {effect: set, read_by: [cuCtxGetSharedMemConfig]}
    cuCtxWaitEvent: {effect: act}
    cuDevicePrimaryCtxGetState: {effect: query, pointers: {flags: out, active: out}, values: *dev}
    cuDevicePrimaryCtxRelease: {context: release, effect: act, values: *dev, pretend: true}
    cuDevicePrimaryCtxReset: {context: reset, effect: act, values: *dev, pretend: true}
    cuDevicePrimaryCtxRetain: {context: retain, effect: act, pointers: {pctx: out}, undone_by: [cuDevicePrimaryCtxRelease], values: *dev}
    cuDevicePrimaryCtxSetFlags: {effect: set, read_by: [cuDevicePrimaryCtxGetState, cuCtxGetFlags], values: {<<: *dev, flags: *scheduling}, scripted: true}
    cuGreenCtxCreate: {effect: create, pointers: {phCtx: out}, creates: {phCtx: CUgreenCtx}, values: {<<: *dev, flags: 1}}
    cuGreenCtxDestroy: {effect: destroy, destroys: {hCtx: CUgreenCtx}}
    cuGreenCtxGetDevResource: {<<: *get-resource}
    cuGreenCtxGetId: {effect: query, pointers: {greenCtxId: out}, varies: [greenCtxId]}
    cuGreenCtxRecordEvent: {effect: act}
    cuGreenCtxStreamCreate: {<<: *new-stream, values: {flags: 1, priority: [-1, -2]}}
    cuGreenCtxWaitEvent: {effect: act}
  device:
    # A resource has private bytes that only the driver can fill.
    cuDevResourceGenerateDesc: {effect: create, pointers: {phDesc: out, resources: "in[nbResources]"}, creates: {phDesc: CUdevResourceDesc}, values: {resources: guess, nbResources: [1, 2]}}
    cuDevSmResourceSplit: {effect: query, pointers: {result: "out[nbGroups]", input: in, remainder: out, groupParams: "inout[nbGroups]"}, values: {input: guess, flags: 0}}
    cuDevSmResourceSplitByCount: {effect: query, pointers: {result: "out[nbGroups]", nbGroups: inout, input: in, remainder: out}, values: {input: guess, flags: [0, 1], minCount: [8, 16]}}
    cuDeviceCanAccessPeer: {effect: query, pointers: {canAccessPeer: out}, values: {dev: 0, peerDev: [0, absent]}}
    cuDeviceComputeCapability: {effect: query, pointers: {major: out, minor: out}, values: *dev}
    cuDeviceGet: {effect: query, pointers: {device: out}, values: {ordinal: [0, absent]}}
    cuDeviceGetAttribute: {effect: query, pointers: {pi: out}, values: {<<: *dev, attrib: [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_WARP_SIZE]}}
    cuDeviceGetByPCIBusId: {effect: query, pointers: {dev: out, pciBusId: text}, values: {pciBusId: "0000:01:00.0"}}
    cuDeviceGetCount: {effect: query, pointers: {count: out}}
    cuDeviceGetDefaultMemPool: {effect: query, pointers: {pool_out: out}, values: *dev}
    cuDeviceGetDevResource: {<<: *get-resource, values: {<<: [*processors, &device {device: [0, absent]}]}}
    cuDeviceGetExecAffinitySupport: {effect: query, pointers: {pi: out}, values: {<<: [*dev, *affinity]}}
    cuDeviceGetGraphMemAttribute: {counters: {attr: [0, 1, 2, 3]}, effect: query, pointers: {value: "out[by attr]"}, varies: [value], values: *device}
    cuDeviceGetHostAtomicCapabilities: {effect: query, pointers: &atomics {capabilities: "out[count]", operations: "in[count]"}, values: *dev}
    cuDeviceGetLuid: {effect: query, pointers: {luid: "out[8]", deviceNodeMask: out}, private: true, values: *dev}
    cuDeviceGetMemPool: {effect: query, pointers: {pool: out}, values: *dev}
    cuDeviceGetName: {effect: query, pointers: {name: "out[len]"}, values: {<<: *dev, len: [128, 64]}}
    cuDeviceGetNvSciSyncAttributes: {effect: act, pointers: {nvSciSyncAttrList: address}, values: {<<: *dev, nvSciSyncAttrList: guess, flags: [1, 2]}}  # a list can be filled only once
    cuDeviceGetP2PAtomicCapabilities: {effect: query, pointers: *atomics, values: &two-devices {srcDevice: [0, absent], dstDevice: [absent, 0]}}
    cuDeviceGetP2PAttribute: {effect: query, pointers: {value: out}, values: *two-devices}
    cuDeviceGetPCIBusId: {effect: query, pointers: {pciBusId: "out[len]"}, values: {<<: *dev, len: [128, 64]}}
    cuDeviceGetProperties: {effect: query, pointers: {prop: out}, values: *dev}
    cuDeviceGetTexture1DLinearMaxWidth: {effect: query, pointers: {maxWidthInElements: out}, values: {<<: *dev, numChannels: [2, 4]}}
    cuDeviceGetUuid: {effect: query, pointers: {uuid: out}, private: true, values: *dev}
    cuDeviceGraphMemTrim: {releases: true, effect: set, lapses: true, values: *device}
    cuDeviceRegisterAsyncNotification: {effect: create, pointers: {userData: opaque, callback: out}, creates: {callback: CUasyncCallbackHandle}, values: *device}
    cuDeviceSetGraphMemAttribute:
      effect: set
      lapses: true
      pointers: {value: "in[by attr]"}
      read_by: [cuDeviceGetGraphMemAttribute]
      values: {<<: *device, attr: [CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH], value: guess}  # it takes only 0, which here means null
    cuDeviceSetMemPool: {effect: set, read_by: *current-pool, values: *dev, pretend: true}
    cuDeviceUnregisterAsyncNotification: {effect: destroy, destroys: {callback: CUasyncCallbackHandle}, values: *device}
    cuDriverGetVersion: {effect: query, gives_version: true, pointers: {driverVersion: out}}
    cuInit: {effect: set, values: {Flags: 0}}
  other:
    cuCheckpointProcessCheckpoint: {<<: &on-process {effect: act, pointers: {args: in}, values: &process {pid: guess}, pretend: true}, undone_by: [cuCheckpointProcessRestore]}
    cuCheckpointProcessGetRestoreThreadId: {effect: query, pointers: {tid: out}, varies: [tid], values: *process}
    cuCheckpointProcessGetState: {effect: query, pointers: {state: out}, values: *process}
    cuCheckpointProcessLock: {<<: *on-process, undone_by: [cuCheckpointProcessUnlock]}
    cuCheckpointProcessRestore: {<<: *on-process}
    cuCheckpointProcessUnlock: {<<: *on-process}
    cuCoredumpDeregisterCompleteCallback: {effect: destroy, destroys: {callback: coredump-complete-callback}}
    cuCoredumpDeregisterStartCallback: {effect: destroy, destroys: {callback: CUcoredumpCallbackHandle}}
    # Two attributes are paths, whose length only `size` gives. By default they hold the process's number.
    cuCoredumpGetAttribute: &get-coredump
      effect: query
      pointers: {value: "out[size]", size: inout}
      varies: [value, size]
      values: &coredump {attrib: [CU_COREDUMP_TRIGGER_HOST, CU_COREDUMP_GENERATION_FLAGS], size: [1, 4]}
    cuCoredumpGetAttributeGlobal: {<<: *get-coredump}
    cuCoredumpRegisterCompleteCallback: {effect: create, pointers: {userData: opaque, callbackOut: out}, creates: {callbackOut: coredump-complete-callback}}
    cuCoredumpRegisterStartCallback: {effect: create, pointers: {userData: opaque, callbackOut: out}, creates: {callbackOut: CUcoredumpCallbackHandle}}
    cuCoredumpSetAttribute: &set-coredump {effect: set, pointers: {value: "in[size]", size: inout}, read_by: [cuCoredumpGetAttribute], values: {<<: *coredump, value: 1}}
    cuCoredumpSetAttributeGlobal: {<<: *set-coredump, read_by: [cuCoredumpGetAttributeGlobal]}
    cuDriverGetGpuCodeIsaVersion: {effect: query}  # no header describes it
    cuFlushGPUDirectRDMAWrites: {effect: act, values: {target: CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX}}
    cuGetErrorName: &error-text {effect: query, pointers: {pStr: string}, values: {error: [CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_OUT_OF_MEMORY]}}
    cuGetErrorString: {<<: *error-text}
    cuGetExportTable: {effect: query, pointers: {ppExportTable: lent, pExportTableId: in}, values: {pExportTableId: guess}}
    cuLogsCurrent: {effect: query, pointers: {iterator_out: out}, varies: [iterator_out], values: {flags: 0}}
    cuLogsDumpToFile: {effect: act, pointers: {iterator: inout, pathToFile: text}, varies: [iterator], values: {iterator: [0, guess], pathToFile: /dev/null, flags: 0}}
    cuLogsDumpToMemory: {effect: query, pointers: {iterator: inout, buffer: "out[size]", size: inout}, varies: [iterator, buffer, size], values: {iterator: [0, guess], flags: 0}}
    cuLogsRegisterCallback: {effect: create, pointers: {userData: opaque, callback_out: out}, creates: {callback_out: CUlogsCallbackHandle}}
    cuLogsUnregisterCallback: {effect: destroy, destroys: {callback: CUlogsCallbackHandle}}
    cuProfilerInitialize: {effect: set, pointers: {configFile: text, outputFile: text}, values: {configFile: guess, outputFile: /dev/null}}
    cuProfilerStart: {effect: set, undone_by: [cuProfilerStop]}
    cuProfilerStop: {effect: set, undone_by: [cuProfilerStart]}

owners: [CUmodule, CUlibrary, CUkernel, CUgraph, CUgraphNode, CUmipmappedArray, CUlinkState]
of_a_context: [CUdeviceptr_v2, CUstream, CUevent, CUmodule, CUfunction, CUarray, CUmipmappedArray]

allocators:
  plain: {take: "cuMemAlloc_v2({name}, {size})", free: &plain-free "cuMemFree_v2({name})"}
  pitched: {take: "cuMemAllocPitch_v2({name}, _, {row}, {rows}, 4)", free: *plain-free}
  async: {take: "cuMemAllocAsync({name}, {size}, {stream})", free: &ordered-free "cuMemFreeAsync({name}, {stream}); cuCtxSynchronize()"}
  per-thread: {take: "cuMemAllocAsync_ptsz({name}, {size}, 0)", free: "cuMemFreeAsync_ptsz({name}, 0); cuCtxSynchronize()"}
  pool:
    take: "cuMemPoolCreate({name}_pool, {{allocType: CU_MEM_ALLOCATION_TYPE_PINNED, location.type: CU_MEM_LOCATION_TYPE_DEVICE, location.id: {device}}}); cuMemAllocFromPoolAsync({name}, {size}, {name}_pool, {stream})"
    free: *ordered-free
  pool-per-thread:
    take: "cuMemPoolCreate({name}_pool, {{allocType: CU_MEM_ALLOCATION_TYPE_PINNED, location.type: CU_MEM_LOCATION_TYPE_DEVICE, location.id: {device}}}); cuMemAllocFromPoolAsync_ptsz({name}, {size}, {name}_pool, 0)"
    free: "cuMemFreeAsync_ptsz({name}, 0); cuCtxSynchronize()"
  virtual:
    take: "cuMemCreate({name}, {size}, {{type: CU_MEM_ALLOCATION_TYPE_PINNED, location.type: CU_MEM_LOCATION_TYPE_DEVICE, location.id: {device}}}, 0)"
    free: "cuMemRelease({name})"
    has_address: false
  array-2d: {take: "cuArrayCreate_v2({name}, {{{shape}}})", free: "cuArrayDestroy({name})", has_address: false}
  array: {take: "cuArray3DCreate_v2({name}, {{{shape}, Depth: {depth}, Flags: {flags}}})", free: "cuArrayDestroy({name})", has_address: false}
  mipmap: {take: "cuMipmappedArrayCreate({name}, {{{shape}, Depth: {depth}}}, {levels})", free: "cuMipmappedArrayDestroy({name})", has_address: false}
  graph-node:
    take: >-
      cuGraphCreate({name}_graph, 0);
      cuGraphAddMemAllocNode(_, {name}_graph, None, 0, {{poolProps.allocType: CU_MEM_ALLOCATION_TYPE_PINNED, poolProps.location.type: CU_MEM_LOCATION_TYPE_DEVICE, poolProps.location.id: {device}, bytesize: {size}, dptr: keep({name})}});
      cuGraphInstantiateWithFlags({name}_run, {name}_graph, 0); cuGraphLaunch({name}_run, 0); cuCtxSynchronize(); cuGraphExecDestroy({name}_run); cuGraphDestroy({name}_graph)
    free: &trimmed "cuMemFree_v2({name}); cuDeviceGraphMemTrim({device})"
    in_graph: true
  added-node:
    take: >-
      cuGraphCreate({name}_graph, 0);
      cuGraphAddNode(_, {name}_graph, None, 0, {{type: CU_GRAPH_NODE_TYPE_MEM_ALLOC, alloc.poolProps.allocType: CU_MEM_ALLOCATION_TYPE_PINNED, alloc.poolProps.location.type: CU_MEM_LOCATION_TYPE_DEVICE, alloc.poolProps.location.id: {device}, alloc.bytesize: {size}, alloc.dptr: keep({name})}});
      cuGraphInstantiateWithFlags({name}_run, {name}_graph, 0); cuGraphLaunch({name}_run, 0); cuCtxSynchronize(); cuGraphExecDestroy({name}_run); cuGraphDestroy({name}_graph)
    free: *trimmed
    in_graph: true
  added-node-v2:
    take: >-
      cuGraphCreate({name}_graph, 0);
      cuGraphAddNode_v2(_, {name}_graph, None, None, 0, {{type: CU_GRAPH_NODE_TYPE_MEM_ALLOC, alloc.poolProps.allocType: CU_MEM_ALLOCATION_TYPE_PINNED, alloc.poolProps.location.type: CU_MEM_LOCATION_TYPE_DEVICE, alloc.poolProps.location.id: {device}, alloc.bytesize: {size}, alloc.dptr: keep({name})}});
      cuGraphInstantiateWithFlags({name}_run, {name}_graph, 0); cuGraphLaunch({name}_run, 0); cuCtxSynchronize(); cuGraphExecDestroy({name}_run); cuGraphDestroy({name}_graph)
    free: *trimmed
    in_graph: true
  captured:
    take: >-
      cuStreamCreate({name}_stream, 1); cuStreamBeginCapture_v2({name}_stream, 0); cuMemAllocAsync({name}, {size}, {name}_stream);
      cuStreamEndCapture({name}_stream, {name}_graph); cuStreamDestroy_v2({name}_stream);
      cuGraphInstantiateWithFlags({name}_run, {name}_graph, 0); cuGraphLaunch({name}_run, 0); cuCtxSynchronize(); cuGraphExecDestroy({name}_run); cuGraphDestroy({name}_graph)
    free: *trimmed
    in_graph: true

changes:
  policy: [priority]
  may_grow: [sharedMemBytes, alignment]
  kernels: [CUfunction, CUkernel]

value_sizes:
  CUgraphMem_attribute: {default: 8}
  CUmemAllocationHandleType: {default: 8, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR: 4, CU_MEM_HANDLE_TYPE_FABRIC: 64}
  CUmemPool_attribute:
    default: 4
    CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: 8
    CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: 8
    CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: 8
    CU_MEMPOOL_ATTR_USED_MEM_CURRENT: 8
    CU_MEMPOOL_ATTR_USED_MEM_HIGH: 8
    CU_MEMPOOL_ATTR_MAX_POOL_SIZE: 8
  CUmemRangeHandleType: {default: 4}
  CUpointer_attribute:
    default: 4
    CU_POINTER_ATTRIBUTE_CONTEXT: 8
    CU_POINTER_ATTRIBUTE_DEVICE_POINTER: 8
    CU_POINTER_ATTRIBUTE_HOST_POINTER: 8
    CU_POINTER_ATTRIBUTE_P2P_TOKENS: 12  # without the padding
    CU_POINTER_ATTRIBUTE_BUFFER_ID: 8
    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: 8
    CU_POINTER_ATTRIBUTE_RANGE_SIZE: 8
    CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: 8
    CU_POINTER_ATTRIBUTE_MAPPING_SIZE: 8
    CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: 8
    CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: 8

structs:
  # No extent of an array can pass 32 bits, but a wide one's bytes do.
  CUDA_ARRAY3D_DESCRIPTOR_v1: &array3d
    values: {<<: &texel {Format: [CU_AD_FORMAT_FLOAT, CU_AD_FORMAT_UNSIGNED_INT32], NumChannels: [1, 4]}, Width: [256, 2048], Height: [64, 512], Depth: [0, 260], Flags: [2, 0]}
  CUDA_ARRAY3D_DESCRIPTOR_v2: {<<: *array3d}
  CUDA_ARRAY_DESCRIPTOR_v1: &array2d {values: {<<: *texel, Width: [256, 32768], Height: [64, 8200]}}
  CUDA_ARRAY_DESCRIPTOR_v2: {<<: *array2d}
  CUDA_BATCH_MEM_OP_NODE_PARAMS_v1: &batch {pointers: {paramArray: "in[count]"}, values: {count: [1, 2], flags: 0}}
  CUDA_BATCH_MEM_OP_NODE_PARAMS_v2: {<<: *batch}
  CUDA_CHILD_GRAPH_NODE_PARAMS: {values: {graph: "@empty-graph", ownership: CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE}}
  CUDA_CONDITIONAL_NODE_PARAMS: {pointers: {phGraph_out: opaque}, values: {handle: "@condition", size: 1, phGraph_out: 0}}  # the driver sets the pointer itself
  CUDA_EXTERNAL_MEMORY_BUFFER_DESC_v1: {values: {offset: &external-offset [65536, 4299161600], size: *granules, flags: 0}}
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC_v1:
    unions: {handle: {tag: type, members: {CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD: fd, CU_EXTERNAL_MEMORY_HANDLE_TYPE_DMABUF_FD: fd, CU_EXTERNAL_MEMORY_HANDLE_TYPE_NVSCIBUF: nvSciBufObject}}}
    values: {type: CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, handle.fd: guess, size: *granules, flags: [0, 1]}
  CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC_v1: {values: {offset: *external-offset, numLevels: [3, 2]}}
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_v1:
    unions:
      handle:
        tag: type
        members: {CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD: fd, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD: fd, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_NVSCISYNC: nvSciSyncObj}
    values: {type: [CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD], handle.fd: guess, flags: 0}
  CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_v1: {values: {flags: 0}}
  CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_v1: {values: {flags: 0}}
  CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v1: &semaphore-node {pointers: *semaphore-pointers, values: {numExtSems: 2}}  # an executable graph cannot change the number
  CUDA_EXT_SEM_SIGNAL_NODE_PARAMS_v2: {<<: *semaphore-node}
  CUDA_EXT_SEM_WAIT_NODE_PARAMS_v1: {<<: *semaphore-node}
  CUDA_EXT_SEM_WAIT_NODE_PARAMS_v2: {<<: *semaphore-node}
  CUDA_GRAPH_INSTANTIATE_PARAMS: {values: {flags: [1, 2], hErrNode_out: 0, result_out: 0}}
  CUDA_HOST_NODE_PARAMS_v1: {pointers: {userData: opaque}}
  CUDA_HOST_NODE_PARAMS_v2: {pointers: {userData: opaque}, values: {syncMode: [0, 1]}}
  CUDA_KERNEL_NODE_PARAMS_v1: {pointers: &kernel-pointers {kernelParams: "arguments[func]", extra: extra}, values: {<<: [*shared, *either-way]}}
  CUDA_KERNEL_NODE_PARAMS_v2: &kernel {pointers: *kernel-pointers, values: {<<: [*shared, *either-way], kern: 0}}
  CUDA_KERNEL_NODE_PARAMS_v3: {<<: *kernel}
  CUDA_LAUNCH_PARAMS_v1: {pointers: {kernelParams: "arguments[function]"}, values: {<<: *shared, hStream: "@CUstream"}}
  # A copy's pitch must be under 2 GiB, so a wide copy passes 4 GiB only as a whole.
  CUDA_MEMCPY2D_v1: &copy2d
    pointers: &host-sides {srcHost: address, dstHost: address}
    values:
      <<: &sides
        srcMemoryType: [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_UNIFIED]
        dstMemoryType: CU_MEMORYTYPE_DEVICE
        srcDevice: *bases
        dstDevice: *far
        srcHost: 0
        dstHost: 0
        srcArray: 0
        dstArray: 0
        srcXInBytes: [16, 32]
        dstXInBytes: [48, 64]
        srcY: [1, 2]
        dstY: [2, 3]
      srcPitch: [1024, 1073741824]
      dstPitch: [2048, 1073742336]
      WidthInBytes: [96, 1006632960]
      Height: [3, 5]
  CUDA_MEMCPY2D_v2: {<<: *copy2d}
  CUDA_MEMCPY3D_v1: &copy3d
    pointers: *host-sides
    values: &box
      <<: *sides
      srcZ: [3, 1]
      dstZ: [4, 2]
      srcLOD: 0
      dstLOD: 0
      srcPitch: [1024, 134217728]
      dstPitch: [2048, 134218240]
      srcHeight: [8, 9]
      dstHeight: [16, 10]
      WidthInBytes: [96, 125829120]
      Height: [3, 7]
      Depth: [2, 5]
  CUDA_MEMCPY3D_v2: {<<: *copy3d}
  CUDA_MEMCPY3D_BATCH_OP_v1:
    values:
      <<: &ordered {srcAccessOrder: [CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, CU_MEMCPY_SRC_ACCESS_ORDER_ANY], flags: [0, 1]}
      dst.op.ptr.ptr: *far
      extent.width: [96, ~]
      extent.height: [3, 1]
      extent.depth: [2, 1]
  CUDA_MEMCPY3D_PEER_v1: {pointers: *host-sides, values: {<<: *box, srcContext: *either-context, dstContext: "@CUcontext"}}
  CUDA_MEMCPY_NODE_PARAMS: {values: {flags: 0}}
  CUDA_MEMSET_NODE_PARAMS_v1: &memset {values: {pitch: [1024, 8594128896], elementSize: [4, 2], width: *row, height: 1}}
  CUDA_MEMSET_NODE_PARAMS_v2: {<<: *memset}
  CUDA_MEM_ALLOC_NODE_PARAMS_v1: &allocation {pointers: {accessDescs: "in[accessDescCount]"}, values: {<<: *mebibyte, accessDescCount: 1, dptr: 0}}
  CUDA_MEM_ALLOC_NODE_PARAMS_v2: {<<: *allocation}
  CUDA_MEM_FREE_NODE_PARAMS: {values: {dptr: "@graph-memory"}}
  CUDA_RESOURCE_DESC_v1:
    unions: {res: {tag: resType, members: {CU_RESOURCE_TYPE_ARRAY: array, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: mipmap, CU_RESOURCE_TYPE_LINEAR: linear, CU_RESOURCE_TYPE_PITCH2D: pitch2D}}}
    values:
      resType: [CU_RESOURCE_TYPE_ARRAY, CU_RESOURCE_TYPE_LINEAR]
      res.linear.devPtr: *bases
      res.linear.format: CU_AD_FORMAT_FLOAT
      res.linear.numChannels: 4
      res.linear.sizeInBytes: 65536
      flags: 0
  CUDA_RESOURCE_VIEW_DESC_v1:  # all of a CUarray
    values: {format: CU_RES_VIEW_FORMAT_FLOAT_1X32, width: 256, height: 64, depth: 0, firstMipmapLevel: 0, lastMipmapLevel: 0, firstLayer: 0, lastLayer: 0}
  CUDA_TEXTURE_DESC_v1:
    values: {<<: *clamps, addressMode: [CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_CLAMP], filterMode: [CU_TR_FILTER_MODE_LINEAR, CU_TR_FILTER_MODE_POINT], flags: [2, 0], maxAnisotropy: [2, 1]}
  CU_DEV_SM_RESOURCE_GROUP_PARAMS: {values: {smCount: [8, 16], coscheduledSmCount: [2, 4], preferredCoscheduledSmCount: 0, flags: 0}}
  CUaccessPolicyWindow_v1: {pointers: {base_ptr: address}, values: {base_ptr: *bases, num_bytes: [4096, 65536], hitRatio: [0.5, 1.0]}}
  CUarrayMapInfo_v1:
    unions:
      resource: {tag: resourceType, members: {CU_RESOURCE_TYPE_ARRAY: array, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: mipmap}}
      subresource: {tag: subresourceType, members: {CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL: sparseLevel, CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_MIPTAIL: miptail}}
      memHandle: {tag: memHandleType, members: {CU_MEM_HANDLE_TYPE_GENERIC: memHandle}}
    values:  # an array with deferred mapping is mapped whole, whatever the subresource says
      resource.array: "@deferred-array"
      resource.mipmap: "@deferred-mipmap"
      memOperationType: CU_MEM_OPERATION_TYPE_MAP
      memHandleType: CU_MEM_HANDLE_TYPE_GENERIC
      memHandle.memHandle: "@tile-pool"
      offset: [0, 65536]
      deviceBitMask: 1
      flags: 0
  CUcheckpointRestoreArgs: {pointers: {gpuPairs: "in[gpuPairsCount]"}, values: {gpuPairs: 0, gpuPairsCount: 0}}
  CUctxCigParam: {pointers: {sharedData: address}}
  CUctxCreateParams: {pointers: {execAffinityParams: "in[numExecAffinityParams]", cigParams: in}, values: {execAffinityParams: [0, ~], numExecAffinityParams: [0, 1], cigParams: 0}}
  CUdevResource_st: &resource
    pointers: {nextResource: opaque}
    unions: {unnamed2: {tag: type, members: {CU_DEV_RESOURCE_TYPE_SM: sm, CU_DEV_RESOURCE_TYPE_WORKQUEUE_CONFIG: wqConfig, CU_DEV_RESOURCE_TYPE_WORKQUEUE: wq}}}
    values: {<<: *processors, unnamed2.sm.smCount: [32, 64], unnamed2.sm.flags: 0, nextResource: 0}
  CUdevResource_v1: {<<: *resource}
  CUeglFrame_v1:
    unions: {frame: {tag: frameType, members: {CU_EGL_FRAME_TYPE_ARRAY: pArray, CU_EGL_FRAME_TYPE_PITCH: pPitch}}}
    values: {width: 256, height: 64, depth: 0, pitch: 0, planeCount: 1, numChannels: 1, frameType: CU_EGL_FRAME_TYPE_ARRAY, eglColorFormat: CU_EGL_COLOR_FORMAT_R, cuFormat: CU_AD_FORMAT_FLOAT}
  CUexecAffinityParam_v1:
    unions: {param: {tag: type, members: {CU_EXEC_AFFINITY_TYPE_SM_COUNT: smCount}}}
    values: *affinity
  CUgraphEdgeData: {values: {from_port: 0, to_port: 0, type: 0}}  # anything else needs two kernels
  CUgraphNodeParams:
    unions:
      unnamed2:
        tag: type
        members:
          CU_GRAPH_NODE_TYPE_KERNEL: kernel
          CU_GRAPH_NODE_TYPE_MEMCPY: memcpy
          CU_GRAPH_NODE_TYPE_MEMSET: memset
          CU_GRAPH_NODE_TYPE_HOST: host
          CU_GRAPH_NODE_TYPE_GRAPH: graph
          CU_GRAPH_NODE_TYPE_WAIT_EVENT: eventWait
          CU_GRAPH_NODE_TYPE_EVENT_RECORD: eventRecord
          CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL: extSemSignal
          CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: extSemWait
          CU_GRAPH_NODE_TYPE_MEM_ALLOC: alloc
          CU_GRAPH_NODE_TYPE_MEM_FREE: free
          CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: memOp
          CU_GRAPH_NODE_TYPE_CONDITIONAL: conditional
    values: {type: [CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEM_ALLOC]}
  CUlaunchAttribute:
    unions:
      value:
        tag: id
        members:
          CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: accessPolicyWindow
          CU_LAUNCH_ATTRIBUTE_COOPERATIVE: cooperative
          CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY: syncPolicy
          CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: clusterDim
          CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: clusterSchedulingPolicyPreference
          CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: programmaticStreamSerializationAllowed
          CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT: programmaticEvent
          CU_LAUNCH_ATTRIBUTE_PRIORITY: priority
          CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP: memSyncDomainMap
          CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: memSyncDomain
          CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION: preferredClusterDim
          CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT: launchCompletionEvent
          CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE: deviceUpdatableKernelNode
          CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: sharedMemCarveout
          CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING: nvlinkUtilCentricScheduling
          CU_LAUNCH_ATTRIBUTE_PORTABLE_CLUSTER_SIZE_MODE: portableClusterSizeMode
          CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE: sharedMemoryMode
    values: {id: [CU_LAUNCH_ATTRIBUTE_PRIORITY, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION], pad: 0, value.priority: -1, value.clusterDim.x: 1, value.clusterDim.y: 1, value.clusterDim.z: 1}
  CUlaunchConfig: {pointers: {attrs: "in[numAttrs]"}, values: {<<: *shared, numAttrs: [1, 9]}}
  CUmemAccessDesc_v1: {values: {flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE}}
  CUmemAllocationProp_v1:
    pointers: {win32HandleMetaData: opaque}
    values: {type: CU_MEM_ALLOCATION_TYPE_PINNED, requestedHandleTypes: [0, *descriptor], win32HandleMetaData: 0, allocFlags.compressionType: 0, allocFlags.gpuDirectRDMACapable: 0, allocFlags.usage: 0}
  CUmemDecompressParams:
    pointers: {dstActBytes: address, src: address, dst: address}
    values:
      srcNumBytes: [256, 512]
      dstNumBytes: [1024, 4096]
      dstActBytes: "@device-memory+262144"
      src: *bases
      dst: *far
      algo: [CU_MEM_DECOMPRESS_ALGORITHM_DEFLATE, CU_MEM_DECOMPRESS_ALGORITHM_SNAPPY]
      padding: 0
  CUmemLocation_v1:
    unions: {unnamed1: {tag: type, members: {CU_MEM_LOCATION_TYPE_DEVICE: id, CU_MEM_LOCATION_TYPE_HOST_NUMA: id}}}
    values: {type: CU_MEM_LOCATION_TYPE_DEVICE, unnamed1.id: 0}
  CUmemPoolProps_v1: {pointers: {win32SecurityAttributes: opaque}, values: {allocType: CU_MEM_ALLOCATION_TYPE_PINNED, handleTypes: 0, win32SecurityAttributes: 0, maxSize: 0, usage: 0}}
  CUmemcpy3DOperand_v1:
    unions: {op: {tag: type, members: {CU_MEMCPY_OPERAND_TYPE_POINTER: ptr, CU_MEMCPY_OPERAND_TYPE_ARRAY: array}}}
    values: {type: CU_MEMCPY_OPERAND_TYPE_POINTER, op.ptr.rowLength: [256, 0], op.ptr.layerHeight: [4, 0]}
  CUmemcpyAttributes_v1: {values: *ordered}
  CUmulticastObjectProp_v1: {values: {numDevices: [1, 2], size: *granules, handleTypes: [0, 1], flags: 0}}
  CUstreamBatchMemOpParams_v1:  # a union that starts with its own tag
    values:
      writeValue.operation: [CU_STREAM_MEM_OP_WRITE_VALUE_32, CU_STREAM_MEM_OP_WRITE_VALUE_64]
      writeValue.address: *far
      writeValue.unnamed2.value64: [7, 4294967305]
      writeValue.flags: 0
      writeValue.alias: 0
  CUstreamCigCaptureParams: {pointers: {streamCigParams: in}}
  CUstreamCigParam: {pointers: {streamSharedData: address}, values: {streamSharedDataType: STREAM_CIG_DATA_TYPE_D3D12_COMMAND_LIST, streamSharedData: guess}}

# Where `gives` names an input, the object is that argument in the state that the call leaves it in.
kinds:
  CUcontext: {make: [cuDevicePrimaryCtxRetain], values: {dev: 0}}
  another-context: &context {make: [cuCtxCreate_v2], values: {flags: 0, dev: 0}, unmake: cuCtxDestroy_v2}
  spare-context: {<<: *context}
  CUdevResourceDesc: {make: [cuDevResourceGenerateDesc]}
  CUgreenCtx: {make: [cuGreenCtxCreate], unmake: cuGreenCtxDestroy}

  device-memory: &device-memory {make: [cuMemAlloc_v2], values: {bytesize: 1048576}, unmake: cuMemFree_v2, bytes: 1048576}
  unwritten-memory: {<<: *device-memory}
  large-memory: {smaller: device-memory, make: [cuMemAlloc_v2], values: {bytesize: &large 18253611008}, unmake: cuMemFree_v2, bytes: *large}
  host-memory: {make: [cuMemAllocHost_v2], values: {bytesize: 1048576}, unmake: cuMemFreeHost, bytes: 1048576}
  managed-memory: {make: [cuMemAllocManaged], values: {bytesize: 1048576, flags: 1}, unmake: cuMemFree_v2, copies: 2, bytes: 1048576}
  large-managed-memory: {smaller: managed-memory, make: [cuMemAllocManaged], values: {bytesize: *managed-bytes, flags: 1}, unmake: cuMemFree_v2, bytes: *managed-bytes}
  ipc-memory: {make: [cuIpcOpenMemHandle_v2, cuIpcOpenMemHandle], unmake: cuIpcCloseMemHandle}

  CUmemoryPool: {make: [cuMemPoolCreate], unmake: cuMemPoolDestroy}
  shareable-pool: {make: [cuMemPoolCreate], values: {poolProps.handleTypes: *descriptor}, unmake: cuMemPoolDestroy}
  imported-pool: {make: [cuMemPoolImportFromShareableHandle], unmake: cuMemPoolDestroy}
  pool-memory: {make: [cuMemAllocAsync], values: {bytesize: 1048576}, unmake: cuMemFreeAsync, bytes: 1048576}
  shareable-pool-memory: {make: [cuMemAllocFromPoolAsync], values: {bytesize: 1048576, pool: "@shareable-pool"}, unmake: cuMemFreeAsync, bytes: 1048576}

  CUmemGenericAllocationHandle_v1: &created {make: [cuMemCreate], unmake: cuMemRelease}
  large-physical-memory: {<<: *created, values: {size: *wide-granules}}
  shareable-memory: {<<: *created, values: {prop.requestedHandleTypes: *descriptor}}
  tile-pool: {<<: *created, values: {prop.allocFlags.usage: 1}}
  multicast: {make: [cuMulticastCreate], values: {prop.size: *large}, unmake: cuMemRelease}
  reservation: {make: [cuMemAddressReserve], unmake: cuMemAddressFree, bytes: 2097152}
  large-reservation: {make: [cuMemAddressReserve], values: {size: *wide-granules}, bytes: *wide-granules}
  # Every mapping has a place of its own in this one reservation.
  address-space: {make: [cuMemAddressReserve], values: {size: 34359738368}, bytes: 34359738368}
  mapped-range: &mapping {make: [cuMemMap], gives: ptr, values: {ptr: "@address-space+4194304"}, bytes: 2097152}
  spare-mapped-range: {<<: *mapping, values: {ptr: "@address-space+8388608"}}
  large-mapped-range: {<<: *mapping, values: {<<: &large-mapping {size: *wide-granules, handle: "@large-physical-memory"}, ptr: "@address-space+17179869184"}, bytes: *wide-granules}
  large-spare-mapped-range: {<<: *mapping, values: {<<: *large-mapping, ptr: "@address-space+25769803776"}, bytes: *wide-granules}

  CUarray: &array {make: [cuArray3DCreate_v2], unmake: cuArrayDestroy, copies: 2}
  row-array: {<<: *array, values: {pAllocateArray.Width: 1024, pAllocateArray.Height: 0}}
  planar-array: {<<: *array, values: {pAllocateArray.Format: CU_AD_FORMAT_NV12, pAllocateArray.Flags: 0}}
  sparse-array: {<<: *array, values: {pAllocateArray.Flags: 0x40}}
  deferred-array: {<<: *array, values: {pAllocateArray.Flags: 0x80}}
  CUmipmappedArray: &mipmap {make: [cuMipmappedArrayCreate], unmake: cuMipmappedArrayDestroy}
  sparse-mipmap: {<<: *mipmap, values: {pMipmappedArrayDesc.Flags: 0x40}}
  deferred-mipmap: {<<: *mipmap, values: {pMipmappedArrayDesc.Flags: 0x80}}
  CUtexObject_v1: {make: [cuTexObjectCreate], unmake: cuTexObjectDestroy}
  CUsurfObject_v1: {make: [cuSurfObjectCreate], unmake: cuSurfObjectDestroy}

  CUstream: {make: [cuStreamCreate], unmake: cuStreamDestroy_v2, copies: 2}
  spare-stream: &non-blocking {make: [cuStreamCreate], values: {Flags: 1}, unmake: cuStreamDestroy_v2}
  stream-to-capture: {<<: *non-blocking}
  capturing-stream: {make: [cuStreamBeginCapture_v2], gives: hStream, values: {hStream: "@stream-to-capture", mode: CU_STREAM_CAPTURE_MODE_RELAXED}}
  CUevent: &event {make: [cuEventCreate], values: {Flags: 0}, unmake: cuEventDestroy_v2, copies: 2}
  spare-event: {<<: *event}
  ipc-event: {<<: *event, values: {Flags: 6}}
  start-event: {make: [cuEventRecord], gives: hEvent}
  end-event: {make: [cuEventRecord], gives: hEvent, values: {hEvent: "@spare-event"}}

  CUmodule: {make: [cuModuleLoadData], unmake: cuModuleUnload}
  CUlibrary: {make: [cuLibraryLoadData], values: {numJitOptions: 0, numLibraryOptions: 0}, unmake: cuLibraryUnload}
  CUlinkState: {make: [cuLinkCreate_v2, cuLinkCreate], gives: stateOut, unmake: cuLinkDestroy}
  CUfunction: {make: [cuModuleGetFunction]}
  shaped-function: {make: [cuFuncSetBlockShape], gives: hfunc}
  CUkernel: {make: [cuLibraryGetKernel]}
  CUtexref: {make: [cuModuleGetTexRef]}
  CUsurfref: {make: [cuModuleGetSurfRef]}
  own-texref: {make: [cuTexRefCreate], unmake: cuTexRefDestroy}

  # Memory nodes, unused conditions and captures keep a graph from being cloned, edited or instantiated, so they go to
  # `side-graph`. A free node there needs no edge from its allocation, which is in `owning-graph`.
  CUgraph: &graph {make: [cuGraphCreate], unmake: cuGraphDestroy}
  side-graph: {<<: *graph}
  owning-graph: {<<: *graph}
  empty-graph: {<<: *graph}
  cloned-graph: {make: [cuGraphClone], unmake: cuGraphDestroy}
  CUgraphExec: &executable {make: [cuGraphInstantiateWithFlags, cuGraphInstantiate_v2], unmake: cuGraphExecDestroy}
  registered-memory: {make: [cuMemHostRegister_v2], gives: p, values: {p: zero+65536}}
  full-executable: {<<: *executable, after: [kernel-node, memcpy-node, memset-node, host-node, child-node, event-record-node, event-wait-node, batch-node]}
  empty-executable: {<<: *executable, values: {hGraph: "@empty-graph"}}
  CUgraphNode: {make: [cuGraphAddEmptyNode], values: &root {dependencies: 0, numDependencies: 0}, copies: 2}
  side-node: {make: [cuGraphAddEmptyNode], values: {<<: *root, hGraph: "@side-graph"}, copies: 2}
  kernel-node: {make: [cuGraphAddKernelNode_v2, cuGraphAddKernelNode], copies: 2}
  memcpy-node: {make: [cuGraphAddMemcpyNode], values: *one-row}
  memset-node: {make: [cuGraphAddMemsetNode], values: {memsetParams.height: 1}}
  host-node: {make: [cuGraphAddHostNode]}
  child-node: {make: [cuGraphAddChildGraphNode]}
  event-record-node: {make: [cuGraphAddEventRecordNode]}
  event-wait-node: {make: [cuGraphAddEventWaitNode]}
  signal-node: {make: [cuGraphAddExternalSemaphoresSignalNode]}
  wait-node: {make: [cuGraphAddExternalSemaphoresWaitNode]}
  batch-node: {make: [cuGraphAddBatchMemOpNode]}
  alloc-node: {make: [cuGraphAddMemAllocNode], values: &owned {<<: *root, hGraph: "@owning-graph"}}
  graph-memory: {make: [cuGraphAddMemAllocNode], gives: nodeParams.dptr, values: *owned, bytes: 1048576}
  free-node: {make: [cuGraphAddMemFreeNode]}
  condition: {make: [cuGraphConditionalHandleCreate]}
  CUuserObject: {make: [cuUserObjectCreate], values: {initialRefcount: 1000}}  # enough to outlive every release
  graph-user-object: {make: [cuGraphRetainUserObject], gives: object, values: {count: 100}}

  CUexternalMemory: {make: [cuImportExternalMemory], values: {memHandleDesc.size: *large}, unmake: cuDestroyExternalMemory}
  CUexternalSemaphore: {make: [cuImportExternalSemaphore], unmake: cuDestroyExternalSemaphore, copies: 2}
  CUgraphicsResource: {make: [cuGraphicsGLRegisterBuffer], unmake: cuGraphicsUnregisterResource, copies: 2}
  graphics-image: {make: [cuGraphicsGLRegisterImage], unmake: cuGraphicsUnregisterResource}
  CUeglStreamConnection: {make: [cuEGLStreamConsumerConnect], unmake: cuEGLStreamConsumerDisconnect}
  egl-producer: {make: [cuEGLStreamProducerConnect], unmake: cuEGLStreamProducerDisconnect}
  egl-frame: {make: [cuEGLStreamConsumerAcquireFrame], gives: pCudaResource}

  CUasyncCallbackHandle: {make: [cuDeviceRegisterAsyncNotification], gives: callback, unmake: cuDeviceUnregisterAsyncNotification}
  CUlogsCallbackHandle: {make: [cuLogsRegisterCallback], gives: callback_out, unmake: cuLogsUnregisterCallback}
  CUcoredumpCallbackHandle: {make: [cuCoredumpRegisterStartCallback], gives: callbackOut, unmake: cuCoredumpDeregisterStartCallback}
  coredump-complete-callback: {make: [cuCoredumpRegisterCompleteCallback], gives: callbackOut, unmake: cuCoredumpDeregisterCompleteCallback}
