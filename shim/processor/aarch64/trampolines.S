/* The ways into the witness. None needs a signature: each saves the argument registers and calls
 *
 *     struct outcome handler(unsigned number, uint64_t words[MAX_WORDS], const uint64_t *stack);
 *
 * An outcome is a value to return, or an address to go on to as if the witness had not been there. */
    .text

.macro ENTER name, handler
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    sub sp, sp, #512
    stp x0, x1, [sp]
    stp x2, x3, [sp, #16]
    stp x4, x5, [sp, #32]
    stp d0, d1, [sp, #48]
    stp d2, d3, [sp, #64]
    stp x6, x7, [sp, #80]
    str x8, [sp, #504]
    mov w0, w17
    mov x1, sp
    add x2, x29, #16
    bl \handler
    mov x16, x1
    cbz x16, 1f
    ldp x0, x1, [sp]
    ldp x2, x3, [sp, #16]
    ldp x4, x5, [sp, #32]
    ldp d0, d1, [sp, #48]
    ldp d2, d3, [sp, #64]
    ldp x6, x7, [sp, #80]
    ldr x8, [sp, #504]
1:  mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    cbnz x16, 2f
    ret
2:  br x16
    .cfi_endproc
    .size \name, . - \name
.endm

    ENTER enter_thunk, on_thunk
    ENTER enter_below, on_export

/* The addresses that the program is given, one for each binding. */
    .balign 16
    .globl thunks
    .hidden thunks
thunks:
    .cfi_startproc
    .set number, 0
    .rept 32768
    mov w17, #number
    b enter_thunk
    brk #0
    brk #0
    .set number, number + 1
    .endr
    .cfi_endproc

/* invoke_as(epilogue, target, first, second, frame_size, is_signed): calls target so that it returns to the end of a
 * function in another object, which pops a frame of that size that leads back here. See callers.c. */
    .globl invoke_as
    .hidden invoke_as
    .type invoke_as, %function
invoke_as:
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    adr x30, invoke_as_returns
    cbz x5, 1f
    hint #25 /* paciasp */
1:  sub sp, sp, x4
    stp x29, x30, [sp]
    mov x30, x0
    mov x16, x1
    mov x0, x2
    mov x1, x3
    br x16
    .globl invoke_as_returns
    .hidden invoke_as_returns
invoke_as_returns:
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
    .size invoke_as, . - invoke_as

    .section .note.GNU-stack, "", %progbits
