/* uint64_t invoke(void *target, const uint64_t *words, uint64_t count): calls with any signature. */
    .text
    .globl invoke
    .hidden invoke
    .type invoke, @function
invoke:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdi, %r11
    mov %rsi, %r10
    cmp $10, %rdx
    jbe 2f
    test $1, %dl
    jz 1f
    push $0
1:  push -8(%r10,%rdx,8)
    dec %rdx
    cmp $10, %rdx
    ja 1b
2:  mov 0(%r10), %rdi
    mov 8(%r10), %rsi
    mov 16(%r10), %rdx
    mov 24(%r10), %rcx
    mov 32(%r10), %r8
    mov 40(%r10), %r9
    movq 48(%r10), %xmm0
    movq 56(%r10), %xmm1
    movq 64(%r10), %xmm2
    movq 72(%r10), %xmm3
    mov $4, %eax
    call *%r11
    .globl invoke_returns
    .hidden invoke_returns
invoke_returns:
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size invoke, . - invoke

    .section .note.GNU-stack, "", @progbits
