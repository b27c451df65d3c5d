#define DLSYM_VERSION "GLIBC_2.2.5"
#define JUMP_TO_CHOICE(chooser)              \
    "    mov (%rsp), %rdx\n"                 \
    "    push %rdi\n"                        \
    "    push %rsi\n"                        \
    "    push %rdx\n"                        \
    "    .cfi_adjust_cfa_offset 24\n"        \
    "    call " chooser "@PLT\n"             \
    "    pop %rdx\n"                         \
    "    pop %rsi\n"                         \
    "    pop %rdi\n"                         \
    "    .cfi_adjust_cfa_offset -24\n"       \
    "    jmp *%rax\n"
