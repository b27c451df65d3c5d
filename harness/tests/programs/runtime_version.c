/* Prints the version of the runtime with this name. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int version = 0;
    int (*get)(int *) = (int (*)(int *))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "cudaRuntimeGetVersion");
    return get(&version) || printf("%d\n", version) < 0;
}
