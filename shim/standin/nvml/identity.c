/* Starting NVML, finding a card, and what tells one card from another. */
#include <sched.h>

#include "nvml.h"

enum { INIT_FLAGS = 7, SERIAL_BASE = 1000, DISPLAY_CLASS = 3, THREE_D = 2, BY_TEXT = 1, BY_BYTES = 2 };

_Atomic int nvml_users;
static char handles[MAX_CARDS][64];

static unsigned card_count(void)
{
    return the_node()->head.card_count;
}

int card_with_handle(nvmlDevice_t handle)
{
    for (unsigned card = 0; card < card_count(); card++)
        if ((char *)handle == handles[card])
            return (int)card;
    return -1;
}

nvmlReturn_t give_text(char *text, unsigned room, const char *value)
{
    CHECK(text, INVALID_ARGUMENT);
    CHECK(strlen(value) < room, INSUFFICIENT_SIZE);
    strcpy(text, value);
    return NVML_SUCCESS;
}

NVML(nvmlInitWithFlags)(unsigned flags)
{
    CHECK(flags <= INIT_FLAGS, INVALID_ARGUMENT);
    nvml_users++;
    return NVML_SUCCESS;
}

NVML(nvmlInit_v2)(void)
{
    return standin_nvmlInitWithFlags(0);
}
SAME_AS(nvmlInit, nvmlInit_v2);

NVML(nvmlShutdown)(void)
{
    STARTED();
    nvml_users--;
    return NVML_SUCCESS;
}

const char *standin_nvmlErrorString(nvmlReturn_t code)
{
    return nvml_error(code).words ?: nvml_error(NVML_ERROR_UNKNOWN).words;
}

NVML(nvmlSystemGetDriverVersion)(char *version, unsigned room)
{
    STARTED();
    return give_text(version, room, table_at(cuconform_link->table, cuconform_link->table->version));
}

NVML(nvmlSystemGetNVMLVersion)(char *version, unsigned room)
{
    char text[80];
    snprintf(text, sizeof text, "%u.%s", cuconform_link->table->api_version / 1000,
             (const char *)table_at(cuconform_link->table, cuconform_link->table->version));
    return give_text(version, room, text);
}

NVML(nvmlSystemGetCudaDriverVersion_v2)(int *version)
{
    STARTED();
    REPLY(version, (int)cuconform_link->table->api_version);
}
SAME_AS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);

NVML(nvmlDeviceGetCount_v2)(unsigned *count)
{
    STARTED();
    REPLY(count, card_count());
}
SAME_AS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

NVML(nvmlDeviceGetHandleByIndex_v2)(unsigned index, nvmlDevice_t *handle)
{
    STARTED();
    CHECK(index < card_count(), INVALID_ARGUMENT);
    REPLY(handle, (nvmlDevice_t)handles[index]);
}
SAME_AS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);

static void serial_text(char text[41], unsigned card)
{
    sprintf(text, "%013u", SERIAL_BASE + card);
}

static nvmlReturn_t handle_by_text(const char *wanted, nvmlDevice_t *handle, void (*text_of)(char[41], unsigned))
{
    STARTED();
    CHECK(wanted && handle, INVALID_ARGUMENT);
    for (unsigned card = 0; card < card_count(); card++) {
        char text[41];
        text_of(text, card);
        if (!strcasecmp(text, wanted))
            REPLY(handle, (nvmlDevice_t)handles[card]);
    }
    return NVML_ERROR_NOT_FOUND;
}

NVML(nvmlDeviceGetHandleByUUID)(const char *uuid, nvmlDevice_t *handle)
{
    return handle_by_text(uuid, handle, uuid_text);
}

NVML(nvmlDeviceGetHandleBySerial)(const char *serial, nvmlDevice_t *handle)
{
    return handle_by_text(serial, handle, serial_text);
}

