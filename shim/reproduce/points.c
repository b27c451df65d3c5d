/* The hook's calls of the C library's functions in POINTS come here first, so that one can be paused or can fail. */
#include <errno.h>

#include "next_function.h"
#include "player.h"

typedef long any_function(long, long, long, long, long, long);
enum outcome { GOES_ON, GIVES_MINUS_ONE, GIVES_NULL, GIVES_THE_CODE, IS_CUT_SHORT, OPENS_EMPTY_FILE };

static inline bool is_in_hook(void *address)
{
    Dl_info holder, own;
    if (!dladdr(address, &holder) || !dladdr((void *)is_in_hook, &own) || holder.dli_fbase == own.dli_fbase)
        return false;
    static const char *const others[] = {"/libc.so", "/libc-", "/ld-", "/libcuda.so", "/libnvidia-", "/libcuconform_"};
    for (unsigned index = 0; index < sizeof others / sizeof *others; index++)
        if (strstr(holder.dli_fname, others[index]))
            return false;
    return true;
}

/* Of its calls, `skipped` succeed, and the next `times` have this outcome. */
#define POINT(name, skipped, times, outcome, code)                                            \
    any_function instead_of_##name __asm__(#name);                                            \
    extern any_function inner_##name __asm__("__libc_" #name) __attribute__((weak));          \
    long instead_of_##name(long a, long b, long c, long d, long e, long f)                    \
    {                                                                                         \
        static any_function *next;                                                            \
        static _Atomic long count;                                                            \
        bool is_hooks = (times || paused_function) && is_in_hook(__builtin_return_address(0)); \
        long turn = is_hooks ? count++ - skipped : -1;                                        \
        next = next ?: inner_##name ?: (any_function *)next_function(#name);                  \
        if (is_hooks)                                                                         \
            pause_if_due(#name);                                                              \
        if (turn < 0 || turn >= times)                                                        \
            return next(a, b, c, d, e, f);                                                    \
        if (outcome == IS_CUT_SHORT)                                                          \
            return next(a, b, c / 2, d, e, f);                                                \
        if (outcome == OPENS_EMPTY_FILE)                                                      \
            return next((long)"/dev/null", b, c, d, e, f);                                    \
        errno = code;                                                                         \
        return outcome == GIVES_THE_CODE ? code : -(outcome == GIVES_MINUS_ONE);              \
    }
POINTS(POINT)
