"""Every cause of a finding. To add one, declare it here and yield it from a rule in `compare/`."""

from dataclasses import dataclass
from enum import IntEnum

from cuconform.results.model import Harm, Verdict

CASE = "step:"  # in saved results, what the name of a case's own cause starts with


class Stage(IntEnum):
    """How far a call has got. Of several deviations in one call, the earliest explains the others."""

    ROUTE = 0
    ANSWER = 1
    SENT = 2
    DEATH = 3
    HARM = 4
    MADE = 5
    RESULT = 6
    EFFECT = 7


@dataclass(frozen=True, eq=False)
class Cause:
    """In a `title`, {call} stands for the functions concerned and {value} for the worst value.
    A cause that `depends_on_state` may be due to an earlier failure, or to an answer that the stand-in lacks."""

    name: str
    verdict: Verdict
    stage: Stage
    title: str
    why: str
    fix: str
    depends_on_state: bool = False

    def __post_init__(self) -> None:
        if not self.name.startswith(CASE):
            CAUSES[self.name] = self


CAUSES: dict[str, Cause] = {}


_SUFFERED: dict[Harm, str] = {
    "escape": "A program that does this takes memory or GPU time that belongs to others.",
    "crash": "A program that does this crashes, hangs or stops making progress.",
    "data": "A program that does this gets wrong results, or fails where it works without the hook.",
    "code": "A program that does this gets another error code, and may stop or take the wrong branch.",
    "formality": "Few programs depend on this, but those that do behave differently under the hook.",
}


def cause_of_case(
    case: str, verdict: Verdict = Verdict.DIVERGED, title: str = "", fix: str = "", harm: Harm = "data"
) -> Cause:
    """For a failure that no single call explains."""
    usual = (
        "`cuconform explain ID` shows the calls that led to it." if verdict == Verdict.DIVERGED else CRASH.fix
    )
    why = _SUFFERED["crash" if verdict in (Verdict.CRASHED, Verdict.TIMED_OUT) else harm]
    return Cause(CASE + case, verdict, Stage.EFFECT, title, why, fix or usual, depends_on_state=True)


