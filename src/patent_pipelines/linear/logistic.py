"""Logistic regression by dual coordinate descent (Yu, Huang and Lin 2011)."""

import numpy as np

from patent_pipelines.compiled.kernel import fast_kernel
from patent_pipelines.linear.problem import Problem
from patent_pipelines.linear.weights import Block

MOST_PASSES = 200


def solve_logistic(
    problem: Problem,
    positive: np.ndarray,
    *,
    cost: float,
    tolerance: float,
    prune: float,
    random: np.random.Generator,
) -> Block:
    """One model of `positive` (rows,), with an L2 penalty that includes the intercept.

    It stops when no row's dual gradient exceeds `tolerance`.
    """
    signs, seed = np.where(positive, 1.0, -1.0), random.integers(1, 1 << 63, dtype=np.uint64)
    features, values = _solve(problem, signs, float(cost), float(tolerance), float(prune), seed)
    return Block(features, np.zeros(len(values), np.uint8), values, 1)


@fast_kernel
def _solve(
    problem: Problem,
    signs: np.ndarray,
    cost: float,
    tolerance: float,
    prune: float,
    seed: np.uint64,
) -> tuple:
    weights, duals = np.zeros(len(problem.features), np.float32), np.zeros(len(signs))
    order = np.arange(len(signs))
    for _ in range(MOST_PASSES):
        for place in range(1, len(order)):  # Fisher and Yates, with Knuth's generator.
            seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = (seed >> np.uint64(32)) * np.uint64(place + 1) >> np.uint64(32)
            order[place], order[other] = order[other], order[place]
        if _pass(problem, order, signs, cost, duals, weights) < tolerance:
            break
    size, used = len(weights) + (problem.stops - problem.ends).sum(), 0
    features, values = np.empty(size, np.int32), np.empty(size, np.float32)
    for row in range(len(signs)):
        for entry in range(problem.ends[row], problem.stops[row]):
            features[used] = problem.local[entry]
            values[used] = duals[row] * signs[row] * problem.values[entry]
            used += abs(values[used]) > prune
    for feature, weight in enumerate(weights):
        features[used], values[used] = problem.features[feature], weight
        used += int(abs(weight) > prune or feature == len(weights) - 1)
    return features[:used].copy(), values[:used].copy()


@fast_kernel
def _pass(
    problem: Problem,
    order: np.ndarray,
    signs: np.ndarray,
    cost: float,
    duals: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Returns the largest gradient met."""
    local, values, worst = problem.local, problem.values, 0.0
    for row in order:
        entries = range(np.uint64(problem.starts[row]), np.uint64(problem.ends[row]))
        old, square, margin, t = duals[row], problem.squares[row] + 1, weights[-1], 0.0
        for entry in entries:
            margin += values[entry] * weights[np.uint32(local[entry])]
        # The best dual is cost × sigmoid(t), where t + square × (dual - old) + margin = 0. The
        # left side rises with t and bends only at 0, so Newton's method converges from there.
        offset, share = signs[row] * margin + (problem.lone[row] - square) * old, 0.5
        for _ in range(50):
            error = t + square * cost * share + offset
            if abs(error) < 1e-4:
                break
            t -= error / (1 + square * cost * share * (1 - share))
            share = 1 / (1 + np.exp(-t))
        duals[row] = cost * share
        step = np.float32((duals[row] - old) * signs[row])
        worst = max(worst, abs(step) * (square + 4 / cost))
        weights[-1] += step
        for entry in entries:
            weights[np.uint32(local[entry])] += values[entry] * step
    return worst
