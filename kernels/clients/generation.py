"""A language model generates a few tokens. Its weights are random, so nothing is downloaded."""
# requires: torch==2.11.0 transformers==5.17.0

import sys

import torch
from client_steps import run_steps

# torchvision tries to import a package `pytorch`, and would run the program of that name here.
sys.path.pop(0)

from transformers import LlamaConfig, LlamaForCausalLM

SHAPE = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def generate():
    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(vocab_size=32, initializer_range=0.5, **SHAPE)).eval()
    prompt, how = torch.tensor([[3, 4, 5]]), {"min_new_tokens": 3, "max_new_tokens": 3, "pad_token_id": 0}
    expected = model.generate(prompt, **how)
    return torch.equal(model.cuda().generate(prompt.cuda(), **how).cpu(), expected)


run_steps({"generate": generate})