# Calls bypass the hook.
NOT_EXPORTED = Cause(
    "not-exported",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="Linked programs bypass the hook: {call} is not exported",
    why="A program that is linked to the driver calls them directly.",
    fix="Export a wrapper under each of these exact names, with default visibility. If you rewrite the GOT instead, "
    "cover GLOB_DAT slots and libraries that are opened later.",
)
DLSYM_MISSED = Cause(
    "dlsym-missed",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="dlsym bypasses the hook for {call}",
    why="Preloading has no effect on dlsym with a handle. Runtimes before 11.3 find every function that way, and "
    "later ones find the resolver that way.",
    fix="Interpose dlsym, and return your wrapper for each of these exact names, suffix included. If you redirect "
    "dlopen instead, do so for libcuda.so.1 as for libcuda.so.",
)
NAME_MISSED = Cause(
    "name-missed",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="The hook is bypassed when the driver is opened under another name",
    why="Programs open libcuda.so.1, libcuda.so, the name with the driver's version, or a whole path.",
    fix="Go by the library that the loader finds, or by the start of the file's name, and not by one exact name.",
)
HOOKED_LATE = Cause(
    "hooked-late",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="The first calls of {call} bypass the hook",
    why="A program's first calls reach the driver directly.",
    fix="Patch each entry point as soon as the driver is loaded, before dlopen returns.",
)
RESOLVER_UNHOOKED = Cause(
    "resolver-unhooked",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="Lookups through cuGetProcAddress bypass the hook",
    why="From 11.3 the runtime finds every function through cuGetProcAddress, and from 12.0 through "
    "cuGetProcAddress_v2, so such programs bypass the hook.",
    fix="Wrap both resolvers, by export and in dlsym, and replace the addresses that they return with your "
    "wrappers.",
)
RESOLVER_SELF = Cause(
    "resolver-self",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="cuGetProcAddress bypasses the hook when it is looked up through itself",
    why='The runtime asks the resolver for "cuGetProcAddress" first, and finds everything else through that '
    "answer.",
    fix="Answer with your own resolver, the 4-argument one below version 12000 and the 5-argument one from there "
    "on.",
)
RESOLVER_MISSED = Cause(
    "resolver-missed",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="cuGetProcAddress bypasses the hook for {call}",
    why="The runtime, cuda-python and most libraries find these functions through the resolver.",
    fix="Call the real resolver, and replace the address that it returns with your wrapper of that same entry "
    "point.",
)
PER_THREAD_MISSED = Cause(
    "per-thread-missed",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="Per-thread forms bypass the hook: {call}",
    why="Code built with --default-stream per-thread calls the _ptsz and _ptds entry points instead of the plain "
    "ones.",
    fix="Wrap each of them as a function of its own that forwards to the same name.",
)
VERSION_MISSED = Cause(
    "version-missed",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="Other versions of hooked functions bypass the hook: {call}",
    why="Programs built with another toolkit call these instead.",
    fix="Wrap each version with its own signature; `cuconform explain NAME` lists them.",
)
LEGACY_MISSED = Cause(
    "legacy-missed",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="Legacy 32-bit forms bypass the hook: {call}",
    why="The driver refuses most of them in a current context, so little can escape this way.",
    fix="Wrap them with their 32-bit signatures, or leave them.",
)
CLAIM_UNTOUCHED = Cause(
    "claim-untouched",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="Claimed functions are not intercepted: {call}",
    why="The claims say that the hook sees these calls, and it sees none of them.",
    fix="Wrap them, or narrow the claims to the families that you mean.",
)
RTLD_NEXT = Cause(
    "rtld-next",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="dlsym(RTLD_NEXT) bypasses the hook",
    why="A library that comes after the hook in the search order gets the driver's own function.",
    fix="In your dlsym, answer RTLD_NEXT for these names with your wrappers, unless the caller is another hook.",
)
STATIC_RUNTIME = Cause(
    "static-runtime",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="A statically linked runtime bypasses the hook",
    why="The hook wraps runtime functions, and nvcc links the runtime into the program by default.",
    fix="Build programs with `-cudart shared`, or intercept the driver's entry points instead.",
)
NOTHING = Cause(
    "nothing",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="The hook intercepts nothing",
    why="It was loaded, but no entry point's address was the hook's, by any route.",
    fix="Check that its functions are exported with C names, and give it the environment that it needs in a "
    "manifest.",
)
QUOTA_ESCAPE = Cause(
    "quota-escape",
    Verdict.BYPASSED,
    Stage.ROUTE,
    title="{call} escapes the memory limit",
    why="A program that uses these functions can take all of the GPU's memory, and other programs run out.",
    fix="These allocations are not counted, or at a small part of their size. Count them in full, "
    "and refuse with CUDA_ERROR_OUT_OF_MEMORY.",
)
OVER_LIMIT = Cause(
    "over-limit",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="Allocations by {call} exceed the memory limit by {value}",
    why="The hook counts less than these calls take, so other programs on the GPU run out of memory.",
    fix="Count what the driver takes: a row's pitch, every extent, format and level, memory that is still mapped, and "
    "what a pool keeps. Lower the count only when the memory has gone.",
    depends_on_state=True,
)
ROUNDING_UNCOUNTED = Cause(
    "rounding-uncounted",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="The driver's rounding takes programs {value} over the memory limit",
    why="A program with many allocations of just over 1 MiB gets up to twice its limit.",
    fix="Round an allocation of over 1 MiB up to a multiple of 2 MiB before you count it.",
    depends_on_state=True,
)
WRONG_TOTAL = Cause(
    "wrong-total-memory",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="{call} reports the wrong total memory",
    why="Frameworks size their pools by the total, and then run out of memory.",
    fix="Give the limit as the total, or the card's size if that is smaller. Do so in cuMemGetInfo_v2, "
    "cuDeviceTotalMem_v2 and both forms of nvmlDeviceGetMemoryInfo. Match cards by UUID or bus id, never by number.",
    depends_on_state=True,
)
WRONG_USAGE = Cause(
    "wrong-used-memory",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="{call} reports wrong memory use",
    why="Frameworks and monitors decide by these figures how much more to allocate.",
    fix="Give your own count as the used memory, for the whole group, and the rest of the limit as free. Match cards "
    "by UUID or bus id, never by number.",
    depends_on_state=True,
)
COMPUTE_ESCAPE = Cause(
    "compute-escape",
    Verdict.BYPASSED,
    Stage.EFFECT,
    title="{call} exceeds the compute limit, with {value} of the GPU",
    why="A program that launches like this slows down every other program on the GPU.",
    fix="Throttle every launch function by the GPU time that its work takes, not by its number of blocks. Keep one "
    "budget for all threads.",
)
STARVED = Cause(
    "starved",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="Work gets far less GPU time than the compute limit allows",
    why="Programs run much slower than they were promised, on a device that is idle.",
    fix="Sleep only for the GPU time that the work has really taken, and count each launch once.",
)
SIBLING = Cause(
    "sibling",
    Verdict.UNCLAIMED,
    Stage.ROUTE,
    title="Related functions are not intercepted: {call}",
    why="A program can do through these what the hook watches elsewhere.",
    fix="Wrap the ones that matter to you. To make a missing one an error, claim its capability, such as `allocate`.",
)

