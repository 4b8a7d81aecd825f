"""L2-regularised linear classifiers by dual coordinate descent.

Both solvers read the chosen `rows` of a shared matrix in place and keep weights only for the
features of those rows. As in LIBLINEAR, the intercept is a regularised weight on a constant
feature. They return (labels, features + 1) pruned float32 weights, the intercept last.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from patent_pipelines.linear.prefetch import prefetch

LANES = 16
"""Labels are padded to a multiple of this, so that a feature's weights fill whole cache lines."""


def solve_squared_hinge(
    matrix: csr_array,
    rows: np.ndarray,
    positive: np.ndarray,
    *,
    cost: float,
    passes: int,
    prune: float,
    random: np.random.Generator,
    intercept_prior: float = -1.0,
    intercept_freedom: float = 0.1,
) -> csr_array:
    """One SVM (Hsieh et al. 2008) per column of `positive` (rows, labels), all at once.

    The labels share their documents, so one read of a row updates them all: a feature's weights
    lie side by side, and the inner loops run over labels in SIMD.

    The intercept is drawn towards `intercept_prior`, and its constant feature is the root of
    `intercept_freedom`. Most rows are negatives, which a prior of -1 satisfies from the start, and
    a stiff intercept keeps the last few rows from swaying it. Together they save passes.
    """
    problem, features = _localise(matrix, rows)
    labels = positive.shape[1]
    width = -(-labels // LANES) * LANES
    signs = np.zeros((len(rows), width), np.int8)
    signs[:, :labels] = np.where(positive, np.int8(1), np.int8(-1))
    weights = _aligned_zeros(len(features), width)
    duals = np.zeros(signs.shape, np.float32)
    scratch = _aligned_zeros(1, width)[0]
    weights[-1] = intercept_prior
    ridge, freedom = np.float32(0.5 / cost), np.float32(intercept_freedom)
    for _ in range(passes):
        order = random.permutation(len(rows))
        _hinge_pass(problem, order, signs, ridge, freedom, duals, weights, scratch)
    return _pruned(weights, labels, features, prune)


def solve_logistic(
    matrix: csr_array,
    rows: np.ndarray,
    positive: np.ndarray,
    *,
    cost: float,
    tolerance: float,
    prune: float,
    random: np.random.Generator,
) -> csr_array:
    """One logistic regression (Yu, Huang and Lin 2011) on `positive` (rows,).

    It stops when no row's dual gradient exceeds `tolerance`, or after 200 passes.
    """
    problem, features = _localise(matrix, rows)
    signs = np.where(positive, 1.0, -1.0)
    weights, duals = np.zeros(len(features), np.float32), np.zeros(len(rows))
    for _ in range(200):
        order = random.permutation(len(rows))
        if _logistic_pass(problem, order, signs, float(cost), duals, weights) < tolerance:
            break
    return _pruned(weights[:, None], 1, features, prune)


def _localise(matrix: csr_array, rows: np.ndarray) -> tuple[tuple, np.ndarray]:
    """`rows` with their features renumbered from 0, and each local feature's column."""
    starts = matrix.indptr[rows].astype(np.int64)
    bounds = np.concatenate([[0], np.cumsum(matrix.indptr[rows + 1] - starts)])
    local, squares = np.empty(bounds[-1], np.uint32), np.zeros(len(rows), np.float32)
    features = np.empty(min(bounds[-1], matrix.shape[1]) + 1, np.int32)
    problem = (starts, bounds, local, matrix.data, squares)
    count = _renumber(problem, matrix.indices, np.zeros(matrix.shape[1], np.uint32), features)
    features[count] = matrix.shape[1]
    return problem, features[: count + 1]


def _aligned_zeros(rows: int, width: int) -> np.ndarray:
    flat = np.zeros(rows * width + LANES, np.float32)
    return flat[-flat.ctypes.data % 64 // 4 :][: rows * width].reshape(rows, width)


def _pruned(weights: np.ndarray, labels: int, features: np.ndarray, prune: float) -> csr_array:
    indptr, indices, data = _gather(weights, labels, features, np.float32(prune))
    return csr_array((data, indices, indptr), shape=(labels, features[-1] + 1))


@njit(cache=True, nogil=True)
def _gather(weights: np.ndarray, labels: int, features: np.ndarray, prune: np.float32) -> tuple:
    """The CSR arrays, by label, of the weights larger than `prune` and of every intercept."""
    intercept = len(weights) - 1
    ends = np.zeros(labels, np.int32)
    for feature in range(intercept):
        for label in range(labels):
            ends[label] += abs(weights[feature, label]) > prune
    indptr = np.zeros(labels + 1, np.int32)
    for label in range(labels):
        indptr[label + 1] = indptr[label] + ends[label] + 1
        ends[label] = indptr[label]
    indices, data = np.empty(indptr[labels], np.int32), np.empty(indptr[labels], np.float32)
    for feature in range(intercept + 1):
        for label in range(labels):
            if abs(weights[feature, label]) > prune or feature == intercept:
                at = np.uint32(ends[label])
                indices[at], data[at] = features[feature], weights[feature, label]
                ends[label] += 1
    return indptr, indices, data


@njit(cache=True, nogil=True)
def _renumber(problem: tuple, indices: np.ndarray, slots: np.ndarray, features: np.ndarray) -> int:
    starts, bounds, local, data, squares = problem
    count = 0
    for row in range(len(starts)):
        square = np.float32(0)
        for entry in range(bounds[row + 1] - bounds[row]):
            at = np.uint64(starts[row] + entry)
            column = np.uint32(indices[at])
            if not slots[column]:
                features[count] = column
                count += 1
                slots[column] = count
            local[np.uint64(bounds[row] + entry)] = slots[column] - 1
            square += data[at] * data[at]
        squares[row] += square
    return count


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _hinge_pass(
    problem: tuple,
    order: np.ndarray,
    signs: np.ndarray,
    ridge: np.float32,
    freedom: np.float32,
    duals: np.ndarray,
    weights: np.ndarray,
    steps: np.ndarray,
) -> None:
    starts, bounds, local, data, squares = problem
    intercept, width = weights.shape[0] - 1, weights.shape[1]
    for row in order:
        features = local[bounds[row] : bounds[row + 1]]
        values = data[starts[row] : starts[row] + len(features)]
        for label in range(width):
            steps[label] = weights[intercept, label]
        for entry in range(len(features)):
            coming = features[min(entry + 12, len(features) - 1)] * width
            for line in range(0, width, LANES):
                prefetch(weights, coming + line)
            feature, value = features[entry], values[entry]
            for label in range(width):
                steps[label] += value * weights[feature, label]
        rate = np.float32(1) / (squares[row] + freedom + ridge)
        for label in range(width):
            sign, old = np.float32(signs[row, label]), duals[row, label]
            new = max(
                old - rate * (sign * steps[label] - np.float32(1) + ridge * old), np.float32(0)
            )
            duals[row, label] = new
            steps[label] = (new - old) * sign
            weights[intercept, label] += freedom * steps[label]
        for entry in range(len(features)):
            feature, value = features[entry], values[entry]
            for label in range(width):
                weights[feature, label] += value * steps[label]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _logistic_pass(
    problem: tuple,
    order: np.ndarray,
    signs: np.ndarray,
    cost: float,
    duals: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Returns the largest gradient met."""
    starts, bounds, local, data, squares = problem
    worst = 0.0
    for row in order:
        features = local[bounds[row] : bounds[row + 1]]
        values = data[starts[row] : starts[row] + len(features)]
        margin = weights[-1]
        for entry in range(len(features)):
            margin += values[entry] * weights[features[entry]]
        # The best dual is cost × sigmoid(t), where t + square × (dual - old) + margin = 0. The
        # left side rises with t and bends only at 0, so Newton's method converges from there.
        old, square, t = duals[row], squares[row] + 1, 0.0
        for _ in range(50):
            share = 1 / (1 + np.exp(-t))
            error = t + square * (cost * share - old) + signs[row] * margin
            t -= error / (1 + square * cost * share * (1 - share))
            if abs(error) < 1e-4:
                break
        duals[row] = cost / (1 + np.exp(-t))
        step = np.float32((duals[row] - old) * signs[row])
        worst = max(worst, abs(step) * (square + 4 / cost))
        weights[-1] += step
        for entry in range(len(features)):
            weights[features[entry]] += values[entry] * step
    return worst
