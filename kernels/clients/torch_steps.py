"""What the PyTorch programs share. Each checks the device's result against the processor's."""

import torch


def model_and_batch(device):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(16, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1)).to(device)
    return model, torch.randn(8, 16).to(device), torch.randn(8, 1).to(device)


def loss_after_one_step(device):
    model, inputs, targets = model_and_batch(device)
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


def growth():
    """The allocator takes more, gives it back, and takes it again."""
    right = True
    for megabytes in (30, 50, 8):
        right &= torch.ones(megabytes << 20, dtype=torch.uint8, device="cuda")[-4:].tolist() == [1] * 4
        torch.cuda.empty_cache()
    return right
