/* Starting the driver, and what it says about the device. The facts were captured on a real one. */
#include <stdio.h>
#include <unistd.h>

#include "error_names.h"
#include "standin.h"

bool initialised;
static bool forked; /* a real driver is of no use in the child of a process that has started it */
static _Atomic bool ended; /* it shuts down in an exit handler, before those that were registered earlier */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
    forked = initialised;
    pthread_mutex_unlock(&lock);
}

CUresult enter(enum needs needs)
{
    pthread_mutex_lock(&lock);
    REQUIRE(needs == NOTHING || !ended, DEINITIALIZED);
    REQUIRE(needs == NOTHING || (initialised && !forked), NOT_INITIALIZED);
    REQUIRE(needs != CONTEXT || current_context(), INVALID_CONTEXT);
    REQUIRE(needs != CONTEXT || current_context()->charged, CONTEXT_IS_DESTROYED);
    return CUDA_SUCCESS;
}

void leave(CUresult *entered)
{
    (void)entered;
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

static void shut_down(void)
{
    ended = true;
}

MODEL(cuInit)(unsigned flags)
{
    ENTER(NOTHING);
    REQUIRE(!flags, INVALID_VALUE);
    REQUIRE(!forked, NOT_INITIALIZED);
    REQUIRE(!ended, DEINITIALIZED);
    if (!initialised)
        atexit(shut_down);
    initialised = true;
    return CUDA_SUCCESS;
}

MODEL(cuDriverGetVersion)(int *version)
{
    REQUIRE(version, INVALID_VALUE);
    *version = (int)cuconform_link->table->api_version;
    return CUDA_SUCCESS;
}

MODEL(cuGetErrorName)(CUresult error, const char **text)
{
    REQUIRE(text, INVALID_VALUE);
    *text = error_name(error);
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
SAME_AS(cuGetErrorString, cuGetErrorName);

MODEL(cuDeviceGetCount)(int *count)
{
    ENTER(INIT);
    REQUIRE(count, INVALID_VALUE);
    *count = 1;
    return CUDA_SUCCESS;
}

static CUresult ask_device(const void *output, CUdevice device)
{
    ENTER(INIT);
    REQUIRE(output, INVALID_VALUE);
    REQUIRE(device == 0, INVALID_DEVICE);
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGet)(CUdevice *device, int ordinal)
{
    TRY(ask_device(device, ordinal));
    *device = 0;
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetName)(char *name, int length, CUdevice device)
{
    TRY(ask_device(name, device));
    REQUIRE(length > 0, INVALID_VALUE);
    snprintf(name, (size_t)length, "%s", (const char *)table_at(cuconform_link->table, device_facts()->name));
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetUuid_v2)(CUuuid *uuid, CUdevice device)
{
    TRY(ask_device(uuid, device));
    memset(uuid, 0xcc, sizeof *uuid);
    return CUDA_SUCCESS;
}
SAME_AS(cuDeviceGetUuid, cuDeviceGetUuid_v2);

MODEL(cuDeviceGetPCIBusId)(char *id, int length, CUdevice device)
{
    TRY(ask_device(id, device));
    REQUIRE(length > 0, INVALID_VALUE);
    snprintf(id, (size_t)length, "0000:01:00.0");
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetByPCIBusId)(CUdevice *device, const char *id)
{
    TRY(ask_device(id, 0));
    return standin_cuDeviceGet(device, 0);
}

MODEL(cuDeviceTotalMem_v2)(size_t *bytes, CUdevice device)
{
    TRY(ask_device(bytes, device));
    *bytes = device_facts()->total_memory;
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetAttribute)(int *value, CUdevice_attribute attribute, CUdevice device)
{
    TRY(ask_device(value, device));
    if ((unsigned)attribute >= device_facts()->attribute_count)
        return UNMODELLED;
    const int32_t(*answers)[2] = table_at(cuconform_link->table, device_facts()->attributes);
    if (!answers[attribute][0])
        *value = answers[attribute][1];
    return (CUresult)answers[attribute][0];
}

MODEL(cuDeviceComputeCapability)(int *major, int *minor, CUdevice device)
{
    TRY(standin_cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return standin_cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}
