"""One small training step, and one call each into cuBLAS and cuFFT."""
# requires: torch==2.11.0

import torch
from client_steps import run_steps


def loss_after_one_step(device):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(16, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1)).to(device)
    inputs, targets = torch.randn(8, 16).to(device), torch.randn(8, 1).to(device)
    torch.nn.functional.mse_loss(model(inputs), targets).backward()
    torch.optim.SGD(model.parameters(), lr=0.1).step()
    return torch.nn.functional.mse_loss(model(inputs), targets).item()


def training():
    loss = loss_after_one_step("cuda")
    print(f"loss {loss!r}")
    return abs(loss - loss_after_one_step("cpu")) < 1e-3


def same_on_both(work):
    values = torch.arange(4096.0).reshape(64, 64) / 4096
    return torch.allclose(work(values.cuda()).cpu(), work(values), atol=1e-2)


run_steps(
    {
        "training": training,
        "launch-gemm": lambda: same_on_both(lambda matrix: matrix @ matrix),
        "launch-fft": lambda: same_on_both(lambda matrix: torch.fft.rfft(matrix)),
    }
)