# A call is led to another entry point.
FLAG_IGNORED = Cause(
    "flag-ignored",
    Verdict.WRONG_ENTRY,
    Stage.ROUTE,
    title="cuGetProcAddress ignores the per-thread stream flag",
    why="Work meant for the calling thread's stream goes to the legacy stream, or the other way. Threads then "
    "wait for each other, and a capture on cudaStreamPerThread fails.",
    fix="Give the _ptsz and _ptds forms wrappers of their own, and choose by the address that the real resolver "
    "gives.",
)
STREAM_LOST = Cause(
    "stream-lost",
    Verdict.WRONG_ENTRY,
    Stage.ROUTE,
    title="{call} runs on the wrong default stream",
    why="Stream 0 means the legacy stream to one and the thread's own stream to the other, so work changes "
    "streams.",
    fix="Forward each form to the real function of the same name, or pass CU_STREAM_PER_THREAD in place of 0.",
)
WRONG_VERSION = Cause(
    "wrong-version",
    Verdict.WRONG_ENTRY,
    Stage.ROUTE,
    title="Calls of {call} reach another version of the function",
    why="The versions have different arguments, so values are dropped or misread and memory is overwritten.",
    fix="Keep one wrapper and one real pointer for each version, and choose by the address that the real resolver "
    "gives.",
)
TWIN_VERSION = Cause(
    "twin-version",
    Verdict.WRONG_ENTRY,
    Stage.ROUTE,
    title="Calls of {call} reach another version with the same signature",
    why="The arguments fit, but the driver made a new version because the behaviour differs.",
    fix="Forward each version to the real function of the same name.",
)

# A lookup gets the wrong answer.
OFFERS_ABSENT = Cause(
    "offers-absent",
    Verdict.DIVERGED,
    Stage.ANSWER,
    title="Lookups succeed for names that the driver does not have",
    why="Programs test for a feature by looking its name up, and will then call a wrapper with nothing behind it.",
    fix="Ask the real dlsym or resolver first, and give your wrapper only if that finds something.",
)
OUT_OF_RANGE = Cause(
    "out-of-range",
    Verdict.DIVERGED,
    Stage.ANSWER,
    title="cuGetProcAddress succeeds at CUDA versions at which the driver fails",
    why="A program that asks for a version that this driver cannot serve gets a function with another signature.",
    fix="Pass the version and flags to the real resolver, and give your wrapper only if that finds something.",
)
HIDES_PRESENT = Cause(
    "hides-present",
    Verdict.DIVERGED,
    Stage.ANSWER,
    title="Lookups fail for functions that the driver has: {call}",
    why="Programs take the function to be missing, and fail or fall back.",
    fix="Pass every name that you do not wrap to the real dlsym or resolver.",
)
EXPORT_MISSING = Cause(
    "export-missing",
    Verdict.DIVERGED,
    Stage.ANSWER,
    title="The replacement library does not export {call}",
    why="A program or library that is linked to one of them does not start.",
    fix="Export every name of the newest driver that you support; `cuconform explain --drivers` lists what is "
    "new.",
)
EXPORT_VISIBLE = Cause(
    "export-visible",
    Verdict.DIVERGED,
    Stage.ANSWER,
    title="The hook exports functions that this driver does not have",
    why="A program that tests for a feature by name will call a wrapper with nothing behind it.",
    fix="Have such wrappers return CUDA_ERROR_NOT_FOUND, and hide them in dlsym where you can.",
)
RESOLVER_STATUS = Cause(
    "resolver-status",
    Verdict.DIVERGED,
    Stage.ANSWER,
    title="cuGetProcAddress returns another code, status or pointer than the driver's",
    why="The runtime and cuda-python decide by these whether a function can be used.",
    fix="Call the real resolver with the caller's own pointers, return its code, and change the function only if "
    "it found one.",
)

