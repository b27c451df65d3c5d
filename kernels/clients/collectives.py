"""NCCL's start-up and two collectives, with one rank, through torch.distributed."""
# requires: torch==2.11.0

import os

import torch
import torch.distributed as dist
from client_steps import run_steps

os.environ |= {"NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1", "NCCL_RAS_ENABLE": "0"}


def collectives():
    dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
    values = torch.arange(64.0)
    summed, gathered = values.cuda(), torch.empty(64, device="cuda")
    dist.all_reduce(summed)
    dist.all_gather_into_tensor(gathered, summed)
    right = torch.equal(gathered.cpu(), values)
    dist.destroy_process_group()
    return right


run_steps({"collectives": collectives})
