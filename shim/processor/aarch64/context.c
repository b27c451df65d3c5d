/* The system call, if any, that a signal found a thread in. */
#include "faults.h"

struct system_call system_call_of(const ucontext_t *context)
{
    static const uint32_t svc = 0xd4000001;
    const mcontext_t *registers = &context->uc_mcontext;
    struct system_call call = {.number = (long)registers->regs[8], .result = (long)registers->regs[0], .first = registers->regs[0]};
    if (has_bytes(registers->pc, &svc, sizeof svc)) /* it is seldom caught just before, so it is set to start again */
        call.state = CALL_RESTARTS;
    else if (has_bytes(registers->pc - sizeof svc, &svc, sizeof svc))
        call.state = CALL_IS_OVER;
    return call;
}
