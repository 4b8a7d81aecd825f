"""Many small dense logistic regressions at once, by Newton's method."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit


def fit_by_group(
    features: np.ndarray, positives: np.ndarray, totals: np.ndarray, groups: np.ndarray, count: int
) -> np.ndarray:
    """(count, features + 1) weights, intercept last, each row fitted to the rows of its group.

    A row stands for `totals` examples, of which `positives` are positive. The penalty is that of
    LIBLINEAR with C = 1, intercept included, so a group with one class still has a finite answer.
    """
    design = np.column_stack([features, np.ones(len(features))])
    rows, size = np.arange(len(design)), design.shape[1]
    by_group = csr_array((np.ones(len(rows)), (groups, rows)), shape=(count, len(rows)))
    weights = np.zeros((count, size))
    for _ in range(100):
        chance = expit(np.einsum("ij,ij->i", design, weights[groups]))
        gradient = weights + by_group @ (design * (totals * chance - positives)[:, None])
        curved = design * (totals * chance * (1 - chance))[:, None]
        hessian = np.stack([by_group @ (curved * design[:, [j]]) for j in range(size)], axis=1)
        step = np.linalg.solve(hessian + np.eye(size), gradient[..., None])[..., 0]
        # Far from the optimum, a full step can overshoot.
        weights -= step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        if np.abs(step).max() < 1e-6:
            break
    return weights
