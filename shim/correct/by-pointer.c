/* Lets the driver answer each lookup, and exchanges the address if it is that of a wrapped function. */
#include "pointers.h"
#include "signatures.h"

#define FORWARD(name, parameters, arguments) \
    WRAPS(name)                              \
    CUresult name parameters                 \
    {                                        \
        return REAL(name) arguments;         \
    }
EVERYDAY(FORWARD)
