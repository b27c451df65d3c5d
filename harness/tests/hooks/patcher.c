/* Patches cuMemAlloc_v2 in place, and exports nothing of the driver's. Its trampoline goes back by way of r11.
 *
 *     -DAT=6       leaves the first instruction, and patches after it
 *     -DLATE       patches in the first call of cuMemFree_v2, which it patches at load time
 *     -DRESOLVED   patches the address that the resolver gives
 *     -DNARROW     has a fault: it cuts the size to 32 bits */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#ifndef AT
#define AT 0
#endif
enum { MOVED = 16 - AT, PAGE = 4096 };

static int (*real_alloc)(uint64_t *, size_t), (*real_free)(uint64_t);
static void *driver;

static void *find(const char *name, const char *family)
{
    void *address = dlsym(driver, name);
#ifdef RESOLVED
    ((int (*)(const char *, void **, int, uint64_t))dlsym(driver, "cuGetProcAddress"))(family, &address, 11030, 0);
#endif
    (void)family;
    return address;
}

static uint8_t *far_jump(uint8_t *at, const void *to)
{
    at = mempcpy(at, "\x49\xbb", 2); /* movabs to, %r11; jmp *%r11 */
    return mempcpy(mempcpy(at, &to, 8), "\x41\xff\xe3", 3);
}

/* Returns the original. The patch is a jump of five bytes, to a page nearby. */
static void *patch(uint8_t *function, void *wrapper)
{
    const int everything = PROT_READ | PROT_WRITE | PROT_EXEC;
    uint8_t *at = function + AT, *near = mmap(NULL, PAGE, everything, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t *original = far_jump(near, wrapper);
    far_jump(mempcpy(original, at, MOVED), at + MOVED);
    mprotect((void *)((uintptr_t)at & -(uintptr_t)PAGE), PAGE, everything);
    int32_t distance = (int32_t)(near - at - 5);
    *at = 0xe9;
    memcpy(at + 1, &distance, sizeof distance);
    return original;
}

static int wrap_alloc(uint64_t *address, size_t size)
{
#ifdef NARROW
    size = (uint32_t)size;
#endif
    return real_alloc(address, size);
}

static void patch_alloc(void)
{
    if (!real_alloc)
        real_alloc = patch(find("cuMemAlloc_v2", "cuMemAlloc"), wrap_alloc);
}

static int wrap_free(uint64_t address)
{
    patch_alloc();
    return real_free(address);
}

__attribute__((constructor)) static void start(void)
{
    if (!(driver = dlopen("libcuda.so.1", RTLD_NOW)))
        return;
    real_free = patch(find("cuMemFree_v2", "cuMemFree"), wrap_free);
#ifndef LATE
    patch_alloc();
#endif
}