NVML(nvmlDeviceGetHandleByUUIDV)(const nvmlUUID_t *uuid, nvmlDevice_t *handle)
{
    STARTED();
    CHECK(uuid, INVALID_ARGUMENT);
    CHECK(uuid->version == VERSION(*uuid, 1), ARGUMENT_VERSION_MISMATCH);
    CHECK(uuid->type == BY_TEXT || uuid->type == BY_BYTES, INVALID_ARGUMENT);
    if (uuid->type == BY_TEXT)
        return standin_nvmlDeviceGetHandleByUUID(uuid->value.str, handle);
    for (unsigned card = 0; card < card_count(); card++)
        if (!memcmp(the_node()->head.cards[card].uuid, uuid->value.bytes, sizeof uuid->value.bytes))
            REPLY(handle, (nvmlDevice_t)handles[card]);
    return NVML_ERROR_NOT_FOUND;
}

NVML(nvmlDeviceGetHandleByPciBusId_v2)(const char *id, nvmlDevice_t *handle)
{
    STARTED();
    CHECK(id && card_on_bus(id) >= -1, INVALID_ARGUMENT);
    CHECK(card_on_bus(id) >= 0, NOT_FOUND);
    REPLY(handle, (nvmlDevice_t)handles[card_on_bus(id)]);
}
SAME_AS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);

static nvmlReturn_t text_about(nvmlDevice_t handle, char *output, unsigned room, void (*text_of)(char[41], unsigned))
{
    char text[41];
    CARD(card, handle);
    text_of(text, (unsigned)card);
    return give_text(output, room, text);
}

NVML(nvmlDeviceGetUUID)(nvmlDevice_t handle, char *uuid, unsigned room)
{
    return text_about(handle, uuid, room, uuid_text);
}

NVML(nvmlDeviceGetSerial)(nvmlDevice_t handle, char *serial, unsigned room)
{
    return text_about(handle, serial, room, serial_text);
}

#define NUMBER(name, value)                                \
    NVML(name)(nvmlDevice_t handle, unsigned *number)      \
    {                                                      \
        CARD(card, handle);                                \
        REPLY(number, value);                              \
    }
NUMBER(nvmlDeviceGetIndex, (unsigned)card)
NUMBER(nvmlDeviceGetMinorNumber, (unsigned)card)
NUMBER(nvmlDeviceGetModuleId, (unsigned)card + 1)
NUMBER(nvmlDeviceGetBoardId, the_node()->head.cards[card].bus << 8)

NVML(nvmlDeviceGetPciInfo_v3)(nvmlDevice_t handle, nvmlPciInfo_t *pci)
{
    CARD(card, handle);
    nvmlPciInfo_t found = {.bus = the_node()->head.cards[card].bus, .pciDeviceId = (unsigned)ATTRIBUTE(GPU_PCI_DEVICE_ID),
                           .pciSubSystemId = (unsigned)ATTRIBUTE(GPU_PCI_SUBSYSTEM_ID)};
    sprintf(found.busIdLegacy, "0000:%02X:00.0", (unsigned char)found.bus);
    sprintf(found.busId, "0000%s", found.busIdLegacy);
    REPLY(pci, found);
}

/* The older forms have a shorter struct, which ends before the long bus id. */
NVML(nvmlDeviceGetPciInfo_v2)(nvmlDevice_t handle, nvmlPciInfo_t *pci)
{
    nvmlPciInfo_t whole;
    nvmlReturn_t result = standin_nvmlDeviceGetPciInfo_v3(handle, pci ? &whole : NULL);
    if (!result)
        memcpy(pci, &whole, offsetof(nvmlPciInfo_t, busId));
    return result;
}
SAME_AS(nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2);

NVML(nvmlDeviceGetPciInfoExt)(nvmlDevice_t handle, nvmlPciInfoExt_t *pci)
{
    nvmlPciInfo_t plain;
    CARD(card, handle);
    CHECK(pci, INVALID_ARGUMENT);
    CHECK(pci->version == VERSION(*pci, 1), ARGUMENT_VERSION_MISMATCH);
    standin_nvmlDeviceGetPciInfo_v3(handle, &plain);
    *pci = (nvmlPciInfoExt_t){pci->version, 0, plain.bus, 0, plain.pciDeviceId, plain.pciSubSystemId, DISPLAY_CLASS, THREE_D, ""};
    return give_text(pci->busId, sizeof pci->busId, plain.busId);
}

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
    for (unsigned other = 0; other < card_count() && level >= NVML_TOPOLOGY_HOSTBRIDGE; other++)
        if (other != (unsigned)card && found++ < *count)
            near[found - 1] = (nvmlDevice_t)handles[other];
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
