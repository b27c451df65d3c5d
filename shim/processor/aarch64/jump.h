#define DLSYM_VERSION "GLIBC_2.17"
#define JUMP_TO_CHOICE(chooser)              \
    "    hint #34\n" /* bti c */             \
    "    stp x29, x30, [sp, #-32]!\n"        \
    "    .cfi_adjust_cfa_offset 32\n"        \
    "    .cfi_rel_offset x30, 8\n"           \
    "    stp x0, x1, [sp, #16]\n"            \
    "    mov x2, x30\n"                      \
    "    bl " chooser "\n"                   \
    "    mov x16, x0\n"                      \
    "    ldp x0, x1, [sp, #16]\n"            \
    "    ldp x29, x30, [sp], #32\n"          \
    "    .cfi_adjust_cfa_offset -32\n"       \
    "    .cfi_restore x30\n"                 \
    "    br x16\n"
