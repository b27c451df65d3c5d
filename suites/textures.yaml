format: 1
cases:
  - id: textures.objects
    finding: texture-wrong
    title: Textures or surfaces give wrong values
    requirement: Kernels read the right values through texture and surface objects over each kind of memory.
    kind: runtime
    program: runtime/textures.cu
    steps:
      array: [cuArray3DCreate_v2, cuTexObjectCreate, cuTexObjectDestroy, cuArrayDestroy]
      pitched: [cuMemAllocPitch_v2, cuTexObjectCreate]
      linear: [cuMemAlloc_v2, cuTexObjectCreate]
      surface: [cuArray3DCreate_v2, cuSurfObjectCreate, cuSurfObjectDestroy]

  - id: textures.reference
    finding: texture-wrong
    title: Textures or surfaces give wrong values
    requirement: The deprecated cuModuleGetTexRef finds what the module has, and nothing else.
    kind: driver
    program: driver/pitch_abi.c
    steps:
      texture-reference: [cuModuleGetTexRef]
