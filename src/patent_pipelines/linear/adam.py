"""Adam (Kingma and Ba) for models that must train without torch."""

from collections.abc import Sequence

import numpy as np

from patent_pipelines.compiled.kernel import fast_kernel


class Adam:
    """It changes the float32 `weights` in place, at a rate that falls to zero over `steps`."""

    def __init__(self, weights: Sequence[np.ndarray], steps: int) -> None:
        self.weights, self.steps, self.taken = weights, steps, 0
        self.moments = [np.zeros((2, each.size), np.float32) for each in weights]

    def step(self, gradients: Sequence[np.ndarray], rate: float) -> None:
        rate *= 1 - self.taken / self.steps
        self.taken += 1
        rate *= np.sqrt(1 - 0.999**self.taken) / (1 - 0.9**self.taken)
        for weights, gradient, moments in zip(self.weights, gradients, self.moments, strict=True):
            _update(weights.reshape(-1), np.float32(gradient).ravel(), moments, np.float32(rate))


@fast_kernel
def _update(weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, rate: float) -> None:
    means, squares = moments[0], moments[1]
    for n in range(len(weights)):
        means[n] += np.float32(0.1) * (gradient[n] - means[n])
        squares[n] += np.float32(0.001) * (gradient[n] * gradient[n] - squares[n])
        weights[n] -= rate * means[n] / (np.sqrt(squares[n]) + np.float32(1e-9))
