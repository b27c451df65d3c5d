# What each cause is called, why it matters, and how to mend it.

not-exported:
  title: The hook does not export entry points that it intercepts by other routes
  why: A program that is linked to the driver calls them directly.
  fix: Export a wrapper under each of these exact names, with default visibility.
dlsym-missed:
  title: dlsym gives the driver's own address for entry points that the hook wraps
  why: >-
    Preloading has no effect on dlsym with a handle. Runtimes before 11.3 find every function that way, and later
    ones find the resolver that way.
  fix: Interpose dlsym, and return your wrapper for each of these exact names, suffix included.
resolver-unhooked:
  title: A resolver is not intercepted
  why: >-
    From 11.3 the runtime finds every function through cuGetProcAddress, and from 12.0 through cuGetProcAddress_v2,
    so such programs pass the hook by.
  fix: Wrap both resolvers, by export and in dlsym, and exchange the addresses that they give for your wrappers.
resolver-self:
  title: The resolver's answer for itself is the driver's own
  why: The runtime asks the resolver for "cuGetProcAddress" first, and finds everything else through that answer.
  fix: Answer with your own resolver, the 4-argument one below version 12000 and the 5-argument one from there on.
resolver-missed:
  title: The hook's resolver gives the driver's own address for entry points that the hook wraps
  why: The runtime, cuda-python and most libraries find these functions through the resolver.
  fix: Call the real resolver, and exchange the address that it gives for your wrapper of that same entry point.
per-thread-missed:
  title: The per-thread forms are not intercepted
  why: Code built with --default-stream per-thread calls the _ptsz and _ptds entry points instead of the plain ones.
  fix: Wrap each of them as a function of its own that forwards to the same name.
version-missed:
  title: Other versions of intercepted functions are not intercepted
  why: Programs built with another toolkit call these instead.
  fix: Wrap each version with its own signature; `cuconform explain NAME` lists them.
legacy-missed:
  title: The 32-bit forms from before CUDA 3.2 are not intercepted
  why: The driver refuses most of them in a current context, so little can escape this way.
  fix: Wrap them with their 32-bit signatures, or leave them.
claim-untouched:
  title: Claimed families are not intercepted at all
  why: The claims say that the hook sees these calls, and it sees none of them.
  fix: Wrap them, or narrow the claims to the families that you mean.
rtld-next:
  title: A lookup with RTLD_NEXT reaches the driver past the hook
  why: A library that comes after the hook in the search order gets the driver's own function.
  fix: In your dlsym, answer RTLD_NEXT for these names with your wrappers, unless the caller is another hook.
sibling:
  title: Other families have the same effect as ones that the hook intercepts
  why: A program can do through these what the hook watches elsewhere.
  fix: Wrap the ones that matter to you. To be held to all of one effect, claim it, as in `--claims allocate`.
static-runtime:
  title: A statically linked runtime is out of this hook's reach
  why: The hook wraps runtime functions, and nvcc links the runtime into the program by default.
  fix: Build programs with `-cudart shared`, or intercept the driver's entry points instead.
nothing:
  title: The hook intercepts nothing
  why: It was loaded, but no entry point's address was the hook's, by any route.
  fix: Check that its functions are exported with C names, and give it the environment that it needs in a manifest.
quota-escape:
  title: Allocations beyond the memory limit are granted
  why: A program that allocates by these paths takes memory that belongs to others.
  fix: Count these allocations against the limit, and refuse with CUDA_ERROR_OUT_OF_MEMORY.

flag-ignored:
  title: The resolver ignores the per-thread flag
  why: >-
    Work meant for the calling thread's stream goes to the legacy stream, or the other way. Threads then wait for
    each other, and a capture on cudaStreamPerThread fails.
  fix: Give the _ptsz and _ptds forms wrappers of their own, and choose by the address that the real resolver gives.
stream-lost:
  title: A wrapper forwards to the other stream mode's entry point
  why: Stream 0 means the legacy stream to one and the thread's own stream to the other, so work changes streams.
  fix: Forward each form to the real function of the same name, or pass CU_STREAM_PER_THREAD in place of 0.
wrong-version:
  title: A call is led to another version of the function
  why: The versions have different arguments, so values are dropped or misread and memory is overwritten.
  fix: Keep one wrapper and one real pointer for each version, and choose by the address that the real resolver gives.
twin-version:
  title: A call is led to another version with the same signature
  why: The arguments fit, but the driver made a new version because the behaviour differs.
  fix: Forward each version to the real function of the same name.

offers-absent:
  title: The hook offers names that the driver does not have
  why: Programs test for a feature by looking its name up, and will then call a wrapper with nothing behind it.
  fix: Ask the real dlsym or resolver first, and give your wrapper only if that finds something.
out-of-range:
  title: The resolver finds functions at versions at which the driver finds none
  why: A program that asks for a version that this driver cannot serve gets a function with another signature.
  fix: Pass the version and flags to the real resolver, and give your wrapper only if that finds something.
hides-present:
  title: The hook hides functions that the driver has
  why: Programs take the function to be missing, and fail or fall back.
  fix: Pass every name that you do not wrap to the real dlsym or resolver.
