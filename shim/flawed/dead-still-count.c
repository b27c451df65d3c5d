/* A shared quota that never asks whether a process is still there. */
#include "ledger.h"
#include "pointers.h"

int group_counts(int row)
{
    return row != group_row;
}
