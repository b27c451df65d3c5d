/* Looks at the driver as a hook would, from a library on the hook's side, and prints what it finds. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((constructor)) static void look(void)
{
    static const char *const spellings[] = {"libcuda.so", "libcuda.so.580.178.04", "/usr/lib64/libcuda.so.1"};
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *resolved = NULL;
    void *by_name = dlsym(driver, "cuMemAlloc_v2");
    int (*resolve)(const char *, void **, int, uint64_t) = dlsym(driver, "cuGetProcAddress");
    Dl_info info;
    resolve("cuMemAlloc", &resolved, 3020, 0);
    dladdr(resolved, &info);
    printf("%s %d", info.dli_sname, resolved == by_name);
    for (unsigned index = 0; index < 3; index++)
        printf(" %d", dlsym(dlopen(spellings[index], RTLD_NOW | RTLD_DEEPBIND), "cuMemAlloc_v2") == by_name);
    printf("\n");
}
