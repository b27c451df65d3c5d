/* For correct/tail-calls.c. The first jumps to `forward` with the address of a slot at label 2. */
#define JUMP_WITH_SLOT "lea 2b(%rip), %r11\njmp forward\n"

/* No entry point has more than two arguments in floating-point registers. */
#define FORWARD                                      \
    "    cmpq $0, has_more_to_do(%rip)\n"            \
    "    jne 1f\n"                                   \
    "    cmpq $0, 16(%r11)\n"                        \
    "    je 1f\n"                                    \
    "    jmp *16(%r11)\n"                            \
    "1:  .irp register, rdi, rsi, rdx, rcx, r8, r9\n" \
    "    push %\\register\n"                         \
    "    .endr\n"                                    \
    "    sub $24, %rsp\n"                            \
    "    movq %xmm0, (%rsp)\n"                       \
    "    movq %xmm1, 8(%rsp)\n"                      \
    "    mov %r11, %rdi\n"                           \
    "    call prepare\n"                             \
    "    movq (%rsp), %xmm0\n"                       \
    "    movq 8(%rsp), %xmm1\n"                      \
    "    add $24, %rsp\n"                            \
    "    .irp register, r9, r8, rcx, rdx, rsi, rdi\n" \
    "    pop %\\register\n"                          \
    "    .endr\n"                                    \
    "    jmp *%rax\n"
