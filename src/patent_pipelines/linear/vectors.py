"""Dense vectors of unit length, and their compact storage."""

import numpy as np

from patent_pipelines.compiled.kernel import fast_kernel


def unit(vectors: np.ndarray) -> np.ndarray:
    """In float32. A row of zeros stays."""
    vectors = np.asarray(vectors, np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-9))[:, None]


def quantised(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A byte for each value, and for each row the scale that restores it."""
    scales = np.maximum(np.abs(vectors).max(axis=1), np.float32(1e-12)) / np.float32(127)
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales


@fast_kernel
def products(
    queries: np.ndarray, rows: np.ndarray, vectors: np.ndarray, scales: np.ndarray
) -> np.ndarray:
    """Of each query with its own `rows` of `quantised` vectors. A negative row gives -1e9."""
    found = np.full(rows.shape, -1e9, np.float32)
    for query in range(len(rows)):
        for place, row in enumerate(rows[query]):
            if row >= 0:
                total = np.float32(0)
                for n in range(vectors.shape[1]):
                    total += queries[query, n] * np.float32(vectors[row, n])
                found[query, place] = total * scales[row]
    return found
