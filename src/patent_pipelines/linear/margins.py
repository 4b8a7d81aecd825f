"""Apply chosen runs of linear models to documents, or search a tree of them."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import buffers
from patent_pipelines.compiled.best import admit
from patent_pipelines.compiled.kernel import fast_kernel, inlined, kernel
from patent_pipelines.compiled.prefetch import prefetch
from patent_pipelines.scores import NO_LABEL

SLOPE, SHIFT = 4.0, 0.3
"""Of `log_chance`, tuned for micro-F1. Calibration comes later, after ranking."""
_NEVER = np.float32(-1e30)


def margins(matrix: csr_array, weights: csr_array, count: int) -> np.ndarray:
    """(documents, count): under the first `count` models."""
    found = np.zeros((matrix.shape[0], 1, count), np.float32)
    _first_margins(buffers(matrix), buffers(weights), np.array([0, count], np.int32), found)
    return found[:, 0]


def chosen_margins(matrix: csr_array, weights: csr_array, models: np.ndarray) -> np.ndarray:
    """Under each document's own `models` (documents, any width), which may repeat. -1 gives 0."""
    places, found = np.zeros(weights.shape[1], np.uint32), np.zeros(models.shape, np.float32)
    _chosen_margins(buffers(matrix), buffers(weights), models, np.sort(models), places, found)
    return found


def log_chance(margin: Any) -> Any:
    """A margin as the log of a chance, so that a path's score is a product as in Parabel."""
    return -np.log1p(np.exp(np.minimum(-SLOPE * (margin + SHIFT), 80)))


_log_chance = kernel(log_chance)


@kernel
def search(matrix: tuple, rows: tuple, weights: tuple, tree: tuple, beam: int, k: int) -> tuple:
    """For `range(*rows)`, the arrays of the `Scores` of a `LabelTree`'s best `k` labels."""
    children, labels, twins = tree
    best = np.full((rows[1] - rows[0], k), NO_LABEL, np.int32)
    chances = np.full(best.shape, np.nan, np.float32)
    leaves, paths = np.empty(k, np.int32), np.empty(k, np.float32)
    widest = 0
    for node in range(len(children) - 1):
        widest = max(widest, children[node + 1] - children[node])
    found, runs = np.empty((beam, widest), np.float32), np.empty((2, beam), np.int32)
    inner, inner_paths = np.empty(beam, np.int32), np.empty(beam, np.float32)
    above, by_chance = np.empty(beam, np.float32), np.empty(beam, np.int64)
    for row in range(len(best)):
        inner[0], inner_paths[0], count, leftmost = 0, 0, 1, 0
        while leftmost < len(children) - 1:
            for place in range(count):  # Runs go by node, and `inner` by falling chance.
                run = 0
                for other in inner[:count]:
                    run += other < inner[place]
                runs[0, run] = children[inner[place]] - 1
                runs[1, run] = children[inner[place] + 1] - 1
                above[place], by_chance[place] = inner_paths[place], run
            found.ravel()[: count * widest] = 0
            _add_margins(matrix, rows[0] + row, weights, runs[0, :count], runs[1, :count], found)
            leftmost = children[leftmost]
            last = leftmost >= len(children) - 1
            nodes, values = (leaves, paths) if last else (inner, inner_paths)
            values[:] = _NEVER
            for place in range(count):
                run, path = by_chance[place], above[place]
                least = _least_margin(values[-1] - path)
                for child in range(runs[1, run] - runs[0, run]):
                    if found[run, child] >= least:
                        value = np.float32(path + _log_chance(found[run, child]))
                        if value > values[-1]:
                            admit(values, nodes, value, runs[0, run] + 1 + child)
                            least = _least_margin(values[-1] - path)
            count = int(np.count_nonzero(values > _NEVER))
        rank = 0
        for place in range(count):
            leaf = leaves[place] - (len(children) - 1)
            for twin in range(twins[leaf], min(twins[leaf + 1], twins[leaf] + k - rank)):
                best[row, rank], chances[row, rank] = labels[twin], np.exp(paths[place])
                rank += 1
    return best, chances


