"""Turn a ranker's scores into probabilities (Platt scaling)."""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from patent_pipelines.ranking.base import Learned
from patent_pipelines.ranking.logistic import fit_by_group
from patent_pipelines.scores import Scores

RANKS = 10
"""Calibration learns from the ranks that people read."""
ELASTICITY = 0.5
"""At a given score, the odds of being right grow about as this power of the training documents."""


class Calibration(Learned):
    """A logistic regression on the score's log odds, on the rank and on being first.

    The rank matters because every patent has some label: the best of a weak field is still likely.
    """

    def fit(self, ranked: Scores, hits: np.ndarray) -> Self:
        listed = ranked.listed[:, :RANKS]
        features, right = _features(ranked.values[:, :RANKS])[listed], hits[:, :RANKS][listed]
        totals, groups = np.ones(len(right)), np.zeros(len(right), int)
        while True:
            (self.weights_,) = fit_by_group(features, right, totals, groups, 1)
            # A feature that would reverse the ranking is dropped.
            if not (reversing := (self.weights_[:-1] < 0) & features.any(axis=0)).any():
                return self
            features[:, reversing] = 0

    def expecting(self, growth: float) -> Self:
        """For scorers that have learned from `growth` times as many documents."""
        raised = type(self)()
        raised.weights_ = self.weights_.copy()
        raised.weights_[-1] += ELASTICITY * np.log(growth)
        return raised

    def apply(self, ranked: Scores) -> Scores:
        odds = _features(ranked.values) @ self.weights_[:-1] + self.weights_[-1]
        return Scores(ranked.labels, expit(odds))


def _features(values: np.ndarray) -> np.ndarray:
    odds = logit(values.astype(np.float64).clip(1e-9, 1 - 1e-3))
    ranks = np.broadcast_to(np.arange(1, values.shape[1] + 1), values.shape)
    return np.stack([odds, -np.log(ranks), ranks == 1], axis=-1)
