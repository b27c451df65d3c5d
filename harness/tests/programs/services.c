/* Uses what the witness offers to probes. */
#include <string.h>
#include <time.h>

#include "probe_driver.h"
#include "witness_link.h"

extern struct cuconform_link *cuconform_link;

static void zeroes(void)
{
    EXPECT(!strcmp((const char *)MADE_UP_TEXT, "made up"));
    EXPECT(!((const char *)ZEROES)[0] && !((const char *)ZEROES)[ZEROES_SIZE - 1]);
}

/* Under deferrer.c, cuInit only forwards and cuMemFree_v2 keeps state. */
static void digest(void)
{
    OK(cuInit(0));
    uint64_t before = cuconform_link->hook_digest();
    OK(cuInit(0));
    EXPECT(cuconform_link->hook_digest() == before);
    OK(cuMemFree_v2(0));
    EXPECT(cuconform_link->hook_digest() != before);
}

static void overtake(void)
{
    probe_delay(2000);
    OK(cuMemFree_v2(0));
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    OK(cuInit(0));
}

STEPS({"zeroes", zeroes}, {"digest", digest}, {"overtake", overtake})
