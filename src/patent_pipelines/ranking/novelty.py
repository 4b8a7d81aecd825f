"""Notice a document that is far from the training data, and trust its scores less."""

from typing import Self

import numpy as np

from patent_pipelines.ranking.base import Learned

FLAGGED_SHARE, DOUBTED_SHARE = 0.03, 0.2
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
        limits = np.quantile(found, [FLAGGED_SHARE, DOUBTED_SHARE])
        self.scale_ = np.array([*limits, max(found.std(), 0.5)])
        return self

    def judge(self, traits: np.ndarray, best: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which are unfamiliar, and a factor for probabilities, of which `best` is the highest.

        It is under a half for those. Just above the flag, it only keeps `best` under a ceiling:
        a model of one field is sure of that field whatever it reads.
        """
        (limit, clear, spread), found = self.scale_, self._familiarity(traits)
        margins, ceilings = (found - limit) / spread, np.interp(found, [limit, clear], [0.5, 1])
        doubt = np.minimum(ceilings / np.fmax(best, 1e-9), 1)
        return margins < 0, np.where(margins < 0, np.exp(margins.clip(-7, 0)) / 2, doubt)

    def _familiarity(self, traits: np.ndarray) -> np.ndarray:
        design = self._design(traits)
        spreads = np.maximum(design @ self.spreads_, self.least_spreads_)
        return np.nan_to_num((traits[:, 1:] - design @ self.means_) / spreads).mean(axis=1)

    def _design(self, traits: np.ndarray) -> np.ndarray:
        return np.vander(traits[:, 0].clip(*self.lengths_).astype(float), 3)