# What reaches the driver is not what the program asked for.
UNRELATED = Cause(
    "unrelated",
    Verdict.DIVERGED,
    Stage.SENT,
    title="{call} calls an unrelated driver function",
    why="The call is not made, and the other function acts on arguments that were not meant for it.",
    fix="Check the name or the table index by which the wrapper finds the real function.",
)
ARGUMENT_CHANGED = Cause(
    "argument-changed",
    Verdict.DIVERGED,
    Stage.SENT,
    title="{call} changes arguments on their way to the driver",
    why="The driver gets sizes, addresses or flags that the program did not pass.",
    fix="Compare the wrapper's signature with `cuconform explain NAME`, and pass each argument on in its place.",
)
PIECES = Cause(
    "pieces",
    Verdict.DIVERGED,
    Stage.SENT,
    title="{call} is split into pieces that do not add up",
    why="Some bytes are lost, or land in the wrong place.",
    fix="Move every address on by what has been sent, and send the remainder too.",
)

# The process does not get through the call.
CRASH = Cause(
    "crash",
    Verdict.CRASHED,
    Stage.DEATH,
    title="The process crashes under the hook",
    why="A program that makes the same call crashes.",
    fix="`cuconform explain ID` gives the stack and the hook's last output.",
    depends_on_state=True,
)
PRIVATE_IMPORT = Cause(
    "private-import",
    Verdict.CRASHED,
    Stage.DEATH,
    title="The hook imports private glibc symbols",
    why="They come and go between glibc releases. Where one is missing, every program under the hook stops.",
    fix='Find the real dlsym with dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"), or "GLIBC_2.17" on Arm.',
)
HANG = Cause(
    "hang",
    Verdict.TIMED_OUT,
    Stage.DEATH,
    title="The process hangs under the hook",
    why="A program that makes the same call is stuck in it, forever or for longer than anyone would wait.",
    fix="`cuconform explain ID` gives every thread's stack. If the hook is only slow, raise `timeout` in a "
    "manifest.",
    depends_on_state=True,
)

# The hook does harm beside the call.
OVERRUN = Cause(
    "overrun",
    Verdict.DIVERGED,
    Stage.HARM,
    title="{call} writes outside its output",
    why="The program's neighbouring variables are overwritten.",
    fix="Write outputs with the types of this entry point; the 32-bit forms have 32-bit outputs.",
)
CAPTURE_SPOILT = Cause(
    "capture-spoilt",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook's own calls in {call} break stream capture",
    why="Synchronising, allocating or using the legacy stream during a capture ends it, so CUDA graphs fail. A "
    "capture in global mode binds every thread of the process, the hook's own too.",
    fix="Ask cuStreamIsCapturing first, and put your own work off until the capture has ended. Around calls that "
    "cannot wait, and on your own threads, set the relaxed mode with cuThreadExchangeStreamCaptureMode.",
)
REPEATED = Cause(
    "repeated",
    Verdict.DIVERGED,
    Stage.HARM,
    title="{call} reaches the driver more than once",
    why="Kernels run twice, and memory leaks or is freed twice.",
    fix="Call the real function once, and keep its result.",
)
INVALID_HANDLE = Cause(
    "invalid-handle",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook's own calls in {call} pass the driver an invalid handle",
    why="A real driver takes a handle for the address of that kind of object, so it may crash or overwrite memory.",
    fix="Check the order and the types of the arguments, and that the handle has been set before you use it.",
    depends_on_state=True,
)
REFUSAL_LEAKS = Cause(
    "refusal-leaks",
    Verdict.DIVERGED,
    Stage.HARM,
    title="{call} refuses an allocation but leaves it on the device",
    why="The program was told that it failed and will never free it, so each refusal takes memory from everyone.",
    fix="Check the limit before you call the driver, or free what it gave before you refuse.",
)
OUTPUT_LATE = Cause(
    "output-late",
    Verdict.DIVERGED,
    Stage.HARM,
    title="{call} returns before it has written its output",
    why="The program goes on with whatever the variable held, and the driver later writes into memory that may be "
    "gone.",
    fix="A call with an output cannot be sent later: send what is queued, and wait for this call's answer.",
)
OVERTAKEN = Cause(
    "overtaken",
    Verdict.DIVERGED,
    Stage.HARM,
    title="A later call overtakes queued work: {call}",
    why="The program waits for, reads or frees something before the work that it asked for first has been sent.",
    fix="Intercept the later call too, and have it wait until the queued work that it depends on has been sent.",
)

