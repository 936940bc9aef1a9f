"""Multiplies matrices with PyTorch, and logs like the other loads but by the host's clock."""

import sys
import time

import torch

options = dict(word.split("=") for word in sys.argv[1:])
matrix = torch.rand(4096, 4096, device="cuda")
end = time.monotonic() + float(options.get("seconds", 600))
with open("kernels", "a") as log:
    while time.monotonic() < end:
        start = time.monotonic_ns()
        for _ in range(8):
            product = matrix @ matrix
        torch.cuda.synchronize()
        print(start, time.monotonic_ns(), file=log, flush=True)
