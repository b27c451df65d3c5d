"""A tensor on the device that a second process opens and changes."""
# requires: torch==2.11.0

import torch
from client_steps import run_steps


def double(line):
    tensor = line.recv()
    tensor.mul_(2)
    torch.cuda.synchronize()
    del tensor


def shared():
    context = torch.multiprocessing.get_context("spawn")
    values, (mine, theirs) = torch.arange(64.0), context.Pipe()
    tensor = values.cuda()
    mine.send(tensor)
    other = context.Process(target=double, args=(theirs,))
    other.start()
    other.join()
    return other.exitcode == 0 and torch.equal(tensor.cpu(), 2 * values)


if __name__ == "__main__":
    run_steps({"shared": shared})
