"""Featurised documents, with and without their labels."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, load_matrix
from patent_pipelines.features.excerpts import Texts
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.text.ngrams import Counts

NUMBERS = ("n_claims", "n_inventors")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Batch:
    """Documents as a scorer sees them. Nothing here holds a document's own codes.

    `ngrams` is (documents, vocabulary) tf-idf. `cites` is (documents, patents of known codes) and
    `cited_labels` is (those patents, labels). `numbers` is (documents, `NUMBERS`), NaN if unknown.
    `texts` is for encoders, and absent if there is none. `counts` has the n-grams outside the
    vocabulary too, and is not stored for training documents.
    """

    scheme: Scheme
    ngrams: csr_array
    cites: csr_array
    cited_labels: csr_array
    numbers: np.ndarray
    texts: Texts | None = None
    counts: Counts | None = None
    _known: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Keep what a scorer finds out about these documents from one level to the next."""
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    @property
    def counted(self) -> Counts:
        if self.counts is None:
            raise ValueError("Only `Featuriser.transform` keeps the counts.")
        return self.counts

    @property
    def excerpts(self) -> Texts:
        if self.texts is None:
            raise ValueError("These documents were featurised without an excerpter.")
        return self.texts

    def __len__(self) -> int:
        return self.ngrams.shape[0]


@dataclass(frozen=True)
class Examples:
    """A batch with its `labels` (documents, labels), to be learned at `levels`."""

    batch: Batch
    labels: csr_array
    levels: tuple[Level, ...]

    def targets(self, level: str) -> csr_array:
        """The labels of one level. A document with none is unlabelled there, not negative."""
        return self.batch.scheme.at(level, self.labels)

    @classmethod
    def load(cls, folder: Path, scheme: Scheme, levels: tuple[Level, ...]) -> Self:
        """Memory-mapped from a folder that `CountedCorpus.featurise` wrote."""
        ngrams, cites, cited_labels, labels = (
            load_matrix(folder / name) for name in ("ngrams", "cites", "cited_labels", "labels")
        )
        numbers = load_array(folder, "numbers")
        batch = Batch(scheme, ngrams, cites, cited_labels, numbers, Texts.load(folder))
        return cls(batch, labels, levels)