export-missing:
  title: The replacement library lacks some of the driver's exports
  why: A program or library that is linked to one of them does not start.
  fix: Export every name of the newest driver that you support; `cuconform explain --drivers` lists what is new.
export-visible:
  title: The hook's exports are found on a driver that lacks them
  why: A program that tests for a feature by name will call a wrapper with nothing behind it.
  fix: Have such wrappers return CUDA_ERROR_NOT_FOUND, and hide them in dlsym where you can.
resolver-status:
  title: The resolver's code, status or pointer is not as the driver leaves it
  why: The runtime and cuda-python decide by these whether a function can be used.
  fix: Call the real resolver with the caller's own pointers, return its code, and change the function only if it found one.

argument-changed:
  title: Arguments do not reach the driver as the program gave them
  why: The driver acts on other sizes, addresses or flags than the program meant.
  fix: Compare the wrapper's signature with `cuconform explain NAME`, and pass each argument on in its place.
output-changed:
  title: Outputs do not reach the program as the driver gave them
  why: The program goes on with a wrong address, size or handle.
  fix: Pass the caller's output pointers to the driver, or copy each output back whole.
overrun:
  title: The hook writes outside an output
  why: The program's neighbouring variables are overwritten.
  fix: Write outputs with the types of this entry point; the 32-bit forms have 32-bit outputs.
error-hidden:
  title: The driver's errors do not reach the program
  why: The program takes a failed call for a good one, or cannot tell what went wrong.
  fix: Return the driver's code unchanged.
result-changed:
  title: The hook returns an error for calls that the driver carried out
  why: The program gives up on work that has in fact been done.
  fix: Return the driver's code unchanged.
refused:
  title: The hook answers calls by itself, with another code than the driver's
  why: Calls that work without the hook fail with it, or the other way.
  fix: Pass on whatever you do not recognise, such as a pointer that you did not track, and return the driver's code.
free-refused:
  title: The hook refuses to free memory that the driver would free
  why: Memory from pools, graphs and other allocators may be freed by these calls too. It leaks, or the program stops.
  fix: Pass every free on, whether or not you tracked its pointer, and return the driver's code.
out-of-memory:
  title: The hook refuses allocations that it has no known reason to refuse
  why: Programs run out of memory with room to spare.
  fix: >-
    If the hook has a memory limit, state it in a manifest. Check that every free and every failed allocation lowers
    the count, and that a lock guards it.
refusal-code:
  title: A refusal over the limit is not CUDA_ERROR_OUT_OF_MEMORY
  why: Frameworks free their caches and try again on that code alone. Any other ends the program.
  fix: Return CUDA_ERROR_OUT_OF_MEMORY (2).
refusal-leaks:
  title: A refused allocation stays on the device
  why: The program was told that it failed and will never free it, so each refusal takes memory from everyone.
  fix: Check the limit before you call the driver, or free what it gave before you refuse.
repeated:
  title: Calls that change state reach the driver more than once
  why: Kernels run twice, and memory leaks or is freed twice.
  fix: Call the real function once, and keep its result.
swallowed:
  title: Calls succeed without reaching the driver
  why: The work is never done.
  fix: Forward the call.
rerouted:
  title: Calls are turned into others
  why: The other function may not behave the same.
  fix: Forward the call, or say in the manifest that this is intended.
capture-spoilt:
  title: The hook's own calls break stream capture
  why: Synchronising, allocating or using the legacy stream during a capture ends it, so CUDA graphs fail.
  fix: Ask cuStreamIsCapturing first, and put your own work off until the capture has ended.
state-differs:
  title: The driver answers differently with the hook, though the call reached it whole
  why: Something that the hook did earlier has changed the driver's state.
  fix: Look at the hook's own calls before this one; the report shows them beside the control run's.
crash:
  title: The process dies with the hook, and not without it
  why: A program that does the same dies too.
  fix: Run the command below; the report has the hook's output and the calls that led there.
hang:
  title: The process hangs with the hook, and not without it
  why: A program that does the same hangs too.
  fix: Look for a lock that is taken twice or never released. If the hook is only slow, raise `timeout` in a manifest.
private-import:
  title: The hook imports private glibc symbols
  why: They come and go between glibc releases. Where one is missing, every program under the hook stops.
  fix: Find the real dlsym with dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5").

unmodelled:
  title: Some failures came after a call that the stand-in does not model
  why: That call was answered with "not supported", so what followed may not be the hook's fault.
  fix: Run these checks on a GPU.
unseen:
  title: The hook reaches a driver that the witness is not in front of
  why: What it forwards that way cannot be seen, so nothing can be said of it.
  fix: Give the driver's other name under `driver_names` or `files` in a manifest.
guess:
  title: The process died or hung on arguments that were a guess
  why: The sweep cannot make valid arguments for these calls, so this may not be the hook's fault.
  fix: Check that these wrappers look at no handle or pointer before the driver has accepted it.
broken:
  title: Some control runs went wrong
  why: This is the fault of the suite or the machine, never the hook's, and those checks say nothing.
  fix: Run the command below with no hook. If it still fails, report it with this run's results.
