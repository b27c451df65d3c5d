/* Which cards this process sees, and what it is told about them. The facts were captured on a real one. */
#include <ctype.h>

#include "../standin.h"

int device_count;
unsigned card_of[MAX_CARDS];

void uuid_text(char text[41], unsigned card)
{
    text += sprintf(text, "GPU");
    for (unsigned index = 0; index < 16; index++)
        text += sprintf(text, index && (index < 4 || index > 10 || index % 2) ? "%02x" : "-%02x", the_node()->head.cards[card].uuid[index]);
}

/* Takes [domain:]bus:device[.function]. Gives -1 for a place with no card, and -2 for other text. */
int card_on_bus(const char *id)
{
    unsigned domain = 0, bus, device;
    if (sscanf(id, "%x:%x:%x", &domain, &bus, &device) != 3 && (domain = 0, sscanf(id, "%x:%x", &bus, &device) != 2))
        return -2;
    for (unsigned card = 0; card < the_node()->head.card_count; card++)
        if (!domain && !device && the_node()->head.cards[card].bus == bus)
            return (int)card;
    return -1;
}

/* An item of CUDA_VISIBLE_DEVICES is a place in CUDA's order, or the start of one card's UUID. */
static int card_named(const char *item, size_t length, const unsigned char *order)
{
    unsigned count = the_node()->head.card_count, matches = 0;
    int found = -1;
    if (isdigit((unsigned char)*item))
        return strtoul(item, NULL, 10) < count ? order[strtoul(item, NULL, 10)] : -1;
    for (unsigned card = 0; card < count && length > strlen("GPU-"); card++) {
        char uuid[41];
        uuid_text(uuid, card);
        if (length < sizeof uuid && !strncasecmp(item, uuid, length))
            found = (int)card, matches++;
    }
    return matches == 1 ? found : -1;
}

/* The list ends at the first item that names no card. */
CUresult choose_devices(void)
{
    static const unsigned char by_bus[MAX_CARDS] = {0, 1, 2, 3, 4, 5, 6, 7};
    const char *item = getenv("CUDA_VISIBLE_DEVICES") ?: "0,1,2,3,4,5,6,7", *wanted = getenv("CUDA_DEVICE_ORDER");
    const unsigned char *order = wanted && !strcmp(wanted, "PCI_BUS_ID") ? by_bus : the_node()->head.cuda_order;
    unsigned chosen = 0;
    device_count = 0;
    for (int card; item += strspn(item, " "), (card = card_named(item, strcspn(item, ", "), order)) >= 0;) {
        REQUIRE(!(chosen >> card & 1), INVALID_DEVICE);
        chosen |= 1u << card;
        card_of[device_count++] = (unsigned)card;
        item += strcspn(item, ",");
        item += *item == ',';
    }
    return device_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

static const struct card *card_behind(CUdevice device)
{
    return &the_node()->head.cards[card_of[device]];
}

#define ABOUT(device, output) ENTER(INIT); REQUIRE(output, INVALID_VALUE); REQUIRE_DEVICE(device)

MODEL(cuDeviceGetCount)(int *count)
{
    ENTER(INIT);
    ANSWER(count, device_count);
}

MODEL(cuDeviceGet)(CUdevice *device, int ordinal)
{
    ABOUT(ordinal, device);
    ANSWER(device, ordinal);
}

MODEL(cuDeviceGetName)(char *name, int length, CUdevice device)
{
    ABOUT(device, name && length > 0);
    snprintf(name, (size_t)length, "%s", (const char *)table_at(cuconform_link->table, device_facts()->name));
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetUuid_v2)(CUuuid *uuid, CUdevice device)
{
    ABOUT(device, uuid);
    memcpy(uuid, card_behind(device)->uuid, sizeof *uuid);
    return CUDA_SUCCESS;
}
SAME_AS(cuDeviceGetUuid, cuDeviceGetUuid_v2);

MODEL(cuDeviceGetPCIBusId)(char *id, int length, CUdevice device)
{
    ABOUT(device, id && length > 0);
    REQUIRE(snprintf(id, (size_t)length, "0000:%02X:00.0", card_behind(device)->bus) < length, INVALID_VALUE);
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetByPCIBusId)(CUdevice *found, const char *id)
{
    ENTER(INIT);
    REQUIRE(found && id && card_on_bus(id) >= -1, INVALID_VALUE);
    for (int device = 0; device < device_count; device++)
        if ((int)card_of[device] == card_on_bus(id))
            ANSWER(found, device);
    return CUDA_ERROR_INVALID_DEVICE;
}

MODEL(cuDeviceTotalMem_v2)(size_t *bytes, CUdevice device)
{
    ABOUT(device, bytes);
    ANSWER(bytes, card_behind(device)->total_memory);
}

MODEL(cuDeviceTotalMem)(unsigned *bytes, CUdevice device)
{
    ABOUT(device, bytes);
    ANSWER(bytes, (unsigned)MIN(card_behind(device)->total_memory, UINT32_MAX));
}

static const int32_t *captured_attribute(CUdevice_attribute attribute)
{
    return (const int32_t *)table_at(cuconform_link->table, device_facts()->attributes) + 2 * attribute;
}

int device_attribute(CUdevice_attribute attribute)
{
    return captured_attribute(attribute)[1];
}

MODEL(cuDeviceGetAttribute)(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ABOUT(device, value);
    REQUIRE((unsigned)attribute < device_facts()->attribute_count, INVALID_VALUE);
    TRY((CUresult)captured_attribute(attribute)[0]);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: ANSWER(value, (int)the_node()->head.unified_memory);
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: ANSWER(value, (int)card_behind(device)->bus);
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID: case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: ANSWER(value, 0);
    case CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID: ANSWER(value, device);
    default: ANSWER(value, device_attribute(attribute));
    }
}

