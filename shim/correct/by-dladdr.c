/* Asks the loader what the driver's answer is called, and gives its own export of that name. */
#include <dlfcn.h>

#include "loader.h"
#include "signatures.h"

#define CALL(name, arguments)                          \
    ({                                                 \
        __typeof__(&name) real = real_function(#name); \
        real ? real arguments : CUDA_ERROR_NOT_FOUND;  \
    })

#define FORWARD(name, parameters, arguments) \
    EXPORT CUresult name parameters          \
    {                                        \
        return CALL(name, arguments);        \
    }
EVERYDAY(FORWARD)

void *exchange(const char *name, void *found)
{
    Dl_info theirs, ours;
    (void)name;
    if (!dladdr(found, &theirs) || !theirs.dli_sname || !dladdr((void *)exchange, &ours))
        return found;
    void *wrapper = libc_dlsym(dlopen(ours.dli_fname, RTLD_LAZY | RTLD_NOLOAD), theirs.dli_sname);
    dlerror();
    return wrapper ? wrapper : found;
}

EXPORT CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags)
{
    CUresult result = CALL(cuGetProcAddress, (name, function, version, flags));
    if (!result)
        *function = exchange(name, *function);
    return result;
}

EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                                    CUdriverProcAddressQueryResult *status)
{
    CUresult result = CALL(cuGetProcAddress_v2, (name, function, version, flags, status));
    if (!result)
        *function = exchange(name, *function);
    return result;
}
