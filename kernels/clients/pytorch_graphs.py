"""A model's forward pass, captured as a CUDA graph and replayed on new inputs."""
# requires: torch==2.11.0

import torch
from client_steps import run_steps
from torch_steps import model_and_batch


@torch.no_grad()
def graph():
    (model, inputs, _), (reference, _, _) = model_and_batch("cuda"), model_and_batch("cpu")
    stream, captured = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        model(inputs)  # cuBLAS cannot start inside a capture
    with torch.cuda.graph(captured, stream=stream):
        outputs = model(inputs)
    right = True
    for batch in torch.randn(3, *inputs.shape):
        inputs.copy_(batch)
        captured.replay()
        right &= torch.allclose(outputs.cpu(), reference(batch), atol=1e-3)
    return right


run_steps({"graph": graph})
