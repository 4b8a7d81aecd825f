"""Batches of texts of like length, which waste little on padding."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from patent_pipelines.parallel import spans

BATCHES_SORTED_TOGETHER = 32


def training_batches(
    rows: np.ndarray, lengths: np.ndarray, size: int, random: np.random.Generator
) -> np.ndarray:
    """(batches, size): `rows` in random order. The first few repeat to fill the last batch."""
    size = min(size, len(rows))
    shuffled = np.resize(random.permutation(rows), -(-len(rows) // size) * size)
    stretch = np.arange(len(shuffled)) // (size * BATCHES_SORTED_TOGETHER)
    return random.permutation(shuffled[np.lexsort((lengths[shuffled], stretch))].reshape(-1, size))


def sorted_batches(lengths: Sequence[int] | np.ndarray, size: int) -> list[np.ndarray]:
    """Every row once, the longest first."""
    order = np.argsort(-np.asarray(lengths), kind="stable")
    return [order[span] for span in spans(len(order), size) if len(order)]


def even_batches(
    lengths: Sequence[int], step: int, budget: int
) -> Iterator[tuple[np.ndarray, int]]:
    """Every row once, in batches of at most `budget` tokens, each with its padded width.

    A row's width follows from its own length, so that the others cannot change its rounding.
    """
    widths = -(-np.asarray(lengths, int) // step) * step
    for width in np.unique(widths)[::-1].tolist():
        rows = np.flatnonzero(widths == width)
        yield from ((rows[span], width) for span in spans(len(rows), max(budget // width, 1)))


def padded(
    sequences: Sequence[Sequence[int] | np.ndarray], filler: int, width: int = 0
) -> torch.Tensor:
    """(sequences, the longest length or `width`)"""
    table = np.full((len(sequences), max(width, *map(len, sequences))), filler, np.int64)
    for row, sequence in zip(table, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(table)
