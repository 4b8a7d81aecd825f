"""A logistic regression with one hidden layer beside it, trained by Adam with dropout."""

import numpy as np
from scipy.special import expit

from patent_pipelines.linear.adam import Adam
from patent_pipelines.ranking.base import Learned

HIDDEN, DROPOUT = 64, 0.4
ROWS_PER_STEP, MOST_EPOCHS = 1024, 60
FEWEST_STEPS, RATE = 200, 0.01
PENALTY = 12.0
"""Of the squared weights, against the summed loss, so that few examples give a plainer model."""


class Network(Learned):
    """The first column of `inner_` is the regression's, and is not rectified."""

    def train(self, features: np.ndarray, right: np.ndarray, steps: int) -> None:
        """`features` is (examples, features), and `right` is true or false for each."""
        random, (count, width) = np.random.default_rng(0), features.shape
        mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
        # A feature that never varied is ignored.
        scale = (1 / np.where(spread > 1e-4, spread, np.inf)).astype(np.float32)
        standard = np.subtract(features, np.float32(mean), order="C")
        standard *= scale
        inner = (2 * random.random((width, HIDDEN + 1), np.float32) - 1) / width**0.5
        outer = (2 * random.random(HIDDEN + 1, np.float32) - 1) / HIDDEN**0.5
        biases = np.zeros(HIDDEN + 1, np.float32)
        inner[:, 0], outer[0] = 0, 1
        biases[0] = np.log((right.sum() + 1) / (count - right.sum() + 1))
        size = min(ROWS_PER_STEP, count)
        steps = min(steps, max(MOST_EPOCHS * count // size, FEWEST_STEPS))
        adam = Adam([inner, biases, outer], steps)
        masks = (random.random((2 * size, HIDDEN + 1)) > DROPOUT) / np.float32(1 - DROPOUT)
        for first in random.integers(size, size=steps):
            rows = random.integers(count, size=size)
            hidden = (batch := standard.take(rows, axis=0)) @ inner + biases
            gates = masks[first : first + size] * (hidden > 0)
            gates[:, 0] = 1
            hidden *= gates
            errors = (expit(hidden @ outer) - right[rows]) / np.float32(size)
            back = errors[:, None] * outer * gates
            outward = errors @ hidden + PENALTY / count * outer
            outward[0] = 0
            inward = batch.T @ back + PENALTY / count * inner
            adam.step([inward, back.sum(axis=0), outward], RATE)
        self.inner_, self.outer_ = inner * scale[:, None], outer
        self.biases_ = biases - np.float32(mean @ self.inner_)

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        hidden = features @ self.inner_ + self.biases_
        np.maximum(hidden[:, 1:], 0, out=hidden[:, 1:])
        return hidden @ self.outer_
