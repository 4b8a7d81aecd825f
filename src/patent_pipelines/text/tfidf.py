"""Choose a vocabulary from n-gram counts, and weigh counts by tf-idf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.parallel import run_jobs
from patent_pipelines.text.ngrams import Counts

KEYS_PER_JOB = 1 << 25

Selection = Sequence[tuple[Counts, np.ndarray]]
"""Shards of counts, each with the numbers of the documents to use from it."""


@dataclass(frozen=True)
class Vocabulary:
    """Column `c` is the n-gram `keys[c]` (ascending), with scikit-learn's smoothed `idf[c]`."""

    keys: np.ndarray
    idf: np.ndarray

    @classmethod
    def fit(cls, selection: Selection, min_df: int) -> Self:
        """Keep the n-grams of at least `min_df` documents.

        Each job sorts one range of the hashes, which bounds memory however many are distinct.
        """
        documents = sum(len(rows) for _, rows in selection)
        total = sum(int(np.diff(shard.bounds)[rows].sum()) for shard, rows in selection)
        bits = max(1, (total // KEYS_PER_JOB).bit_length())
        ranges = run_jobs(partial(_frequent, selection, min_df, bits), range(1 << bits), ahead=1)
        keys, frequencies = (np.concatenate(arrays) for arrays in zip(*ranges, strict=True))
        return cls(keys, (np.log((1 + documents) / (1 + frequencies)) + 1).astype(np.float32))

    def __len__(self) -> int:
        return len(self.keys)

    def columns(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places among `keys` of those that it knows, and their columns."""
        columns = np.searchsorted(self.keys, keys).clip(max=len(self) - 1)
        (places,) = np.nonzero(self.keys[columns] == keys)
        return places, columns[places]

    def save(self, folder: Path) -> None:
        save_arrays(folder, keys=self.keys, idf=self.idf)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_array(folder, "keys"), load_array(folder, "idf"))

    def weigh(self, selection: Selection, sublinear: bool) -> Iterator[csr_array]:
        """For each shard, (documents, vocabulary) float32 with rows of unit length."""
        tf = np.arange(1 << 16, dtype=np.float32)
        if sublinear:
            tf[1:] = 1 + np.log(tf[1:])
        return run_jobs(partial(self._weigh_shard, self._directory, tf), selection)

    def _weigh_shard(
        self, directory: np.ndarray, tf: np.ndarray, selected: tuple[Counts, np.ndarray]
    ) -> csr_array:
        shard, rows = selected
        capacity = int(np.diff(shard.bounds)[rows].sum())
        indptr = np.zeros(len(rows) + 1, np.int32)
        indices, data = np.empty(capacity, np.int32), np.empty(capacity, np.float32)
        shift = np.uint64(65 - (len(directory) - 1).bit_length())
        _weigh(
            (shard.bounds, shard.keys, shard.counts),
            rows,
            (directory, self.keys, self.idf, tf),
            shift,
            (indptr, indices, data),
        )
        used = indptr[-1]
        return csr_array((data[:used], indices[:used], indptr), shape=(len(rows), len(self)))

    @cached_property
    def _directory(self) -> np.ndarray:
        """Where the keys with each value of the leading bits begin. Hashes spread evenly."""
        bits = len(self).bit_length() + 1
        sizes = np.bincount((self.keys >> np.uint64(64 - bits)).view(np.int64), minlength=1 << bits)
        return np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)


def _frequent(
    selection: Selection, min_df: int, bits: int, prefix: int
) -> tuple[np.ndarray, np.ndarray]:
    """The keys that begin with `prefix` and are frequent enough, with their frequencies."""
    picked = [np.empty(0, np.uint64)]
    scratch = np.empty(max((len(shard.keys) for shard, _ in selection), default=0) + 1, np.uint64)
    for shard, rows in selection:
        shift = np.uint64(64 - bits)
        count = _pick(shard.bounds, shard.keys, rows, shift, np.uint64(prefix), scratch)
        picked.append(scratch[:count].copy())
    keys = np.concatenate(picked)
    keys.sort()
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    frequencies = np.diff(starts) if len(keys) else starts[:0]
    kept = np.flatnonzero(frequencies >= min_df)
    return keys[starts[kept]], frequencies[kept]


@njit(cache=True, nogil=True)
def _pick(
    bounds: np.ndarray,
    keys: np.ndarray,
    rows: np.ndarray,
    shift: np.uint64,
    prefix: np.uint64,
    picked: np.ndarray,
) -> int:
    count = 0
    for row in rows:
        for entry in range(bounds[row], bounds[row + 1]):
            picked[count] = keys[entry]
            count += keys[entry] >> shift == prefix
    return count


@njit(cache=True, nogil=True)
def _weigh(
    shard: tuple, rows: np.ndarray, vocabulary: tuple, shift: np.uint64, matrix: tuple
) -> None:
    bounds, keys, counts = shard
    directory, known, idf, tf = vocabulary
    indptr, indices, data = matrix
    used = 0
    for position, row in enumerate(rows):
        first, squares = used, 0.0
        for entry in range(bounds[row], bounds[row + 1]):
            bucket = keys[entry] >> shift
            for column in range(directory[bucket], directory[bucket + np.uint64(1)]):
                if known[column] == keys[entry]:
                    indices[used], data[used] = column, tf[counts[entry]] * idf[column]
                    squares += data[used] * data[used]
                    used += 1
                    break
        for entry in range(first, used):
            data[entry] /= np.sqrt(squares)
        indptr[position + 1] = used
