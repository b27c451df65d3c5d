/* The ways into the witness. None needs a signature: each saves the argument registers and calls
 *
 *     struct outcome handler(unsigned number, uint64_t words[MAX_WORDS], const uint64_t *stack);
 *
 * An outcome is a value to return, or an address to go on to as if the witness had not been there. */
    .text

.macro ENTER name, handler
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $512, %rsp
    mov %rdi, 0(%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    mov %rcx, 24(%rsp)
    mov %r8, 32(%rsp)
    mov %r9, 40(%rsp)
    movq %xmm0, 48(%rsp)
    movq %xmm1, 56(%rsp)
    movq %xmm2, 64(%rsp)
    movq %xmm3, 72(%rsp)
    mov %r11d, %edi
    mov %rsp, %rsi
    lea 16(%rbp), %rdx
    call \handler
    mov %rdx, %r11
    test %rdx, %rdx
    jnz 1f
    .cfi_remember_state
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_restore_state
1:  mov 0(%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdx
    mov 24(%rsp), %rcx
    mov 32(%rsp), %r8
    mov 40(%rsp), %r9
    movq 48(%rsp), %xmm0
    movq 56(%rsp), %xmm1
    movq 64(%rsp), %xmm2
    movq 72(%rsp), %xmm3
    leave
    .cfi_def_cfa %rsp, 8
    jmp *%r11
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
    mov $number, %r11d
    .byte 0xe9
    .long enter_thunk - . - 4
    .skip 5, 0xcc
    .set number, number + 1
    .endr
    .cfi_endproc

/* invoke_as(return_instruction, target, first, second): calls target so that its return address is a `ret`
 * in another object. dlsym takes that object for its caller, as RTLD_NEXT and RTLD_DEFAULT need. */
    .globl invoke_as
    .hidden invoke_as
    .type invoke_as, @function
invoke_as:
    .cfi_startproc
    push %rdi
    .cfi_adjust_cfa_offset 8
    lea invoke_as_returns(%rip), %rax
    push %rax
    push %rax
    push %rdi
    .cfi_adjust_cfa_offset 24
    mov %rsi, %r11
    mov %rdx, %rdi
    mov %rcx, %rsi
    jmp *%r11
    .cfi_adjust_cfa_offset -16
    .globl invoke_as_returns
    .hidden invoke_as_returns
invoke_as_returns:
    add $16, %rsp
    .cfi_adjust_cfa_offset -16
    ret
    .cfi_endproc
    .size invoke_as, . - invoke_as

    .section .note.GNU-stack, "", @progbits
