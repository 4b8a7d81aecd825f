"""Notice a document that is far from the training data, and trust its scores less."""

from typing import Self

import numpy as np

from patent_pipelines.ranking.base import Learned

FLAGGED_SHARE = 0.03
"""Of documents like the training data."""


class Novelty(Learned):
    """A document's `traits` are the log of its length, then signs that it is familiar.

    Each sign is compared with its mean and spread in held-out documents of that length.
    """

    def fit(self, traits: np.ndarray) -> Self:
        self.lengths_ = np.array([traits[:, 0].min(), traits[:, 0].max()])
        design, signs = self._design(traits), np.nan_to_num(traits[:, 1:])
        self.means_ = np.linalg.lstsq(design, signs)[0]
        misses = np.abs(signs - design @ self.means_)
        self.spreads_ = np.linalg.lstsq(design, misses)[0]
        self.least_spreads_ = np.maximum(misses.mean(axis=0) / 2, 0.02)
        found = self._familiarity(traits)
        self.scale_ = np.array([np.quantile(found, FLAGGED_SHARE), max(found.std(), 0.5)])
        return self

    def judge(self, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which are unfamiliar, and a factor for probabilities, which is under a half for those."""
        limit, spread = self.scale_
        margins = (self._familiarity(traits) - limit) / spread
        return margins < 0, np.where(margins < 0, np.exp(margins.clip(-7, 0)) / 2, 1)

    def _familiarity(self, traits: np.ndarray) -> np.ndarray:
        design = self._design(traits)
        spreads = np.maximum(design @ self.spreads_, self.least_spreads_)
        return np.nan_to_num((traits[:, 1:] - design @ self.means_) / spreads).mean(axis=1)

    def _design(self, traits: np.ndarray) -> np.ndarray:
        return np.vander(traits[:, 0].clip(*self.lengths_).astype(float), 3)
