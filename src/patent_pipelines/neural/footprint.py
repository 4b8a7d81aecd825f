"""The memory that fine-tuning a network takes on a CPU."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from patent_pipelines.neural.device import mixed_precision

COPIES = 4
"""Of each weight in a step: itself, its gradient and AdamW's two moments."""


def training_bytes(model: nn.Module, forward: Callable[[int], Tensor], batch_size: int) -> int:
    """`forward(n)` runs `model` on `n` copies of a long example."""

    def kept_for_backward(examples: int) -> int:
        sizes: dict[int, int] = {}

        def note(tensor: Tensor) -> Tensor:
            storage = tensor.untyped_storage()
            sizes[storage.data_ptr()] = storage.nbytes()
            return tensor.detach()

        with torch.autograd.graph.saved_tensors_hooks(note, lambda kept: kept), mixed_precision():
            forward(examples)
        return sum(sizes.values())

    one, two = map(kept_for_backward, (1, 2))
    weights = sum(weight.nbytes for weight in model.parameters())
    return COPIES * weights + (two - one) * batch_size