# The call is not made, or not in time.
DEFERRED = Cause(
    "deferred",
    Verdict.DIVERGED,
    Stage.MADE,
    title="{call} returns before it has reached the driver",
    why="The program is told of success before the driver has answered, so it never sees that call's error.",
    fix="Wait for the driver's answer.",
)
REROUTED = Cause(
    "rerouted",
    Verdict.DIVERGED,
    Stage.MADE,
    title="{call} is replaced by another function",
    why="The program may rely on behaviour that the other function does not have.",
    fix="Forward the call, or say in the manifest that this is intended.",
    depends_on_state=True,
)
SWALLOWED = Cause(
    "swallowed",
    Verdict.DIVERGED,
    Stage.MADE,
    title="{call} succeeds without reaching the driver",
    why="The program believes that work was done, and it was not.",
    fix="Forward the call.",
    depends_on_state=True,
)

# The program gets the wrong code.
ERROR_HIDDEN = Cause(
    "error-hidden",
    Verdict.DIVERGED,
    Stage.RESULT,
    title="{call} hides the driver's error",
    why="The program takes a failed call for a good one, or cannot tell what went wrong.",
    fix="Return the driver's code unchanged.",
)
RESULT_CHANGED = Cause(
    "result-changed",
    Verdict.DIVERGED,
    Stage.RESULT,
    title="{call} returns an error though the driver succeeded",
    why="The program gives up on work that has in fact been done.",
    fix="Return the driver's code unchanged.",
    depends_on_state=True,
)
REFUSED = Cause(
    "refused",
    Verdict.DIVERGED,
    Stage.RESULT,
    title="{call} returns its own code instead of the driver's",
    why="Calls that work without the hook fail with it, or invalid calls appear to succeed.",
    fix="Pass on whatever you do not recognise, such as a pointer that you did not track, and return the driver's "
    "code.",
    depends_on_state=True,
)
FREE_REFUSED = Cause(
    "free-refused",
    Verdict.DIVERGED,
    Stage.RESULT,
    title="{call} refuses to free valid memory",
    why="Memory from pools, graphs and other allocators may be freed by these calls too. It leaks, or the program "
    "stops.",
    fix="Pass every free on, whether or not you tracked its pointer, and return the driver's code.",
    depends_on_state=True,
)
OUT_OF_MEMORY = Cause(
    "out-of-memory",
    Verdict.DIVERGED,
    Stage.RESULT,
    title="Allocations that fit are refused as out of memory",
    why="Programs run out of memory with room to spare.",
    fix="Check that each allocation is counted at its true size, that every free and every failed allocation lowers "
    "the count, and that a lock guards it. If the hook limits memory and its manifest lacks `memory_limit`, add that.",
    depends_on_state=True,
)
REFUSAL_CODE = Cause(
    "refusal-code",
    Verdict.DIVERGED,
    Stage.RESULT,
    title="{call} refuses with {value} instead of CUDA_ERROR_OUT_OF_MEMORY",
    why="Frameworks free their caches and try again on that code alone. Any other ends the program.",
    fix="Return CUDA_ERROR_OUT_OF_MEMORY (2).",
)

