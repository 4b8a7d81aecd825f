"""Label vectors for every level, and each label's share of a document under them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.linear.matching import Matching, with_bias
from patent_pipelines.linear.vectors import products, quantised
from patent_pipelines.parallel import spans
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import NO_LABEL, Scores

GROUPS_SEARCHED = 16
DOCUMENTS_AT_ONCE = 128


@dataclass(frozen=True)
class Matcher:
    """`vectors` and `scales` are `quantised`, with a row for each of the ascending `labels`."""

    labels: np.ndarray
    vectors: np.ndarray
    scales: np.ndarray

    @classmethod
    def train(cls, matching: Matching, documents: np.ndarray, gold: csr_array, seed: int) -> Self:
        blocks = map(quantised, matching.train(documents, gold, seed))
        return cls(matching.labels, *map(np.concatenate, zip(*blocks, strict=True)))

    def logits(self, documents: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
        """Of each document's own `labels`, minus infinity where unknown; else of all labels."""
        if labels is None:
            return with_bias(documents) @ self._restored.T
        rows = self._rows.take(labels + 1, mode="clip")
        found = products(with_bias(documents), rows, self.vectors, self.scales)
        return np.where(rows >= 0, found, -np.inf)

    @cached_property
    def _restored(self) -> np.ndarray:
        return self.vectors * self.scales[:, None]

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.full(self.labels[-1] + 3, -1, np.int32)
        rows[self.labels + 1] = np.arange(len(self.labels))
        return rows

    def save(self, folder: Path) -> None:
        save_arrays(folder, labels=self.labels, vectors=self.vectors, scales=self.scales)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(load_array(folder, name) for name in ("labels", "vectors", "scales")))


class Matches:
    """Some documents' shares. Subgroups are searched within each document's best groups."""

    def __init__(
        self, matchers: Mapping[Level, Matcher], scheme: Scheme, documents: np.ndarray
    ) -> None:
        self.matchers, self.scheme, self.documents = matchers, scheme, documents
        self._searched: dict[Level, tuple[Scores, np.ndarray]] = {}

    def top(self, level: Level, k: int) -> Scores:
        best, totals = self._search(level, k)
        return Scores(best.labels[:, :k], np.exp(best.values[:, :k] - totals))

    def score(self, level: Level, candidates: np.ndarray) -> np.ndarray:
        logits = self.matchers[level].logits(self.documents, candidates)
        shares = np.exp(np.minimum(logits - self._search(level, 1)[1], 0))
        return np.where(logits > -np.inf, shares, np.nan)

    def _search(self, level: Level, k: int) -> tuple[Scores, np.ndarray]:
        """At least the `k` best logits, and the log of the softmax's divisor."""
        if level in self._searched and self._searched[level][0].labels.shape[1] >= k:
            return self._searched[level]
        matcher, best, totals = self.matchers[level], [], []
        groups = self.top("group", max(k, GROUPS_SEARCHED)) if level == "subgroup" else None
        for span in spans(len(self.documents), DOCUMENTS_AT_ONCE):
            if groups is None:
                labels, logits = matcher.labels, matcher.logits(self.documents[span])
            else:
                labels = self.scheme.subgroups_of(groups.labels[span, :GROUPS_SEARCHED])
                logits = matcher.logits(self.documents[span], labels)
            best.append(Scores.from_dense(labels, logits, k))
            most = np.where(best[-1].labels[:, :1] == NO_LABEL, 0, best[-1].values[:, :1])
            logits -= most
            totals.append(most + np.log(np.exp(logits, out=logits).sum(axis=1, keepdims=True)))
        self._searched[level] = Scores.stack(best), np.vstack(totals)
        return self._searched[level]
