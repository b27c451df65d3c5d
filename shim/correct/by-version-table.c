/* Chooses a wrapper by name, version and stream flag from a table, once the driver has said that there is one. */
#include <string.h>

#include "loader.h"
#include "signatures.h"

#define CALL(name, arguments)                         \
    ({                                                \
        static __typeof__(&name) _Atomic real;        \
        if (!real)                                    \
            real = real_function(#name);              \
        real ? real arguments : CUDA_ERROR_NOT_FOUND; \
    })

#define FORWARD(name, parameters, arguments) \
    EXPORT CUresult name parameters          \
    {                                        \
        return CALL(name, arguments);        \
    }
EVERYDAY(FORWARD)
EXPORT __typeof__(cuGetProcAddress) cuGetProcAddress;
EXPORT __typeof__(cuGetProcAddress_v2) cuGetProcAddress_v2;

enum { PER_THREAD = 2 };
#define FORM(family, since, flag, entry) {#family, since, flag, #entry, (void *)entry}

/* The first row that fits counts. */
static const struct form {
    const char *family;
    int since;
    cuuint64_t flag;
    const char *name;
    void *wrapper;
} FORMS[] = {
    FORM(cuCtxGetDevice, 13000, 0, cuCtxGetDevice_v2),
    FORM(cuCtxGetDevice, 0, 0, cuCtxGetDevice),
    FORM(cuGetProcAddress, 12000, 0, cuGetProcAddress_v2),
    FORM(cuGetProcAddress, 0, 0, cuGetProcAddress),
    FORM(cuLaunchKernel, 0, PER_THREAD, cuLaunchKernel_ptsz),
    FORM(cuLaunchKernel, 0, 0, cuLaunchKernel),
    FORM(cuMemAlloc, 3020, 0, cuMemAlloc_v2),
    FORM(cuMemAlloc, 0, 0, cuMemAlloc),
    FORM(cuMemAllocPitch, 3020, 0, cuMemAllocPitch_v2),
    FORM(cuMemAllocPitch, 0, 0, cuMemAllocPitch),
    FORM(cuMemFree, 3020, 0, cuMemFree_v2),
    FORM(cuMemFree, 0, 0, cuMemFree),
    FORM(cuMemcpyHtoD, 0, PER_THREAD, cuMemcpyHtoD_v2_ptds),
    FORM(cuMemcpyHtoD, 3020, 0, cuMemcpyHtoD_v2),
    FORM(cuMemcpyHtoD, 0, 0, cuMemcpyHtoD),
};
#define EACH(form) for (const struct form *form = FORMS; form < FORMS + sizeof FORMS / sizeof *FORMS; form++)

void *exchange(const char *name, void *found)
{
    EACH(form)
        if (!strcmp(form->name, name))
            return form->wrapper;
    return found;
}

/* A driver that is older than the version asked for gives the newest form that it has. */
static CUresult choose(CUresult result, const char *family, void **function, int version, cuuint64_t flags)
{
    EACH(form) {
        int fits = !result && *function && !strcmp(form->family, family) && version >= form->since;
        if (fits && (!form->flag || form->flag == flags) && real_function(form->name)) {
            *function = form->wrapper;
            break;
        }
    }
    return result;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags)
{
    return choose(CALL(cuGetProcAddress, (name, function, version, flags)), name, function, version, flags);
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    CUresult result = CALL(cuGetProcAddress_v2, (name, function, version, flags, status));
    return choose(result, name, function, version, flags);
}
