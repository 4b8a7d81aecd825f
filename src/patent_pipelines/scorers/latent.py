"""Documents and titles matched by latent semantic analysis: related words without an encoder."""

from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import Material
from patent_pipelines.linear.matching import Matching
from patent_pipelines.linear.neighbours import weightiest
from patent_pipelines.linear.vectors import quantised, unit
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scorers.matching import MatchingScorer

MOST_DOCUMENTS, MOST_TERMS = 30_000, 60_000
"""That the decomposition reads."""
_ARRAYS = ("terms", "axes", "scales", "mean")


class LatentOptions(Options):
    enabled: bool = True
    dimensions: int = Field(default=256, ge=2, le=2048)


class LatentScorer(MatchingScorer):
    """`axes_` and `scales_` are the `quantised` vectors of the vocabulary's columns `terms_`."""

    kind = "latent"
    options: LatentOptions

    def fit(self, examples: Material) -> Self:
        from sklearn.utils.extmath import randomized_svd

        scheme, ngrams = examples.batch.scheme, examples.batch.ngrams
        drawn = np.random.default_rng(self.seed).permutation(ngrams.shape[0])[:MOST_DOCUMENTS]
        sample = weightiest(ngrams[np.sort(drawn)])
        uses = np.bincount(sample.indices, minlength=sample.shape[1])
        self.terms_ = np.sort(np.argsort(-uses, kind="stable")[:MOST_TERMS]).astype(np.int32)
        sample = self._known(sample)
        dimensions = min(self.options.dimensions, *sample.shape)
        axes = randomized_svd(sample, dimensions, n_iter=2, random_state=self.seed)[2]
        self.axes_, self.scales_ = quantised(np.ascontiguousarray(axes.T))
        self.mean_ = unit(sample @ self._axes).mean(axis=0)

        everyone = [(examples.titles, np.arange(len(scheme)))]
        (titles,) = map(self._known, examples.featuriser.vocabulary.weigh(everyone, sublinear=True))
        vectors = unit(titles @ self._axes)
        matchings = {level: Matching(scheme, level, vectors) for level in examples.levels}
        self.match(matchings, self.embed(examples.batch), examples)
        return self

    def embed(self, batch: Batch) -> np.ndarray:
        return unit(unit(self._known(batch.ngrams) @ self._axes) - self.mean_)

    def _known(self, ngrams: csr_array) -> csr_array:
        return ngrams[:, self.terms_]

    @cached_property
    def _axes(self) -> np.ndarray:
        return self.axes_ * self.scales_[:, None]

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_arrays(folder, **{name: getattr(self, f"{name}_") for name in _ARRAYS})

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        self.load_matchers(folder, levels)
        self.terms_, self.axes_, self.scales_, self.mean_ = (load_array(folder, n) for n in _ARRAYS)
        return self
