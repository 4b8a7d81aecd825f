"""Balanced clusters of labels, by repeated cosine 2-means (Prabhu et al. 2018, Parabel)."""

from functools import partial

import numpy as np
from numba import njit
from scipy.sparse import csr_array, vstack

from patent_pipelines.parallel import job_random, run_jobs, spans


def label_vectors(matrix: csr_array, members: csr_array, terms: int) -> csr_array:
    """(labels, features): the sum of each label's documents, cut to `terms`, of unit length.

    `members` is (labels, documents).
    """
    jobs = spans(members.shape[0], 512)
    return vstack(list(run_jobs(lambda span: _vectors(matrix, members[span], terms), jobs)), "csr")


def balanced_clusters(vectors: csr_array, halvings: int, seed: int) -> list[np.ndarray]:
    """The rows of `vectors` in `2 ** halvings` clusters whose sizes differ by at most one.

    Clusters `2c` and `2c + 1` are the halves of cluster `c` of one halving fewer.
    """
    clusters = [np.arange(vectors.shape[0])]
    for depth in range(halvings):
        halves = run_jobs(partial(_halve, vectors, seed, depth), enumerate(clusters))
        clusters = [half for pair in halves for half in pair]
    return clusters


def halvings_for(labels: int, largest: int) -> int:
    """How often `labels` must be halved until no cluster exceeds `largest`."""
    return max(-(-labels // largest) - 1, 0).bit_length()


def _halve(
    vectors: csr_array, seed: int, depth: int, job: tuple[int, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    number, labels = job
    if len(labels) < 2:
        return labels, labels[:0]
    part = vectors[labels]
    used = np.zeros(part.shape[1], bool)
    used[part.indices] = True
    features = np.flatnonzero(used)
    local = np.empty(part.shape[1], np.int32)
    local[features] = np.arange(len(features))
    part = csr_array((part.data, local[part.indices], part.indptr), (len(labels), len(features)))
    columns, total = part.T, part.T @ np.ones(len(labels), np.float32)

    seeds = job_random(seed, depth, number).choice(len(labels), 2, replace=False)
    direction = np.subtract(*part[seeds].toarray())
    middle, similarity = (len(labels) + 1) // 2, -1.0
    for _ in range(20):
        first = np.zeros(len(labels), np.float32)
        first[np.argsort(-(part @ direction), kind="stable")[:middle]] = 1
        left = columns @ first
        right = total - left
        norms = [np.sqrt(np.einsum("i,i", side, side)) + 1e-9 for side in (left, right)]
        direction = left / norms[0] - right / norms[1]
        previous, similarity = similarity, sum(norms) / len(labels)
        if similarity - previous < 1e-4:
            break
    return labels[first == 1], labels[first == 0]


def _vectors(matrix: csr_array, members: csr_array, terms: int) -> csr_array:
    sums = np.zeros(matrix.shape[1], np.float32)
    touched = np.empty(matrix.shape[1] + 1, np.int32)
    indices, data = [], []
    for documents in np.split(members.indices, members.indptr[1:-1]):
        count = _add_rows(matrix.indptr, matrix.indices, matrix.data, documents, sums, touched)
        features = touched[:count].copy()
        values = sums[features]
        sums[features] = 0
        if count > terms:
            strongest = np.argpartition(values, -terms)[-terms:]
            features, values = features[strongest], values[strongest]
        indices.append(features)
        data.append(values / np.sqrt(np.einsum("i,i", values, values)))
    indptr = np.cumsum([0, *map(len, indices)], dtype=np.int32)
    return csr_array(
        (np.concatenate(data), np.concatenate(indices), indptr), (len(data), matrix.shape[1])
    )


@njit(cache=True, nogil=True)
def _add_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
    touched: np.ndarray,
) -> int:
    """Add `rows`, whose values are positive, to `sums`. Returns how many features they touch."""
    count = 0
    for row in rows:
        for entry in range(indptr[row], indptr[row + 1]):
            touched[count] = indices[entry]
            count += sums[indices[entry]] == 0
            sums[indices[entry]] += data[entry]
    return count
