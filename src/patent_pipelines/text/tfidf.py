"""Choose a vocabulary from n-gram counts, and weigh counts by tf-idf."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.compiled.kernel import kernel
from patent_pipelines.compiled.prefetch import prefetch
from patent_pipelines.parallel import run_jobs
from patent_pipelines.text.frequencies import frequent
from patent_pipelines.text.ngrams import Counts, Selection, opened

_COUNTS = np.arange(1 << 16, dtype=np.float32)
_TERM_FREQUENCIES = {False: _COUNTS, True: 1 + np.log(_COUNTS.clip(1))}


@dataclass(frozen=True)
class Vocabulary:
    """Column `c` is the n-gram `keys[c]` (ascending), with scikit-learn's smoothed `idf[c]`."""

    keys: np.ndarray
    idf: np.ndarray

    @classmethod
    def fit(
        cls, selection: Selection, min_df: int, most: int | None = None, scratch: Path | None = None
    ) -> Self:
        """Keep the n-grams of at least `min_df` documents, but only the `most` commonest."""
        documents = sum(len(rows) for _, rows in selection)
        keys, frequencies = frequent(selection, min_df, scratch)
        if most and len(keys) > most:
            least = np.partition(frequencies, -most)[-most]
            kept = frequencies > least
            kept[np.flatnonzero(frequencies == least)[: most - kept.sum()]] = True
            keys, frequencies = keys[kept], frequencies[kept]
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
        job = partial(self._weigh_shard, self._directory, _TERM_FREQUENCIES[sublinear])
        return run_jobs(job, selection, portable=True)

    def _weigh_shard(
        self, directory: np.ndarray, tf: np.ndarray, selected: tuple[Counts | Path, np.ndarray]
    ) -> csr_array:
        shard, rows = opened(selected[0]), selected[1]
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
        return _starts(self.keys, len(self).bit_length() + 1)


@kernel
def _starts(keys: np.ndarray, bits: int) -> np.ndarray:
    starts = np.zeros((1 << bits) + 1, np.uint32)
    for key in keys:
        starts[(key >> np.uint64(64 - bits)) + np.uint64(1)] += 1
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    return starts


@kernel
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
            if entry + 16 < len(keys):
                prefetch(directory, keys[entry + 16] >> shift)
                coming = np.int64(directory[keys[entry + 8] >> shift])
                prefetch(known, coming)
                prefetch(idf, coming)
            bucket = keys[entry] >> shift
            for column in range(directory[bucket], directory[bucket + np.uint64(1)]):
                if known[column] == keys[entry]:
                    indices[used], data[used] = column, tf[counts[entry]] * idf[column]
                    squares += data[used] * data[used]
                    used += 1
                    break
        for entry in range(np.uint64(first), np.uint64(used)):
            data[entry] /= np.float32(np.sqrt(squares))
        indptr[position + 1] = used
