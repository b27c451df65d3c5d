/* Opens plugin.c's library twice, and has it allocate each time. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    int failed = argc < 2;
    for (int round = 0; round < 2 && !failed; round++) {
        void *plugin = dlopen(argv[1], RTLD_LAZY);
        int (*allocate)(void) = plugin ? (int (*)(void))dlsym(plugin, "allocate") : 0;
        failed = !allocate || allocate() || allocate();
    }
    return failed;
}