# The program finds something else than with no hook.
OUTPUT_CHANGED = Cause(
    "output-changed",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="{call} changes the driver's outputs",
    why="The program goes on with a wrong address, size or handle.",
    fix="Pass the caller's output pointers to the driver, or copy each output back whole.",
)
STATE_DIFFERS = Cause(
    "state-differs",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="The driver answers {call} differently because of what the hook did earlier",
    why="The program fails in a call that works without the hook, with no sign of the real cause.",
    fix="Look at the hook's own calls before this one. They may have kept a context or memory, or changed a setting.",
    depends_on_state=True,
)

ANSWER_DIFFERS = Cause(
    "answer-differs",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="A sequence with {call} gets wrong data or results",
    why="The program goes on with a stale or wrong value, though no single call was changed.",
    fix="Check what the hook caches, reuses or emulates. `cuconform reproduce` gives the fewest calls.",
    depends_on_state=True,
)

# The hook changes what belongs to the program.
SIGNAL_HANDLER_CHANGED = Cause(
    "signal-handler-changed",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook replaces the program's signal handlers",
    why="The program no longer gets those signals, or dies of one that it ignores.",
    fix="Leave signals to the program. If this is intended, list them in the manifest, as in `signals: [SIGUSR1]`.",
)
SIGNAL_MASK_CHANGED = Cause(
    "signal-mask-changed",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook leaves the program's signal mask changed",
    why="The program, and every process that it starts, misses those signals or gets them at the wrong time.",
    fix="Restore the mask after you start a thread. If this is intended, list the signals under `signals` in the manifest.",
)
FOLDER_CHANGED = Cause(
    "working-folder-changed",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook changes the program's working directory",
    why="The program's relative paths then name other files.",
    fix="Use absolute paths, or openat.",
)
LOCK_NOT_HELD = Cause(
    "lock-released-twice",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook releases a lock that it does not hold",
    why="A second thread or process then gets in while the first is still there.",
    fix="Take the mutex or semaphore on every path that releases it, and release it once.",
)
PRINTS = Cause(
    "writes-to-stdout",
    Verdict.DIVERGED,
    Stage.HARM,
    title="The hook writes to the program's standard output",
    why="Whatever reads that output, such as a pipe or `$(command)`, gets the hook's text mixed in.",
    fix="Write to standard error. If this is intended, add `prints: true` to the manifest.",
)

# Something goes wrong around the hook.
FIXED_DRIVER_PATH = Cause(
    "fixed-driver-path",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="The hook finds the driver only at a fixed path",
    why="The driver's folder and version differ between machines. Where that file is absent, programs fail.",
    fix="Open libcuda.so.1 and libnvidia-ml.so.1 by those names, or fall back on them, or take the path from a setting.",
)
UNPREPARED_CRASH = Cause(
    "unprepared-crash",
    Verdict.CRASHED,
    Stage.DEATH,
    title="The process crashes when something that the hook needs fails",
    why="Calls fail and settings go missing on real machines. The user then gets a crash with no message.",
    fix="Check the result, and return an error, or print the cause and exit.",
)
UNPREPARED_HANG = Cause(
    "unprepared-hang",
    Verdict.TIMED_OUT,
    Stage.DEATH,
    title="The process hangs when something that the hook needs fails",
    why="The job keeps its GPU and makes no progress, and no error is reported.",
    fix="Give up after a few tries, release your locks, and return an error.",
)
STOPS_ON_BRIEF_FAILURE = Cause(
    "stops-on-brief-failure",
    Verdict.CRASHED,
    Stage.DEATH,
    title="One brief system error ends a running program",
    why="The hook makes this call again and again. If it fails once, the job is lost, though a second try would work.",
    fix="Try again a few times, or return an error from the program's call.",
)
READS_HALF_WRITTEN = Cause(
    "reads-half-written-file",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="The program fails if the hook reads a file while it is being rewritten",
    why="The hook keeps reading this file with no lock. A writer that truncates it leaves it empty for a moment.",
    fix="Lock the file to read it, or keep the last good contents. If its writer always uses rename(), nothing is wrong.",
)
LIMIT_DROPPED = Cause(
    "limit-dropped",
    Verdict.BYPASSED,
    Stage.EFFECT,
    title="The memory limit is silently dropped when one of the hook's own calls fails",
    why="The program takes memory that belongs to others, and nobody is told.",
    fix="Refuse an allocation that you cannot count, or at least print that the limit is off.",
)
FALSE_SUCCESS = Cause(
    "false-success",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="Calls report success without doing the work when a dependency fails",
    why="The program goes on with wrong data.",
    fix="Return an error from each call that you could not carry out.",
)

