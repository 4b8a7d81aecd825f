"""Balanced clusters of labels, by repeated cosine 2-means (Prabhu et al. 2018, Parabel)."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from patent_pipelines.parallel import job_random, run_jobs, spans

DOCUMENTS_PER_LABEL = 128


def label_vectors(matrix: csr_array, members: csr_array, terms: int) -> csr_array:
    """(labels, features): the sum of each label's documents, cut to `terms`, of unit length.

    `members` is (labels, documents).
    """
    jobs = spans(members.shape[0], 1024)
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
    # Evenly spaced documents stand for a common label, which bounds the size of its sum.
    sizes = np.diff(members.indptr)
    ranks = np.arange(members.nnz) - members.indptr[:-1].repeat(sizes)
    sample = members.astype(np.float32)
    sample.data[ranks % (sizes // DOCUMENTS_PER_LABEL + 1).repeat(sizes) > 0] = 0
    sample.eliminate_zeros()
    sums = sample @ matrix
    for label in np.flatnonzero(np.diff(sums.indptr) > terms):
        values = sums.data[sums.indptr[label] : sums.indptr[label + 1]]
        values[np.argpartition(values, -terms)[:-terms]] = 0
    sums.eliminate_zeros()
    squares = csr_array((sums.data**2, sums.indices, sums.indptr), sums.shape)
    sums.data /= np.sqrt(squares.sum(axis=1)).repeat(np.diff(sums.indptr))
    return sums
