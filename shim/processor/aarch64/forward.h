/* For correct/tail-calls.c. The first jumps to `forward` with the address of a slot at label 2. */
#define JUMP_WITH_SLOT "adrp x17, 2b\nadd x17, x17, :lo12:2b\nb forward\n"

/* No entry point has more than two arguments in floating-point registers. */
#define FORWARD                                      \
    "    adrp x16, has_more_to_do\n"                 \
    "    ldr x16, [x16, :lo12:has_more_to_do]\n"     \
    "    cbnz x16, 1f\n"                             \
    "    ldr x16, [x17, #16]\n"                      \
    "    cbnz x16, 3f\n"                             \
    "1:  stp x29, x30, [sp, #-96]!\n"                \
    "    stp x0, x1, [sp, #16]\n"                    \
    "    stp x2, x3, [sp, #32]\n"                    \
    "    stp x4, x5, [sp, #48]\n"                    \
    "    stp x6, x7, [sp, #64]\n"                    \
    "    stp d0, d1, [sp, #80]\n"                    \
    "    mov x0, x17\n"                              \
    "    bl prepare\n"                               \
    "    mov x16, x0\n"                              \
    "    ldp x0, x1, [sp, #16]\n"                    \
    "    ldp x2, x3, [sp, #32]\n"                    \
    "    ldp x4, x5, [sp, #48]\n"                    \
    "    ldp x6, x7, [sp, #64]\n"                    \
    "    ldp d0, d1, [sp, #80]\n"                    \
    "    ldp x29, x30, [sp], #96\n"                  \
    "3:  br x16\n"