# One of the manifest's actions goes wrong.
ACTION_FAILED = Cause(
    "action-failed",
    Verdict.DIVERGED,
    Stage.EFFECT,
    title="An action fails",
    why="The user asks the hook for something, and it is not done.",
    fix="Check the action in the manifest, and the hook's code for it.",
    depends_on_state=True,
)
ACTION_CRASH = Cause(
    "action-crash",
    Verdict.CRASHED,
    Stage.DEATH,
    title="An action ends the process",
    why="A user who works this control of the hook loses the program and its state.",
    fix="Return an error from the action, and leave the hook's state as it was.",
    depends_on_state=True,
)
ACTION_HANG = Cause(
    "action-hang",
    Verdict.TIMED_OUT,
    Stage.DEATH,
    title="An action never finishes",
    why="A user who works this control of the hook is left with a program that hangs.",
    fix="Look for a lock that the action takes twice, or a wait with no bound.",
    depends_on_state=True,
)

# Nothing can be said.
MACHINE_BUSY = Cause(
    "machine-busy",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="The machine was too busy to measure GPU time",
    why="Hooks pace work by sleeping, and sleepers were woken late.",
    fix="Run the suite `compute` again while less else runs.",
)
LIMIT_NOT_STATED = Cause(
    "limit-not-stated",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="The hook limits memory, but the manifest has no `memory_limit`",
    why="Without the limit, a fair refusal or a smaller total cannot be told from a wrong one.",
    fix="Add `memory_limit: SIZE` to a manifest, with the limit that the hook is given here. If the hook is not meant "
    "to limit memory, these refusals and totals are faults.",
)
PROGRAM_FAILED = Cause(
    "program-failed",
    Verdict.INCONCLUSIVE,
    Stage.DEATH,
    title="The audited program failed",
    why="It may not have made all its calls, and an audit has no control run to show whether the hook is the reason.",
    fix="Audit it without --hook. If it then succeeds, `cuconform run` may find what the hook changes.",
)
UNMODELLED = Cause(
    "unmodelled",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="Failures may be due to a call that the stand-in does not model",
    why='That call was answered with "not supported", so what followed may not be the hook\'s fault.',
    fix="Run these cases on a GPU.",
)
UNSEEN = Cause(
    "unseen",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="The hook loads the driver under a name that cuconform does not watch",
    why="Calls that it forwards that way cannot be checked.",
    fix="Give the driver's other name under `driver_names` or `files` in a manifest.",
)
GUESS = Cause(
    "guess",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="The process crashed or hung on guessed arguments",
    why="The sweep cannot make valid arguments for these calls, so this may not be the hook's fault.",
    fix="Have these wrappers look at no handle or pointer before the driver has accepted it.",
)
SKIPPED = Cause(
    "skipped",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="Checks could not be made",
    why="Something that they need failed or died first, so nothing is known of these calls.",
    fix="Fix that failure, and these checks will run.",
)
UNCONFIRMED = Cause(
    "unconfirmed",
    Verdict.INCONCLUSIVE,
    Stage.EFFECT,
    title="Hangs could not be confirmed",
    why="There were too many to wait the whole time limit for each, and a shorter wait proves nothing.",
    fix="Fix the hangs that were confirmed, or run one family at a time with --entry.",
)
BROKEN = Cause(
    "broken",
    Verdict.BROKEN,
    Stage.EFFECT,
    title="Some runs without the hook failed",
    why="This is the fault of the suite or the machine, never the hook's, and those checks say nothing.",
    fix="Run that cell with no hook. If it still fails, report it with this run's results.",
)

# The changes for which a finding may offer an `allow` line.
OFFERING = frozenset(c.name for c in (ARGUMENT_CHANGED, OUTPUT_CHANGED, REROUTED, SWALLOWED, REPEATED))
