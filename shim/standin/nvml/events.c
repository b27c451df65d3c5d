/* Sets of events to wait for. Nothing goes wrong with the node's cards, so a wait always runs out. */
#include <time.h>

#include "nvml.h"

#define SET(name, handle) \
    STARTED(); LOCK(NOTHING); void *name = find(handle, EVENT_SET); CHECK(name, INVALID_ARGUMENT)

NVML(nvmlEventSetCreate)(nvmlEventSet_t *handle)
{
    STARTED();
    LOCK(NOTHING);
    REPLY(handle, (nvmlEventSet_t)CREATE(object, EVENT_SET, NULL, NULL));
}

NVML(nvmlEventSetFree)(nvmlEventSet_t handle)
{
    SET(set, handle);
    destroy(set);
    return NVML_SUCCESS;
}

NVML(nvmlDeviceRegisterEvents)(nvmlDevice_t device, unsigned long long types, nvmlEventSet_t handle)
{
    unsigned long long supported = 0;
    CARD(card, device);
    SET(set, handle);
    CAPTURED(nvmlDeviceGetSupportedEventTypes, (uintptr_t)device, (uintptr_t)&supported);
    CHECK(!(types & ~supported), NOT_SUPPORTED);
    return NVML_SUCCESS;
}

NVML(nvmlEventSetWait_v2)(nvmlEventSet_t handle, nvmlEventData_t *data, unsigned milliseconds)
{
    {
        SET(set, handle);
        CHECK(data, INVALID_ARGUMENT);
    }
    (cuconform_link->clock ? cuconform_link->clock->sleep : nanosleep)(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
    return NVML_ERROR_TIMEOUT;
}
SAME_AS(nvmlEventSetWait, nvmlEventSetWait_v2);
