"""Some rows of a shared matrix, laid out for a solver."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.compiled.kernel import kernel

MOST_COPIED = 1 << 24
"""More entries than this are read in place."""


class Problem(NamedTuple):
    """Row `r` has the entries `starts[r]` to `ends[r]` of `local` and `values`.

    `local` numbers the `features`, which end with the intercept's. A feature of one row alone
    needs no weight while solving, since that weight is its value times the row's dual. Such
    entries follow the others up to `stops[r]`, and `local` has the matrix's own column for them.
    `squares` is each row's squared length, and `lone` their part of it.
    """

    starts: np.ndarray
    ends: np.ndarray
    stops: np.ndarray
    local: np.ndarray
    values: np.ndarray
    squares: np.ndarray
    lone: np.ndarray
    features: np.ndarray

    @classmethod
    def of(cls, matrix: csr_array, rows: np.ndarray) -> "Problem":
        starts, stops = (matrix.indptr[rows + side].astype(np.int64) for side in (0, 1))
        indices, columns = matrix.indices, matrix.shape[1]
        squares = _squares(starts, stops, matrix.data)
        lone, entries = np.zeros_like(squares), int((stops - starts).sum())
        if entries > MOST_COPIED:
            features = np.arange(columns + 1, dtype=np.int32)
            return cls(starts, stops, stops, indices, matrix.data, squares, lone, features)
        bounds = np.concatenate([[0], np.cumsum(stops - starts)])
        local, values = np.empty(entries, np.int32), np.empty(entries, np.float32)
        features = np.empty(entries // 2 + 1, np.int32)
        copy = cls(
            bounds[:-1], bounds[1:].copy(), bounds[1:], local, values, squares, lone, features
        )
        count = _copy(starts, indices, matrix.data, np.zeros(columns, np.int32), copy)
        features[count] = columns
        return copy._replace(features=features[: count + 1])


@kernel
def _squares(starts: np.ndarray, stops: np.ndarray, data: np.ndarray) -> np.ndarray:
    squares = np.zeros(len(starts), np.float32)
    for row in range(len(starts)):
        square = np.float32(0)
        for value in data[starts[row] : stops[row]]:
            square += value * value
        squares[row] = square
    return squares


@kernel
def _copy(
    sources: np.ndarray, indices: np.ndarray, data: np.ndarray, slots: np.ndarray, copy: Problem
) -> int:
    """A column's slot is -1 once one row has it, and one more than its number from the second."""
    count = 0
    for row, source in enumerate(sources):
        for column in indices[source : source + copy.stops[row] - copy.starts[row]]:
            slot = slots[np.uint32(column)]
            copy.features[count] = column
            count += slot < 0
            slots[np.uint32(column)] = count if slot < 0 else slot if slot else -1
    for row, source in enumerate(sources):
        front, back, lone = copy.starts[row], copy.stops[row], np.float32(0)
        for entry in range(source, source + back - front):
            column, value = indices[np.uint64(entry)], data[np.uint64(entry)]
            slot = slots[np.uint32(column)]
            at = np.uint64(back - 1 if slot < 0 else front)
            copy.local[at], copy.values[at] = column if slot < 0 else slot - 1, value
            lone += value * value * np.float32(slot < 0)
            front, back = front + (slot > 0), back - (slot < 0)
        copy.ends[row], copy.lone[row] = front, lone
    return count
