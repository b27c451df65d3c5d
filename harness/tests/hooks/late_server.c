/* A daemon whose calls come after the program has gone: 20 of them, 3 ms apart, from when $PIPE is opened. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
    puts("ready");
    fflush(stdout);
    close(open(getenv("PIPE"), O_WRONLY));
    for (int count = 0; count < 20; count++) {
        init(0);
        usleep(3000);
    }
    return pause();
}
