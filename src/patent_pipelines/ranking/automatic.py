"""Decide a document automatically at a precision that the user asks for, or refer it."""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from patent_pipelines.errors import ParameterError
from patent_pipelines.ranking.base import Learned
from patent_pipelines.ranking.logistic import fit_by_group

REFERRED = -1
CONFIDENT = 0.5


class TrackRecord(Learned):
    """The first suggestions for held-out documents, as (levels, documents), subclass first."""

    def fit(self, chances: np.ndarray, right: np.ndarray) -> Self:
        """A document that cannot be judged at a level has a chance of NaN there.

        `right_` is a curve through the confident answers: raw ones would give erratic thresholds.
        """
        levels, rows = np.nonzero(chances >= CONFIDENT)
        odds = logit(np.nan_to_num(chances).clip(1e-4, 1 - 1e-4))
        ones = np.ones(len(rows))
        slopes, shifts = fit_by_group(
            odds[levels, rows, None], right[levels, rows], ones, levels, len(odds)
        ).T
        curves = expit(odds * slopes[:, None] + shifts[:, None])
        self.chances_, self.right_ = chances, np.where(chances >= CONFIDENT, curves, chances)
        return self

    def thresholds(self, precision: float, levels: int) -> np.ndarray:
        """For the first `levels`, the least probability of an automatic answer; infinity if none.

        Each level's answers must reach `precision` alone, with half a standard error to spare,
        among the documents that deeper levels left. No single answer may be more than twice as
        likely to be wrong as was asked, which bounds the harm of an unusual batch.
        """
        if not 0 < precision < 1:
            raise ParameterError(f"A precision is between 0 and 1, such as 0.9, not {precision}.")
        found, left = np.full(levels, np.inf), np.ones(self.chances_.shape[1], bool)
        for level in reversed(range(levels)):
            rows = np.flatnonzero(left & (self.chances_[level] >= 2 * precision - 1))
            rows = rows[np.argsort(-self.chances_[level, rows], kind="stable")]
            counts = np.arange(1, len(rows) + 1)
            needed = precision + np.sqrt(precision * (1 - precision) / counts) / 2
            needed[counts * (1 - precision) < 2] = np.inf  # So few would show no fault.
            (enough,) = np.nonzero(np.cumsum(self.right_[level, rows]) / counts >= needed)
            if len(enough):
                found[level] = self.chances_[level, rows[enough[-1]]]
                left &= ~(self.chances_[level] >= found[level])
        return found

    def deepest(self, chances: np.ndarray, precision: float) -> np.ndarray:
        """For first suggestions' `chances` (levels, documents), a level's number or `REFERRED`."""
        meets = chances >= self.thresholds(precision, len(chances))[:, None]
        return np.where(meets, np.arange(len(chances))[:, None], REFERRED).max(axis=0)
