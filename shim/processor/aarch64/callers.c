/* Calling the loader as another object. It takes the object that it will return to for its caller. */
#include "witness.h"

#define POPS_FRAME UINT32_C(0xa8c07bfd) /* ldp x29, x30, [sp], #N */
#define FRAME_SIZE UINT32_C(0x001f8000) /* the bits of a positive N / 8 */
#define AUTIASP UINT32_C(0xd50323bf)
#define RET UINT32_C(0xd65f03c0)

extern char invoke_as_returns[] __attribute__((visibility("hidden")));
uintptr_t invoke_as(const uint32_t *epilogue, uintptr_t target, uint64_t first, uint64_t second, uint64_t frame_size,
                    uint64_t is_signed);

/* Every linker ends an object's code with such an epilogue, in .fini. */
uintptr_t invoke_from(uintptr_t return_address, uintptr_t target, const uint64_t *words)
{
    const struct object *caller = object_at(return_address);
    for (const uint32_t *code = (const uint32_t *)return_address; caller && (uintptr_t)(code + 2) <= caller->code_end; code++) {
        if ((*code & ~FRAME_SIZE) != POPS_FRAME || !(*code & FRAME_SIZE))
            continue;
        bool is_signed = code[1] == AUTIASP;
        if (code[1 + is_signed] == RET)
            return invoke_as(code, target, words[0], words[1], (*code & FRAME_SIZE) >> 12, is_signed);
    }
    return invoke((void *)target, words, 2);
}

bool is_invoked_from(const uint64_t *stack)
{
    return (*(const uint32_t *)stack[-1] & ~FRAME_SIZE) == POPS_FRAME && code_address(stack[1]) == (uintptr_t)invoke_as_returns;
}
