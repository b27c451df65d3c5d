/* Where the cards are: among each other, and beside the host's processors. */
#include <sched.h>

#include "nvml.h"

/* Each card is on a board of its own, and all are under one host bridge. */
#define PAIR(first, second) CARD(one, first); CARD(other, second)

NVML(nvmlDeviceOnSameBoard)(nvmlDevice_t first, nvmlDevice_t second, int *is_same)
{
    PAIR(first, second);
    REPLY(is_same, one == other);
}

NVML(nvmlDeviceGetTopologyCommonAncestor)(nvmlDevice_t first, nvmlDevice_t second, nvmlGpuTopologyLevel_t *level)
{
    PAIR(first, second);
    CHECK(one != other, NOT_SUPPORTED);
    REPLY(level, NVML_TOPOLOGY_HOSTBRIDGE);
}

NVML(nvmlDeviceGetTopologyNearestGpus)(nvmlDevice_t handle, nvmlGpuTopologyLevel_t level, unsigned *count, nvmlDevice_t *near)
{
    unsigned found = 0;
    CARD(card, handle);
    CHECK(count && (near || !*count), INVALID_ARGUMENT);
    for (unsigned other = 0; other < nvml_card_count() && level >= NVML_TOPOLOGY_HOSTBRIDGE; other++)
        if (other != (unsigned)card && found++ < *count)
            near[found - 1] = handle_of(other);
    REPLY(count, found);
}

/* This card has no NVLink, as its captured answers say. */
NVML(nvmlDeviceGetP2PStatus)(nvmlDevice_t first, nvmlDevice_t second, nvmlGpuP2PCapsIndex_t index, nvmlGpuP2PStatus_t *status)
{
    PAIR(first, second);
    CHECK((unsigned)index < NVML_P2P_CAPS_INDEX_UNKNOWN, INVALID_ARGUMENT);
    REPLY(status, index == NVML_P2P_CAPS_INDEX_NVLINK || one == other ? NVML_P2P_STATUS_NOT_SUPPORTED : NVML_P2P_STATUS_OK);
}

/* Every processor that this process may use is as near as any other. */
NVML(nvmlDeviceGetCpuAffinityWithinScope)(nvmlDevice_t handle, unsigned count, unsigned long *words, nvmlAffinityScope_t scope)
{
    cpu_set_t allowed;
    CARD(card, handle);
    CHECK(count && words && scope <= 1, INVALID_ARGUMENT);
    CHECK(!sched_getaffinity(0, sizeof allowed, &allowed), UNKNOWN);
    memset(words, 0, count * sizeof *words);
    memcpy(words, &allowed, MIN(count * sizeof *words, sizeof allowed));
    return NVML_SUCCESS;
}

NVML(nvmlDeviceGetCpuAffinity)(nvmlDevice_t handle, unsigned count, unsigned long *words)
{
    return standin_nvmlDeviceGetCpuAffinityWithinScope(handle, count, words, 0);
}

/* No card is divided into instances. */
NVML(nvmlDeviceGetMigDeviceHandleByIndex)(nvmlDevice_t handle, UNUSED unsigned index, nvmlDevice_t *instance)
{
    CARD(card, handle);
    CHECK(instance, INVALID_ARGUMENT);
    return NVML_ERROR_NOT_FOUND;
}

NVML(nvmlDeviceGetMemoryAffinity)(nvmlDevice_t handle, unsigned count, unsigned long *words, nvmlAffinityScope_t scope)
{
    CARD(card, handle);
    CHECK(count && words && scope <= 1, INVALID_ARGUMENT);
    memset(words, 0, count * sizeof *words);
    REPLY(words, 1); /* the host's one NUMA node */
}

NVML(nvmlSystemGetTopologyGpuSet)(unsigned processor, unsigned *count, nvmlDevice_t *near)
{
    STARTED();
    CHECK(count && (near || !*count) && processor < CPU_SETSIZE, INVALID_ARGUMENT);
    for (unsigned card = 0; card < MIN(*count, nvml_card_count()); card++)
        near[card] = handle_of(card);
    REPLY(count, nvml_card_count());
}

/* Zeroes say that the card is in no fabric. */
NVML(nvmlDeviceGetGpuFabricInfo)(nvmlDevice_t handle, nvmlGpuFabricInfo_t *info)
{
    CARD(card, handle);
    REPLY(info, (nvmlGpuFabricInfo_t){0});
}

NVML(nvmlDeviceGetGpuFabricInfoV)(nvmlDevice_t handle, nvmlGpuFabricInfoV_t *info)
{
    enum { SECOND = 2 << 24 | offsetof(nvmlGpuFabricInfoV_t, healthSummary) };
    CARD(card, handle);
    CHECK(info, INVALID_ARGUMENT);
    CHECK(info->version == VERSION(*info, 3) || info->version == SECOND, ARGUMENT_VERSION_MISMATCH);
    memset(&info->version + 1, 0, (info->version & 0xffffff) - sizeof info->version);
    return NVML_SUCCESS;
}
