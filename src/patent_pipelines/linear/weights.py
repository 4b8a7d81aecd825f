"""The pruned weights of many linear models, as solvers give them and as `margins` reads them."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.compiled.kernel import kernel


class Block(NamedTuple):
    """Of `width` models: `models[n]` gives `features[n]` the weight `values[n]`.

    The entries of one feature go by ascending model. The intercept is the feature after the last.
    """

    features: np.ndarray
    models: np.ndarray
    values: np.ndarray
    width: int


def by_feature(blocks: Iterable[Block], features: int) -> csr_array:
    """(features + 1, models) of consecutive `blocks`."""
    held, ends = deque[Block](), np.zeros(features + 3, np.int64)
    for block in blocks:
        held.append(block)
        _count(block.features, ends[2:])
    np.cumsum(ends, out=ends)
    models, values, first = np.empty(ends[-1], np.int32), np.empty(ends[-1], np.float32), 0
    while held:
        *entries, count = held.popleft()
        _place(*entries, first, ends[1:], models, values)
        first += count
    indptr = ends[:-1].astype(np.int32 if len(models) < 2**31 else np.int64)
    return csr_array((values, models, indptr), shape=(features + 1, first))


@kernel
def _count(features: np.ndarray, counts: np.ndarray) -> None:
    for feature in features:
        counts[np.uint32(feature)] += 1


@kernel
def _place(
    features: np.ndarray,
    own_models: np.ndarray,
    own_values: np.ndarray,
    first: int,
    ends: np.ndarray,
    models: np.ndarray,
    values: np.ndarray,
) -> None:
    for entry, feature in enumerate(features):
        at = np.uint64(ends[np.uint32(feature)])
        models[at], values[at] = first + own_models[entry], own_values[entry]
        ends[np.uint32(feature)] += 1
