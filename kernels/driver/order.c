/* Work, and then something that depends on it. What a hook's own thread sends on is held back for a while, so a later
 * call that does not wait for it gets there first every time. */
#include "common.h"

enum { HELD_MS = 15 };

static void launch(struct addition *addition, CUstream stream)
{
    OK(cuLaunchKernel(the_kernel(), 1, 1, 1, 1, 1, 1, 0, stream, ARGUMENTS(*addition), NULL));
}

static CUstream new_stream(void)
{
    CUstream stream;
    start();
    the_kernel();
    OK(cuStreamCreate(&stream, 0));
    return stream;
}

static void read_back(struct addition addition, uint64_t due)
{
    uint64_t total = 0;
    OK(cuMemcpyDtoH_v2(&total, addition.total, sizeof total));
    DEMAND(total == due, "a blocking copy reads what the work before it has written",
           "it reads %#" PRIx64 ", not %#" PRIx64, total, due);
    OK(cuMemFree_v2(addition.total));
}

/* A launch takes its parameters before it returns, so the program may change them. */
static void blocking_copy(void)
{
    CUstream stream = new_stream();
    struct addition addition = new_addition();
    uint64_t due = 2 * (addition.small + addition.wide) + 1;
    probe_delay(HELD_MS);
    launch(&addition, stream);
    addition.small++;
    launch(&addition, NULL);
    addition.small = 0;
    read_back(addition, due);
}

static void fill_then_copy(void)
{
    CUstream stream = new_stream();
    struct addition addition = new_addition();
    probe_delay(HELD_MS);
    OK(cuMemsetD8Async(addition.total, 1, sizeof(uint64_t), stream));
    read_back(addition, 0x0101010101010101);
}

static void waits(void)
{
    CUstream stream = new_stream();
    struct addition addition = new_addition();
    CUevent event;
    OK(cuEventCreate(&event, 0));
    probe_delay(HELD_MS);
    launch(&addition, stream);
    OK(cuStreamSynchronize(stream));
    launch(&addition, stream);
    OK(cuEventRecord(event, stream));
    OK(cuEventSynchronize(event));
    launch(&addition, stream);
    OK(cuCtxSynchronize());
    read_back(addition, 3 * (addition.small + addition.wide));
}

static void one_stream(void)
{
    CUstream stream = new_stream();
    struct addition addition = new_addition();
    uint64_t first = 1000;
    probe_delay(HELD_MS);
    launch(&addition, stream);
    OK(cuMemcpyHtoDAsync_v2(addition.total, &first, sizeof first, stream));
    launch(&addition, stream);
    OK(cuStreamSynchronize(stream));
    read_back(addition, first + addition.small + addition.wide);
}

static void stream_ordered(void)
{
    CUstream stream = new_stream();
    CUdeviceptr memory = 0;
    probe_delay(HELD_MS);
    OK(cuMemAllocAsync(&memory, MIB, stream));
    DEMAND(memory, "cuMemAllocAsync has written its address when it returns", "it is still null");
    OK(cuMemsetD8Async(memory, 1, MIB, stream));
    OK(cuMemFreeAsync(memory, stream));
    OK(cuStreamSynchronize(stream));
}

/* Large and odd enough that a hook which moves data in pieces has several, and a remainder. */
static void large_copies(void)
{
    enum { SIZE = (5 << 20) + 17 };
    static unsigned char sent[SIZE], received[SIZE];
    CUdeviceptr first, second;
    for (unsigned at = 0; at < SIZE; at++)
        sent[at] = (unsigned char)(at % 251 + (at >> 16));
    start();
    OK(cuMemAlloc_v2(&first, SIZE));
    OK(cuMemAlloc_v2(&second, SIZE));
    OK(cuMemcpyHtoD_v2(first, sent, SIZE));
    OK(cuMemcpyDtoD_v2(second, first, SIZE));
    OK(cuMemcpyDtoH_v2(received, second, SIZE));
    DEMAND(!memcmp(sent, received, SIZE), "five megabytes come back as they were sent", "they differ");
    OK(cuMemFree_v2(first));
    OK(cuMemFree_v2(second));
}

/* The driver waits for a copy with pageable memory even if it is not asked to, so only pinned memory shows this. */
static void pinned_copies(void)
{
    struct addition addition = new_addition();
    uint64_t *pinned;
    OK(cuMemAllocHost_v2((void **)&pinned, sizeof *pinned));
    *pinned = 5;
    launch_spinner(new_spinner(), NULL);
    OK(cuMemcpyHtoD_v2(addition.total, pinned, sizeof *pinned));
    *pinned = 0;
    launch_spinner(new_spinner(), NULL);
    OK(cuMemcpyDtoH_v2(pinned, addition.total, sizeof *pinned));
    uint64_t read = *pinned;
    OK(cuCtxSynchronize());
    DEMAND(read == 5, "a blocking copy has finished with pinned memory when it returns",
           "5 was sent and read back behind a kernel, and came back as %" PRIu64, read);
    OK(cuMemFreeHost(pinned));
    OK(cuMemFree_v2(addition.total));
}

/* Pageable memory has been read when each call returns, though the copies are still queued. */
static void staged_copies(void)
{
    uint64_t found[3] = {0}, sent;
    CUdeviceptr memory;
    CUstream stream = new_stream();
    OK(cuMemAlloc_v2(&memory, sizeof found));
    launch_spinner(new_spinner(), stream);
    for (unsigned index = 0; index < COUNT_OF(found); index++) {
        sent = index + 1;
        OK(cuMemcpyHtoDAsync_v2(memory + index * sizeof sent, &sent, sizeof sent, stream));
    }
    sent = 0;
    OK(cuStreamSynchronize(stream));
    OK(cuMemcpyDtoH_v2(found, memory, sizeof found));
    DEMAND(found[0] == 1 && found[1] == 2 && found[2] == 3, "each queued copy carries the bytes that it was given",
           "1, 2 and 3 were sent behind a kernel, and arrived as %" PRIu64 ", %" PRIu64 " and %" PRIu64, found[0], found[1], found[2]);
    OK(cuMemFree_v2(memory));
}

/* A stream that does not block is ordered against a free by nothing but the free's own wait. */
static void reuse(void)
{
    struct addition first = new_addition();
    CUdeviceptr second;
    CUstream stream;
    the_kernel();
    OK(cuStreamCreate(&stream, 1));
    launch_spinner(new_spinner(), stream);
    launch(&first, stream);
    OK(cuMemFree_v2(first.total));
    OK(cuMemAlloc_v2(&second, sizeof(uint64_t)));
    OK(cuMemsetD8_v2(second, 0, sizeof(uint64_t)));
    OK(cuCtxSynchronize());
    uint64_t found = 0;
    OK(cuMemcpyDtoH_v2(&found, second, sizeof found));
    DEMAND(!found, "freed memory is given out again only when the work that used it is done",
           "an earlier kernel wrote %#" PRIx64 " into the new allocation", found);
    OK(cuMemFree_v2(second));
}

STEPS({"pinned-copies", pinned_copies}, {"reuse", reuse}, {"blocking-copy", blocking_copy}, {"fill-then-copy", fill_then_copy}, {"waits", waits},
      {"one-stream", one_stream}, {"stream-ordered", stream_ordered}, {"large-copies", large_copies}, {"staged-copies", staged_copies})
