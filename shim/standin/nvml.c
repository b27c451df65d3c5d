/* NVML's view of the same device. It lists this process alone, and only while it holds a context. */
#include <stdio.h>
#include <unistd.h>

#include "standin.h"

enum { UNINITIALISED = 1, INVALID = 2, NOT_FOUND = 6, TOO_SMALL = 7 };
#define NVML(name) EXPORT __typeof__(name) standin_##name; nvmlReturn_t standin_##name
#define CHECK(condition, code) do { if (!(condition)) return (nvmlReturn_t)(code); } while (0)
#define ABOUT(device, output) CHECK(users, UNINITIALISED); CHECK((device) == the_device && (output), INVALID)

static _Atomic int users;
static const nvmlDevice_t the_device = (nvmlDevice_t)&users;

static uint64_t used_now(void)
{
    CUresult entered = enter(NOTHING);
    uint64_t used = used_memory;
    leave(&entered);
    return used;
}

NVML(nvmlInit_v2)(void)
{
    users++;
    return 0;
}
SAME_AS(nvmlInit, nvmlInit_v2);

NVML(nvmlInitWithFlags)(unsigned flags)
{
    (void)flags;
    return standin_nvmlInit_v2();
}

NVML(nvmlShutdown)(void)
{
    CHECK(users, UNINITIALISED);
    users--;
    return 0;
}

EXPORT const char *standin_nvmlErrorString(nvmlReturn_t code)
{
    return code ? "NVML error" : "Success";
}

NVML(nvmlDeviceGetCount_v2)(unsigned *count)
{
    ABOUT(the_device, count);
    *count = 1;
    return 0;
}
SAME_AS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

NVML(nvmlDeviceGetHandleByIndex_v2)(unsigned index, nvmlDevice_t *device)
{
    ABOUT(index ? NULL : the_device, device);
    *device = the_device;
    return 0;
}
SAME_AS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);

NVML(nvmlDeviceGetHandleByUUID)(const char *id, nvmlDevice_t *device)
{
    return standin_nvmlDeviceGetHandleByIndex_v2(!id, device);
}
SAME_AS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByUUID);
SAME_AS(nvmlDeviceGetHandleByPciBusId_v2, nvmlDeviceGetHandleByUUID);

NVML(nvmlDeviceGetIndex)(nvmlDevice_t device, unsigned *index)
{
    ABOUT(device, index);
    *index = 0;
    return 0;
}
SAME_AS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex);

static nvmlReturn_t give_text(nvmlDevice_t device, char *text, unsigned size, const char *value)
{
    ABOUT(device, text);
    CHECK(strlen(value) < size, TOO_SMALL);
    strcpy(text, value);
    return 0;
}

NVML(nvmlDeviceGetName)(nvmlDevice_t device, char *name, unsigned size)
{
    return give_text(device, name, size, table_at(cuconform_link->table, device_facts()->name));
}

NVML(nvmlDeviceGetUUID)(nvmlDevice_t device, char *uuid, unsigned size)
{
    return give_text(device, uuid, size, "GPU-cccccccc-cccc-cccc-cccc-cccccccccccc");
}

NVML(nvmlSystemGetDriverVersion)(char *version, unsigned size)
{
    return give_text(the_device, version, size, table_at(cuconform_link->table, cuconform_link->table->version));
}

NVML(nvmlSystemGetCudaDriverVersion_v2)(int *version)
{
    CHECK(version, INVALID);
    *version = (int)cuconform_link->table->api_version;
    return 0;
}
SAME_AS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);

NVML(nvmlDeviceGetPciInfo_v3)(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
    ABOUT(device, pci);
    *pci = (nvmlPciInfo_t){.busIdLegacy = "0000:01:00.0", .bus = 1, .busId = "00000000:01:00.0"};
    return 0;
}

/* The older forms have a shorter struct, which ends before the long bus id. */
NVML(nvmlDeviceGetPciInfo_v2)(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
    nvmlPciInfo_t whole;
    ABOUT(device, pci);
    standin_nvmlDeviceGetPciInfo_v3(device, &whole);
    memcpy(pci, &whole, offsetof(nvmlPciInfo_t, busId));
    return 0;
}
SAME_AS(nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2);

NVML(nvmlDeviceGetMemoryInfo)(nvmlDevice_t device, nvmlMemory_t *memory)
{
    ABOUT(device, memory);
    uint64_t used = used_now(), total = device_facts()->total_memory;
    *memory = (nvmlMemory_t){.total = total, .free = total - used, .used = used};
    return 0;
}

NVML(nvmlDeviceGetMemoryInfo_v2)(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    ABOUT(device, memory);
    uint64_t used = used_now(), total = device_facts()->total_memory;
    *memory = (nvmlMemory_v2_t){.version = memory->version, .total = total, .free = total - used, .used = used};
    return 0;
}

NVML(nvmlDeviceGetUtilizationRates)(nvmlDevice_t device, nvmlUtilization_t *rates)
{
    ABOUT(device, rates);
    *rates = (nvmlUtilization_t){0};
    return 0;
}

NVML(nvmlDeviceGetProcessUtilization)(nvmlDevice_t device, nvmlProcessUtilizationSample_t *samples, unsigned *count,
                                      unsigned long long since)
{
    (void)samples, (void)since;
    ABOUT(device, count);
    *count = 0;
    return (nvmlReturn_t)NOT_FOUND; /* what an idle device says */
}

#define PROCESSES(name, type, listed)                                                 \
    NVML(name)(nvmlDevice_t device, unsigned *count, type *processes)                 \
    {                                                                                 \
        ABOUT(device, count);                                                         \
        uint64_t used = listed ? used_now() : 0;                                      \
        unsigned room = *count;                                                       \
        *count = used > 0;                                                            \
        CHECK(room >= *count && (processes || !used), TOO_SMALL);                     \
        if (used)                                                                     \
            *processes = (type){.pid = (unsigned)getpid(), .usedGpuMemory = used};    \
        return 0;                                                                     \
    }
PROCESSES(nvmlDeviceGetComputeRunningProcesses, nvmlProcessInfo_v1_t, true)
PROCESSES(nvmlDeviceGetComputeRunningProcesses_v2, nvmlProcessInfo_v2_t, true)
PROCESSES(nvmlDeviceGetComputeRunningProcesses_v3, nvmlProcessInfo_t, true)
PROCESSES(nvmlDeviceGetGraphicsRunningProcesses, nvmlProcessInfo_v1_t, false)
PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlProcessInfo_v2_t, false)
PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlProcessInfo_t, false)
