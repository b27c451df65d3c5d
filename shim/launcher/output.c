/* What the children print. Only the start and the end are kept, so a hook cannot fill the disk with it.
 * The start of what comes by the program's standard output is also kept apart. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

enum { KEPT = 8192, CHUNK = 65536 };
int output_readers[2];
static char head[KEPT], tail[KEPT + CHUNK], printed[200];
static size_t head_size, tail_size, dropped, printed_size;

int output_open(bool is_standard)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        fail("cannot make a pipe");
    fcntl(output_readers[is_standard] = ends[0], F_SETFL, O_NONBLOCK);
    return ends[1];
}

static void drain(bool is_standard)
{
    for (int reads = 0; reads < 64; reads++) {
        bool in_head = head_size < KEPT;
        char *place = in_head ? head + head_size : tail + tail_size;
        ssize_t got = read(output_readers[is_standard], place, in_head ? KEPT - head_size : CHUNK);
        if (got <= 0)
            return;
        for (ssize_t index = 0; is_standard && index < got && printed_size < sizeof printed; index++)
            printed[printed_size++] = place[index];
        *(in_head ? &head_size : &tail_size) += (size_t)got;
        if (tail_size > KEPT) {
            dropped += tail_size - KEPT;
            memmove(tail, tail + tail_size - KEPT, KEPT);
            tail_size = KEPT;
        }
    }
}

void output_drain(void)
{
    drain(true);
    drain(false);
}

bool output_contains(const char *text)
{
    return memmem(head, head_size, text, strlen(text)) || memmem(tail, tail_size, text, strlen(text));
}

void output_save(const char *path, const char *printed_path)
{
    output_drain();
    FILE *file = printed_size ? fopen(printed_path, "w") : NULL;
    if (file) {
        fwrite(printed, 1, printed_size, file);
        fclose(file);
    }
    file = head_size ? fopen(path, "w") : NULL;
    if (!file)
        return;
    fwrite(head, 1, head_size, file);
    if (dropped)
        fprintf(file, "\n[%zu bytes left out]\n", dropped);
    fwrite(tail, 1, tail_size, file);
    fclose(file);
}
