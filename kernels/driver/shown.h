/* The memory in use on the current device, as CUDA and NVML show it to the program. */
#pragma once
#include <dlfcn.h>

#include "ways.h"

enum view { BY_CUDA, BY_NVML, BY_NVML_V2, VIEWS };
static const char *const view_names[VIEWS] = {"cuMemGetInfo_v2", "nvmlDeviceGetMemoryInfo", "nvmlDeviceGetMemoryInfo_v2"};

struct shown {
    size_t used, available, total;
};

static inline void *of_nvml(const char *name)
{
    void *found = dlsym(dlopen("libnvidia-ml.so.1", RTLD_NOW), name);
    if (!found)
        probe_skip("NVML lacks a function that this needs");
    return found;
}
#define NVML(name) ((__typeof__(&name))of_nvml(#name))

/* CUDA's number for a device need not be NVML's. */
static inline nvmlDevice_t card_of(CUdevice device)
{
    char bus[32];
    nvmlDevice_t card;
    OK(cuDeviceGetPCIBusId(bus, sizeof bus, device));
    OK(NVML(nvmlInit_v2)());
    OK(NVML(nvmlDeviceGetHandleByPciBusId_v2)(bus, &card));
    return card;
}

static inline struct shown shown_by(enum view view)
{
    struct shown shown;
    nvmlMemory_t first;
    nvmlMemory_v2_t second = {.version = sizeof second | 2 << 24};
    CUdevice device;
    OK(cuCtxGetDevice(&device));
    if (view == BY_CUDA) {
        OK(cuMemGetInfo_v2(&shown.available, &shown.total));
        shown.used = shown.total - shown.available;
    } else if (view == BY_NVML) {
        OK(NVML(nvmlDeviceGetMemoryInfo)(card_of(device), &first));
        shown = (struct shown){first.used, first.free, first.total};
    } else {
        OK(NVML(nvmlDeviceGetMemoryInfo_v2)(card_of(device), &second));
        shown = (struct shown){second.used, second.free, second.total};
    }
    return shown;
}

/* A view that shows the whole card is another case's finding. */
static inline struct shown first_shown_by(enum view view, size_t of_limit)
{
    struct shown shown = shown_by(view);
    if (is_limited() && shown.total > of_limit + of_limit / 16)
        probe_skip("the whole card is shown");
    return shown;
}

static inline int is_near(size_t one, size_t other, size_t of_limit)
{
    return (one > other ? one - other : other - one) <= 32 * MIB + rounding(of_limit); /* a pool takes 32 MiB at a time */
}

static inline void expect_shown(enum view view, struct shown before, size_t more, size_t of_limit, const char *what)
{
    struct shown now = shown_by(view);
    size_t left = before.available > more ? before.available - more : 0;
    int holds = is_near(now.used, before.used + more, of_limit) || (!left && is_near(now.used, now.total, of_limit));
    int adds_up = !now.available || now.used + now.available <= now.total + rounding(of_limit);
    if (!is_limited() || (holds && adds_up && is_near(now.available, left, of_limit)))
        return;
    probe_explain(NULL, view_names[view]);
    DEMAND(adds_up, "the memory shown as used and as free fits in the total", "%s gives %zu MiB used and %zu free, of %zu",
           view_names[view], now.used / MIB, now.available / MIB, now.total / MIB);
    DEMAND(0, "the memory shown as used and as free follows what is held",
           "with %zu MiB more held (%s), %s goes from %zu MiB used and %zu free to %zu and %zu", more / MIB, what, view_names[view],
           before.used / MIB, before.available / MIB, now.used / MIB, now.available / MIB);
}