MODEL(cuDeviceComputeCapability)(int *major, int *minor, CUdevice device)
{
    TRY(standin_cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return standin_cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

MODEL(cuDeviceGetProperties)(CUdevprop *properties, CUdevice device)
{
    ABOUT(device, properties);
    ANSWER(properties, ((CUdevprop){
        ATTRIBUTE(MAX_THREADS_PER_BLOCK), {ATTRIBUTE(MAX_BLOCK_DIM_X), ATTRIBUTE(MAX_BLOCK_DIM_Y), ATTRIBUTE(MAX_BLOCK_DIM_Z)},
        {ATTRIBUTE(MAX_GRID_DIM_X), ATTRIBUTE(MAX_GRID_DIM_Y), ATTRIBUTE(MAX_GRID_DIM_Z)},
        ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK), ATTRIBUTE(TOTAL_CONSTANT_MEMORY), ATTRIBUTE(WARP_SIZE), ATTRIBUTE(MAX_PITCH),
        ATTRIBUTE(MAX_REGISTERS_PER_BLOCK), ATTRIBUTE(CLOCK_RATE), ATTRIBUTE(TEXTURE_ALIGNMENT)}));
}

/* Only a context under MPS can be held to some multiprocessors. */
MODEL(cuDeviceGetExecAffinitySupport)(int *supported, CUexecAffinityType type, CUdevice device)
{
    ABOUT(device, supported);
    ANSWER(supported, type == CU_EXEC_AFFINITY_TYPE_SM_COUNT && ATTRIBUTE(MPS_ENABLED));
}

/* Every card is the peer of every other, over PCI. */
MODEL(cuDeviceCanAccessPeer)(int *can, CUdevice device, CUdevice peer)
{
    ABOUT(device, can);
    REQUIRE_DEVICE(peer);
    ANSWER(can, device != peer);
}

MODEL(cuDeviceGetP2PAttribute)(int *value, CUdevice_P2PAttribute attribute, CUdevice source, CUdevice target)
{
    ABOUT(source, value);
    REQUIRE_DEVICE(target);
    REQUIRE(source != target, INVALID_DEVICE);
    REQUIRE(attribute >= 1 && attribute <= CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED, INVALID_VALUE);
    ANSWER(value, attribute == CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED || attribute == CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED);
}

static CUresult atomics(unsigned *found, const CUatomicOperation *operations, unsigned count, bool are_native)
{
    enum { EVERY_FORM = 0x7f };
    REQUIRE(operations && count, INVALID_VALUE);
    for (unsigned index = 0; index < count; index++) {
        REQUIRE((unsigned)operations[index] < CU_ATOMIC_OPERATION_MAX, INVALID_VALUE);
        found[index] = are_native ? EVERY_FORM : 0;
    }
    return CUDA_SUCCESS;
}

MODEL(cuDeviceGetHostAtomicCapabilities)(unsigned *found, const CUatomicOperation *operations, unsigned count, CUdevice device)
{
    ABOUT(device, found);
    return atomics(found, operations, count, ATTRIBUTE(HOST_NATIVE_ATOMIC_SUPPORTED));
}

MODEL(cuDeviceGetP2PAtomicCapabilities)(unsigned *found, const CUatomicOperation *operations, unsigned count, CUdevice source, CUdevice target)
{
    int are_native;
    TRY(standin_cuDeviceGetP2PAttribute(found ? &are_native : NULL, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, source, target));
    return atomics(found, operations, count, are_native);
}

static CUresult set_peer(CUcontext handle, bool enabled)
{
    ENTER(CONTEXT);
    FIND(context, peer, handle, CTX, INVALID_CONTEXT);
    struct context *own = whole(current_context());
    bool was_enabled = own->peers >> peer->device & 1;
    REQUIRE(!enabled || peer->device != own->device, PEER_ACCESS_UNSUPPORTED);
    REQUIRE(!enabled || !was_enabled, PEER_ACCESS_ALREADY_ENABLED);
    REQUIRE(enabled || was_enabled, PEER_ACCESS_NOT_ENABLED);
    own->peers ^= 1u << peer->device;
    return CUDA_SUCCESS;
}

MODEL(cuCtxEnablePeerAccess)(CUcontext peer, unsigned flags)
{
    REQUIRE(!flags, INVALID_VALUE);
    return set_peer(peer, true);
}

MODEL(cuCtxDisablePeerAccess)(CUcontext peer)
{
    return set_peer(peer, false);
}

/* The one notification says that memory is over a budget, and Linux has none. So a callback is kept, and never due. */
MODEL(cuDeviceRegisterAsyncNotification)(CUdevice device, CUasyncCallback function, UNUSED void *data, CUasyncCallbackHandle *handle)
{
    ABOUT(device, function && handle);
    ANSWER(handle, (CUasyncCallbackHandle)CREATE(object, NOTIFICATION, NULL, NULL));
}

MODEL(cuDeviceUnregisterAsyncNotification)(CUdevice device, CUasyncCallbackHandle handle)
{
    ABOUT(device, handle);
    return destroy_handle(handle, NOTIFICATION, CUDA_ERROR_INVALID_VALUE);
}
