/* Calling the loader as another object. It takes the object that it will return to for its caller. */
#include "witness.h"

enum { RET = 0xc3 };

extern char invoke_as_returns[] __attribute__((visibility("hidden")));
uintptr_t invoke_as(uintptr_t return_instruction, uintptr_t target, uint64_t first, uint64_t second);

uintptr_t invoke_from(uintptr_t return_address, uintptr_t target, const uint64_t *words)
{
    while (*(const uint8_t *)return_address != RET)
        return_address++;
    return invoke_as(return_address, target, words[0], words[1]);
}

bool is_invoked_from(const uint64_t *stack)
{
    return *(const uint8_t *)stack[-1] == RET && stack[0] == (uintptr_t)invoke_as_returns;
}
