/* For each pair of arguments WHO NAME, has that function of asker.c, or the program, open the name. It prints which
 * library that gave. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *replacement = NULL;
    for (int index = 1; index < argc; index += 2) {
        void *(*ask)(const char *) = (void *(*)(const char *))dlsym(replacement, argv[index]);
        ask = ask ? ask : (void *(*)(const char *))dlsym(RTLD_DEFAULT, argv[index]);
        void *handle = ask ? ask(argv[index + 1]) : dlopen(argv[index + 1], RTLD_NOW);
        replacement = handle && dlsym(handle, "hook") ? handle : replacement;
        puts(!handle ? "nothing" : handle == replacement ? "replacement" : "driver");
    }
    return 0;
}
