/* A wrapper for every entry point that needs no signature: it jumps to the driver, and leaves no frame. */
#include "entry_names.h"
#include "forward.h"
#include "pointers.h"

#define STUB(name)                                     \
    __asm__(".pushsection .rodata\n"                   \
            "1: .asciz \"" #name "\"\n"                \
            ".section wrapped, \"aw\"\n"               \
            ".balign 8\n"                              \
            "2: .quad 1b, 3f, 0\n"                     \
            ".text\n"                                  \
            ".balign 4\n"                              \
            ".weak " #name "\n"                        \
            ".type " #name ", %function\n" #name ":\n" \
            "3: " JUMP_WITH_SLOT                       \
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

__asm__(".pushsection .text\n.balign 4\nforward:\n" FORWARD ".popsection");
