/* What the children print. Only the start and the end are kept, so a hook cannot fill the disk with it. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

enum { KEPT = 8192, CHUNK = 65536 };
int output_reader = -1;
static char head[KEPT], tail[KEPT + CHUNK];
static size_t head_size, tail_size, dropped;

int output_open(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        fail("cannot make a pipe");
    fcntl(output_reader = ends[0], F_SETFL, O_NONBLOCK);
    return ends[1];
}

void output_drain(void)
{
    for (int reads = 0; reads < 64; reads++) {
        bool in_head = head_size < KEPT;
        ssize_t got = in_head ? read(output_reader, head + head_size, KEPT - head_size) : read(output_reader, tail + tail_size, CHUNK);
        if (got <= 0)
            return;
        *(in_head ? &head_size : &tail_size) += (size_t)got;
        if (tail_size > KEPT) {
            dropped += tail_size - KEPT;
            memmove(tail, tail + tail_size - KEPT, KEPT);
            tail_size = KEPT;
        }
    }
}

bool output_contains(const char *text)
{
    return memmem(head, head_size, text, strlen(text)) || memmem(tail, tail_size, text, strlen(text));
}

void output_save(const char *path)
{
    output_drain();
    FILE *file = head_size ? fopen(path, "w") : NULL;
    if (!file)
        return;
    fwrite(head, 1, head_size, file);
    if (dropped)
        fprintf(file, "\n[%zu bytes left out]\n", dropped);
    fwrite(tail, 1, tail_size, file);
    fclose(file);
}