@kernel
def _least_margin(log: np.float32) -> np.float32:
    """No smaller margin has a `log_chance` above `log`. It spares most children an exponential."""
    return np.float32(np.inf if log >= 0 else log / SLOPE - SHIFT if log > -80 else -np.inf)


@kernel
def _first_margins(matrix: tuple, weights: tuple, run: np.ndarray, found: np.ndarray) -> None:
    for document in range(len(found)):
        _add_margins(matrix, document, weights, run[:1], run[1:], found[document])


@fast_kernel
def _chosen_margins(
    matrix: tuple,
    weights: tuple,
    asked: np.ndarray,
    ascending: np.ndarray,
    places: np.ndarray,
    found: np.ndarray,
) -> None:
    """A feature's weights are all looked up in `places`, unless searching them is less work."""
    (indptr, _, _), (_, models, coefficients) = matrix, weights
    wanted, sums = np.empty(asked.shape[1], np.int32), np.empty(asked.shape[1] + 1, np.float32)
    for document in range(len(asked)):
        count, sums[:] = 0, 0
        for model in ascending[document]:
            if model >= 0 and not places[model]:
                wanted[count], places[model] = model, count + 1
                count += 1
        for entry in range(indptr[document], indptr[document + 1] + 1):
            at, end, value = _weights_of(matrix, document, entry, weights)
            if end - at < 24 * count:
                for each in range(at, end):
                    place = places[np.uint32(models[each])]
                    if place:
                        sums[place] += value * coefficients[each]
                continue
            for n in range(count):
                each = _first_from(models, at, end, wanted[n])
                if each < end and models[each] == wanted[n]:
                    sums[n + 1] += value * coefficients[each]
        for column, model in enumerate(asked[document]):
            found[document, column] = sums[places[model]] if model >= 0 else 0
        for model in wanted[:count]:
            places[model] = 0


@fast_kernel
def _add_margins(
    matrix: tuple,
    document: int,
    weights: tuple,
    starts: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
) -> None:
    """Into `found` (runs, width), of the models `starts` to `ends`. The runs ascend."""
    (indptr, _, _), (_, models, coefficients) = matrix, weights
    for entry in range(indptr[document], indptr[document + 1] + 1):
        at, end, value = _weights_of(matrix, document, entry, weights)
        for run in range(len(starts)):
            if at == end:
                break
            start, stop = starts[run], ends[run]
            if models[at] < start:
                at = _first_from(models, at, end, start)
            while at < end and models[at] < stop:
                found[run, np.uint64(models[at] - start)] += value * coefficients[at]
                at += np.uint64(1)


@inlined
def _weights_of(matrix: tuple, document: int, entry: int, weights: tuple) -> tuple:
    """The bounds of an entry's weights, and its value. The entry after the last is the constant."""
    (indptr, features, values), (bounds, models, coefficients) = matrix, weights
    last = indptr[document + 1]
    if entry + 8 < last:
        prefetch(bounds, features[entry + 8])
        prefetch(models, bounds[features[entry + 4]])
        prefetch(coefficients, bounds[features[entry + 4]])
    feature = features[entry] if entry < last else len(bounds) - 2
    value = values[entry] if entry < last else np.float32(1)
    return np.uint64(bounds[feature]), np.uint64(bounds[feature + 1]), value


@inlined
def _first_from(models: np.ndarray, at: np.uint64, end: np.uint64, model: int) -> np.uint64:
    """A binary search without a branch to mispredict. There is at least one entry."""
    size = end - at
    while size > 1:
        half = size >> np.uint64(1)
        at += half * np.uint64(models[at + half - np.uint64(1)] < model)
        size -= half
    return at + np.uint64(models[at] < model)
