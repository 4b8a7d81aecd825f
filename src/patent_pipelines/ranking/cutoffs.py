"""Choose how many labels of a ranking to keep. The last three are from section 4.3."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.metrics import f1
from patent_pipelines.ranking.base import Learned
from patent_pipelines.ranking.label_count import count_features, count_numbers, fit_linear, margin
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import Scores


class Cutoff(Learned, ABC):
    """It can learn from training documents (`fit`) and from held-out rankings (`tuned`)."""

    reads_probabilities: ClassVar[bool] = False
    """Rather than the ranker's own scores."""

    def __init__(self, level: Level) -> None:
        self.level = level

    def fit(self, examples: Examples) -> Self:
        return self

    def tuned(self, ranked: Scores, hits: np.ndarray, true: int) -> Self:
        """This cut-off as it best suits `ranked`, which has `hits` of `true` labels in all."""
        return self

    def expect(self, batch: Batch) -> np.ndarray:
        """(documents,): how many labels each has, as far as that is known before any ranking."""
        return np.ones(len(batch), int)

    @abstractmethod
    def select(self, ranked: Scores, expected: np.ndarray) -> np.ndarray:
        """(documents, ranks): true for the labels to keep. The first is always kept."""


class ThresholdCutoff(Cutoff):
    """The first label, and all others that reach the threshold of best micro-F1."""

    threshold_: np.ndarray

    def tuned(self, ranked: Scores, hits: np.ndarray, true: int) -> Self:
        others = ranked.listed[:, 1:]
        values = ranked.values[:, 1:][others]
        thresholds = np.sort(values[hits[:, 1:][others]])
        thresholds = np.append(thresholds, np.float32(2))
        chosen = len(values) - np.searchsorted(np.sort(values), thresholds)
        right = len(thresholds) - 1 - np.searchsorted(thresholds, thresholds)
        scores = f1(hits[:, 0].sum() + right, len(ranked) + chosen, true)
        tuned = type(self)(self.level)
        tuned.threshold_ = thresholds[[np.argmax(scores)]]
        return tuned

    def select(self, ranked: Scores, expected: np.ndarray) -> np.ndarray:
        return ranked.listed & ((ranked.values >= self.threshold_) | (_ranks(ranked) == 1))


class ExpectedCutoff(ThresholdCutoff):
    """The threshold on probabilities that gives the best expected micro-F1.

    It is half of that F1 (Lipton and others, 2014), so it follows from the probabilities alone.
    """

    reads_probabilities = True

    def tuned(self, ranked: Scores, hits: np.ndarray, true: int) -> Self:
        firsts = ranked.values[:, 0][ranked.listed[:, 0]]
        others = np.append(0, -np.sort(-ranked.values[:, 1:][ranked.listed[:, 1:]]))
        scores = f1(firsts.sum() + others.cumsum(), len(firsts) + np.arange(len(others)), true)
        tuned = type(self)(self.level)
        tuned.threshold_ = scores.max(keepdims=True) / 2
        return tuned


class SelectiveCutoff(Cutoff):
    """Cut at the largest drop, then remove each label whose rank exceeds its usual company.

    `company_[label]` is the mean number of labels of the training documents that have the label.
    """

    def fit(self, examples: Examples) -> Self:
        targets = examples.targets(self.level)
        sizes, documents = np.diff(targets.indptr), targets.sum(axis=0, dtype=np.float64)
        means = targets.T @ sizes / np.maximum(documents, 1)
        self.company_ = np.where(documents > 0, means, sizes[sizes > 0].mean())
        return self

    def select(self, ranked: Scores, expected: np.ndarray) -> np.ndarray:
        drops = np.nan_to_num(-np.diff(ranked.values, axis=1, append=np.nan), nan=-1)
        before_drop = _ranks(ranked) <= drops.argmax(axis=1, keepdims=True) + 1
        return ranked.listed & before_drop & (_ranks(ranked) <= self.company_[ranked.labels])


class LinearCutoff(Cutoff):
    """A linear regression predicts the number of labels."""

    def fit(self, examples: Examples) -> Self:
        sizes = np.diff(examples.targets(self.level).indptr)
        numbers = np.ma.masked_invalid(count_numbers(examples.batch, self.level))
        self.scale_ = np.array([numbers.mean(axis=0).filled(0), numbers.std(axis=0).filled(0)])
        features = count_features(examples.batch, self.level, self.scale_)[sizes > 0]
        self.weights_ = self._learn(features, sizes[sizes > 0])
        return self

    def expect(self, batch: Batch) -> np.ndarray:
        features = count_features(batch, self.level, self.scale_)
        return np.floor(self._count(margin(features, self.weights_)) + 0.5).clip(1).astype(int)

    def select(self, ranked: Scores, expected: np.ndarray) -> np.ndarray:
        return ranked.listed & (_ranks(ranked) <= expected[:, None])

    def _learn(self, features: csr_array, sizes: np.ndarray) -> np.ndarray:
        return np.column_stack([fit_linear(features, sizes)])

    def _count(self, margins: np.ndarray) -> np.ndarray:
        return margins[:, 0]


class TreeCutoff(LinearCutoff):
    """One classifier tells three or more labels from fewer, and another tells two from one.

    A linear regression gives the number when it is three or more.
    """

    def _learn(self, features: csr_array, sizes: np.ndarray) -> np.ndarray:
        many = sizes >= 3
        models = (
            fit_linear(features, many),
            fit_linear(features[~many], sizes[~many] == 2),
            fit_linear(features[many], sizes[many]),
        )
        return np.column_stack(models)

    def _count(self, margins: np.ndarray) -> np.ndarray:
        many, two, count = margins.T
        return np.where(many > 0, count, np.where(two > 0, 2, 1))


def _ranks(ranked: Scores) -> np.ndarray:
    return np.arange(1, ranked.labels.shape[1] + 1)


CUTOFFS: dict[str, type[Cutoff]] = {
    "expected": ExpectedCutoff,
    "threshold": ThresholdCutoff,
    "linear": LinearCutoff,
    "tree": TreeCutoff,
    "selective": SelectiveCutoff,
}
