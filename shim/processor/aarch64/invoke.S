/* uint64_t invoke(void *target, const uint64_t *words, uint64_t count): calls with any signature.
 * A fourth argument is where a function that returns a large struct is to put it. */
    .text
    .globl invoke, invoke_with_result
    .hidden invoke, invoke_with_result
    .type invoke, %function
    .type invoke_with_result, %function
invoke:
invoke_with_result:
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov x16, x0
    mov x9, x1
    mov x8, x3
    cmp x2, #10
    b.ls 2f
    ldp x6, x7, [x9, #80]
    subs x2, x2, #12
    b.ls 2f
    add x10, x2, #1
    and x10, x10, #-2
    sub sp, sp, x10, lsl #3
    add x11, x9, #96
1:  subs x2, x2, #1
    ldr x10, [x11, x2, lsl #3]
    str x10, [sp, x2, lsl #3]
    b.ne 1b
2:  ldp x0, x1, [x9]
    ldp x2, x3, [x9, #16]
    ldp x4, x5, [x9, #32]
    ldp d0, d1, [x9, #48]
    ldp d2, d3, [x9, #64]
    blr x16
    .globl invoke_returns
    .hidden invoke_returns
invoke_returns:
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
    .size invoke, . - invoke

    .section .note.GNU-stack, "", %progbits
