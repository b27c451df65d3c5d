/* A quota that takes NVML's number for a card to be CUDA's. */
#include "ledger.h"
#include "pointers.h"

int device_of(nvmlDevice_t card)
{
    unsigned number = 0;
    REAL(nvmlDeviceGetIndex)(card, &number);
    return (int)number % MOST_DEVICES;
}
