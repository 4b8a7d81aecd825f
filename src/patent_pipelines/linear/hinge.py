"""Linear SVMs with a squared hinge, by dual coordinate descent (Hsieh et al. 2008)."""

import numpy as np

from patent_pipelines.compiled.kernel import fast_kernel, inlined
from patent_pipelines.compiled.lanes import (
    LANES,
    add_scaled,
    aligned_rows,
    count_bits,
    exceeding,
    load,
    store,
)
from patent_pipelines.compiled.prefetch import prefetch
from patent_pipelines.linear.problem import Problem
from patent_pipelines.linear.weights import Block


def solve_squared_hinge(
    problem: Problem,
    positive: np.ndarray,
    *,
    cost: float,
    passes: int,
    prune: float,
    random: np.random.Generator,
    intercept_prior: float = -1.0,
    intercept_freedom: float = 0.1,
) -> list[Block]:
    """One SVM per column of `positive` (rows, labels).

    The labels share their documents, so one read of a row updates `LANES` of them: a feature's
    weights lie side by side.

    As in LIBLINEAR, the intercept is a regularised weight on a constant feature. It is drawn
    towards `intercept_prior`, and its feature is the root of `intercept_freedom`. Most rows are
    negatives, which a prior of -1 satisfies from the start, and a stiff intercept keeps the last
    few rows from swaying it. Together they save passes.
    """
    orders = np.array([random.permutation(len(positive)) for _ in range(passes)])
    weights, duals = aligned_rows(len(problem.features)), aligned_rows(len(positive))
    settings, blocks = np.array([0.5 / cost, intercept_freedom, intercept_prior], np.float32), []
    for first in range(0, positive.shape[1], LANES):
        lanes = min(LANES, positive.shape[1] - first)
        _descend(problem, orders, positive, first, settings, weights, duals)
        features, models, values = _gather(problem, weights, duals, lanes, np.float32(prune))
        blocks.append(Block(features, models, values, lanes))
    return blocks


@fast_kernel
def _descend(
    problem: Problem,
    orders: np.ndarray,
    positive: np.ndarray,
    first: int,
    settings: np.ndarray,
    weights: np.ndarray,
    duals: np.ndarray,
) -> None:
    """Fill `weights` and the signed `duals` of the labels from `first` on."""
    (ridge, freedom, prior), intercept = settings, len(weights) - 1
    signs, steps = np.zeros(duals.shape, np.int8), np.empty((1, LANES), np.float32)
    for row in range(len(duals)):
        for lane in range(min(LANES, positive.shape[1] - first)):
            signs[row, lane] = 2 * positive[row, first + lane] - 1
    weights.ravel()[:], duals.ravel()[:], weights[intercept] = 0, 0, prior
    local, values, zero, one = problem.local, problem.values, np.float32(0), np.float32(1)
    for row in orders.ravel():
        start, end = np.uint64(problem.starts[row]), np.uint64(problem.ends[row])
        margins = load(weights, intercept)
        for entry in range(start, end):
            coming = np.int64(local[min(entry + np.uint64(16), end - np.uint64(1))]) * LANES
            prefetch(weights, coming)
            prefetch(weights, coming + 16)
            margins = add_scaled(margins, values[entry], load(weights, local[entry]))
        store(steps, 0, margins)
        rate, stiffness = one / (problem.squares[row] + freedom + ridge), ridge + problem.lone[row]
        moved = zero
        for lane in range(LANES):
            sign = np.float32(signs[row, lane])
            old = duals[row, lane] * sign
            new = max(old - rate * (sign * steps[0, lane] - one + stiffness * old), zero)
            duals[row, lane], steps[0, lane] = new * sign, (new - old) * sign
            moved += abs(steps[0, lane])
        if moved:
            step = load(steps, 0)
            store(weights, intercept, add_scaled(load(weights, intercept), freedom, step))
            for entry in range(start, end):
                feature = local[entry]
                store(weights, feature, add_scaled(load(weights, feature), values[entry], step))


@fast_kernel
def _gather(
    problem: Problem, weights: np.ndarray, duals: np.ndarray, lanes: int, prune: np.float32
) -> tuple:
    """A `Block`'s arrays: the weights larger than `prune`, and every intercept."""
    masks, size = np.empty(len(weights), np.uint32), 0
    lone = np.empty((problem.stops - problem.ends).sum(), np.uint32)
    for feature in range(len(weights)):
        least = prune if feature < len(weights) - 1 else np.float32(-1)
        masks[feature] = exceeding(load(weights, feature), least) & (1 << lanes) - 1
        size += count_bits(masks[feature])
    at = 0
    for row in range(len(duals)):
        for value in problem.values[problem.ends[row] : problem.stops[row]]:
            lone[at] = exceeding(load(duals, row), prune / abs(value))
            size, at = size + count_bits(lone[at]), at + 1
    found = np.empty(size, np.int32), np.empty(size, np.uint8), np.empty(size, np.float32)
    used, at = np.uint64(0), 0
    for feature, mask in enumerate(masks):
        used = _append(
            found, used, problem.features[feature], mask, np.float32(1), weights, feature
        )
    for row in range(len(duals)):
        for entry in range(problem.ends[row], problem.stops[row]):
            value = problem.values[entry]
            used = _append(found, used, problem.local[entry], lone[at], value, duals, row)
            at += 1
    return found


@inlined
def _append(
    found: tuple,
    used: np.uint64,
    feature: int,
    mask: np.uint32,
    factor: np.float32,
    rows: np.ndarray,
    row: int,
) -> np.uint64:
    features, models, values = found
    while mask:
        rest = np.uint32(mask & (mask - 1))
        lane = np.uint64(count_bits((mask ^ rest) - 1))
        features[used], models[used], values[used] = feature, lane, factor * rows[row, lane]
        used, mask = used + np.uint64(1), rest
    return used
