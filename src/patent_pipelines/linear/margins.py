"""Apply chosen runs of linear models to documents."""

from collections.abc import Iterable

import numpy as np
from numba import njit
from scipy.sparse import csr_array, vstack

from patent_pipelines.linear.prefetch import prefetch


def by_feature(blocks: Iterable[csr_array]) -> csr_array:
    """Join the solvers' blocks into (features + 1, models), the layout that `margins` reads."""
    return vstack(list(blocks), "csr").T.tocsr()


def margins(
    matrix: csr_array, weights: csr_array, starts: np.ndarray, ends: np.ndarray, width: int
) -> np.ndarray:
    """(documents, runs, width): each document's margins under the models `starts` to `ends`.

    Both are (documents, runs). A document's runs ascend without overlap; empty ones are skipped.
    """
    found = np.zeros((*starts.shape, width), np.float32)
    _add_margins(
        (matrix.indptr, matrix.indices, matrix.data),
        (weights.indptr, weights.indices, weights.data),
        np.ascontiguousarray(starts, np.int32),
        np.ascontiguousarray(ends, np.int32),
        found,
    )
    return found


@njit(cache=True, nogil=True, fastmath=True)
def _add_margins(
    matrix: tuple, weights: tuple, starts: np.ndarray, ends: np.ndarray, found: np.ndarray
) -> None:
    indptr, features, values = matrix
    bounds, models, coefficients = weights
    one = np.uint64(1)
    for document in range(len(starts)):
        last = indptr[document + 1]
        for entry in range(indptr[document], last + 1):
            if entry + 8 < last:
                prefetch(bounds, features[entry + 8])
                prefetch(models, bounds[features[entry + 4]])
                prefetch(coefficients, bounds[features[entry + 4]])
            feature = features[entry] if entry < last else len(bounds) - 2
            value = values[entry] if entry < last else np.float32(1)
            at, end = np.uint64(bounds[feature]), np.uint64(bounds[feature + 1])
            for run in range(starts.shape[1]):
                if at == end:
                    break
                start, stop = starts[document, run], ends[document, run]
                if start == stop or models[at] >= stop:
                    continue
                high = end if models[at] < start else at
                while at < high:
                    middle = (at + high) >> one
                    if models[middle] < start:
                        at = middle + one
                    else:
                        high = middle
                while at < end and models[at] < stop:
                    found[document, run, np.uint64(models[at] - start)] += value * coefficients[at]
                    at += one
