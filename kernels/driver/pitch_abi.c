/* Both forms of cuMemAllocPitch with their true signatures, and the deprecated texture reference. */
#include "common.h"

#define GUARD 0xa5a5a5a5u
enum { WIDTH = 4000, HEIGHT = 16 };

/* The guards lie before, between and after the call's first two arguments. */
static void check_guards(uint64_t before, uint64_t between, uint64_t after)
{
    if (before != GUARD || between != GUARD || after != GUARD)
        probe_fact("overrun", after != GUARD);
    EXPECT(before == GUARD && between == GUARD && after == GUARD);
}

static void legacy(void)
{
    struct {
        unsigned before, address, between, pitch, after;
    } out = {GUARD, 0, GUARD, 0, GUARD};
    start();
    OBSERVE(cuMemAllocPitch(&out.address, &out.pitch, WIDTH, HEIGHT, 4));
    check_guards(out.before, out.between, out.after);
}

static void current(void)
{
    struct {
        uint64_t before;
        CUdeviceptr address;
        uint64_t between;
        size_t pitch;
        uint64_t after;
    } out = {GUARD, ~(CUdeviceptr)0, GUARD, ~(size_t)0, GUARD};
    start();
    OK(cuMemAllocPitch_v2(&out.address, &out.pitch, WIDTH, HEIGHT, 4));
    check_guards(out.before, out.between, out.after);
    EXPECT(out.pitch >= WIDTH && out.pitch < 2 * WIDTH);
    OK(cuMemsetD2D8_v2(out.address, out.pitch, 1, WIDTH, HEIGHT));
    OK(cuMemFree_v2(out.address));
}

static void texture_reference(void)
{
    CUtexref texture = NULL;
    OK(cuModuleGetTexRef(&texture, the_module(), "texture"));
    EXPECT(texture != NULL);
    OBSERVE(cuModuleGetTexRef(&texture, the_module(), "absent"));
}

STEPS({"legacy", legacy}, {"v2", current}, {"texture-reference", texture_reference})
