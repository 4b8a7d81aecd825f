"""Replay a training step as one CUDA graph.

At small batch sizes a GPU finishes each kernel before Python has launched the next.
"""

from collections import Counter
from collections.abc import Callable

import torch

EAGER_STEPS = 2
"""Libraries set themselves up in the first steps of each shape, which a graph cannot record."""


class Replayed:
    """`step` takes tensors on the GPU, returns nothing and never waits for a value."""

    def __init__(self, step: Callable[..., None]) -> None:
        self._step = step
        self._seen: Counter[tuple] = Counter()
        self._graphs: dict[tuple, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream()

    def __call__(self, *inputs: torch.Tensor) -> None:
        shapes = tuple(tensor.shape for tensor in inputs)
        self._seen[shapes] += 1
        if self._seen[shapes] <= EAGER_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step(*inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if shapes not in self._graphs:
            graph, slots = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
            with torch.cuda.graph(graph, self._pool, self._stream):
                self._step(*slots)
            self._graphs[shapes] = graph, slots
        graph, slots = self._graphs[shapes]
        for slot, tensor in zip(slots, inputs, strict=True):
            slot.copy_(tensor)
        graph.replay()
