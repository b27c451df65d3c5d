/* The attributes of a launch, a stream or a kernel's node. */
#include "../work/work.h"

#define ID(name) CU_LAUNCH_ATTRIBUTE_##name
enum { L = 1 << OF_LAUNCH, S = 1 << OF_STREAM, N = 1 << OF_NODE };

static const struct { unsigned char holders, size; } KNOWN[ID(MAX)] = {
    [ID(IGNORE)] = {L, 0}, [ID(ACCESS_POLICY_WINDOW)] = {L | S | N, sizeof(CUaccessPolicyWindow)}, [ID(COOPERATIVE)] = {L | N, 4},
    [ID(SYNCHRONIZATION_POLICY)] = {S, 4}, [ID(CLUSTER_DIMENSION)] = {L | N, 12}, [ID(CLUSTER_SCHEDULING_POLICY_PREFERENCE)] = {L | N, 4},
    [ID(PROGRAMMATIC_STREAM_SERIALIZATION)] = {L, 4}, [ID(PROGRAMMATIC_EVENT)] = {L, 16}, [ID(PRIORITY)] = {L | S | N, 4},
    [ID(MEM_SYNC_DOMAIN_MAP)] = {L | S | N, 2}, [ID(MEM_SYNC_DOMAIN)] = {L | S | N, 4}, [ID(PREFERRED_CLUSTER_DIMENSION)] = {L | N, 12},
    [ID(LAUNCH_COMPLETION_EVENT)] = {L, 12}, [ID(DEVICE_UPDATABLE_KERNEL_NODE)] = {L | N, 16},
    [ID(PREFERRED_SHARED_MEMORY_CARVEOUT)] = {L | N, 4}, [ID(NVLINK_UTIL_CENTRIC_SCHEDULING)] = {L | S | N, 4},
    [ID(PORTABLE_CLUSTER_SIZE_MODE)] = {L | N, 4}, [ID(SHARED_MEMORY_MODE)] = {L | N, 4},
};

void reset_attributes(struct attributes *attributes)
{
    *attributes = (struct attributes){0};
    attributes->of[ID(SYNCHRONIZATION_POLICY)].syncPolicy = (CUsynchronizationPolicy)-1; /* as a GPU says of a new stream */
    attributes->of[ID(MEM_SYNC_DOMAIN_MAP)].memSyncDomainMap.remote = 1;
}

bool is_attribute(CUlaunchAttributeID id, enum holder holder)
{
    return (unsigned)id < ID(MAX) && KNOWN[id].holders >> holder & 1;
}

static bool is_valid(CUlaunchAttributeID id, const CUlaunchAttributeValue *value)
{
    const CUaccessPolicyWindow *window = &value->accessPolicyWindow;
    switch (id) {
    case ID(ACCESS_POLICY_WINDOW):
        return window->num_bytes <= (size_t)ATTRIBUTE(MAX_ACCESS_POLICY_WINDOW_SIZE) && window->hitRatio >= 0 && window->hitRatio <= 1 &&
               (unsigned)window->hitProp <= CU_ACCESS_PROPERTY_PERSISTING && (unsigned)window->missProp < CU_ACCESS_PROPERTY_PERSISTING;
    case ID(SYNCHRONIZATION_POLICY): return value->syncPolicy >= CU_SYNC_POLICY_AUTO && value->syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC;
    case ID(MEM_SYNC_DOMAIN_MAP): return MAX(value->memSyncDomainMap.default_, value->memSyncDomainMap.remote) < ATTRIBUTE(MEM_SYNC_DOMAIN_COUNT);
    case ID(MEM_SYNC_DOMAIN): return (unsigned)value->memSyncDomain <= CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE;
    default: return true;
    }
}

CUresult set_attribute(struct attributes *attributes, CUlaunchAttributeID id, const CUlaunchAttributeValue *value)
{
    REQUIRE(value && is_valid(id, value), INVALID_VALUE);
    memcpy(&attributes->of[id], value, KNOWN[id].size);
    if (id == ID(PRIORITY))
        attributes->of[id].priority = MIN(MAX(value->priority, GREATEST_PRIORITY), 0);
    return CUDA_SUCCESS;
}

CUresult get_attribute(CUlaunchAttributeValue *value, const struct attributes *attributes, CUlaunchAttributeID id, enum holder holder)
{
    REQUIRE(value && is_attribute(id, holder), INVALID_VALUE);
    memcpy(value, &attributes->of[id], KNOWN[id].size);
    return CUDA_SUCCESS;
}

/* Over those that are there already. */
CUresult attributes_of(struct attributes *attributes, const CUlaunchConfig *config)
{
    REQUIRE(config->attrs || !config->numAttrs, INVALID_VALUE);
    for (unsigned index = 0; index < config->numAttrs; index++) {
        REQUIRE(is_attribute(config->attrs[index].id, OF_LAUNCH), INVALID_VALUE);
        TRY(set_attribute(attributes, config->attrs[index].id, &config->attrs[index].value));
    }
    return CUDA_SUCCESS;
}
