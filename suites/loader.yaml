format: 1
cases:
  - id: loader.next-twice
    finding: lookup-not-repeatable
    title: dlsym gives another answer the second time
    requirement: Looking one name up twice, with RTLD_NEXT or in any other way, gives the same answer.
    fix: Keep no memory of earlier lookups in dlsym; pass every name that is not yours straight on.
    <<: &manners
      kind: driver
      program: loader/manners.c
      libraries: [loader/second.c, loader/first.c, loader/private.c, loader/cudart_namesake.c]
      routes: [resolver]
      blames: [dlsym]
    steps: {next-twice: []}

  - id: loader.reused-name
    finding: lookup-cached-by-pointer
    title: A lookup is cached by the name's address instead of its text
    harm: crash
    requirement: A lookup goes by the text of its name, wherever that is kept.
    fix: Copy a name that you remember, and compare names with strcmp. Bindings for other languages put them in one buffer.
    <<: *manners
    one_profile: true
    steps: {one-buffer: []}

  - id: loader.threads
    finding: lookups-not-thread-safe
    title: Lookups by two threads interfere with each other
    requirement: One thread's lookup has no effect on another's.
    fix: Keep what you remember of a thread in thread-local storage, or compare threads with pthread_equal.
    <<: *manners
    one_profile: true
    steps: {from-threads: []}

  - id: loader.caller
    finding: lookup-from-wrong-library
    title: dlsym(RTLD_NEXT) searches from the hook instead of from the caller
    requirement: RTLD_NEXT and RTLD_DEFAULT search from the library that asked, not from the hook.
    fix: Reach the real dlsym by a jump, so that the return address is still the caller's; `cuconform scaffold` shows how.
    <<: *manners
    steps: {next-from-library: [], default-from-library: []}

  - id: loader.handle
    finding: lookup-ignores-handle
    title: dlsym ignores its library handle for CUDA names
    requirement: A lookup on another library's handle searches that library, even if the name starts with "cu".
    fix: Ask the real dlsym with the caller's handle first, and exchange only an address that is the driver's.
    <<: *manners
    steps: {private-handle: []}

  - id: loader.foreign-handle
    finding: lookup-ignores-handle
    title: dlsym ignores its library handle for CUDA names
    harm: formality
    requirement: A driver's name is not found on the handle of a library that does not have it.
    fix: Ask the real dlsym with the caller's handle first, and give your wrapper only if that finds something.
    <<: *manners
    severity: warning
    steps: {driver-name-elsewhere: []}

  - id: loader.dlerror
    finding: dlerror-wrong
    title: dlerror reports the hook's errors, or loses the program's
    harm: code
    requirement: dlerror reports the program's failed lookups, and only those.
    fix: Call dlerror after your own lookups, and let the program's lookup be the last thing that dlsym does.
    <<: *manners
    steps: {dlerror: []}

  - id: loader.origin
    finding: run-path-ignored
    title: dlopen no longer uses the caller's run path
    requirement: dlopen still uses the caller's run path and $ORIGIN.
    fix: Reach the real dlopen by a jump, or do not interpose it.
    <<: *manners
    blames: [dlopen]
    steps: {origin: []}

  - id: loader.namesake
    finding: wrong-library-opened
    title: dlopen returns the driver for a library with a similar name
    requirement: dlopen of a library whose name begins like the driver's gives that library.
    fix: Compare the file's whole name. "libcuda" is also a part of "libcudart.so".
    <<: *manners
    one_profile: true
    blames: [dlopen]
    steps: {namesake: []}

  - id: loader.no-cuda
    finding: breaks-non-cuda-program
    title: A program that does not use CUDA fails under the hook
    requirement: A program that does not use CUDA runs as it does without the hook.
    fix: Do nothing at load time that can fail; find the driver on the first CUDA call.
    <<: *manners
    blames: [dlopen]
    steps: {no-cuda: []}

  - id: loader.no-driver
    finding: needs-a-driver
    title: No program starts under the hook on a machine with no driver
    requirement: A program that does not use CUDA runs on a machine with no driver.
    fix: Do not link the hook to libcuda or NVML; open them on the first CUDA call.
    <<: *manners
    blames: [dlopen]
    setting: no-driver
    steps: {no-cuda: []}

  - id: loader.next-driver
    finding: rtld-next-fails
    title: A library that finds the driver with RTLD_NEXT fails
    requirement: A library that finds the driver with RTLD_NEXT gets working functions, and the hook's where it claims them.
    kind: driver
    program: loader/next_driver.c
    libraries: [loader/client.c]
    routes: [resolver]
    blames: [dlsym]
    steps: {driver-from-library: [cuInit]}

  - id: loader.before-constructors
    finding: not-ready-before-constructor
    title: Calls fail when made before the hook's constructor has run
    harm: crash
    requirement: Another library's constructor can use the loader and the driver, though the hook's own has not run yet.
    fix: Set up what a wrapper needs on its first call, with pthread_once, and not only in a constructor.
    kind: driver
    program: loader/before_constructors.c
    libraries: [loader/early.c]
    routes: [resolver]
    one_profile: true
    steps: {own-handle: [], lookup: [], driver: []}

  - id: loader.driver-names
    finding: driver-name-fails
    title: Opening the driver under another name fails
    requirement: The hook sees a program's calls under whichever name the program opens the driver.
    fix: In dlopen, take every file name that starts with libcuda.so for the driver, in any folder.
    kind: driver
    program: loader/driver_names.c
    routes: [resolver]
    blames: [dlopen]
    fresh: true
    steps:
      soname: &everyday [cuInit, cuMemAlloc_v2, cuMemFree_v2]
      link-name: *everyday
      versioned: *everyday
      absolute: *everyday

  - id: loader.stacked-first
    finding: conflicts-with-other-hook
    title: Programs fail when a second hook is preloaded
    requirement: A program works when a second hook is preloaded after this one.
    fix: Find the real dlsym with dlvsym, hold no lock while you call it, and link with -Bsymbolic.
    <<: &stacked
      kind: driver
      program: driver/basics.c
      blames: [dlsym]
      steps: {begin: [], copy: [], launch: []}
    setting: stacked-first

  - id: loader.stacked-last
    finding: conflicts-with-other-hook
    title: Programs fail when a second hook is preloaded
    requirement: A program works when a second hook is preloaded before this one.
    fix: Find the real dlsym with dlvsym, hold no lock while you call it, and link with -Bsymbolic.
    <<: *stacked
    setting: stacked-last
