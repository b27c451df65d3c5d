/* Writing into a loaded object. Each page is left as it was found: a hook that has made one writable counts on it. */
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "witness.h"

/* The kernel adds nothing to a word, atomically, or says that it cannot. */
static bool is_writable(uintptr_t page)
{
    uint32_t nobody_waits = 0;
    return syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0, page, FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

void page_close(struct opened_page *page)
{
    if (page->was_guarded)
        mprotect((void *)page->start, page_size, PROT_READ);
    *page = (struct opened_page){0};
}

/* Closes the page that was open, if it is another. False if this one cannot be written. */
bool page_open(struct opened_page *page, const void *address, const struct object *object)
{
    uintptr_t start = (uintptr_t)address & -page_size;
    if (start == page->start)
        return true;
    page_close(page);
    bool is_guarded = !is_writable(start), is_code = start + page_size > object->code_start && start < object->code_end;
    if (is_guarded && (is_code || mprotect((void *)start, page_size, PROT_READ | PROT_WRITE)))
        return false;
    *page = (struct opened_page){start, is_guarded};
    return true;
}

void patch_word(uintptr_t *word, uintptr_t value, const struct object *object)
{
    struct opened_page page = {0};
    if (page_open(&page, word, object))
        *word = value;
    page_close(&page);
}
