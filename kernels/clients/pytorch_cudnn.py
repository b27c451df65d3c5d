"""A convolution and a batch norm, forwards and backwards, through cuDNN."""
# requires: torch==2.11.0

import torch
from client_steps import run_steps


def gradient(device):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.ReLU()).to(device)
    model(torch.randn(2, 3, 12, 12).to(device)).mean().backward()
    return model[0].weight.grad.cpu()


def convolution():
    torch.backends.cudnn.deterministic = True
    return torch.backends.cudnn.is_available() and torch.allclose(
        gradient("cuda"), gradient("cpu"), atol=1e-2
    )


run_steps({"convolution": convolution})
