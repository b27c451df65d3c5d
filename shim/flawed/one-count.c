/* A quota with one count for all devices. */
#include "ledger.h"
#include "pointers.h"

int ledger_device(void)
{
    return 0;
}
