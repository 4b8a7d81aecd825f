"""Balanced clusters of labels, by repeated cosine 2-means (Prabhu et al. 2018, Parabel)."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from patent_pipelines.arrays import buffers
from patent_pipelines.compiled.best import largest_few
from patent_pipelines.compiled.kernel import fast_kernel, kernel
from patent_pipelines.parallel import job_random, run_jobs

DOCUMENTS_PER_LABEL, TERMS_PER_LABEL = 128, 256
ENTRIES_PER_JOB = 1 << 22
MOST_ROUNDS, LEAST_GAIN = 20, 1e-4


def label_vectors(matrix: csr_array, members: csr_array, terms: int = TERMS_PER_LABEL) -> csr_array:
    """(labels, features): the sum of each label's documents, cut to `terms`, of unit length.

    Evenly spaced documents stand for a common label.
    """
    read = np.minimum(np.diff(members.indptr), DOCUMENTS_PER_LABEL).cumsum()
    entries = read * (matrix.nnz / matrix.shape[0])
    cuts = np.flatnonzero(np.diff(entries // min(entries[-1] / 3.9, ENTRIES_PER_JOB))) + 1

    def job(labels: np.ndarray) -> csr_array:
        own, sums = members[labels], np.zeros(matrix.shape[1], np.float32)
        found = _sums(buffers(matrix), own.indptr, own.indices, terms, sums)
        return csr_array(found[::-1], shape=(len(labels), matrix.shape[1]))

    return vstack(list(run_jobs(job, np.split(np.arange(len(read)), cuts))), "csr")


def cluster_labels(
    matrix: csr_array, members: csr_array, halvings: int, seed: int
) -> list[np.ndarray]:
    """The rows of `members` in `2 ** halvings` clusters whose sizes differ by at most one.

    Clusters `2c` and `2c + 1` are the halves of cluster `c` of one halving fewer.
    """
    labels = np.arange(members.shape[0])
    if not halvings:
        return [labels]
    vectors = label_vectors(matrix, members)
    parts = [(labels, labels, buffers(vectors), vectors.shape[1])]
    for depth in range(halvings):
        halves = run_jobs(partial(_halve, seed, depth), enumerate(parts))
        parts = [half for pair in halves for half in pair]
    return [part[0] for part in parts]


def halvings_for(labels: int, largest: int) -> int:
    """How often `labels` must be halved until no cluster exceeds `largest`."""
    return max(-(-labels // largest) - 1, 0).bit_length()


def _halve(seed: int, depth: int, job: tuple[int, tuple]) -> list[tuple]:
    """A part is labels, their rows of some vectors, those vectors, and their width."""
    number, (labels, rows, vectors, width) = job
    vectors, width = _renumbered(vectors, rows, width)
    first = np.ones(len(labels), bool)
    if len(labels) > 1:
        seeds = job_random(seed, depth, number).choice(len(labels), 2, replace=False)
        first = _two_means(vectors, width, seeds)
    return [(labels[side], np.flatnonzero(side), vectors, width) for side in (first, ~first)]


@kernel
def _sums(
    matrix: tuple, bounds: np.ndarray, documents: np.ndarray, terms: int, sums: np.ndarray
) -> tuple:
    (indptr, features, values), touched = matrix, np.empty(len(sums) + 1, np.uint32)
    ends, used = np.zeros(len(bounds), np.int32), 0
    kept, weights = (
        np.empty(len(bounds) * terms, np.int32),
        np.empty(len(bounds) * terms, np.float32),
    )
    for label in range(len(bounds) - 1):
        count, stride = 0, (bounds[label + 1] - bounds[label]) // DOCUMENTS_PER_LABEL + 1
        for document in documents[bounds[label] : bounds[label + 1] : stride]:
            for entry in range(np.uint64(indptr[document]), np.uint64(indptr[document + 1])):
                touched[np.uint64(count)] = feature = np.uint32(features[entry])
                count += sums[feature] == 0 and values[entry] != 0
                sums[feature] += values[entry]
        own, squares = np.empty(count, np.float32), 0.0
        for place, feature in enumerate(touched[:count]):
            own[place], sums[feature] = sums[feature], 0
        large = largest_few(own, terms)
        for place in large[np.argsort(-own[large])[:terms]] if len(large) > terms else large:
            kept[used], weights[used] = touched[place], own[place]
            squares, used = squares + own[place] ** 2, used + 1
        for entry in range(ends[label], used):
            weights[entry] /= np.sqrt(squares)
        ends[label + 1] = used
    return ends, kept[:used], weights[:used]


@kernel
def _renumbered(vectors: tuple, rows: np.ndarray, width: int) -> tuple:
    """`rows` with their features numbered from 0, and the number of those."""
    (indptr, features, values), slots = vectors, np.zeros(width, np.int32)
    bounds, count = np.zeros(len(rows) + 1, np.int32), 0
    for place, row in enumerate(rows):
        bounds[place + 1] = bounds[place] + indptr[row + 1] - indptr[row]
    local, kept, at = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.float32), np.uint64(0)
    for row in rows:
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            slot = slots[np.uint32(features[entry])]
            count += slot == 0
            slots[np.uint32(features[entry])] = slot = slot if slot else count
            local[at], kept[at], at = slot - 1, values[entry], at + np.uint64(1)
    return (bounds, local, kept), count


@fast_kernel
def _two_means(vectors: tuple, width: int, seeds: np.ndarray) -> np.ndarray:
    """Which of `vectors` go into the first half. `left` is their sum."""
    (indptr, features, values), labels, similarity = vectors, len(vectors[0]) - 1, -1.0
    total, left = np.zeros(width, np.float32), np.zeros(width, np.float32)
    direction = np.zeros(width, np.float32)
    chosen, scores = np.zeros(labels, np.bool_), np.empty(labels, np.float32)
    for row in range(labels):
        _add(vectors, row, 1, total)
    _add(vectors, seeds[0], 1, direction)
    _add(vectors, seeds[1], -1, direction)
    for _ in range(MOST_ROUNDS):
        for row in range(labels):
            score = np.float32(0)
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                score += values[entry] * direction[np.uint32(features[entry])]
            scores[row] = score
        for rank, row in enumerate(_falling(scores)):
            if chosen[row] != (2 * rank < labels):
                _add(vectors, row, -1 if chosen[row] else 1, left)
                chosen[row] = not chosen[row]
        first = second = np.float32(1e-12)
        for n in range(width):
            first, second = first + left[n] ** 2, second + (total[n] - left[n]) ** 2
        first, second = np.sqrt(first), np.sqrt(second)
        for n in range(width):
            direction[n] = left[n] / first - (total[n] - left[n]) / second
        previous, similarity = similarity, (first + second) / labels
        if similarity - previous < LEAST_GAIN:
            break
    return chosen


@kernel
def _falling(scores: np.ndarray) -> np.ndarray:
    """The order of `scores` in 1,024 steps, which takes one pass where a full sort takes many."""
    most, order = scores.max(), np.empty(len(scores), np.int64)
    scale, ends = 1023 / max(most - scores.min(), 1e-12), np.zeros(1026, np.int64)
    for score in scores:
        ends[int((most - score) * scale) + 1] += 1
    ends = ends.cumsum()
    for row, score in enumerate(scores):
        step = int((most - score) * scale)
        order[ends[step]] = row
        ends[step] += 1
    return order


@fast_kernel
def _add(vectors: tuple, row: int, times: int, sums: np.ndarray) -> None:
    indptr, features, values = vectors
    for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
        sums[np.uint32(features[entry])] += np.float32(times) * values[entry]
