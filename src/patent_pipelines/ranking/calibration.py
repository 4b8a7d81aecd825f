"""Turn a ranker's scores into probabilities (Platt scaling)."""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from patent_pipelines.ranking.base import Learned
from patent_pipelines.ranking.logistic import fit_by_group
from patent_pipelines.scores import Scores

RANKS = 10
"""Calibration learns from the ranks that people read."""


class Calibration(Learned):
    def fit(self, ranked: Scores, hits: np.ndarray) -> Self:
        listed = ranked.listed[:, :RANKS]
        odds, right = _log_odds(ranked.values[:, :RANKS][listed]), hits[:, :RANKS][listed]
        groups = np.zeros(len(odds), int)
        (self.weights_,) = fit_by_group(odds[:, None], right, np.ones(len(odds)), groups, 1)
        if self.weights_[0] < 0:
            # Scores that mislead must not reverse the ranking: every label gets the base rate.
            self.weights_ = np.array([0, logit((right.sum() + 1) / (len(right) + 2))])
        return self

    def apply(self, values: np.ndarray) -> np.ndarray:
        slope, intercept = self.weights_
        return expit(slope * _log_odds(values) + intercept)


def _log_odds(values: np.ndarray) -> np.ndarray:
    return logit(values.astype(np.float64).clip(1e-9, 1 - 1e-3))
