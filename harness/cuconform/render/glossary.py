"""What the report's words mean, for a reader who has not met them."""

from cuconform.results.model import Verdict

VERDICTS: dict[str, str] = {
    Verdict.PASS: "The call went through the hook to the expected entry point, and behaviour held.",
    Verdict.BYPASSED: "A call reached the driver without the hook, or a limit did not hold.",
    Verdict.WRONG_ENTRY: "The hook gave or called another version, or the other stream mode.",
    Verdict.DIVERGED: "An argument, output, result, order or answer differs from that with no hook.",
    Verdict.CRASHED: "The process died with the hook, and not without it.",
    Verdict.TIMED_OUT: "The process hung with the hook, and not without it.",
    Verdict.UNCLAIMED: "The hook does not intercept this function.",
    Verdict.UNSUPPORTED: "The check cannot be made with this toolkit, driver or manifest.",
    Verdict.INCONCLUSIVE: "The check was made, and shows neither right nor wrong.",
    Verdict.BROKEN: "The run with no hook went wrong, which is not the hook's fault.",
}
_ITSELF = ", not as exported but as it is returned for its own name, which the runtime uses"
# In the order of the report's columns.
ROUTES = {
    "lazy": "linked, bound at the first call",
    "now": "linked, bound when the program loads",
    "noplt": "linked, with -fno-plt",
    "dlsym": "dlsym on the library's handle",
    "dlsym-default": "dlsym with RTLD_DEFAULT",
    "dlsym-next": "dlsym with RTLD_NEXT",
    "cuGetProcAddress": "cuGetProcAddress",
    "cuGetProcAddress-self": f"cuGetProcAddress{_ITSELF}",
    "cuGetProcAddress_v2": "cuGetProcAddress_v2",
    "cuGetProcAddress_v2-self": f"cuGetProcAddress_v2{_ITSELF}",
}
SWEEP_STEPS = {
    "small": "with ordinary arguments",
    "wide": "with sizes over 4 GiB, and with other flags and a stream if it takes those",
    "other-flags": "with other flags and a stream, and a size that fits the limit",
    "error": "the driver was made to fail it",
    "busy": "the work that it asks about has not finished",
    "read": "followed by a blocking copy",
    "first": "the first of its process",
    "null-output": "with null for one output",
    "null-input": "with null for the struct that describes it",
    "before-init": "made before cuInit or nvmlInit, as the first of its process",
    "sizes": "with a size near a number that the hook compares with",
    "values": "with each value of an enumeration, with an invalid value or device, or with a length of 1",
    "too-large": "it asks for more memory than the GPU has",
    "other-thread": "made by another thread than the one that created its objects",
    "repeated": "made more often than a number that the hook compares with",
}
VARIANTS = {
    "shared-legacy": "libcudart.so, with the legacy default stream",
    "shared-per-thread": "libcudart.so, with a default stream for each thread",
    "static-legacy": "the runtime linked in, with the legacy default stream",
    "static-per-thread": "the runtime linked in, with a default stream for each thread",
    "linked": "a probe that is linked to the driver",
    "dlsym": "a probe that finds its functions with dlsym",
    "resolver": "a probe that finds its functions with cuGetProcAddress, as the runtime does",
}
