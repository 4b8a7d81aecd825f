"""The CPC paper's citation score: the labels of the patents that a document cites."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import DEPTHS, Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import NO_LABEL, Scores, look_up


class CitationOptions(Options):
    enabled: bool = True


class CitationScorer(Scorer):
    """`seen_` holds the labels of the training documents, the paper's L."""

    kind = "citations"

    def fit(self, examples: Examples) -> Self:
        self.seen_ = np.unique(examples.labels.indices)
        return self

    def reads(self, fields: Sequence[str]) -> Sequence[str]:
        return ()

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        return Scores.from_sparse(self._rescaled(batch, level), k)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """A document that cites no patent of known codes gets no score, rather than zeros."""
        rescaled = self._rescaled(batch, level)
        known = (np.diff(rescaled.indptr) > 0)[:, None] & (candidates != NO_LABEL)
        return {"citations": np.where(known, look_up(rescaled, candidates), np.nan)}

    def _rescaled(self, batch: Batch, level: Level) -> csr_array:
        """Equation 4, for the labels whose count (equation 3) is above zero."""
        counts = batch.scheme.at(level, batch.cites @ batch.cited_labels)
        seen = self.seen_[batch.scheme.depths[self.seen_] == DEPTHS.index(level)]
        lengths = np.diff(counts.indptr)
        if not counts.nnz:
            return counts
        starts, lengths = counts.indptr[:-1][lengths > 0], lengths[lengths > 0]
        # The least count is zero unless a document's citations carry every label.
        covers = np.add.reduceat(np.isin(counts.indices, seen), starts) == len(seen)
        least = np.minimum.reduceat(counts.data, starts) * covers
        spread = np.maximum(np.maximum.reduceat(counts.data, starts) - least, 1)
        counts.data = (counts.data - least.repeat(lengths)) / spread.repeat(lengths)
        return counts

    def save(self, folder: Path) -> None:
        save_arrays(folder, seen=self.seen_)

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        self.seen_ = load_array(folder, "seen")
        return self
