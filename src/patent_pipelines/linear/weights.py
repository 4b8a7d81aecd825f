"""The pruned weights of many linear models, as solvers give them and as `margins` reads them."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import MOST_NARROW
from patent_pipelines.compiled.kernel import kernel

MOST_HELD = 1 << 25
"""Entries of blocks. Held beside the finished matrix, more would double its memory."""


class Block(NamedTuple):
    """Of `width` models: `models[n]` gives `features[n]` the weight `values[n]`.

    The entries of one feature go by ascending model. The intercept is the feature after the last.
    """

    features: np.ndarray
    models: np.ndarray
    values: np.ndarray
    width: int


def by_feature(blocks: Iterable[Block], features: int, scratch: Path | None = None) -> csr_array:
    """(features + 1, models) of consecutive `blocks`. Large ones wait on the disk of `scratch`."""
    held, spilled, ends = list[Block](), list[tuple[int, int]](), np.zeros(features + 3, np.int64)
    with TemporaryFile(dir=scratch) as file:
        room = MOST_HELD if scratch else np.inf
        for block in blocks:
            _count(block.features, ends[2:])
            if (room := room - len(block.values)) >= 0:
                held.append(block)
            else:
                file.writelines(array.data for array in block[:3])
                spilled.append((len(block.values), block.width))
        np.cumsum(ends, out=ends)
        models, values, first = np.empty(ends[-1], np.int32), np.empty(ends[-1], np.float32), 0
        file.seek(0)
        read = (_read(file, *each) for each in spilled)
        for block in chain(held, read):
            _place(*block[:3], first, ends[1:], models, values)
            first += block.width
    indptr = ends[:-1].astype(np.int32 if len(models) < MOST_NARROW else np.int64)
    return csr_array((values, models, indptr), shape=(features + 1, first))


def _read(file: IO[bytes], size: int, width: int) -> Block:
    features, models = np.fromfile(file, np.int32, size), np.fromfile(file, np.uint8, size)
    return Block(features, models, np.fromfile(file, np.float32, size), width)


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
