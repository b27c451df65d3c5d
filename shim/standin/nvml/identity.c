/* Starting NVML, finding a card, and what tells one card from another. */
#include "nvml.h"

enum { INIT_FLAGS = 7, SERIAL_BASE = 1000, DISPLAY_CLASS = 3, THREE_D = 2, BY_TEXT = 1, BY_BYTES = 2 };

_Atomic int nvml_users;
static char handles[MAX_CARDS][64];

unsigned nvml_card_count(void)
{
    return the_node()->head.card_count;
}

nvmlDevice_t handle_of(unsigned card)
{
    return (nvmlDevice_t)handles[card];
}

int card_with_handle(nvmlDevice_t handle)
{
    for (unsigned card = 0; card < nvml_card_count(); card++)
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
    REPLY(count, nvml_card_count());
}
SAME_AS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

NVML(nvmlDeviceGetHandleByIndex_v2)(unsigned index, nvmlDevice_t *handle)
{
    STARTED();
    CHECK(index < nvml_card_count(), INVALID_ARGUMENT);
    REPLY(handle, handle_of(index));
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
    for (unsigned card = 0; card < nvml_card_count(); card++) {
        char text[41];
        text_of(text, card);
        if (!strcasecmp(text, wanted))
            REPLY(handle, handle_of(card));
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
    for (unsigned card = 0; card < nvml_card_count(); card++)
        if (!memcmp(the_node()->head.cards[card].uuid, uuid->value.bytes, sizeof uuid->value.bytes))
            REPLY(handle, handle_of(card));
    return NVML_ERROR_NOT_FOUND;
}

NVML(nvmlDeviceGetHandleByPciBusId_v2)(const char *id, nvmlDevice_t *handle)
{
    STARTED();
    CHECK(id && card_on_bus(id) >= -1, INVALID_ARGUMENT);
    CHECK(card_on_bus(id) >= 0, NOT_FOUND);
    REPLY(handle, handle_of((unsigned)card_on_bus(id)));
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

NVML(nvmlSystemGetDriverBranch)(nvmlSystemDriverBranchInfo_t *info, unsigned room)
{
    char branch[32];
    STARTED();
    CHECK(info, INVALID_ARGUMENT);
    CHECK(info->version == VERSION(*info, 1), ARGUMENT_VERSION_MISMATCH);
    snprintf(branch, sizeof branch, "r%d_00", atoi(table_at(cuconform_link->table, cuconform_link->table->version)));
    return give_text(info->branch, room, branch);
}
