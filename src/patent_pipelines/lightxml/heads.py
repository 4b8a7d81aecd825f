"""From a text's vector to its labels: flat, or by recalling clusters and ranking their labels.

A head numbers its labels by slot. `positives` is (documents, any width) of slots, padded with -1.
A document with none is unlabelled at that level, and costs nothing.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.neural.device import device
from patent_pipelines.scores import NO_LABEL


class Head(nn.Module):
    """`labels` holds each slot's row of the scheme."""

    labels: Tensor
    first: nn.Linear

    def __init__(self, labels: np.ndarray, width: int) -> None:
        super().__init__()
        self.register_buffer("labels", torch.as_tensor(labels, dtype=torch.int32))
        self.first = nn.Linear(width, len(labels))

    def slots(self, labels: np.ndarray) -> np.ndarray:
        """The slot of each of the scheme's rows `labels`, or -1."""
        own = self.labels.cpu().numpy().ravel()
        table = np.full(max(own.max(), labels.max(initial=0)) + 2, -1)
        table[own] = np.arange(len(own))
        table[NO_LABEL] = -1
        return table[labels]

    def start_from_frequencies(self, positives: Tensor) -> None:
        """Otherwise thousands of steps go into learning that nearly every answer is no."""
        _start(self.first, positives // (self.labels.numel() // len(self.labels)), len(positives))

    def loss(self, vectors: Tensor, positives: Tensor) -> Tensor:
        truth = _marked(positives, len(self.labels))
        return _mean_loss(self.first(vectors), truth, positives[:, :1] >= 0)

    def forward(self, vectors: Tensor) -> Tensor:
        """(documents, slots): probabilities."""
        return self.first(vectors).float().sigmoid()


class RankHead(Head):
    """`labels` is (clusters, size), padded with `NO_LABEL`. `first` scores the clusters."""

    def __init__(self, labels: np.ndarray, width: int, options: LightXMLOptions) -> None:
        super().__init__(labels, width)
        self.recalled = min(options.clusters_recalled, len(labels))
        self.bottleneck = nn.Linear(width, options.hidden)
        self.embeddings = nn.Linear(options.hidden, labels.size, bias=not options.plain)
        nn.init.xavier_uniform_(self.embeddings.weight)

    def start_from_frequencies(self, positives: Tensor) -> None:
        super().start_from_frequencies(positives)
        _start(self.embeddings, positives, len(positives) * self.recalled / len(self.labels))

    def loss(self, vectors: Tensor, positives: Tensor) -> Tensor:
        """Dynamic negative sampling: the negatives are the labels of the likeliest clusters."""
        labelled, recall = positives[:, :1] >= 0, self.first(vectors)
        true_clusters = _marked(positives // self.labels.shape[1], len(self.labels))
        candidates, counts = self.candidates(recall.detach().sigmoid() + true_clusters, positives)
        # One dense product is faster than gathering each candidate's embedding.
        logits = self.embeddings(self.bottleneck(vectors)).gather(1, candidates)
        truth = _marked(positives, self.labels.numel()).gather(1, candidates)
        return _mean_loss(recall, true_clusters, labelled) + _mean_loss(
            logits, truth, counts & labelled
        )

    def candidates(self, cluster_scores: Tensor, positives: Tensor) -> tuple[Tensor, Tensor]:
        """Slots, and which of them count. A true label left outside replaces the last negative."""
        size = self.labels.shape[1]
        best = cluster_scores.topk(self.recalled).indices
        slots = (best[..., None] * size + torch.arange(size, device=best.device)).flatten(1)
        real, found = (
            self.labels.flatten()[slots] != NO_LABEL,
            slots[..., None] == positives[:, None],
        )
        missing, negative = (positives >= 0) & ~found.any(dim=1), real & ~found.any(dim=2)
        replaced = negative & (negative.flip(1).cumsum(1).flip(1) <= missing.sum(1, keepdim=True))
        return torch.cat([slots, positives.clamp(min=0)], 1), torch.cat(
            [real & ~replaced, missing], 1
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """A cluster's probability times the label's; zero outside the recalled clusters."""
        clusters = super().forward(vectors)
        best = clusters.topk(self.recalled)
        recalled = torch.zeros_like(clusters).scatter(1, best.indices, best.values)
        labels = self.embeddings(self.bottleneck(vectors)).float().sigmoid()
        chances = labels.view(-1, *self.labels.shape) * recalled[..., None]
        return (chances * (self.labels != NO_LABEL)).flatten(1)


class Heads(nn.Module):
    """A head for each level, over vectors that are cut to the length of `centre` and rescaled."""

    centre: Tensor
    scale: Tensor

    def __init__(
        self, layouts: Mapping[str, np.ndarray], width: int, options: LightXMLOptions
    ) -> None:
        """A layout with two dimensions is one of clusters."""
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.dropout = nn.Dropout(options.dropout)
        self.levels = {
            level: RankHead(labels, width, options) if labels.ndim == 2 else Head(labels, width)
            for level, labels in layouts.items()
        }
        for level, head in self.levels.items():
            self.add_module(level, head)

    def standardise(self, vectors: np.ndarray) -> None:
        """An encoder's layers and dimensions differ in scale by orders of magnitude."""
        sample = torch.from_numpy(vectors[:: -(-len(vectors) // 8192)]).float()
        spread = sample.std(dim=0)
        self.centre.copy_(sample.mean(dim=0))
        self.scale.copy_(1 / (spread + 0.1 * spread.mean() + 1e-6))

    def prepared(self, vectors: Tensor) -> Tensor:
        return self.dropout((vectors[:, : len(self.centre)] - self.centre) * self.scale)

    @torch.no_grad()
    def probabilities(self, vectors: np.ndarray, level: str) -> Tensor:
        return self.levels[level](self.prepared(torch.from_numpy(vectors).to(device())))

    def save(self, path: Path) -> None:
        save_file(self.state_dict(), path)

    @classmethod
    def load(cls, path: Path, options: LightXMLOptions) -> Self:
        # MKL rounds by the weights' alignment, which in a mapped file is not that of a copy.
        state = {name: tensor.clone() for name, tensor in load_file(path).items()}
        layouts = {
            name.removesuffix(".labels"): labels.numpy()
            for name, labels in state.items()
            if name.endswith(".labels")
        }
        with torch.device("meta"):
            heads = cls(layouts, len(state["centre"]), options)
        heads.load_state_dict(state, assign=True)
        return heads.to(device()).eval()


@torch.no_grad()
def _start(layer: nn.Linear, outputs: Tensor, trials: float) -> None:
    """Make each output's chance its frequency in `outputs`, whatever the input."""
    counts = torch.bincount(outputs[outputs >= 0], minlength=layer.out_features)
    layer.bias.copy_(torch.logit(((counts + 1) / (trials + 2)).clamp(max=0.5)))
    layer.weight.zero_()


def _marked(columns: Tensor, width: int) -> Tensor:
    """(documents, width): 1 at `columns`, where -1 marks nothing."""
    marks = torch.zeros(len(columns), width + 1, device=columns.device)
    return marks.scatter_(1, columns % (width + 1), 1.0)[:, :width]


def _mean_loss(logits: Tensor, truth: Tensor, counts: Tensor) -> Tensor:
    weights = counts.float().expand_as(truth)
    total = binary_cross_entropy_with_logits(logits.float(), truth, weights, reduction="sum")
    return total / weights.sum().clamp(min=1)
