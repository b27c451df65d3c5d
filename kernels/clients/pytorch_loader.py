"""A data loader that forks its workers after CUDA has started, and pins their batches on a thread of its own."""
# requires: torch==2.11.0

import torch
from client_steps import run_steps
from torch.utils.data import DataLoader


def batches():
    samples, total = torch.arange(256.0).reshape(16, 16), torch.zeros(16, device="cuda")
    # All are pinned before any is used, so that the two threads' calls come in one order.
    pinned = list(
        DataLoader(samples, batch_size=4, num_workers=2, pin_memory=True, multiprocessing_context="fork")
    )
    for batch in pinned:
        total += batch.cuda(non_blocking=True).sum(0)
    return torch.equal(total.cpu(), samples.sum(0))


run_steps({"batches": batches})
