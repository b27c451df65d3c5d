/* The table of wrappers, and the resolvers that give them out. */
#include <string.h>

#include "pointers.h"

extern struct wrapped __start_wrapped[], __stop_wrapped[];
#define EACH(slot) for (struct wrapped *slot = __start_wrapped; slot < __stop_wrapped; slot++)

static CUresult absent(void)
{
    return CUDA_ERROR_NOT_FOUND;
}

void *real_of(struct wrapped *slot)
{
    if (!LOAD(slot->real)) {
        void *found = real_function(slot->name);
        STORE(slot->real, found ? found : (void *)absent);
    }
    return LOAD(slot->real);
}

void *real_named(const char *name)
{
    EACH(slot)
        if (!strcmp(slot->name, name))
            return real_of(slot);
    void *found = real_function(name);
    return found ? found : (void *)absent;
}

/* The first letter tells the driver's names from NVML's, so that neither is opened for the other's sake. */
void *exchange(const char *name, void *found)
{
    EACH(slot)
        if (slot->name[0] == name[0] && real_of(slot) == found)
            return slot->wrapper;
    return found;
}

WRAPS(cuGetProcAddress)
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags)
{
    CUresult result = ((__typeof__(&cuGetProcAddress))real_of(&slot_cuGetProcAddress))(name, function, version, flags);
    if (!result)
        *function = exchange(name, *function);
    return result;
}

WRAPS(cuGetProcAddress_v2)
CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    CUresult result = ((__typeof__(&cuGetProcAddress_v2))real_of(&slot_cuGetProcAddress_v2))(name, function, version, flags, status);
    if (!result)
        *function = exchange(name, *function);
    return result;
}
