/* A wrapper for every entry point that needs no signature: it jumps to the driver, and leaves no frame. */
#include "entry_names.h"
#include "pointers.h"

#define STUB(name)                                     \
    __asm__(".pushsection .rodata\n"                   \
            "1: .asciz \"" #name "\"\n"                \
            ".section wrapped, \"aw\"\n"               \
            ".balign 8\n"                              \
            "2: .quad 1b, 3f, 0\n"                     \
            ".text\n"                                  \
            ".weak " #name "\n"                        \
            ".type " #name ", @function\n" #name ":\n" \
            "3: lea 2b(%rip), %r11\n"                  \
            "   jmp forward\n"                         \
            ".popsection");
ENTRY_NAMES(STUB)

/* Another file may define this, and wrappers of its own in place of some of these. */
extern void before_each_call(void) __attribute__((weak, visibility("hidden")));
__attribute__((used)) static void (*const volatile has_more_to_do)(void) = before_each_call;

__attribute__((used)) static void *prepare(struct wrapped *slot)
{
    if (before_each_call)
        before_each_call();
    return real_of(slot);
}

/* No entry point has more than two arguments in floating-point registers. */
__asm__(".pushsection .text\n"
        "forward:\n"
        "    cmpq $0, has_more_to_do(%rip)\n"
        "    jne 1f\n"
        "    cmpq $0, 16(%r11)\n"
        "    je 1f\n"
        "    jmp *16(%r11)\n"
        "1:  .irp register, rdi, rsi, rdx, rcx, r8, r9\n"
        "    push %\\register\n"
        "    .endr\n"
        "    sub $24, %rsp\n"
        "    movq %xmm0, (%rsp)\n"
        "    movq %xmm1, 8(%rsp)\n"
        "    mov %r11, %rdi\n"
        "    call prepare\n"
        "    movq (%rsp), %xmm0\n"
        "    movq 8(%rsp), %xmm1\n"
        "    add $24, %rsp\n"
        "    .irp register, r9, r8, rcx, rdx, rsi, rdi\n"
        "    pop %\\register\n"
        "    .endr\n"
        "    jmp *%rax\n"
        ".popsection");
