"""The one result type of every scorer and ranker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.compiled.best import largest_of_rows

NO_LABEL = -1


@dataclass(frozen=True)
class Scores:
    """Sparse documents × labels, as a short list of labels for each document.

    `labels` (documents, width) holds rows of the `Scheme`, padded with `NO_LABEL`. `values` has
    the same shape, with NaN in the padding. A label that is not listed is missing, not zero.
    """

    labels: np.ndarray
    values: np.ndarray

    @classmethod
    def from_sparse(cls, matrix: csr_array, k: int) -> Self:
        """The `k` largest stored values of each row, best first."""
        entries = matrix.tocoo()
        order = np.lexsort((entries.col, -entries.data, entries.row))
        rank = np.arange(len(order)) - matrix.indptr[entries.row[order]]
        order, rank = order[rank < k], rank[rank < k]
        labels = np.full((matrix.shape[0], k), NO_LABEL, np.int32)
        values = np.full(labels.shape, np.nan, np.float32)
        labels[entries.row[order], rank] = entries.col[order]
        values[entries.row[order], rank] = entries.data[order]
        return cls(labels, values)

    @classmethod
    def from_dense(cls, labels: np.ndarray, values: np.ndarray, k: int) -> Self:
        """The `k` largest `values` of each row, best first. Minus infinity is missing."""
        columns, best = largest_of_rows(np.ascontiguousarray(values, np.float32), k)
        found = np.take_along_axis(np.broadcast_to(labels, values.shape), columns, 1)
        listed = columns >= 0
        return cls(
            np.where(listed, found, NO_LABEL).astype(np.int32), np.where(listed, best, np.nan)
        )

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """The documents of equally wide `parts`, one part after another."""
        return cls(np.vstack([p.labels for p in parts]), np.vstack([p.values for p in parts]))

    @classmethod
    def beside(cls, parts: Sequence[Self]) -> Self:
        """The same documents' lists in `parts`, end to end."""
        return cls(np.hstack([p.labels for p in parts]), np.hstack([p.values for p in parts]))

    @classmethod
    def best_of(cls, parts: Sequence[Self], k: int) -> Self:
        """The `k` labels that have the best value in any of `parts`."""
        labels = _widened(union(parts), k, NO_LABEL)
        return cls(labels, np.fmax.reduce([own.at(labels) for own in parts])).top(k)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.labels[index], self.values[index])

    @property
    def listed(self) -> np.ndarray:
        """(documents, width): false in the padding."""
        return self.labels != NO_LABEL

    def at(self, labels: np.ndarray) -> np.ndarray:
        """The values of `labels` (documents, any width); NaN where they are missing."""
        columns = self.columns_of(labels)
        return np.where(columns >= 0, np.take_along_axis(self.values, columns, 1), np.nan)

    def columns_of(self, labels: np.ndarray) -> np.ndarray:
        """Where each document lists its `labels`; -1 where it does not."""
        rows = np.arange(len(self), dtype=np.int64)[:, None] << 32
        own, asked = (rows + self.labels).ravel(), rows + labels
        order = np.argsort(own, kind="stable")
        found = order[np.searchsorted(own[order], asked).clip(max=len(own) - 1)]
        return np.where(own[found] == asked, found % self.labels.shape[1], -1)

    def top(self, k: int | None = None) -> Self:
        """The best `k` labels of each document, best first. Ties keep their order."""
        values = np.where(self.listed, self.values, np.nan)
        order = np.argsort(-values, axis=1, kind="stable")[:, :k]
        return type(self)(
            np.take_along_axis(self.labels, order, 1), np.take_along_axis(values, order, 1)
        )


@dataclass(frozen=True)
class Context:
    """What else the learned ranker reads.

    `parents` holds the signals of each candidate's label one level up, and `children` the sums
    over the candidates one level down. Either has no signals where there is no such level.
    `traits` is (documents, traits), and `priors` is (priors, documents, width).
    """

    parents: np.ndarray
    children: np.ndarray
    traits: np.ndarray
    priors: np.ndarray


@dataclass(frozen=True)
class Evidence:
    """Every scorer's opinion of the same candidates: what a ranker combines.

    `labels` is (documents, width) as in `Scores`. `signals` is (names, documents, width), with NaN
    where a scorer has no opinion.
    """

    labels: np.ndarray
    signals: np.ndarray
    names: tuple[str, ...]
    context: Context | None = None

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        if own := self.context:
            own = Context(
                own.parents[:, rows], own.children[:, rows], own.traits[rows], own.priors[:, rows]
            )
        return type(self)(self.labels[rows], self.signals[:, rows], self.names, own)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """The documents of `parts`, which have contexts, one part after another."""
        width = max(part.labels.shape[1] for part in parts)
        contexts = [part.context for part in parts if part.context]

        def joined(arrays: list[np.ndarray], filler: float = np.nan) -> np.ndarray:
            return np.concatenate([_widened(array, width, filler) for array in arrays], axis=-2)

        context = Context(
            joined([each.parents for each in contexts]),
            joined([each.children for each in contexts]),
            np.vstack([each.traits for each in contexts]),
            joined([each.priors for each in contexts]),
        )
        labels = joined([part.labels for part in parts], NO_LABEL)
        return cls(labels, joined([part.signals for part in parts]), parts[0].names, context)


def _widened(array: np.ndarray, width: int, filler: float) -> np.ndarray:
    padding = np.full((*array.shape[:-1], max(width - array.shape[-1], 0)), filler, array.dtype)
    return np.concatenate([array, padding], axis=-1)


def union(proposals: Sequence[Scores]) -> np.ndarray:
    """(documents, width): every label that any of `proposals` lists, once, in ascending order."""
    labels = np.hstack([scores.labels for scores in proposals]).astype(np.int32)
    # Read as unsigned, the padding sorts last.
    labels.view(np.uint32).sort(axis=1)
    labels[:, 1:][labels[:, 1:] == labels[:, :-1]] = NO_LABEL
    labels.view(np.uint32).sort(axis=1)
    return labels[:, : (labels != NO_LABEL).sum(axis=1).max(initial=1)].copy()


def look_up(matrix: csr_array, labels: np.ndarray) -> np.ndarray:
    """(documents, width): each document's entries of `matrix` at `labels`, zero in the padding."""
    found = np.zeros(labels.shape, matrix.dtype)
    rows, ranks = np.nonzero(labels != NO_LABEL)
    if len(rows):
        found[rows, ranks] = matrix[rows, labels[rows, ranks]]
    return found
